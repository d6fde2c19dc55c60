// The concept panel: beside the answer on a wide screen, and over it on a narrow one.

import { correctAddress, linkFromHere, linkTo, NO_CONCEPT, readAddress } from "./address.js";
import { LISTINGS, remembered } from "./listings.js";
import { hint, html, put } from "./page.js";
import { service } from "./service.js";
import { didYouMean } from "./spelling.js";
import { fill, settle } from "./waiting.js";

const aside = document.querySelector("#concept");
const filter = aside.querySelector("input");
const close = aside.querySelector(".close");
const description = aside.querySelector(".description");
const listing = aside.querySelector(".listing");
const narrow = matchMedia("(width < 64rem)");
// The link of the first concept shown since the panel opened. The focus goes back to whatever has it.
let opener = null;
let known = null;
let refilter = null;

export const forgetConcept = () => (known = null);

const linkToConcept = (concept) => linkFromHere({ concept, filter: "" });

export function showConcept() {
  const { concept, view: asked, filter: typed } = readAddress().values;
  const view = Object.hasOwn(LISTINGS, asked) ? asked : "";
  const wasOpen = !aside.hidden;
  aside.hidden = !concept;
  coverPage();
  if (!concept) return wasOpen && leave();
  if (!wasOpen) opener = linkFromHere({ view: "", filter: "" });
  if (!wasOpen || known?.name !== concept) {
    aside.focus({ preventScroll: true });
    aside.scrollTo(0, 0);
  }
  if (known?.name !== concept) known = remembered(concept);
  correctAddress(linkFromHere({ view }));
  put(aside.querySelector("h2"), concept);
  filter.value = typed;
  linkControls();
  fill(description, () => describe(known));
  fill(listing, (signal) => list(known, view, signal));
}

function linkControls() {
  close.href = linkFromHere(NO_CONCEPT);
  for (const tab of aside.querySelectorAll("[data-view]")) {
    tab.href = linkFromHere({ view: tab.dataset.view });
    tab.ariaCurrent = tab.dataset.view === readAddress().values.view ? "true" : null;
  }
}

function coverPage() {
  for (const part of document.querySelectorAll("header, main")) part.inert = narrow.matches && !aside.hidden;
}

function leave() {
  forgetConcept();
  settle(description);
  settle(listing);
  const links = [...document.querySelectorAll("section:not([hidden]) a")].filter(
    (link) => link.getAttribute("href") === opener,
  );
  if (!document.activeElement.closest("header, main")) links.at(-1)?.focus({ preventScroll: true });
}

async function describe({ name, entry }) {
  const { panel, values } = readAddress();
  const ends = panel === "paths" ? values : {};
  const from = (label, end) =>
    html("a", { class: "chip", href: linkTo("paths", { ...ends, ...NO_CONCEPT, [end]: name }) }, label);
  const paths = html("p", { class: "chips" }, from("Paths from here", "head"), from("Paths to here", "tail"));
  const { concept, gloss, forms, suggestions } = await entry();
  if (suggestions)
    return [
      hint("This is not in the graph."),
      didYouMean(name, suggestions, linkToConcept),
      service.hasModels && paths,
    ];
  const others = [concept, ...forms].filter((form) => form !== name);
  return [gloss && html("p", {}, gloss), others.length && hint(`Includes ${others.join(", ")}.`), paths];
}

async function list(concept, view, signal) {
  refilter = null;
  const draw = await LISTINGS[view](concept, linkToConcept);
  const place = html("div");
  const redraw = () => put(place, draw(filter.value.trim().toLowerCase()));
  if (!signal.aborted) refilter = redraw;
  return redraw();
}

filter.addEventListener("input", () => {
  correctAddress(linkFromHere({ filter: filter.value }));
  linkControls();
  refilter?.();
});
// Where the panel covers the page, a click beside it falls through to the root.
addEventListener(
  "click",
  ({ target }) => narrow.matches && !aside.hidden && target.matches("html, body") && close.click(),
);
narrow.addEventListener("change", coverPage);
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || aside.hidden || document.querySelector("dialog[open]")) return;
  // A search field would clear itself first, and with it the filter that Back should return to.
  event.preventDefault();
  close.click();
});
