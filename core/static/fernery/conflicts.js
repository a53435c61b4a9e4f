// The conflict inbox. A settled conflict stays where it is, so nothing moves under the next key.
const inbox = document.querySelector("[data-inbox]");
const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const CHOICES = { e: "earlier", l: "later", b: "both" };

const choices = [];
let sending = Promise.resolve();

// Keys come faster than replies, and an undo must not overtake what it undoes.
function send(row, keep) {
  const form = row.querySelector("form");
  const request = { source: form, target: form.querySelector("[data-verdict]"), values: { keep } };
  form.dataset.kept = keep;
  // A failure is shown by app.js.
  sending = sending.then(() => htmx.ajax("post", form.action, request)).catch(() => {});
}

function choose(row, keep, next = row) {
  // Until a conflict is settled, both of its facts are kept.
  choices.push({ row, before: row.querySelector("form").dataset.kept || "both" });
  send(row, keep);
  next.focus();
}

function undo(focused) {
  const last = choices.pop();
  const row = last?.row ?? focused?.querySelector("[data-undo]")?.closest(".conflict");
  if (!row) return;
  send(row, last?.before ?? "both");
  row.focus();
}

inbox?.addEventListener("submit", (event) => {
  event.preventDefault();
  choose(event.target.closest(".conflict"), event.submitter.value);
});

document.addEventListener("keydown", (event) => {
  if (!inbox || event.ctrlKey || event.metaKey || event.altKey) return;
  const row = event.target.closest(".conflict");
  if (event.key in STEPS) {
    const rows = [...inbox.children];
    const next = row ? rows[rows.indexOf(row) + STEPS[event.key]] : rows[0];
    if (next) event.preventDefault();
    next?.focus();
  } else if (event.repeat) {
    return; // A key held down must not settle the whole page.
  } else if (event.key in CHOICES && row) {
    choose(row, CHOICES[event.key], row.nextElementSibling ?? row);
  } else if (event.key === "u") {
    undo(row);
  }
});
