/** The list of tournaments, and a form for a new one. */

/** @import { Context } from "../main.js" */
/** @import { Notice } from "../types.js" */
import { get, poll, send, signIn } from "../api.js";
import { capital, fill, h } from "../dom.js";
import {
  clockField,
  ENGINE_LEVELS,
  field,
  noticeLine,
  table,
  variantSelect,
  when,
} from "../widgets/forms.js";

/** @param {Context} context */
function creationForm(context) {
  const name = h("input", { value: "Tournament", maxlength: 64, required: true });
  const variants = variantSelect(context.variants);
  const games = h("input", { type: "number", min: 1, max: 100, value: 2, required: true });
  const [clock, notice] = [clockField("5m"), noticeLine()];
  const players = [
    ["random", "Random"],
    ["greedy", "Greedy"],
    ...ENGINE_LEVELS.map(([value, label]) => [value, label.split(":")[0]]),
  ];
  const boxes = players.map(([value]) => h("input", { type: "checkbox", value }));
  const submit = notice.guard(async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    await signIn();
    const players = boxes.filter((box) => box.checked).map((box) => box.value);
    const body = {
      name: name.value,
      gameId: variants.value,
      clock: clock.value,
      gamesPerPair: Number(games.value),
      players,
    };
    location.assign(`/tournament/${(await send("/tournaments", { body })).tournamentId}`);
  });
  const entrants = h(
    "div",
    { class: "choices" },
    boxes.map((box, index) => h("label", {}, box, players[index][1])),
  );
  return h(
    "form",
    { class: "card stack", submit },
    h("h2", {}, "New round robin"),
    h(
      "div",
      { class: "fields" },
      field("Name", name),
      field("Variant", variants),
      field("Games for each pair", games),
    ),
    clock.element,
    h(
      "fieldset",
      {},
      h("legend", {}, "Built-in players that take part; programs join afterwards"),
      entrants,
    ),
    notice.element,
    h("button", { class: "primary" }, "Create"),
  );
}

/** @param {Context} context */
export async function open(context) {
  const list = h("div");
  const row = (/** @type {Notice} */ notice) => [
    h("a", { href: `/tournament/${notice.tournamentId}` }, h("bdi", {}, notice.name)),
    context.variant(notice.gameId).name,
    capital(notice.status),
    when(notice.createdAt),
  ];
  fill(
    context.root,
    h(
      "div",
      { class: "page stack" },
      h("section", { class: "card stack" }, h("h1", {}, "Tournaments"), list),
      creationForm(context),
    ),
  );
  await poll(
    () => get("/tournaments"),
    (/** @type {{tournaments: Notice[]}} */ { tournaments }) => {
      const none = h("p", { class: "quiet" }, "There is none yet.");
      fill(
        list,
        tournaments.length
          ? table(["Name", "Variant", "Status", "~Created"], tournaments.map(row))
          : none,
      );
    },
  );
}
