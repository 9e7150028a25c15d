/** The host's buttons on the page of a game. */

/** @import { Child } from "../dom.js" */
/** @import { MatchRecord } from "../types.js" */
import { hostKey, send } from "../api.js";
import { COLOR_NAMES } from "../board/pieces.js";
import { h } from "../dom.js";
import { button, nameOf, noticeLine } from "./forms.js";

/**
 * Sends a request with the host's key.
 * @param {string} path
 * @param {{method?: string, body?: object}} [options]
 */
export const order = (path, options) => send(path, { ...options, key: hostKey() });

/** A section of buttons, each of which asks before it acts. */
export function orderPanel() {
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
    /**
     * @param {Child} heading
     * @param {...(Child | Child[])} children
     */
    section: (heading, ...children) =>
      h("section", { class: "stack" }, h("h2", {}, heading), ...children, notice.element),
  };
}

/** @param {MatchRecord} match */
export function gameOrders({ matchId, status, players, result, rated }) {
  if (status === "open" || result?.reason === "void") return null;
  const panel = orderPanel();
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
  return panel.section(
    h("a", { href: "/host" }, "Host"),
    h("div", { class: "row" }, forfeits, annul),
  );
}
