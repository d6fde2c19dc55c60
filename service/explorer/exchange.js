// The request behind an answer, as a command, and the reply as it came.

import { copyButton, html, put } from "./page.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function command({ route, body }) {
  const parts = [
    `curl ${quoted(new URL(route, location).href)}`,
    sessionStorage.getItem("key") && '-H "Authorization: Bearer $CONCEPTPATH_API_KEY"',
    body && `--json ${quoted(JSON.stringify(body))}`,
  ];
  return parts.filter(Boolean).join(" \\\n  ");
}

export function exchange(request, reply) {
  const inside = html("div");
  const typed = command(request);
  const toggle = () =>
    put(
      inside,
      html("pre", {}, typed),
      copyButton("Copy the command", typed),
      html("pre", {}, JSON.stringify(reply, null, 2)),
    );
  return html("details", { class: "exchange", toggle }, html("summary", {}, "Request and reply"), inside);
}
