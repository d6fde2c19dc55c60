// What the concept panel can list. Each listing fetches once, and gives a function that draws it for a filter.

import { call, conceptRoute, withQuery } from "./api.js";
import { button, counted, hint, html, percent, put, spaced } from "./page.js";
import { service } from "./service.js";

const PAGE = 1000, ROWS_AT_FIRST = 3, MOST_TAILS = 40, MOST_RELATED = 30;

// A failure is forgotten, so that trying again asks again.
function once(fetch) {
  let answer;
  return () =>
    (answer ??= fetch().catch((error) => {
      answer = null;
      throw error;
    }));
}

// The `entry` of a concept that the graph lacks has `suggestions`, and no edges.
export function remembered(name) {
  const page = (offset) => call({ route: conceptRoute(name, { offset, limit: PAGE }) });
  const entry = once(() =>
    page(0).catch((error) => {
      if (error.code !== "unknown_concept") throw error;
      return { suggestions: error.suggestions, edges: [], total: 0 };
    }),
  );
  const edges = once(async () => {
    const first = await entry(), later = Array.from({ length: Math.ceil(first.total / PAGE) - 1 }, (_, place) => page(PAGE * (place + 1)));
    return [first, ...(await Promise.all(later))].flatMap(({ edges }) => edges);
  });
  const tails = once(() => call({ route: withQuery("tails", { head: name, limit: MOST_TAILS }) }));
  const related = once(() => call({ route: "related", body: { concepts: { [name]: 1 }, limit: MOST_RELATED + 1 } }));
  return { name, entry, edges, tails, related };
}

const matching = (items, filter) =>
  items.filter(({ concept, text, relation = "" }) => [concept, text, relation, spaced(relation)].join("\n").toLowerCase().includes(filter));

const noMatch = (filter) => hint(`Nothing here matches “${filter}”.`);

function group(name, items, row, atFirst) {
  const [{ relation, inverse }] = items, rows = html("ul", { class: "rows" });
  const ends = inverse ? ["…", name] : [name, "…"];
  const show = (count) => {
    put(rows, items.slice(0, count).map(row));
    toggle.textContent = count < items.length ? `Show all ${items.length.toLocaleString("en")}` : "Show fewer";
    toggle.ariaExpanded = count >= items.length;
  };
  const toggle = button("", () => {
    show(rows.children.length < items.length ? items.length : atFirst);
    toggle.scrollIntoView({ block: "nearest" });
  });
  const isShort = items.length <= atFirst + 1;
  show(isShort ? items.length : atFirst);
  const title = html("h3", {}, `${ends[0]} `, html("strong", {}, spaced(relation)), ` ${ends[1]}`);
  return html("section", {}, html("div", { class: "heading" }, title, !isShort && toggle), rows);
}

// What the concept itself is, has and does comes before what points to it.
function grouped(name, items, row, filter) {
  const groups = [...Map.groupBy(items, ({ relation, inverse }) => `${inverse} ${relation}`).values()];
  groups.sort(([one], [other]) => one.inverse - other.inverse);
  return groups.map((some) => group(name, some, row, filter ? 4 * ROWS_AT_FIRST : ROWS_AT_FIRST));
}

const row = (href, text, note) => html("li", {}, html("a", { href }, text), html("small", {}, note));

async function onRecord({ name, edges }, linkTo) {
  const all = await edges();
  const edgeRow = (edge) => row(linkTo(edge.concept), edge.text, edge.weight.toFixed(1));
  return (filter) => {
    const found = matching(all, filter);
    if (!all.length) return hint("No edges are on record.");
    if (!found.length) return noMatch(filter);
    const count = `${filter && `${found.length.toLocaleString("en")} of `}${counted(all.length, "edge")}`;
    return [html("p", { class: "hint", role: "status" }, `${count}, with their weights.`), grouped(name, found, edgeRow, filter)];
  };
}

async function predicted({ name, tails }, linkTo) {
  if (!service.hasModels) return () => hint("This service runs without the models that predict tails.");
  const all = (await tails()).tails.filter((tail) => !tail.in_graph);
  const tailRow = (tail) => row(linkTo(tail.concept), html("span", { class: "guess" }, tail.text), percent(tail.probability));
  return (filter) => {
    const found = matching(all, filter);
    if (!all.length) return hint("Nothing likely was predicted beyond what is on record.");
    return found.length ? [hint("Not on record, with their chances of being true."), grouped(name, found, tailRow, filter)] : noMatch(filter);
  };
}

async function related({ name, related }, linkTo) {
  if (!service.hasModels) return () => hint("This service runs without the models that find related concepts.");
  const all = (await related()).related.filter(({ concept }) => concept !== name);
  return (filter) => {
    const rows = matching(all, filter).map(({ concept, weight }) => row(linkTo(concept), concept, weight.toFixed(2)));
    if (!all.length) return hint("No related concept was found.");
    return rows.length ? [hint("The closest in meaning, from 0 to 1."), html("ul", { class: "rows" }, rows)] : noMatch(filter);
  };
}

export const LISTINGS = { "": onRecord, predicted, related };
