/** A new game with colours swapped, once one has ended. */

/** @import { Agents, MatchRecord, MatchSummary, OwnMatch, Player } from "../types.js" */
/** @import { Notice } from "./forms.js" */
import { followOwnMatches, get, guest, send } from "../api.js";
import { fill, h } from "../dom.js";
import { button, once } from "./forms.js";
import { paceFor } from "./matches.js";

/**
 * Begins it; or, for a program that is not there, makes a match with its seat empty.
 * @param {MatchRecord} match
 */
export async function playAgain(match, players = match.players.toReversed()) {
  /** @type {Agents} */
  const { agents } = await get("/agents");
  const isThere = (/** @type {Player} */ seat) =>
    seat.kind !== "agent" || agents.some(({ id }) => id === seat.id);
  const ids = players.map((seat) => (seat && isThere(seat) ? seat.id : null));
  const body = {
    gameId: match.gameId,
    fen: match.startFen,
    clock: match.clock?.control,
    players: ids,
    pace: paceFor(ids),
  };
  /** @type {MatchSummary} */
  const made = await send(ids.includes(null) ? "/invitations" : "/matches", { body });
  location.assign(`/game/${made.matchId}${ids.includes(null) ? "?for=program" : ""}`);
}

/**
 * The buttons of a player of a finished match. Two people have one offer between them, which
 * either can accept, decline or withdraw.
 * @param {MatchRecord} match
 * @param {Notice} notice
 */
export function rematchButtons(match, notice) {
  const element = h("div", { class: "row" });
  const primary = (/** @type {string} */ label, /** @type {() => unknown} */ action) =>
    button(label, notice.guard(action), { class: "primary" });
  if (!match.players.some((seat) => seat?.kind === "guest" && seat.id !== guest()?.id)) {
    fill(
      element,
      primary(
        "Rematch",
        once(() => playAgain(match)),
      ),
    );
    return element;
  }

  /** The offer as it was last seen. @type {OwnMatch | undefined} */
  let offer;
  let hasWithdrawn = false;
  const enter = (/** @type {{matchId: string}} */ { matchId }) =>
    location.assign(`/game/${matchId}`);
  const ask = async () => {
    /** @type {MatchSummary} */
    const made = await send(`/matches/${match.matchId}/rematch`);
    if (made.status === "running") enter(made);
  };
  const refuse = notice.guard(() => {
    hasWithdrawn = true;
    return send(`/invitations/${offer?.matchId}`, { method: "DELETE" });
  });
  /** @param {OwnMatch[]} matches */
  function show(matches) {
    const [before, now] = [offer, matches.find((own) => own.rematchOf === match.matchId)];
    const isMine = (/** @type {OwnMatch} */ own) => own.createdBy?.id === guest()?.id;
    const isRefused = before && !before.begun && !now && !hasWithdrawn;
    notice.say(isRefused ? `The rematch was ${isMine(before) ? "declined" : "withdrawn"}.` : "");
    [offer, hasWithdrawn] = [now, false];
    if (now?.begun && before && !before.begun) enter(now);
    if (!now) fill(element, primary("Rematch", ask));
    else if (now.begun)
      fill(
        element,
        primary("Go to the rematch", () => enter(now)),
      );
    else if (isMine(now))
      fill(element, h("p", {}, "You have offered a rematch."), button("Withdraw", refuse));
    else fill(element, primary("Accept the rematch", ask), button("Decline", refuse));
  }
  show([]);
  notice.guard(() => followOwnMatches(show))();
  return element;
}
