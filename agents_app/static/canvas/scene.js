// The cards and the arrows between them. An arrow runs as a question does: from grantee to owner.
import { element, mark, one, piece, showAge, svgPath } from "./dom.js";
import { HEIGHT, STRANGER_HEIGHT, WIDTH, boxOf, curve, holds } from "./geometry.js";
import { placeAgents, placeStranger } from "./layout.js";

const MOST_STRANGERS = 9;
const BEND = 26;
const TRAIL_BEND = 64;
const CROWDED = { x: 90, y: 26 };
const VERBS = { read: "reads", offer: "offers" };

/** The account itself has no card. */
export const nodeId = (party) => party.id ?? (party.stranger ? `stranger:${party.name}` : null);
const pairId = (from, to) => `${from}\n${to}`;

export class Scene {
  /** By id: {id, x, y, height, card}, and `agent` unless it is a stranger. */
  nodes = new Map();
  /** By pair: {from, to, grants, path, label}. */
  arrows = new Map();
  /** The node under the hand, which no news may move. */
  held = null;
  #trails = [];

  get agents() {
    return [...this.nodes.values()].filter((node) => node.agent);
  }

  get strangers() {
    return [...this.nodes.values()].filter((node) => !node.agent);
  }

  nodeOf = (target) => this.nodes.get(target.closest(".node")?.dataset.id);
  agentAt = (point) => this.agents.findLast((node) => holds(boxOf(node), point));

  showBoard({ agents, grants }) {
    const places = placeAgents(agents, grants);
    for (const node of this.agents) if (!places.has(node.id)) this.#remove(node);
    for (const agent of agents) {
      const node = this.nodes.get(agent.id) ?? this.#add(agent.id, "agent-card", HEIGHT);
      node.agent = agent;
      fillCard(node.card, agent);
      if (node !== this.held) Object.assign(node, places.get(agent.id));
    }
    this.#showGrants(grants.filter(({ owner, grantee }) => places.has(owner) && places.has(grantee)));
    this.draw();
  }

  /** `events` come newest first. Strangers, and the trails of reports, last as long as they do. */
  showTraffic(events) {
    const reports = events.filter((event) => event.reported);
    // A span that awaits its parent may yet turn out to be an agent's.
    const parties = reports.flatMap((event) => (event.provisional && !event.targets.length ? [] : [event.caller, ...event.targets]));
    const named = new Map(parties.filter((party) => party.stranger).map((party) => [nodeId(party), party.name]));
    const wanted = new Map([...named].slice(0, MOST_STRANGERS));
    for (const node of this.strangers) if (!wanted.has(node.id)) this.#remove(node);
    for (const [id, name] of wanted) {
      if (this.nodes.has(id)) continue;
      const { card } = this.#add(id, "stranger-card", STRANGER_HEIGHT);
      one(".node-name", card).textContent = card.ariaLabel = name;
    }
    const pairs = reports.flatMap(({ caller, targets }) => targets.map((target) => [nodeId(caller), nodeId(target)]));
    this.#trails = [...new Map(pairs.map((pair) => [pairId(...pair), pair])).values()];
    this.#placeStrangers();
    for (const node of this.agents) fillFoot(node.card, events.find((event) => event.caller.id === node.id));
    this.draw();
  }

  /** The way from one node to another. A report keeps clear of the arrow, which only real calls travel. */
  route(from, to, reported = false) {
    const [along, against] = [pairId(from.id, to.id), pairId(to.id, from.id)].map((id) => this.arrows.has(id));
    if (reported) return curve(from, to, along || against ? TRAIL_BEND : 0);
    return curve(from, to, against ? BEND : 0);
  }

  draw() {
    for (const { x, y, height, card } of this.nodes.values()) card.style.translate = `${x - WIDTH / 2}px ${y - height / 2}px`;
    const taken = [];
    const isFree = (spot) => taken.every(({ x, y }) => Math.abs(x - spot.x) > CROWDED.x || Math.abs(y - spot.y) > CROWDED.y);
    for (const { from, to, path, label } of this.arrows.values()) {
      const route = this.route(from, to);
      const spot = [0.5, 0.28, 0.72].map(route.along).find(isFree) ?? route.along(0.5);
      taken.push(spot);
      path.setAttribute("d", route.path);
      label.style.translate = `${spot.x}px ${spot.y}px`;
    }
    const trails = this.#trails.map((pair) => pair.map((id) => this.nodes.get(id))).filter(([from, to]) => from && to);
    one("[data-trails]").replaceChildren(...trails.map(([from, to]) => svgPath({ d: this.route(from, to, true).path })));
  }

  #placeStrangers() {
    const settled = this.strangers.filter((node) => node.moved);
    for (const node of this.strangers.filter((each) => !each.moved)) {
      const met = this.#trails.filter((pair) => pair.includes(node.id)).flat();
      const partner = this.agents.find(({ id }) => met.includes(id));
      settled.push(Object.assign(node, placeStranger(this.agents, settled, partner)));
    }
  }

  #add(id, template, height) {
    const card = piece(template);
    card.dataset.id = id;
    one("[data-cards]").append(card);
    return this.nodes.set(id, { id, x: 0, y: 0, height, card }).get(id);
  }

  #remove(node) {
    node.card.remove();
    this.nodes.delete(node.id);
  }

  #showGrants(grants) {
    const pairs = Map.groupBy(grants, ({ grantee, owner }) => pairId(grantee, owner));
    for (const [id, { path, label }] of this.arrows) {
      if (pairs.has(id)) continue;
      path.remove();
      label.remove();
      this.arrows.delete(id);
    }
    for (const [id, held] of pairs) {
      const arrow = Object.assign(this.arrows.get(id) ?? this.#addArrow(id, held[0]), { grants: held });
      const verbs = Object.keys(VERBS).filter((name) => held.some((grant) => grant.permission === name));
      const says = verbs.map((name) => VERBS[name]).join(", ");
      const scope = held.every(({ collection }) => collection && collection === held[0].collection) ? ` · ${held[0].collection}` : "";
      arrow.label.textContent = says + scope;
      arrow.label.ariaLabel = `Grant: ${arrow.from.agent.name} ${says} ${arrow.to.agent.name}`;
      arrow.label.toggleAttribute("data-expires", held.every((grant) => grant.expires_at));
    }
  }

  #addArrow(id, { grantee, owner }) {
    const path = one("[data-arrows]").appendChild(svgPath({ "marker-end": "url(#tip)" }));
    const label = one("[data-labels]").appendChild(element("button", { className: "arrow-label", title: "See or revoke" }));
    label.dataset.pair = id;
    return this.arrows.set(id, { id, from: this.nodes.get(grantee), to: this.nodes.get(owner), path, label }).get(id);
  }
}

function fillCard(card, agent) {
  card.ariaLabel = agent.name;
  card.classList.toggle("paused", agent.paused);
  Object.assign(one(".node-name", card), { textContent: agent.name, title: agent.name, href: agent.url });
  Object.assign(one("[data-chat]", card), { href: agent.chat_url, ariaLabel: `Chat with ${agent.name}` });
  one("[data-paused]", card).hidden = !agent.paused;
  one(".node-role", card).textContent = agent.role;
  one(".port", card).ariaLabel = `New grant for ${agent.name}`;
  const servers = agent.servers.join(", ");
  Object.assign(one(".node-servers", card), { hidden: !servers, title: `MCP servers: ${servers}` });
  one("[data-servers]", card).textContent = servers;
}

function fillFoot(card, event) {
  const foot = one("footer", card);
  one("code", foot).textContent = event?.action ?? "No recent calls";
  one("time", foot).hidden = !event;
  foot.title = event?.reported ? "Reported" : "";
  if (event) {
    showAge(one("time", mark(foot, event)), event.at);
  } else {
    foot.removeAttribute("data-outcome");
    foot.removeAttribute("data-reported");
  }
}
