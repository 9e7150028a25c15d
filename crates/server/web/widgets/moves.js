/** The move list, with buttons and keys that step through it. */

/** @import { Board } from "../board/board.js" */
/** @import { MoveReview, Step } from "../types.js" */
import { fill, h } from "../dom.js";
import { button } from "./forms.js";

const SIGNS = { mistake: "?", blunder: "??" };

export class MoveList {
  #list = h("div", { class: "moves", role: "group", "aria-label": "Moves" });
  #buttons;
  #ply = 0;
  #length = 0;

  /** @param {(ply: number) => void} go */
  constructor(go) {
    this.go = go;
    /** @type {[string, string, string, () => number][]} */
    const jumps = [
      ["Home", "«", "First position", () => 0],
      ["ArrowLeft", "‹", "Previous move", () => Math.max(this.#ply - 1, 0)],
      ["ArrowRight", "›", "Next move", () => Math.min(this.#ply + 1, this.#length)],
      ["End", "»", "Last move", () => this.#length],
    ];
    this.#buttons = jumps.map(([, sign, label, ply]) =>
      button(sign, () => go(ply()), { "aria-label": label, title: label }),
    );
    this.elements = [this.#list, h("div", { class: "row" }, this.#buttons)];
    document.addEventListener("keydown", (event) => {
      const jump = jumps.find(([key]) => key === event.key);
      const typing =
        event.target instanceof Element && event.target.matches("input, select, textarea");
      if (!jump || typing || event.altKey || event.metaKey || !this.#list.offsetParent) return;
      event.preventDefault();
      go(jump[3]());
    });
  }

  /**
   * @param {Step[]} steps
   * @param {number} ply How many of them the board shows.
   * @param {boolean} late Whether the line begins with the second player.
   * @param {MoveReview[]} remarks
   */
  show(steps, ply, late, remarks = []) {
    [this.#ply, this.#length] = [ply, steps.length];
    const moves = steps.map(({ text }, index) => {
      const [lapse, current] = [remarks[index]?.lapse, index + 1 === ply];
      const attributes = {
        class: lapse,
        title: lapse,
        "aria-current": String(current),
        tabindex: current ? 0 : -1,
      };
      return button(text + (lapse ? SIGNS[lapse] : ""), () => this.go(index + 1), attributes);
    });
    const cells = late && moves.length ? [h("span", {}, "…"), ...moves] : moves;
    const [list, current] = [this.#list, moves[ply - 1]];
    const focused = list.contains(document.activeElement);
    fill(
      list,
      cells.flatMap((cell, index) =>
        index % 2 ? [cell] : [h("span", {}, `${index / 2 + 1}.`), cell],
      ),
    );
    list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
    if (focused) current?.focus({ preventScroll: true });
    this.#buttons.forEach((button, index) => {
      button.disabled = ply === (index < 2 ? 0 : steps.length);
    });
  }
}

/** Keeps a board on one position of a line, and animates the way there when that is short. */
export class Playback {
  /** @type {string[]} */
  #shown = [];

  /** @param {Board} board */
  constructor(board) {
    this.board = board;
  }

  /**
   * @param {string} start
   * @param {Step[]} steps
   */
  show(start, steps) {
    const [before, fens] = [this.#shown, [start, ...steps.map((step) => step.fen)]];
    const goesOn = before.length > 0 && before.every((fen, index) => fen === fens[index]);
    this.#shown = fens;
    if (goesOn && fens.length - before.length <= 2) {
      for (const step of steps.slice(before.length - 1)) this.board.play(step);
    } else this.board.set(fens[steps.length], steps.at(-1));
  }
}

/**
 * The buttons that turn a board and number its squares.
 * @param {() => Board} board
 * @param {() => void} [flipped]
 */
export function boardButtons(board, flipped) {
  const numbers = button("Numbers", () => {
    board().showNumbers(!board().numbered);
    numbers.ariaPressed = String(board().numbered);
  });
  numbers.ariaPressed = String(board().numbered);
  const flip = button("Flip", () => {
    board().flip();
    flipped?.();
  });
  return [flip, numbers];
}
