// Paths as a graph, from the head on the left to the tail on the right.

import { svg } from "./page.js";

const WIDTH = 940, ROW = 44, MARGIN = 80, LONGEST_NAME = 18;

const spaced = (relation) => relation.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
const shortened = (name) => ([...name].length > LONGEST_NAME ? `${[...name].slice(0, LONGEST_NAME - 1).join("")}…` : name);

const widthOf = (name) => 20 + 7.5 * [...shortened(name)].length;

// Each path has a lane of its own, so that no edge runs behind a concept that it does not touch.
function layOut(answer) {
  const height = ROW * (answer.paths.length + 0.5);
  const head = { name: answer.head.concept, x: MARGIN, y: height / 2, end: true };
  const tail = { name: answer.tail.concept, x: WIDTH - MARGIN, y: height / 2, end: true };
  const nodes = [], edges = [];
  answer.paths.forEach(({ concepts, hops }, lane) => {
    const y = ROW * (lane + 0.75), step = (tail.x - head.x) / hops.length;
    const between = concepts.slice(1, -1).map((name, place) => ({ name, x: head.x + step * (place + 1), y }));
    const stops = [head, ...between, tail];
    nodes.push(...between);
    edges.push(...hops.map((hop, place) => ({ from: stops[place], to: stops[place + 1], hop, y })));
  });
  return { nodes: [head, ...nodes, tail], edges, height };
}

function drawEdge({ from, to, hop, y }) {
  const x = (from.x + widthOf(from.name) / 2 + to.x - widthOf(to.name) / 2) / 2;
  const label = hop.inverse ? `← ${spaced(hop.relation)}` : `${spaced(hop.relation)} →`;
  const curve = `M${from.x},${from.y} Q${from.x},${y} ${x},${y} Q${to.x},${y} ${to.x},${to.y}`;
  return svg("g", { class: hop.in_graph ? "edge" : "edge guess" }, svg("path", { d: curve }), svg("text", { x, y: y - 9 }, label));
}

function drawNode({ name, x, y, end }, choose) {
  const width = widthOf(name);
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(name);
  };
  return svg(
    "g",
    { class: end ? "node end" : "node", role: "button", tabindex: 0, "aria-label": name, click: () => choose(name), keydown },
    svg("title", {}, name),
    svg("rect", { x: x - width / 2, y: y - 15, width, height: 30, rx: 15 }),
    svg("text", { x, y }, shortened(name)),
  );
}

export function drawPaths(answer, choose) {
  const { nodes, edges, height } = layOut(answer);
  const attributes = { viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": "The paths as a graph" };
  return svg("svg", attributes, edges.map(drawEdge), nodes.map((node) => drawNode(node, choose)));
}
