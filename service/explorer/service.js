// What the service has and can do. The `change` event follows each look at it.

import { call, lacksKey } from "./api.js";
import { askForKey } from "./key.js";
import { button, counted, hint, html, notice, put, withCode } from "./page.js";

const banner = document.querySelector("#service");
const about = document.querySelector("#about");

export const service = Object.assign(new EventTarget(), { stats: null, failure: null, hasModels: false });

export async function connect() {
  for (;;) {
    try {
      return learn(await call({ route: "stats" }), null);
    } catch (error) {
      if (!lacksKey(error) || !(await askForKey())) return learn(null, error);
    }
  }
}

function learn(stats, failure) {
  Object.assign(service, { stats, failure, hasModels: Boolean(stats) && stats.generator.state !== "absent" });
  put(banner, failure && notice(trouble(failure)));
  put(about, stats && summary(stats)).hidden = !stats;
  service.dispatchEvent(new Event("change"));
}

export const keyButton = () => button("Enter the key", connect);

function trouble(failure) {
  if (lacksKey(failure)) return [html("p", {}, "Nothing can be asked without this service's API key."), keyButton()];
  if (failure.code !== "no_graph") return [html("p", {}, withCode(failure.message)), button("Try again", connect)];
  return [
    html(
      "p",
      {},
      html("strong", {}, "This service has no graph yet."),
      " Load one where it runs. It needs no restart.",
    ),
    html(
      "pre",
      {},
      "# A small graph, at once\nconceptpath ingest --starter\n# ConceptNet, as a download\nconceptpath ingest",
    ),
    button("Look again", connect),
  ];
}

function summary({ concepts, assertions, sources, generator }) {
  const files = Object.keys(sources).join(", ");
  return [
    html("h2", {}, "This service"),
    hint(`${counted(assertions, "assertion")} about ${counted(concepts, "concept")}, from ${files}.`),
    hint(
      service.hasModels
        ? "A generator predicts hops that the graph lacks, and a judge weighs each hop."
        : withCode(generator.reason),
    ),
    hint("Choose a concept in an answer to see all that is known of it."),
  ];
}
