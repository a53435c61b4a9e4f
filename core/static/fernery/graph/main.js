// Joins the graph view's parts to the page.
import { onCard } from "./card.js";
import { Clock } from "./clock.js";
import { Explorer, plural } from "./explorer.js";
import { Legend } from "./legend.js";
import { Mirror } from "./mirror.js";
import { Graph } from "./model.js";
import { Scene } from "./scene.js";
import { filters, remember, state } from "./state.js";

const TYPING_MS = 300;
const one = (selector) => document.querySelector(selector);
const form = one(".graph-controls");

const acts = {
  choose(node, event) {
    const from = event?.shiftKey ? state.node : !state.to && state.from;
    if (node && from && from !== node.id) trace(from, node.id);
    else explorer.select(node?.id);
  },
  expand: (node) => attempt(() => explorer.expand(node.id)),
  trace: (node) => (state.from && !state.to ? acts.choose(node) : trace(node.id, "")),
  rest: () => mirror.place(),
};

const graph = new Graph();
const legend = new Legend(one(".graph-legend"), (kindsChanged) => {
  if (kindsChanged && state.to) attempt(() => explorer.light());
  update();
});
const clock = new Clock(one(".graph-clock"), update);
const scene = new Scene(one(".map canvas"), graph, legend, acts);
const mirror = new Mirror(one(".graph-mirror"), scene, acts);
const explorer = new Explorer(scene, update);
let waiting = 0;
let retry = null;

function update() {
  scene.set({ time: clock.time });
  legend.count([...graph.edges.values()].filter(({ a, b }) => ![a, b].map(scene.stands).includes("unsaid")));
  clock.show(graph.moments());
  mirror.update();
  const standings = scene.nodes.map(scene.stands);
  const [held, said] = ["held", "said"].map((each) => standings.filter((standing) => standing === each).length);
  one(".graph-count").textContent = said ? `${held} of ${held + said} held` : plural(held, "memory", "memories");
  one(".graph-cut").hidden = !explorer.cutShort;
  one(".graph-cut span").textContent = explorer.cutShort;
  one(".graph-chosen").hidden = !state.node;
}

/** Runs a read, and shows that it is under way, or that it failed. */
async function attempt(work) {
  waiting++;
  showProgress();
  one(".graph-failure").hidden = true;
  try {
    await work();
  } catch (error) {
    retry = work;
    one(".graph-failure p").textContent = error.message;
    one(".graph-failure").hidden = false;
  }
  waiting--;
  showProgress();
}

function showProgress() {
  const isEmpty = !graph.nodes.size && !waiting && one(".graph-failure").hidden;
  const isFiltered = Object.values(filters()).some(Boolean);
  one(".map-stage").ariaBusy = waiting > 0;
  one(".graph-side").hidden = !graph.nodes.size && !waiting;
  one("#graph-empty").hidden = !isEmpty || isFiltered;
  one("#graph-filtered").hidden = !isEmpty || !isFiltered;
}

function trace(from, to) {
  remember({ from, to });
  // The panel would cover nodes that the path may end at or pass through.
  if (from) explorer.select(null);
  scene.set({ selected: graph.nodes.get(from) ?? scene.selected });
  attempt(() => explorer.light());
}

function putOut() {
  form.elements.q.value = "";
  remember({ q: "" });
  trace("", "");
  explorer.select(state.node);
}

function showView() {
  scene.deep = state.view === "3d";
  scene.orbit.face(scene.deep);
  for (const button of form.querySelectorAll("[data-view]")) button.ariaPressed = (button.dataset.view === "3d") === scene.deep;
}

/** Runs a read once the typing has paused. */
function afterTyping(work) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => attempt(work), TYPING_MS);
  };
}

const search = afterTyping(() => explorer.light());
const reload = afterTyping(() => explorer.load());

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target: { name, value } }) => {
  if (name === "q") {
    // A search can find the end of a path, but replaces one that is complete.
    remember({ q: value, from: state.to ? "" : state.from, to: "" });
    search();
  } else {
    remember({ [name]: value, around: [], node: "", from: "", to: "" });
    reload();
  }
});

form.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-view]")) return;
  remember({ view: target.dataset.view });
  showView();
  scene.arrange();
  scene.fit();
});

onCard({
  choose: (id) => acts.choose(graph.nodes.get(id)),
  close: putOut,
});
one("[data-expand]").addEventListener("click", () => acts.expand(scene.selected));
one("[data-trace]").addEventListener("click", () => trace(scene.selected.id, ""));
one("[data-retry]").addEventListener("click", () => attempt(retry));

document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && (state.from || state.q) && !target.matches("[data-search]")) putOut();
});
document.addEventListener("map:closed", () => explorer.select(null));
document.addEventListener("map:followed", ({ detail }) => {
  if (graph.nodes.has(detail.id)) explorer.select(detail.id);
});
document.addEventListener("map:changed", ({ detail: { id, change } }) => {
  if (change !== "deleted") return attempt(() => explorer.refresh(id));
  // Its other versions, and all that was derived from it, went with it.
  attempt(() => explorer.load());
});

showView();
attempt(() => explorer.load());
