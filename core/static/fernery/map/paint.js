// Draws the nodes as they are at this instant: branches, then discs, then the labels that fit.
//
// A node's `now` is {x, y, presence, light, openness}, each of the last three from 0 to 1.
import { COUNT_GAP, FONTS, LABEL_GAP, captionWithin, isHub } from "./layout.js";
import { count } from "./tree.js";

const DIMMED = 0.25;
export const SMALLEST_TYPE = 0.8; // labels shrink no further; those that then collide are left out
const SMALLEST_HUB_TYPE = 0.72;
export const MEMORIES_READ_FROM = 0.5; // further out, only a marked memory has a label
const RAISED = 11; // an open topic's label stands above its stem
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPORE_ROOM = 2.35;
const compact = new Intl.NumberFormat("en", { notation: "compact" });

const fontOf = ([weight, size], family) => `${weight} ${size}px ${family}`;

export const measurer = ({ context, font: family }) => (text, font) =>
  Object.assign(context, { font: fontOf(font, family) }).measureText(text).width;

const hueOf = (node) => node.type ?? "text-soft";
const strengthOf = ({ now }) => now.presence * (DIMMED + (1 - DIMMED) * now.light);
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** `marks` is {focused, hovered, target, selected, hits, trail, total}. */
export function paint(stage, nodes, marks) {
  const { context, camera } = stage;
  context.save();
  context.translate(camera.x, camera.y);
  context.scale(camera.zoom, camera.zoom);
  context.lineCap = "round";
  for (const node of nodes) if (node.parent?.now) branch(stage, node, marks);
  const inSight = nodes.filter((node) => isInSight(stage, node));
  for (const node of inSight) disc(stage, node, marks);
  context.restore();
  for (const node of nodes) node.labelBox = null;
  for (const node of labelled(stage, inSight, marks)) label(stage, node, marks);
}

function isInSight({ camera, width, height }, node) {
  const { x, y } = camera.toScreen(node.now);
  const reach = (node.length + 60) * Math.max(1, camera.zoom);
  return x > -reach && x < width + reach && y > -reach && y < height + reach;
}

function circle(context, { x, y }, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function fill(stage, token, alpha) {
  Object.assign(stage.context, { fillStyle: stage.colour(token), globalAlpha: alpha }).fill();
}

function stroke(stage, token, alpha, width) {
  const lineWidth = Math.max(width, 0.7 / stage.camera.zoom);
  Object.assign(stage.context, { strokeStyle: stage.colour(token), globalAlpha: alpha, lineWidth }).stroke();
}

const stemEnd = (node, side) => node.now.x + side * (node.radius + (node.length - node.radius) * node.now.openness);

function branch(stage, node, { trail, total }) {
  const { context } = stage;
  const { parent, side, now } = node;
  const [from, to] = [stemEnd(parent, side), now.x - side * node.radius];
  const bend = (to - from) * 0.55;
  context.beginPath();
  context.moveTo(from, parent.now.y);
  context.bezierCurveTo(from + bend, parent.now.y, to - bend, now.y, to, now.y);
  context.lineTo(stemEnd(node, side), now.y);
  context.setLineDash(node.size ? [] : [1, 4]);
  const width = 1 + 4 * Math.sqrt(node.size / total);
  const isOnTrail = trail.has(node);
  stroke(stage, hueOf(node), strengthOf(node) * (isOnTrail ? 0.9 : 0.32), isOnTrail ? width + 0.4 : width);
  context.setLineDash([]);
}

function disc(stage, node, { focused, hovered, target, selected }) {
  const { context } = stage;
  const { kind, now, radius } = node;
  const [hue, strength] = [hueOf(node), strengthOf(node)];
  if (node === focused || node === hovered || node === target) {
    circle(context, now, radius + (node === target ? 8 : 4.5));
    fill(stage, hue, now.presence * 0.13);
    if (node !== hovered || node === focused) stroke(stage, hue, now.presence, 1.5);
  }
  circle(context, now, radius);
  fill(stage, "canvas", now.presence);
  if (kind === "root") {
    fill(stage, "text", strength);
    spores(stage, node, "canvas", strength, 34);
  } else if (kind === "more" || !node.size) {
    stroke(stage, hue, strength * 0.55, 1.2);
  } else if (kind === "topic" && !selected.has(node.id)) {
    fill(stage, hue, strength * 0.11);
    stroke(stage, hue, strength * 0.6, 1.1);
    spores(stage, node, hue, strength * (1 - now.openness), node.size);
    circle(context, now, radius * 0.38 * now.openness);
    fill(stage, hue, strength);
  } else {
    fill(stage, hue, strength);
    if (kind === "topic") tick(stage, node);
  }
  if (node.pinned) {
    circle(context, now, radius + 2.4);
    stroke(stage, hue, strength, 1);
  }
  if (kind === "type") {
    context.font = fontOf([600, 9 + radius / 7], stage.font);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", globalAlpha: strength });
    context.fillStyle = stage.colour(node.size ? "canvas" : "text-faint");
    context.fillText(node.size < 10_000 ? count(node.size) : compact.format(node.size), now.x, now.y + 0.5);
  }
}

/** A dot for each memory, as many as there is room for, set like the seeds of a sunflower. */
function spores(stage, { now, radius }, token, alpha, wanted) {
  const { context } = stage;
  const room = radius * 0.8 - 1.2;
  const dots = Math.min(wanted, Math.ceil((room / SPORE_ROOM) ** 2) + 1);
  context.beginPath();
  for (let dot = 0; dot < dots; dot++) {
    const out = dots === 1 ? 0 : room * Math.sqrt((dot + 0.5) / dots);
    const [x, y] = [now.x + out * Math.cos(dot * GOLDEN_ANGLE), now.y + out * Math.sin(dot * GOLDEN_ANGLE)];
    context.moveTo(x, y);
    context.arc(x, y, 1.25, 0, 2 * Math.PI);
  }
  fill(stage, token, alpha);
}

function tick(stage, { now: { x, y, presence }, radius }) {
  const unit = radius * 0.4;
  stage.context.beginPath();
  stage.context.moveTo(x - unit, y + unit * 0.1);
  stage.context.lineTo(x - unit * 0.3, y + unit * 0.75);
  stage.context.lineTo(x + unit, y - unit * 0.7);
  stroke(stage, "canvas", presence, 1.8);
}

/** The nodes whose labels have room, each with its `labelBox` on the screen. */
function labelled(stage, nodes, { focused, hovered, trail }) {
  const { camera } = stage;
  const rank = (node) => [isHub(node), node === focused || node === hovered, trail.has(node), node.size];
  const byRank = (a, b) => rank(b).map((each, at) => each - rank(a)[at]).find(Boolean) ?? 0;
  const isCrowded = camera.zoom < SMALLEST_TYPE;
  const taken = isCrowded ? nodes.map((node) => discBox(camera, node)) : [];
  return (isCrowded ? nodes.toSorted(byRank) : nodes).filter((node) => {
    const isMinor = (node.kind === "memory" || node.kind === "more") && node !== hovered && !trail.has(node);
    if (isMinor && camera.zoom < MEMORIES_READ_FROM) return false;
    const box = labelBox(stage, node);
    if (isCrowded && taken.some((other) => overlap(box, other))) return false;
    taken.push((node.labelBox = box));
    return true;
  });
}

function discBox(camera, node) {
  const { x, y } = camera.toScreen(node.now);
  const half = node.radius * camera.zoom * 0.85;
  return { left: x - half, right: x + half, top: y - half, bottom: y + half };
}

function labelBox(stage, node) {
  const { camera } = stage;
  const scale = Math.max(camera.zoom, isHub(node) ? SMALLEST_HUB_TYPE : SMALLEST_TYPE);
  const { x, y } = camera.toScreen(node.now);
  // A label that has stopped shrinking would run off its stem and into its children.
  const stem = ((node.labelWidth + 20) * camera.zoom) / scale;
  const brief = node.kind === "topic" && node.shown.length && stem < node.labelWidth && captionWithin(node, stem, measurer(stage));
  const [width, half, radius] = [(brief ? measurer(stage)(brief, FONTS.topic) : node.labelWidth) * scale, 7.5 * scale, node.radius * camera.zoom];
  const start = radius + LABEL_GAP * camera.zoom;
  const [left, middle] = isHub(node)
    ? [x - width / 2, y + radius + 16 * scale]
    : [node.side > 0 ? x + start : x - start - width, y - RAISED * scale * node.now.openness];
  return { left, right: left + width, top: middle - half, bottom: middle + half, scale, brief };
}

function label(stage, node, { focused, hovered, target, hits }) {
  const { context } = stage;
  const { left, top, bottom, scale, brief } = node.labelBox;
  const isMarked = node === focused || node === hovered || node === target || hits.has(node);
  context.save();
  context.translate(left, (top + bottom) / 2);
  context.scale(scale, scale);
  if (hits.has(node)) {
    context.beginPath();
    context.roundRect(-3, -10, node.labelWidth + 7, 20, 5);
    fill(stage, hueOf(node), node.now.presence * 0.14);
  }
  const ink = { memory: "text-soft", more: "text-faint", root: "text-soft" }[node.kind] ?? "text";
  const alpha = node === hovered || node === focused ? node.now.presence : strengthOf(node) * node.now.presence;
  Object.assign(context, { textAlign: "left", textBaseline: "middle", globalAlpha: alpha });
  context.font = fontOf(FONTS[node.kind], stage.font);
  context.fillStyle = stage.colour(isMarked ? "text" : node.kind === "type" && !node.size ? "text-faint" : ink);
  context.fillText(brief || node.caption, 0, 0.5);
  if (node.kind === "topic" && !brief) {
    context.font = fontOf(FONTS.count, stage.font);
    context.fillStyle = stage.colour("text-faint");
    context.fillText(count(node.size), node.captionWidth + COUNT_GAP, 1);
  }
  context.restore();
}
