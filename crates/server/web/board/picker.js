/** Turns picked squares into one of the server's legal moves. It knows no rule of the game. */

/** @import { Step } from "../types.js" */
/** @import { Marks } from "./view.js" */

/**
 * The squares of a route that are left after the picked ones, or null if it misses one.
 * @param {number[]} route
 * @param {number[]} picked
 */
function rest(route, picked) {
  let next = 0;
  for (const square of picked) {
    next = route.indexOf(square, next) + 1;
    if (next === 0) return null;
  }
  return route.slice(next);
}

export class Picker {
  /** @type {Step[]} */
  legal = [];
  /** The origin, then squares on the way. @type {number[]} */
  picked = [];
  /** The final square, while several moves that end there remain. @type {number | null} */
  goal = null;

  /** @param {number} [origin] */
  restart(origin) {
    this.picked = origin ? [origin] : [];
    this.goal = null;
  }

  /** The routes that fit what was picked. */
  #ways() {
    const fitting = this.legal.filter(
      ({ from, to }) => from === this.picked[0] && to === (this.goal ?? to),
    );
    return fitting
      .flatMap((step) =>
        step.routes.map((route) => ({ step, route, ahead: rest(route, this.picked) ?? [] })),
      )
      .filter((way) => way.ahead.length > 0);
  }

  /** Whether the square goes on with the move. @param {number} square */
  leadsTo(square) {
    return this.#ways().some((way) => way.ahead.includes(square));
  }

  /**
   * Takes a square for which `leadsTo` holds, and gives the move once only one is meant.
   * @param {number} square
   * @param {boolean} passing Whether the square is meant as one on the way, where it can be both.
   * @returns {Step | null}
   */
  pick(square, passing) {
    const passes = this.#ways().some((way) => way.ahead.slice(0, -1).includes(square));
    const ends = this.#ways().some((way) => way.step.to === square);
    if (ends && !(passes && (passing || square === this.goal))) this.goal = square;
    else this.picked.push(square);
    if (this.goal === null) return null;
    const ways = this.#ways();
    const spelledOut = ways.find((way) => way.route.length === this.picked.length + 1);
    const chosen = spelledOut ?? (ways.every((way) => way.step === ways[0].step) ? ways[0] : null);
    if (!chosen) return null;
    // The route that was picked goes first, to be the one that is shown.
    return { ...chosen.step, routes: [chosen.route, ...chosen.step.routes] };
  }

  /** @returns {Marks} */
  marks() {
    const ways = this.#ways();
    const target = ways.map((way) => way.step.to);
    return {
      selected: this.picked.slice(0, 1),
      picked: this.picked.slice(1),
      target,
      between: ways.flatMap((way) => way.ahead).filter((square) => !target.includes(square)),
      movable: this.legal.map((step) => step.from),
    };
  }
}
