/** Matches in lists. */

/** @import { Context } from "../main.js" */
/** @import { MatchSummary } from "../types.js" */
import { BoardView } from "../board/view.js";
import { h } from "../dom.js";
import { named, nameOf } from "./forms.js";

/** @param {MatchSummary} match */
export const pairOf = ({ players }) =>
  players.flatMap((seat, index) => [index ? " v " : null, seat && named(seat)]);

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
