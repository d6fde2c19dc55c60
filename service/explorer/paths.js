// The paths panel.

import { call, withQuery } from "./api.js";
import { drawPaths } from "./drawing.js";
import { counted, hint, html, joined, notice, percent, spaced, withCode } from "./page.js";
import { service } from "./service.js";
import { didYouMean, unknownEnds } from "./spelling.js";

const MOST_PATHS = 100;
const MOST_HOPS = 4;
const ENDS = ["head", "tail"];

const anchor = (href, text) => html("a", { href }, text);
const steps = (...links) =>
  links.some(Boolean) &&
  html(
    "ul",
    { class: "steps" },
    links.map((link) => link && html("li", {}, link)),
  );
const lookAt = (concept, link) => anchor(link({ concept }), `See what is known of “${concept}”`);

function request({ head, tail, source, limit, max_hops, direction, context, relations, except }) {
  const options = {
    direction: direction !== "both" && direction,
    context: context.trim(),
    [except ? "exclude" : "relations"]: relations,
  };
  const chosen = Object.fromEntries(Object.entries(options).filter(([, value]) => value));
  return { route: withQuery("paths", { head, tail, source, limit, max_hops, ...chosen }) };
}

function describe(form, { source, limit, max_hops, direction, context, relations, except }) {
  for (const meaning of form.querySelectorAll("[data-source]")) meaning.hidden = meaning.dataset.source !== source;
  const chosen = [
    limit && `up to ${counted(Number(limit), "path")} and ${counted(Number(max_hops), "hop")}`,
    { out: "forwards", in: "backwards" }[direction],
    relations && `${except ? "without" : "only"} ${relations.split(",").map(spaced).join(", ")}`,
    context.trim() && "with a context",
  ];
  form.querySelector(".chosen").textContent = chosen.filter(Boolean).join(" · ");
}

function incomplete({ fields, link }) {
  const typed = ENDS.map((end) => fields[end].trim()).filter(Boolean);
  return typed.length === 1 && service.stats && steps(lookAt(typed[0], link));
}

function reading({ query, concept, match, suggestions }, linkWith) {
  if (suggestions.length) return didYouMean(query, suggestions, linkWith);
  if (match === "none") return hint(`“${concept}” is not in the graph, so its hops can only be predicted.`);
  return query.trim().toLowerCase() !== concept && hint(`“${query.trim()}” was read as “${concept}”.`);
}

function widerSearches({ fields: { source, max_hops, direction, relations }, link }) {
  return steps(
    (relations || direction !== "both") &&
      anchor(link({ relations: "", except: "", direction: "" }), "Allow every relation, either way"),
    service.hasModels &&
      source !== "both" &&
      anchor(link({ source: "both" }), "Show all candidates, on record and generated"),
    source !== "generated" && max_hops < MOST_HOPS && anchor(link({ max_hops: MOST_HOPS }), `Allow ${MOST_HOPS} hops`),
  );
}

// Judged `auto` leaves out the weaker paths whatever the limit, so a higher one helps only once this one is reached.
function morePaths({ paths, truncated, judge }, { fields: { source, limit }, link }) {
  if (!truncated) return null;
  if (source === "auto" && judge && paths.length < limit)
    return hint("Less likely paths exist. ", anchor(link({ source: "both" }), "Show them too"));
  const more = Math.min(2 * limit, MOST_PATHS);
  return hint("More paths exist. ", more > limit && anchor(link({ limit: more }), `Show up to ${more}`));
}

function legend({ paths, judge }) {
  const kinds = new Set(paths.flatMap(({ hops }) => hops.map((hop) => hop.in_graph)));
  return html(
    "p",
    { class: "hint legend" },
    kinds.has(true) && html("span", { class: "stroke" }, "On record in the graph"),
    kinds.has(false) && html("span", { class: "stroke guess" }, "Predicted, not on record"),
    html(
      "span",
      {},
      "A hop shows its chance of being true, and a sentence its chance of also explaining the link.",
      !judge && " No judge was asked.",
    ),
  );
}

function show(answer, asking) {
  const { head, tail, paths } = answer;
  const { link } = asking;
  const readings = ENDS.map((end) => reading(answer[end], (name) => link({ [end]: name })));
  if (head.concept === tail.concept) {
    const next = steps(head.match !== "none" && lookAt(head.concept, link));
    return [
      html("h3", {}, `Both ends are “${head.concept}”`),
      readings,
      html("p", {}, "A path needs two different concepts."),
      next,
    ];
  }
  const verdict = answer.connected ? "connected" : paths.length ? "no convincing path" : "no path";
  const name = ({ concept }) => html("a", { href: link({ concept }), class: "quiet" }, concept);
  return [
    html(
      "div",
      { class: "verdict" },
      html("h3", {}, name(head), " and ", name(tail), `: ${verdict}`),
      html(
        "span",
        { class: "hint", title: "The chance that the two belong together, whether or not a path says how" },
        `Relatedness ${percent(answer.relatedness)}`,
      ),
    ),
    readings,
    paths.length && [drawPaths(paths, link), legend(answer), morePaths(answer, asking)],
    !answer.exact && hint("The search hit its bound, so better paths may exist."),
    !answer.connected && widerSearches(asking),
  ];
}

async function aboutUnknown({ end, typed, suggestions }, { link, signal }) {
  const linkWith = (name) => link({ [end]: name });
  const { concepts } = await call({ route: "ground", body: { text: typed } }, signal);
  const parts = [...new Set(concepts.map(({ concept }) => concept))].map((name) => anchor(linkWith(name), name));
  return [
    didYouMean(typed, suggestions, linkWith),
    parts.length && html("p", {}, `The graph knows part of “${typed}”: `, joined(", ", parts), "."),
  ];
}

async function recover(error, asking) {
  const { fields, link, signal } = asking;
  if (error.code === "generator_unavailable" && !service.hasModels) {
    return notice(
      html("p", {}, withCode(error.message)),
      steps(anchor(link({ source: "static" }), "Search the graph alone")),
    );
  }
  const unknown = error.code === "unknown_concept" ? await unknownEnds(fields, signal) : [];
  if (!unknown.length) return null;
  const words = unknown.map(({ typed }) => `“${typed}”`).join(" and ");
  return [
    html("h3", {}, `${words} ${unknown.length > 1 ? "are" : "is"} not in the graph`),
    await Promise.all(unknown.map((end) => aboutUnknown(end, asking))),
    steps(
      service.hasModels &&
        fields.source === "static" &&
        anchor(link({ source: "auto" }), "Ask the models too, which take words that the graph lacks"),
      "Try a more everyday word. The fields complete what you type from the graph.",
      ["Add facts of your own with ", html("code", {}, "conceptpath ingest --add facts.csv"), "."],
    ),
  ];
}

export const paths = { request, describe, incomplete, show, recover };
