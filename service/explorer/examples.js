// What an empty panel offers: only examples that this service can run.

import { linkTo } from "./address.js";
import { call } from "./api.js";
import { hint, html } from "./page.js";
import { service } from "./service.js";

const PAIRS = [
  { head: "rain", tail: "umbrella", text: "It began to rain, and she had no umbrella." },
  { head: "cow", tail: "cheese", text: "What has a cow to do with cheese?" },
  { head: "bee", tail: "flower", text: "Why do bees visit flowers?" },
];
const WITH_MODELS = {
  paths: { "selfie stick and photograph": { head: "selfie stick", tail: "photograph", source: "generated" } },
  check: {
    "a knife is used for cutting": { head: "knife", relation: "UsedFor", tail: "cutting" },
    "a fever is a virus": { head: "fever", relation: "IsA", tail: "virus" },
  },
  question: { "a wet umbrella": { question: "Where would you put a wet umbrella?", choices: "stand\noven\nwallet" } },
  dialogue: {
    "a talk about pets": {
      dialogue: "Ann: Do you have any pets?\nBen: Two cats, and they run the house.",
      hypothesis: "Ben has cats.",
    },
  },
  story: {
    "a story about a cake": {
      story: "Ann bought a cake. She ate all of it. The cake is still untouched on the table.",
    },
  },
};
const WITHOUT_MODELS = {
  check: "This service runs without the judge, which checking needs.",
  question: "This service runs without the ready models. It answers questions only if it was started with --qa-model.",
  dialogue:
    "This service runs without the ready models. It reads dialogues only if it was started with --dialogue-model.",
  story: "This service runs without the ready models. It reads stories only if it was started with --story-model.",
};

// A graph of the user's own may have none of the everyday pairs. Some of its own edges are then used.
async function connectedPairs(signal) {
  const pairs = PAIRS.map(({ head, tail }) => ({ head, tail }));
  const { results } = await call({ route: "paths/batch", body: { pairs, source: "static", limit: 1 } }, signal);
  const connected = PAIRS.filter((_, place) => results[place].paths?.length);
  if (connected.length) return connected;
  const { walks } = await call({ route: "walks", body: { count: PAIRS.length, shares: [1, 0, 0] } }, signal);
  return walks.map(({ concepts }) => ({ head: concepts[0], tail: concepts.at(-1) }));
}

async function fromGraph(panel, signal) {
  if (panel !== "paths" && panel !== "facts") return {};
  const pairs = await connectedPairs(signal).catch(() => []);
  const example = ({ head, tail, text = `${head} and ${tail}` }) =>
    panel === "paths" ? [`${head} and ${tail}`, { head, tail }] : [text, { text }];
  return Object.fromEntries(pairs.map(example));
}

export async function examples(panel, signal) {
  if (!service.stats) return [];
  if (!service.hasModels && WITHOUT_MODELS[panel]) return hint(WITHOUT_MODELS[panel]);
  const offered = Object.entries({ ...(await fromGraph(panel, signal)), ...(service.hasModels && WITH_MODELS[panel]) });
  const links = offered.map(([name, fields]) => html("a", { class: "chip", href: linkTo(panel, fields) }, name));
  return links.length && html("p", { class: "chips examples" }, html("span", { class: "hint" }, "Try"), links);
}
