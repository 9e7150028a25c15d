/** One player: its ratings over time, and its games. */

/** @import { Context } from "../main.js" */
/** @import { Profile, RatingHistory } from "../types.js" */
import { get } from "../api.js";
import { count, fill, h, svg } from "../dom.js";
import { named, nameOf, ratingOf, when } from "../widgets/forms.js";
import { pastGames } from "../widgets/past-games.js";

const [WIDTH, HEIGHT, LEFT, MARGIN] = [420, 130, 38, 10];
const KINDS = {
  agent: "A program",
  guest: "A guest, who is never rated",
  "built-in": "A built-in player",
};

/** The rating after each game; a point leads to its game. @param {RatingHistory} history */
function ratingGraph({ points }) {
  const ratings = points.map(({ rating }) => rating);
  const low = Math.floor((Math.min(...ratings) - 10) / 50) * 50;
  const high = Math.ceil((Math.max(...ratings) + 10) / 50) * 50;
  const x = (/** @type {number} */ index) =>
    LEFT + ((index + 0.5) / points.length) * (WIDTH - LEFT);
  const y = (/** @type {number} */ rating) =>
    MARGIN + ((high - rating) / (high - low)) * (HEIGHT - 2 * MARGIN);
  const label = `From ${ratings[0]} to ${ratings.at(-1)} in ${count(points.length, "rated game")}`;
  return svg(
    "svg",
    { class: "ratings", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    [low, (low + high) / 2, high].flatMap((rating) => [
      svg("line", { x1: LEFT, x2: WIDTH, y1: y(rating), y2: y(rating) }),
      svg("text", { x: LEFT - 4, y: y(rating) + 3 }, rating),
    ]),
    svg("polyline", { points: ratings.map((rating, index) => [x(index), y(rating)]).join(" ") }),
    points.map(({ rating, endedAt, matchId }, index) =>
      svg(
        "circle",
        {
          cx: x(index),
          cy: y(rating),
          r: points.length > 80 ? 1 : 2.5,
          click: () => location.assign(`/game/${matchId}`),
        },
        svg("title", {}, `${rating}, ${when(endedAt)}`),
      ),
    ),
  );
}

/** @param {Context} context */
export async function open(context) {
  /** @type {Profile} */
  const { player, model, connected, ratings } = await get(`/players/${context.id}`);
  document.title = `${nameOf(player)} · Damier`;
  const facts = [
    KINDS[player.kind],
    model,
    player.kind === "agent" && (connected ? "connected" : "not connected"),
  ];
  const rating = (/** @type {RatingHistory} */ history) => {
    const { gameId, wins, draws, losses } = history.now;
    return h(
      "div",
      { class: "stack" },
      h("h2", {}, `${context.variant(gameId).name}: `, ratingOf(history.now)),
      h("p", { class: "quiet" }, `${wins} won, ${draws} drawn, ${losses} lost`),
      history.points.length > 0 && ratingGraph(history),
    );
  };
  fill(
    context.root,
    h(
      "div",
      { class: "page stack" },
      h(
        "section",
        { class: "card stack" },
        h("h1", {}, named(player)),
        h("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
        h("div", { class: "graphs" }, ratings.map(rating)),
      ),
      h(
        "section",
        { class: "card stack" },
        h("h2", {}, "Past games"),
        pastGames(context, player.id),
      ),
    ),
  );
}
