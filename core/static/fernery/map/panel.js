// The side panel of map/frame.html, which the server fills with a memory or a topic.
//
//   openPanel(id)                    Shows its card. `{ focus: true }` moves the keyboard there.
//   openPanel(id, { view, query })   Shows "edit", "nest" or "delete" instead.
//   closePanel(), shownInPanel()
//
// These events reach `document`:
//
//   map:changed  {id, change}  A memory was "edited", "pinned", "nested", "attached" or "deleted".
//   map:followed {id}          A link in the panel was followed, and it now shows that card.
//   map:closed   {id}
//
// Esc steps back from a form to the card, and then closes the panel.
const panel = document.querySelector(".map-panel");
const body = panel.querySelector(".map-panel-body");
let shown = null;
let opener = null;
let takesFocus = false;

const tell = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));

export const shownInPanel = () => shown;

export function openPanel(id, { view = "", query = {}, focus = false } = {}) {
  if (!panel.contains(document.activeElement)) opener = document.activeElement;
  if (panel.hidden) body.replaceChildren();
  shown = id;
  takesFocus = focus;
  panel.hidden = false;
  const collection = new URLSearchParams(location.search).get("collection") ?? "";
  const address = `${panel.dataset.url.replace("ID", encodeURIComponent(id))}${view && `${view}/`}`;
  // A failure is shown by app.js.
  htmx.ajax("get", address, { source: body, target: body, values: { collection, ...query } }).catch(() => {});
}

export function closePanel() {
  if (panel.hidden) return;
  const id = shown;
  if (panel.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  shown = null;
  panel.hidden = true;
  tell("map:closed", { id });
}

panel.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]")) return closePanel();
  const id = target.closest("[data-follow]")?.dataset.follow;
  if (!id) return;
  openPanel(id, { focus: true });
  tell("map:followed", { id });
});

// The control that was pressed is about to be replaced, and the keyboard would be left nowhere.
body.addEventListener("htmx:beforeSwap", ({ target }) => {
  if (target === body) takesFocus ||= body.contains(document.activeElement);
});

body.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== body) return;
  body.scrollTop = 0;
  if (takesFocus && !body.contains(document.activeElement)) body.focus({ preventScroll: true });
  takesFocus = false;
});

document.addEventListener("map:changed", ({ detail }) => {
  if (detail.change === "deleted" && detail.id === shown) closePanel();
});

document.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Escape" || event.isComposing || panel.hidden) return;
    if (event.target.matches("[data-search]") || document.querySelector(":popover-open, dialog[open]")) return;
    event.stopPropagation();
    const back = body.querySelector("[data-escape]");
    if (back) back.click();
    else closePanel();
  },
  { capture: true },
);
