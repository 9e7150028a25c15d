/** Steps through the games of a player's page. `html/replay.rs` gives the board and the games. */

/**
 * @typedef {[text: string, changes: [cell: number, letter: string][], remarks: string[]]} Step
 * @typedef {{name: string, shade: "light" | "dark"}} Side
 * @typedef {object} Game
 * @property {number} number
 * @property {Side} own
 * @property {Side} opponent
 * @property {string} start A letter for each cell.
 * @property {Step[]} steps
 * @property {number | null} turn The index of the step at which the game turned.
 * @property {number} focus The number of steps after which the board is first shown.
 */

/** @type {Record<string, string>} */
const CONTENTS = {
  ".": "empty",
  w: "White man",
  W: "White king",
  b: "Black man",
  B: "Black king",
};

/** @type {Record<string, string>} The button that each key presses. */
const KEYS = {
  home: "first",
  arrowleft: "back",
  arrowright: "forward",
  end: "last",
  p: "earlier",
  n: "later",
  t: "turn",
};

/** @param {string} selector @param {ParentNode} [parent] */
const find = (selector, parent = document) =>
  /** @type {HTMLElement} */ (parent.querySelector(selector));

/** @param {string} tag @param {...(Node | string)} children */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {Game[]} */
const games = JSON.parse(find("#replay").textContent ?? "");
const viewer = find("#viewer");
const cells = [...document.querySelectorAll(".square")];
const listed = [...document.querySelectorAll(".games tbody tr")];
let index = 0;
let ply = 0;

/** @param {string} id @param {boolean} isAtItsEnd */
function dim(id, isAtItsEnd) {
  // Not `disabled`, which would take the focus from it.
  find(`#${id}`).setAttribute("aria-disabled", String(isAtItsEnd));
}

/** @param {Element[]} rows @param {number} current */
function mark(rows, current) {
  for (const [at, row] of rows.entries()) row.setAttribute("aria-current", String(at === current));
}

/** Shows the position after so many steps. @param {number} wanted */
function go(wanted) {
  const { start, steps } = games[index];
  ply = Math.max(0, Math.min(wanted, steps.length));
  const letters = [...start];
  for (const [, changes] of steps.slice(0, ply)) {
    for (const [cell, letter] of changes) letters[cell] = letter;
  }
  const [text, changes] = steps[ply - 1] ?? ["Start", []];
  for (const [at, cell] of cells.entries()) {
    const isChanged = changes.some(([changed]) => changed === at);
    cell.classList.toggle("last", isChanged);
    cell.setAttribute("aria-label", `${cell.textContent}, ${CONTENTS[letters[at]]}`);
    find("use", cell).setAttribute("href", `#piece-${letters[at]}`);
  }
  find("#spoken").textContent = text;
  for (const id of ["first", "back"]) dim(id, ply === 0);
  for (const id of ["forward", "last"]) dim(id, ply === steps.length);

  const rows = /** @type {HTMLElement[]} */ ([...find("#moves").children]);
  mark(rows, ply - 1);
  const list = find(".scroll", viewer);
  list.scrollTop = (rows[ply - 1]?.offsetTop ?? 0) - list.clientHeight / 2;
}

/** @param {Step} step @param {number} at */
function moveRow([text, , [time = "", score = "", depth = "", refused]], at) {
  const button = element("button", text);
  button.tabIndex = -1;
  if (refused) button.append(" ", element("small", refused));
  const cells = [button, time, score, depth].map((content) => element("td", content));
  cells[0].className = "text";
  const row = element("tr", ...cells);
  row.classList.toggle("turn", at === games[index].turn);
  row.addEventListener("click", () => go(at + 1));
  return row;
}

/** @param {string} id @param {Side} side */
function seat(id, { name, shade }) {
  find(`#${id} .name`).textContent = name;
  find(`#${id} .disc`).className = `disc ${shade}`;
}

/** Shows the game with this index on the page. @param {number} wanted */
function show(wanted) {
  index = wanted;
  const game = games[index];
  find("#title").textContent = `Game ${game.number}`;
  find("#board").dataset.below = game.own.shade;
  seat("top", game.opponent);
  seat("bottom", game.own);
  find("#story").replaceChildren(...find(".story", listed[index]).cloneNode(true).childNodes);
  find("#turn").hidden = game.turn === null;
  find("#moves").replaceChildren(...game.steps.map(moveRow));
  mark(listed, index);
  dim("earlier", index === 0);
  dim("later", index === games.length - 1);
  go(game.focus);
}

/** @param {number} wanted */
function switchTo(wanted) {
  if (!games[wanted]) return;
  history.replaceState(null, "", `#game-${games[wanted].number}`);
  show(wanted);
}

/** Shows the game that the address names, if it names one. */
function follow() {
  const named = games.findIndex((game) => location.hash === `#game-${game.number}`);
  if (named < 0) return;
  show(named);
  viewer.focus({ preventScroll: true });
  viewer.scrollIntoView();
}

/** @type {Record<string, () => void>} */
const ACTIONS = {
  first: () => go(0),
  back: () => go(ply - 1),
  forward: () => go(ply + 1),
  last: () => go(Number.POSITIVE_INFINITY),
  earlier: () => switchTo(index - 1),
  later: () => switchTo(index + 1),
  turn: () => go((games[index].turn ?? ply - 1) + 1),
};

for (const [id, action] of Object.entries(ACTIONS)) {
  find(`#${id}`).addEventListener("click", action);
}
document.addEventListener("keydown", (event) => {
  const action = ACTIONS[KEYS[event.key.toLowerCase()]];
  const isForTheList = event.target instanceof Element && event.target.matches("#games .scroll");
  if (!action || isForTheList || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
// The link of the game that is on the board changes no address.
find(".games").addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement && target.hash === location.hash) follow();
});
window.addEventListener("hashchange", follow);
viewer.hidden = false;
show(0);
follow();
