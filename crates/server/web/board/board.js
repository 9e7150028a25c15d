/** A board on which a person moves: by clicks, by dragging, by touch or by keys. */

import { Picker } from "./picker.js";
/** @import { Color, Step, Variant } from "../types.js" */
import { COLOR_NAMES, other } from "./pieces.js";
import { BoardView } from "./view.js";

/** How far a pointer moves, in pixels, before a press is a drag. */
const DRAG = 5;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @typedef {object} Listener
 * @property {(step: Step) => unknown} move
 * @property {(text: string) => Promise<string | null>} explain Gives the rule that a try breaks.
 * @property {(text: string) => void} notice
 * @property {(square: number) => boolean} [edit] Returns true if it has dealt with the square.
 */

export class Board extends BoardView {
  #picker = new Picker();
  /** @type {Color | "both" | null} */
  #mover = null;
  /** The side that may enter its next move while it waits. @type {Color | null} */
  #planner = null;
  /** That move's origin, and then its target. @type {number[]} */
  #plan = [];
  /** @type {{square: number, piece: number, x: number, y: number, dragged: boolean, fresh: boolean} | null} */
  #press = null;
  /** The squares of each row from the top left, with White below. @type {number[][]} */
  #rows;
  #cursor = 1;
  #listener;

  /**
   * @param {Variant} variant
   * @param {Color} bottom
   * @param {Listener} listener
   */
  constructor(variant, bottom, listener) {
    super(variant, bottom);
    this.#listener = listener;
    for (const [square, element] of this.squares) {
      element.setAttribute("role", "button");
      element.setAttribute("tabindex", "-1");
      // Screen readers click without a pointer.
      element.addEventListener("click", (event) => event.detail === 0 && this.#tap(square));
      element.addEventListener("focus", () => this.#rest(square));
    }
    const { height, squares } = variant.diagram;
    const fromLeft = squares.toSorted((one, next) => one.column - next.column);
    this.#rows = Array.from({ length: height }, (_, row) =>
      fromLeft.filter((cell) => cell.row === row).map((cell) => cell.number),
    );
    const rows = this.#seenRows();
    this.#rest(rows[rows.length / 2 + 1][1]);
    const { element } = this;
    element.addEventListener("pointerdown", (event) => this.#down(event));
    element.addEventListener("pointermove", (event) => this.#drag(event));
    element.addEventListener("pointerup", (event) => this.#up(event));
    element.addEventListener("pointercancel", () => this.#release());
    element.addEventListener("keydown", (event) => this.#key(event));
    element.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      const square = this.squareUnder(event);
      if (square && this.#picker.leadsTo(square)) this.#tap(square, true);
      else if (!this.#press) this.#select();
    });
    this.showNumbers(localStorage.getItem("numbers") !== "off");
  }

  /**
   * Says who may move now, and how.
   * @param {Color | "both" | null} mover
   * @param {Step[]} legal
   */
  allow(mover, legal = []) {
    const same =
      mover === this.#mover && JSON.stringify(legal) === JSON.stringify(this.#picker.legal);
    if (same) return;
    if (mover) this.#putBack();
    this.#mover = mover;
    this.#picker.legal = legal;
    this.#picker.restart();
    this.element.classList.toggle("playable", mover !== null);
    const hasDuty = this.variant.mustCapture && mover !== "both";
    const forced = hasDuty && legal.every((step) => step.captures.length > 0);
    this.mark({ ...this.#picker.marks(), forced: forced ? legal.map((step) => step.from) : [] });
  }

  /**
   * Lets a side enter a move on its opponent's turn. Once it is allowed to move, that move is made
   * if it is legal; a piece that was only picked stays picked.
   * @param {Color | null} planner
   */
  allowPlan(planner) {
    this.#planner = planner;
    this.element.classList.toggle("planning", planner !== null);
    if (planner || this.#plan.length === 0) return;
    const [origin, target] = this.#plan;
    this.#setPlan([]);
    if (!this.#isOwn(origin)) return;
    this.#select(origin);
    if (target && this.#picker.leadsTo(target)) this.#tap(target);
    else if (target) this.#select();
  }

  /** @param {number[]} squares */
  #setPlan(squares) {
    this.#plan = squares;
    this.mark({ planned: squares });
  }

  /** @param {number} square */
  #planWith(square) {
    const [origin, target] = this.#plan;
    if (this.#isOwn(square)) this.#setPlan(square === origin ? [] : [square]);
    else this.#setPlan(origin && !target ? [origin, square] : []);
  }

  /** Puts a piece that waits in the middle of a jump back on its own square. */
  #putBack() {
    if (this.#picker.picked.length > 1) this.hold(this.#picker.picked[0], null);
  }

  flip() {
    this.orient(other(this.bottom));
  }

  /** @param {boolean} shown */
  showNumbers(shown) {
    this.numbered = shown;
    this.element.classList.toggle("plain", !shown);
    localStorage.setItem("numbers", shown ? "on" : "off");
  }

  #seenRows() {
    const rows = this.#rows;
    return this.bottom === "light" ? rows : rows.toReversed().map((row) => row.toReversed());
  }

  /** @param {number} square */
  #isOwn(square) {
    const piece = this.pieces.get(square);
    return (
      piece !== undefined &&
      (this.#mover === "both" || (this.#mover ?? this.#planner) === piece.color)
    );
  }

  /** @param {number} [square] */
  #select(square) {
    this.#putBack();
    if (this.#planner) return this.#setPlan(square ? [square] : []);
    this.#picker.restart(square);
    this.mark(this.#picker.marks());
    this.#listener.notice("");
  }

  /**
   * @param {number} square
   * @param {boolean} passing
   */
  #tap(square, passing = false) {
    const picker = this.#picker;
    if (this.#planner) return this.#planWith(square);
    if (!this.#mover || this.#listener.edit?.(square)) return;
    if (picker.leadsTo(square)) {
      const step = picker.pick(square, passing);
      this.mark(picker.marks());
      this.#listener.notice(
        !step && picker.goal ? "Several routes lead there. Pick a square on the way." : "",
      );
      if (!step) return this.hold(picker.picked[0], null, picker.picked.at(-1));
      this.allow(null);
      this.#listener.move(step);
    } else if (this.#isOwn(square)) {
      this.#select(square === picker.picked[0] ? undefined : square);
    } else if (picker.picked.length > 0) {
      this.#refuse([...picker.picked, square]);
    } else if (this.pieces.has(square) && this.#mover !== "both") {
      this.#listener.notice(`${COLOR_NAMES[this.#mover]} is to move.`);
    }
  }

  /** @param {number[]} squares */
  async #refuse(squares) {
    this.#select();
    const rule = await this.#listener.explain(squares.join(squares.length > 2 ? "x" : "-"));
    if (this.#mover)
      this.#listener.notice(`Not legal: ${rule ?? "pick one of the marked squares"}.`);
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const square = this.squareUnder(event);
    if (event.button !== 0 || !event.isPrimary || !(this.#mover ?? this.#planner)) return;
    if (!square) return this.#missed();
    if (this.#listener.edit?.(square)) return;
    const picked = this.#planner ? this.#plan : this.#picker.picked;
    const goesOn = !this.#planner && picked.length > 1 && square === picked.at(-1);
    const fresh = square !== picked[0];
    // Where pieces leave as they are jumped, a route may lead to a square that is not yet empty.
    if (!goesOn && (!this.#isOwn(square) || (fresh && this.#picker.leadsTo(square))))
      return this.#tap(square);
    if (fresh && !goesOn) this.#select(square);
    const piece = goesOn ? picked[0] : square;
    this.#press = { square, piece, x: event.clientX, y: event.clientY, dragged: false, fresh };
    this.element.setPointerCapture(event.pointerId);
  }

  #missed() {
    if (this.#picker.picked.length > 0 && !this.variant.diagram.full)
      this.#listener.notice("Pieces move on the dark squares only.");
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const press = this.#press;
    if (!press) return;
    press.dragged ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG;
    if (press.dragged) this.hold(press.piece, event);
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const [press, square] = [this.#press, this.squareUnder(event)];
    if (!press) return;
    const wasPlanning = this.#planner !== null;
    if (!square) this.#missed();
    else if (square !== press.square || !(press.fresh || press.dragged)) this.#tap(square);
    // A piece that has made its move stays where it was dropped until the move is shown.
    if (this.#mover || wasPlanning) this.#release();
    this.#press = null;
  }

  #release() {
    const [piece, { picked }] = [this.#press?.piece, this.#picker];
    if (piece) this.hold(piece, null, picked[0] === piece ? picked.at(-1) : piece);
    this.#press = null;
  }

  /** Makes a square the board's one stop for the Tab key. @param {number} square */
  #rest(square) {
    this.squares.get(this.#cursor)?.setAttribute("tabindex", "-1");
    this.squares.get(square)?.setAttribute("tabindex", "0");
    this.#cursor = square;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.key === "Enter" || event.key === " ") this.#tap(this.#cursor, event.shiftKey);
    else if (event.key === "Escape") this.#select();
    else if (event.key in ARROWS && this.element.querySelector(":focus-visible")) {
      const [[across, down], rows] = [ARROWS[event.key], this.#seenRows()];
      const row = rows.findIndex((squares) => squares.includes(this.#cursor));
      const next = rows[row + down]?.[rows[row].indexOf(this.#cursor) + across];
      this.squares.get(next ?? this.#cursor)?.focus();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
