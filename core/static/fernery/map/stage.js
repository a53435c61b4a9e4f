// A canvas with a camera, for the topic map and the graph. It follows the screen's pixel ratio and
// the theme, answers the zoom buttons and the keys + - 0, and draws only while something moves.
//
//   const stage = new Stage(document.querySelector(".map canvas"), scene);
//
// Points are {x, y} on the screen, in CSS pixels; see `stage.camera.toWorld` and `toScreen`.
// A scene has the first three of these, and any of the rest:
//
//   draw(context, share)         Paints on a cleared canvas, in screen pixels. Whatever is easing
//                                should cover `share` of its remaining way (all of it under
//                                reduced motion). Returns true to be called again.
//   nodeAt(point, event)         What is under the pointer, if anything.
//   bounds()                     The world's box {left, top, right, bottom}, or null if empty.
//   tap(node | null, event)      A click or a touch that did not move.
//   hover(node | null)
//   canDrag(node, point, event)  False pans instead.
//   drag(node, point, start)
//   drop(node, point | null)     Null when the drag was called off.
//   pan(dx, dy, event)           Returns true to take a pan for itself, as to turn a 3D view.
//   fit()                        Replaces what the fit button does.
//
// `stage.colour("accent")` is any colour token as the theme has it now, and `stage.font` the
// page's font family. Call `stage.redraw()` after any change. The canvas carries `data-moving`
// until all is at rest.
import { Camera } from "./camera.js";
import { listen } from "./gestures.js";

const EASING_MS = 85; // what is left of a move shrinks by e in this time
const FRAME_MS = 16;
const ZOOM_STEP = 1.4;
const CLOSEST_FIT = 1.15;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Stage {
  camera = new Camera();
  #colours = new Map();
  #frame = 0;
  #drawnAt = 0;

  constructor(canvas, scene) {
    this.canvas = canvas;
    this.scene = scene;
    this.context = canvas.getContext("2d");
    this.font = getComputedStyle(canvas).fontFamily;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    listen(this);
    this.#followScreen();
    this.#followControls();
  }

  get reducedMotion() {
    return reducedMotion.matches;
  }

  colour(token) {
    if (!this.#colours.has(token)) {
      // A canvas cannot read `light-dark()`, so the browser resolves it on the element.
      this.canvas.style.color = `var(--${token})`;
      this.#colours.set(token, getComputedStyle(this.canvas).color);
    }
    return this.#colours.get(token);
  }

  /** The part of the screen that the panel leaves free, less a margin. */
  room() {
    const margin = this.width < 600 ? 14 : 44;
    const room = { left: margin, top: margin, right: this.width - margin, bottom: this.height - 56 };
    const panel = this.canvas.parentElement.querySelector(".map-panel:not([hidden])");
    if (panel?.offsetLeft > this.width / 4) room.right = panel.offsetLeft - margin / 2;
    else if (panel) room.bottom = panel.offsetTop - margin;
    return room;
  }

  glide(view) {
    this.camera.goal = view;
    this.redraw();
  }

  /** Shows all of a box of the world, by default the whole scene. */
  fit(box = this.scene.bounds(), { atOnce = false } = {}) {
    if (!box) return;
    this.glide(this.camera.fitted(box, this.room(), undefined, CLOSEST_FIT));
    if (atOnce) this.camera.advance(1);
  }

  /** Pans no further than it takes to show a box of the world. */
  reveal(box) {
    this.glide(this.camera.showing(box, this.room()));
  }

  zoomBy(factor) {
    const { left, top, right, bottom } = this.room();
    const middle = { x: (left + right) / 2, y: (top + bottom) / 2 };
    this.glide(this.camera.zoomed(factor, middle, this.camera.heading));
  }

  redraw() {
    this.canvas.toggleAttribute("data-moving", true);
    this.#frame ||= requestAnimationFrame((now) => this.#draw(now));
  }

  #draw(now) {
    const { canvas, context } = this;
    const elapsed = this.#drawnAt ? now - this.#drawnAt : FRAME_MS;
    const share = this.reducedMotion ? 1 : 1 - Math.exp(-elapsed / EASING_MS);
    this.#frame = 0;
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    const gliding = this.camera.advance(share);
    context.save();
    const easing = this.scene.draw(context, share);
    context.restore();
    if (gliding || easing) this.redraw();
    this.#drawnAt = this.#frame ? now : 0;
    canvas.toggleAttribute("data-moving", Boolean(this.#frame));
  }

  #followScreen() {
    const { canvas, camera } = this;
    new ResizeObserver(() => {
      const [dx, dy] = [canvas.clientWidth - this.width, canvas.clientHeight - this.height];
      if (dx || dy) camera.jump({ ...camera.heading, x: camera.heading.x + dx / 2, y: camera.heading.y + dy / 2 });
      this.width += dx;
      this.height += dy;
      this.redraw();
    }).observe(canvas);

    const repaint = () => {
      this.#colours.clear();
      this.redraw();
    };
    new MutationObserver(repaint).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);

    // Moving the window to another screen changes the ratio without changing the size.
    const followRatio = () => {
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followRatio, { once: true });
      this.redraw();
    };
    followRatio();
  }

  #followControls() {
    const acts = {
      in: () => this.zoomBy(ZOOM_STEP),
      out: () => this.zoomBy(1 / ZOOM_STEP),
      fit: () => (this.scene.fit ? this.scene.fit() : this.fit()),
    };
    const keys = { "+": acts.in, "=": acts.in, "-": acts.out, 0: acts.fit };
    for (const button of document.querySelectorAll("[data-zoom]")) {
      button.addEventListener("click", acts[button.dataset.zoom]);
    }
    document.addEventListener("keydown", (event) => {
      const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select");
      if (!isTaken) keys[event.key]?.();
    });
  }
}
