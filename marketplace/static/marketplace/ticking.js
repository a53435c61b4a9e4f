// The page of impersonal marks: ticking a whole page, and leaving a topic with its collection.
const every = document.querySelector("[data-tick-all]");
const boxes = [...document.querySelectorAll("[name=ticked]")];

function tally() {
  const ticked = boxes.filter((box) => box.checked).length;
  every.checked = ticked === boxes.length;
  every.indeterminate = ticked > 0 && ticked < boxes.length;
}

if (every) {
  every.addEventListener("change", () => boxes.forEach((box) => (box.checked = every.checked)));
  for (const box of boxes) box.addEventListener("change", tally);
  tally();
}

const filter = document.querySelector("[data-filter]");
filter?.elements.collection.addEventListener("change", () => {
  if (filter.elements.topics) filter.elements.topics.value = "";
});
