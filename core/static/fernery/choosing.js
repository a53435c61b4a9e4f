// The conversations of a chat export. All can be filtered and chosen; only a screenful is drawn.
const ROWS_AT_ONCE = 100;

const card = document.querySelector("#choosing");
const one = (selector) => card.querySelector(selector);
const [list, filter, rest, form] = ["ol", "[type=search]", "[data-rest]", "form"].map(one);

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const number = (count) => count.toLocaleString("en");
const counted = (count, one, many) => `${number(count)} ${count === 1 ? one : many}`;
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

const conversations = JSON.parse(document.querySelector("#conversations").textContent);
for (const each of conversations) {
  each.isChosen = true;
  each.words = fold([each.title, each.sample, ...each.authors].join(" "));
}
const newestFirst = conversations.toSorted((a, b) => Date.parse(b.last_at ?? 0) - Date.parse(a.last_at ?? 0));
let matching = newestFirst;

function row(conversation) {
  const { title, sample, memories, authors, first_at, last_at } = conversation;
  const item = one("template").content.cloneNode(true);
  const dates = new Set([first_at, last_at].filter(Boolean).map((at) => days.format(new Date(at))));
  const facts = [counted(memories, "memory", "memories"), [...dates].join(" to "), authors.join(", ")];
  item.querySelector("strong").textContent = title || "Untitled";
  item.querySelector(".clamp").textContent = sample;
  item.querySelector(".hint").textContent = facts.filter(Boolean).join(" · ");
  const box = item.querySelector("input");
  box.checked = conversation.isChosen;
  box.addEventListener("change", () => {
    conversation.isChosen = box.checked;
    tally();
  });
  return item;
}

function draw(count) {
  list.append(...matching.slice(list.children.length, count).map(row));
  const left = matching.length - list.children.length;
  rest.hidden = !left && matching.length > 0;
  rest.querySelector("span").textContent = left ? `${number(left)} more` : "No conversation fits.";
  rest.querySelector("button").hidden = !left;
}

function tally() {
  const chosen = conversations.filter(({ isChosen }) => isChosen);
  const memories = chosen.reduce((sum, each) => sum + each.memories, 0);
  const all = counted(conversations.length, "conversation", "conversations");
  one("output").textContent = `${number(chosen.length)} of ${all}, ${counted(memories, "memory", "memories")}`;
  one("[data-load]").disabled = !chosen.length;
  form.elements.chosen.value = conversations.map(({ isChosen }) => Number(isChosen)).join("");
}

function redraw() {
  const words = fold(filter.value).split(/\s+/).filter(Boolean);
  matching = newestFirst.filter((each) => words.every((word) => each.words.includes(word)));
  one('[data-mark="1"]').textContent = words.length ? `Select these ${number(matching.length)}` : "Select all";
  one('[data-mark="0"]').textContent = words.length ? "Leave these out" : "Select none";
  list.replaceChildren();
  draw(ROWS_AT_ONCE);
  tally();
}

for (const button of card.querySelectorAll("[data-mark]")) {
  button.addEventListener("click", () => {
    for (const each of matching) each.isChosen = button.dataset.mark === "1";
    redraw();
  });
}
filter.addEventListener("input", redraw);
rest.querySelector("button").addEventListener("click", () => draw(list.children.length + ROWS_AT_ONCE));
redraw();
