// The dialogs that make a grant, and that list and revoke those of one arrow.
import { one, piece, post } from "./dom.js";

const PERMISSIONS = { read: "May read", offer: "May offer to" };

function report(dialog, message = "") {
  Object.assign(one("[role=alert]", dialog), { textContent: message, hidden: !message });
}

/** Gives a change to `save`, and keeps a refusal in the dialog. True if it was made. */
async function attempt(dialog, save, change) {
  if (dialog.ariaBusy === "true") return false;
  dialog.ariaBusy = "true";
  try {
    await save(change);
    return true;
  } catch (error) {
    report(dialog, error.message);
    return false;
  } finally {
    dialog.ariaBusy = "false";
  }
}

export class GrantDialogs {
  #granting = one("#granting");
  #revoking = one("#revoking");
  #form = one("form", this.#granting);
  #pair = null;

  /** `save(change)` runs a function that posts, and shows the board that comes back. */
  constructor(scene, save) {
    this.scene = scene;
    this.save = save;
    for (const dialog of [this.#granting, this.#revoking]) one("[data-close]", dialog).onclick = () => dialog.close();
    this.#form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const change = () => post(this.#form.action, new FormData(this.#form));
      if (await attempt(this.#granting, save, change)) this.#granting.close();
    });
  }

  grant(from, to) {
    const { grantee, owner } = this.#form.elements;
    const agents = this.scene.agents.sort((a, b) => a.agent.name.localeCompare(b.agent.name));
    this.#form.reset();
    for (const select of [grantee, owner]) select.replaceChildren(...agents.map(({ id, agent }) => new Option(agent.name, id)));
    grantee.value = (from ?? agents[0]).id;
    owner.value = (to ?? agents.find(({ id }) => id !== grantee.value) ?? from).id;
    report(this.#granting);
    this.#granting.showModal();
    (to ? one("[data-confirm]", this.#form) : from ? owner : grantee).focus();
  }

  inspect(pair) {
    this.#pair = pair;
    report(this.#revoking);
    this.#revoking.showModal();
    this.refresh();
  }

  refresh() {
    if (!this.#revoking.open) return;
    const arrow = this.scene.arrows.get(this.#pair);
    if (!arrow) return this.#revoking.close();
    one("h2", this.#revoking).textContent = `What ${arrow.from.agent.name} is granted`;
    one("ul", this.#revoking).replaceChildren(...arrow.grants.map((grant) => this.#rowOf(grant, arrow)));
    if (!this.#revoking.contains(document.activeElement)) one("[data-close]", this.#revoking).focus();
  }

  #rowOf(grant, { to }) {
    const row = piece("grant-row");
    const ends = grant.expires_at && new Date(grant.expires_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const what = `${PERMISSIONS[grant.permission]} ${to.agent.name}`;
    const scope = grant.collection ? `Only “${grant.collection}”` : "Every collection";
    one("strong", row).textContent = what;
    one(".hint", row).textContent = `${scope}, ${ends ? `until ${ends}` : "until revoked"}`;
    one("button", row).ariaLabel = `Revoke: ${what}. ${scope}`;
    one("button", row).onclick = () => attempt(this.#revoking, this.save, () => post(this.#revoking.dataset.url, { grant: grant.id }));
    return row;
  }
}
