// The address holds the whole state, as `#panel?field=value`, so that any view can be shared or gone back to.

import { fill } from "./page.js";
import { showPaths, suggestSpellings } from "./paths.js";
import { showAnswer, showEntailment, showPlausibility } from "./tasks.js";

const PANELS = { paths: showPaths, question: showAnswer, dialogue: showEntailment, story: showPlausibility };
const panelOf = (name) => document.querySelector(`#${name}-panel`);

function show() {
  const [, wanted, query] = location.hash.match(/^#(\w+)\??(.*)/) ?? [];
  const name = Object.hasOwn(PANELS, wanted) ? wanted : "paths";
  for (const other of Object.keys(PANELS)) {
    panelOf(other).hidden = other !== name;
    document.querySelector(`nav a[href="#${other}"]`).ariaCurrent = other === name ? "page" : null;
  }
  const panel = panelOf(name), form = panel.querySelector("form"), result = panel.querySelector(".result");
  const given = new URLSearchParams(query || location.search);
  if (given.size) form.reset();
  for (const field of form.elements) if (given.has(field.name)) field.value = given.get(field.name);
  const fields = Object.fromEntries(new FormData(form));
  if (given.size && form.checkValidity()) {
    fill(result, () => PANELS[name](fields), (error) => suggestSpellings(error, fields));
  } else if (!result.hasChildNodes()) {
    result.append(panel.querySelector("template").content.cloneNode(true));
  }
}

for (const name of Object.keys(PANELS)) {
  panelOf(name).querySelector("form").addEventListener("submit", (event) => {
    event.preventDefault();
    history.pushState(null, "", `#${name}?${new URLSearchParams(new FormData(event.target))}`);
    show();
  });
}
addEventListener("hashchange", show);
show();
