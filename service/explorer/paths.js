// The paths panel, and the concept beside it.

import { call } from "./api.js";
import { drawPaths } from "./drawing.js";
import { fill, html, scoredRow } from "./page.js";

const PAGE = 15, LIMIT = 4;
const aside = document.querySelector("#concept");

const conceptButton = (name, text = name) => html("button", { class: "link", click: () => showConcept(name) }, text);

function showConcept(name) {
  aside.hidden = false;
  aside.focus();
  const page = (offset) => call(`concepts/${encodeURIComponent(name)}?offset=${offset}&limit=${PAGE}`);
  const edges = (concept, offset) => {
    const rest = html("div");
    const more = () => fill(rest, async () => edges(await page(offset + PAGE), offset + PAGE));
    if (concept.total > offset + PAGE) rest.append(html("button", { click: more }, `${concept.total - offset - PAGE} more`));
    return [html("ul", {}, concept.edges.map((edge) => html("li", {}, conceptButton(edge.concept, edge.text)))), rest];
  };
  fill(aside, async () => {
    const concept = await page(0);
    return [html("h3", {}, concept.concept), html("p", { class: "hint" }, concept.gloss ?? "No gloss."), edges(concept, 0)];
  });
}

function sentence(path) {
  const clauses = path.text.split("; ");
  // A concept may hold a semicolon itself. The whole text is then marked as one.
  const parts = clauses.length === path.hops.length
    ? clauses.map((text, place) => [text, path.hops[place].in_graph])
    : [[path.text, path.hops.every((hop) => hop.in_graph)]];
  const shown = parts.map(([text, known], place) => [place ? "; " : "", known ? text : html("span", { class: "guess" }, `${text}*`)]);
  return scoredRow(path.confidence, shown, " ", html("small", {}, path.source));
}

export async function showPaths({ head, tail, source = "auto" }) {
  aside.hidden = true;
  const answer = await call(`paths?${new URLSearchParams({ head, tail, source, limit: LIMIT })}`);
  const name = (term) => term.concept + (term.match === "none" ? " (not in the graph)" : "");
  const verdict = answer.connected ? "connected" : answer.paths.length ? "no convincing path" : "no path";
  const title = html("h3", {}, `${name(answer.head)} and ${name(answer.tail)}: ${verdict}`);
  if (!answer.paths.length) return [title, html("p", { class: "hint" }, "Try another source, or a more everyday word.")];
  const guessed = answer.paths.some((path) => path.hops.some((hop) => !hop.in_graph));
  return [
    title,
    html("div", { class: "drawing" }, drawPaths(answer, showConcept)),
    html("ol", { class: "scored" }, answer.paths.map(sentence)),
    guessed && html("p", { class: "guess" }, "* Dashed: the generator's guess, not on record in the graph."),
    !answer.exact && html("p", { class: "hint" }, "The search hit its bound, so better paths may exist."),
  ];
}

export function suggestSpellings(error, fields) {
  if (error.code !== "unknown_concept" || !error.suggestions.length) return [];
  const wrong = error.message.slice(1).startsWith(`${fields.head}${error.message[0]}`) ? "head" : "tail";
  const link = (name) => html("a", { href: `#paths?${new URLSearchParams({ ...fields, [wrong]: name })}` }, name);
  return html("p", {}, "Did you mean ", error.suggestions.map((name, place) => [place ? ", " : "", link(name)]), "?");
}

for (const input of document.querySelectorAll("input[list]")) {
  input.addEventListener("input", async () => {
    const prefix = input.value;
    const found = prefix.trim() && (await call(`concepts?${new URLSearchParams({ prefix })}`).catch(() => null));
    if (input.value === prefix) input.list.replaceChildren(...(found?.concepts ?? []).map((value) => html("option", { value })));
  });
}
