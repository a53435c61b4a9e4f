// What is being looked at. It lives in the address, so a view can be reloaded or shared.
const TEXTS = ["space", "collection", "type", "tags", "weight", "q", "at", "node", "from", "to", "view"];
const LISTS = ["hide", "around"];

const given = new URLSearchParams(location.search);

export const state = Object.fromEntries([
  ...TEXTS.map((name) => [name, given.get(name) ?? ""]),
  ...LISTS.map((name) => [name, (given.get(name) ?? "").split(",").filter(Boolean)]),
]);

let saving = 0;

export function remember(changes) {
  Object.assign(state, changes);
  // Browsers refuse a page that rewrites its address on every move of a slider.
  saving ||= setTimeout(() => {
    saving = 0;
    const pairs = Object.entries(state).map(([name, value]) => [name, String(value)]);
    const query = String(new URLSearchParams(pairs.filter(([, value]) => value)));
    history.replaceState(null, "", location.pathname + (query && `?${query}`));
  }, 150);
}

export const filters = () => ({ space: state.space, collection: state.collection, type: state.type, tags: state.tags });
