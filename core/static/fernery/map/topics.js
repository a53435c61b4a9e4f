// The topic map's page: what a click, a key, a search or a change does, and the address that
// holds the focused node, the search and the collection.
import { Mirror } from "./mirror.js";
import { closePanel, openPanel, shownInPanel } from "./panel.js";
import { Scene } from "./scene.js";
import { selected, toggle } from "./selection.js";
import { showFailure, showStatus } from "./status.js";
import { Refusal, Tree, ancestors, isBranch } from "./tree.js";

const TYPING_MS = 250;
const POLL_MS = 2000;

const element = document.querySelector(".map-tree");
const form = document.querySelector(".map-controls");
const { q: box, collection } = form.elements;
const tree = new Tree(element.dataset.url, collection.value, "nests" in element.dataset);
let query = "";
let queue = Promise.resolve();
let typing, polling;

/** Steps run in turn, so that a slow answer cannot undo a later one. */
function inTurn(step) {
  return (...given) => {
    const turn = (queue = queue.then(async () => {
      element.ariaBusy = true;
      try {
        await step(...given);
      } catch (error) {
        if (error instanceof Refusal) showFailure(error.message, { hasMap: scene.nodes.length > 0 });
        else reportError(error);
      }
      if (queue === turn) element.ariaBusy = false;
    }));
  };
}

const scene = new Scene(document.querySelector(".map canvas"), tree, selected, {
  tap(node, event) {
    element.focus({ preventScroll: true, focusVisible: false });
    // A stray click must not throw away an edit.
    if (!node) return document.querySelector(".map-panel:not([hidden]) textarea") ?? leave();
    if (event.shiftKey && node.kind === "topic") return toggle(node.id);
    inTurn(open)(node);
  },
  nest(memory, parent) {
    focus(memory);
    openPanel(memory.id, { view: "nest", query: { parent: parent.id } });
  },
  rest: () => mirror.place(scene.stage.camera),
});

const mirror = new Mirror(element, {
  inTurn: (act) => inTurn(act)(),
  focused: () => scene.focused,
  move(node) {
    focus(node);
    if (shownInPanel() && node.kind !== "more") openPanel(node.id);
    scene.show([node]);
  },
  expand,
  fold,
  open,
  select: (node) => node.kind === "topic" && toggle(node.id),
});

function update() {
  if (!tree.root) return;
  const visible = new Set(tree.visible());
  if (scene.focused && !visible.has(scene.focused)) {
    scene.focused = ancestors(scene.focused).find((node) => visible.has(node));
  }
  scene.update();
  mirror.show(scene.nodes, { focused: scene.focused, selected, hits: tree.hits });
  showStatus(tree);
  const node = scene.focused?.kind === "more" ? scene.focused.parent : scene.focused;
  const held = Object.entries({ collection: tree.collection, q: query, node: node?.id }).filter(([, value]) => value);
  const address = `${location.pathname}${held.length ? "?" : ""}${new URLSearchParams(held)}`;
  if (address !== location.pathname + location.search) history.replaceState(null, "", address);
}

function focus(node) {
  scene.focused = node;
  update();
}

function leave() {
  closePanel();
  focus(null);
}

/** On a phone a topic and its children do not fit side by side, and the children matter more. */
function showFamily(node) {
  if (scene.isNarrow && node.shown.length) scene.show(node.shown);
  else scene.show([node, ...node.shown]);
}

async function expand(node) {
  await tree.expand(node);
  focus(node);
  showFamily(node);
}

function fold(node) {
  node.open = false;
  focus(node);
}

async function open(node) {
  if (node.kind === "more") {
    const { parent } = node;
    const before = new Set(parent.shown);
    await tree.readMore(parent);
    focus(tree.below(parent).find((child) => !before.has(child)) ?? parent);
    return scene.show(parent.shown, scene.focused);
  }
  const isClosed = isBranch(node) && !node.open;
  if (!isClosed && isBranch(node) && node.parent && shownInPanel() === node.id) return fold(node);
  // A phone's panel would hide what has just been expanded.
  if (!isClosed || !scene.isNarrow || shownInPanel()) openPanel(node.id);
  if (isClosed) return expand(node);
  focus(node);
  showFamily(node);
}

async function goTo(id) {
  const node = await tree.reach(id);
  if (!node) return update();
  if (isBranch(node)) await tree.expand(node);
  focus(node);
  if (shownInPanel() !== id) openPanel(id);
  showFamily(node);
}

async function search() {
  const typed = box.value.trim();
  if (typed === query || !tree.root) return;
  form.classList.add("htmx-request");
  await tree.search(typed).finally(() => form.classList.remove("htmx-request"));
  query = typed;
  leave();
  if (tree.hits?.length) scene.show([...tree.lit], tree.hits[0], { centred: true });
  else scene.stage.fit();
}

async function refresh() {
  const { focused } = scene;
  const sizeBefore = tree.root?.size;
  // A topic that is open may be joined to another between two reads.
  await tree.read().catch((error) => (error.status === 404 ? tree.read() : Promise.reject(error)));
  await tree.search(query);
  if (focused?.parent && !tree.visible().includes(focused)) await tree.reach(focused.id);
  update();
  if (!scene.focused && !query && tree.root.size !== sizeBefore) {
    scene.stage.fit(undefined, { atOnce: !sizeBefore });
  }
  watch();
}

function watch() {
  clearTimeout(polling);
  if (!tree.pending) return;
  polling = setTimeout(async () => {
    // A failure here is not the person's doing, and the next look may succeed.
    const hasGrown = !document.hidden && (await tree.hasGrown().catch(() => false));
    if (hasGrown) inTurn(refresh)();
    watch();
  }, POLL_MS);
}

const wanted = new URLSearchParams(location.search).get("node");
const start = inTurn(async () => {
  await refresh();
  await search();
  if (wanted) await goTo(wanted);
});

box.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(inTurn(search), TYPING_MS);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(async () => {
    await search();
    if (!tree.hits?.length) return;
    element.focus({ preventScroll: true });
    await open(tree.hits[0]);
  })();
});

collection.addEventListener("change", () => {
  const kept = Object.entries({ collection: collection.value, q: box.value.trim() }).filter(([, value]) => value);
  location.search = new URLSearchParams(kept);
});

// With the panel closed, Esc lets go of the node, and then of the search.
element.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !document.querySelector("#failure").hidden) return;
  event.stopPropagation();
  if (scene.focused) return focus(null);
  box.value = "";
  inTurn(search)();
});

// Arriving by Tab must show where the keyboard is.
element.addEventListener("keyup", ({ key }) => key === "Tab" && !scene.focused && focus(tree.root));

document.querySelector("[data-retry]").addEventListener("click", start);
document.addEventListener("map:selected", update);
document.addEventListener("map:followed", ({ detail }) => inTurn(goTo)(detail.id));
document.addEventListener("map:changed", ({ detail: { id, change } }) => {
  if (change === "deleted" && scene.focused?.id === id) scene.focused = scene.focused.parent;
  inTurn(refresh)();
});
document.addEventListener("sources-changed", inTurn(refresh));
start();
