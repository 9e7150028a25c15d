/** The tools of the free board. */

/** @import { Color } from "../types.js" */
import { fenOf, piecesOf, turnOf } from "../board/pieces.js";
import { h } from "../dom.js";
import { button, choices } from "../widgets/forms.js";

const TOOLS = [
  ["move", "Move"],
  ["light", "White man"],
  ["light king", "White king"],
  ["remove", "Remove"],
  ["dark", "Black man"],
  ["dark king", "Black king"],
];

/**
 * @param {object} page
 * @param {() => string} page.fen
 * @param {() => string} page.start
 * @param {(fen: string) => void} page.change
 */
export function setUpTools({ fen, start, change }) {
  const tool = choices("Click on the board to", TOOLS);
  const turn = choices("To move", [
    ["light", "White"],
    ["dark", "Black"],
  ]);
  const side = () => /** @type {Color} */ (turn.value);
  turn.element.addEventListener("change", () => change(fenOf(side(), piecesOf(fen()))));
  const resets = [
    button("Clear", () => change(fenOf(side(), new Map()))),
    button("Start position", () => change(start())),
  ];
  return {
    element: h(
      "div",
      { class: "stack" },
      tool.element,
      turn.element,
      h("div", { class: "row" }, resets),
    ),
    show() {
      turn.value = turnOf(fen());
    },
    /** Uses the tool on a square, unless it is the one that moves pieces. @param {number} square */
    edit(square) {
      if (tool.value === "move") return false;
      const pieces = piecesOf(fen());
      const [color, king] = /** @type {[Color, string?]} */ (tool.value.split(" "));
      const there = pieces.get(square);
      if (tool.value === "remove" || (there?.color === color && there.king === Boolean(king)))
        pieces.delete(square);
      else pieces.set(square, { color, king: Boolean(king) });
      change(fenOf(side(), pieces));
      return true;
    },
  };
}
