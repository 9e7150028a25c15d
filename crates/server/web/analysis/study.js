/** The game under analysis. It is kept for the tab, so that a reload loses nothing. */

/** @import { PositionQuery, MoveReview, PositionInfo, Step } from "../types.js" */
import { ask } from "../api.js";

/** @typedef {PositionQuery & {gameId: string, fen: string, title?: string, comments?: Record<number, string>}} Source */

export class Study {
  /** The moves of the source. @type {Step[]} */
  main = [];
  /** The moves on the board: those, or a line that leaves them. @type {Step[]} */
  steps = [];
  /** The engine's opinion of each move of the source. @type {MoveReview[]} */
  remarks = [];
  ply = 0;
  /** The position to set up, while that is being done. @type {string | null} */
  draft = null;

  /** @param {Source} source */
  constructor(source) {
    this.source = source;
  }

  /** Checks a source with the server. @param {Omit<Source, "fen"> & {fen?: string | null}} source */
  static async load(source) {
    /** @type {PositionInfo} */
    const { startFen, moves } = await ask("/positions", {
      gameId: source.gameId,
      fen: source.fen,
      moves: source.moves,
    });
    return Object.assign(new Study({ ...source, fen: startFen }), { main: moves, steps: moves });
  }

  /** The study that this tab had at this address. @returns {Study | null} */
  static restore() {
    const saved = JSON.parse(sessionStorage.getItem(`study${location.search}`) ?? "null");
    return saved && Object.assign(new Study(saved.source), saved);
  }

  save() {
    sessionStorage.setItem(`study${location.search}`, JSON.stringify(this));
  }

  /** How many moves on the board are those of the source. */
  get shared() {
    const fork = this.steps.findIndex((step, index) => step.text !== this.main[index]?.text);
    return fork < 0 ? this.steps.length : fork;
  }

  get fen() {
    return this.steps[this.ply - 1]?.fen ?? this.source.fen;
  }

  /** @returns {PositionQuery} */
  question(ply = this.ply) {
    const { gameId, fen } = this.source;
    return { gameId, fen, moves: this.steps.slice(0, ply).map((step) => step.text) };
  }

  /** @param {Step} step */
  play(step) {
    if (step.text !== this.steps[this.ply]?.text)
      this.steps = [...this.steps.slice(0, this.ply), step];
    this.ply++;
  }

  returnToMain() {
    this.ply = this.shared;
    this.steps = this.main;
  }
}
