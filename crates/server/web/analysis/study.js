/** The game under analysis, as a tree of moves. */

/** @import { GameTree, Review, Step, TreeNode } from "../types.js" */

/** @typedef {Omit<TreeNode, "parent"> & {parent: Node | null, children: Node[], ply: number}} Node */
/**
 * A study as plain data.
 * @typedef {object} Saved
 * @property {GameTree} tree
 * @property {number} [current] The index of the node on the board.
 * @property {string | null} [draft] The position to set up, while that is being done.
 * @property {string[]} [notes] What the reader said of its file.
 * @property {{of: string, found: Review} | null} [review] With the main line that it is of.
 */

export class Study {
  /** @param {Saved} saved */
  constructor({
    tree: { nodes, ...heading },
    current = 0,
    draft = null,
    notes = [],
    review = null,
  }) {
    /** @type {Node[]} */
    const linked = [];
    for (const node of nodes) {
      const parent = linked[node.parent ?? 0] ?? null;
      const ply = parent ? parent.ply + Number(!node.isSetup) : (heading.firstPly ?? 0);
      linked.push({ ...node, parent, children: [], ply });
      parent?.children.push(linked[linked.length - 1]);
    }
    this.heading = heading;
    this.root = linked[0];
    this.current = linked[current];
    this.draft = draft;
    this.notes = notes;
    this.review = review;
  }

  /** @returns {Saved} */
  save() {
    /** @type {TreeNode[]} */
    const nodes = [];
    let current = 0;
    for (const waiting = [{ node: this.root, parent: 0 }]; waiting.length > 0; ) {
      const [{ node, parent }] = waiting.splice(-1);
      const { children, ply: _, ...data } = node;
      if (node === this.current) current = nodes.length;
      waiting.push(...children.map((child) => ({ node: child, parent: nodes.length })).reverse());
      nodes.push({ ...data, parent });
    }
    return {
      tree: { ...this.heading, nodes },
      current,
      draft: this.draft,
      notes: this.notes,
      review: this.review,
    };
  }

  /** The nodes from the start to one. @param {Node} end */
  pathTo(end) {
    const path = [end];
    for (let node = end.parent; node; node = node.parent) path.push(node);
    return path.reverse();
  }

  /** The same, and on to the end of its line. @param {Node} node */
  lineThrough(node) {
    const line = this.pathTo(node);
    for (let next = node.children[0]; next; next = next.children[0]) line.push(next);
    return line;
  }

  /** The main line's nodes after the start, as far as they are legal moves. */
  get mainLine() {
    const line = this.lineThrough(this.root).slice(1);
    const end = line.findIndex((node) => !node.step);
    return end < 0 ? line : line.slice(0, end);
  }

  /** The last position on the way to the current node that no move leads to, and the legal moves after it. */
  get play() {
    const path = this.pathTo(this.current).filter((node) => node.fen);
    const first = path.findLastIndex((node) => !node.step);
    return {
      fen: String(path[first].fen),
      steps: path.slice(first + 1).flatMap((node) => node.step ?? []),
    };
  }

  get fen() {
    const { fen, steps } = this.play;
    return steps.at(-1)?.fen ?? fen;
  }

  question() {
    const { fen, steps } = this.play;
    return { gameId: this.heading.gameId, fen, moves: steps.map((step) => step.text) };
  }

  /** Whether it holds anything but a variant's start. @param {string} usualStart */
  hasWork(usualStart) {
    return (
      this.root.children.length > 0 ||
      this.root.fen !== usualStart ||
      Boolean(this.root.comment || this.draft)
    );
  }

  /** Goes along moves, and adds those that are new. @param {Step[]} steps */
  follow(steps) {
    for (const step of steps) {
      const parent = this.current;
      if (parent.children[0]?.isSetup)
        throw new Error("The game goes on from a new position here, so no move can be added.");
      const known = parent.children.find((child) => child.step?.text === step.text);
      this.current = known ?? {
        text: step.text,
        step,
        fen: step.fen,
        parent,
        children: [],
        ply: parent.ply + 1,
      };
      if (!known) parent.children.push(this.current);
    }
  }

  /** The first move of the variation that the current node is in, if it is in one. */
  get branch() {
    return this.pathTo(this.current).findLast(
      (node) => node.parent && node.parent.children[0] !== node,
    );
  }

  /** Makes that variation the main continuation where it begins. */
  promote() {
    const { branch } = this;
    if (branch?.parent)
      branch.parent.children = [
        branch,
        ...branch.parent.children.filter((node) => node !== branch),
      ];
  }

  /** Deletes the current move and all after it. */
  remove() {
    const { parent } = this.current;
    if (!parent) return;
    parent.children = parent.children.filter((node) => node !== this.current);
    this.current = parent;
  }
}
