// A socket that comes back by itself, and notices when it has died without a word.
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 8000;
const ANSWER_MS = 15000;
const PING_MS = 25000;

export class Link {
  #socket = null;
  #wait = FIRST_WAIT_MS;
  #retry;
  #deadline;

  // `dropped` is given the close code.
  constructor(path, { received, dropped }) {
    Object.assign(this, { path, received, dropped });
    this.#connect();
    setInterval(() => document.hidden || this.send({ type: "ping" }), PING_MS);
    for (const name of ["online", "focus"]) addEventListener(name, () => this.wake());
  }

  wake() {
    if (!this.#socket) this.#connect();
  }

  send(frame) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify(frame));
    this.#expectAnswer();
  }

  #expectAnswer() {
    this.#deadline ??= setTimeout(() => this.#drop(1006), ANSWER_MS);
  }

  #answered() {
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
  }

  #connect() {
    clearTimeout(this.#retry);
    this.#socket = new WebSocket(location.origin.replace("http", "ws") + this.path);
    this.#expectAnswer();
    this.#socket.onclose = ({ code }) => this.#drop(code);
    this.#socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      this.#answered();
      if (frame.type === "conversation" || frame.type === "pong") this.#wait = FIRST_WAIT_MS;
      this.received(frame);
    };
  }

  #drop(code) {
    this.#answered();
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#socket = null;
    // At random, so that a restarted server is not met by every page at once.
    this.#retry = setTimeout(() => this.#connect(), this.#wait * (0.5 + Math.random()));
    this.#wait = Math.min(this.#wait * 2, LONGEST_WAIT_MS);
    this.dropped(code);
  }
}
