// Building the page. Every string becomes a text node, so nothing from the graph or the user is read as HTML.

export function put(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  return put(node, children);
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const hint = (...content) => html("p", { class: "hint" }, content);

// The service's messages put commands between backticks.
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? html("code", {}, part) : part));

export const notice = (...content) => html("div", { class: "notice", role: "alert" }, content);

export const button = (label, click) => html("button", { type: "button", class: "plain", click }, label);

export const joined = (separator, parts) => parts.filter(Boolean).map((part, place) => [place && separator, part]);

export const percent = (chance) => `${Math.round(100 * chance)}%`;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const spaced = (relation) => relation.replace(/(?<=[a-z])(?=[A-Z])|[_/]/g, " ").toLowerCase();

export function gauge(chance) {
  if (chance === null) return html("span");
  const shown = html("span", { class: "chance" }, percent(chance));
  shown.style.setProperty("--chance", chance);
  return shown;
}

export const scoredRow = (chance, ...content) => html("li", {}, gauge(chance), html("div", {}, content));

export function copyButton(label, text) {
  const copy = button(label, async () => {
    copy.textContent = await navigator.clipboard.writeText(text).then(
      () => "Copied",
      () => "The browser refused",
    );
    setTimeout(() => (copy.textContent = label), 2000);
  });
  // Browsers give no clipboard to a page that comes over plain HTTP from another machine.
  return navigator.clipboard && copy;
}
