// The turns on the page. Elements are kept and changed, so what the reader opened stays open.
import { drawCall, drawMemory, drawText, extendText, mould } from "./parts.js";

const SHOWN_OPEN = 3;
const time = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

class TurnView {
  element = mould("turn");
  #drawn = [];

  #one = (selector) => this.element.querySelector(selector);

  get text() {
    return this.turn.parts.filter((part) => part.kind === "text").map((part) => part.text).join("\n\n");
  }

  get spoken() {
    const blocks = [...this.element.querySelectorAll(".markdown")].map((each) => each.textContent);
    return [...blocks, this.turn.status === "stopped" ? "Stopped." : this.turn.notice].join(" ");
  }

  show(turn) {
    this.turn = turn;
    this.element.dataset.status = turn.status;
    this.#one(".said").textContent = turn.message ?? "Erased with the memory that it gave.";
    this.#one(".said").classList.toggle("faint", turn.message === null);
    while (this.#one(".parts").children.length > turn.parts.length) this.#one(".parts").lastChild.remove();
    turn.parts.forEach((part) => this.#draw(part));
    this.#frame();
  }

  setPart(part) {
    this.turn.parts[part.index] = part;
    this.#draw(part);
    this.#frame();
  }

  extend({ index, text, blocks }) {
    this.turn.parts[index].text += text;
    this.#drawn[index] = null;
    extendText(this.#one(".parts").children[index], blocks);
  }

  #draw(part) {
    const parts = this.#one(".parts");
    const state = JSON.stringify(part);
    const old = parts.children[part.index];
    if (old && this.#drawn[part.index] === state) return;
    this.#drawn[part.index] = state;
    const element = (part.kind === "text" ? drawText : drawCall)(part, old);
    if (!old) parts.append(element);
  }

  #frame() {
    const { status, notice, message, parts, created_at: created } = this.turn;
    const busy = status === "running" || status === "sending";
    this.#one(".reply").setAttribute("aria-busy", busy);
    this.#one(".working").hidden = !busy;
    this.#one("[data-failure]").hidden = !notice;
    this.#one("[data-failure] p").textContent = notice;
    this.#one("footer").hidden = busy;
    if (busy) return;
    this.#listMemories(parts.flatMap((part) => part.memories));
    this.#one("[data-copy-reply]").hidden = !this.text;
    this.#one("[data-again]").hidden = status === "done" || !message;
    this.#one("[data-stopped]").hidden = status !== "stopped";
    const at = new Date(created);
    const today = at.toDateString() === new Date().toDateString();
    Object.assign(this.#one("time"), { dateTime: created, textContent: (today ? time : dateAndTime).format(at) });
  }

  #listMemories(all) {
    const memories = [...new Map(all.map((memory) => [memory.id, memory])).values()];
    const used = this.#one(".used");
    if (used.hidden) used.open = memories.length <= SHOWN_OPEN;
    used.hidden = !memories.length;
    used.querySelector("span").textContent = `${memories.length} ${memories.length === 1 ? "memory" : "memories"} used`;
    used.querySelector("ol").replaceChildren(...memories.map(drawMemory));
  }
}

export class Thread {
  // By client id, which a message has before the server has numbered it.
  #views = new Map();

  constructor(list) {
    this.list = list;
  }

  #find = (test) => [...this.#views.values()].findLast(test);
  byId = (id) => this.#find((view) => view.turn.id === id);
  around = (element) => this.#find((view) => view.element.contains(element));

  get running() {
    return this.#find((view) => view.turn.status === "running");
  }

  show(turn) {
    if (!this.#views.has(turn.client_id)) this.#views.set(turn.client_id, new TurnView());
    const view = this.#views.get(turn.client_id);
    view.show(turn);
    if (!view.element.isConnected) {
      this.list.insertBefore(view.element, this.list.querySelector('[data-status="sending"]'));
    }
    return view;
  }

  remove(clientId) {
    this.#views.get(clientId)?.element.remove();
    this.#views.delete(clientId);
  }

  clear() {
    this.#views.clear();
    this.list.replaceChildren();
  }
}
