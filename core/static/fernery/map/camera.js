// Which part of the world is on the screen: screen = world * zoom + (x, y), in CSS pixels.
// A box is {left, top, right, bottom}.
const LEAST_ZOOM = 0.04;
const MOST_ZOOM = 3;

export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  /** Where it is gliding to, or null at rest. */
  goal = null;

  toScreen = ({ x, y }) => ({ x: x * this.zoom + this.x, y: y * this.zoom + this.y });
  toWorld = ({ x, y }) => ({ x: (x - this.x) / this.zoom, y: (y - this.y) / this.zoom });

  /** Where it is, or will be once it has arrived. */
  get heading() {
    return this.goal ?? { x: this.x, y: this.y, zoom: this.zoom };
  }

  jump(view) {
    Object.assign(this, view, { goal: null });
  }

  pan(dx, dy) {
    this.jump({ x: this.x + dx, y: this.y + dy });
  }

  /** The view that is `factor` times closer than `from`, with the screen's `point` held still. */
  zoomed(factor, point, from = this) {
    const zoom = clamp(from.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    const grown = zoom / from.zoom;
    return { zoom, x: point.x - (point.x - from.x) * grown, y: point.y - (point.y - from.y) * grown };
  }

  /** The view that centres the world's `box` in the screen's `room`. */
  fitted(box, room, least = LEAST_ZOOM, most = MOST_ZOOM) {
    const across = (room.right - room.left) / (box.right - box.left || 1);
    const down = (room.bottom - room.top) / (box.bottom - box.top || 1);
    const zoom = clamp(Math.min(across, down), least, most);
    return {
      zoom,
      x: (room.left + room.right - (box.left + box.right) * zoom) / 2,
      y: (room.top + room.bottom - (box.top + box.bottom) * zoom) / 2,
    };
  }

  /** The view nearest to `from` that has the world's `box` in the screen's `room`. */
  showing(box, room, from = this.heading) {
    const slide = (at, start, end, first, last) =>
      Math.max(first - start * from.zoom, Math.min(at, last - end * from.zoom));
    return {
      zoom: from.zoom,
      x: slide(from.x, box.left, box.right, room.left, room.right),
      y: slide(from.y, box.top, box.bottom, room.top, room.bottom),
    };
  }

  /** Covers `share` of the way to its goal. True while there is further to go. */
  advance(share) {
    const { goal } = this;
    if (!goal) return false;
    for (const name of ["x", "y", "zoom"]) this[name] += (goal[name] - this[name]) * share;
    const left = Math.hypot(goal.x - this.x, goal.y - this.y, (goal.zoom - this.zoom) * 1000);
    if (left < 0.5) this.jump(goal);
    return true;
  }
}
