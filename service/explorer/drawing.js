// Paths as one graph above their sentences. Pointing at either lights up the other.

import { LABEL_TEXT, layOut, NODE_TEXT } from "./layout.js";
import { html, joined, percent, put, spaced, svg } from "./page.js";
import { origin, pathRow } from "./sentences.js";

const PHONE = 560;
const PADDING = 26;
const LEAST_SCALE = 0.85;
const SIDEWAYS = [
  { textWidth: 150, gap: 60 },
  { textWidth: 90, gap: 40 },
  { textWidth: 70, gap: 24 },
];
const DOWNWARDS = { downwards: true, textWidth: 80, gap: 34 };

// Left to right if that fits. Otherwise downwards, in as many drawings as it takes to keep the text readable.
function arranged(paths, room) {
  const fits = (plan) => plan.width * LEAST_SCALE <= room;
  for (const spacing of room > PHONE ? SIDEWAYS : []) {
    const plan = layOut(paths, { ...spacing, room });
    if (fits(plan)) return [{ paths, plan }];
  }
  const downwards = (some) => ({ paths: some, plan: layOut(some, DOWNWARDS) });
  const groups = [];
  for (const path of paths) {
    const grown = groups.length && downwards([...groups.at(-1).paths, path]);
    if (grown && fits(grown.plan)) groups[groups.length - 1] = grown;
    else groups.push(downwards([path]));
  }
  return groups;
}

function boxed({ x, y, width, height, lines }, { size, line }, rx) {
  const top = y - (line * (lines.length - 1)) / 2;
  return [
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx }),
    svg(
      "text",
      { "font-size": size },
      lines.map((text, place) => svg("tspan", { x, y: top + line * place }, text)),
    ),
  ];
}

function drawEdge(edge) {
  const { head, hop, tail } = edge;
  const said = `${head.name} → ${spaced(hop.relation)} → ${tail.name}: ${percent(hop.probability)}, ${origin(hop)}`;
  return svg(
    "g",
    { class: hop.in_graph ? "edge" : "edge guess", role: "img" },
    svg("title", {}, said),
    svg("path", { class: "line", d: edge.line }),
    svg("path", { class: "arrow", d: edge.arrow }),
    boxed(edge, LABEL_TEXT, 4),
  );
}

const drawNode = (node, link) =>
  svg(
    "a",
    { class: node.isEnd ? "node end" : "node", href: link({ concept: node.name }), "aria-label": node.name },
    boxed(node, NODE_TEXT, 9),
  );

function remark({ source, relevance }, isMixed) {
  const fit = relevance !== undefined && `fits the context ${percent(relevance)}`;
  return joined(" · ", [fit, isMixed && (source === "static" ? "found by search" : "generated")]);
}

function drawGroup({ paths, plan: { nodes, edges, width, height } }, link, isMixed) {
  const drawn = [
    ...edges.map((edge) => [drawEdge(edge), edge.paths]),
    ...nodes.map((node) => [drawNode(node, link), node.paths]),
  ];
  const rows = paths.map((path) => [pathRow(path, path.confidence, remark(path, isMixed)), new Set([path])]);
  for (const [row] of rows) row.tabIndex = 0;
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const group = html(
    "div",
    { class: height < innerHeight / 2 ? "group low" : "group" },
    html(
      "div",
      { class: "drawing" },
      svg(
        "svg",
        { ...size, role: "group", "aria-label": "The paths as a graph" },
        drawn.map(([part]) => part),
      ),
    ),
    html(
      "ol",
      { class: "scored" },
      rows.map(([row]) => row),
    ),
  );
  lightOnPointing(group, new Map([...drawn, ...rows]));
  return group;
}

// What the pointer is on comes first. When it is on nothing, the sentence with the focus stays lit.
function lightOnPointing(group, pathsOf) {
  const light = (element) => {
    const chosen =
      pathsOf.get(element?.closest("li, .edge, .node:not(.end)")) ?? pathsOf.get(group.querySelector("li:focus"));
    group.classList.toggle("pointed", Boolean(chosen));
    for (const [part, paths] of pathsOf) part.classList.toggle("lit", Boolean(chosen) && !paths.isDisjointFrom(chosen));
  };
  for (const type of ["pointerover", "focusin"]) group.addEventListener(type, (event) => light(event.target));
  for (const type of ["pointerleave", "focusout"]) group.addEventListener(type, () => light(null));
}

export function drawPaths(paths, link) {
  const groups = html("div");
  const ruler = html("div");
  const isMixed = paths.some(({ source }) => source !== paths[0].source);
  let drawnFor = 0;
  // The ruler has no height, so drawing does not set off the observer again.
  new ResizeObserver(
    ([
      {
        contentRect: { width },
      },
    ]) => {
      if (!width || width === drawnFor) return;
      drawnFor = width;
      put(
        groups,
        arranged(paths, width - PADDING).map((group) => drawGroup(group, link, isMixed)),
      );
    },
  ).observe(ruler);
  return [ruler, groups];
}
