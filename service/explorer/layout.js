// Where the concepts and hops of some paths go. Paths share a concept by its exact name, and a hop by its assertion.
// Until the last step, paths run along y and lie side by side along x, whichever way they are drawn.

import { Graph, layout } from "./dagre.esm.js";
import { percent, spaced } from "./page.js";

export const NODE_TEXT = { size: 14, line: 17 };
export const LABEL_TEXT = { size: 12, line: 14 };
const LONGEST_WORD = 140;
const PORT = 13;
const ARROW = 9;
const MARGIN = 4;
const MOST_STRETCH = 1.7;
const ruler = new OffscreenCanvas(0, 0).getContext("2d");

// A word is cut only if it is very long, so a line may be wider than `room`.
function wrapped(text, { size }, room) {
  ruler.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  const measure = (line) => ruler.measureText(line).width;
  const packed = (parts, glue, most) => {
    const lines = [];
    for (const part of parts) {
      if (lines.length && measure(lines.at(-1) + glue + part) <= most) lines.push(lines.pop() + glue + part);
      else lines.push(part);
    }
    return lines;
  };
  const letters = (word) => Array.from(new Intl.Segmenter().segment(word), ({ segment }) => segment);
  const words = text
    .split(" ")
    .flatMap((word) => (measure(word) > LONGEST_WORD ? packed(letters(word), "", LONGEST_WORD) : word));
  const lines = packed(words, " ", room);
  return { lines, width: Math.max(...lines.map(measure)) };
}

// `paths` on a node or an edge holds those that pass through it.
function merged(paths) {
  const nodes = new Map();
  const edges = new Map();
  const shared = (all, key, path, fields) => {
    if (!all.has(key)) all.set(key, { id: String(all.size), paths: new Set(), ...fields });
    all.get(key).paths.add(path);
    return all.get(key);
  };
  for (const path of paths) {
    const stops = path.concepts.map((name) => shared(nodes, name, path, { name }));
    stops[0].isEnd = stops.at(-1).isEnd = true;
    path.hops.forEach((hop, place) => {
      const from = stops[place];
      const to = stops[place + 1];
      const [head, tail] = hop.inverse ? [to, from] : [from, to];
      shared(edges, [head.id, hop.relation, tail.id, hop.in_graph].join(), path, { from, to, head, tail, hop });
    });
  }
  return { nodes: [...nodes.values()], edges: [...edges.values()] };
}

function measureAll({ nodes, edges }, textWidth, turned) {
  for (const node of nodes) {
    const { lines, width } = wrapped(node.name, NODE_TEXT, textWidth);
    const ports = Math.max(...["from", "to"].map((end) => edges.filter((edge) => edge[end] === node).length));
    const [across, along] = turned([width + 18, NODE_TEXT.line * lines.length + 14]);
    Object.assign(node, { lines, width: Math.max(across, PORT * (ports + 1)), height: along });
  }
  for (const edge of edges) {
    const { lines, width } = wrapped(spaced(edge.hop.relation), LABEL_TEXT, textWidth - 20);
    const [across, along] = turned([Math.max(width, 32) + 6, LABEL_TEXT.line * (lines.length + 1) + 4]);
    Object.assign(edge, {
      lines: [...lines, percent(edge.hop.probability)],
      width: across,
      height: along,
      labelpos: "c",
    });
  }
}

// dagre writes `x` and `y` into each node and edge, and `points` into each edge.
function place({ nodes, edges }, gap) {
  const graph = new Graph({ multigraph: true }).setGraph({
    nodesep: 10,
    edgesep: 8,
    ranksep: 2 * gap,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const node of nodes) graph.setNode(node.id, node);
  for (const edge of edges) graph.setEdge(edge.from.id, edge.to.id, edge, edge.id);
  layout(graph);
  return graph.graph();
}

// The mirror image has as few crossings, and may put the best path nearer to where reading starts.
function bestFirst({ nodes, edges }, best, width) {
  const own = edges.filter(({ paths }) => paths.has(best));
  if (own.reduce((sum, { x }) => sum + x, 0) / own.length <= width / 2) return;
  for (const part of new Set([...nodes, ...edges, ...edges.flatMap(({ points }) => points)])) part.x = width - part.x;
}

// Each edge meets a node at a place of its own, so that it is plain whose arrow is whose.
function spreadPorts({ nodes, edges }) {
  const ends = edges.flatMap((edge) => {
    const bends = edge.points.slice(1, -1);
    const first = { node: edge.from, next: bends[0] };
    const last = { node: edge.to, next: bends.at(-1) };
    edge.stops = [first, ...bends, last];
    return [first, last];
  });
  for (const node of nodes) {
    const sides = Map.groupBy(
      ends.filter((end) => end.node === node),
      ({ next }) => next.y > node.y,
    );
    for (const side of sides.values()) {
      side.sort((one, other) => one.next.x - other.next.x);
      side.forEach((end, port) => Object.assign(end, { x: node.x + PORT * (port - (side.length - 1) / 2), y: node.y }));
    }
  }
}

// An edge runs straight through each row of nodes or labels, and bends only between rows, so it passes behind nothing.
function router({ nodes, edges }, point) {
  const rows = new Map();
  const widen = (y, height) => rows.set(Math.round(y), Math.max(rows.get(Math.round(y)) ?? 0, height / 2));
  for (const node of nodes) widen(node.y, node.height + 2 * ARROW);
  for (const edge of edges) widen(edge.y, edge.height);
  return ({ stops, hop }) => {
    const route = hop.inverse ? stops.toReversed() : stops;
    const [first, last] = [route[0], route.at(-1)];
    const sign = Math.sign(last.y - first.y);
    const reach = (stop) => sign * (rows.get(Math.round(stop.y)) ?? 0);
    const bends = route.slice(1).map((to, place) => {
      const from = route[place];
      const start = from.y + reach(from);
      const end = to.y - reach(to);
      const middle = (start + end) / 2;
      return `L${point(from.x, start)} C${point(from.x, middle)} ${point(to.x, middle)} ${point(to.x, end)}`;
    });
    const tip = last.y - (sign * last.node.height) / 2;
    const base = tip - sign * ARROW;
    return {
      line: `M${point(first.x, first.y + (sign * first.node.height) / 2)} ${bends.join(" ")} L${point(last.x, base)}`,
      arrow: `M${point(last.x, tip)} L${point(last.x - 4, base)} L${point(last.x + 4, base)} Z`,
    };
  };
}

// Left to right, a drawing that is narrower than `room` is stretched towards it.
export function layOut(paths, { downwards, textWidth, gap, room }) {
  const turned = (pair) => (downwards ? pair : pair.toReversed());
  const graph = merged(paths);
  measureAll(graph, textWidth, turned);
  let size = place(graph, gap);
  if (!downwards && size.height < room) {
    const gaps = 2 * (new Set(graph.nodes.map((node) => node.y)).size - 1);
    size = place(graph, gap + Math.floor((Math.min(room, MOST_STRETCH * size.height) - size.height) / gaps));
  }
  bestFirst(graph, paths[0], size.width);
  spreadPorts(graph);
  const route = router(graph, (x, y) => turned([x.toFixed(1), y.toFixed(1)]).join());
  const box = (part) => {
    const [x, y] = turned([part.x, part.y]);
    const [width, height] = turned([part.width, part.height]);
    return { ...part, x, y, width, height };
  };
  const [width, height] = turned([size.width, size.height]);
  return {
    width,
    height,
    nodes: graph.nodes.map(box),
    edges: graph.edges.map((edge) => ({ ...box(edge), ...route(edge) })),
  };
}
