// A force layout with no randomness: the same graph always settles the same way.
// Each node gets a `place`, {x, y, z}; z is 0 in two dimensions.
import { across } from "./model.js";

const ROUNDS = 240;
const WARM_ROUNDS = 70;
const PAIRS_AT_MOST = 20e6; // over all rounds, so that a large graph takes no longer
const SCALE = 2.5; // world pixels to a unit of the forces below
const LENGTH = 24;
const REPULSION = 150;
const REACH = 110; // beyond it repulsion fades, so that unlinked groups stay close
const GRAVITY = 0.012;
const STRETCH = 1.25; // along the longer side of the screen
const INERTIA = 0.6;
const PULL = { similar: 0.2, entity: 0.3, together: 0.3, derived: 0.5 }; // others pull with 1
const MINOR_PULL = 0.008;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** The `index`th of `count` points spread evenly over a sphere. */
function spread(index, count, radius, { x, y, z } = { x: 0, y: 0, z: 0 }) {
  const height = 1 - (2 * index + 1) / count;
  const ring = radius * Math.sqrt(1 - height * height);
  const angle = index * GOLDEN_ANGLE;
  return { x: x + radius * height, y: y + ring * Math.cos(angle), z: z + ring * Math.sin(angle) };
}

/** Lays out the whole graph, or only makes room for `fresh` nodes. */
export function arrange(graph, { deep, tall, fresh = null }) {
  const nodes = [...graph.nodes.values()].sort((a, b) => a.said - b.said || (a.id < b.id ? -1 : 1));
  const isWarm = fresh && fresh.length < nodes.length / 2;
  if (isWarm) {
    fresh.forEach((node, index) => {
      const anchor = node.edges.map((edge) => across(edge, node)).find((other) => other.place);
      node.place = spread(index, fresh.length + 1, SCALE * LENGTH, anchor?.place);
      node.drawn = { ...(anchor?.drawn ?? node.place) };
    });
  } else {
    nodes.forEach((node, index) => {
      const { x, y, z } = spread(index, nodes.length, SCALE * LENGTH * Math.sqrt(nodes.length));
      node.place = tall ? { x: y, y: x, z } : { x, y, z };
    });
  }
  const affordable = Math.ceil((2 * PAIRS_AT_MOST) / nodes.length ** 2);
  const rounds = Math.min(isWarm ? WARM_ROUNDS : ROUNDS, affordable);
  settle(nodes, springs(graph, nodes), { deep, tall, rounds, heat: isWarm ? 0.12 : 1 });
}

function springs(graph, nodes) {
  const index = new Map(nodes.map((node, at) => [node, at]));
  const degrees = nodes.map((node) => node.edges.filter((edge) => !edge.isMinor).length || 1);
  return [...graph.edges.values()]
    .map(({ a, b, kind, isMinor }) => {
      const [i, j] = [index.get(a), index.get(b)];
      const strength = ((PULL[kind] ?? 1) * (isMinor ? MINOR_PULL : 1)) / Math.min(degrees[i], degrees[j]);
      return { i, j, strength, bias: degrees[i] / (degrees[i] + degrees[j]) };
    })
    .sort((p, q) => p.i - q.i || p.j - q.j || p.strength - q.strength);
}

function settle(nodes, links, { deep, tall, rounds, heat }) {
  const wide = deep ? 1 : tall ? 1 / STRETCH : STRETCH;
  const [x, y, z] = ["x", "y", "z"].map((axis) => Float64Array.from(nodes, (node) => node.place[axis] / SCALE));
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
        const push = (REPULSION * alpha) / (square * (1 + square / REACH ** 2)) + (square < 500 ? (500 - square) / 4000 : 0);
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
      x[i] += vx[i] = (vx[i] - (x[i] * gravity) / wide) * INERTIA;
      y[i] += vy[i] = (vy[i] - y[i] * gravity * wide) * INERTIA;
      z[i] = (z[i] + (vz[i] = (vz[i] - z[i] * gravity) * INERTIA)) * depth;
    }
  }
  // The 3D view turns about the origin, so a new layout is centred on it.
  for (const axis of heat === 1 ? [x, y, z] : []) {
    const mean = axis.reduce((sum, each) => sum + each, 0) / axis.length;
    axis.forEach((each, i) => (axis[i] = each - mean));
  }
  nodes.forEach((node, i) => (node.place = { x: x[i] * SCALE, y: y[i] * SCALE, z: z[i] * SCALE }));
}
