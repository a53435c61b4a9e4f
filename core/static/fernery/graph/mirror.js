// The graph as a list box, for the keyboard and for screen readers. Each option lies over its node.
const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TURN_PIXELS = 40;
const TYPES = { semantic: "Fact", episodic: "Event", procedural: "Rule" };

export class Mirror {
  #options = new Map();
  #cursor = null;

  /** `on` has choose(node), expand(node) and trace(node). */
  constructor(list, scene, on) {
    Object.assign(this, { list, scene, on });
    list.addEventListener("focus", () => this.#point(scene.selected ?? this.#cursor ?? this.#options.keys().next().value));
    list.addEventListener("blur", () => scene.set({ pointed: null }));
    list.addEventListener("keydown", (event) => this.#press(event));
    list.addEventListener("click", ({ target }) => on.choose(scene.graph.nodes.get(target.dataset.id)));
  }

  update() {
    const { scene } = this;
    const nodes = scene.nodes.filter((node) => scene.stands(node) !== "unsaid").sort((a, b) => a.said - b.said);
    this.#options = new Map(nodes.map((node) => [node, this.#option(node)]));
    this.list.replaceChildren(...this.#options.values());
    this.list.hidden = !nodes.length;
    if (!this.#options.has(this.#cursor)) this.#cursor = null;
  }

  place() {
    for (const [{ x, y }, option] of this.#options) option.style.translate = `${x}px ${y}px`;
  }

  #option(node) {
    const { scene } = this;
    const option = this.#options.get(node) ?? document.createElement("li");
    const links = Map.groupBy(scene.edgesOf(node), (edge) => scene.legend.kinds.get(edge.kind).label);
    const notes = [
      TYPES[node.type],
      scene.stands(node) === "said" && "does not hold",
      node.pinned && "pinned",
      scene.lit?.nodes.has(node) && (scene.lit.isPath ? "on the path" : "a match"),
      ...[...links].map(([label, edges]) => `${label}: ${edges.length}`),
    ];
    option.dataset.id = node.id;
    const textContent = `${node.label} (${notes.filter(Boolean).join(", ")})`;
    return Object.assign(option, { id: `node-${node.id}`, role: "option", ariaSelected: node === scene.selected, textContent });
  }

  #point(node) {
    if (!this.#options.has(node)) return;
    this.#cursor = node;
    this.list.setAttribute("aria-activedescendant", this.#options.get(node).id);
    this.scene.set({ pointed: node });
    this.scene.reveal(node);
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { key } = event;
    const nodes = [...this.#options.keys()];
    const node = this.#cursor ?? nodes[0];
    const at = nodes.indexOf(node);
    const steps = { Home: 0, End: nodes.length - 1, PageUp: at - 1, PageDown: at + 1 };
    const act = { Enter: this.on.expand, " ": this.on.choose, p: this.on.trace }[key];
    if (key in WAYS && event.shiftKey && this.scene.deep) {
      this.scene.orbit.turn(...WAYS[key].map((way) => way * TURN_PIXELS));
      this.scene.stage.redraw();
    } else if (key in WAYS) this.#point(nearest(node, nodes, WAYS[key]));
    else if (key in steps) this.#point(nodes[steps[key]]);
    else if (act) act(node);
    else return;
    event.preventDefault();
  }
}

/** The nearest node that way, where straying sideways counts double. */
function nearest(from, nodes, [wayX, wayY]) {
  let [best, least] = [null, Infinity];
  for (const node of nodes) {
    const [dx, dy] = [node.x - from.x, node.y - from.y];
    const ahead = dx * wayX + dy * wayY;
    const cost = ahead + 2 * Math.abs(dx * wayY - dy * wayX);
    if (ahead > 0 && cost < least) [best, least] = [node, cost];
  }
  return best;
}
