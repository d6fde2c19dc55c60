// The panels of the three tasks.

import { counted, hint, html, percent, scoredRow } from "./page.js";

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
    paths
      .slice(0, 3)
      .map((path) => html("li", { class: !path.in_graph && "guess" }, path.text, !path.in_graph && " (predicted)")),
  );
}

export const question = {
  request: ({ question, choices }) => ({
    route: "answer",
    body: { question, choices: choices.split("\n").filter((line) => line.trim()) },
  }),
  show({ choices }) {
    const ranked = choices.toSorted((one, other) => other.score - one.score);
    const rows = ranked.map((choice) =>
      scoredRow(choice.probability, html("strong", {}, choice.text), evidence(choice)),
    );
    return [html("h3", {}, `Best: ${ranked[0].text}`), html("ol", { class: "scored" }, rows)];
  },
};

const quoted = (lines) => lines.map((line) => `“${line}”`).join(", ");

function reading({ turns, skipped, withdrawn }) {
  const speakers = new Set(turns.map(({ speaker }) => speaker));
  const rows = turns.map(({ speaker, text }) => html("li", {}, html("strong", {}, speaker), html("span", {}, text)));
  return [
    html("h4", {}, `Read as ${counted(turns.length, "turn")} by ${counted(speakers.size, "speaker")}`),
    html("ol", { class: "turns" }, rows),
    skipped.length && hint(`Left out, as said by nobody: ${quoted(skipped)}`),
    withdrawn.length && hint(`Left out, as taken back: ${quoted(withdrawn)}`),
  ];
}

export const dialogue = {
  request: (body) => ({ route: "entailment", body }),
  show(answer) {
    const { entailed, probability, windows, corrected_in } = answer;
    const row = (part) => scoredRow(part.probability, `Turns ${part.first_turn + 1} to ${part.last_turn + 1}`);
    return [
      html("h3", {}, entailed ? "Entailed" : "Not entailed"),
      hint(
        `The chance of entailment is ${percent(probability)}.`,
        corrected_in !== null && ` Turn ${corrected_in + 1} corrects what was said before.`,
        windows.length > 1 && " The dialogue is long, and was judged in parts.",
      ),
      windows.length > 1 && html("ol", { class: "scored" }, windows.map(row)),
      reading(answer),
    ];
  },
};

export const story = {
  request: (body) => ({ route: "plausibility", body }),
  show({ plausible, probability, breakpoint, sentences }) {
    const rows = sentences.map(({ text, conflict }, place) =>
      scoredRow(
        place ? conflict : null,
        html("small", {}, `${place + 1}. `),
        place === breakpoint ? html("strong", { class: "broken" }, text) : text,
      ),
    );
    return [
      html("h3", {}, plausible ? "Plausible" : `Implausible: it breaks at sentence ${breakpoint + 1}`),
      hint(
        `The chance that it is plausible is ${percent(probability)}.`,
        " Each sentence shows its chance of conflict with what came before.",
      ),
      html("ol", { class: "scored conflicts" }, rows),
    ];
  },
};
