/** The ratings of one variant. */

/** @import { Context } from "../main.js" */
/** @import { Tally } from "../types.js" */
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { bridgeCommand, field, named, table, variantSelect } from "../widgets/forms.js";

/** @param {Context} context */
export async function open(context) {
  const variants = variantSelect(
    context.variants,
    context.variant(new URLSearchParams(location.search).get("variant")).id,
  );
  const [list, joining] = [h("div"), h("div")];

  async function update() {
    const gameId = variants.value;
    history.replaceState(null, "", `?variant=${gameId}`);
    /** @type {{ratings: (Tally & {rating: number, games: number})[]}} */
    const { ratings } = await get(`/leaderboard?gameId=${gameId}&limit=200`);
    const rows = ratings.map((own, index) => [
      index + 1,
      named(own),
      h("b", {}, Math.round(own.rating)),
      own.games,
      own.wins,
      own.draws,
      own.losses,
    ]);
    const none = h("p", { class: "quiet" }, "No rated game of this variant has been played yet.");
    fill(
      list,
      rows.length
        ? table(["#", "Player", "Rating", "Games", "~Won", "~Drawn", "~Lost"], rows)
        : none,
    );
    fill(joining, bridgeCommand(`--variant ${gameId}`));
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
      ),
      h(
        "section",
        { class: "card stack" },
        h("h2", {}, "Get a rating"),
        h(
          "p",
          { class: "quiet" },
          "Games from the queue and in tournaments are rated. This puts a program in the queue.",
        ),
        joining,
      ),
    ),
  );
}
