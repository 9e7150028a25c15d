/** One tournament: joining it, its cross table and its live games. */

/** @import { Context } from "../main.js" */
/** @import { Pairing, Tournament } from "../types.js" */
import { get, guest, poll, send } from "../api.js";
import { fill, h } from "../dom.js";
import { bridgeCommand, button, named, noticeLine, table } from "../widgets/forms.js";
import { tile } from "../widgets/matches.js";

const LIVE_BOARDS = 6;

/** @param {number} points */
const pointsText = (points) => (points === 0.5 ? "½" : String(points).replace(".5", "½"));

/** @param {Tournament} tournament */
function crossTable({ standings, games }) {
  /** @type {Map<string, Pairing[]>} */
  const meetings = new Map();
  const key = (/** @type {string[]} */ ids) => ids.toSorted().join(" ");
  for (const game of games)
    meetings.set(key(game.players), [...(meetings.get(key(game.players)) ?? []), game]);
  /** @param {string} own @param {string} rival */
  const cell = (own, rival) =>
    (meetings.get(key([own, rival])) ?? []).map(({ players, matchId, points, done }) => {
      const score = points === null ? "void" : pointsText(players[0] === own ? points : 1 - points);
      if (!matchId) return done && h("span", { title: "Not played" }, `(${score})`);
      return h("a", { href: `/game/${matchId}` }, done ? score : "live");
    });
  const rows = standings.map((own, index) => [
    index + 1,
    [named(own), own.withdrawn && " (left)"],
    h("b", {}, pointsText(own.points)),
    ...standings.map((rival) => (rival === own ? "—" : cell(own.agentId, rival.agentId))),
  ]);
  return table(["#", "Player", "Points", ...standings.map((_, index) => String(index + 1))], rows);
}

/** @param {Context} context */
export async function open(context) {
  const path = `/tournaments/${context.id}`;
  const notice = noticeLine();
  const [standings, live] = [h("section", { class: "card stack" }), h("div", { class: "tiles" })];
  const start = button(
    "Start the tournament",
    notice.guard(() => send(`${path}/start`)),
    { class: "primary" },
  );
  const cancel = button(
    "Cancel the tournament",
    notice.guard(() => confirm("Cancel it? Running games become void.") && send(`${path}/cancel`)),
    { hidden: true },
  );
  const joining = h(
    "section",
    { class: "card stack", hidden: true },
    h("h2", {}, "Enter a program"),
    bridgeCommand(`--tournament ${context.id}`),
    start,
  );
  fill(
    context.root,
    h(
      "div",
      { class: "page stack" },
      standings,
      joining,
      notice.element,
      live,
      h("div", { class: "row" }, cancel),
    ),
  );

  async function read() {
    /** @type {Tournament} */
    const tournament = await get(path);
    const running = tournament.games
      .filter((game) => game.matchId && !game.done)
      .slice(0, LIVE_BOARDS);
    const matches = await Promise.all(
      running.map((game) => get(`/matches/${game.matchId}?movesFrom=2000`)),
    );
    return { tournament, matches };
  }

  await poll(read, ({ tournament, matches }) => {
    const { name, gameId, clock, status, games, creator } = tournament;
    const played = `${games.filter((game) => game.done).length} of ${games.length} games played`;
    const stage = {
      open: "waiting for players",
      running: played,
      finished: "finished",
      cancelled: "cancelled",
    }[status];
    fill(
      standings,
      h("h1", {}, name),
      h(
        "p",
        { class: "quiet" },
        [context.variant(gameId).name, clock ?? "no clock", stage].join(" · "),
      ),
      tournament.standings.length > 0 && crossTable(tournament),
    );
    fill(
      live,
      matches.map((match) => tile(context, match)),
    );
    joining.hidden = status !== "open";
    start.hidden = creator !== guest()?.id;
    start.disabled = tournament.standings.length < 2;
    const isLive = status === "open" || status === "running";
    cancel.hidden = !isLive || start.hidden;
    return isLive;
  });
}
