// A path in words, with the chance and the origin of each hop.

import { html, joined, percent, scoredRow } from "./page.js";

export const origin = (hop) => (hop.in_graph ? "on record" : "predicted");

const marked = (text, isOnRecord) => html("span", { class: !isOnRecord && "guess" }, text);

export function sentence({ text, hops }) {
  const clauses = text.split("; ");
  // A concept may hold a semicolon itself. The whole text is then marked as one.
  if (clauses.length !== hops.length)
    return marked(
      text,
      hops.every((hop) => hop.in_graph),
    );
  return joined(
    clauses.map((clause, place) => marked(clause, hops[place].in_graph)),
    "; ",
  );
}

export const hopNotes = ({ hops }) =>
  joined(
    hops.map((hop) => marked(`${origin(hop)}, ${percent(hop.probability)}`.replaceAll(" ", "\u00a0"), hop.in_graph)),
    " · ",
  );

export function pathRow(path, namesSource) {
  const source = namesSource && html("span", {}, path.source === "static" ? "found by search" : "generated");
  return scoredRow(
    path.confidence,
    html("p", {}, sentence(path)),
    html("small", { class: "notes" }, html("span", {}, hopNotes(path)), source),
  );
}
