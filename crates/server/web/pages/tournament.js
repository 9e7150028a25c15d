/** One tournament: joining it, its cross table and its live games. */

/** @import { Context } from "../main.js" */
/** @import { Pairing, Tournament } from "../types.js" */
import { get, poll } from "../api.js";
import { capital, fill, h } from "../dom.js";
import { bridgeCommand } from "../widgets/bridge.js";
import { FORMATS, linked, named, table } from "../widgets/forms.js";
import { tile } from "../widgets/matches.js";
import { organiserKey, organiserPanel } from "../widgets/organiser.js";

const LIVE_BOARDS = 6;
/** Two players with more games than this have their sum in the table. */
const LISTED_GAMES = 4;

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
 * The games of two players as one of them scored them.
 * @param {Pairing[]} games
 * @param {string} own
 */
function scoresOf(games, own) {
  const scores = games.map((game) => scoreOf(game, own));
  if (games.length <= LISTED_GAMES) return scores;
  const points = games.flatMap(({ players, points }) =>
    points === null ? [] : [players[0] === own ? points : 1 - points],
  );
  const sum = `${pointsText(points.reduce((sum, one) => sum + one, 0))}/${points.length}`;
  return [h("details", { class: "scores" }, h("summary", {}, sum), h("div", {}, scores))];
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
      own === rival ? "—" : scoresOf(meetings.get(key([own, rival])) ?? [], own),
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
      return [...scoresOf(played, own), h("div", { class: "quiet" }, named(rival))];
    };
    return { heading: `Round ${index + 1}`, cell };
  });
}

/** @param {Tournament} tournament */
function crossTable(tournament) {
  const isSwiss = tournament.format === "swiss";
  const isLive = ["open", "running"].includes(tournament.status);
  const columns = isSwiss ? roundColumns(tournament) : opponentColumns(tournament);
  const rows = tournament.standings.map((own) => [
    own.place,
    [
      linked(own, own.agentId),
      own.withdrawn && " (left)",
      isLive &&
        !own.withdrawn &&
        own.agentId.startsWith("agent_") &&
        h(
          "div",
          { class: own.connected ? "quiet" : "notice" },
          own.connected ? "connected" : "not connected",
        ),
    ],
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
  const [standings, live] = [h("section", { class: "card stack" }), h("div", { class: "tiles" })];
  const key = organiserKey(await get(path));
  const orders = key ? organiserPanel(context.id, key) : null;
  const joining = h(
    "section",
    { class: "card stack", hidden: true },
    h("h2", {}, "Enter a program"),
    bridgeCommand(`--tournament ${context.id}`),
  );
  const file = (/** @type {string} */ name, /** @type {string} */ label) =>
    h("a", { class: "button", href: `/api${path}/${name}` }, label);
  const files = h(
    "div",
    { class: "row" },
    file("pdn", "All games (PDN)"),
    file("csv", "Standings (CSV)"),
    file("report/index.html", "Report"),
  );
  fill(context.root, h("div", { class: "page stack" }, standings, live, joining, orders?.element));

  async function read() {
    /** @type {Tournament} */
    const tournament = await get(path);
    const running = tournament.games
      .filter((game) => game.matchId && !game.done)
      .slice(0, orders ? Infinity : LIVE_BOARDS);
    const matches = await Promise.all(
      running.map((game) => get(`/matches/${game.matchId}?movesFrom=2000`)),
    );
    return { tournament, matches };
  }

  await poll(read, ({ tournament, matches }) => {
    const { name, status, games, tieBreaks } = tournament;
    const rule = `Players who are level on points are ranked by ${tieBreaks.join(", then ")}.`;
    fill(
      standings,
      h("h1", {}, name),
      h("p", { class: "quiet" }, describe(context, tournament)),
      tournament.standings.length > 0 && [crossTable(tournament), h("p", { class: "quiet" }, rule)],
      games.length > 0 && files,
    );
    fill(
      live,
      matches.slice(0, LIVE_BOARDS).map((match) => tile(context, match)),
    );
    joining.hidden = status !== "open";
    orders?.show(tournament, matches);
    return status === "open" || status === "running";
  });
}
