// Chat: keeps the thread in step with the socket, and a message safe until the server has it.
import * as frame from "./frame.js";
import { Link } from "./link.js";
import { Thread } from "./thread.js";

const { one } = frame;
const { agent, home } = document.querySelector(".chat").dataset;
const input = one("textarea");
const thread = new Thread(one(".thread"));
const REFUSALS = [4401, 4403, 4404];
const QUIET_RECONNECT_MS = 1500;

let conversation = null;
let outgoing = null; // {text, client_id}, until its turn is seen
let state = "connecting"; // then "opening", "ready" or "refused"
let posted = false;
let stopping = false;
let lateTimer;

// Unsent text, kept for this tab alone

const storageKey = () => `fernery.chat.${agent}.${conversation}`;

function storage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // Switched off, or full.
  }
}

function refresh() {
  const busy = Boolean(thread.running);
  if (!busy && document.activeElement === one("[data-stop]")) input.focus();
  one("[data-stop]").hidden = !busy;
  one("[data-send]").hidden = busy;
  one("[data-send]").disabled = !input.value.trim() || Boolean(outgoing) || state === "refused";
  const unsent = JSON.stringify({ draft: input.value, outgoing });
  storage((kept) => (input.value || outgoing ? kept.setItem(storageKey(), unsent) : kept.removeItem(storageKey())));
}

function moveTo(id) {
  if (id === conversation) return;
  storage((kept) => kept.removeItem(storageKey()));
  conversation = id;
  history.replaceState(null, "", id ? frame.addressOf(id) : home);
}

// Sending

function queue(message) {
  outgoing = message;
  thread.show({ client_id: message.client_id, message: message.text, status: "sending", parts: [] });
  frame.toLatest();
}

function say(text) {
  if (!text || outgoing || thread.running || state === "refused") return false;
  const most = Number(input.dataset.most);
  if ([...text].length > most) {
    frame.showProblem(`A message may hold ${most.toLocaleString("en")} characters. Send it in parts.`);
    return false;
  }
  frame.showProblem("");
  queue({ text, client_id: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  link.wake();
  flush();
  return true;
}

// Safe to repeat on a new socket: the server knows a message by its client id.
function flush() {
  if (state !== "ready") return;
  if (stopping && thread.running) link.send({ type: "stop" });
  stopping = false;
  if (!outgoing || posted) return;
  if (conversation) posted = true;
  else state = "opening";
  link.send(conversation ? { type: "say", ...outgoing } : { type: "start" });
}

function takeBack() {
  if (!outgoing) return;
  input.value = [outgoing.text, input.value].filter(Boolean).join("\n");
  thread.remove(outgoing.client_id);
  outgoing = null;
  posted = false;
}

function stop() {
  stopping = true;
  flush();
}

// Receiving

function showTurn(turn) {
  const wasRunning = thread.running?.turn.id === turn.id;
  const view = thread.show(turn);
  if (turn.client_id === outgoing?.client_id) [outgoing, posted] = [null, false];
  if (turn.number === 1) frame.listCurrent((turn.message ?? "Untitled").slice(0, 80));
  if (wasRunning && turn.status !== "running") frame.announce(view.spoken);
}

function forget() {
  takeBack();
  thread.clear();
  frame.unlistCurrent();
  moveTo(null);
  one(".chat-welcome").hidden = false;
  frame.showProblem("This conversation was deleted.");
  state = "ready";
}

const handlers = {
  ready() {
    clearTimeout(lateTimer);
    lateTimer = undefined;
    frame.showLink("");
    if (state === "refused") frame.showProblem("");
    state = conversation ? "opening" : "ready";
    if (conversation) link.send({ type: "open", conversation });
    flush();
  },
  conversation({ id, turns }) {
    moveTo(id);
    turns.forEach(showTurn);
    state = "ready";
    flush();
  },
  turn: ({ turn }) => showTurn(turn),
  part: ({ turn, part }) => thread.byId(turn).setPart(part),
  delta: (delta) => thread.byId(delta.turn).extend(delta),
  deleted: forget,
  error({ code, message, closing }) {
    if (closing && !["unauthenticated", "forbidden", "not_found"].includes(code)) return;
    if (!closing && conversation && code === "not_found") return forget();
    if (state === "opening") state = "ready";
    takeBack();
    frame.showProblem(message);
  },
};

const link = new Link(`/ws/chat/${agent}?html=1`, {
  received(message) {
    handlers[message.type]?.(message);
    if (message.type !== "delta") refresh();
    frame.keepUp();
  },
  dropped(code) {
    posted = false;
    if (REFUSALS.includes(code)) state = "refused";
    else if (state !== "refused") state = "connecting";
    if (state === "refused") frame.showLink("");
    else lateTimer ??= setTimeout(() => state === "refused" || frame.showLink("Reconnecting…"), QUIET_RECONNECT_MS);
    refresh();
  },
});

// The person

input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (say(input.value.trim())) input.value = "";
  input.focus();
  refresh();
});
input.addEventListener("input", refresh);
input.addEventListener("keydown", (event) => {
  // 229: Safari's Enter that ends a composition.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  event.stopPropagation();
  input.form.requestSubmit();
});

document.querySelector(".chat").addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing || !thread.running) return;
  if (event.target.closest("details[open]") || document.querySelector(":popover-open")) return;
  event.stopPropagation();
  stop();
});

document.querySelector(".chat").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.matches("[data-stop]")) stop();
  if (button.matches("[data-copy-reply]")) frame.copyReply(button, thread.around(button));
  if (button.matches("[data-again]")) say(thread.around(button).turn.message);
  if (button.dataset.starter) {
    input.value = button.dataset.starter + input.value;
    input.focus();
  }
  refresh();
});

const given = JSON.parse(document.getElementById("conversation").textContent);
conversation = given?.id ?? null;
const unsent = storage((kept) => JSON.parse(kept.getItem(storageKey())));
input.value ||= unsent?.draft ?? "";
given?.turns.forEach(showTurn);
const lost = unsent?.outgoing;
if (lost && !given?.turns.some((turn) => turn.client_id === lost.client_id)) queue(lost);
refresh();
frame.toLatest();
