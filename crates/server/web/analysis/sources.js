/** Studies from a position, a match or a collection, and their place in the browser's storage. */

/** @import { Context } from "../main.js" */
/** @import { CollectedGame, PositionInfo, UploadedCollection } from "../types.js" */
/** @import { Saved } from "./study.js" */
import { ask, get } from "../api.js";
import { turnOf } from "../board/pieces.js";
import { query, recall, remember } from "../dom.js";
import { Study } from "./study.js";

const MAX_FILE = 16 * 2 ** 20;

/**
 * @param {Context} context
 * @param {string} gameId
 * @param {string | null} [fen]
 */
export async function fromPosition(context, gameId, fen) {
  /** @type {PositionInfo} */
  const { startFen } = await ask("/positions", { gameId, fen });
  const firstPly = Number(
    turnOf(startFen) === "dark" && context.variant(gameId).firstMover === "light",
  );
  return new Study({ tree: { gameId, startFen, firstPly, tags: [], nodes: [{ fen: startFen }] } });
}

/**
 * Has the server read a file.
 * @param {Blob} file
 * @param {string | null} gameId The variant of games that name none.
 * @returns {Promise<UploadedCollection>}
 */
export async function upload(file, gameId) {
  if (file.size <= MAX_FILE) return ask(`/collections?${query({ gameId })}`, file);
  const size = (file.size / 2 ** 20).toFixed(1);
  throw new Error(
    `This file has ${size} MB, and a page can open 16. Start the server with --games FILE instead.`,
  );
}

/** @param {CollectedGame} game */
export const fromCollected = ({ tree, notes }) => new Study({ tree, notes });

/** The first game of a text. @param {Blob} pdn */
async function fromPdn(pdn) {
  return fromCollected(await get(`/collections/${(await upload(pdn, null)).id}/game?number=1`));
}

/**
 * What the address names, if anything.
 * @param {Context} context
 */
export async function fromAddress(context) {
  const given = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
  const [match, pdn, fen] = ["match", "pdn", "fen"].map((name) => given.get(name));
  if (fen) return fromPosition(context, given.get("variant") ?? context.variants[0].id, fen);
  if (!match && !pdn) return null;
  const answer = match && (await fetch(`/api/matches/${encodeURIComponent(match)}/pdn`));
  if (answer && !answer.ok) throw new Error("There is no such game on this arena.");
  const study = await fromPdn(answer ? await answer.blob() : new Blob([String(pdn)]));
  study.current =
    study.mainLine.slice(0, Number(given.get("ply") ?? Infinity)).at(-1) ?? study.root;
  return study;
}

/** The study of this tab, or else the last of any, and those that Undo leads back to. @returns {Saved[]} */
export const recallStudies = () =>
  recall(sessionStorage, "studies") ?? recall(localStorage, "studies") ?? [];

/** Stores them, the present one last, and says whether there was room for that one. @param {Saved[]} studies */
export function rememberStudies(studies) {
  remember(localStorage, "studies", studies.slice(-1));
  return (
    remember(sessionStorage, "studies", studies) ||
    remember(sessionStorage, "studies", studies.slice(-1))
  );
}
