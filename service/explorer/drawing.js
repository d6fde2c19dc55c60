// Paths as a graph, from the head on the left to the tail on the right.

import { svg } from "./page.js";

const WIDTH = 900, ROW = 48, MARGIN = 85, LONGEST_NAME = 20;

const spaced = (relation) => relation.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
const shortened = (name) => ([...name].length > LONGEST_NAME ? `${[...name].slice(0, LONGEST_NAME - 1).join("")}…` : name);

// A concept is drawn once for each place it has in paths of each length, so that no edge runs behind a node.
function layOut(answer) {
  const head = { name: answer.head.concept, x: MARGIN, end: true };
  const tail = { name: answer.tail.concept, x: WIDTH - MARGIN, end: true };
  const nodes = new Map(), edges = new Map();
  answer.paths.forEach((path, row) => {
    const stops = path.concepts.map((name, place) => {
      if (place === 0) return head;
      if (place === path.hops.length) return tail;
      const key = JSON.stringify([name, place, path.hops.length]);
      const x = MARGIN + ((WIDTH - 2 * MARGIN) * place) / path.hops.length;
      if (!nodes.has(key)) nodes.set(key, { name, x, y: ROW * (row + 0.75) });
      return nodes.get(key);
    });
    path.hops.forEach((hop, place) => {
      const [from, to] = stops.slice(place);
      const key = JSON.stringify([from, to, hop.relation, hop.inverse]);
      if (!edges.has(key)) edges.set(key, { from, to, hop, y: ROW * (row + 0.75) });
    });
  });
  const height = ROW * (answer.paths.length + 0.5);
  head.y = tail.y = height / 2;
  return { nodes: [head, tail, ...nodes.values()], edges: [...edges.values()], height };
}

// An edge passes through its own path's row, where its label goes.
function drawEdge({ from, to, hop, y }) {
  const x = (from.x + to.x) / 2 + (from.end ? 20 : 0) - (to.end ? 20 : 0);
  const label = hop.inverse ? `← ${spaced(hop.relation)}` : `${spaced(hop.relation)} →`;
  const curve = `M${from.x},${from.y} Q${from.x},${y} ${x},${y} Q${to.x},${y} ${to.x},${to.y}`;
  return svg("g", { class: hop.in_graph ? "edge" : "edge guess" }, svg("path", { d: curve }), svg("text", { x, y: y - 9 }, label));
}

function drawNode({ name, x, y, end }, choose) {
  const width = 20 + 7.5 * [...shortened(name)].length;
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
