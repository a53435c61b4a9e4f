// Which part of the world the stage shows. It keeps everything in view until it is moved by hand.
import { Camera } from "../fernery/map/camera.js";
import { one } from "./dom.js";
import { around, boxOf } from "./geometry.js";

const GRID = 24;
const LEAST_FIT = 0.1;

export class View {
  camera = new Camera();
  stage = one(".stage");
  #fitting = true;

  constructor(scene) {
    this.scene = scene;
    new ResizeObserver(() => this.refit()).observe(this.stage);
  }

  get #room() {
    const { clientWidth: width, clientHeight: height } = this.stage;
    const margin = width < 600 ? 16 : 40;
    return { left: margin, top: margin, right: width - margin, bottom: height - 64 };
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** From now on, only the hand moves it. */
  hold() {
    this.#fitting = false;
  }

  fit() {
    this.#fitting = true;
    this.refit();
  }

  refit() {
    const nodes = [...this.scene.nodes.values()];
    if (this.#fitting && nodes.length) this.#show(this.camera.fitted(around(nodes), this.#room, LEAST_FIT, 1));
  }

  reveal(node) {
    this.#show(this.camera.showing(boxOf(node), this.#room));
  }

  pan(dx, dy) {
    this.hold();
    this.#show({ x: this.camera.x + dx, y: this.camera.y + dy });
  }

  zoom(factor, point = { x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2 }) {
    this.hold();
    this.#show(this.camera.zoomed(factor, point));
  }

  #show(view) {
    this.camera.jump(view);
    const { x, y, zoom } = this.camera;
    const spacing = GRID * zoom * 2 ** Math.max(0, Math.round(-Math.log2(zoom)));
    one(".world").style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${zoom})`;
    Object.assign(this.stage.style, { backgroundPosition: `${x}px ${y}px`, backgroundSize: `${spacing}px ${spacing}px` });
  }
}
