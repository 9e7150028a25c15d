/** The move list, with buttons and keys that step through it. */

/** @import { Board } from "../board/board.js" */
/** @import { Child } from "../dom.js" */
/** @import { Step } from "../types.js" */
import { fill, h } from "../dom.js";
import { button } from "./forms.js";

/** Buttons and keys that step through a line, and a list that keeps its current move in view. */
export class Stepper {
  #buttons;
  #ply = 0;
  #length = 0;

  /**
   * @param {HTMLElement} list
   * @param {(ply: number) => void} go
   */
  constructor(list, go) {
    this.list = list;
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
    this.elements = [list, h("div", { class: "row" }, this.#buttons)];
    new ResizeObserver(() => this.#scroll()).observe(list);
    document.addEventListener("keydown", (event) => {
      const jump = jumps.find(([key]) => key === event.key);
      const typing =
        event.target instanceof Element &&
        event.target.matches("input:not([type=checkbox]), select, textarea");
      if (!jump || typing || event.altKey || event.metaKey || !list.offsetParent) return;
      event.preventDefault();
      go(jump[3]());
    });
  }

  /** @returns {HTMLElement | null} */
  #current() {
    return this.list.querySelector("[aria-current=true]");
  }

  #scroll() {
    this.list.scrollTop = (this.#current()?.offsetTop ?? 0) - this.list.clientHeight / 2;
  }

  /**
   * @param {Child[]} content
   * @param {number} ply
   * @param {number} length
   */
  show(content, ply, length) {
    [this.#ply, this.#length] = [ply, length];
    const focused = this.list.contains(document.activeElement);
    fill(this.list, content);
    this.#scroll();
    if (focused) this.#current()?.focus({ preventScroll: true });
    this.#buttons.forEach((button, index) => {
      button.disabled = ply === (index < 2 ? 0 : length);
    });
  }
}

/**
 * @param {string} text
 * @param {boolean} isCurrent
 * @param {() => void} go
 * @param {string | null} [kind]
 */
export const moveButton = (text, isCurrent, go, kind) =>
  button(text, go, {
    class: kind,
    title: kind,
    "aria-current": String(isCurrent),
    tabindex: isCurrent ? 0 : -1,
  });

export class MoveList {
  #stepper;

  /** @param {(ply: number) => void} go */
  constructor(go) {
    this.go = go;
    this.#stepper = new Stepper(
      h("div", { class: "moves", role: "group", "aria-label": "Moves", tabindex: 0 }),
      go,
    );
    this.elements = this.#stepper.elements;
  }

  /**
   * @param {Step[]} steps
   * @param {number} ply How many of them the board shows.
   * @param {boolean} late Whether the line begins with the second player.
   */
  show(steps, ply, late) {
    const moves = steps.map(({ text }, index) =>
      moveButton(text, index + 1 === ply, () => this.go(index + 1)),
    );
    const cells = late && moves.length ? [h("span", {}, "…"), ...moves] : moves;
    const numbered = cells.flatMap((cell, index) =>
      index % 2 ? [cell] : [h("span", {}, `${index / 2 + 1}.`), cell],
    );
    this.#stepper.show(numbered, ply, steps.length);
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
