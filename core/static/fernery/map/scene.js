// The topic tree on a stage: eases nodes to their places, and says what the pointer is on.
import { clamp } from "./camera.js";
import { boxAround, boxOf, layOut } from "./layout.js";
import { MEMORIES_READ_FROM, SMALLEST_TYPE, measurer, paint } from "./paint.js";
import { Stage } from "./stage.js";
import { ancestors } from "./tree.js";

const NARROW = 600;
const READABLE_ZOOM = { wide: 0.8, narrow: 0.95 };
const FITTING_ROUNDS = 8;
const TOPICS_FIT_FROM = 0.15; // further out, room for labels would leave none for the tree
const REACH = { mouse: 4, touch: 12 }; // how far from a node a pointer still hits it

const within = ({ x, y }, box, slack) =>
  x >= box.left - slack && x <= box.right + slack && y >= box.top - slack && y <= box.bottom + slack;

export class Scene {
  /** The nodes on show, in reading order. */
  nodes = [];
  focused = null;
  #leaving = new Set();
  #hovered = null;
  #drag = null;
  #wasNarrow = false;
  /** How far each topic has been dragged from its place. */
  #moved = new Map();

  /** `on` has tap(node, event), nest(memory, parent), and rest() for when nothing moves. */
  constructor(canvas, tree, selected, on) {
    Object.assign(this, { tree, selected, on, tap: on.tap });
    this.stage = new Stage(canvas, this);
  }

  get isNarrow() {
    return this.stage.width < NARROW;
  }

  /** Lays out what is on show. The focused node keeps its place on the screen. */
  update() {
    const { stage, focused } = this;
    const before = { nodes: this.nodes, focus: focused?.now && focused.goal };
    this.nodes = this.tree.visible();
    layOut(this.nodes, { measure: measurer(stage), isNarrow: this.isNarrow });
    this.#wasNarrow = this.isNarrow;
    for (const [moved, by] of this.#moved) {
      for (const { goal } of this.nodes.filter((node) => node === moved || ancestors(node).includes(moved))) {
        goal.x += by.x;
        goal.y += by.y;
      }
    }
    for (const node of before.nodes) this.#leaving.add(node);
    for (const node of this.nodes) {
      this.#leaving.delete(node);
      const { x, y } = node.parent?.now ?? node.goal;
      node.now ??= { x, y, presence: 0, light: 1, openness: 0 };
    }
    if (before.focus && !this.#drag) {
      const { x, y, zoom } = stage.camera.heading;
      const [dx, dy] = [focused.goal.x - before.focus.x, focused.goal.y - before.focus.y];
      stage.glide({ zoom, x: x - dx * zoom, y: y - dy * zoom });
    }
    stage.redraw();
  }

  /** Brings nodes into sight at a size that can be read. If they do not fit, `first` is favoured. */
  show(nodes, first = nodes[0], { centred = false } = {}) {
    const { camera } = this.stage;
    const [box, room] = [boxAround(nodes), this.stage.room()];
    const least = this.isNarrow ? READABLE_ZOOM.narrow : READABLE_ZOOM.wide;
    const fitted = camera.fitted(box, room, least, centred ? 1.1 : Math.max(camera.heading.zoom, least));
    const { x, y, zoom } = camera.heading;
    const pivot = { x: first.goal.x * zoom + x, y: first.goal.y * zoom + y };
    const view = centred ? fitted : camera.showing(box, room, camera.zoomed(fitted.zoom / zoom, pivot, camera.heading));
    this.stage.glide(camera.showing(boxOf(first), room, view));
  }

  bounds() {
    if (!this.nodes.length) return null;
    // Labels stop shrinking, so making room for them zooms out, which calls for more room again.
    const room = this.stage.room();
    let box = boxAround(this.nodes);
    for (let round = 0; round < FITTING_ROUNDS; round++) {
      const { zoom } = this.stage.camera.fitted(box, room);
      const stretch = (furthest) => SMALLEST_TYPE / clamp(zoom, furthest, SMALLEST_TYPE);
      box = boxAround(this.nodes, { topic: stretch(TOPICS_FIT_FROM), memory: stretch(MEMORIES_READ_FROM) });
    }
    return box;
  }

  fit() {
    if (!this.nodes.length) return;
    this.#moved.clear();
    this.update();
    this.stage.fit();
  }

  draw(context, share) {
    if (!this.nodes.length) return false;
    if (this.#wasNarrow !== this.isNarrow) this.fit();
    const { hits, lit, root } = this.tree;
    let isMoving = false;
    const ease = (now, goal) => {
      for (const [name, value] of Object.entries(goal)) {
        const isNear = Math.abs(value - now[name]) < (name === "x" || name === "y" ? 0.2 : 0.01);
        now[name] = isNear ? value : now[name] + (value - now[name]) * share;
        isMoving ||= now[name] !== value;
      }
    };
    for (const node of this.nodes) {
      const light = !hits || lit.has(node) || (node.kind === "more" && !node.parent.open) ? 1 : 0;
      ease(node.now, { ...node.goal, presence: 1, light, openness: node.shown.length ? 1 : 0 });
    }
    for (const node of this.#leaving) {
      const { x, y } = node.parent?.now ?? node.now;
      ease(node.now, { x, y, presence: 0 });
      if (node.now.presence > 0.05) continue;
      node.now = null;
      this.#leaving.delete(node);
    }
    if (this.#drag?.node.now) Object.assign(this.#drag.node.now, this.#drag.at);
    paint(this.stage, [...this.#leaving, ...this.nodes], {
      focused: this.focused,
      hovered: this.#hovered,
      target: this.#drag?.target,
      selected: this.selected,
      hits: new Set(hits),
      trail: hits ? lit : new Set(this.focused && [this.focused, ...ancestors(this.focused)]),
      total: root.size || 1,
    });
    if (!isMoving && !this.stage.camera.goal) this.on.rest();
    return isMoving;
  }

  /** How far the pointer is from the edge of a node's disc, on the screen. */
  #distance(node, point) {
    const { camera } = this.stage;
    const { x, y } = camera.toScreen(node.now);
    return Math.hypot(point.x - x, point.y - y) - node.radius * camera.zoom;
  }

  nodeAt(point, event, among = this.nodes) {
    const reach = REACH[event?.pointerType] ?? REACH.mouse;
    const near = among.filter((node) => this.#distance(node, point) <= reach);
    const [nearest] = near.sort((a, b) => this.#distance(a, point) - this.#distance(b, point));
    return nearest ?? among.find(({ labelBox }) => labelBox && within(point, labelBox, 4));
  }

  hover(node) {
    this.#hovered = node;
    this.stage.canvas.title = node && node.caption !== node.label ? node.label : "";
  }

  /** Labels cover much of a small screen, so a finger on one pans. */
  canDrag(node, point, { pointerType }) {
    if (node.kind === "root" || node.kind === "more") return false;
    if (node.kind === "memory" && !this.tree.nests(node)) return false;
    return pointerType !== "touch" || this.#distance(node, point) <= REACH.touch;
  }

  drag(node, point, start) {
    const { camera } = this.stage;
    const [pointer, pressed] = [camera.toWorld(point), camera.toWorld(start)];
    this.#drag ??= { node, grip: { x: node.now.x - pressed.x, y: node.now.y - pressed.y } };
    const at = { x: pointer.x + this.#drag.grip.x, y: pointer.y + this.#drag.grip.y };
    this.#drag.at = at;
    if (node.kind === "memory") {
      const others = this.nodes.filter((other) => this.tree.nests(other) && other !== node);
      this.#drag.target = this.nodeAt(point, null, others);
      return;
    }
    const { x, y } = this.#moved.get(node) ?? { x: 0, y: 0 };
    this.#moved.set(node, { x: x + at.x - node.goal.x, y: y + at.y - node.goal.y });
    this.update();
  }

  drop(node, point) {
    const { target } = this.#drag;
    this.#drag = null;
    if (point && target) this.on.nest(node, target);
  }
}
