// The latest events, each once, however often the server sends it.
import { element, mark, one, piece, pieces, showAge } from "./dom.js";

const TARGETS_NAMED = 3;

export class Feed {
  /** By id: {event, row}. */
  #held = new Map();

  constructor(most) {
    this.most = most;
  }

  /** Newest first. Times are compared as text, since a Date would drop their microseconds. */
  get events() {
    return [...this.#held.values()]
      .map(({ event }) => event)
      .sort((a, b) => (b.at > a.at) - (b.at < a.at) || b.order - a.order);
  }

  /** Takes events in, and returns those that are news. With `whole`, any others are dropped. */
  take(events, { whole = false, quietly = false } = {}) {
    const news = events.filter(({ id, order }) => !quietly && this.#held.get(id)?.event.order !== order);
    const kept = new Set(events.map(({ id }) => id));
    for (const id of this.#held.keys()) if (whole && !kept.has(id)) this.#drop(id);
    for (const event of events) {
      this.#drop(event.id);
      this.#held.set(event.id, { event, row: rowOf(event, news.includes(event)) });
    }
    for (const { id } of this.events.sort((a, b) => b.order - a.order).slice(this.most)) this.#drop(id);
    this.#insertRows();
    return news;
  }

  #drop(id) {
    this.#held.get(id)?.row.remove();
    this.#held.delete(id);
  }

  /** Rows already in the list are left alone, so that a reader's place in it holds. */
  #insertRows() {
    let below = null;
    for (const { id } of this.events.reverse()) {
      const { row } = this.#held.get(id);
      if (!row.isConnected) one("[data-feed]").insertBefore(row, below);
      below = row;
    }
  }
}

const nameOf = ({ name, stranger }, suffix = "") =>
  element("bdi", { textContent: name + suffix, className: stranger ? "stranger" : "" });

function rowOf(event, fresh) {
  const row = mark(piece("feed-row"), event);
  const { caller, targets } = event;
  const named = targets.slice(0, TARGETS_NAMED);
  const parties = one(".parties", row);
  parties.append(nameOf(caller));
  if (named.length) parties.append(pieces("feed-arrow"), " ", ...named.map((party) => nameOf(party, party === named.at(-1) ? "" : ",")));
  if (targets.length > named.length) parties.append(`+${targets.length - named.length}`);
  row.classList.toggle("fresh", fresh);
  one("code", row).textContent = event.action;
  one(".fault", row).textContent = event.reason;
  if (!event.reason) one(".fault", row).remove();
  if (!event.reported) one(".told", row).remove();
  showAge(one("time", row), event.at);
  return row;
}
