/** Requests to the arena, and this browser's keys. */

/** @import { MatchList, MatchRecord, OwnMatch } from "./types.js" */
import { h, sleep } from "./dom.js";

const RETRY = 1000;

/** An error that the server explained. */
export class Refusal extends Error {
  /** @param {{error: string, details?: string, currentSequence?: number}} body */
  constructor(body) {
    super(body.details ?? body.error);
    this.code = body.error;
    this.sequence = body.currentSequence;
  }
}

/** @param {boolean} online */
function showConnection(online) {
  document.getElementById("offline")?.toggleAttribute("hidden", online);
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @param {boolean} repeatable Whether to send it again until the server answers.
 * @returns {Promise<any>}
 */
async function request(path, options, repeatable) {
  for (;;) {
    const answer = await fetch(`/api${path}`, options).catch(() => null);
    const body = answer?.status === 204 ? {} : await answer?.json().catch(() => null);
    options.signal?.throwIfAborted();
    showConnection(Boolean(body));
    if (body && answer?.ok) return body;
    if (body && !(repeatable && answer?.status === 429)) throw new Refusal(body);
    if (!repeatable) throw new Error("The server does not answer. Try again in a moment.");
    await sleep(RETRY);
  }
}

/** @param {object} [body] */
const encoded = (body) => (body instanceof Blob ? body : JSON.stringify(body));

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export const get = (path, signal) => request(path, { signal }, true);

/**
 * Asks a question that changes nothing.
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
export const ask = (path, body, signal) =>
  request(path, { method: "POST", body: encoded(body), signal }, true);

/** A function that cancels the requests of its last signal, and gives a new one. */
export function cancelling() {
  let latest = new AbortController();
  return () => {
    latest.abort();
    latest = new AbortController();
    return latest.signal;
  };
}

/** @param {string} path */
export const socket = (path) => new WebSocket(`${location.origin.replace("http", "ws")}/ws${path}`);

/** @returns {{id: string, apiKey: string, name?: string, secret?: string} | null} */
export const guest = () => JSON.parse(localStorage.getItem("guest") ?? "null");

/** The host's key, if it was entered in this browser. */
export const hostKey = () => localStorage.getItem("hostKey");

/** Takes over a key that a link brought in its fragment. */
export function adoptGuest() {
  const { id, apiKey } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!id || !apiKey) return;
  localStorage.setItem("guest", JSON.stringify({ id, apiKey }));
  history.replaceState(null, "", location.pathname);
}

/** @returns {Promise<string>} */
function askForSecret() {
  const input = h("input", { type: "password", required: true });
  const label = h(
    "label",
    { class: "field" },
    h("span", {}, "This arena asks for its secret"),
    input,
  );
  const form = h(
    "form",
    { method: "dialog", class: "stack" },
    label,
    h("button", { class: "primary" }, "Go on"),
  );
  const dialog = document.body.appendChild(h("dialog", { class: "card" }, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(input.value);
    });
  });
}

/** @param {string} [secret] */
const register = async (secret) => ({
  ...(await request("/guests", { method: "POST", body: JSON.stringify({ secret }) }, false)),
  secret,
});

/**
 * Sends a request with a key, by default this browser's guest's.
 * @param {string} path
 * @param {{method?: string, body?: object, repeatable?: boolean, key?: string | null}} options
 */
export function send(
  path,
  { method = "POST", body, repeatable = false, key = guest()?.apiKey } = {},
) {
  const headers = { Authorization: `Bearer ${key}` };
  return request(path, { method, headers, body: encoded(body) }, repeatable);
}

/** This browser's id on the arena. A key is made if there is none that the server knows. */
export async function signIn() {
  const known =
    guest() && (await send("/agents/me", { method: "GET" }).catch(unless("unauthorized")));
  if (known) return String(known.id);
  const made =
    (await register().catch(unless("secret_required"))) ?? (await register(await askForSecret()));
  localStorage.setItem("guest", JSON.stringify(made));
  return String(made.id);
}

/**
 * A handler that turns these refusals into null, and throws any other error on.
 * @param {...string} codes
 */
export function unless(...codes) {
  return (/** @type {unknown} */ error) => {
    if (error instanceof Refusal && codes.includes(error.code)) return null;
    throw error;
  };
}

/**
 * Reports every change of a match until it ends, and reconnects as often as it takes.
 * @param {MatchRecord} match
 * @param {(match: MatchRecord) => void} report
 */
export async function follow(match, report) {
  /** @param {MatchRecord} news */
  const take = (news) => {
    match = { ...news, moves: [...match.moves.slice(0, news.movesFrom), ...news.moves] };
    report(match);
  };
  while (match.status !== "finished") {
    const link = socket(`/watch/${match.matchId}`);
    link.addEventListener("message", (event) => take(JSON.parse(event.data)));
    await new Promise((resolve) => link.addEventListener("close", resolve));
    if (match.result) return;
    await sleep(RETRY / 4);
    take(await get(`/matches/${match.matchId}`));
  }
}

/**
 * Reports this browser's unfinished matches and invitations, now and whenever they change.
 * @param {(matches: OwnMatch[]) => unknown} report
 */
export async function followOwnMatches(report) {
  for (let version = "none"; ; ) {
    const path = `/agents/me/matches?wait=true&version=${version}`;
    /** @type {MatchList} */
    const list = await send(path, { method: "GET", repeatable: true });
    if (list.version !== version) await report(list.matches);
    version = list.version;
  }
}

/**
 * Reports an answer now and whenever it changes, while the page can be seen.
 * @template T
 * @param {() => Promise<T>} read
 * @param {(answer: T) => unknown} report Returns false when nothing more can change.
 */
export async function poll(read, report) {
  for (let known = ""; ; await sleep(1.5 * RETRY)) {
    if (known && document.hidden) continue;
    const answer = await read();
    const text = JSON.stringify(answer);
    if (text !== known && report(answer) === false) return;
    known = text;
  }
}
