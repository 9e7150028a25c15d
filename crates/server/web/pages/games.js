/** Live games to watch, and past ones to replay. */

/** @import { Context } from "../main.js" */
/** @import { Matches } from "../types.js" */
import { get, poll } from "../api.js";
import { fill, h } from "../dom.js";
import { tile } from "../widgets/matches.js";
import { pastGames } from "../widgets/past-games.js";

/** @param {Context} context */
export async function open(context) {
  const live = h("div");
  fill(
    context.root,
    h(
      "div",
      { class: "page stack" },
      h("section", { class: "card stack" }, h("h1", {}, "Live games"), live),
      h("section", { class: "card stack" }, h("h2", {}, "Past games"), pastGames(context)),
    ),
  );
  await poll(
    () => get("/matches?status=running&limit=12"),
    (/** @type {Matches} */ { matches }) => {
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
  );
}
