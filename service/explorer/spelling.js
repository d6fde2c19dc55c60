// What to do about a word that the graph lacks.

import { call, conceptRoute } from "./api.js";
import { html, joined } from "./page.js";

export function didYouMean(typed, suggestions, linkWith) {
  const links = suggestions.map((name) => html("a", { href: linkWith(name) }, name));
  const choices = joined(" or ", [links.length > 1 && joined(", ", links.slice(0, -1)), links.at(-1)]);
  return links.length && html("p", { class: "meant" }, "Did you mean ", choices, ` instead of “${typed.trim()}”?`);
}

// An error tells of one end only, and does not say which. So each is looked up.
export async function unknownEnds(fields, signal) {
  const lookUp = (end) =>
    call({ route: conceptRoute(fields[end], { limit: 1 }) }, signal).then(
      () => null,
      ({ code, suggestions }) => code === "unknown_concept" && { end, typed: fields[end].trim(), suggestions },
    );
  return (await Promise.all(["head", "tail"].map(lookUp))).filter(Boolean);
}
