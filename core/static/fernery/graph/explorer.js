// What a person can do with the graph: load it, widen it, search it and trace a path through it.
import { closePanel, openPanel } from "../map/panel.js";
import { read } from "./api.js";
import { showCard } from "./card.js";
import { edgeKey } from "./model.js";
import { filters, remember, state } from "./state.js";

const WIDENINGS_KEPT = 20;

export class Explorer {
  /** Why the last read of the graph was cut short, if it was. */
  cutShort = "";
  #loads = 0;
  #lights = 0;

  constructor(scene, onChange) {
    Object.assign(this, { scene, graph: scene.graph, onChange });
  }

  /** Reads all that the address describes. An answer that a later read has overtaken is dropped. */
  async load() {
    const turn = ++this.#loads;
    const around = [...new Set([...state.around, state.node])].filter(Boolean).slice(-WIDENINGS_KEPT);
    const [whole, ...parts] = await Promise.all([read("overview", filters()), ...around.map((id) => read(`around/${id}`).catch(unlessMissing))]);
    if (turn !== this.#loads) return;
    this.graph.clear();
    this.scene.set({ selected: null, pointed: null, lit: null });
    this.#take(whole);
    parts.forEach((part, at) => {
      if (part && (state.around.includes(around[at]) || !this.graph.nodes.has(around[at]))) this.#take(part);
    });
    this.cutShort = whole.why ?? "";
    this.select(state.node);
    this.scene.fit(undefined, { atOnce: true });
    await this.light();
  }

  #take(part) {
    const fresh = this.graph.merge(part);
    if (fresh.length) this.scene.arrange(fresh);
    if (part.truncated) this.cutShort = part.why;
    this.onChange();
  }

  select(id) {
    const node = this.graph.nodes.get(id) ?? null;
    remember({ node: node?.id ?? "" });
    this.scene.set({ selected: node });
    if (node) {
      openPanel(node.id);
      this.scene.reveal(node);
    } else closePanel();
    this.onChange();
  }

  async expand(id) {
    const turn = this.#loads;
    const part = await read(`around/${id}`);
    if (turn !== this.#loads) return;
    remember({ around: [...new Set([...state.around, id])].slice(-WIDENINGS_KEPT) });
    this.#take(part);
    this.select(id);
    this.scene.fit(part.nodes.map((node) => this.graph.nodes.get(node.id)));
  }

  /** Reads a memory that was changed, without moving what is drawn. */
  async refresh(id) {
    const part = await read(`around/${id}`);
    if (this.graph.nodes.has(id)) this.graph.unlink(this.graph.nodes.get(id));
    this.#take({ nodes: part.nodes.filter((node) => this.graph.nodes.has(node.id)), edges: part.edges });
  }

  /** Lights the path or the search that the address describes. */
  async light() {
    const turn = ++this.#lights;
    const { from, to, q, hide } = state;
    const isPath = Boolean(from && to);
    let found = null;
    if (isPath) found = await read(`path/${from}/${to}`, { hide }).catch(unlessMissing);
    else if (q.trim()) found = await read("search", { q, ...filters() });
    if (turn !== this.#lights) return;
    this.scene.set({ lit: null });
    if (found && isPath) this.#lightPath(found);
    else if (found) this.#lightHits(found);
    else showCard(from && !to ? "Choose where the path ends" : "");
    this.onChange();
  }

  #lightPath(path) {
    if (!path.edges.length) return showCard(path.why ?? "");
    this.#take(path);
    const nodes = path.nodes.map(({ id }) => this.graph.nodes.get(id));
    const edges = path.edges.map((edge) => this.graph.edges.get(edgeKey(edge)));
    const steps = nodes.map((node, at) => {
      const kind = edges.find(({ a, b }) => [a, b].includes(node) && [a, b].includes(nodes[at - 1]))?.kind;
      return { ...node, kind, link: this.scene.legend.kinds.get(kind)?.label };
    });
    showCard(`A path of ${plural(nodes.length - 1, "step", "steps")}`, steps);
    this.scene.set({ lit: { nodes: new Set(nodes), edges: new Set(edges), isPath: true } });
    this.scene.fit(nodes);
  }

  #lightHits(found) {
    this.#take(found);
    const nodes = new Set(found.nodes.map(({ id }) => this.graph.nodes.get(id)));
    showCard(nodes.size ? plural(nodes.size, "match", "matches") : "Nothing matches.", [...nodes]);
    if (!nodes.size) return;
    const edges = [...this.graph.edges.values()].filter(({ a, b }) => nodes.has(a) && nodes.has(b));
    this.scene.set({ lit: { nodes, edges: new Set(edges) } });
    this.scene.fit();
  }
}

export const plural = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** An address can outlive a memory that it names. */
function unlessMissing(error) {
  if (!error.missing) throw error;
  return null;
}
