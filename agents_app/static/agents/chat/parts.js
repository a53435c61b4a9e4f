// Draws one part of a reply. Only `html`, which the server has cleaned, is ever taken as markup.
const ABSENT = {
  erased: "Erased, because a memory that it held was deleted.",
  withheld: "Withheld, because access to what it drew on has ended.",
};

export const mould = (name) =>
  document.getElementById(`mould-${name}`).content.firstElementChild.cloneNode(true);

function block(html) {
  return Object.assign(document.createElement("div"), { className: "markdown", dir: "auto", innerHTML: html });
}

export function drawText(part, element = document.createElement("div")) {
  element.className = ABSENT[part.state] ? "faint small" : "stack close";
  element.replaceChildren(ABSENT[part.state] ?? block(part.html));
  return element;
}

// Earlier blocks are left alone, so a selection in them survives the stream.
export function extendText(element, { first, html }) {
  while (element.children.length > first) element.lastElementChild.remove();
  element.append(...html.map(block));
}

function readArguments(written) {
  try {
    const value = JSON.parse(written);
    const gist = value.query ?? value.text ?? Object.values(value).find((each) => typeof each === "string");
    return { gist: typeof gist === "string" ? gist : "", whole: JSON.stringify(value, null, 2) };
  } catch {
    return { gist: "", whole: written };
  }
}

export function drawCall(part, element = mould("call")) {
  const set = (selector, text) => (element.querySelector(selector).textContent = text);
  const { gist, whole } = readArguments(part.arguments);
  const failed = part.state === "failed";
  element.dataset.status = part.state;
  set("strong", part.title);
  set(".gist", ABSENT[part.state] ?? (failed ? part.text : gist));
  set(".number", failed ? "Failed" : part.ms === null ? "" : `${Math.ceil(part.ms).toLocaleString()} ms`);
  set("dt code", part.tool);
  set("[data-arguments]", whole);
  set("[data-result-text]", ABSENT[part.state] ?? (part.state === "running" ? "Running…" : part.text));
  return element;
}

export function drawMemory({ url, owner, text }) {
  const item = mould("memory");
  item.querySelector("a").href = url;
  Object.assign(item.querySelector(".badge"), { textContent: owner, hidden: !owner });
  item.querySelector(".clamp").textContent = text;
  return item;
}
