// Keys, copying, tabs and failed requests. Pages opt in with data attributes.
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isField = (element) => element.matches("input, textarea, select");

// Keys

function search() {
  const box = one("[data-search]");
  if (!box) return one('a[aria-keyshortcuts="/"]')?.click();
  box.focus();
  box.select();
}

document.addEventListener("DOMContentLoaded", () => {
  const box = one("[data-search]");
  if (!box) return;
  box.setSelectionRange(box.value.length, box.value.length);
  // The box has the focus, and may be typed in, before htmx is listening.
  if (box.value !== box.defaultValue) box.dispatchEvent(new Event("input", { bubbles: true }));
});

function moveThroughResults(event, step) {
  const stops = all("[data-search], [data-result]");
  const from = event.target.closest(".item")?.querySelector("[data-result]") ?? event.target;
  const at = stops.indexOf(from);
  // With nothing in focus the arrows enter a list, but scroll any other page.
  if (at < 0 && !(from === document.body && one("[data-results]"))) return;
  const next = stops[at + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

function close(target) {
  if (one(":popover-open")) return; // The browser closes it.
  const details = target.closest("details[open]") ?? target.closest(".item")?.querySelector("[open]");
  if (!one("#failure").hidden) {
    one("#failure").hidden = true;
  } else if (details) {
    details.open = false;
    details.querySelector("summary").focus();
  } else if (target.matches("[data-search]") && target.value) {
    target.value = "";
    target.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (isField(target)) {
    target.blur();
  } else {
    one("[data-escape]")?.click();
    one("[data-search]")?.focus();
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (key === "Enter" && target.matches("textarea")) target.form.requestSubmit();
  } else if (key === "/" && !isField(target)) {
    event.preventDefault();
    search();
  } else if (key === "Escape") {
    close(target);
  } else if (key === "ArrowDown" || key === "ArrowUp") {
    moveThroughResults(event, key === "ArrowDown" ? 1 : -1);
  } else if (target.matches('[role="tab"]') && (key === "ArrowRight" || key === "ArrowLeft")) {
    const next = key === "ArrowRight" ? target.nextElementSibling : target.previousElementSibling;
    if (next) chooseTab(next);
  }
});

// Tabs and copying

function chooseTab(chosen) {
  for (const tab of chosen.parentElement.children) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.focus();
}

async function copy(button) {
  const source = button.closest(".snippet").querySelector("pre");
  const label = button.querySelector("span");
  try {
    await navigator.clipboard.writeText(source.textContent);
    label.textContent = "Copied";
  } catch {
    // There is no clipboard API over plain HTTP, except on localhost.
    getSelection().selectAllChildren(source);
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (label.textContent = "Copy"), 2000);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-copy]")) copy(button);
  if (button?.matches('[role="tab"]')) chooseTab(button);
});

// Requests

const SECOND_PRESS_MS = 5000;

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  setTimeout(() => form.removeAttribute("aria-busy"), SECOND_PRESS_MS);
});

// Reloading a page that answered a POST would send it again, and make a second key.
if (one("[data-shown-once]")) history.replaceState(null, "", location.href);

// An empty filter is left out, which keeps the address short enough to read and share.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb !== "get") return;
  for (const [name, value] of [...detail.formData]) if (value === "") detail.formData.delete(name);
});

function fail(message) {
  one("#failure p").textContent = message;
  one("#failure").hidden = false;
}

document.addEventListener("htmx:sendError", () =>
  fail("The server cannot be reached. Check that it is running, then try again."),
);
document.addEventListener("htmx:responseError", ({ detail }) =>
  fail(`The server answered with error ${detail.xhr.status}. Reload the page and try again.`),
);
document.addEventListener("htmx:afterSwap", () => (one("#failure").hidden = true));
