/** A study on its way out: as a FEN, a PDN file, a picture or a link. */

/** @import { Color } from "../types.js" */
/** @import { Study } from "./study.js" */
import { ask } from "../api.js";
import { fill, h, query } from "../dom.js";
import { button, copyable, noticeLine } from "../widgets/forms.js";

/** @param {Study} study @returns {Promise<string>} */
async function pdnOf(study) {
  const { tree } = study.save();
  const nodes = tree.nodes.map(({ step: _step, fen: _fen, ...node }) => node);
  return (await ask("/pdn/export", { ...tree, nodes })).pdn;
}

/**
 * @param {string} href
 * @param {string} download
 */
const save = (href, download) => h("a", { href, download }).click();

/** @param {() => {study: Study, bottom: Color, numbered: boolean}} shown */
export function exporter(shown) {
  const [fen, result, notice] = [h("div"), h("div"), noticeLine()];
  const position = () => {
    const { study } = shown();
    return { gameId: study.heading.gameId, fen: study.draft ?? study.fen };
  };
  const link = (/** @type {string} */ rest) =>
    fill(result, copyable(`${location.origin}/analysis${rest}`));
  /** @type {Record<string, () => unknown>} */
  const ways = {
    "Download PDN": async () =>
      save(URL.createObjectURL(new Blob([await pdnOf(shown().study)])), "analysis.pdn"),
    "Show PDN": async () => fill(result, copyable(await pdnOf(shown().study))),
    "Download diagram": () => {
      const { bottom, numbered } = shown();
      save(
        `/api/diagram?${query({ ...position(), bottom, numbers: String(numbered) })}`,
        "diagram.svg",
      );
    },
    "Link to the position": () =>
      link(`?${query({ variant: position().gameId, fen: position().fen })}`),
    "Link to the game": async () => {
      const { study } = shown();
      const path = new Set(study.pathTo(study.current));
      const ply = study.mainLine.filter((node) => path.has(node)).length;
      link(`#${query({ pdn: await pdnOf(study), ply: String(ply) })}`);
    },
  };
  const buttons = Object.entries(ways).map(([label, way]) => button(label, notice.guard(way)));
  const play = h("a", { class: "button" }, "Play from here");
  return {
    play,
    element: h(
      "section",
      { class: "card stack export" },
      h("h2", {}, "Export"),
      fen,
      h("div", { class: "row" }, buttons),
      notice.element,
      result,
    ),
    show() {
      play.href = `/?${query({ variant: position().gameId, fen: position().fen })}`;
      fill(fen, copyable(position().fen));
    },
    /** Takes away the link or the text of a study that has changed since. */
    clear: () => fill(result),
  };
}
