// What surrounds the thread: scrolling, the list of conversations, notices and copying.
import { mould } from "./parts.js";

export const one = (selector) => document.querySelector(`.chat ${selector}`);

const NEAR_END_PX = 48;
const scroller = one(".chat-scroll");
let following = true;
let lastTop = 0;

export function toLatest() {
  following = true;
  scroller.scrollTop = scroller.scrollHeight;
}

// The page follows a reply until the reader scrolls up.
export const keepUp = () => following && toLatest();

scroller.addEventListener("scroll", () => {
  const nearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
  if (nearEnd || scroller.scrollTop < lastTop) following = nearEnd;
  lastTop = scroller.scrollTop;
  one("[data-latest]").hidden = following;
});
new ResizeObserver(keepUp).observe(scroller);
one("[data-latest]").addEventListener("click", toLatest);

document.addEventListener("click", ({ target }) => {
  if (!target.closest(".chat-switch")) one(".chat-switch")?.removeAttribute("open");
});

export function addressOf(id) {
  return mould("entry").querySelector("a").getAttribute("href").replace("/c/_/", `/c/${id}/`);
}

export function listCurrent(title) {
  let entry = one(".chat-list li:has([aria-current])");
  if (!entry) {
    entry = mould("entry");
    one(".chat-list ul").prepend(entry);
    one(".chat-list > .hint")?.remove();
  }
  const [open, remove] = entry.children;
  Object.assign(open, { href: location.pathname, title, ariaCurrent: "page" });
  Object.assign(remove, { href: `${location.pathname}delete/`, ariaLabel: `Delete: ${title}` });
  open.firstElementChild.textContent = title;
}

export function unlistCurrent() {
  one(".chat-list li:has([aria-current])")?.remove();
}

export function showProblem(message) {
  const text = one("[data-problem] p");
  one("[data-problem]").hidden = !message;
  if (text.textContent !== message) text.textContent = message;
}

export function showLink(state) {
  Object.assign(one("[data-link]"), { textContent: state, hidden: !state });
}

export function announce(text) {
  one("[data-announce]").textContent = text;
}

export async function copyReply(button, view) {
  const label = button.querySelector("span");
  try {
    await navigator.clipboard.writeText(view.text);
    label.textContent = "Copied";
  } catch {
    // There is no clipboard API over plain HTTP, except on localhost.
    getSelection().selectAllChildren(view.element.querySelector(".parts"));
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (label.textContent = "Copy"), 2000);
}
