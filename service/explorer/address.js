// The address holds the whole state, as `#panel?field=value`, so that any view can be shared or gone back to.

import { readForm } from "./forms.js";

export const sectionOf = (panel) => document.getElementById(`${panel}-panel`);

const PANELS = [...document.querySelectorAll("[data-panel]")].map((link) => link.dataset.panel);
const DEFAULTS = new Map(PANELS.map((panel) => [panel, readForm(sectionOf(panel).querySelector("form"))]));
export const NO_CONCEPT = { concept: "", view: "", filter: "" };

// The fields may also come as a query string, as in `/?head=rain&tail=umbrella`.
export function readAddress() {
  const [, wanted, query] = location.hash.match(/^#(\w+)\??(.*)/) ?? [];
  const panel = PANELS.includes(wanted) ? wanted : PANELS[0];
  const given = new URLSearchParams(query || location.search);
  const values = Object.entries({ ...DEFAULTS.get(panel), ...NO_CONCEPT });
  return { panel, values: Object.fromEntries(values.map(([name, usual]) => [name, given.get(name) || usual])) };
}

// One view has one link, so that asking for it twice adds nothing to the history.
export function linkTo(panel, values = {}) {
  const unusual = Object.entries({ ...DEFAULTS.get(panel), ...(values.concept && NO_CONCEPT) })
    .filter(([name, usual]) => values[name] && String(values[name]) !== usual)
    .map(([name]) => [name, values[name]]);
  return unusual.length ? `#${panel}?${new URLSearchParams(unusual)}` : `#${panel}`;
}

export function linkFromHere(changes) {
  const { panel, values } = readAddress();
  return linkTo(panel, { ...values, ...changes });
}

export const isHere = (link) => !location.search && link === (location.hash || linkTo(PANELS[0]));

export function correctAddress(link) {
  if (!isHere(link)) history.replaceState(null, "", location.pathname + link);
}
