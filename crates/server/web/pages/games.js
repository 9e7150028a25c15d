/** Live games to watch, and past ones to replay. */

/** @import { Context } from "../main.js" */
/** @import { MatchSummary } from "../types.js" */
import { get, poll } from "../api.js";
import { fill, h } from "../dom.js";
import { button, table, when } from "../widgets/forms.js";
import { pairOf, tile } from "../widgets/matches.js";

/** @typedef {{matches: MatchSummary[], next: number | null}} Page */

/** @param {Context} context */
export async function open(context) {
  const [live, past] = [h("div"), h("div", { class: "stack" })];
  const row = (/** @type {MatchSummary} */ match) => [
    h("a", { href: `/game/${match.matchId}` }, pairOf(match)),
    match.result?.text,
    context.variant(match.gameId).name,
    match.moveCount,
    when(match.createdAt),
  ];
  let paged = false;

  /** @param {Page} page */
  function showPast({ matches, next }) {
    const more = async () => {
      paged = true;
      /** @type {Page} */
      const older = await get(`/matches?status=finished&limit=50&before=${next}`);
      showPast({ matches: [...matches, ...older.matches], next: older.next });
    };
    const list = table(["Players", "Result", "~Variant", "~Plies", "~Begun"], matches.map(row));
    fill(
      past,
      matches.length ? list : h("p", { class: "quiet" }, "No game has ended yet."),
      next !== null && button("Older games", more),
    );
  }

  fill(
    context.root,
    h(
      "div",
      { class: "page stack" },
      h("section", { class: "card stack" }, h("h1", {}, "Live games"), live),
      h("section", { class: "card stack" }, h("h2", {}, "Past games"), past),
    ),
  );
  await Promise.all([
    poll(
      () => get("/matches?status=running&limit=12"),
      (/** @type {Page} */ { matches }) => {
        const none = h(
          "p",
          { class: "quiet" },
          "Nobody is playing. ",
          h("a", { href: "/" }, "Start a game"),
        );
        fill(
          live,
          matches.length
            ? h(
                "div",
                { class: "tiles" },
                matches.map((match) => tile(context, match)),
              )
            : none,
        );
      },
    ),
    poll(
      () => get("/matches?status=finished&limit=20"),
      (page) => !paged && showPast(page),
    ),
  ]);
}
