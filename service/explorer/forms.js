// A form's values as an object of strings. Checkboxes of one name share a value, with commas.

import { html, spaced } from "./page.js";

const controls = (form) => [...form.elements].filter((control) => control.name);

// Not FormData: that leaves out a disabled option, which a link may still ask for.
export function readForm(form) {
  const values = {};
  for (const { name, value, type, checked } of controls(form)) {
    if (type !== "checkbox") values[name] = value;
    else values[name] = [values[name], checked && value].filter(Boolean).join(",");
  }
  for (const list of form.querySelectorAll("[data-relations]")) values[list.dataset.relations] ??= "";
  return values;
}

export function writeForm(form, values, relations) {
  for (const list of form.querySelectorAll("[data-relations]")) {
    const asked = values[list.dataset.relations]?.split(",") ?? [];
    offerRelations(list, [...relations, ...asked.filter(Boolean)]);
  }
  form.reset();
  for (const control of controls(form)) {
    const given = values[control.name];
    const usual = control.value;
    if (!given) continue;
    if (control.type === "checkbox") control.checked = given.split(",").includes(control.value);
    else control.value = given;
    // A list or a number field turns what it cannot hold into nothing.
    control.value ||= usual;
  }
}

function offerRelations(list, relations) {
  const name = list.dataset.relations;
  const isMenu = list.matches("select");
  const usual = isMenu ? ["IsA"] : [];
  const offer = (value) =>
    isMenu
      ? html("option", { value, selected: usual.includes(value) }, spaced(value))
      : html("label", { class: "tick" }, html("input", { type: "checkbox", name, value }), spaced(value));
  list.replaceChildren(...[...new Set([...usual, ...relations])].sort().map(offer));
}

// The first control that keeps the form from being sent, and why.
export function firstProblem(form) {
  for (const control of controls(form)) {
    if (control.required && !control.value.trim()) return { control, message: control.dataset.missing };
    if (!control.validity.valid) {
      return { control, message: `${control.labels[0].textContent.trim()}: ${control.validationMessage}` };
    }
  }
  return null;
}
