// Turns the mouse, the wheel and fingers into a stage's pans, zooms, taps and drags.
const SLOP = { mouse: 4, pen: 6, touch: 9 }; // pixels that a tap may wander
const LINE_PIXELS = 16;

const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const between = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

export function listen(stage) {
  const { canvas, camera, scene } = stage;
  const pointers = new Map();
  let press = null;
  let hovered = null;

  function pointOf(event) {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  function hover(node) {
    if (node === hovered) return;
    hovered = node;
    canvas.classList.toggle("pointing", Boolean(node));
    scene.hover?.(node);
    stage.redraw();
  }

  function letGo(point) {
    if (press?.moved && press.drags) scene.drop?.(press.node, point);
    press = null;
    canvas.classList.remove("grabbing");
    stage.redraw();
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const point = pointOf(event);
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, point);
    if (pointers.size > 1) return letGo(null);
    const node = scene.nodeAt(point, event) ?? null;
    const drags = node && scene.drag && (scene.canDrag?.(node, point, event) ?? true);
    press = { point, node, drags, moved: false };
  });

  canvas.addEventListener("pointermove", (event) => {
    const point = pointOf(event);
    const last = pointers.get(event.pointerId);
    if (!last) return hover(scene.nodeAt(point, event) ?? null);
    if (press && !press.moved && apart(point, press.point) < (SLOP[event.pointerType] ?? SLOP.mouse)) return;
    const other = [...pointers.values()].find((each) => each !== last);
    pointers.set(event.pointerId, point);
    canvas.classList.add("grabbing");
    if (press) press.moved = true;
    if (other) {
      camera.jump(camera.zoomed(apart(point, other) / (apart(last, other) || 1), between(last, other)));
      camera.pan((point.x - last.x) / 2, (point.y - last.y) / 2);
    } else if (press?.drags) {
      scene.drag(press.node, point, press.point);
    } else {
      const [dx, dy] = [point.x - last.x, point.y - last.y];
      if (!scene.pan?.(dx, dy, event)) camera.pan(dx, dy);
    }
    stage.redraw();
  });

  canvas.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (press && !press.moved) scene.tap?.(press.node, event);
    letGo(pointOf(event));
  });

  canvas.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    letGo(null);
  });

  canvas.addEventListener("pointerleave", () => hover(null));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? LINE_PIXELS : 1);
      // A pinch on a trackpad arrives as small turns of the wheel with Ctrl held.
      const turn = Math.max(-0.5, Math.min(0.5, pixels * (event.ctrlKey ? 0.01 : 0.0018)));
      camera.jump(camera.zoomed(Math.exp(-turn), pointOf(event)));
      stage.redraw();
    },
    { passive: false },
  );
}
