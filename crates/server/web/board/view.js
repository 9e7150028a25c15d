/** Draws a position, and moves on it. */

/** @import { Color, DiagramSquare, Step, Variant } from "../types.js" */
/** @import { Piece } from "./pieces.js" */
import { sleep, svg } from "../dom.js";
import { COLOR_NAMES, piecesOf } from "./pieces.js";

const CELL = 100;
const HOP = 190;
const CROWN = "M-19 13-22-11-10-1 0-18 10-1 22-11 19 13z";
/** Each mark of a square, and what a screen reader says for it. */
const MARKS = {
  selected: "selected",
  target: "legal target",
  between: "on the way",
  picked: "picked",
  forced: "must capture",
  last: "last move",
  planned: "next move",
  movable: "",
};

/** @typedef {Partial<Record<keyof typeof MARKS, number[]>>} Marks */

/** @param {Piece} piece */
function drawPiece({ color, king }) {
  return svg(
    "g",
    { class: `piece ${color}` },
    svg("circle", { class: "shadow", cy: 4, r: 37 }),
    svg("circle", { class: "body", r: 36 }),
    king ? svg("path", { class: "crown", d: CROWN }) : svg("circle", { class: "ring", r: 23 }),
  );
}

export class BoardView {
  /** @type {Map<number, SVGGElement>} */
  squares = new Map();
  /** @type {Map<number, Piece>} */
  pieces = new Map();
  /** @type {Map<number, DiagramSquare>} */
  #cells;
  /** @type {Map<number, SVGGElement>} */
  #drawn = new Map();
  /** @type {Marks} */
  #marks = {};
  /** @type {number[]} */
  #route = [];
  #layer = svg("g", { class: "pieces", "aria-hidden": "true" });
  #arrow = svg("g", { class: "arrow" });
  #queue = Promise.resolve();
  /** Grows when a position is set, which calls off the moves that wait to be shown. */
  #era = 0;

  /**
   * @param {Variant} variant
   * @param {Color} bottom
   */
  constructor(variant, bottom) {
    this.variant = variant;
    this.bottom = bottom;
    const { width, height, squares, full } = variant.diagram;
    this.#cells = new Map(squares.map((cell) => [cell.number, cell]));
    for (const { number: square, name } of squares) {
      this.squares.set(
        square,
        svg(
          "g",
          { class: "square", "data-square": square, role: "img" },
          svg("rect", { x: -CELL / 2, y: -CELL / 2, width: CELL, height: CELL }),
          svg("text", { x: -48, y: -34, "aria-hidden": "true" }, name),
          svg("circle"),
        ),
      );
    }
    const viewBox = `0 0 ${width * CELL} ${height * CELL}`;
    this.element = svg(
      "svg",
      { class: full ? "board full" : "board", viewBox, role: "group", "aria-label": "Board" },
      [...this.squares.values()],
      this.#layer,
      this.#arrow,
    );
    this.element.style.setProperty("--columns", String(width));
    this.orient(bottom);
  }

  /** Turns a column and a row for the side below. @param {number[]} cell */
  #facing([column, row]) {
    const { width, height } = this.variant.diagram;
    return this.bottom === "light" ? [column, row] : [width - 1 - column, height - 1 - row];
  }

  /** @param {number} square */
  #cell(square) {
    return /** @type {DiagramSquare} */ (this.#cells.get(square));
  }

  /** @param {number} square */
  #centre(square) {
    const { column, row } = this.#cell(square);
    return this.#facing([column, row]).map((index) => (index + 0.5) * CELL);
  }

  /** @param {number} square */
  #shift(square) {
    return `translate(${this.#centre(square).join("px,")}px)`;
  }

  /** @param {{clientX: number, clientY: number}} pointer */
  #point({ clientX, clientY }) {
    const { left, top, width } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top].map(
      (offset) => (offset / width) * this.variant.diagram.width * CELL,
    );
  }

  /** @param {{clientX: number, clientY: number}} pointer */
  squareUnder(pointer) {
    const [column, row] = this.#facing(this.#point(pointer).map((at) => Math.floor(at / CELL)));
    const { squares } = this.variant.diagram;
    return squares.find((cell) => cell.column === column && cell.row === row)?.number;
  }

  /** @param {Color} bottom */
  orient(bottom) {
    this.bottom = bottom;
    for (const [square, element] of [...this.squares, ...this.#drawn]) {
      element.style.transform = this.#shift(square);
    }
    this.point(this.#route);
  }

  /** @param {Map<number, Piece>} pieces */
  #draw(pieces) {
    this.#drawn = new Map([...pieces].map(([square, piece]) => [square, drawPiece(piece)]));
    this.#layer.replaceChildren(...this.#drawn.values());
    this.orient(this.bottom);
  }

  /**
   * Shows a position at once.
   * @param {string} fen
   * @param {Step} [last] The move that led to it.
   */
  set(fen, last) {
    this.#era++;
    this.pieces = piecesOf(fen);
    this.#draw(this.pieces);
    this.mark({ last: last?.routes[0] });
  }

  /**
   * Shows a move hop by hop, after those that are still being shown.
   * @param {Step} step
   */
  play(step) {
    const era = this.#era;
    const after = piecesOf(step.fen);
    this.pieces = after;
    this.mark({ last: step.routes[0] });
    this.#queue = this.#queue.then(async () => {
      if (era === this.#era) await this.#animate(step, era);
      if (era === this.#era) this.#draw(after);
    });
  }

  /**
   * @param {Step} step
   * @param {number} era
   */
  async #animate({ from, routes: [route], captures }, era) {
    const piece = this.#drawn.get(from);
    if (!piece || document.hidden || matchMedia("(prefers-reduced-motion)").matches) return;
    if (piece.classList.contains(route.length === 2 ? "held" : "waiting")) return;
    this.#layer.append(piece);
    for (let hop = 1; hop < route.length && era === this.#era; hop++) {
      const transform = [this.#shift(route[hop - 1]), this.#shift(route[hop])];
      piece.style.transform = transform[1];
      piece.animate({ transform }, { duration: HOP, easing: "ease-in-out" });
      await sleep(HOP);
      this.#drawn.get(captures[hop - 1])?.classList.add("taken");
    }
  }

  /**
   * Holds a piece under the pointer, or puts it down: by default on its own square.
   * @param {number} square
   * @param {{clientX: number, clientY: number} | null} pointer
   */
  hold(square, pointer, resting = square) {
    const piece = this.#drawn.get(square);
    if (!piece) return;
    if (this.#layer.lastChild !== piece) this.#layer.append(piece);
    piece.classList.toggle("held", pointer !== null);
    piece.style.transform = pointer
      ? `translate(${this.#point(pointer).join("px,")}px) scale(1.1)`
      : this.#shift(resting);
    if (!pointer) piece.classList.toggle("waiting", resting !== square);
  }

  /**
   * Changes the marks that are named, and keeps the others.
   * @param {Marks} marks
   */
  mark(marks) {
    const all = Object.entries(Object.assign(this.#marks, marks));
    for (const [square, element] of this.squares) {
      const names = all.filter(([, squares]) => squares?.includes(square)).map(([name]) => name);
      const piece = this.pieces.get(square);
      const content = piece
        ? `${COLOR_NAMES[piece.color]} ${piece.king ? "king" : "man"}`
        : "empty";
      const words = names.map((name) => MARKS[/** @type {keyof Marks} */ (name)]).filter(Boolean);
      element.setAttribute("class", [piece ? "square occupied" : "square", ...names].join(" "));
      element.setAttribute("aria-label", [this.#cell(square).name, content, ...words].join(", "));
    }
  }

  /**
   * Draws an arrow along a route, or none for an empty one.
   * @param {number[]} route
   */
  point(route) {
    this.#route = route;
    if (route.length < 2) return this.#arrow.replaceChildren();
    const points = route.map((square) => this.#centre(square));
    const [[x0, y0], [x1, y1]] = points.slice(-2);
    const transform = `translate(${x1} ${y1}) rotate(${(Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI})`;
    this.#arrow.replaceChildren(
      svg("polyline", { points: points.join(" ") }),
      svg("path", { d: "M20 0-20-22V22z", transform }),
    );
  }
}
