/** A student's part of the ladder's page: signing in, and uploading. */

/** @import { Credentials, LadderTable, Player } from "../types.js" */
import { hostKey, send, unless } from "../api.js";
import { fill, h } from "../dom.js";
import { button, copyable, field, named, noticeLine } from "./forms.js";
import { uploadList } from "./uploads.js";

const STORED_KEY = "studentKey";

/**
 * @param {string} key
 * @returns {Promise<Player | null>}
 */
const ownerOf = (key) => send("/agents/me", { method: "GET", key }).catch(unless("unauthorized"));

/**
 * @param {string} label Of its button.
 * @param {HTMLElement[]} fields
 * @param {() => Promise<unknown>} action
 */
function form(label, fields, action) {
  const notice = noticeLine();
  const go = h("button", { class: "primary" }, label);
  const submit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    notice.say("");
    go.disabled = true;
    await notice.guard(action)();
    go.disabled = false;
  };
  const row = h("div", { class: "fields" }, fields);
  return h("form", { class: "stack", submit }, row, h("div", {}, go), notice.element);
}

/** @param {(player: Pick<Player, "name">, key: string, isNew: boolean) => void} enter */
function signInForms(enter) {
  const name = h("input", { required: true, maxlength: 64 });
  const secret = h("input", { type: "password", required: true, autocomplete: "off" });
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  return [
    h("h2", {}, "Take part"),
    form("Register", [field("Name", name), field("Registration secret", secret)], async () => {
      const body = { name: name.value, secret: secret.value };
      /** @type {Credentials | null} */
      const made = await send("/agents", { body }).catch(unless("secret_required"));
      if (!made) throw new Error("This is not the registration secret.");
      enter(made, made.apiKey, true);
    }),
    h("h2", {}, "Registered before?"),
    form("Sign in", [field("Your key", key)], async () => {
      const typed = key.value.trim();
      const player = /^\w+$/.test(typed) && (await ownerOf(typed));
      if (!player) throw new Error("This key is not known here. The host can reset yours.");
      enter(player, typed, false);
    }),
  ];
}

/**
 * @param {LadderTable} ladder
 * @param {string} key
 * @param {() => Promise<void>} refresh
 */
function uploadForm({ extensions, maxUploadBytes }, key, refresh) {
  const accept = extensions.map((extension) => `.${extension}`).join(",");
  const input = h("input", { type: "file", required: true, accept });
  const limit = `${maxUploadBytes / 2 ** 20} MB`;
  return form("Upload", [field(`A zip or one source file, up to ${limit}`, input)], async () => {
    const body = input.files?.[0];
    if (!body) return;
    if (body.size > maxUploadBytes) throw new Error(`This file is over ${limit}.`);
    await send(`/entries/${encodeURIComponent(body.name)}`, { method: "PUT", body, key });
    input.value = "";
    await refresh();
  });
}

/** @param {LadderTable} ladder */
export async function studentCard(ladder) {
  const card = h("section", { class: "card stack" });

  /** @type {Parameters<typeof signInForms>[0]} */
  function enter(player, key, isNew) {
    localStorage.setItem(STORED_KEY, key);
    const uploads = uploadList(key, false);
    const signOut = () => {
      localStorage.removeItem(STORED_KEY);
      location.reload();
    };
    const curl = `curl -T bot.zip -H "Authorization: Bearer KEY" ${location.origin}/api/entries/`;
    fill(
      card,
      h("h2", {}, "Uploads of ", named(player)),
      isNew && h("p", {}, "This is your key. Save it now: it is not shown again."),
      isNew && copyable(key),
      uploadForm(ladder, key, uploads.refresh),
      uploads.element,
      h("p", { class: "quiet" }, "Or upload from a terminal:"),
      copyable(curl),
      h("div", {}, button("Sign out", signOut)),
    );
  }

  const key = localStorage.getItem(STORED_KEY);
  const player = key && (await ownerOf(key));
  if (key && player) enter(player, key, false);
  else fill(card, signInForms(enter));
  const host = hostKey();
  if (!host) return card;
  const all = [h("h2", {}, "Everybody's uploads"), uploadList(host, true).element];
  return h("div", { class: "stack" }, card, h("section", { class: "card stack" }, all));
}
