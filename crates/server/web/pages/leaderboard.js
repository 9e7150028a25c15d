/** The ratings of one variant. */

/** @import { Context } from "../main.js" */
/** @import { Leaderboard, Level, Rating } from "../types.js" */
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { bridgeCommand } from "../widgets/bridge.js";
import { field, linked, ratingOf, table, variantSelect } from "../widgets/forms.js";

/** @param {Rating[]} ratings */
function ratingTable(ratings) {
  if (!ratings.length)
    return h("p", { class: "quiet" }, "No rated game of this variant has been played yet.");
  const rows = ratings.map((own, index) => [
    index + 1,
    [
      linked(own, own.agentId),
      own.model !== null && h("div", { class: "quiet" }, h("bdi", {}, own.model)),
    ],
    ratingOf(own),
    own.games,
    own.wins,
    own.draws,
    own.losses,
  ]);
  return table(["#", "Player", "Rating", "Games", "~Won", "~Drawn", "~Lost"], rows);
}

/** @param {Level[]} levels */
const levelTable = (levels) =>
  table(
    ["Level", "Fixed rating"],
    levels.toReversed().map((own) => [linked(own, own.agentId), h("b", {}, own.rating)]),
  );

/** @param {Context} context */
export async function open(context) {
  const variants = variantSelect(
    context.variants,
    context.variant(new URLSearchParams(location.search).get("variant")).id,
  );
  const list = h("div");
  const scale = h("div");
  const joining = h("div");

  async function update() {
    const gameId = variants.value;
    history.replaceState(null, "", `?variant=${gameId}`);
    /** @type {Leaderboard} */
    const { ratings, levels } = await get(`/leaderboard?gameId=${gameId}&limit=200`);
    fill(list, ratingTable(ratings));
    fill(scale, levelTable(levels));
    fill(joining, bridgeCommand(`--variant ${gameId} --against engine:level=3 --rated --games 40`));
  }

  variants.addEventListener("change", update);
  await update();
  fill(
    context.root,
    h(
      "div",
      { class: "page stack" },
      h(
        "section",
        { class: "card stack" },
        h("h1", {}, "Leaderboard"),
        h("div", { class: "fields" }, field("Variant", variants)),
        list,
        h("p", { class: "quiet" }, "Ratings are Elo above a random mover, with a 95% interval."),
      ),
      h("section", { class: "card stack" }, h("h2", {}, "Levels"), scale),
      h(
        "section",
        { class: "card stack" },
        h("h2", {}, "Get a rating"),
        h(
          "p",
          { class: "quiet" },
          "This plays rated games against a level; the nearest one tells most. Games from the queue and in tournaments count too.",
        ),
        joining,
      ),
    ),
  );
}
