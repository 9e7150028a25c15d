/** One tournament: joining it, its cross table and its live games. */

/** @import { Context } from "../main.js" */
/** @import { Pairing, Tournament } from "../types.js" */
import { get, guest, hostKey, poll, send } from "../api.js";
import { capital, fill, h } from "../dom.js";
import { bridgeCommand, button, FORMATS, named, noticeLine, table } from "../widgets/forms.js";
import { tile } from "../widgets/matches.js";

const LIVE_BOARDS = 6;

/** @param {number} points */
const pointsText = (points) => (points === 0.5 ? "½" : String(points).replace(".5", "½"));

/**
 * A game as one of its players scored it.
 * @param {Pairing} game
 * @param {string} own
 */
function scoreOf({ players, matchId, points, done }, own) {
  const score = points === null ? "void" : pointsText(players[0] === own ? points : 1 - points);
  if (!matchId) return done && h("span", { title: "Not played" }, `(${score})`);
  return h("a", { href: `/game/${matchId}` }, done ? score : "live");
}

/**
 * A column for each opponent.
 * @param {Tournament} tournament
 */
function opponentColumns({ standings, games }) {
  /** @type {Map<string, Pairing[]>} */
  const meetings = new Map();
  const key = (/** @type {string[]} */ ids) => ids.toSorted().join(" ");
  for (const game of games)
    meetings.set(key(game.players), [...(meetings.get(key(game.players)) ?? []), game]);
  return standings.map(({ agentId: rival }, index) => ({
    heading: String(index + 1),
    cell: (/** @type {string} */ own) =>
      own === rival
        ? "—"
        : (meetings.get(key([own, rival])) ?? []).map((game) => scoreOf(game, own)),
  }));
}

/**
 * A column for each round that is paired.
 * @param {Tournament} tournament
 */
function roundColumns({ standings, games, byes }) {
  const entrants = new Map(standings.map((line) => [line.agentId, line]));
  return Array.from({ length: games.at(-1)?.round ?? 0 }, (_, index) => {
    const isNow = (/** @type {{round: number}} */ { round }) => round === index + 1;
    const round = games.filter(isNow);
    const cell = (/** @type {string} */ own) => {
      const played = round.filter((game) => game.players.includes(own));
      const rival = entrants.get(played[0]?.players.find((id) => id !== own) ?? "");
      if (!rival) return byes.some((bye) => isNow(bye) && bye.agentId === own) ? "bye" : "—";
      return [
        ...played.map((game) => scoreOf(game, own)),
        h("div", { class: "quiet" }, named(rival)),
      ];
    };
    return { heading: `Round ${index + 1}`, cell };
  });
}

/** @param {Tournament} tournament */
function crossTable(tournament) {
  const isSwiss = tournament.format === "swiss";
  const columns = isSwiss ? roundColumns(tournament) : opponentColumns(tournament);
  const rows = tournament.standings.map((own) => [
    own.place,
    [named(own), own.withdrawn && " (left)"],
    h("b", {}, pointsText(own.points)),
    ...columns.map(({ cell }) => cell(own.agentId)),
    ...(isSwiss ? [own.buchholz] : []),
    own.sonnebornBerger,
    own.wins,
  ]);
  const headings = columns.map(({ heading }) => heading);
  const tieBreaks = tournament.tieBreaks.map((name) => `~${capital(name)}`);
  return table(["#", "Player", "Points", ...headings, ...tieBreaks], rows);
}

/**
 * The settings and the progress, in one line.
 * @param {Context} context
 * @param {Tournament} tournament
 */
function describe(context, { gameId, format, rounds, openings, clock, rated, status, games }) {
  const played = `${games.filter((game) => game.done).length} of ${games.length} games played`;
  const stage = {
    open: "waiting for players",
    running: rounds ? `round ${games.at(-1)?.round}` : played,
    finished: "finished",
    cancelled: "cancelled",
  }[status];
  const parts = [
    context.variant(gameId).name,
    FORMATS[format],
    rounds && `${rounds} ${rounds > 1 ? "rounds" : "round"}`,
    openings && `openings: ${openings}`,
    clock ?? "no clock",
    !rated && "unrated",
    stage,
  ];
  return parts.filter(Boolean).join(" · ");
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
  const orders = hostKey()
    ? (await import("../widgets/host.js")).tournamentOrders(context.id)
    : null;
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
      orders?.element,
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
    const { name, status, creator, tieBreaks } = tournament;
    const rule = `Players who are level on points are ranked by ${tieBreaks.join(", then ")}.`;
    fill(
      standings,
      h("h1", {}, name),
      h("p", { class: "quiet" }, describe(context, tournament)),
      tournament.standings.length > 0 && [crossTable(tournament), h("p", { class: "quiet" }, rule)],
    );
    fill(
      live,
      matches.map((match) => tile(context, match)),
    );
    joining.hidden = status !== "open";
    orders?.show(tournament);
    start.hidden = orders !== null || creator !== guest()?.id;
    start.disabled = tournament.standings.length < 2;
    const isLive = status === "open" || status === "running";
    cancel.hidden = !isLive || start.hidden;
    return isLive;
  });
}
