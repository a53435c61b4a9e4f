// The mouse, fingers and keys: pan and zoom, move a card, draw an arrow.
import { one } from "./dom.js";
import { curve } from "./geometry.js";

const SLOP = 4;
const STEP = 24;
const LINE_PIXELS = 16;
const REST_MS = 400;
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** Calls `moved(node)` when a card has been put down, and `drawn(from, to)` for an arrow. */
export function handle(view, scene, { moved, drawn }) {
  const { stage, camera } = view;
  const pointers = new Map();
  /** {start, begun}, and from its kind: move(point, last), and perhaps end(done). */
  let drag = null;
  let resting = null;

  function move(node, x, y) {
    view.hold();
    scene.held = Object.assign(node, { x: Math.round(x), y: Math.round(y), moved: true });
    scene.draw();
  }

  const panning = () => ({ move: (point, last) => view.pan(point.x - last.x, point.y - last.y) });

  function carrying(node, start) {
    const [home, grip] = [{ x: node.x, y: node.y }, camera.toWorld(start)];
    return {
      move(point) {
        const { x, y } = camera.toWorld(point);
        move(node, home.x + x - grip.x, home.y + y - grip.y);
      },
      end(done) {
        if (done) return moved(node);
        move(node, home.x, home.y);
        scene.held = null;
      },
    };
  }

  function drawing(from) {
    let aimed = null;
    return {
      move(point) {
        const tip = camera.toWorld(point);
        aimed?.card.classList.remove("aimed");
        aimed = scene.agentAt(tip) === from ? null : scene.agentAt(tip);
        aimed?.card.classList.add("aimed");
        one(".draft").setAttribute("d", curve(from, aimed ?? tip).path);
      },
      end(done) {
        aimed?.card.classList.remove("aimed");
        one(".draft").removeAttribute("d");
        if (done && aimed) drawn(from, aimed);
      },
    };
  }

  function letGo(done) {
    if (drag?.begun) drag.end?.(done);
    drag = null;
    stage.classList.remove("grabbing");
  }

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || event.target.closest(".map-zoom, .empty")) return;
    const start = view.pointOf(event);
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, start);
    if (pointers.size > 1) return letGo(false);
    const node = scene.nodeOf(event.target);
    const kind = event.target.closest(".port") ? drawing : node ? carrying : panning;
    drag = { start, begun: false, ...kind(node, start) };
  });

  addEventListener("pointermove", (event) => {
    const [point, last] = [view.pointOf(event), pointers.get(event.pointerId)];
    if (!last || (drag && !drag.begun && apart(point, drag.start) < SLOP)) return;
    const other = [...pointers.values()].find((each) => each !== last);
    pointers.set(event.pointerId, point);
    if (other) return view.zoom(apart(point, other) / (apart(last, other) || 1), other);
    if (!drag) return;
    // Captured only now, so that a press that stays put is still a click on a link or button.
    if (!drag.begun) stage.setPointerCapture(event.pointerId);
    drag.begun = true;
    stage.classList.add("grabbing");
    drag.move(point, last);
  });

  for (const name of ["pointerup", "pointercancel"]) {
    addEventListener(name, (event) => pointers.delete(event.pointerId) && letGo(name === "pointerup"));
  }
  addEventListener("keydown", ({ key }) => key === "Escape" && letGo(false));

  stage.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? LINE_PIXELS : 1);
      const turn = Math.max(-0.5, Math.min(0.5, pixels * (event.ctrlKey ? 0.01 : 0.0018)));
      view.zoom(Math.exp(-turn), view.pointOf(event));
    },
    { passive: false },
  );

  stage.addEventListener("keydown", (event) => {
    const [node, step] = [scene.nodeOf(event.target), STEPS[event.key]];
    if (!node || !step || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(node, node.x + step[0] * STEP, node.y + step[1] * STEP);
    view.reveal(node);
    clearTimeout(resting);
    resting = setTimeout(() => moved(node), REST_MS);
  });

  stage.addEventListener("focusin", ({ target }) => {
    const node = scene.nodeOf(target) ?? scene.arrows.get(target.dataset.pair)?.from;
    if (node && !drag) view.reveal(node);
  });
}
