// The socket. Each time it opens, the server sends everything afresh, so nothing is lost meanwhile.
import { one, toast } from "./dom.js";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 10000;
const PING_MS = 25000;
const FINAL_CODES = [4401, 4403];
const STATES = { live: "Live", reconnecting: "Reconnecting…", ended: "Not live" };

function show(state) {
  Object.assign(one(".liveness"), { textContent: STATES[state] }).dataset.state = state;
}

export function listen(handlers, wait = FIRST_WAIT_MS) {
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/canvas`);
  let heard = true;
  let reason = "You are signed out. Sign in again.";

  function lost({ code } = {}) {
    clearInterval(pinging);
    socket.onclose = socket.onmessage = null;
    socket.close();
    show(FINAL_CODES.includes(code) ? "ended" : "reconnecting");
    if (FINAL_CODES.includes(code)) return toast(reason);
    setTimeout(() => listen(handlers, Math.min(wait * 2, LONGEST_WAIT_MS)), wait * (0.5 + Math.random()));
  }

  // A network that has gone closes nothing.
  const pinging = setInterval(() => {
    if (!heard) return lost();
    heard = false;
    if (socket.readyState === WebSocket.OPEN) socket.send('{"type": "ping"}');
  }, PING_MS);

  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    heard = true;
    if (frame.type === "error") reason = frame.message;
    handlers[frame.type]?.(frame);
    if (!frame.whole) return;
    wait = FIRST_WAIT_MS;
    show("live");
  };
}
