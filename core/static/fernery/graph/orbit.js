// An eye that circles the origin, and the perspective from it.
import { clamp } from "../map/camera.js";

const RADIANS_A_PIXEL = 0.006;
const DISTANCE = 3; // in radii of the graph
const FLAT = { yaw: 0, pitch: 0 };
const ASLANT = { yaw: 0.6, pitch: 0.3 };

export class Orbit {
  now = { ...FLAT };
  goal = { ...FLAT };
  radius = 1;

  face(deep) {
    this.now.yaw %= 2 * Math.PI;
    this.goal = { ...(deep ? ASLANT : FLAT) };
  }

  turn(dx, dy) {
    this.goal.yaw -= dx * RADIANS_A_PIXEL;
    this.goal.pitch = clamp(this.goal.pitch + dy * RADIANS_A_PIXEL, -Math.PI / 2, Math.PI / 2);
  }

  /** True while there is further to turn. */
  advance(share) {
    const { now, goal } = this;
    const isThere = Math.hypot(goal.yaw - now.yaw, goal.pitch - now.pitch) < 0.001;
    for (const angle of ["yaw", "pitch"]) now[angle] += (goal[angle] - now[angle]) * (isThere ? 1 : share);
    return !isThere;
  }

  /** A point on the flat world. `scale` is above 1 for what is nearer than the origin. */
  project({ x, y, z }, { yaw, pitch } = this.now) {
    const side = x * Math.cos(yaw) + z * Math.sin(yaw);
    const ahead = z * Math.cos(yaw) - x * Math.sin(yaw);
    const down = y * Math.cos(pitch) - ahead * Math.sin(pitch);
    const away = ahead * Math.cos(pitch) + y * Math.sin(pitch);
    const scale = DISTANCE / (DISTANCE + clamp(away / this.radius, -1, 1));
    return { x: side * scale, y: down * scale, scale };
  }
}
