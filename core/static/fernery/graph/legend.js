// The kinds of edge, and the least weight. The template says how each kind is drawn.
import { remember, state } from "./state.js";

export class Legend {
  kinds = new Map();
  counts = new Map();

  constructor(element, onChange) {
    for (const row of element.querySelectorAll("[data-kind]")) {
      const box = row.querySelector("input");
      const dash = row.querySelector("line").getAttribute("stroke-dasharray").split(" ").map(Number);
      this.kinds.set(row.dataset.kind, { row, box, dash, label: row.dataset.label, isDirected: "directed" in row.dataset });
      box.checked = !state.hide.includes(row.dataset.kind);
    }
    const weight = element.querySelector("[name=weight]");
    weight.value = Number(state.weight) || 0;
    const readWeight = () => {
      this.least = weight.valueAsNumber;
      element.querySelector("output").value = this.least.toFixed(2);
    };
    readWeight();
    element.open = matchMedia("(min-width: 1000px)").matches;
    element.addEventListener("input", ({ target }) => {
      readWeight();
      const hide = [...this.kinds].filter(([, { box }]) => !box.checked).map(([kind]) => kind);
      remember({ hide, weight: this.least || "" });
      onChange(target !== weight);
    });
  }

  shows = (edge) => edge.weight >= this.least && this.kinds.has(edge.kind) && !state.hide.includes(edge.kind);

  count(edges) {
    this.counts.clear();
    for (const { kind, weight } of edges) if (weight >= this.least) this.counts.set(kind, (this.counts.get(kind) ?? 0) + 1);
    for (const [kind, { row }] of this.kinds) {
      row.querySelector(".number").textContent = (this.counts.get(kind) ?? 0).toLocaleString("en");
      row.classList.toggle("absent", !this.counts.has(kind));
    }
  }
}
