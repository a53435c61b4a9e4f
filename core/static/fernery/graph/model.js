// The nodes and edges that have been read so far.
import { briefly } from "../map/owners.js";

const TELLING_WEIGHT = { similar: 0, entity: 0.25 };
const TELLING_CHARS = 36;

const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });
const moment = (text, otherwise) => (text ? Date.parse(text) : otherwise);

export class Graph {
  nodes = new Map();
  edges = new Map();

  /** Takes in a read, and gives the nodes that are new. */
  merge({ nodes, edges }) {
    const fresh = [];
    for (const given of nodes) {
      if (!this.nodes.has(given.id)) {
        fresh.push({ edges: [], opacity: 0 });
        this.nodes.set(given.id, fresh.at(-1));
      }
      const said = moment(given.at, 0);
      const words = (given.title || given.text).replace(/\s+/g, " ").trim();
      const caption = given.type === "episodic" && !given.title ? pastGreetings(words) : words;
      Object.assign(this.nodes.get(given.id), given, {
        label: given.owner ? `${given.owner}: ${words}` : words,
        caption: given.owner ? `${briefly(given.owner)}: ${caption}` : caption,
        said,
        starts: moment(given.valid_from, said),
        ends: moment(given.valid_until, Infinity),
      });
    }
    for (const edge of edges) this.#link(edge);
    this.#markMinor();
    return fresh;
  }

  #link({ source, target, kind, weight }) {
    const [a, b] = [this.nodes.get(source), this.nodes.get(target)];
    const key = edgeKey({ source, target, kind });
    if (!a || !b || this.edges.has(key)) return;
    // Edges between the same two nodes each bend their own way.
    const lane = a.edges.filter((edge) => across(edge, a) === b).length;
    const edge = { a, b, kind, weight, lane };
    this.edges.set(key, edge);
    a.edges.push(edge);
    b.edges.push(edge);
  }

  /** Similarity and names join nearly everything. Only a node's strongest give the graph its shape. */
  #markMinor() {
    for (const edge of this.edges.values()) edge.isMinor = edge.kind in TELLING_WEIGHT;
    for (const node of this.nodes.values()) {
      for (const [kind, least] of Object.entries(TELLING_WEIGHT)) {
        const [strongest] = node.edges.filter((edge) => edge.kind === kind && edge.a === node && edge.weight >= least).sort((p, q) => q.weight - p.weight);
        if (strongest) strongest.isMinor = false;
      }
    }
  }

  unlink(node) {
    for (const edge of node.edges) {
      const other = across(edge, node);
      other.edges = other.edges.filter((each) => each !== edge);
      this.edges.delete(edgeKey({ source: node.id, target: other.id, kind: edge.kind }));
    }
    node.edges = [];
  }

  clear() {
    this.nodes.clear();
    this.edges.clear();
  }

  /** Every time at which something was said, or began or ceased to hold, in order. */
  moments() {
    const times = [...this.nodes.values()].flatMap((node) => [node.said, node.starts, node.ends]);
    return [...new Set(times)].filter((time) => time <= Date.now()).sort((a, b) => a - b);
  }
}

/** A message often opens with a greeting, so its caption starts at its first long sentence. */
function pastGreetings(text) {
  const first = [...sentences.segment(text)].find(({ segment }) => segment.length >= TELLING_CHARS);
  return text.slice(first?.index);
}

export const edgeKey = ({ source, target, kind }) => [kind, ...[source, target].sort()].join();
export const across = (edge, node) => (edge.a === node ? edge.b : edge.a);

/** "held", "said" (but not true then) or "unsaid". A time of null is now. */
export function standing(node, time) {
  if (time === null) return node.status === "current" ? "held" : "said";
  if (node.starts <= time && time < node.ends) return "held";
  return node.said <= time ? "said" : "unsaid";
}
