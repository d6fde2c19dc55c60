// What the concept panel can list. Each listing fetches once, and gives a function that draws it for a filter.

import { linkFromHere } from "./address.js";
import { call, conceptRoute, withQuery } from "./api.js";
import { button, counted, hint, html, percent, put, spaced } from "./page.js";
import { service } from "./service.js";

const PAGE = 1000;
const ROWS_AT_FIRST = 3;
const MOST_RELATED = 30;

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
    const first = await entry();
    const later = Array.from({ length: Math.ceil(first.total / PAGE) - 1 }, (_, place) => page(PAGE * (place + 1)));
    return [first, ...(await Promise.all(later))].flatMap(({ edges }) => edges);
  });
  const tails = once(() => call({ route: withQuery("tails", { head: name }) }));
  const related = once(() => call({ route: "related", body: { concepts: { [name]: 1 }, limit: MOST_RELATED } }));
  return { name, entry, edges, tails, related };
}

// `/d/conceptnet/4/en` and `cc:by-sa/4.0` become "conceptnet/4/en, CC BY-SA 4.0".
function credit({ file, dataset, license }) {
  const terms = license?.startsWith("cc:") ? license.replace(/[:/]/g, " ").toUpperCase() : license;
  return (
    [dataset?.replace(/^\/d\/(file\/)?/, "") ?? file, terms].filter(Boolean).join(", ") || "an origin that was not kept"
  );
}

// An origin has to match whole, or "net" would find every edge of ConceptNet's.
const matches = ({ concept, text, relation = "", origin }, filter) =>
  [concept, text, relation, spaced(relation)].join("\n").toLowerCase().includes(filter) ||
  (origin && credit(origin).toLowerCase() === filter);

const matching = (items, filter) => (filter ? items.filter((item) => matches(item, filter)) : items);

const noMatch = (filter) => hint(`Nothing here matches “${filter}”.`);

function group(name, items, row, atFirst) {
  const [{ relation, inverse }] = items;
  const rows = html("ul", { class: "rows" });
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

const row = (href, text, note, title) => html("li", { title }, html("a", { href }, text), html("small", {}, note));

async function onRecord({ name, edges }, linkTo) {
  const all = await edges();
  const edgeRow = (edge) => row(linkTo(edge.concept), edge.text, edge.weight.toFixed(1), `From ${credit(edge.origin)}`);
  return (filter) => {
    const found = matching(all, filter);
    if (!all.length) return hint("No edges are on record.");
    if (!found.length) return noMatch(filter);
    const count = `${filter && `${found.length.toLocaleString("en")} of `}${counted(all.length, "edge")}`;
    const origins = [...Map.groupBy(found, ({ origin }) => credit(origin))].map(([from, some]) =>
      hint(`${counted(some.length, "edge")} from `, html("a", { href: linkFromHere({ filter: from }) }, from)),
    );
    return [
      hint(`${count}, heaviest first.`),
      grouped(name, found, edgeRow, filter),
      html("div", { class: "origins" }, origins),
    ];
  };
}

async function predicted({ name, tails }, linkTo) {
  const answer = await tails();
  const all = answer.tails.filter((tail) => !tail.in_graph);
  const tailRow = (tail) =>
    row(linkTo(tail.concept), html("span", { class: "guess" }, tail.text), percent(tail.probability));
  return (filter) => {
    const found = matching(all, filter);
    if (!all.length) return hint(answer.unpredicted ?? "Nothing likely was predicted beyond what is on record.");
    return found.length
      ? [hint("Not on record, with their chances."), grouped(name, found, tailRow, filter)]
      : noMatch(filter);
  };
}

async function related({ name, related }, linkTo) {
  if (!service.hasModels) return () => hint("This service runs without the models that find related concepts.");
  const all = (await related()).related;
  return (filter) => {
    const rows = matching(all, filter).map(({ concept, weight }) => row(linkTo(concept), concept, weight.toFixed(2)));
    if (!all.length) return hint("No related concept was found.");
    return rows.length
      ? [hint("The closest in meaning, by cosine."), html("ul", { class: "rows" }, rows)]
      : noMatch(filter);
  };
}

export const LISTINGS = { "": onRecord, predicted, related };
