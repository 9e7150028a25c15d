/** A new game with colours swapped, once one has ended. */

/** @import { MatchRecord, Player, MatchSummary } from "../types.js" */
import { get, send, unless } from "../api.js";

/**
 * Begins the rematch, or invites to it where the other side has to agree.
 * @param {MatchRecord} match
 * @param {string} me
 * @returns {Promise<MatchSummary>}
 */
export async function rematch(match, me) {
  /** @type {{agents: Player[]}} */
  const { agents } = await get("/agents");
  const seats = match.players.toReversed();
  const isReady = (/** @type {Player} */ seat) =>
    seat.id === me ||
    seat.kind === "built-in" ||
    (seat.kind === "agent" && agents.some(({ id }) => id === seat.id));
  const players = seats.map((seat) => (seat && isReady(seat) ? seat.id : null));
  const invitee = seats.find((seat) => seat?.kind === "guest" && seat.id !== me)?.id;
  const body = {
    gameId: match.gameId,
    fen: match.startFen,
    clock: match.clock?.control,
    players,
    invitee,
    pace: paceFor(players, me),
  };
  return send(players.includes(null) ? "/invitations" : "/matches", { body });
}

/**
 * How long built-in players take at least, so that a person can follow.
 * @param {(string | null)[]} players
 * @param {string} me
 */
export const paceFor = (players, me) => (players.includes(me) ? 400 : 600);

/**
 * Waits until the other player of a match invites to a new one, and gives its id.
 * @param {MatchRecord} match
 */
export async function awaitOffer(match) {
  const known = new Set();
  for (;;) {
    const path = `/agents/me/matches?wait=true&known=${[...known]}`;
    /** @type {{matches: {matchId: string, begun: boolean}[]}} */
    const { matches } = await send(path, { method: "GET", repeatable: true });
    for (const { matchId, begun } of matches) {
      /** @type {MatchSummary | null} */
      const offer =
        begun || known.has(matchId)
          ? null
          : await get(`/matches/${matchId}`).catch(unless("match_not_found"));
      const host = offer?.players.find(Boolean);
      if (host && match.players.some((seat) => seat?.id === host.id && seat.color !== host.color))
        return matchId;
      known.add(matchId);
    }
  }
}
