/** The uploads to the ladder that a key may see, with their logs and faults. */

/** @import { Entries, Entry, UploadStatus } from "../types.js" */
import { poll, send } from "../api.js";
import { fill, h } from "../dom.js";
import { button, named, noticeLine, when } from "./forms.js";

const PAGE = 20;
const KEEP_LINK = 60_000;

/** @type {Record<UploadStatus, string>} */
const STATUSES = {
  waiting: "Waiting for its build",
  ok: "Replaced",
  "build-failed": "Build failed",
  "smoke-failed": "Smoke game failed",
  unreadable: "Unreadable",
  "host-error": "The host's error",
};

/** @param {Entry} entry */
function statusOf({ status, current, resting }) {
  if (status !== "ok" || !current) return STATUSES[status];
  return resting ? "Resting after too many faults in a row" : "On the ladder";
}

/**
 * A plain link could not send the key.
 * @param {Entry} entry
 * @param {string} key
 */
async function download({ id, filename }, key) {
  const headers = { Authorization: `Bearer ${key}` };
  const answer = await fetch(`/api/entries/${id}/file`, { headers });
  if (!answer.ok) throw new Error((await answer.json()).details);
  const href = URL.createObjectURL(await answer.blob());
  h("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_LINK);
}

/** @param {string} text */
const output = (text) => h("pre", { class: "output", tabindex: 0 }, text);

/**
 * @param {string} key
 * @param {boolean} showsNames
 */
export function uploadList(key, showsNames) {
  const list = h("div", { class: "stack" });
  const notice = noticeLine();
  /** Those that the reader has opened or closed. @type {Map<string, boolean>} */
  const opened = new Map();
  /** @type {number | null} */
  let before = null;

  /**
   * @param {Entry} entry
   * @param {number} index
   */
  function item(entry, index) {
    const open = opened.get(entry.id) ?? (index === 0 && !showsNames);
    const summary = h(
      "summary",
      { click: () => opened.set(entry.id, !details.open) },
      showsNames && [named(entry), ": "],
      h("bdi", {}, entry.filename),
      " · ",
      h("b", {}, statusOf(entry)),
      h("span", { class: "quiet" }, ` · ${when(entry.uploadedAt)}`),
    );
    const body = h(
      "div",
      { class: "stack" },
      entry.message && output(entry.message),
      entry.log ? [h("b", {}, "Build log"), output(entry.log)] : null,
      entry.faults.flatMap(({ matchId, detail }) => [
        h("a", { href: `/game/${matchId}` }, "A game lost by a fault"),
        output(detail),
      ]),
      h(
        "div",
        {},
        button(
          "Download",
          notice.guard(() => download(entry, key)),
        ),
      ),
    );
    /** @type {HTMLDetailsElement} */
    const details = h("details", { class: "upload", open }, summary, body);
    return details;
  }

  /** @returns {Promise<Entries>} */
  function read() {
    const query = `limit=${PAGE}${before === null ? "" : `&before=${before}`}`;
    return send(`/entries?${query}`, { method: "GET", key, repeatable: true });
  }

  /** @param {Entries} page */
  function show({ entries, next }) {
    const turnTo = (/** @type {number | null} */ number) => () => {
      before = number;
      return refresh();
    };
    fill(
      list,
      entries.length ? entries.map(item) : h("p", { class: "quiet" }, "No uploads yet."),
      before !== null && button("Newest uploads", turnTo(null)),
      next !== null && button("Older uploads", turnTo(next)),
    );
  }

  const refresh = notice.guard(async () => show(await read()));
  void notice.guard(() => poll(read, show))();
  return { element: h("div", {}, list, notice.element), refresh };
}
