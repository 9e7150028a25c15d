/** The ladder: its table, and a student's uploads. */

/** @import { Context } from "../main.js" */
/** @import { LadderRow, LadderTable } from "../types.js" */
import { get, poll } from "../api.js";
import { fill, h } from "../dom.js";
import { named, ratingOf, table, when } from "../widgets/forms.js";
import { studentCard } from "../widgets/student.js";

/** @param {LadderRow[]} entries */
function standings(entries) {
  if (!entries.length) return h("p", { class: "quiet" }, "No entry has passed yet.");
  const rows = entries.map((own, index) => [
    index + 1,
    [named(own), own.resting && h("div", { class: "quiet" }, "resting")],
    own.rating ? ratingOf(own.rating) : "–",
    own.rating?.games ?? 0,
    own.rating?.wins ?? 0,
    own.rating?.draws ?? 0,
    own.rating?.losses ?? 0,
    when(own.uploadedAt),
  ]);
  return table(["#", "Player", "Rating", "Games", "~Won", "~Drawn", "~Lost", "~Uploaded"], rows);
}

/** @param {Context} context */
export async function open(context) {
  /** @type {LadderTable} */
  const ladder = await get("/ladder");
  const list = h("div", {}, standings(ladder.entries));
  const terms = [
    context.variant(ladder.gameId).name,
    `${ladder.clock} a side`,
    `${Math.round(ladder.memory / 2 ** 20)} MB of memory`,
  ];
  fill(
    context.root,
    h(
      "div",
      { class: "page stack" },
      h(
        "section",
        { class: "card stack" },
        h("h1", {}, "Ladder"),
        h("p", { class: "quiet" }, terms.join(" · ")),
        list,
        h("a", { href: "/games" }, "See the games"),
      ),
      await studentCard(ladder),
    ),
  );
  void poll(
    () => get("/ladder"),
    (/** @type {LadderTable} */ news) => fill(list, standings(news.entries)),
  );
}
