/** One match: to play, to watch or to replay. */

/** @import { Context } from "../main.js" */
/** @import { Color, MatchRecord, Step } from "../types.js" */
import { ask, follow, get, guest, hostKey, send, unless } from "../api.js";
import { Board } from "../board/board.js";
import { COLOR_NAMES, other, turnOf } from "../board/pieces.js";
import { count, fill, h, query, recall, remember, say } from "../dom.js";
import { GameActions, questionOf } from "../widgets/actions.js";
import { noticeLine, rulesOf } from "../widgets/forms.js";
import { invitation } from "../widgets/invitation.js";
import { boardButtons, MoveList, Playback } from "../widgets/moves.js";
import { PlayerBar, titleOf } from "../widgets/player.js";
import { rematchButtons } from "../widgets/rematch.js";
import { sound, soundSwitch } from "../widgets/sounds.js";
import { turningPoint } from "../widgets/turning-point.js";

/** The count to a draw is shown from this many plies down. */
const DRAW_IS_NEAR = 20;

/** Who made a match, where that is news: it was no player of it, or it chose moves for them.
 * @param {MatchRecord} match */
function originOf({ createdBy, players, presetMoves }) {
  if (!createdBy || createdBy.id === guest()?.id) return "";
  if (presetMoves > 1) return `first ${presetMoves} plies set by ${createdBy.name}`;
  return players.some((seat) => seat?.id === createdBy.id) ? "" : `made by ${createdBy.name}`;
}

class GamePage {
  #notice = noticeLine();
  #status = h("p", { class: "status", role: "status" });
  #detail = h("p", { class: "quiet" });
  #spoken = h("p", { class: "spoken", role: "status" });
  #actions = h("div", { class: "stack" });
  #orders = h("div");
  #bars = [new PlayerBar("top"), new PlayerBar("bottom")];
  #list = new MoveList((ply) => this.#go(ply));
  /** The ply that the board shows, or null while it follows the game. @type {number | null} */
  #ply = null;
  /** Our move, shown before the server has answered. @type {Step | null} */
  #sent = null;
  /** @type {GameActions | null} */
  #buttons = null;
  #playOn = h("a", { class: "button" }, "Play from here");
  #heard = performance.now();
  #match;
  #board;
  #playback;

  /**
   * @param {Context} context
   * @param {MatchRecord} match
   */
  constructor(context, match) {
    const variant = context.variant(match.gameId);
    this.#match = match;
    const flipped = `bottom of ${match.matchId}`;
    this.#board = new Board(
      variant,
      recall(sessionStorage, flipped) ?? this.#mine()[0] ?? turnOf(match.startFen),
      {
        move: this.#notice.guard((step) => this.#move(step)),
        explain: (attempt) => this.#explain(attempt),
        notice: this.#notice.say,
      },
    );
    this.#playback = new Playback(this.#board);
    const facts = [
      variant.name,
      match.clock?.control,
      match.rated ? "rated" : "unrated",
      originOf(match),
    ]
      .filter(Boolean)
      .join(" · ");
    const tools = [
      ...boardButtons(
        () => this.#board,
        () => {
          remember(sessionStorage, flipped, this.#board.bottom);
          this.#draw();
        },
      ),
      soundSwitch(),
      h("a", { class: "button", href: `/analysis?match=${match.matchId}` }, "Analyse"),
      h(
        "a",
        {
          class: "button",
          href: `/api/matches/${match.matchId}/pdn`,
          download: true,
          "aria-label": "Download as PDN",
        },
        "PDN",
      ),
    ];
    const panel = h(
      "section",
      { class: "card stack" },
      h(
        "h1",
        { class: "quiet" },
        facts,
        match.tournamentId && [
          " · ",
          h("a", { href: `/tournament/${match.tournamentId}` }, "tournament"),
        ],
      ),
      h("div", {}, this.#status, this.#detail, this.#notice.element),
      this.#actions,
      this.#orders,
      this.#list.elements,
      h("div", { class: "row" }, tools),
      rulesOf(variant),
      this.#spoken,
    );
    fill(
      context.root,
      h(
        "div",
        { class: "table game" },
        this.#bars[0].element,
        this.#board.element,
        this.#bars[1].element,
        panel,
      ),
    );
    this.#offerActions();
    this.#draw();
  }

  /** The colours that this browser plays. @returns {Color[]} */
  #mine() {
    return this.#match.players.flatMap((seat) =>
      seat && seat.id === guest()?.id ? [seat.color] : [],
    );
  }

  /** @param {MatchRecord} match */
  update(match) {
    const before = this.#match;
    [this.#match, this.#heard] = [match, performance.now()];
    if (match.moveCount > before.moveCount + Number(this.#sent !== null))
      this.#sound(match.moves.at(-1));
    if (match.sequence !== before.sequence || match.result) {
      this.#sent = null;
      this.#board.point([]);
    }
    if (match.moveCount < before.moveCount) {
      this.#ply = null;
      this.#board.allowPlan(null);
    }
    if (match.status !== before.status) {
      this.#notice.say("");
      if (before.status === "open") this.#board.orient(this.#mine()[0] ?? this.#board.bottom);
      if (before.status === "open") sound("move");
      this.#offerActions();
    }
    this.#buttons?.show(match);
    this.#draw();
  }

  /** @param {Step | undefined} step */
  #sound(step) {
    sound(step?.captures.length ? "capture" : "move");
  }

  /** @param {number} ply */
  #go(ply) {
    this.#ply = ply < this.#match.moves.length ? ply : null;
    this.#board.point([]);
    this.#draw();
  }

  /** @param {string} attempt */
  async #explain(attempt) {
    return (await ask("/positions", { ...questionOf(this.#match), attempt })).rule;
  }

  /** @param {Step} step */
  async #move(step) {
    const { matchId, sequence } = this.#match;
    const action = { type: "move", from: step.from, to: step.to, captures: step.captures };
    this.#sent = step;
    this.#sound(step);
    this.#draw();
    try {
      const sent = send(`/matches/${matchId}/action`, {
        body: { sequence, action },
        repeatable: true,
      });
      await sent.catch(unless("stale_sequence", "game_already_over"));
    } catch (error) {
      this.#sent = null;
      this.#draw();
      throw error;
    }
  }

  #headline() {
    const [match, mine] = [this.#match, this.#mine()];
    const winner = match.result?.winnerColor;
    if (match.status === "open")
      return match.players.some(Boolean) ? "Waiting for an opponent" : "Waiting for the players";
    if (winner)
      return mine.length === 1 && mine[0] === winner ? "You win" : `${titleOf(match, winner)} wins`;
    if (match.result) return match.result.reason === "void" ? "No result" : "Draw";
    const turn = this.#sent ? other(match.turn) : match.turn;
    return mine.length === 1 && mine[0] === turn ? "Your move" : `${COLOR_NAMES[turn]} to move`;
  }

  #draw() {
    const match = this.#match;
    const steps = this.#sent ? [...match.moves, this.#sent] : match.moves;
    const ply = this.#ply ?? steps.length;
    const canMove =
      match.status === "running" &&
      this.#ply === null &&
      !this.#sent &&
      this.#mine().includes(match.turn);
    this.#playback.show(match.startFen, steps.slice(0, ply));
    this.#board.allow(canMove ? match.turn : null, canMove ? match.legalMoves : []);
    this.#list.show(steps, ply, turnOf(match.startFen) !== this.#board.variant.firstMover);
    this.#bars[0].show(match, other(this.#board.bottom), this.#heard);
    this.#bars[1].show(match, this.#board.bottom, this.#heard);
    this.#playOn.href = `/?${query({ variant: match.gameId, fen: steps[ply - 1]?.fen ?? match.startFen })}`;
    const left = match.movesUntilDraw ?? Infinity;
    const draw =
      left <= DRAW_IS_NEAR
        ? `Drawn in ${count(left, "ply", "plies")} unless there is progress.`
        : "";
    const earlier = this.#ply === null ? "" : "This is an earlier position. Press » to return.";
    say(this.#status, this.#headline());
    say(this.#detail, match.result ? `${match.result.text}.` : earlier || draw);
    say(
      this.#spoken,
      ply ? `${COLOR_NAMES[other(turnOf(steps[ply - 1].fen))]} played ${steps[ply - 1].text}` : "",
    );
    document.title = `${this.#headline() === "Your move" ? "▶ " : ""}${this.#headline()} · Damier`;
    const waits =
      match.status === "running" && this.#ply === null && !canMove && this.#mine().length === 1;
    // Last, as it may make the move that was entered meanwhile.
    this.#board.allowPlan(waits ? this.#mine()[0] : null);
  }

  async #offerOrders() {
    const { gameOrders } = await import("../widgets/host.js");
    fill(this.#orders, gameOrders(this.#match));
  }

  #offerActions() {
    if (hostKey()) this.#offerOrders();
    const [match, mine, notice] = [this.#match, this.#mine(), this.#notice];
    const isPlaying = match.status === "running" && mine.length > 0;
    this.#buttons = isPlaying
      ? new GameActions(match, notice, (route) => this.#board.point(route))
      : null;
    if (match.status === "open") return fill(this.#actions, invitation(match, notice));
    if (match.status === "running") return fill(this.#actions, this.#buttons?.element);
    const again = mine.length > 0 && rematchButtons(match, notice);
    const show = (/** @type {number} */ ply, /** @type {number[]} */ route) => {
      this.#go(ply);
      this.#board.point(route);
    };
    fill(
      this.#actions,
      again,
      turningPoint(match, mine, notice, show),
      h("div", { class: "row" }, h("a", { class: "button", href: "/" }, "New game"), this.#playOn),
    );
  }
}

/** @param {Context} context */
export async function open(context) {
  const match = await get(`/matches/${context.id}`);
  const page = new GamePage(context, match);
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  await follow(match, (news) => page.update(news));
}
