/** Where a finished game turned, and a new try from there. */

/** @import { Color, MatchRecord, Review } from "../types.js" */
/** @import { Notice } from "./forms.js" */
import { ask, send, signIn } from "../api.js";
import { COLOR_NAMES, turnOf } from "../board/pieces.js";
import { fill, h } from "../dom.js";
import { questionOf } from "./actions.js";
import { button, once } from "./forms.js";
import { scoreText } from "./graph.js";
import { paceFor } from "./matches.js";

/** A move that gives away less than this share of a point has turned nothing. */
const LEAST_LOSS = 0.05;
const SUBSTITUTE = "engine:level=7";

/**
 * Begins a game after so many plies of a match, with the visitor to move.
 * @param {MatchRecord} match
 * @param {number} ply
 */
async function retry(match, ply) {
  const me = await signIn();
  const rival = match.players.find((seat) => seat?.kind === "built-in")?.id ?? SUBSTITUTE;
  const players = ply % 2 ? [rival, me] : [me, rival];
  const { gameId, fen, moves } = questionOf(match);
  const body = { gameId, fen, moves: moves.slice(0, ply), players, pace: paceFor(players) };
  location.assign(`/game/${(await send("/matches", { body })).matchId}`);
}

/**
 * @param {MatchRecord} match
 * @param {Color[]} mine
 * @param {Notice} notice
 * @param {(ply: number, route: number[]) => void} show
 */
export function turningPoint(match, mine, notice, show) {
  const element = h("div", { class: "stack", role: "status" });
  const winner = match.result?.winnerColor;
  const moverAt = (/** @type {number} */ ply) =>
    turnOf(match.moves[ply - 1]?.fen ?? match.startFen);
  /** The loser's moves count; in a draw, the visitor's, or else all. @param {number} ply */
  const counts = (ply) =>
    winner ? moverAt(ply) !== winner : mine.length === 0 || mine.includes(moverAt(ply));

  async function find() {
    fill(element, h("p", { class: "quiet" }, "The engine goes through the game…"));
    /** @type {Review} */
    const { moves } = await ask("/reviews", questionOf(match));
    const losses = moves.map(({ loss }, ply) => (counts(ply) ? loss : 0));
    const ply = losses.indexOf(Math.max(...losses));
    if (!(losses[ply] >= LEAST_LOSS))
      return fill(element, h("p", {}, "No single move turned this game."));
    const [{ before, after, best, line }, played] = [moves[ply], match.moves[ply]];
    show(ply, played.routes[0]);
    const reveal = button("Show the better move", () => {
      show(ply, line[0]?.routes[0] ?? []);
      reveal.replaceWith(h("p", {}, `${best} was better.`));
    });
    fill(
      element,
      h(
        "p",
        {},
        `${COLOR_NAMES[moverAt(ply)]} played ${played.text} here. The score went from ${scoreText(before)} to ${scoreText(after)}.`,
      ),
      h(
        "div",
        { class: "row" },
        button("Try that move again", notice.guard(once(() => retry(match, ply))), {
          class: "primary",
        }),
        reveal,
      ),
    );
  }

  fill(element, match.moves.length > 1 && button("Where did it turn?", notice.guard(find)));
  return element;
}
