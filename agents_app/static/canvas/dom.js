export const one = (selector, within = document) => within.querySelector(selector);

/** A copy of what a <template> holds. */
export const pieces = (id) => document.getElementById(id).content.cloneNode(true);
export const piece = (id) => pieces(id).firstElementChild;

export function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

export function svgPath(attributes) {
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, value);
  return path;
}

/** Gives an element an event's colour. */
export function mark(target, event) {
  target.dataset.outcome = event.outcome;
  target.toggleAttribute("data-reported", event.reported);
  return target;
}

const UNITS = [["d", 86400], ["h", 3600], ["min", 60]];

export function showAge(time, at = time.dateTime) {
  const seconds = (Date.now() - Date.parse(at)) / 1000;
  const [unit, size] = UNITS.find((each) => seconds >= each[1]) ?? [];
  time.dateTime = at;
  time.title = new Date(at).toLocaleString();
  time.textContent = unit ? `${Math.floor(seconds / size)} ${unit}` : "now";
}

export function toast(message) {
  one("#failure p").textContent = message;
  one("#failure").hidden = false;
}

/** Posts a change, and gives the board as it then stands. */
export async function post(url, fields) {
  const body = new URLSearchParams(fields);
  body.set("csrfmiddlewaretoken", one("[name=csrfmiddlewaretoken]").value);
  const response = await fetch(url, { method: "POST", body }).catch(() => {
    throw new Error("The server cannot be reached. Check that it is running, then try again.");
  });
  const answer = await response.json().catch(() => ({ error: "That was not saved. Reload the page and try again." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}
