/** This browser's unfinished games and invitations, as they change. */

/** @import { Context } from "../main.js" */
/** @import { MatchRecord, OwnMatch } from "../types.js" */
import { followOwnMatches, get, guest, unless } from "../api.js";
import { count, fill, h } from "../dom.js";
import { when } from "./forms.js";
import { pairOf } from "./matches.js";

const MOST = 8;

/** @param {MatchRecord} match */
function stateOf({ status, players, turn, moveCount, clock }) {
  const isMine = (/** @type {string | undefined} */ id) => id === guest()?.id;
  if (status === "open")
    return players.some((seat) => isMine(seat?.id)) ? "waits for an opponent" : "you are invited";
  const isMyTurn = players.some((seat) => isMine(seat?.id) && seat?.color === turn);
  const duty = isMyTurn && clock ? ", your clock is running" : isMyTurn ? ", your move" : "";
  return `${count(moveCount, "ply", "plies")}${duty}`;
}

/**
 * @param {Context} context
 * @param {(text: string) => void} tell
 */
export function ownGames(context, tell) {
  const element = h("section", { class: "card stack", hidden: true });
  /** @type {OwnMatch[]} */
  let known = [];
  const row = (/** @type {MatchRecord} */ match) =>
    h(
      "li",
      {},
      h(
        "a",
        { href: `/game/${match.matchId}` },
        `${context.variant(match.gameId).name}: `,
        match.status === "open" ? "invitation" : pairOf(match),
      ),
      h("div", { class: "quiet" }, `${stateOf(match)} · begun ${when(match.createdAt)}`),
    );

  /** @param {OwnMatch[]} own */
  async function show(own) {
    const joined = own.find(
      ({ matchId, begun }) => begun && known.some((old) => old.matchId === matchId && !old.begun),
    );
    known = own;
    const read = own
      .toReversed()
      .slice(0, MOST)
      .map(({ matchId }) =>
        get(`/matches/${matchId}?movesFrom=2000`).catch(unless("match_not_found")),
      );
    const matches = (await Promise.all(read)).filter(Boolean);
    element.hidden = matches.length === 0;
    fill(element, h("h2", {}, "Your games in progress"), h("ul", {}, matches.map(row)));
    if (!joined) return;
    document.title = "▶ Your game has begun · Damier";
    tell("Your invitation was accepted, and the game has begun.");
    element.scrollIntoView({ block: "nearest" });
  }

  if (guest()) followOwnMatches(show).catch(unless("unauthorized"));
  return element;
}
