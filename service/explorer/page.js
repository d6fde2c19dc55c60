// Building the page. Every string becomes a text node, so nothing from the graph or the user is read as HTML.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const percent = (chance) => `${Math.round(100 * chance)}%`;

export const scoredRow = (chance, ...content) =>
  html("li", {}, html("span", { class: "chance" }, chance === null ? "" : percent(chance)), html("div", {}, content));

const latest = new WeakMap();

// Shows a loading state, then what `work` gives or its error. An answer that is overtaken is dropped.
export async function fill(place, work, explain = () => []) {
  const turn = {};
  latest.set(place, turn);
  const waiting = html("p", { class: "hint loading" }, "Working…");
  const slow = setTimeout(() => waiting.append(" A model downloads the first time it is used."), 4000);
  place.replaceChildren(waiting);
  let content;
  try {
    content = await work();
  } catch (error) {
    content = [html("p", { class: "error", role: "alert" }, error.message), explain(error)];
  }
  clearTimeout(slow);
  if (latest.get(place) === turn) place.replaceChildren(html("div", {}, content));
}
