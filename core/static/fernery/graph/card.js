// The card under the legend, which lists a search's hits or the steps of a path.
const card = document.querySelector(".graph-card");
const row = card.querySelector("template").content.firstElementChild;

/** Each item is {id, type, label}, and a path's also has the `kind` and `link` that lead to it. */
export function showCard(heading, items = []) {
  card.hidden = !heading;
  card.querySelector("h2").textContent = heading;
  card.querySelector("ol").replaceChildren(...items.map(rowOf));
}

function rowOf({ id, type, label, kind, link }) {
  const item = row.cloneNode(true);
  const [step, button] = item.children;
  Object.assign(button.dataset, { id, type });
  button.firstElementChild.textContent = label;
  if (kind) Object.assign(step, { textContent: link, hidden: false }).dataset.kind = kind;
  return item;
}

export function onCard({ choose, close }) {
  card.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.dataset.id) choose(button.dataset.id);
    else if (button) close();
  });
}
