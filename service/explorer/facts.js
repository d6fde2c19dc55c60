// The panel for the facts of a text.

import { copyButton, counted, hint, html, joined, scoredRow } from "./page.js";
import { hopNotes, sentence } from "./sentences.js";

function show({ facts }, { link }) {
  if (!facts.length) return [html("h3", {}, "No facts found"), hint("Try a text that names everyday things.")];
  const concepts = (fact) =>
    joined(
      fact.concepts.map((concept) => html("a", { href: link({ concept }) }, concept)),
      ", ",
    );
  const row = (fact) =>
    scoredRow(
      fact.relevance,
      html("p", {}, sentence(fact)),
      html("small", { class: "notes" }, html("span", {}, hopNotes(fact)), html("span", {}, concepts(fact))),
    );
  return [
    html(
      "div",
      { class: "verdict" },
      html("h3", {}, counted(facts.length, "fact")),
      copyButton("Copy for a prompt", facts.map(({ text }) => `- ${text}\n`).join("")),
    ),
    html("ol", { class: "scored" }, facts.map(row)),
    hint("On the left is how much a fact bears on the text. Below it is each hop's chance of being true."),
  ];
}

export const facts = { request: ({ text, limit }) => ({ route: "facts", body: { text, limit: Number(limit) } }), show };
