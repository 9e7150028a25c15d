/** Takes a FEN, or games as PDN text or a file. */

import { tidyFen } from "../board/pieces.js";
import { h } from "../dom.js";
import { button, field, noticeLine } from "../widgets/forms.js";

/** A side to move and lists of squares, with no numbered move after them and no other tag. */
const FEN = /^\S\s*:\s*[WB](?!.*\d\s*\.+\s*\w+[-x:]\w)[\w\s,:.+-]*$/i;

/**
 * @param {(fen: string) => Promise<unknown>} openPosition
 * @param {(file: Blob, name: string) => Promise<unknown>} openGames
 */
export function importer(openPosition, openGames) {
  const notice = noticeLine();
  const text = h("textarea", { rows: 2, spellcheck: "false" });
  const file = h("input", { type: "file", hidden: true });
  const load = notice.guard(async () => {
    notice.say("");
    const fen = tidyFen(text.value);
    const isOne = FEN.test(fen) && fen.split(/:\s*W/i).length <= 2 && !/\bResult\b/.test(fen);
    if (!fen) throw new Error("Paste a position or a game into the field first.");
    await (isOne ? openPosition(fen) : openGames(new Blob([text.value]), "The pasted games"));
  });
  const open = notice.guard(async () => {
    const [chosen] = file.files ?? [];
    if (!chosen) return;
    notice.say("");
    // A copy, as the file on the disk may change.
    const copy = chosen.size > 2 ** 25 ? chosen : new Blob([await chosen.arrayBuffer()]);
    file.value = "";
    await openGames(copy, chosen.name);
  });
  file.addEventListener("change", open);
  const buttons = h(
    "div",
    { class: "row" },
    button("Load", load),
    button("Open a PDN file…", () => file.click()),
  );
  return [field("Paste a FEN or a PDN", text), buttons, file, notice.element];
}
