/** What a person can do in a running game besides moving. */

/** @import { Analysis, Color, MatchRecord, OfferKind } from "../types.js" */
/** @import { Notice } from "./forms.js" */
import { ask, guest, Refusal, send } from "../api.js";
import { COLOR_NAMES } from "../board/pieces.js";
import { fill, h, say } from "../dom.js";
import { button, confirmedButton } from "./forms.js";
import { playAgain } from "./rematch.js";

const HINT_MILLISECONDS = 400;
/** What each offer is called by its maker, and by the other. */
const OFFERS = {
  draw: ["You have offered a draw.", "Your opponent offers a draw."],
  "take-back": [
    "You have asked to take back your move.",
    "Your opponent asks to take back their move.",
  ],
};

/** The position that a match has reached. @param {MatchRecord} match */
export const questionOf = ({ gameId, startFen, moves }) => ({
  gameId,
  fen: startFen,
  moves: moves.map((step) => step.text),
});

export class GameActions {
  #offer = h("div", { class: "row offer", role: "status" });
  #absent = h("div", { class: "stack" });
  #takeBack = button("Take back", () => this.#say({ kind: "take-back" }));
  #hint = button("Hint", () => this.#notice.guard(() => this.#showHint())());
  #draw;
  #resign;
  #match;
  #notice;
  #hasAnswered = false;

  /**
   * @param {MatchRecord} match
   * @param {Notice} notice
   * @param {(route: number[]) => void} point
   */
  constructor(match, notice, point) {
    this.#match = match;
    this.#notice = notice;
    this.point = point;
    this.#draw = confirmedButton(
      () => (this.#opponent() ? "Offer a draw" : "Agree a draw"),
      () => this.#say({ kind: "draw" }),
    );
    this.#resign = confirmedButton(
      () => this.#resignLabel(),
      notice.guard(() => this.#giveUp()),
    );
    // In rows of their own, so that a longer label moves no button under a second click.
    const buttons = [
      h("div", { class: "row" }, this.#takeBack, this.#hint),
      h("div", { class: "row" }, this.#draw, this.#resign),
    ];
    this.element = h("div", { class: "stack" }, this.#offer, this.#absent, buttons);
    this.show(match);
  }

  /** Nobody, if both sides play at this screen. */
  #opponent() {
    return this.#match.players.find((seat) => seat?.id !== guest()?.id);
  }

  #resignLabel() {
    return this.#opponent() ? "Resign" : `Resign for ${COLOR_NAMES[this.#match.turn]}`;
  }

  /** A resignation that crosses the opponent's move is sent again. */
  async #giveUp(sequence = this.#match.sequence) {
    const body = { sequence, action: { type: "resign" } };
    try {
      await send(`/matches/${this.#match.matchId}/action`, { body, repeatable: true });
    } catch (error) {
      const code = error instanceof Refusal && error.code;
      if (error instanceof Refusal && code === "stale_sequence") await this.#giveUp(error.sequence);
      else if (code !== "game_already_over") throw error;
    }
  }

  /** @param {{kind: OfferKind, accept?: boolean}} [body] Without one, it declines or withdraws. */
  #say(body) {
    this.#hasAnswered = !body;
    this.#notice.say("");
    return this.#notice.guard(async () => {
      const method = body ? "POST" : "DELETE";
      /** @type {MatchRecord} */
      const after = await send(`/matches/${this.#match.matchId}/offer`, { method, body });
      if (body?.kind === "draw" && !after.result && !after.offer)
        this.#notice.say("The computer declines: it sees chances to win.");
    })();
  }

  async #showHint() {
    const { fen } = this.#match;
    /** @type {Analysis} */
    const { line } = await ask("/analysis", {
      ...questionOf(this.#match),
      milliseconds: HINT_MILLISECONDS,
    });
    if (fen !== this.#match.fen) return;
    this.point(line[0].routes[0]);
    fill(this.#offer, h("p", {}, `Hint: ${line[0].text}`));
  }

  /** @param {Color | undefined} mine */
  #showOffer(mine) {
    const { offer } = this.#match;
    if (!offer) return fill(this.#offer);
    const isMine = offer.by === mine;
    fill(
      this.#offer,
      h("p", {}, OFFERS[offer.kind][Number(!isMine)]),
      !isMine &&
        button("Accept", () => this.#say({ kind: offer.kind, accept: true }), { class: "primary" }),
      button(isMine ? "Withdraw" : "Decline", () => this.#say()),
    );
  }

  /** A program that has been challenged may have gone since. */
  #showAbsence() {
    const [match, opponent] = [this.#match, this.#opponent()];
    const replace = this.#notice.guard(async () => {
      await send(`/invitations/${match.matchId}`, { method: "DELETE" });
      await playAgain(
        match,
        match.players.map((seat) => (seat === opponent ? null : seat)),
      );
    });
    fill(
      this.#absent,
      opponent?.kind === "agent" &&
        !opponent.accepted &&
        button("It is not running: show the command", replace),
    );
  }

  /** @param {MatchRecord} match */
  show(match) {
    const before = this.#match;
    this.#match = match;
    const opponent = this.#opponent();
    const mine = match.players.find((seat) => seat?.id === guest()?.id)?.color;
    const isMyTurn = !opponent || match.turn === mine;
    const isDeclined =
      before.offer?.by === mine && !match.offer && match.moveCount >= before.moveCount;
    if (isDeclined && !this.#hasAnswered) this.#notice.say("Your opponent has not agreed.");
    this.#takeBack.hidden = this.#draw.hidden = opponent?.kind === "agent";
    this.#hint.hidden = Boolean(opponent) && opponent?.kind !== "built-in";
    this.#takeBack.disabled =
      match.moveCount < (opponent && isMyTurn ? 2 : 1) || Boolean(match.offer);
    this.#draw.disabled = Boolean(match.offer);
    this.#hint.disabled = !isMyTurn;
    if (!this.#resign.classList.contains("danger") || !opponent) {
      this.#resign.classList.remove("danger");
      say(this.#resign, this.#resignLabel());
    }
    this.#showOffer(mine);
    this.#showAbsence();
  }
}
