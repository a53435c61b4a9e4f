// The part of the topic tree that has been read, and which of it is on show.
//
// A node is {id, kind, label, size, type, owner, parent, children}. `children` is what the server
// listed, a page at a time; `grafts` are children known only from a trail that leads through them.
import { briefly } from "./owners.js";

export class Refusal extends Error {}

export class Tree {
  nodes = new Map();
  root = null;
  pending = 0;
  /** The hits of the search, best first, or null when there is no search. */
  hits = null;
  /** The hits, and all that leads to them. */
  lit = new Set();

  constructor(url, collection, mayNest) {
    this.url = url;
    this.collection = collection;
    this.mayNest = mayNest;
  }

  async #get(path, query = {}) {
    const given = Object.entries({ collection: this.collection, ...query }).filter(([, value]) => value);
    const reply = await fetch(`${this.url}${path}/?${new URLSearchParams(given)}`).catch(() => {
      throw new Refusal("The server cannot be reached. Check that it is running, then try again.");
    });
    if (reply.redirected) throw new Refusal("Your session has ended. Reload the page to sign in.");
    const data = await reply.json().catch(() => ({}));
    if (reply.ok) return data;
    const message = data.error?.message ?? data.error ?? `The server answered with error ${reply.status}.`;
    throw Object.assign(new Refusal(message), { status: reply.status });
  }

  /** A node stays the same object from read to read, so it moves and does not reappear. */
  #adopt({ children, cursor, ...fields }, parent) {
    const node = this.nodes.get(fields.id) ?? { children: [], grafts: [], open: Boolean(children) };
    this.nodes.set(fields.id, Object.assign(node, fields, { parent }));
    // What is shared is named after its owner where its branch begins.
    if (fields.owner && !parent?.owner) node.label = `${briefly(fields.owner)}: ${fields.label}`;
    node.type = node.kind === "type" ? node.id : parent?.type;
    if (children) this.#list(node, { children, cursor });
    return node;
  }

  #list(node, { children, cursor }, earlier = []) {
    const listed = [...earlier, ...children.map((child) => this.#adopt(child, node))];
    Object.assign(node, { children: [...new Set(listed)], cursor, isRead: true });
  }

  /** Reads the first sight, and again whatever else is open. */
  async read() {
    const lengths = new Map([...this.nodes.values()].map((node) => [node, node.children.length]));
    const { pending, ...root } = await this.#get("top");
    for (const node of this.nodes.values()) node.isRead = false;
    this.root = this.#adopt(root, null);
    this.pending = pending;
    const follow = async (node) => {
      if (!node.open) return;
      await this.expand(node);
      while (node.cursor && node.children.length < lengths.get(node)) await this.readMore(node);
      await Promise.all(node.children.map(follow));
    };
    await follow(this.root);
  }

  /** Whether the worker has placed anything since the last read. */
  async hasGrown() {
    const { pending, size } = await this.#get("top");
    return pending !== this.pending || size !== this.root.size;
  }

  async expand(node) {
    if (!node.isRead) this.#list(node, await this.#get(`branch/${node.id}`));
    node.open = true;
  }

  async readMore(node) {
    if (!node.open || !node.cursor) return this.expand(node);
    this.#list(node, await this.#get(`branch/${node.id}`, { cursor: node.cursor }), node.children);
  }

  #graft(trail) {
    return trail.reduce((parent, step) => {
      const node = this.#adopt(step, parent);
      if (parent && !parent.grafts.includes(node)) parent.grafts.push(node);
      return node;
    }, null);
  }

  /** Opens the way to a node, wherever it is now. Null if it is gone. */
  async reach(id) {
    try {
      const node = this.#graft((await this.#get(`trail/${encodeURIComponent(id)}`)).trail);
      await Promise.all(ancestors(node).map((each) => this.expand(each)));
      return node;
    } catch (error) {
      if (error.status === 404) return null;
      throw error;
    }
  }

  async search(query) {
    const trails = query ? (await this.#get("search", { q: query })).trails : null;
    for (const node of this.nodes.values()) node.grafts = [];
    this.hits = trails?.map((trail) => this.#graft(trail)) ?? null;
    this.lit = new Set(this.hits?.flatMap((hit) => [hit, ...ancestors(hit)]));
  }

  /** What hangs from a node. A closed one still shows the way to a hit, and a stub for the rest. */
  below(node) {
    const known = [...new Set([...node.children, ...node.grafts])].filter((child) => child.parent === node);
    const shown = node.open ? known : known.filter((child) => this.lit.has(child));
    const rest = node.size - shown.reduce((sum, child) => sum + child.size, 0);
    if (!shown.length || rest <= 0 || (node.open && !node.cursor)) return shown;
    node.stub ??= { id: `${node.id}-more`, kind: "more", parent: node, size: 0, children: [], grafts: [] };
    return [...shown, Object.assign(node.stub, { type: node.type, label: `${count(rest)} more` })];
  }

  /** Whether a node may go inside a memory, or take one in. */
  nests(node) {
    return this.mayNest && node.kind === "memory" && !node.owner;
  }

  /** Every node on show, in reading order. Each is given `shown`, its children on show. */
  visible(node = this.root) {
    node.shown = this.below(node);
    return [node, ...node.shown.flatMap((child) => this.visible(child))];
  }
}

export const ancestors = (node) => (node.parent ? [node.parent, ...ancestors(node.parent)] : []);
export const isBranch = (node) => node.kind !== "memory" && node.size > 0;
export const count = (number) => number.toLocaleString("en");
export const counted = (number, one = "memory", many = "memories") => `${count(number)} ${number === 1 ? one : many}`;
