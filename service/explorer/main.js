// Makes the screen agree with the address. Forms and links only ever change the address.

import { correctAddress, isHere, linkTo, NO_CONCEPT, readAddress, sectionOf } from "./address.js";
import { call, lacksKey } from "./api.js";
import { check } from "./check.js";
import { offerCompletions } from "./completions.js";
import { forgetConcept, showConcept } from "./concept.js";
import { examples } from "./examples.js";
import { exchange } from "./exchange.js";
import { facts } from "./facts.js";
import { firstProblem, readForm, writeForm } from "./forms.js";
import { hint, html, notice } from "./page.js";
import { paths } from "./paths.js";
import { connect, service } from "./service.js";
import { dialogue, question, story } from "./tasks.js";
import { fill, isWaiting, settle } from "./waiting.js";

// A panel has `request(fields)` and `show(answer, asking)`, and may have `recover`, `incomplete` and `describe`.
const PANELS = { paths, facts, check, question, dialogue, story };
// The fields that each panel's result is for. They stay while another panel is in front.
const shown = new Map();

const formOf = (panel) => sectionOf(panel).querySelector("form");
const resultOf = (panel) => sectionOf(panel).querySelector(".result");
const tabOf = (panel) => document.querySelector(`[data-panel=${panel}]`);
const isShown = (panel, values) =>
  shown.has(panel) && linkTo(panel, shown.get(panel)) === linkTo(panel, { ...values, ...NO_CONCEPT });

function render() {
  const { panel, values } = readAddress();
  for (const other of Object.keys(PANELS)) {
    sectionOf(other).hidden = other !== panel;
    tabOf(other).ariaCurrent = other === panel ? "page" : null;
  }
  if (!isShown(panel, values)) {
    writeForm(formOf(panel), values, Object.keys(service.stats?.relations ?? {}));
    answer(panel);
  }
  const fields = shown.get(panel);
  document.title = `${values.concept || subjectOf(panel, fields)} · ConceptPath`;
  correctAddress(linkTo(panel, { ...values, ...fields }));
  showConcept();
}

// Tells the entries of the history apart.
function subjectOf(panel, fields) {
  const texts = formOf(panel).querySelectorAll("[required]:not([type=number])");
  const starts = Array.from(texts, ({ name }) => fields[name].trim().slice(0, 40));
  return starts.filter(Boolean).join(", ") || tabOf(panel).textContent;
}

async function answer(panel, { submitted = false } = {}) {
  const form = formOf(panel);
  const result = resultOf(panel);
  const fields = readForm(form);
  const problem = firstProblem(form);
  const link = (changes) => linkTo(panel, { ...fields, ...changes });
  shown.set(panel, fields);
  tabOf(panel).href = link();
  describeForm(panel);
  if (!problem) {
    await fill(result, (signal) => ask(PANELS[panel], { fields, link, signal }));
    document.querySelector("#spoken").textContent = result.querySelector("h3")?.textContent ?? "";
  } else if (submitted || link() !== linkTo(panel)) {
    settle(result, notice(html("p", {}, problem.message), PANELS[panel].incomplete?.({ fields, link })));
    if (submitted) focusOn(problem.control);
  } else {
    fill(result, (signal) => examples(panel, signal));
  }
}

async function ask({ request, show, recover }, asking) {
  const sent = request(asking.fields);
  try {
    const reply = await call(sent, asking.signal);
    return [await show(reply, asking), exchange(sent, reply)];
  } catch (error) {
    const recovered = await recover?.(error, asking);
    if (!recovered) throw error;
    return recovered;
  }
}

function focusOn(control) {
  control.closest("details")?.setAttribute("open", "");
  control.focus();
}

// Open, they would push the answer out of view.
function foldOptions(form) {
  const options = form.querySelector("details");
  if (options?.contains(document.activeElement)) options.querySelector("summary").focus();
  options?.removeAttribute("open");
}

function describeForm(panel) {
  const form = formOf(panel);
  const fields = readForm(form);
  form.classList.toggle("edited", !isShown(panel, fields));
  PANELS[panel].describe?.(form, fields);
}

function submit(panel) {
  const fields = readForm(formOf(panel));
  const link = linkTo(panel, fields);
  if (!isHere(link)) history.pushState(null, "", link);
  // What was wrong with the service may have been put right since.
  if (service.failure && !lacksKey(service.failure)) return connect();
  // The second click of a double click finds the first still at work.
  if (!isShown(panel, fields) || !isWaiting(resultOf(panel))) answer(panel, { submitted: true });
  render();
}

for (const panel of Object.keys(PANELS)) {
  const form = formOf(panel);
  const send = form.querySelector("button");
  form.append(
    html(
      "div",
      { class: "unsent" },
      hint(`The answer below is from before your changes. Press “${send.textContent}” for a new one.`),
    ),
  );
  form.addEventListener("input", () => describeForm(panel));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    foldOptions(form);
    submit(panel);
  });
  form.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && send.click(),
  );
}
offerCompletions();

service.addEventListener("change", () => {
  for (const option of document.querySelectorAll("[data-needs-models]")) option.disabled = !service.hasModels;
  shown.clear();
  forgetConcept();
  render();
  addEventListener("hashchange", render);
});
connect();
