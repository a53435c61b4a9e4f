// The graph as a scene for map/stage.js: where each node is, and what stands out.
import { clamp } from "../map/camera.js";
import { Stage } from "../map/stage.js";
import { paintLabels } from "./labels.js";
import { arrange } from "./layout.js";
import { across, standing } from "./model.js";
import { Orbit } from "./orbit.js";
import { paintEdges, paintNodes } from "./paint.js";

const DOUBLE_TAP_MS = 280;
const REACH = { mouse: 6, touch: 16 };
const FAINT = { unsaid: 0.07, aside: 0.2 };
const CLOSEST_FIT = 1.5;

export class Scene {
  orbit = new Orbit();
  deep = false;
  time = null;
  selected = null;
  /** Under the pointer, or the keyboard's cursor. */
  pointed = null;
  /** A search's hits or a path, as {nodes, edges}: two sets. */
  lit = null;
  #tap = null;
  #tall = null;

  /** `on` has choose(node | null, event), expand(node) and rest(). */
  constructor(canvas, graph, legend, on) {
    Object.assign(this, { graph, legend, on, stage: new Stage(canvas, this) });
  }

  get nodes() {
    return [...this.graph.nodes.values()];
  }

  set(changes) {
    Object.assign(this, changes);
    this.stage.redraw();
  }

  arrange(fresh) {
    const { left, top, right, bottom } = this.#room();
    // Decided once, so that opening the panel does not turn the graph on its side.
    this.#tall ??= right - left < (bottom - top) * 0.9;
    arrange(this.graph, { deep: this.deep, tall: this.#tall, fresh });
    this.orbit.radius = Math.max(1, ...this.nodes.map(({ place }) => Math.hypot(place.x, place.y, place.z)));
    for (const node of this.nodes) node.drawn ??= { x: node.place.x * 0.85, y: node.place.y * 0.85, z: 0 };
    this.stage.redraw();
  }

  stands = (node) => standing(node, this.time);

  edgesOf = (node) =>
    node.edges.filter((edge) => this.legend.shows(edge) && this.stands(across(edge, node)) !== "unsaid");

  bounds(nodes = this.nodes) {
    if (!nodes.length) return null;
    const points = nodes.map((node) => this.orbit.project(node.place, this.orbit.goal));
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    const pad = 40;
    return { left: Math.min(...xs) - pad, right: Math.max(...xs) + pad, top: Math.min(...ys) - pad, bottom: Math.max(...ys) + pad };
  }

  fit(nodes = this.nodes, { atOnce = false } = {}) {
    if (!nodes.length) return;
    const { camera } = this.stage;
    this.stage.glide(camera.fitted(this.bounds(nodes), this.#room(), undefined, CLOSEST_FIT));
    if (atOnce) camera.advance(1);
  }

  /** Pans to a node, and to its neighbours too if there is room for them. */
  reveal(node) {
    const { camera } = this.stage;
    const room = this.#room();
    const around = this.bounds([node, ...this.edgesOf(node).map((edge) => across(edge, node))]);
    const allFit = camera.fitted(around, room).zoom >= camera.heading.zoom;
    this.stage.glide(camera.showing(allFit ? around : this.bounds([node]), room));
  }

  /** The stage's room, less what the legend and the time bar cover. */
  #room() {
    const room = this.stage.room();
    const side = this.stage.canvas.parentElement.querySelector(".graph-side");
    const isNarrow = this.stage.width < 760;
    if (isNarrow) room.top = Math.min(side.offsetTop + side.offsetHeight, room.bottom - 120);
    else room.left = Math.min(side.offsetLeft + side.offsetWidth + 24, room.right - 240);
    room.bottom = Math.min(room.bottom, this.stage.height - (isNarrow ? 116 : 76));
    return room;
  }

  /** What stands out: a path or a search's hits, or else one node with its neighbours. */
  #focus() {
    const centre = this.pointed ?? this.selected;
    if (this.lit || !centre) return this.lit;
    const edges = this.edgesOf(centre);
    return { nodes: new Set([centre, ...edges.map((edge) => across(edge, centre))]), edges: new Set(edges) };
  }

  draw(context, share) {
    const { camera } = this.stage;
    const { nodes } = this;
    const focus = this.#focus();
    const size = clamp((camera.zoom * 1.8) ** 0.6, 0.42, 1.3);
    let isMoving = this.orbit.advance(share);
    for (const node of nodes) {
      node.standing = this.stands(node);
      const isAside = focus && !focus.nodes.has(node) && node !== this.pointed;
      const opacity = node.standing === "unsaid" ? FAINT.unsaid : isAside ? FAINT.aside : 1;
      let left = Math.abs(opacity - node.opacity) * 30;
      node.opacity += (opacity - node.opacity) * share;
      for (const axis of ["x", "y", "z"]) {
        left += Math.abs(node.place[axis] - node.drawn[axis]);
        node.drawn[axis] += (node.place[axis] - node.drawn[axis]) * share;
      }
      isMoving ||= left > 0.5;
      const seen = this.orbit.project(node.drawn);
      const radius = (3.2 + Math.min(6, Math.sqrt(node.edges.length) * 0.7)) * size * seen.scale ** 1.5;
      Object.assign(node, camera.toScreen(seen), { radius, scale: seen.scale });
    }
    nodes.sort((a, b) => a.scale - b.scale);
    paintEdges(context, this, focus);
    paintNodes(context, this, nodes);
    paintLabels(context, this, nodes, focus);
    if (!isMoving && !camera.goal) this.on.rest();
    return isMoving;
  }

  nodeAt(point, event) {
    let [best, least] = [null, REACH[event.pointerType] ?? REACH.mouse];
    for (const node of this.graph.nodes.values()) {
      const gap = Math.hypot(node.x - point.x, node.y - point.y) - node.radius;
      if (gap < least && node.standing !== "unsaid") [best, least] = [node, gap];
    }
    return best;
  }

  hover(node) {
    this.pointed = node;
  }

  // A tap waits to see whether a second follows, since the panel that it opens may cover the node.
  tap(node, event) {
    const first = this.#tap;
    clearTimeout(first?.timer);
    this.#tap = null;
    if (node && first?.node === node) return this.on.expand(node);
    const choose = () => {
      this.#tap = null;
      this.on.choose(node, event);
    };
    if (node) this.#tap = { node, timer: setTimeout(choose, DOUBLE_TAP_MS) };
    else choose();
  }

  canDrag = () => !this.deep;

  drag(node, point) {
    node.place = { ...this.stage.camera.toWorld(point), z: 0 };
    node.drawn = { ...node.place };
  }

  pan(dx, dy, event) {
    if (!this.deep || event.shiftKey) return false;
    this.orbit.turn(dx, dy);
    return true;
  }
}
