/** The list of tournaments, and a form for a new one. */

/** @import { Context } from "../main.js" */
/** @import { NewTournament, TournamentSummary, Tournaments } from "../types.js" */
import { get, poll, send, signIn } from "../api.js";
import { capital, fill, h, query } from "../dom.js";
import {
  button,
  clockField,
  ENGINE_LEVELS,
  FORMATS,
  field,
  noticeLine,
  once,
  select,
  table,
  variantSelect,
  when,
} from "../widgets/forms.js";

const PAGE = 20;

/** The format, and the rounds of a Swiss. */
function formatFields() {
  const format = select(Object.entries(FORMATS));
  const rounds = h("input", { type: "number", min: 1, max: 63, placeholder: "as needed" });
  const roundsField = field("Rounds", rounds);
  const hint = h("p", { class: "quiet" }, "The first entrant meets each other one.");
  const update = () => {
    roundsField.hidden = rounds.disabled = format.value !== "swiss";
    hint.hidden = format.value !== "gauntlet";
  };
  format.addEventListener("change", update);
  update();
  return {
    elements: [field("Format", format), roundsField],
    hint,
    get value() {
      const count = rounds.value && !rounds.disabled ? Number(rounds.value) : null;
      return { format: format.value, rounds: count };
    },
  };
}

/** Where the games start. */
function openingFields() {
  const kind = select([
    ["", "The usual start"],
    ["random:4", "Four random plies, balanced"],
    ["ballots", "Ballots (Checkers and English)"],
    ["list", "My own positions (unrated)"],
  ]);
  const fens = h("textarea", { rows: 4, spellcheck: "false" });
  const list = field("FENs, one to a line", fens);
  const update = () => {
    list.hidden = kind.value !== "list";
  };
  kind.addEventListener("change", update);
  update();
  return {
    element: field("Openings", kind),
    list,
    get value() {
      if (kind.value === "list") return fens.value.split("\n").filter((line) => line.trim());
      return kind.value || null;
    },
  };
}

/** @param {Context} context */
function creationForm(context) {
  const name = h("input", { value: "Tournament", maxlength: 64, required: true });
  const variants = variantSelect(context.variants);
  const games = h("input", { type: "number", min: 1, max: 100, value: 2, required: true });
  const [clock, notice] = [clockField("5m"), noticeLine()];
  const format = formatFields();
  const openings = openingFields();
  const players = [
    ["random", "Random"],
    ["greedy", "Greedy"],
    ...ENGINE_LEVELS.map(([value, label]) => [value, label.split(":")[0]]),
  ];
  const boxes = players.map(([value]) => h("input", { type: "checkbox", value }));
  const create = once(async () => {
    await signIn();
    const players = boxes.filter((box) => box.checked).map((box) => box.value);
    /** @type {NewTournament} */
    const body = {
      ...format.value,
      openings: openings.value,
      name: name.value,
      gameId: variants.value,
      clock: clock.value,
      gamesPerPair: Number(games.value),
      players,
    };
    location.assign(`/tournament/${(await send("/tournaments", { body })).tournamentId}`);
  });
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    notice.guard(create)();
  };
  const entrants = h(
    "div",
    { class: "choices" },
    boxes.map((box, index) => h("label", {}, box, players[index][1])),
  );
  return h(
    "form",
    { class: "card stack", submit },
    h("h2", {}, "New tournament"),
    h(
      "div",
      { class: "fields" },
      field("Name", name),
      field("Variant", variants),
      format.elements,
      field("Games for each pair", games),
      openings.element,
    ),
    format.hint,
    openings.list,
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
  const list = h("div", { class: "stack" });
  const row = (/** @type {TournamentSummary} */ notice) => [
    h("a", { href: `/tournament/${notice.tournamentId}` }, h("bdi", {}, notice.name)),
    context.variant(notice.gameId).name,
    FORMATS[notice.format],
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
  const before = new URLSearchParams(location.search).get("before");
  const turnTo = (/** @type {number | null} */ page) =>
    location.assign(`/tournaments?${query({ before: page })}`);
  await poll(
    () => get(`/tournaments?${query({ before, limit: PAGE })}`),
    (/** @type {Tournaments} */ { tournaments, next }) => {
      const none = h("p", { class: "quiet" }, "There is none yet.");
      fill(
        list,
        tournaments.length
          ? table(["Name", "Variant", "~Format", "Status", "~Created"], tournaments.map(row))
          : none,
        h(
          "div",
          { class: "row" },
          before && button("Newest tournaments", () => turnTo(null)),
          next !== null && button("Older tournaments", () => turnTo(next)),
        ),
      );
    },
  );
}
