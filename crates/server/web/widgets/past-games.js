/** Finished games, with a filter that the address keeps. */

/** @import { Context } from "../main.js" */
/** @import { Matches, MatchSummary, Player, Players } from "../types.js" */
import { cancelling, get, poll } from "../api.js";
import { fill, h, query } from "../dom.js";
import {
  button,
  ENGINE_LEVELS,
  field,
  nameOf,
  noticeLine,
  select,
  table,
  variantSelect,
  when,
} from "./forms.js";
import { pairOf, resultOf } from "./matches.js";

const PAGE = 20;
const RESULTS = [
  ["", "Any"],
  ["light", "White won"],
  ["dark", "Black won"],
  ["draw", "Draw"],
  ["win", "The player won"],
  ["loss", "The player lost"],
];
/** @type {Player[]} */
const BUILT_IN = ["random", "greedy", ...ENGINE_LEVELS.map(([id]) => id)].map((id) => ({
  id,
  name: id,
  kind: "built-in",
}));

/** The players with a text in their names, an exact match first. @param {string} text */
async function playersLike(text) {
  /** @type {Players} */
  const { players } = await get(`/players?${query({ search: text })}`);
  const lower = text.toLowerCase();
  const isExact = (/** @type {Player} */ own) =>
    [nameOf(own).toLowerCase(), own.id].includes(lower);
  const all = [
    ...players,
    ...BUILT_IN.filter((own) => isExact(own) || nameOf(own).toLowerCase().includes(lower)),
  ];
  return all.some(isExact) ? all.filter(isExact) : all;
}

/** A field for a player's name. @param {string} id That of the player to start with. */
function playerField(id) {
  const names = h("datalist", { id: "players" });
  const input = h("input", { type: "search", list: "players", placeholder: "anybody" });
  let shown = { id, text: "" };
  if (id)
    get(`/players/${encodeURIComponent(id)}`).then(
      ({ player }) => {
        input.value = nameOf(player);
        shown = { id, text: input.value };
      },
      () => {},
    );
  input.addEventListener("input", async () => {
    const found = await playersLike(input.value.trim());
    fill(
      names,
      found.map((own) => h("option", { value: nameOf(own) })),
    );
  });
  return {
    elements: [field("Player", input), names],
    async id() {
      const text = input.value.trim();
      if (text === shown.text) return shown.id;
      const found = text ? await playersLike(text) : [{ id: "" }];
      if (found.length === 0) throw new Error(`No player here is called '${text}'.`);
      if (found.length > 1)
        throw new Error(`Several players have '${text}' in their names: pick one.`);
      shown = { id: found[0].id, text };
      return shown.id;
    },
  };
}

/**
 * @param {Context} context
 * @param {string} [fixed] The id of the one player whose games are listed.
 */
export function pastGames(context, fixed) {
  const given = new URLSearchParams(location.search);
  const player = fixed ? null : playerField(given.get("player") ?? "");
  const variants = variantSelect(context.variants);
  variants.prepend(h("option", { value: "" }, "Any"));
  variants.value = given.get("variant") ?? "";
  const result = select(RESULTS, given.get("result") ?? "");
  const [list, notice, fresh] = [h("div", { class: "stack" }), noticeLine(), cancelling()];
  let before = given.get("before");
  let path = "";

  const row = (/** @type {MatchSummary} */ match) => [
    h("a", { href: `/game/${match.matchId}` }, pairOf(match)),
    resultOf(match),
    context.variant(match.gameId).name,
    match.moveCount,
    when(match.createdAt),
  ];

  /** @param {Matches} page */
  function show({ matches, next }) {
    const isFiltered = [...new URLSearchParams(location.search)].length > 0;
    const none = h(
      "p",
      { class: "quiet" },
      isFiltered ? "No finished game fits this." : "No game has ended yet.",
    );
    fill(
      list,
      matches.length
        ? table(["Players", "Result", "~Variant", "~Plies", "~Begun"], matches.map(row))
        : none,
      h(
        "div",
        { class: "row" },
        before && button("Newest games", () => turnTo(null)),
        next !== null && button("Older games", () => turnTo(String(next))),
      ),
    );
  }

  const turnTo = notice.guard(async (/** @type {string | null} */ page) => {
    const [signal, id] = [fresh(), fixed ?? (await player?.id())];
    const filter = { result: result.value, before: page };
    before = page;
    notice.say("");
    history.replaceState(
      null,
      "",
      `?${query({ player: fixed ? null : id, variant: variants.value, ...filter })}`,
    );
    const wanted = `/matches?${query({ status: "finished", limit: PAGE, player: id, gameId: variants.value, ...filter })}`;
    path = "";
    show(await get(wanted, signal));
    path = wanted;
  });

  const read = async () => ({ asked: path, page: path ? await get(path) : null });
  turnTo(before).then(() =>
    poll(read, ({ asked, page }) => void (page && asked === path && show(page))),
  );
  const fields = h(
    "div",
    { class: "fields", change: () => turnTo(null) },
    player?.elements,
    field("Variant", variants),
    field("Result", result),
  );
  return [fields, notice.element, list];
}
