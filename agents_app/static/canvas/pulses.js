// Calls in motion: a dot travels from caller to target, and the cards glow.
import { element, mark, one, svgPath } from "./dom.js";
import { nodeId } from "./scene.js";

const TRAVEL_MS = 1100;
const GLOW_MS = 1200;
const APART_MS = 140;
const MOST_AT_ONCE = 16;
const REFUSED_AT = "55%";
const still = matchMedia("(prefers-reduced-motion: reduce)");
const playing = new Set();

/** However busy the wire, each route shows one call at a time. */
export function play(scene, events) {
  if (still.matches || document.hidden) return;
  for (const event of events) {
    const from = scene.nodes.get(nodeId(event.caller));
    const targets = event.targets.map((party) => scene.nodes.get(nodeId(party))).filter(Boolean);
    if (!targets.length && from) once(event, [from], (delay) => glow(from, event, delay));
    for (const to of targets) {
      const travels = from && from !== to;
      once(event, [from, to], (delay) => (travels ? travel(scene, from, to, event, delay) : glow(to, event, delay)));
    }
  }
}

async function once(event, nodes, show) {
  const key = JSON.stringify([event.outcome, event.reported, ...nodes.map((node) => node?.id)]);
  if (playing.has(key) || playing.size >= MOST_AT_ONCE) return;
  const delay = playing.size * APART_MS;
  playing.add(key);
  await show(delay);
  playing.delete(key);
}

async function briefly(parent, child, frames, timing) {
  await parent.appendChild(child).animate(frames, timing).finished.catch(() => {});
  child.remove();
}

function glow(node, event, delay = 0) {
  const ring = mark(element("span", { className: "glow" }), event);
  return briefly(node.card, ring, { opacity: [0, 1, 0], offset: [0, 0.15, 1] }, { duration: GLOW_MS, delay });
}

async function travel(scene, from, to, event, delay) {
  const { path } = scene.route(from, to, event.reported);
  const refused = event.outcome === "refused";
  const timing = { duration: TRAVEL_MS, delay, fill: "both", easing: "ease-in-out" };
  const dot = mark(element("span", { className: "dot pulse" }), event);
  dot.style.offsetPath = `path("${path}")`;
  if (refused) briefly(one(".arrows"), mark(svgPath({ d: path, class: "passing" }), event), { opacity: [0, 0.7, 0] }, timing);
  const frames = { offsetDistance: ["0%", refused ? REFUSED_AT : "100%"], opacity: [0, 1, 1, 1, 1, 0] };
  await briefly(one("[data-pulses]"), dot, frames, timing);
  glow(refused ? from : to, event);
}
