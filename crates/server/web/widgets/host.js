/** The host's buttons on the pages of a game and of a tournament. */

/** @import { Child } from "../dom.js" */
/** @import { MatchRecord, Tournament } from "../types.js" */
import { hostKey, send } from "../api.js";
import { COLOR_NAMES } from "../board/pieces.js";
import { h } from "../dom.js";
import { button, field, nameOf, noticeLine, select } from "./forms.js";

/**
 * Sends a request with the host's key.
 * @param {string} path
 * @param {{method?: string, body?: object}} [options]
 */
export const order = (path, options) => send(path, { ...options, key: hostKey() });

/** A section of buttons, each of which asks before it acts. */
function hostPanel() {
  const notice = noticeLine();
  return {
    /**
     * @param {string} label
     * @param {() => string} question
     * @param {() => unknown} action
     */
    button(label, question, action) {
      const click = async () => {
        notice.say("");
        if (confirm(question())) await action();
      };
      return button(label, notice.guard(click), { class: "danger" });
    },
    /** @param {...(Child | Child[])} children */
    section: (...children) =>
      h(
        "section",
        { class: "stack" },
        h("h2", {}, h("a", { href: "/host" }, "Host")),
        ...children,
        notice.element,
      ),
  };
}

/** @param {MatchRecord} match */
export function gameOrders({ matchId, status, players, result, rated }) {
  if (status === "open" || result?.reason === "void") return null;
  const panel = hostPanel();
  const path = `/host/matches/${matchId}`;
  const forfeits = players.map(
    (seat) =>
      seat &&
      !result &&
      panel.button(
        `Forfeit ${COLOR_NAMES[seat.color]}`,
        () => `${nameOf(seat)} loses this game, and no rating moves. Go on?`,
        () => order(`${path}/forfeit`, { body: { loser: seat.color } }),
      ),
  );
  const annul = panel.button(
    "Void the game",
    () =>
      `Void this game? It will count for nobody${rated && result ? ", and its rating changes are taken back" : ""}.`,
    async () => {
      await order(`${path}/void`);
      // A finished game is not followed.
      if (result) location.reload();
    },
  );
  return panel.section(h("div", { class: "row" }, forfeits, annul));
}

/** @param {string} id */
export function tournamentOrders(id) {
  const panel = hostPanel();
  const path = `/tournaments/${id}`;
  const start = panel.button(
    "Start the tournament",
    () => "Start it? Nobody can join after that.",
    () => order(`${path}/start`),
  );
  const cancel = panel.button(
    "Cancel the tournament",
    () => "Cancel it? Running games become void.",
    () => order(`${path}/cancel`),
  );
  const remove = panel.button(
    "Delete the tournament",
    () => "Delete it for good?",
    async () => {
      await order(path, { method: "DELETE" });
      location.assign("/tournaments");
    },
  );
  const entrant = select([]);
  const takeOut = panel.button(
    "Take the player out",
    () => `Take ${entrant.selectedOptions[0].text} out? It forfeits its remaining games.`,
    () => order(`${path}/leave`, { body: { player: entrant.value } }),
  );
  const leaving = h("div", { class: "stack" }, field("Player", entrant), takeOut);
  const element = h(
    "div",
    { class: "card", hidden: true },
    panel.section(h("div", { class: "row" }, start, cancel, remove), leaving),
  );
  let listed = "";

  /** @param {Tournament} tournament */
  function show({ status, standings, games }) {
    const isLive = status === "open" || status === "running";
    const present = standings.filter((line) => !line.withdrawn);
    const options = present
      .map((line) => [line.agentId, nameOf(line)])
      .sort((a, b) => a[1].localeCompare(b[1]));
    // Only on a change, so that an open list is not closed by every move.
    if (listed !== JSON.stringify(options))
      entrant.replaceChildren(...select(options, entrant.value).options);
    listed = JSON.stringify(options);
    start.hidden = status !== "open";
    start.disabled = standings.length < 2;
    cancel.hidden = !isLive;
    remove.hidden = games.length > 0;
    leaving.hidden = !isLive || !present.length;
    element.hidden = !isLive && games.length > 0;
  }
  return { element, show };
}
