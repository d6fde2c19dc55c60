// A part of the page that waits for the service: its loading state, its error, and another try.

import { lacksKey } from "./api.js";
import { button, html, notice, put, withCode } from "./page.js";
import { keyButton, service } from "./service.js";

const SLOW_MILLISECONDS = 5000;
const running = new WeakMap();

export const isWaiting = (place) => running.has(place);

// Whatever `place` was waiting for is given up, so that a late answer cannot replace a newer one.
export function settle(place, ...content) {
  running.get(place)?.abort();
  running.delete(place);
  if (place.contains(document.activeElement)) place.focus({ preventScroll: true });
  put(place, content);
}

export async function fill(place, work) {
  const waiting = html("p", { class: "hint loading" }, "Working…");
  const turn = new AbortController();
  const slow = setTimeout(() => waiting.append(" A model is slow the first time that it is used."), SLOW_MILLISECONDS);
  settle(place, waiting);
  running.set(place, turn);
  const content = await work(turn.signal).catch((error) => failure(error, () => fill(place, work)));
  clearTimeout(slow);
  if (!turn.signal.aborted) settle(place, content);
}

function failure(error, retry) {
  if (lacksKey(error)) {
    // The banner has the same button, unless the key has changed since the page was opened.
    return notice(html("p", { class: "error" }, "This needs the API key."), !service.failure && keyButton());
  }
  const mayPass = !error.status || error.status === 429 || error.status >= 500;
  return notice(html("p", { class: "error" }, withCode(error.message)), mayPass && button("Try again", retry));
}
