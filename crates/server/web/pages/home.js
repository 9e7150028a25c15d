/** A new game. */

/** @import { Context } from "../main.js" */
/** @import { Player, PositionInfo } from "../types.js" */
import { ask, cancelling, get, guest, poll, send, signIn } from "../api.js";
import { Board } from "../board/board.js";
import { COLOR_NAMES, other, tidyFen } from "../board/pieces.js";
import { BoardView } from "../board/view.js";
import { fill, h, remember } from "../dom.js";
import {
  choices,
  clockField,
  ENGINE_LEVELS,
  field,
  noticeLine,
  once,
  rulesOf,
  select,
  variantSelect,
} from "../widgets/forms.js";
import { paceFor } from "../widgets/matches.js";
import { ownGames } from "../widgets/own-games.js";

/** The value for an empty seat that `damier bridge` will take. */
const PROGRAM = "program";
const COMPUTERS = [...ENGINE_LEVELS, ["random", "Random moves"], [PROGRAM, "My own program…"]];

/**
 * Keeps the connected agents listed in these fields.
 * @param {HTMLSelectElement[]} fields
 */
function listAgents(fields) {
  const groups = fields.map((select) =>
    select.appendChild(h("optgroup", { label: "Connected agents" })),
  );
  poll(
    () => get("/agents"),
    (/** @type {{agents: Player[]}} */ { agents }) => {
      groups.forEach((group, index) => {
        const chosen = fields[index].value;
        fill(
          group,
          agents.map(({ id, name }) => h("option", { value: id, selected: id === chosen }, name)),
        );
        group.hidden = agents.length === 0;
      });
    },
  );
}

/** Signs in, under a name if one is chosen. @param {string} name */
async function signInAs(name) {
  const id = await signIn();
  if (name && name !== guest()?.name)
    remember(localStorage, "guest", {
      ...guest(),
      ...(await send("/guests/me/name", { body: { name } })),
    });
  return id;
}

/** @param {Context} context */
export async function open(context) {
  const last = JSON.parse(localStorage.getItem("choices") ?? "{}");
  const given = new URLSearchParams(location.search);
  const mode = choices("Game", [
    ["computer", "Computer"],
    ["friend", "Friend"],
    ["watch", "Watch"],
  ]);
  const opponent = select(COMPUTERS, last.opponent ?? "engine:level=2");
  const place = choices("Your friend is", [
    ["here", "At this screen"],
    ["link", "Invited by a link"],
  ]);
  const [first, second] = ["engine:level=6", "engine:level=4"].map((chosen) =>
    select(COMPUTERS, chosen),
  );
  const variants = variantSelect(context.variants, given.get("variant") ?? last.variant);
  const chosenName = guest()?.name?.replace(/^Guest [\da-f]{4}$/, "");
  const name = h("input", { value: chosenName, maxlength: 64, placeholder: "Guest" });
  const fen = h("input", {
    value: given.get("fen"),
    spellcheck: "false",
    placeholder: "the usual start",
  });
  const extras = h(
    "details",
    { open: given.has("fen") },
    h("summary", {}, "Your name, or another position"),
    h("div", { class: "stack" }, field("Your name", name), field("Position (FEN)", fen)),
  );
  const start = () => ({ gameId: variants.value, fen: tidyFen(fen.value) || null });
  const fresh = cancelling();
  const side = choices("Your side", [
    ["first", "First"],
    ["lot", "By lot"],
    ["second", "Second"],
  ]);
  const clock = clockField("none");
  const notice = noticeLine();
  const play = h("button", { class: "primary" });
  const [stage, rules] = [h("div"), h("div")];
  const parts = {
    computer: field("Opponent", opponent),
    friend: place.element,
    watch: h(
      "div",
      { class: "stack" },
      field("First player", first),
      field("Second player", second),
    ),
  };
  const isShared = () => mode.value === "friend" && place.value === "here";

  const begin = once(async (/** @type {string[]} */ moves) => {
    localStorage.setItem(
      "choices",
      JSON.stringify({ opponent: opponent.value, variant: variants.value }),
    );
    play.disabled = true;
    try {
      const me = await signInAs(name.value.trim());
      const rival = mode.value === "computer" ? opponent.value : isShared() ? me : null;
      const seats =
        mode.value === "watch"
          ? [first.value, second.value]
          : side.value === "second"
            ? [rival, me]
            : [me, rival];
      const players = seats.map((seat) => (seat === PROGRAM ? null : seat));
      const shuffle = mode.value !== "watch" && side.value === "lot";
      const body = {
        ...start(),
        players,
        moves,
        shuffle,
        clock: clock.value,
        pace: paceFor(players),
      };
      const { matchId } = await send(players.includes(null) ? "/invitations" : "/matches", {
        body,
      });
      location.assign(`/game/${matchId}${seats.includes(PROGRAM) ? "?for=program" : ""}`);
    } catch (error) {
      await update().catch(() => {});
      throw error;
    } finally {
      play.disabled = false;
    }
  });

  async function update() {
    const variant = context.variant(variants.value);
    const hasSide = mode.value !== "watch" && !isShared();
    for (const [name, element] of Object.entries(parts)) element.hidden = name !== mode.value;
    side.element.hidden = !hasSide;
    play.textContent = mode.value === "watch" ? "Start the game" : "Play";
    fill(rules, rulesOf(variant));
    if (!stage.firstChild) fill(stage, new BoardView(variant, variant.firstMover).element);
    /** @type {PositionInfo} */
    const { turn, legalMoves, fen: position } = await ask("/positions", start(), fresh());
    const colors = [turn, other(turn)];
    side.labels[0].lastChild?.replaceWith(`${COLOR_NAMES[colors[0]]} (first)`);
    side.labels[2].lastChild?.replaceWith(COLOR_NAMES[colors[1]]);
    const board = new Board(variant, colors[Number(hasSide && side.value === "second")], {
      move: notice.guard((step) => {
        board.play(step);
        return begin([step.text]);
      }),
      explain: async (attempt) => (await ask("/positions", { ...start(), attempt })).rule,
      notice: notice.say,
    });
    board.set(position);
    fill(stage, board.element);
    if (isShared() || (hasSide && side.value === "first")) board.allow(turn, legalMoves);
  }

  const refresh = notice.guard(() => {
    notice.say("");
    return update();
  });
  const form = h(
    "form",
    { class: "card stack", change: refresh },
    h("h1", {}, "New game"),
    mode.element,
    Object.values(parts),
    field("Variant", variants),
    rules,
    side.element,
    clock.element,
    extras,
    notice.element,
    play,
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    notice.guard(begin)([]);
  });
  const panel = h("div", { class: "stack" }, form, ownGames(context, notice.say));
  fill(context.root, h("div", { class: "table" }, stage, panel));
  addEventListener("pageshow", (event) => event.persisted && refresh());
  listAgents([opponent, first, second]);
  await refresh();
}
