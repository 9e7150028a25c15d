/** A collection's games, and the moves that they played in the position on the board. */

/** @import { CollectedGame, CollectionName, ExploredMove, FoundGames, ListedGame, Step } from "../types.js" */
/** @import { StoredFile } from "./stored-file.js" */
import { cancelling, get, unless } from "../api.js";
import { count, fill, h, query, recall, remember } from "../dom.js";
import { button, field, nameOf, noticeLine, optionsOf, select, table } from "../widgets/forms.js";
import { upload } from "./sources.js";
import { keepFile, keptFile } from "./stored-file.js";

const PAGE = 10;
/** The value for the visitor's own file among the collections. */
const OWN = "own";
const RESULTS = [
  ["", "Any"],
  ["light", "White won"],
  ["dark", "Black won"],
  ["draw", "Draw"],
  ["win", "The player won"],
  ["loss", "The player lost"],
];

/** The shares of White's wins, the draws and Black's wins. @param {ExploredMove} move */
function resultBar({ white, draws, black }) {
  const all = white + draws + black;
  const parts = Object.entries({ white, draws, black }).map(([name, games]) => {
    const part = h(
      "span",
      { class: name },
      games > all / 6 && `${Math.round((100 * games) / all)}%`,
    );
    part.style.flexGrow = String(games);
    return part;
  });
  return h(
    "div",
    {
      class: "bar",
      role: "img",
      "aria-label": `White won ${white}, ${draws} drawn, Black won ${black}`,
    },
    parts,
  );
}

export class Explorer {
  #source = select([]);
  #filters = {
    player: h("input", { type: "search" }),
    event: h("input", { type: "search" }),
    result: select(RESULTS),
    year: h("input", { type: "search", placeholder: "1990-1999" }),
  };
  #isHere = h("input", { type: "checkbox", checked: true });
  #moves = h("div");
  #games = h("div", { class: "stack" });
  #notice = noticeLine();
  #freshSearch = cancelling();
  #freshGame = cancelling();
  /** @type {(StoredFile & {id?: string}) | undefined} */
  #own;
  /** @type {CollectionName[]} */
  #shared = [];
  #position = { gameId: "", fen: "" };
  #offset = 0;
  #listener;

  /** @param {{play: (steps: Step[]) => void, open: (game: CollectedGame, fen: string | null) => void}} listener */
  constructor(listener) {
    this.#listener = listener;
    const { player, event, result, year } = this.#filters;
    const filters = h(
      "div",
      { class: "fields pairs" },
      field("Player", player),
      field("Event", event),
      field("Result", result),
      field("Year", year),
    );
    this.element = h(
      "section",
      { class: "card stack explorer", change: () => this.#search(0) },
      h("h2", {}, "Opening explorer and games"),
      field("Collection", this.#source),
      h("details", {}, h("summary", {}, "Filter the games"), filters),
      this.#notice.element,
      this.#moves,
      h("label", { class: "check" }, this.#isHere, "Only games with this position"),
      this.#games,
    );
    this.ready = this.#notice.guard(() => this.#restore())();
  }

  async #restore() {
    [this.#shared, this.#own] = await Promise.all([
      get("/collections"),
      keptFile().catch(() => undefined),
    ]);
    const { source, isHere = true, ...filters } = recall(sessionStorage, "explorer") ?? {};
    this.#listSources(source);
    this.#isHere.checked = isHere;
    for (const [name, input] of Object.entries(this.#filters)) input.value = filters[name] ?? "";
  }

  /** @param {string} [chosen] */
  #listSources(chosen) {
    const all = [
      ...(this.#own ? [[OWN, this.#own.name]] : []),
      ...this.#shared.map(({ id, name }) => [id, name]),
    ];
    this.#source.replaceChildren(...optionsOf(all, chosen));
  }

  /**
   * Asks about the chosen collection. A file that the server has dropped is sent again.
   * @param {string} path
   * @param {AbortSignal} signal
   */
  async #ask(path, signal) {
    const own = this.#own;
    if (!own || this.#source.value !== OWN)
      return get(`/collections/${this.#source.value}/${path}`, signal);
    const known =
      own.id &&
      (await get(`/collections/${own.id}/${path}`, signal).catch(unless("collection_not_found")));
    if (known) return known;
    own.id = (await upload(own.file, own.gameId)).id;
    return get(`/collections/${own.id}/${path}`, signal);
  }

  /**
   * Opens the first game of a file, and makes a file of several the collection.
   * @param {StoredFile} file
   */
  async openFile(file) {
    const [{ id, games }] = await Promise.all([upload(file.file, file.gameId), this.ready]);
    if (games > 1) {
      this.#own = { ...file, id };
      this.#listSources(OWN);
      this.#isHere.checked = false;
      for (const input of Object.values(this.#filters)) input.value = "";
      await keepFile(file).catch(() =>
        this.#notice.say("This browser has no room to keep the file for a reload."),
      );
      this.#search(0);
    }
    this.#listener.open(await get(`/collections/${id}/game?number=1`, this.#freshGame()), null);
  }

  /** @param {{gameId: string, fen: string}} position */
  async show(position) {
    if (JSON.stringify(position) === JSON.stringify(this.#position)) return;
    this.#position = position;
    await this.ready;
    this.#search(this.#isHere.checked ? 0 : this.#offset);
  }

  /** @param {number} offset */
  #search(offset) {
    const filter = Object.fromEntries(
      Object.entries(this.#filters).map(([name, input]) => [name, input.value.trim()]),
    );
    const [signal, isHere] = [this.#freshSearch(), this.#isHere.checked];
    remember(sessionStorage, "explorer", { ...filter, source: this.#source.value, isHere });
    this.#offset = offset;
    // Its moves are those of the position before.
    this.#moves.inert = true;
    this.#notice.guard(async () => {
      const page = { ...filter, offset, limit: PAGE };
      /** @type {FoundGames} */
      const here = await this.#ask(`games?${query({ ...page, ...this.#position })}`, signal);
      const listed = isHere ? here : await this.#ask(`games?${query(page)}`, signal);
      this.#notice.say("");
      this.#showMoves(here);
      this.#showGames(listed);
    })();
  }

  /** @param {FoundGames} found */
  #showMoves({ moves }) {
    const row = (/** @type {ExploredMove} */ move) => [
      button(move.step.text, () => this.#listener.play([move.step]), { class: "plain" }),
      move.games,
      resultBar(move),
    ];
    const none = h("p", { class: "quiet" }, "No game goes on from this position.");
    fill(
      this.#moves,
      moves.length ? table(["Move", "Games", "White, draw, Black"], moves.map(row)) : none,
    );
    this.#moves.inert = false;
  }

  /** @param {FoundGames} found */
  #showGames({ games, total }) {
    const row = (/** @type {ListedGame} */ game) => {
      const open = this.#notice.guard(async () => {
        const found = await this.#ask(`game?number=${game.number}`, this.#freshGame());
        this.#listener.open(found, this.#isHere.checked ? this.#position.fen : null);
      });
      const [white, black] = [game.white, game.black].map((name) =>
        h("bdi", {}, nameOf({ name: name || "?" })),
      );
      const result = RESULTS.find(([value]) => value === game.result)?.[1];
      const facts = [result, game.event, game.date, count(game.plies, "ply", "plies")]
        .filter(Boolean)
        .join(" · ");
      return h(
        "li",
        {},
        h("button", { type: "button", class: "plain", click: open }, white, " v ", black),
        h("div", { class: "quiet" }, facts),
      );
    };
    const [first, end] = [this.#offset, this.#offset + games.length];
    fill(
      this.#games,
      h(
        "p",
        { class: "quiet" },
        total > games.length
          ? `${first + 1} to ${end} of ${count(total, "game")}; White is named first`
          : count(total, "game"),
      ),
      h("ul", { class: "listed" }, games.map(row)),
      total > games.length &&
        h(
          "div",
          { class: "row" },
          button("Previous games", () => this.#search(first - PAGE), { disabled: first === 0 }),
          button("Next games", () => this.#search(end), { disabled: end >= total }),
        ),
    );
  }
}
