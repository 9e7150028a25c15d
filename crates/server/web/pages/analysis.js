/** The analysis board, and the free board on which its positions are set up. */

/** @import { Node, Saved } from "../analysis/study.js" */
/** @import { Context } from "../main.js" */
/** @import { ExactMoves, PositionInfo, Step } from "../types.js" */
import { exactResults } from "../analysis/endings.js";
import { EngineLines } from "../analysis/engine.js";
import { Explorer } from "../analysis/explorer.js";
import { exporter } from "../analysis/exporter.js";
import { importer } from "../analysis/importer.js";
import { GameReview } from "../analysis/review.js";
import { setUpTools } from "../analysis/setup.js";
import {
  fromAddress,
  fromCollected,
  fromPosition,
  recallStudies,
  rememberStudies,
} from "../analysis/sources.js";
import { Study } from "../analysis/study.js";
import { TreeView } from "../analysis/tree.js";
import { ask, cancelling } from "../api.js";
import { Board } from "../board/board.js";
import { fill, h, recall, remember } from "../dom.js";
import { button, choices, field, nameOf, noticeLine, variantSelect } from "../widgets/forms.js";
import { boardButtons, Playback } from "../widgets/moves.js";

/** How many steps Undo can go back. */
const MAX_UNDO = 10;

/** The players with their colours, and what else the tags say. @param {Study} study */
function headingOf({ heading, notes }) {
  /** @type {Record<string, string | undefined>} */
  const tags = Object.fromEntries(
    (heading.tags ?? []).filter(([, value]) => !/^[?.*\s-]*$/.test(value)).reverse(),
  );
  const side = (/** @type {string} */ color) => [
    h("bdi", {}, nameOf({ name: tags[color] ?? "?" })),
    ` (${color})`,
  ];
  const facts = [
    tags.Result,
    tags.Event,
    tags.Round && `round ${tags.Round}`,
    tags.Date?.replace(/\.\?\?/g, ""),
  ];
  return [
    h(
      "h1",
      {},
      tags.White || tags.Black ? [...side("White"), " v ", ...side("Black")] : "Analysis",
    ),
    h("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
    notes.length > 0 &&
      h(
        "ul",
        { class: "warnings" },
        notes.map((note) => h("li", {}, note)),
      ),
  ];
}

class AnalysisPage {
  #notice = noticeLine();
  #mode = choices("Board", [
    ["analyse", "Analyse"],
    ["set up", "Set up"],
  ]);
  #heading = h("div");
  #stage = h("div", { class: "sticky" });
  #exact = h("div");
  #undo = button("Undo", () => this.#goBack());
  #play = (/** @type {Step[]} */ steps) => this.#change((study) => study.follow(steps));
  #go = (/** @type {Node} */ current) => this.#change((study) => Object.assign(study, { current }));
  #tree = new TreeView(this.#go, (edit, isLoss) => this.#change(edit, isLoss));
  #engine = new EngineLines({
    point: (route) => this.#playback.board.point(route),
    play: this.#play,
  });
  #review = new GameReview({
    go: this.#go,
    branch: (current, steps) =>
      this.#change((study) => {
        Object.assign(study, { current }).follow(steps);
        study.current = study.pathTo(study.current).at(-steps.length) ?? current;
      }),
    request: () => this.#requestReview(),
  });
  #explorer = new Explorer({
    play: this.#play,
    open: (game, fen) => {
      const study = fromCollected(game);
      study.current = study.mainLine.find((node) => node.fen === fen) ?? study.root;
      this.#open(study);
    },
  });
  #exporter = exporter(() => ({
    study: this.#study,
    bottom: this.#playback.board.bottom,
    numbered: Boolean(this.#playback.board.numbered),
  }));
  #analysing = h(
    "div",
    { class: "stack" },
    this.#engine.element,
    this.#exact,
    this.#review.element,
    this.#tree.elements,
  );
  #tools = setUpTools({
    fen: () => this.#study.draft ?? this.#study.fen,
    start: () => this.#playback.board.variant.startFen,
    change: this.#notice.guard((fen) => this.#setDraft(fen)),
  });
  #fresh = cancelling();
  /** What the board was last drawn for. */
  #drawn = "";
  #context;
  #variants;
  #study;
  #earlier;
  #playback;

  /**
   * @param {Context} context
   * @param {Study} study
   * @param {Saved[]} earlier What Undo leads back to, the latest last.
   */
  constructor(context, study, earlier) {
    this.#context = context;
    this.#study = study;
    this.#earlier = earlier;
    this.#variants = variantSelect(context.variants);
    this.#playback = this.#newBoard();
    const { guard } = this.#notice;
    const openPosition = async (/** @type {string | null} */ fen) =>
      this.#open(await fromPosition(context, this.#variants.value, fen));
    this.#variants.addEventListener(
      "change",
      guard(() => openPosition(null)),
    );
    this.#mode.element.addEventListener(
      "change",
      guard(() => this.#switchMode()),
    );
    const turn = boardButtons(
      () => this.#playback.board,
      () => remember(sessionStorage, "flipped", !recall(sessionStorage, "flipped")),
    );
    const board = h(
      "section",
      { class: "card stack" },
      this.#heading,
      this.#mode.element,
      this.#analysing,
      this.#tools.element,
      this.#notice.element,
      h("div", { class: "row" }, this.#tree.buttons, this.#undo),
      h("div", { class: "row" }, turn, this.#exporter.play),
    );
    const openGames = (/** @type {Blob} */ file, /** @type {string} */ name) =>
      this.#explorer.openFile({ file, name, gameId: this.#variants.value });
    const input = h(
      "section",
      { class: "card stack" },
      field("Variant", this.#variants),
      importer(openPosition, openGames),
    );
    const side = h(
      "div",
      { class: "stack" },
      h("div", { class: "stack" }, board, input),
      h("div", { class: "stack" }, this.#explorer.element, this.#exporter.element),
    );
    fill(context.root, h("div", { class: "table study" }, this.#stage, side));
    this.#show(study);
  }

  /** @param {string} text */
  tell(text) {
    this.#notice.say(text);
  }

  #newBoard() {
    const variant = this.#context.variant(this.#study.heading.gameId);
    const board = new Board(variant, variant.firstMover, {
      move: this.#notice.guard((step) => this.#move(step)),
      explain: async (attempt) => (await this.#situation({ attempt })).rule ?? null,
      edit: (square) => this.#study.draft !== null && this.#tools.edit(square),
      notice: this.#notice.say,
    });
    if (recall(sessionStorage, "flipped")) board.flip();
    fill(this.#stage, board.element);
    return new Playback(board);
  }

  /** Lets Undo lead back to the study as it is. */
  #keepForUndo() {
    if (this.#study.hasWork(this.#playback.board.variant.startFen))
      this.#earlier = [...this.#earlier, this.#study.save()].slice(-MAX_UNDO);
  }

  #goBack() {
    const saved = this.#earlier.pop();
    if (saved) this.#show(new Study(saved));
  }

  /** @param {Study} study */
  #open(study) {
    this.#keepForUndo();
    this.#show(study);
  }

  /** @param {Study} study */
  #show(study) {
    this.#study = study;
    this.#playback = this.#newBoard();
    this.#drawn = "";
    this.#variants.value = study.heading.gameId;
    fill(this.#heading, headingOf(study));
    this.#change(() => {});
    this.#requestReview();
  }

  #requestReview() {
    this.#notice.guard(async () => {
      await this.#review.request(this.#study);
      this.#describe();
    })();
  }

  async #switchMode() {
    const { draft, fen, heading } = this.#study;
    if (draft === null || draft === fen)
      return this.#change((study) => Object.assign(study, { draft: draft === null ? fen : null }));
    try {
      const made = await fromPosition(this.#context, heading.gameId, draft);
      this.#study.draft = null;
      this.#open(made);
    } finally {
      this.#describe();
    }
  }

  /** @param {Step} step */
  #move(step) {
    const { draft } = this.#study;
    return draft === null ? this.#play([step]) : this.#setDraft(draft[0] + step.fen.slice(1));
  }

  /** @param {string} fen */
  async #setDraft(fen) {
    const [study, before] = [this.#study, this.#study.draft];
    const settle = (/** @type {string | null} */ draft) => {
      this.#drawn = "";
      this.#change(() => Object.assign(study, { draft }));
    };
    study.draft = fen;
    try {
      const checked = (await this.#situation()).fen;
      if (study.draft === fen) settle(checked);
    } catch (error) {
      settle(before);
      throw error;
    }
  }

  /**
   * @param {{attempt?: string}} more
   * @param {AbortSignal} [signal]
   * @returns {Promise<PositionInfo>}
   */
  #situation(more = {}, signal = undefined) {
    const { draft, heading } = this.#study;
    if (draft === null) return ask("/positions", { ...this.#study.question(), ...more }, signal);
    return ask("/positions/free", { gameId: heading.gameId, fen: draft, ...more }, signal);
  }

  /**
   * @param {(study: Study) => unknown} edit
   * @param {boolean} [isLoss] Whether it takes work away.
   */
  #change(edit, isLoss) {
    this.#notice.say("");
    this.#notice.guard(async () => {
      if (isLoss) this.#keepForUndo();
      try {
        edit(this.#study);
      } catch (error) {
        this.#drawn = "";
        this.#notice.say(error instanceof Error ? error.message : String(error));
      }
      this.#exporter.clear();
      this.#describe();
      await this.#draw();
    })();
  }

  /** Shows all that needs no answer from the server. */
  #describe() {
    const study = this.#study;
    const isDraft = study.draft !== null;
    this.#mode.value = isDraft ? "set up" : "analyse";
    for (const element of [this.#analysing, this.#explorer.element, ...this.#tree.buttons])
      element.hidden = isDraft;
    this.#tools.element.hidden = !isDraft;
    this.#tools.show();
    this.#undo.disabled = this.#earlier.length === 0;
    this.#tree.show(study, this.#review.show(study));
    this.#exporter.show();
    if (!rememberStudies([...this.#earlier, study.save()]))
      this.#notice.say("This browser has no room to keep the game for a reload: download it.");
  }

  async #draw() {
    const [study, { board }] = [this.#study, this.#playback];
    const [{ draft, play, current }, question] = [study, study.question()];
    const state = JSON.stringify([draft, question, current.fen]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const signal = this.#fresh();
    this.#playback.show(draft ?? play.fen, draft === null ? play.steps : []);
    this.#engine.show(
      null,
      current.fen
        ? ""
        : "This line has a move that is not legal. The board shows the position before it.",
    );
    fill(this.#exact);
    board.allow(draft === null ? null : "both");
    if (draft === null && !current.fen) return;
    const { turn, legalMoves, result } = await this.#situation({}, signal);
    board.allow(draft === null ? turn : "both", legalMoves);
    if (draft !== null) return;
    this.#explorer.show({ gameId: question.gameId, fen: study.fen });
    if (result) return this.#engine.show(null, `${result.text}.`);
    this.#engine.show(question);
    /** @type {ExactMoves} */
    const { moves } = await ask("/endings", question, signal);
    fill(this.#exact, exactResults(moves, this.#play));
  }
}

/** @param {Context} context */
export async function open(context) {
  const sheet = document.head.appendChild(
    h("link", { rel: "stylesheet", href: "/assets/analysis/study.css" }),
  );
  const isStyled = new Promise((resolve) => sheet.addEventListener("load", resolve));
  const studies = recallStudies();
  let problem = "";
  const named = await fromAddress(context).catch((error) => {
    problem = error.message;
  });
  // From now on a reload shows the work on it, and not the game anew.
  history.replaceState(null, "", "/analysis");
  addEventListener("hashchange", () => location.reload());
  const kept = named ? undefined : studies.pop();
  const gameId = context.variant(recall(localStorage, "choices")?.variant).id;
  const study = named ?? (kept ? new Study(kept) : await fromPosition(context, gameId));
  await isStyled;
  new AnalysisPage(context, study, studies).tell(problem);
}
