/** Matches in lists. */

/** @import { Context } from "../main.js" */
/** @import { MatchSummary } from "../types.js" */
import { guest } from "../api.js";
import { COLOR_NAMES } from "../board/pieces.js";
import { BoardView } from "../board/view.js";
import { h } from "../dom.js";
import { named, nameOf } from "./forms.js";

/** @param {MatchSummary} match */
export const pairOf = ({ players }) =>
  players.flatMap((seat, index) => [index ? " v " : null, seat && named(seat)]);

/**
 * How long built-in players take at least, so that a person can follow.
 * @param {(string | null)[]} players
 */
export const paceFor = (players) => (players.includes(guest()?.id ?? "") ? 400 : 600);

/** A result with its winner by name. @param {MatchSummary} match */
export function resultOf({ players, result }) {
  const winner = players.find((seat) => seat && seat.color === result?.winnerColor);
  if (!result || !winner) return [result?.text];
  return [
    named(winner),
    ` won as ${COLOR_NAMES[winner.color]}`,
    h("div", { class: "quiet" }, result.text.split(": ")[1]),
  ];
}

/**
 * A small board that leads to a match.
 * @param {Context} context
 * @param {MatchSummary} match
 */
export function tile(context, match) {
  const board = new BoardView(context.variant(match.gameId), match.players[0]?.color ?? "light");
  board.set(match.fen);
  board.element.classList.add("small");
  board.element.ariaHidden = "true";
  const [below, above] = match.players.map((seat) =>
    h("bdi", { class: "name" }, seat && nameOf(seat)),
  );
  return h("a", { href: `/game/${match.matchId}` }, above, board.element, below);
}
