// Sends files one by one, and follows their jobs in the tray. Other scripts import `upload`.
// Events on the body: `jobs-changed` and `sources-changed` for lists to reload, and `job-ended`,
// whose detail is the entry.
const tray = document.querySelector("#tray");
const { sendTo, ask, token, mostBytes, user } = tray.dataset;

const POLL_MS = 1000;
const JOBS_AT_ONCE = 50;
const ROWS_OF_A_STATE = { failed: 1000, choose: 100, sending: 1, busy: 3, done: 3, cancelled: 3 };
const UNSENT = ["waiting", "sending"];
const STORED_AS = `fernery-uploads-${user}-${sendTo}`; // Each space has its own address.

// Jobs outlive the page that started them, so the tab remembers those that were not seen to end.
let entries = JSON.parse(sessionStorage.getItem(STORED_AS) ?? "[]");
let request = null;
let isFollowing = false;
const rows = new WeakMap();

const inState = (...states) => entries.filter(({ state }) => states.includes(state));
const announce = (name, detail) =>
  document.body.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));

/**
 * Queue files, each a File or `{ file, path }`. `fields` may hold collection, and keep, summarize,
 * private or bundle to switch those on. Resolves, once all are sent, to their entries: each has a
 * `name`, a `state`, a `line` that says how it is doing and, unless it was refused, a `job`.
 */
export function upload(files, fields = { keep: "on" }) {
  if (!inState(...UNSENT, "busy").length) entries = inState("failed", "choose");
  const sent = [...files].map((each) => {
    const file = each.file ?? each;
    const name = each.path || file.webkitRelativePath || file.name;
    return new Promise((resolve) => entries.push({ name, state: "waiting", file, fields, resolve }));
  });
  sendNext();
  return Promise.all(sent);
}

/** Show a failure that the server never saw. */
export function refuse(name, line) {
  entries.push({ name, state: "failed", line });
  draw();
}

async function sendNext() {
  const entry = entries.find(({ state }) => state === "waiting");
  if (request || !entry) return draw();
  request = new XMLHttpRequest();
  Object.assign(entry, { state: "sending", line: "Sending", share: 0 });
  draw();
  settle(entry, await send(entry));
  request = null;
  announce("jobs-changed");
  follow();
  sendNext();
}

function settle(entry, outcome) {
  entry.resolve(Object.assign(entry, { share: 0, file: null }, outcome));
}

function send(entry) {
  const failure = (line) => ({ state: "failed", line });
  if (entry.file.size > mostBytes) {
    return failure(`It is larger than ${mostBytes / 1024 ** 3} GB. Send it in parts.`);
  }
  const body = new FormData();
  for (const [name, value] of Object.entries(entry.fields)) if (value) body.set(name, value);
  body.set("path", entry.name);
  body.set("file", entry.file, entry.file.name);
  request.open("POST", sendTo);
  request.setRequestHeader("X-CSRFToken", token);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => {
    entry.share = loaded / total;
    entry.line = `Sending, ${Math.floor(100 * entry.share)}%`;
    draw();
  };
  return new Promise((resolve) => {
    request.onabort = () => resolve({ state: "cancelled", line: "Not sent." });
    request.onerror = () =>
      resolve(failure("It could not be sent. Check the file and the connection, then try again."));
    request.onload = ({ target: { response, status } }) => {
      if (response?.job) return resolve({ state: "busy", line: "Waiting", job: response.job });
      const otherwise =
        status === 200 || status === 403
          ? "Your session has ended. Reload the page and try again."
          : `The server answered with error ${status}. Try again.`;
      resolve(failure(response?.error?.message ?? response?.error ?? otherwise));
    };
    request.send(body);
  });
}

async function follow() {
  if (isFollowing) return;
  isFollowing = true;
  while (inState("busy").length) {
    await check(inState("busy").slice(0, JOBS_AT_ONCE));
    draw();
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  isFollowing = false;
}

async function check(asked) {
  let jobs;
  try {
    const reply = await fetch(`${ask}?${new URLSearchParams(asked.map(({ job }) => ["job", job]))}`);
    if (reply.redirected) return (entries = entries.filter(({ state }) => state !== "busy"));
    jobs = await reply.json();
  } catch {
    for (const entry of asked) entry.line = "The server is not answering. Trying again.";
    return;
  }
  for (const entry of asked) {
    Object.assign(entry, jobs[entry.job] ?? { state: "cancelled", line: "Its job was deleted." });
  }
  const ended = asked.filter(({ state }) => state !== "busy");
  for (const entry of ended) announce("job-ended", entry);
  if (ended.length) announce("sources-changed");
}

function draw() {
  const shown = Object.entries(ROWS_OF_A_STATE).flatMap(([state, most]) =>
    state === "busy" ? inState(state).slice(0, most) : inState(state).slice(-most),
  );
  const list = tray.querySelector("ol");
  const wanted = shown.map(row);
  // A row that is put back loses the focus.
  const isSame = (each, at) => each === list.children[at];
  if (wanted.length !== list.children.length || !wanted.every(isSame)) list.replaceChildren(...wanted);
  const isSending = inState(...UNSENT).length > 0;
  write(tray.querySelector("[role=status]"), summary());
  tray.querySelector("[data-stop]").hidden = !isSending;
  tray.querySelector("[data-close]").hidden = isSending;
  tray.hidden = !entries.length;
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function summary() {
  const counts = {
    "to go": inState(...UNSENT, "busy"),
    done: inState("done"),
    "to choose from": inState("choose"),
    failed: inState("failed"),
  };
  const said = Object.entries(counts).filter(([, each]) => each.length);
  return said.map(([what, each]) => `${each.length.toLocaleString("en")} ${what}`).join(", ") || "Stopped";
}

function row(entry) {
  if (!rows.has(entry)) {
    rows.set(entry, tray.querySelector("template").content.firstElementChild.cloneNode(true));
  }
  const item = rows.get(entry);
  const [bar, link] = [item.querySelector("progress"), item.querySelector("a")];
  item.dataset.state = entry.state;
  write(item.querySelector("strong"), entry.name);
  write(item.querySelector("span"), entry.line);
  Object.assign(bar, { value: entry.share ?? 0, ariaLabel: entry.name });
  bar.hidden = !["sending", "busy"].includes(entry.state);
  write(link, entry.label ?? "");
  Object.assign(link, { href: entry.link ?? "", hidden: !entry.link });
  return item;
}

tray.querySelector("[data-stop]").addEventListener("click", () => {
  for (const entry of inState("waiting")) settle(entry, { state: "cancelled", line: "Not sent." });
  request?.abort();
});

tray.querySelector("[data-close]").addEventListener("click", () => {
  entries = [];
  draw();
});

addEventListener("beforeunload", (event) => inState(...UNSENT).length && event.preventDefault());
addEventListener("pagehide", () => sessionStorage.setItem(STORED_AS, JSON.stringify(inState("busy"))));

follow();
