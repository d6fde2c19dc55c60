// The panels of the three tasks.

import { call } from "./api.js";
import { html, percent, scoredRow } from "./page.js";

function evidence({ evidence: known, paths }) {
  const facts = [
    known?.triple?.text,
    known?.question_gloss && `${known.question_concept}: ${known.question_gloss}`,
    known?.answer_gloss && `${known.answer_concept}: ${known.answer_gloss}`,
  ];
  return html(
    "ul",
    { class: "hint" },
    facts.map((fact) => fact && html("li", {}, fact)),
    paths.slice(0, 3).map((path) => html("li", path.in_graph ? {} : { class: "guess" }, path.text, !path.in_graph && " (not on record)")),
  );
}

export async function showAnswer({ question, choices }) {
  const answer = await call("answer", { question, choices: choices.split("\n").filter((line) => line.trim()) });
  const ranked = answer.choices.sort((one, other) => other.score - one.score);
  const rows = ranked.map((choice) => scoredRow(choice.probability, html("strong", {}, choice.text), evidence(choice)));
  return [html("h3", {}, `Best: ${ranked[0].text}`), html("ol", { class: "scored" }, rows)];
}

export async function showEntailment(fields) {
  const { entailed, probability, windows } = await call("entailment", fields);
  const rows = windows.map((part) => scoredRow(part.probability, `Turns ${part.first_turn + 1} to ${part.last_turn + 1}`));
  return [
    html("h3", {}, entailed ? "Entailed" : "Not entailed"),
    html("p", { class: "hint" }, `The chance of entailment is ${percent(probability)}.`),
    windows.length > 1 && html("ol", { class: "scored" }, rows),
  ];
}

export async function showPlausibility(fields) {
  const { plausible, probability, breakpoint, sentences } = await call("plausibility", fields);
  const rows = sentences.map(({ text, conflict }, place) =>
    scoredRow(place ? conflict : null, place === breakpoint ? html("strong", { class: "broken" }, text) : text),
  );
  return [
    html("h3", {}, plausible ? "Plausible" : `Implausible: it breaks at sentence ${breakpoint + 1}`),
    html("p", { class: "hint" }, `The chance that it is plausible is ${percent(probability)}. Each sentence shows its chance of conflict.`),
    html("ol", { class: "scored" }, rows),
  ];
}
