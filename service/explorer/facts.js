// The panel for the facts of a text.

import { copyButton, counted, hint, html, joined } from "./page.js";
import { pathRow } from "./sentences.js";

const request = ({ text, limit }) => ({ route: "facts", body: { text, limit: Number(limit) } });

function show({ facts, judge }, { link }) {
  if (!facts.length) return [html("h3", {}, "No facts found"), hint("Try a text that names everyday things.")];
  const opening = (concept) => html("a", { href: link({ concept }) }, concept);
  const rows = facts.map((fact) => pathRow(fact, fact.relevance, joined(", ", fact.concepts.map(opening))));
  const copy = copyButton("Copy for a prompt", facts.map(({ text }) => `- ${text}\n`).join(""));
  return [
    html("div", { class: "verdict" }, html("h3", {}, counted(facts.length, "fact")), copy),
    hint("Ranked by relevance to the text. Under each is its chance of being true.", !judge && " No judge was asked."),
    html("ol", { class: "scored" }, rows),
  ];
}

export const facts = { request, show };
