// Dropping and choosing files. Pages opt in with data attributes.
import { refuse, upload } from "./uploads.js";

// Choosing

const isHidden = (path) => path.split("/").slice(1).some((name) => /^(\.|__MACOSX$|Thumbs\.db$)/.test(name));

function fieldsOf(form) {
  if (!form) return { keep: "on" };
  return Object.fromEntries([...new FormData(form)].filter(([name]) => name !== "file"));
}

document.addEventListener("change", ({ target }) => {
  if (!target.files?.length) return;
  if (target.matches("[data-submit]")) target.form.requestSubmit();
  if (!target.matches("[data-upload]")) return;
  const files = [...target.files].filter((file) => !isHidden(file.webkitRelativePath));
  upload(files, { ...fieldsOf(target.form), bundle: target.matches("[data-bundle]") });
  target.value = ""; // Or choosing the same file again would be no change.
});

// Enter in an option's field must not reload the page.
document.addEventListener("submit", (event) => {
  if (event.target.querySelector("[data-upload]")) event.preventDefault();
});

// Dropping. A page that takes a drop for itself calls preventDefault on it first.

const dropTarget = document.querySelector("#drop-target");
let depth = 0;
let isFromThisPage = false;

const bringsFiles = (event) => !isFromThisPage && event.dataTransfer?.types.includes("Files");

function hover(to) {
  depth = Math.max(to, 0);
  dropTarget.hidden = !depth;
}

async function* filesIn(entry) {
  const path = entry.fullPath.slice(1);
  if (isHidden(path)) return;
  try {
    if (entry.isFile) return yield { path, file: await new Promise((...ends) => entry.file(...ends)) };
    // A reader gives a folder's entries a batch at a time.
    const reader = entry.createReader();
    for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      for (const inner of batch) yield* filesIn(inner);
    }
  } catch {
    refuse(path, "The browser could not open it. Check that you may read it.");
  }
}

async function take(items) {
  // The items can be read only until the first await.
  const dropped = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const files = [];
  for (const [entry, file] of dropped) {
    const before = files.length;
    for await (const each of entry?.isDirectory ? filesIn(entry) : [file]) files.push(each);
    if (files.length === before) refuse(entry.name, "This folder holds no files.");
  }
  upload(files, fieldsOf(document.querySelector("[data-drop-options]")));
}

addEventListener("dragstart", () => (isFromThisPage = true));
addEventListener("dragend", () => (isFromThisPage = false));
addEventListener("dragenter", (event) => bringsFiles(event) && hover(depth + 1));
addEventListener("dragleave", (event) => bringsFiles(event) && hover(depth - 1));
addEventListener("dragover", (event) => bringsFiles(event) && event.preventDefault());
addEventListener("drop", (event) => {
  hover(0);
  if (!bringsFiles(event) || event.defaultPrevented) return;
  event.preventDefault();
  take(event.dataTransfer.items);
});
