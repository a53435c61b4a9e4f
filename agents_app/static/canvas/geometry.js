// Sizes and curves, in the world's pixels. A node is {x, y, height}, by its centre.
export const WIDTH = 220;
export const HEIGHT = 140;
export const STRANGER_HEIGHT = 72;
const CLEARANCE = 6;
const STEPS = 120;

export const boxOf = (node, margin = 0) => ({
  left: node.x - WIDTH / 2 - margin,
  right: node.x + WIDTH / 2 + margin,
  top: node.y - node.height / 2 - margin,
  bottom: node.y + node.height / 2 + margin,
});

export const holds = (box, { x, y }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

export function around(nodes) {
  const boxes = nodes.map((node) => boxOf(node));
  const edge = (pick, side) => pick(...boxes.map((box) => box[side]));
  return {
    left: edge(Math.min, "left"),
    right: edge(Math.max, "right"),
    top: edge(Math.min, "top"),
    bottom: edge(Math.max, "bottom"),
  };
}

const mix = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });

/** A curve from the edge of one node to the edge of another, bowed to its left by `bend`. */
export function curve(from, to, bend = 0) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const centre = mix(from, to, 0.5);
  const pull = {
    x: centre.x + ((to.y - from.y) / length) * bend * 2,
    y: centre.y - ((to.x - from.x) / length) * bend * 2,
  };
  // The blossom of the quadratic: at(t, t) is a point on it, and at(s, t) controls a part of it.
  const at = (s, t) => mix(mix(from, pull, s), mix(pull, to, s), t);
  const leaves = (node, start, step) => {
    let t = start;
    const box = node.height ? boxOf(node, CLEARANCE) : null;
    while (box && t >= 0 && t <= 1 && holds(box, at(t, t))) t += step;
    return t;
  };
  const [first, last] = [leaves(from, 0, 1 / STEPS), leaves(to, 1, -1 / STEPS)];
  const [s, t] = first < last ? [first, last] : [0.49, 0.51];
  const [start, control, end] = [at(s, s), at(s, t), at(t, t)].map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`);
  const along = (share) => at(s + (t - s) * share, s + (t - s) * share);
  return { path: `M${start}Q${control} ${end}`, along };
}
