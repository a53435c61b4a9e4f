// Where cards go that nobody has placed.
import { HEIGHT, STRANGER_HEIGHT, WIDTH, around } from "./geometry.js";

const ACROSS = WIDTH + 150;
const DOWN = HEIGHT + 120;
const MOST_IN_A_RING = 8;

/** Agents that share a grant come one after another, the best connected first. */
function neighbourly(agents, grants) {
  const friends = new Map(agents.map(({ id }) => [id, new Set()]));
  for (const { owner, grantee } of grants) {
    friends.get(owner)?.add(grantee);
    friends.get(grantee)?.add(owner);
  }
  const order = new Set();
  const waiting = [...friends.keys()].sort((a, b) => friends.get(b).size - friends.get(a).size).reverse();
  while (waiting.length) {
    const id = waiting.pop();
    if (order.has(id) || !friends.has(id)) continue;
    order.add(id);
    waiting.push(...friends.get(id));
  }
  return [...order];
}

/** On a ring no arrow has to cross a card. It grows until its cards are clear of each other. */
function ring(count) {
  const first = count % 2 ? -Math.PI / 2 : -Math.PI / 2 - Math.PI / count;
  const unit = Array.from({ length: count }, (_, index) => {
    const angle = first + (2 * Math.PI * index) / count;
    return { x: Math.cos(angle), y: Math.sin(angle) };
  });
  const gaps = unit.map((here, index) => {
    const next = unit[(index + 1) % count];
    return Math.max(Math.abs(here.x - next.x), Math.abs(here.y - next.y));
  });
  const radius = count > 1 ? 1 / Math.min(...gaps) : 0;
  return unit.map(({ x, y }) => ({ x: Math.round(x * radius * ACROSS), y: Math.round(y * radius * DOWN) }));
}

/** Rows run back and forth, so that each card is beside the one before. */
function grid(count) {
  const columns = Math.ceil(Math.sqrt(count * 0.7));
  return Array.from({ length: count }, (_, index) => {
    const [row, step] = [Math.floor(index / columns), index % columns];
    return { x: (row % 2 ? columns - 1 - step : step) * ACROSS, y: row * DOWN };
  });
}

/** The free place nearest to the middle of those that are taken. */
function vacancy(taken) {
  const mean = (axis) => Math.round(taken.reduce((sum, place) => sum + place[axis], 0) / taken.length);
  const middle = { x: mean("x"), y: mean("y") };
  const free = (spot) => taken.every(({ x, y }) => Math.abs(x - spot.x) >= ACROSS || Math.abs(y - spot.y) >= DOWN);
  for (let reach = 0; ; reach += 0.25) {
    for (let turn = 0; turn < 16; turn += 1) {
      const angle = Math.PI / 2 + (turn * Math.PI) / 8;
      const spot = {
        x: middle.x + Math.round(Math.cos(angle) * reach * ACROSS),
        y: middle.y + Math.round(Math.sin(angle) * reach * DOWN),
      };
      if (free(spot)) return spot;
    }
  }
}

/** A place for each agent, by id. */
export function placeAgents(agents, grants) {
  const places = new Map(agents.filter(({ x }) => x !== null).map(({ id, x, y }) => [id, { x, y }]));
  const loose = neighbourly(agents, grants).filter((id) => !places.has(id));
  const pattern = places.size ? null : (loose.length <= MOST_IN_A_RING ? ring : grid)(loose.length);
  loose.forEach((id, index) => places.set(id, pattern?.[index] ?? vacancy([...places.values()])));
  return places;
}

/** A free place for a stranger, above or below the agents: whichever is nearer the one it talks to. */
export function placeStranger(agents, strangers, partner) {
  const { left, right, top, bottom } = agents.length ? around(agents) : { left: 0, right: 0, top: 0, bottom: 0 };
  const above = partner && partner.y < (top + bottom) / 2;
  for (let slot = 0; ; slot += 1) {
    const away = 110 + Math.floor(slot / 3) * (STRANGER_HEIGHT + 50);
    const x = (partner?.x ?? (left + right) / 2) + [0, -1, 1][slot % 3] * (WIDTH + 40);
    const y = above ? top - away : bottom + away;
    if (strangers.every((each) => Math.abs(each.x - x) > WIDTH || Math.abs(each.y - y) > STRANGER_HEIGHT)) return { x, y };
  }
}
