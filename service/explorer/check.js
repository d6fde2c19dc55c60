// The panel for checking a fact.

import { linkTo } from "./address.js";
import { hint, html, scoredRow } from "./page.js";
import { didYouMean, unknownEnds } from "./spelling.js";

async function show(
  {
    results: [
      {
        text,
        hops: [hop],
      },
    ],
  },
  { fields, link, signal },
) {
  // The judge gives a misspelt concept 0, which would otherwise read as a verdict on the fact.
  const unknown = hop.probability ? [] : await unknownEnds(fields, signal);
  const where = hop.in_graph
    ? `On record in the graph, with a weight of ${hop.weight.toFixed(1)}`
    : "Not on record in the graph";
  return [
    html("h3", {}, hop.probability >= 0.5 ? "Probably true" : "Probably false"),
    unknown.map(
      ({ end, typed, suggestions }) =>
        didYouMean(typed, suggestions, (name) => link({ [end]: name })) || hint(`“${typed}” is not in the graph.`),
    ),
    html("ol", { class: "scored" }, scoredRow(hop.probability, html("p", {}, text), html("small", {}, where))),
    hint(
      "The judge knows everyday things, and not people, news or specialist facts. ",
      html("a", { href: linkTo("paths", { head: fields.head, tail: fields.tail }) }, "See how the two are connected"),
    ),
  ];
}

export const check = {
  request: ({ head, relation, tail }) => ({ route: "check", body: { paths: [[head, relation, tail]] } }),
  show,
};
