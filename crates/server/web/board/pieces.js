/** The two sides, and what a FEN puts on the squares. */

/** @import { Color } from "../types.js" */
/** @typedef {{color: Color, king: boolean}} Piece */

export const COLOR_NAMES = { light: "White", dark: "Black" };

/** @param {Color} color @returns {Color} */
export const other = (color) => (color === "dark" ? "light" : "dark");

/** @param {string} fen @returns {Color} */
export const turnOf = (fen) => (fen.startsWith("B") ? "dark" : "light");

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

/** A FEN as it was pasted, without the word before it, any quotes or line ends. @param {string} text */
export const tidyFen = (text) =>
  text
    .replace(/["'`‘’“”„«»[\]]/g, "")
    .replace(/^\s*FEN\s*[:=]?/i, "")
    .replace(/(\d)\s*\n\s*(?=K?\d)/gi, "$1,")
    .replace(/\s+/g, " ")
    .trim();
