// The topics chosen for export: the bar that counts them, and the panel's checkbox.
import { counted } from "./tree.js";

// Missing for a visitor who may not export.
const form = document.querySelector(".map-selection");

/** Their ids. Each change is followed by the event `map:selected`. */
export const selected = new Set();

export function toggle(id) {
  if (!form) return;
  if (!selected.delete(id)) selected.add(id);
  show();
}

function show() {
  const input = (value) => Object.assign(document.createElement("input"), { type: "hidden", name: "topic", value });
  form.querySelector("[data-topics]").replaceChildren(...[...selected].map(input));
  form.querySelector("strong").textContent = `${counted(selected.size, "topic", "topics")} selected`;
  form.querySelector("#export").replaceChildren(); // It was of another selection.
  form.hidden = !selected.size;
  tickPanel();
  document.dispatchEvent(new CustomEvent("map:selected"));
}

function tickPanel() {
  const box = document.querySelector("[data-select]");
  if (box) box.checked = selected.has(box.dataset.select);
}

form?.addEventListener("reset", () => {
  selected.clear();
  show();
});
document.addEventListener("change", ({ target }) => target.dataset.select && toggle(target.dataset.select));
document.addEventListener("htmx:afterSwap", tickPanel);
