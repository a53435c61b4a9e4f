// The map as an ARIA tree, for screen readers and the keyboard. It lists what the canvas shows.
import { boxOf } from "./layout.js";
import { ancestors, counted, isBranch } from "./tree.js";

export class Mirror {
  #items = new Map();

  /** `on` has move, expand, fold, open and select, each given a node; focused(); and inTurn(act). */
  constructor(element, on) {
    Object.assign(this, { element, on, nodes: [] });
    // Before app.js, which has its own use for the arrows.
    document.addEventListener("keydown", (event) => this.#press(event), { capture: true });
    element.addEventListener("click", ({ target }) => {
      const node = this.nodes.find((each) => this.#items.get(each) === target);
      if (node) on.inTurn(() => on.open(node));
    });
  }

  show(nodes, { focused, selected, hits }) {
    this.nodes = nodes;
    this.#items = new Map(nodes.map((node) => [node, this.#items.get(node) ?? document.createElement("div")]));
    for (const [node, item] of this.#items) {
      const siblings = node.parent?.shown ?? [node];
      const notes = [
        node.kind !== "memory" && node.kind !== "more" && counted(node.size),
        node.pinned && "pinned",
        hits?.includes(node) && `match ${hits.indexOf(node) + 1}`,
      ];
      Object.assign(item, {
        id: `node-${node.id}`,
        role: "treeitem",
        textContent: [node.label, ...notes.filter(Boolean)].join(", "),
        ariaLevel: ancestors(node).length + 1,
        ariaSetSize: siblings.length,
        ariaPosInSet: siblings.indexOf(node) + 1,
        ariaExpanded: isBranch(node) ? node.shown.length > 0 : null,
        ariaSelected: node.kind === "topic" ? selected.has(node.id) : null,
      });
      item.dataset.kind = node.kind;
    }
    const [wanted, { children }] = [[...this.#items.values()], this.element];
    if (wanted.length !== children.length || wanted.some((item, at) => item !== children[at])) {
      this.element.replaceChildren(...wanted);
    }
    this.element.setAttribute("aria-activedescendant", `node-${(focused ?? nodes[0]).id}`);
  }

  /** Lays each item over its node. */
  place(camera) {
    for (const [node, { style }] of this.#items) {
      const { left, top, right, bottom } = boxOf(node);
      const { x, y } = camera.toScreen({ x: left, y: top });
      const sides = { left: x, top: y, width: (right - left) * camera.zoom, height: (bottom - top) * camera.zoom };
      for (const [name, pixels] of Object.entries(sides)) style[name] = `${pixels}px`;
    }
  }

  #press(event) {
    const { on } = this;
    const isOurs = event.target === this.element || event.target === document.body;
    if (!isOurs || !this.nodes.length || event.ctrlKey || event.metaKey || event.altKey) return;
    const next = (node, step) => this.nodes[this.nodes.indexOf(node) + step] ?? node;
    const act = {
      ArrowDown: (node) => on.move(next(node, 1)),
      ArrowUp: (node) => on.move(next(node, -1)),
      ArrowRight: (node) => (isBranch(node) && !node.shown.length ? on.expand(node) : on.move(node.shown[0] ?? node)),
      ArrowLeft: (node) => (node.open && node.parent && node.shown.length ? on.fold(node) : on.move(node.parent ?? node)),
      Home: () => on.move(this.nodes[0]),
      End: () => on.move(this.nodes.at(-1)),
      Enter: on.open,
      " ": on.select,
    }[event.key];
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    this.element.focus({ preventScroll: true });
    // It acts on the node that has the focus once the keys before it are done.
    on.inTurn(() => act(on.focused() ?? this.nodes[0]));
  }
}
