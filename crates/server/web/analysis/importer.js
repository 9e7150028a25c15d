/** Takes a FEN, or games as PDN text or a file. */

/** @import { ImportedGame } from "../types.js" */
import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { button, field, noticeLine, select } from "../widgets/forms.js";
import { Study } from "./study.js";

const FEN = /^\s*(\[FEN\s*)?"?[WB]\s*:[^\n\]]*\]?\s*$/i;

/** @param {ImportedGame} game */
function titleOf({ tags, gameId }) {
  const names =
    gameId === "english" || gameId === "checkers"
      ? [tags.Black, tags.White]
      : [tags.White, tags.Black];
  return [names.some(Boolean) && names.map((name) => name ?? "?").join(" v "), tags.Event]
    .filter(Boolean)
    .join(", ");
}

/**
 * @param {() => string} variant The one that a FEN is read in.
 * @param {(study: Study) => void} show
 */
export function importer(variant, show) {
  const notice = noticeLine();
  const text = h("textarea", { rows: 2, spellcheck: "false" });
  const file = h("input", { type: "file", hidden: true });
  const games = h("div");

  /** @param {ImportedGame} game */
  async function openGame(game) {
    notice.say(game.error ?? "");
    if (game.gameId && game.fen)
      show(await Study.load({ ...game, gameId: game.gameId, title: titleOf(game) }));
  }

  /** @param {Blob} pdn */
  async function read(pdn) {
    /** @type {ImportedGame[]} */
    const found = (await ask("/pdn", pdn)).games;
    const menu = select(
      found.map((game, index) => [String(index), `${index + 1}. ${titleOf(game)}`]),
    );
    menu.addEventListener(
      "change",
      notice.guard(() => openGame(found[menu.selectedIndex])),
    );
    fill(games, found.length > 1 && field("Game in the file", menu));
    await openGame(found[0]);
  }

  const load = notice.guard(async () => {
    notice.say("");
    if (!FEN.test(text.value)) return read(new Blob([text.value]));
    show(await Study.load({ gameId: variant(), fen: text.value, moves: [] }));
  });
  file.addEventListener(
    "change",
    notice.guard(async () => {
      const [chosen] = file.files ?? [];
      if (chosen)
        await read(chosen).finally(() => {
          file.value = "";
        });
    }),
  );
  const buttons = h(
    "div",
    { class: "row" },
    button("Load", load),
    button("Open a PDN file…", () => file.click()),
  );
  return [field("Paste a FEN or a PDN", text), buttons, file, games, notice.element];
}
