// Puts the canvas together.
import { one, post, showAge, toast } from "./dom.js";
import { Feed } from "./feed.js";
import { GrantDialogs } from "./grants.js";
import { handle } from "./hands.js";
import { listen } from "./live.js";
import { play } from "./pulses.js";
import { Scene } from "./scene.js";
import { View } from "./view.js";

const AGEING_MS = 20000;
const ZOOM_STEP = 1.25;

const start = JSON.parse(one("#canvas-start").textContent);
const scene = new Scene();
const view = new View(scene);
const feed = new Feed(start.most);
const dialogs = new GrantDialogs(scene, changeGrants);

function redraw() {
  scene.showTraffic(feed.events);
  one("[data-no-agents]").hidden = scene.nodes.size > 0;
  for (const each of ["[data-new-grant]", "[data-tidy]", "#canvas-keys"]) one(each).hidden = scene.agents.length < 2;
  view.refit();
}

function showBoard(board) {
  scene.showBoard(board);
  dialogs.refresh();
  redraw();
}

const placeOf = ({ x, y }) => [x, y];
const unsaved = (node) => node.x !== node.agent.x || node.y !== node.agent.y;

function place(nodes, where) {
  const places = JSON.stringify(Object.fromEntries(nodes.map((node) => [node.id, where(node)])));
  return post(one(".canvas").dataset.placeUrl, { places });
}

/** The automatic layout follows the grants, so the cards are pinned before the grants change. */
async function changeGrants(change) {
  if (scene.agents.some(unsaved)) await place(scene.agents.filter(unsaved), placeOf);
  showBoard(await change());
}

async function moved(node) {
  const dropped = String(placeOf(node));
  const saving = node.agent && place(scene.agents.filter(unsaved), placeOf);
  const board = saving && (await saving.catch((error) => toast(error.message)));
  // If it was picked up again meanwhile, it stays held.
  if (scene.held === node && String(placeOf(node)) === dropped) scene.held = null;
  if (board) showBoard(board);
}

async function tidy() {
  for (const node of scene.strangers) node.moved = false;
  showBoard(await place(scene.agents, () => null));
  view.fit();
}

one(".canvas").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { zoom, pair } = button.dataset;
  if (zoom === "fit") view.fit();
  else if (zoom) view.zoom(zoom === "in" ? ZOOM_STEP : 1 / ZOOM_STEP);
  else if (pair) dialogs.inspect(pair);
  else if (button.matches(".port, [data-new-grant]")) dialogs.grant(scene.nodeOf(button));
  else if (button.matches("[data-tidy]")) tidy().catch((error) => toast(error.message));
});

handle(view, scene, { moved, drawn: (from, to) => dialogs.grant(from, to) });
feed.take(start.events, { quietly: true });
showBoard(start.board);
setInterval(() => document.querySelectorAll(".canvas time[datetime]").forEach((time) => showAge(time)), AGEING_MS);

listen({
  board: showBoard,
  traffic({ events, whole }) {
    const news = feed.take(events, { whole });
    redraw();
    play(scene, news);
  },
});
