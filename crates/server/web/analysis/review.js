/** The engine's opinion of a study's main line. */

/** @import { MoveReview, Review, Step } from "../types.js" */
/** @import { Node, Study } from "./study.js" */
import { ask, cancelling } from "../api.js";
import { capital, fill, h } from "../dom.js";
import { button } from "../widgets/forms.js";
import { graph } from "../widgets/graph.js";

/** @param {Study} study */
const textOf = (study) => study.mainLine.map((node) => node.text).join(" ");

export class GameReview {
  element = h("div", { class: "stack" });
  #fresh = cancelling();
  #listener;

  /** @param {{go: (node: Node) => void, branch: (from: Node, steps: Step[]) => void, request: () => void}} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Asks for a review, unless the study has one or no moves. Any earlier request ends. @param {Study} study */
  async request(study) {
    const [signal, of] = [this.#fresh(), textOf(study)];
    if (!of || study.review?.of === of) return;
    const { gameId, startFen } = study.heading;
    /** @type {Review} */
    const found = await ask("/reviews", { gameId, fen: startFen, moves: of.split(" ") }, signal);
    study.review = { of, found };
  }

  /**
   * Shows it, and gives the remark on each move that it still holds for.
   * @param {Study} study
   * @returns {Map<Node, MoveReview>}
   */
  show(study) {
    const { mainLine, review, current, root } = study;
    const texts = review?.of.split(" ") ?? [];
    const changed = mainLine.findIndex((node, index) => node.text !== texts[index]);
    const nodes = changed < 0 ? mainLine : mainLine.slice(0, changed);
    const moves = review?.found.moves.slice(0, nodes.length) ?? [];
    const remarks = new Map(moves.map((remark, index) => [nodes[index], remark]));
    const [remark, isWhole] = [remarks.get(current), review?.of === textOf(study)];
    const { light, dark } = review?.found.accuracy ?? {};
    const accuracy = Object.entries({ White: light, Black: dark }).flatMap(([side, share]) =>
      share == null ? [] : [`${side} ${Math.round(share)}%`],
    );
    const shown = study.pathTo(current).filter((node) => remarks.has(node)).length;
    const better =
      remark?.lapse &&
      button(
        `${remark.best} was best`,
        () => this.#listener.branch(current.parent ?? root, remark.line),
        { class: "plain" },
      );
    fill(
      this.element,
      moves.length > 0 && graph(moves, shown, (ply) => this.#listener.go(nodes[ply - 1] ?? root)),
      isWhole &&
        h(
          "p",
          { class: "quiet" },
          remark?.lapse
            ? [`${capital(remark.lapse)}: `, better]
            : `Accuracy: ${accuracy.join(", ")}`,
        ),
      !isWhole && mainLine.length > 1 && button("Review the game", this.#listener.request),
    );
    return remarks;
  }
}
