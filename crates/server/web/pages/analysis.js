/** The analysis board, and the free board on which its positions are set up. */

/** @import { Context } from "../main.js" */
/** @import { MatchRecord, PositionInfo, Step } from "../types.js" */
import { EngineLine } from "../analysis/engine.js";
import { importer } from "../analysis/importer.js";
import { setUpTools } from "../analysis/setup.js";
import { Study } from "../analysis/study.js";
import { ask, get } from "../api.js";
import { Board } from "../board/board.js";
import { turnOf } from "../board/pieces.js";
import { capital, fill, h, say } from "../dom.js";
import {
  button,
  choices,
  copyable,
  field,
  nameOf,
  noticeLine,
  variantSelect,
} from "../widgets/forms.js";
import { graph } from "../widgets/graph.js";
import { boardButtons, MoveList, Playback } from "../widgets/moves.js";

class AnalysisPage {
  #notice = noticeLine();
  #mode = choices("Board", [
    ["analyse", "Analyse"],
    ["set up", "Set up"],
  ]);
  #title = h("h1", { class: "quiet" });
  #remark = h("p", { class: "quiet", role: "status" });
  #stage = h("div");
  #graph = h("div");
  #fen = h("div");
  #list = new MoveList((ply) =>
    this.#change(() => {
      this.#study.ply = ply;
    }),
  );
  #engine = new EngineLine((route) => this.#playback.board.point(route));
  #back = button("Back to the game", () => this.#change(() => this.#study.returnToMain()));
  #analysing = h(
    "div",
    { class: "stack" },
    this.#engine.element,
    this.#graph,
    this.#list.elements,
    this.#remark,
    this.#back,
  );
  #tools = setUpTools({
    fen: () => this.#study.draft ?? this.#study.fen,
    start: () => this.#playback.board.variant.startFen,
    change: this.#notice.guard((fen) => this.#setDraft(fen)),
  });
  /** Grows with each change, so that a late answer about an earlier position is dropped. */
  #drawn = 0;
  #context;
  #variants;
  #study;
  #playback;

  /**
   * @param {Context} context
   * @param {Study} study
   */
  constructor(context, study) {
    this.#context = context;
    this.#study = study;
    this.#variants = variantSelect(context.variants);
    this.#playback = this.#newBoard();
    const { guard } = this.#notice;
    this.#variants.addEventListener(
      "change",
      guard(async () => this.#open(await Study.load({ gameId: this.#variants.value, moves: [] }))),
    );
    this.#mode.element.addEventListener(
      "change",
      guard(() => this.#switchMode()),
    );
    const board = h(
      "section",
      { class: "card stack" },
      this.#title,
      this.#mode.element,
      this.#analysing,
      this.#tools.element,
      this.#notice.element,
      h(
        "div",
        { class: "row" },
        boardButtons(() => this.#playback.board),
      ),
    );
    const input = h(
      "section",
      { class: "card stack" },
      field("Variant", this.#variants),
      importer(
        () => this.#variants.value,
        (study) => this.#open(study),
      ),
      this.#fen,
    );
    fill(
      context.root,
      h("div", { class: "table" }, this.#stage, h("div", { class: "stack" }, board, input)),
    );
    this.#stage.classList.add("sticky");
    this.#open(study);
  }

  #newBoard() {
    const variant = this.#context.variant(this.#study.source.gameId);
    const board = new Board(variant, variant.firstMover, {
      move: this.#notice.guard((step) => this.#move(step)),
      explain: async (attempt) => (await this.#situation({ attempt })).rule ?? null,
      edit: (square) => this.#study.draft !== null && this.#tools.edit(square),
      notice: this.#notice.say,
    });
    fill(this.#stage, board.element);
    return new Playback(board);
  }

  /** @param {Study} study */
  #open(study) {
    this.#study = study;
    this.#playback = this.#newBoard();
    this.#variants.value = study.source.gameId;
    say(this.#title, study.source.title || "Analysis");
    this.#change(() => {});
    if (study.main.length === study.remarks.length) return;
    this.#notice.guard(async () => {
      const { gameId, fen, moves } = study.source;
      study.remarks = (await ask("/reviews", { gameId, fen, moves })).moves;
      this.#describe();
    })();
  }

  async #switchMode() {
    const study = this.#study;
    if (study.draft === null)
      return this.#change(() => {
        study.draft = study.fen;
      });
    if (study.draft === study.fen)
      return this.#change(() => {
        study.draft = null;
      });
    try {
      this.#open(await Study.load({ gameId: study.source.gameId, fen: study.draft, moves: [] }));
    } finally {
      this.#describe();
    }
  }

  /** @param {Step} step */
  #move(step) {
    const study = this.#study;
    if (study.draft === null) return this.#change(() => study.play(step));
    return this.#setDraft(study.draft[0] + step.fen.slice(1));
  }

  /** @param {string} fen */
  async #setDraft(fen) {
    const [study, before] = [this.#study, this.#study.draft];
    study.draft = fen;
    try {
      const checked = (await this.#situation()).fen;
      if (study.draft === fen)
        this.#change(() => {
          study.draft = checked;
        });
    } catch (error) {
      this.#change(() => {
        study.draft = before;
      });
      throw error;
    }
  }

  /**
   * @param {{attempt?: string}} more
   * @returns {Promise<PositionInfo & {rule: string | null}>}
   */
  #situation(more = {}) {
    const { draft, source } = this.#study;
    if (draft === null) return ask("/positions", { ...this.#study.question(), ...more });
    return ask("/positions/free", { gameId: source.gameId, fen: draft, ...more });
  }

  /** @param {() => void} edit */
  #change(edit) {
    edit();
    this.#notice.say("");
    this.#notice.guard(() => this.#draw())();
  }

  /** Shows all that needs no answer from the server. */
  #describe() {
    const study = this.#study;
    const { ply, shared, draft, remarks, source } = study;
    const [remark, comment] = ply <= shared ? [remarks[ply - 1], source.comments?.[ply]] : [];
    const go = (/** @type {number} */ ply) =>
      this.#change(() => Object.assign(study, { steps: study.main, ply }));
    this.#mode.value = draft === null ? "analyse" : "set up";
    this.#analysing.hidden = draft !== null;
    this.#tools.element.hidden = draft === null;
    this.#tools.show();
    this.#back.hidden = study.main.length === 0 || shared === study.steps.length;
    this.#list.show(
      study.steps,
      ply,
      turnOf(source.fen) !== this.#playback.board.variant.firstMover,
      remarks.slice(0, shared),
    );
    fill(this.#graph, remarks.length > 0 && graph(remarks, Math.min(ply, shared), go));
    fill(this.#fen, copyable(draft ?? study.fen));
    say(
      this.#remark,
      `${remark?.lapse ? `${capital(remark.lapse)}: ${remark.best} was best. ` : ""}${comment ?? ""}`,
    );
    study.save();
  }

  async #draw() {
    const [study, { board }, drawn] = [this.#study, this.#playback, ++this.#drawn];
    this.#playback.show(
      study.draft ?? study.source.fen,
      study.draft === null ? study.steps.slice(0, study.ply) : [],
    );
    this.#describe();
    this.#engine.rest("");
    board.allow(study.draft === null ? null : "both");
    const { turn, legalMoves, result } = await this.#situation();
    if (drawn !== this.#drawn) return;
    board.allow(study.draft === null ? turn : "both", legalMoves);
    if (result) this.#engine.rest(`${result.text}.`);
    else if (study.draft === null) await this.#engine.think(study.question());
  }
}

/** @param {string} matchId @param {Study | null} kept */
async function studyOf(matchId, kept) {
  /** @type {MatchRecord} */
  const { gameId, startFen, moves, players } = await get(`/matches/${encodeURIComponent(matchId)}`);
  const title = players.map((seat) => (seat ? nameOf(seat) : "?")).join(" v ");
  if (kept && (kept.source.title !== title || kept.main.length === moves.length)) return kept;
  const study = await Study.load({
    gameId,
    fen: startFen,
    moves: moves.map((step) => step.text),
    title,
  });
  return Object.assign(study, { ply: moves.length });
}

/** @param {Context} context */
export async function open(context) {
  const [matchId, kept] = [new URLSearchParams(location.search).get("match"), Study.restore()];
  const gameId = context.variant(JSON.parse(localStorage.getItem("choices") ?? "{}").variant).id;
  new AnalysisPage(
    context,
    matchId ? await studyOf(matchId, kept) : (kept ?? (await Study.load({ gameId, moves: [] }))),
  );
}
