// Concepts that start with what is being typed.

import { call, withQuery } from "./api.js";
import { html, put } from "./page.js";
import { service } from "./service.js";

export function offerCompletions() {
  const list = document.querySelector("#completions");
  let latest;
  for (const input of document.querySelectorAll("input[list=completions]")) {
    input.addEventListener("focus", () => put(list));
    input.addEventListener("input", async () => {
      latest?.abort();
      const prefix = input.value;
      const { signal } = (latest = new AbortController());
      // A failure can wait until the form is sent.
      const found =
        service.stats &&
        prefix.trim() &&
        (await call({ route: withQuery("concepts", { prefix }) }, signal).catch(() => null));
      if (!signal.aborted)
        put(
          list,
          found?.concepts?.map((value) => html("option", { value })),
        );
    });
  }
}
