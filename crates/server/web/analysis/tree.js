/** The moves of a study with their variations and comments, and the tools that edit them. */

/** @import { Child } from "../dom.js" */
/** @import { MoveReview } from "../types.js" */
/** @import { Node, Study } from "./study.js" */
import { h } from "../dom.js";
import { button, field, select } from "../widgets/forms.js";
import { moveButton, Stepper } from "../widgets/moves.js";

const MARKS = ["!", "!!", "!?", "?!", "?", "??"];
const SIGNS = { mistake: "?", blunder: "??" };

/** A comment without its commands, such as `[%clk 0:05:00]`. @param {string | undefined} text */
function commentOf(text) {
  const words = text?.replace(/\[%[^\]]*\]/g, "").trim();
  return words && h("bdi", { class: "comment" }, words);
}

export class TreeView {
  /** The line through the current node. @type {Node[]} */
  #line = [];
  #stepper;
  #comment = h("textarea", { rows: 2 });
  #marks = select([["", "none"], ...MARKS.map((mark) => [mark, mark])]);
  #promote;
  #delete;
  #go;

  /**
   * @param {(node: Node) => void} go
   * @param {(edit: (study: Study) => void, isLoss?: boolean) => void} change
   */
  constructor(go, change) {
    this.#go = go;
    const list = h("div", {
      class: "moves tree",
      role: "group",
      "aria-label": "Moves",
      tabindex: 0,
    });
    this.#stepper = new Stepper(list, (index) => go(this.#line[index]));
    this.#promote = button("Promote", () => change((study) => study.promote()), {
      title: "Make this variation the main line",
    });
    this.#delete = button("Delete", () => change((study) => study.remove(), true), {
      title: "Delete this move and all after it",
    });
    this.#comment.addEventListener("input", () =>
      change((study) => Object.assign(study.current, { comment: this.#comment.value })),
    );
    this.#marks.addEventListener("change", () =>
      change((study) => Object.assign(study.current, { marks: this.#marks.value })),
    );
    const notes = h(
      "details",
      {},
      h("summary", {}, "Comment and mark"),
      h("div", { class: "stack" }, field("Comment", this.#comment), field("Mark", this.#marks)),
    );
    this.elements = [...this.#stepper.elements, notes];
    this.buttons = [this.#promote, this.#delete];
  }

  /**
   * @param {Study} study
   * @param {Map<Node, MoveReview>} remarks
   */
  show(study, remarks) {
    const { current, root } = study;
    /** @returns {Child[]} */
    const step = (/** @type {Node} */ node, /** @type {boolean} */ isNumbered) => {
      const [lapse, isFirst] = [remarks.get(node)?.lapse, node.ply % 2 === 1];
      const number =
        !node.isSetup &&
        (isFirst || isNumbered) &&
        `${Math.ceil(node.ply / 2)}${isFirst ? "." : "…"}`;
      const marks = node.marks || (lapse ? SIGNS[lapse] : "");
      const text = node.isSetup
        ? "new position"
        : `${node.text}${marks}${node.nags?.map((nag) => ` $${nag}`).join("") ?? ""}`;
      const move = moveButton(
        text,
        node === current,
        () => this.#go(node),
        node.fen ? lapse : "illegal",
      );
      return [
        commentOf(node.startingComment),
        h("span", { class: "move" }, number && h("span", {}, number), move),
        commentOf(node.comment),
      ];
    };
    /** All that follows a node. @returns {Child[]} */
    const rest = (/** @type {Node} */ node, isNumbered = false) => {
      /** @type {Child[]} */
      const parts = [];
      for (let at = node; at.children.length > 0; at = at.children[0]) {
        const [main, ...others] = at.children;
        parts.push(...step(main, isNumbered));
        parts.push(
          ...others.map((other) =>
            h("div", { class: "variation" }, step(other, true), rest(other)),
          ),
        );
        isNumbered = others.length > 0 || Boolean(main.isSetup);
      }
      return parts;
    };
    this.#line = study.lineThrough(current);
    this.#stepper.show(
      [commentOf(root.comment), ...rest(root, true)],
      this.#line.indexOf(current),
      this.#line.length - 1,
    );
    if (this.#comment.value !== (current.comment ?? ""))
      this.#comment.value = current.comment ?? "";
    this.#marks.value = current.marks ?? "";
    this.#marks.disabled = this.#delete.disabled = current === root;
    this.#promote.disabled = !study.branch;
  }
}
