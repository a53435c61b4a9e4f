// A force layout with no randomness: the same graph always settles the same way.
// Each node gets a `place`, {x, y, z}; z is 0 in two dimensions.
import { across } from "./model.js";

const ROUNDS = 240;
const WARM_ROUNDS = 70;
const PAIRS_AT_MOST = 20e6; // over all rounds, so that a large graph takes no longer
const LENGTH = 30;
const REPULSION = 130;
const GRAVITY = 0.035;
const INERTIA = 0.6;
const PULL = { similar: 0.5, entity: 0.25, together: 0.4, derived: 0.6 }; // others pull with 1
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** The `index`th of `count` points spread evenly over a sphere. */
function spread(index, count, radius, { x, y, z } = { x: 0, y: 0, z: 0 }) {
  const height = 1 - (2 * index + 1) / count;
  const ring = radius * Math.sqrt(1 - height * height);
  const angle = index * GOLDEN_ANGLE;
  return { x: x + radius * height, y: y + ring * Math.cos(angle), z: z + ring * Math.sin(angle) };
}

/** Lays out the whole graph, or only makes room for `fresh` nodes. `aspect` is width over height. */
export function arrange(graph, { deep, aspect, fresh = null }) {
  const nodes = [...graph.nodes.values()].sort((a, b) => a.said - b.said || (a.id < b.id ? -1 : 1));
  const isWarm = fresh && fresh.length < nodes.length / 2;
  if (isWarm) {
    fresh.forEach((node, index) => {
      const anchor = node.edges.map((edge) => across(edge, node)).find((other) => other.place);
      node.place = spread(index, fresh.length + 1, LENGTH, anchor?.place);
      node.drawn = { ...(anchor?.drawn ?? node.place) };
    });
  } else {
    nodes.forEach((node, index) => (node.place = spread(index, nodes.length, LENGTH * Math.sqrt(nodes.length))));
  }
  const affordable = Math.ceil((2 * PAIRS_AT_MOST) / nodes.length ** 2);
  const rounds = Math.min(isWarm ? WARM_ROUNDS : ROUNDS, affordable);
  settle(nodes, springs(graph, nodes), { deep, aspect: deep ? 1 : aspect, rounds, heat: isWarm ? 0.12 : 1 });
}

function springs(graph, nodes) {
  const index = new Map(nodes.map((node, at) => [node, at]));
  const neighbours = new Map(nodes.map((node) => [node, new Set(node.edges.map((edge) => across(edge, node)))]));
  return [...graph.edges.values()]
    .map(({ a, b, kind, weight }) => {
      const [near, far] = [neighbours.get(a), neighbours.get(b)];
      // An edge inside a close group pulls harder than one between groups, which parts them.
      const shared = [...near].filter((node) => far.has(node)).length;
      const least = Math.min(near.size, far.size);
      const closeness = ((shared + 1) / least) ** 1.5;
      const strength = ((PULL[kind] ?? 1) * (0.4 + 0.6 * Math.min(1, weight)) * closeness * 2) / (least + 1);
      return { i: index.get(a), j: index.get(b), strength, bias: near.size / (near.size + far.size) };
    })
    .sort((p, q) => p.i - q.i || p.j - q.j || p.strength - q.strength);
}

function settle(nodes, links, { deep, aspect, rounds, heat }) {
  const [x, y, z] = ["x", "y", "z"].map((axis) => Float64Array.from(nodes, (node) => node.place[axis]));
  const [vx, vy, vz] = [x, y, z].map(() => new Float64Array(nodes.length));
  for (let round = 0; round < rounds; round++) {
    const done = round / rounds;
    const alpha = heat * 0.02 ** done;
    // A flat layout starts with depth, in which knots can slip past each other, and is pressed flat.
    const depth = deep ? 1 : heat < 1 || done > 0.5 ? 0 : 1 - done * 0.5;
    for (let i = 0; i < nodes.length; i++) {
      for (let j = 0; j < i; j++) {
        const dx = x[i] - x[j];
        const dy = y[i] - y[j];
        const dz = z[i] - z[j];
        const square = dx * dx + dy * dy + dz * dz + 25;
        const push = (REPULSION * alpha) / square + (square < 500 ? (500 - square) / 4000 : 0);
        vx[i] += dx * push;
        vy[i] += dy * push;
        vz[i] += dz * push;
        vx[j] -= dx * push;
        vy[j] -= dy * push;
        vz[j] -= dz * push;
      }
    }
    for (const { i, j, strength, bias } of links) {
      const dx = x[j] + vx[j] - x[i] - vx[i];
      const dy = y[j] + vy[j] - y[i] - vy[i];
      const dz = z[j] + vz[j] - z[i] - vz[i];
      const length = Math.sqrt(dx * dx + dy * dy + dz * dz) || 1;
      const pull = ((length - LENGTH) / length) * Math.min(1, 6 * alpha * strength);
      vx[i] += dx * pull * (1 - bias);
      vy[i] += dy * pull * (1 - bias);
      vz[i] += dz * pull * (1 - bias);
      vx[j] -= dx * pull * bias;
      vy[j] -= dy * pull * bias;
      vz[j] -= dz * pull * bias;
    }
    for (let i = 0; i < nodes.length; i++) {
      const gravity = GRAVITY * alpha * (nodes[i].edges.length ? 1 : 1.5);
      x[i] += vx[i] = (vx[i] - (x[i] * gravity) / Math.sqrt(aspect)) * INERTIA;
      y[i] += vy[i] = (vy[i] - y[i] * gravity * Math.sqrt(aspect)) * INERTIA;
      z[i] = (z[i] + (vz[i] = (vz[i] - z[i] * gravity) * INERTIA)) * depth;
    }
  }
  nodes.forEach((node, i) => (node.place = { x: x[i], y: y[i], z: z[i] }));
}
