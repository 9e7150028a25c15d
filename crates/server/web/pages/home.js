/** A new game. */

/** @import { Context } from "../main.js" */
/** @import { Player, PositionInfo, MatchSummary } from "../types.js" */
import { ask, get, guest, poll, send, signIn } from "../api.js";
import { Board } from "../board/board.js";
import { COLOR_NAMES, other } from "../board/pieces.js";
import { fill, h } from "../dom.js";
import {
  choices,
  clockField,
  ENGINE_LEVELS,
  field,
  noticeLine,
  rulesOf,
  select,
  variantSelect,
} from "../widgets/forms.js";
import { pairOf } from "../widgets/matches.js";
import { paceFor } from "../widgets/rematch.js";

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

/** Links to this browser's unfinished games. @param {Context} context */
async function unfinished(context) {
  /** @type {{matches: MatchSummary[]} | null} */
  const found = guest() && (await get(`/matches?status=running&limit=5&player=${guest()?.id}`));
  if (!found?.matches.length) return null;
  const link = (/** @type {MatchSummary} */ match) =>
    h(
      "li",
      {},
      h(
        "a",
        { href: `/game/${match.matchId}` },
        `${context.variant(match.gameId).name}: `,
        pairOf(match),
      ),
    );
  return h(
    "section",
    { class: "card stack" },
    h("h2", {}, "Your games in progress"),
    h("ul", {}, found.matches.map(link)),
  );
}

/** @param {Context} context */
export async function open(context) {
  const last = JSON.parse(localStorage.getItem("choices") ?? "{}");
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
  const variants = variantSelect(context.variants, last.variant);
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

  /** @param {string[]} moves */
  async function begin(moves) {
    localStorage.setItem(
      "choices",
      JSON.stringify({ opponent: opponent.value, variant: variants.value }),
    );
    play.disabled = true;
    try {
      const me = await signIn();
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
        gameId: variants.value,
        players,
        moves,
        shuffle,
        clock: clock.value,
        pace: paceFor(players, me),
      };
      const { matchId } = await send(players.includes(null) ? "/invitations" : "/matches", {
        body,
      });
      location.assign(`/game/${matchId}${seats.includes(PROGRAM) ? "?for=program" : ""}`);
    } catch (error) {
      await update();
      throw error;
    } finally {
      play.disabled = false;
    }
  }

  async function update() {
    const variant = context.variant(variants.value);
    const [gameId, colors] = [variant.id, [variant.firstMover, other(variant.firstMover)]];
    const hasSide = mode.value !== "watch" && !isShared();
    for (const [name, element] of Object.entries(parts)) element.hidden = name !== mode.value;
    side.element.hidden = !hasSide;
    side.labels[0].lastChild?.replaceWith(`${COLOR_NAMES[colors[0]]} (first)`);
    side.labels[2].lastChild?.replaceWith(COLOR_NAMES[colors[1]]);
    play.textContent = mode.value === "watch" ? "Start the game" : "Play";
    const board = new Board(variant, colors[Number(hasSide && side.value === "second")], {
      move: notice.guard((step) => {
        board.play(step);
        return begin([step.text]);
      }),
      explain: async (attempt) => (await ask("/positions", { gameId, attempt })).rule,
      notice: notice.say,
    });
    board.set(variant.startFen);
    fill(stage, board.element);
    fill(rules, rulesOf(variant));
    if (!isShared() && !(hasSide && side.value === "first")) return;
    /** @type {PositionInfo} */
    const { turn, legalMoves } = await ask("/positions", { gameId });
    board.allow(turn, legalMoves);
  }

  const form = h(
    "form",
    { class: "card stack", change: update },
    h("h1", {}, "New game"),
    mode.element,
    Object.values(parts),
    field("Variant", variants),
    rules,
    side.element,
    clock.element,
    notice.element,
    play,
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    notice.guard(begin)([]);
  });
  const panel = h("div", { class: "stack" }, form);
  fill(context.root, h("div", { class: "table" }, stage, panel));
  addEventListener("pageshow", (event) => event.persisted && update());
  listAgents([opponent, first, second]);
  await update();
  panel.append((await unfinished(context)) ?? "");
}
