// What the topic map says in words: its state, what a search found, and what went wrong.
import { counted } from "./tree.js";

const one = (selector) => document.querySelector(selector);

function showState(name) {
  for (const each of document.querySelectorAll(".map-state")) each.hidden = each.dataset.state !== name;
}

function note(holder, text, slot = holder) {
  holder.hidden = !text;
  // A screen reader would say it again.
  if (text && slot.textContent !== text) slot.textContent = text;
}

export function showStatus({ root, pending, hits }) {
  const isBare = !root.size && !hits?.length;
  showState(isBare && (pending ? "organising" : "empty"));
  note(one("#map-pending"), pending && `Still organising ${counted(pending)}`, one("#map-pending span"));
  const found = hits?.length ? counted(hits.length, "match", "best matches") : "Nothing stored is about that";
  note(one("#map-found"), hits && found);
}

/** With a map to look at, a failure is only a toast. */
export function showFailure(message, { hasMap }) {
  one(hasMap ? "#failure p" : '[data-state="failed"].map-state p').textContent = message;
  if (hasMap) one("#failure").hidden = false;
  else showState("failed");
}
