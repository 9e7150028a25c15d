/** The engine's best line for the position on the board. */

/** @import { Analysis, PositionQuery } from "../types.js" */
import { ask } from "../api.js";
import { fill, h, sleep } from "../dom.js";
import { scoreText } from "../widgets/graph.js";

/** A quick look first, then a longer one if the position is still there. In milliseconds. */
const LOOKS = [100, 1000];
/** So that stepping through a game does not ask about every position. */
const PAUSE = 120;

export class EngineLine {
  element = h("p", { class: "finding" });
  #asked = 0;

  /** @param {(route: number[]) => void} point */
  constructor(point) {
    this.point = point;
  }

  /** Stops, and shows a text instead. @param {string} text */
  rest(text) {
    this.#asked++;
    fill(this.element, text);
    this.point([]);
  }

  /** @param {PositionQuery} question */
  async think(question) {
    this.rest("Thinking…");
    const turn = this.#asked;
    for (const milliseconds of LOOKS) {
      await sleep(PAUSE);
      /** @type {Analysis | false} */
      const found = turn === this.#asked && (await ask("/analysis", { ...question, milliseconds }));
      if (!found || turn !== this.#asked) return;
      const line = found.line.slice(0, 10).map((step) => step.text.replace("-", "‑"));
      fill(
        this.element,
        h("span", { class: "score" }, scoreText(found.score)),
        h("span", { class: "quiet" }, `depth ${found.depth}`),
        h("br"),
        line.join(" "),
      );
      this.point(found.line[0].routes[0]);
    }
  }
}
