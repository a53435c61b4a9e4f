// The editor's helpers: steps, extra files, and a warning before unsaved work is left.
const form = document.querySelector("#skill-form");
const preview = document.querySelector("#skill-preview");
const MARKER = /^( *(?:#+ +)?(?:step +)?)(\d+)/i;
let isUnsaved = false;
// The outline's line numbers hold only for the text that it was drawn from.
let outlined = form.elements.body.value;
let sent = outlined;
let focusNext = null;

const changed = () => form.dispatchEvent(new Event("input", { bubbles: true }));

// The server counts lines from the first that is not blank.
const blankLines = (text) => (text.match(/^\s*\n/)?.[0].split("\n").length ?? 1) - 1;

function outline() {
  const { value } = form.elements.body;
  if (value !== outlined) return [];
  return [...preview.querySelectorAll("[data-start]")].map(({ dataset }) =>
    [dataset.start, dataset.stop].map((line) => Number(line) + blankLines(value)),
  );
}

// A list item's later lines are indented by the width of its number, which may change.
function renumbered([first, ...rest], number) {
  const [, before, old] = first.match(MARKER) ?? [];
  if (!old) return [first, ...rest];
  const wider = before.includes("#") ? 0 : String(number).length - old.length;
  const shift = (line) => (wider > 0 ? line && " ".repeat(wider) + line : line.replace(RegExp(`^ {0,${-wider}}`), ""));
  return [first.replace(MARKER, before + number), ...rest.map(shift)];
}

function moveStep(from, by) {
  const box = form.elements.body;
  const upper = Math.min(from, from + by);
  const [first, second] = outline().slice(upper);
  if (!second) return;
  const lines = box.value.split("\n");
  box.value = [
    ...lines.slice(0, first[0]),
    ...renumbered(lines.slice(...second), upper + 1),
    ...lines.slice(first[1], second[0]),
    ...renumbered(lines.slice(...first), upper + 2),
    ...lines.slice(second[1]),
  ].join("\n");
  focusNext = `#step-${from + by + 1}-${by < 0 ? "up" : "down"}`;
  changed();
}

function addStep() {
  const box = form.elements.body;
  const lines = box.value.trimEnd().split("\n");
  const numbered = lines.findLastIndex((line) => /^(#+ +(step +)?\d+|\d+[.)] )/i.test(line));
  const [start, stop] = outline().at(-1) ?? [numbered, lines.length];
  const [, before = "", number = 0] = lines[start]?.match(MARKER) ?? [];
  const title = "Name the step";
  const marker = `${before}${Number(number) + 1}. `;
  const step = before.includes("#") ? `\n${marker}${title}` : `${marker}**${title}.** `;
  const head = [...lines.slice(0, stop), start < 0 ? `\n## Steps\n\n${step}` : step].join("\n").trimStart();
  box.value = [head, ...lines.slice(stop)].join("\n");
  form.elements.playbook.checked = true;
  box.focus();
  box.setSelectionRange(head.lastIndexOf(title), head.lastIndexOf(title) + title.length);
  changed();
}

function addFile() {
  const total = form.elements["file-TOTAL_FORMS"];
  const list = form.querySelector("#skill-files");
  const row = form.querySelector("#skill-file").innerHTML.replaceAll("__prefix__", total.value++);
  list.insertAdjacentHTML("beforeend", row);
  list.lastElementChild.querySelector('[type="text"]').focus();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-add-step]")) addStep();
  if (button?.matches("[data-add-file]")) addFile();
  if (button?.matches("[data-move]")) {
    const step = button.closest("li");
    moveStep([...step.parentElement.children].indexOf(step), Number(button.dataset.move));
  }
});

preview.addEventListener("htmx:beforeRequest", () => (sent = form.elements.body.value));
preview.addEventListener("htmx:afterSettle", () => {
  outlined = sent;
  if (focusNext) preview.querySelector(focusNext)?.focus();
  focusNext = null;
});

form.addEventListener("input", () => (isUnsaved = true));
form.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.getResponseHeader("HX-Redirect")) isUnsaved = false;
});
form.addEventListener("htmx:afterSettle", () => {
  const trouble = form.querySelector('[role="alert"], [aria-invalid]');
  trouble?.scrollIntoView({ block: "center" });
  trouble?.focus();
  changed();
});
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
