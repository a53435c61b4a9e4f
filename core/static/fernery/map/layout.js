// Where each node goes. Every subtree has a horizontal band to itself, so nothing can overlap.
//
// A node is given `side` (1 right of the root, -1 left), `radius`, `caption`, `captionWidth`,
// `length` (from its centre to the end of its label) and `goal`, its centre.
import { count } from "./tree.js";

export const LABEL_GAP = 8;
export const COUNT_GAP = 7;
export const FONTS = {
  root: [600, 13],
  type: [600, 14],
  topic: [500, 13],
  memory: [400, 12.5],
  more: [500, 12],
  count: [400, 11.5],
};
const WIDE = { branch: 58, bow: 0.3, mostBow: 110, topic: 260, memory: 380 };
const NARROW = { branch: 40, bow: 0.08, mostBow: 22, topic: 220, memory: 270 };
const ROW = 25;
const BETWEEN_DISCS = 7;
const AROUND_A_FAN = 14;
const UNDER_A_HUB = 26;
const graphemes = new Intl.Segmenter();

/** The root and the types, whose labels stand beneath them. */
export const isHub = (node) => node.kind === "root" || node.kind === "type";

/** `measure(text, font)` gives a width. A narrow screen has every type on the right. */
export function layOut(nodes, { measure, isNarrow }) {
  const [root] = nodes;
  const spacing = isNarrow ? NARROW : WIDE;
  const largest = Math.max(8, ...root.shown.flatMap((type) => type.children.map(({ size }) => size)));
  for (const node of nodes) {
    node.radius = radiusOf(node, root.size, largest) * (isNarrow && isHub(node) ? 0.8 : 1);
    caption(node, spacing[node.kind] ?? Infinity, measure);
  }
  for (const node of nodes.toReversed()) {
    const own = isHub(node) ? 2 * (node.radius + UNDER_A_HUB) : Math.max(ROW, 2 * node.radius + BETWEEN_DISCS);
    node.band = node.shown.length ? Math.max(own, bandOf(node.shown)) + AROUND_A_FAN : own;
  }
  Object.assign(root, { side: 1, goal: { x: 0, y: 0 } });
  const [right, left] = isNarrow ? [root.shown, []] : balanced(root.shown);
  fan(root, right, 1, spacing);
  fan(root, left, -1, spacing);
}

/** A disc's area grows with its count, above a size that is easy to hit. */
function radiusOf({ kind, size }, total, largest) {
  if (kind === "root") return 21;
  if (kind === "type") return 16 + 14 * Math.sqrt(size / (total || 1));
  if (kind === "topic") return 6 + 13 * Math.sqrt(Math.min(1, size / largest));
  return 4;
}

function caption(node, most, measure) {
  const font = FONTS[node.kind];
  const key = `${most} ${node.label}`;
  if (node.captionOf !== key) {
    node.captionOf = key;
    node.caption = captionWithin(node, most, measure);
    node.captionWidth = measure(node.caption, font);
  }
  const counter = node.kind === "topic" ? COUNT_GAP + measure(count(node.size), FONTS.count) : 0;
  node.labelWidth = node.captionWidth + counter;
  node.length = node.radius + (isHub(node) ? 0 : LABEL_GAP + node.labelWidth);
}

export function captionWithin({ kind, label }, most, measure) {
  const fits = (text) => measure(text, FONTS[kind]) <= most;
  return shortened(kind === "topic" ? fewerPhrases(label, fits) : label, fits);
}

/** A label lists phrases, the most telling first, and half a phrase tells nothing. */
function fewerPhrases(label, fits) {
  const phrases = label.split(", ");
  while (phrases.length > 1 && !fits(phrases.join(", "))) phrases.pop();
  return phrases.join(", ");
}

function shortened(text, fits) {
  if (fits(text)) return text;
  const letters = Array.from(graphemes.segment(text), ({ segment }) => segment);
  const cut = (length) => `${letters.slice(0, length).join("").trimEnd()}…`;
  let [short, long] = [1, letters.length];
  while (long - short > 1) {
    const middle = (short + long) >> 1;
    if (fits(cut(middle))) short = middle;
    else long = middle;
  }
  return cut(short);
}

/** The fullest type goes right and the others where there is room. Opening a topic changes nothing. */
function balanced(types) {
  const rows = (type) => 2 + Math.min(type.children.length, 12);
  const loads = { right: 0, left: 0 };
  const right = new Set();
  for (const type of types.toSorted((a, b) => rows(b) - rows(a))) {
    const side = loads.right <= loads.left ? "right" : "left";
    loads[side] += rows(type);
    if (side === "right") right.add(type);
  }
  return [types.filter((type) => right.has(type)), types.filter((type) => !right.has(type))];
}

const bandOf = (nodes) => nodes.reduce((sum, { band }) => sum + band, 0);

/** Stacks children beyond the end of their parent's label, bowed like a frond. */
function fan(parent, children, side, spacing) {
  const half = bandOf(children) / 2;
  const bow = Math.min(spacing.mostBow, half * spacing.bow) * (parent.kind === "root" ? 0.3 : 1);
  const start = parent.length + spacing.branch + Math.max(...children.map(({ radius }) => radius));
  let top = -half;
  for (const child of children) {
    const y = top + child.band / 2;
    // Lines of text are easier to read when they start together.
    const out = child.kind === "memory" || child.kind === "more" ? 0.6 : 1 - (y / half) ** 2;
    child.side = side;
    child.goal = { x: parent.goal.x + side * (start + bow * out), y: parent.goal.y + y };
    top += child.band;
    fan(child, child.shown, side, spacing);
  }
}

/** The world's box around a node and its label. Seen from afar, a label is `stretch[kind]` times as long. */
export function boxOf(node, stretch = {}) {
  const { goal: at, radius, side, captionWidth } = node;
  const length = node.length + node.labelWidth * ((stretch[node.kind] ?? 1) - 1);
  if (isHub(node)) {
    const half = Math.max(radius, captionWidth / 2);
    return { left: at.x - half, right: at.x + half, top: at.y - radius, bottom: at.y + radius + UNDER_A_HUB };
  }
  const half = Math.max(radius, ROW / 2 - 1);
  const [before, after] = side > 0 ? [radius, length] : [length, radius];
  return { left: at.x - before, right: at.x + after, top: at.y - half, bottom: at.y + half };
}

export function boxAround(nodes, stretch = {}) {
  const boxes = nodes.map((node) => boxOf(node, stretch));
  const edge = (name, pick) => pick(...boxes.map((box) => box[name]));
  return {
    left: edge("left", Math.min),
    top: edge("top", Math.min),
    right: edge("right", Math.max),
    bottom: edge("bottom", Math.max),
  };
}
