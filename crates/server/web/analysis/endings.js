/** The exact result of each move, where the server has a table of the ending. */

/** @import { ExactMove, Step } from "../types.js" */
import { h } from "../dom.js";
import { button } from "../widgets/forms.js";

/** @param {ExactMove} move */
function resultText({ result, plies }) {
  if (plies === null) return "draw";
  const text = `${result.endsWith("win") ? "wins" : "loses"} in ${Math.ceil(plies / 2)}`;
  return result.startsWith("unproven") ? `${text}, unless a draw rule comes first` : text;
}

/**
 * @param {ExactMove[]} moves
 * @param {(steps: Step[]) => void} play
 */
export function exactResults(moves, play) {
  const item = (/** @type {ExactMove} */ move) =>
    h(
      "li",
      { class: move.result },
      button(move.step.text, () => play([move.step]), { class: "plain" }),
      ` ${resultText(move)}`,
    );
  return (
    moves.length > 0 &&
    h(
      "details",
      { open: true },
      h("summary", {}, "Exact results, by the endgame tables"),
      h("ul", { class: "exact" }, moves.map(item)),
    )
  );
}
