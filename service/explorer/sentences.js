// A path in words, with the chance and the origin of each hop.

import { html, joined, percent, scoredRow } from "./page.js";

export const origin = (hop) => (hop.in_graph ? "on record" : "predicted");

const marked = (text, isOnRecord) => html("span", { class: !isOnRecord && "guess" }, text);

function sentence({ text, hops }) {
  const clauses = text.split("; ");
  const isOnRecord = hops.every((hop) => hop.in_graph);
  // A concept may hold a semicolon itself. The whole text is then marked as one.
  if (clauses.length !== hops.length) return marked(text, isOnRecord);
  return joined(
    "; ",
    clauses.map((clause, place) => marked(clause, hops[place].in_graph)),
  );
}

const hopNote = (hop) => marked(`${origin(hop)}, ${percent(hop.probability)}`.replaceAll(" ", "\u00a0"), hop.in_graph);

export function pathRow(path, chance, remark) {
  const notes = [joined(" · ", path.hops.map(hopNote)), remark].map((note) => html("span", {}, note));
  return scoredRow(chance, html("p", {}, sentence(path)), html("small", { class: "notes" }, notes));
}
