/** Where squares lie, what they are called, and what a FEN puts on them. */

/** @import { Color, Variant } from "../types.js" */
/** @typedef {{color: Color, king: boolean}} Piece */

export const COLOR_NAMES = { light: "White", dark: "Black" };

/** @param {Color} color @returns {Color} */
export const other = (color) => (color === "dark" ? "light" : "dark");

/** @param {string} fen @returns {Color} */
export const turnOf = (fen) => (fen.startsWith("B") ? "dark" : "light");

/**
 * The column and the row of a square, from the top left with White below.
 * @param {number} size
 * @param {number} square
 */
export function place(size, square) {
  const row = Math.floor((square - 1) / (size / 2));
  return [2 * ((square - 1) % (size / 2)) + 1 - (row % 2), row];
}

/**
 * The square there, or null for a light one or outside the board.
 * @param {number} size
 * @param {number} column
 * @param {number} row
 */
export function squareAt(size, column, row) {
  const inside = Math.min(column, row) >= 0 && Math.max(column, row) < size;
  return inside && (column + row) % 2 === 1 ? (row * size) / 2 + Math.floor(column / 2) + 1 : null;
}

/**
 * @param {Variant} variant
 * @param {number} square
 */
export function squareName(variant, square) {
  const [column, row] = place(variant.size, square);
  return variant.algebraic ? `${"abcdefghij"[column]}${variant.size - row}` : String(square);
}

/**
 * The pieces of a FEN as the server writes it.
 * @param {string} fen
 * @returns {Map<number, Piece>}
 */
export function piecesOf(fen) {
  const pieces = new Map();
  for (const field of fen.split(":").slice(1, 3)) {
    for (const [, king, square] of field.matchAll(/(K?)(\d+)/g)) {
      pieces.set(Number(square), { color: turnOf(field), king: Boolean(king) });
    }
  }
  return pieces;
}

/**
 * @param {Color} turn
 * @param {Map<number, Piece>} pieces
 */
export function fenOf(turn, pieces) {
  const list = (/** @type {Color} */ color) =>
    [...pieces]
      .filter(([, piece]) => piece.color === color)
      .map(([square, piece]) => `${piece.king ? "K" : ""}${square}`);
  return `${turn === "dark" ? "B" : "W"}:W${list("light")}:B${list("dark")}`;
}
