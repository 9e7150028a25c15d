/** What a tournament's creator, or the host, can do to it. */

/** @import { MatchSummary, Tournament } from "../types.js" */
import { guest, hostKey, send } from "../api.js";
import { fill, h } from "../dom.js";
import { button, copyable, field, nameOf, noticeLine, optionsOf, select } from "./forms.js";
import { orderPanel } from "./host.js";

/** The key that runs a tournament, if this browser has one; a link can bring it. @param {Tournament} tournament */
export function organiserKey({ tournamentId, creator }) {
  const [name, given] = [
    `organiser of ${tournamentId}`,
    new URLSearchParams(location.hash.slice(1)).get("organiser"),
  ];
  if (given) {
    localStorage.setItem(name, given);
    history.replaceState(null, "", location.pathname);
  }
  return hostKey() ?? (creator === guest()?.id ? guest()?.apiKey : localStorage.getItem(name));
}

/** A list that is changed only if it differs, so that an open one is not closed by every move. */
function steadySelect() {
  const element = select([]);
  let listed = "";
  return {
    element,
    /** @param {string[][]} options */
    show(options) {
      if (listed !== JSON.stringify(options))
        element.replaceChildren(...optionsOf(options, element.value));
      listed = JSON.stringify(options);
    },
  };
}

/**
 * @param {string} id
 * @param {string} key
 */
export function organiserPanel(id, key) {
  const [panel, notice] = [orderPanel(), noticeLine()];
  const order = (/** @type {string} */ verb, /** @type {object | undefined} */ body) =>
    send(`/tournaments/${id}/${verb}`, { body, key });
  const start = button(
    "Start the tournament",
    notice.guard(() => order("start", undefined)),
    { class: "primary" },
  );
  const cancel = panel.button(
    "Cancel the tournament",
    () => "Cancel it? Running games become void.",
    () => order("cancel", undefined),
  );
  const remove = panel.button(
    "Delete the tournament",
    () => "Delete it for good?",
    async () => {
      await send(`/tournaments/${id}`, { method: "DELETE", key });
      location.assign("/tournaments");
    },
  );
  const [entrant, loser] = [steadySelect(), steadySelect()];
  const takeOut = panel.button(
    "Take the player out",
    () => `Take ${entrant.element.selectedOptions[0].text} out? It forfeits its remaining games.`,
    () => order("leave", { player: entrant.element.value }),
  );
  const forfeit = panel.button(
    "Forfeit the game",
    () => `${loser.element.selectedOptions[0].text} loses that game, and no rating moves. Go on?`,
    () => {
      const [matchId, color] = loser.element.value.split(" ");
      return order("forfeit", { matchId, loser: color });
    },
  );
  const leaving = h("div", { class: "stack" }, field("Player", entrant.element), takeOut);
  const forfeiting = h(
    "div",
    { class: "stack" },
    field("Loser of a running game", loser.element),
    forfeit,
  );
  const link = h(
    "details",
    { class: "quiet", hidden: key === hostKey() },
    h("summary", {}, "Run it from another browser"),
  );
  link.addEventListener(
    "toggle",
    () =>
      link.append(
        h("p", {}, "Keep this link to yourself: it holds the key of your games too."),
        copyable(`${location.origin}/tournament/${id}#organiser=${key}`),
      ),
    { once: true },
  );
  const element = h("div", { class: "card", hidden: true });
  const heading = key === hostKey() ? h("a", { href: "/host" }, "Host") : "Organiser";
  fill(
    element,
    panel.section(
      heading,
      h("div", { class: "row" }, start, cancel, remove),
      notice.element,
      h("div", { class: "fields" }, leaving, forfeiting),
      link,
    ),
  );

  /**
   * @param {Tournament} tournament
   * @param {MatchSummary[]} running
   */
  function show({ status, standings, games }, running) {
    const isLive = status === "open" || status === "running";
    const present = standings.filter((line) => !line.withdrawn);
    entrant.show(
      present.map((line) => [line.agentId, nameOf(line)]).sort((a, b) => a[1].localeCompare(b[1])),
    );
    loser.show(
      running.flatMap(({ matchId, players }) =>
        players.flatMap((seat, index) => {
          const rival = players[1 - index];
          return seat && rival
            ? [[`${matchId} ${seat.color}`, `${nameOf(seat)}, against ${nameOf(rival)}`]]
            : [];
        }),
      ),
    );
    start.hidden = status !== "open";
    start.disabled = standings.length < 2;
    cancel.hidden = !isLive;
    remove.hidden = games.length > 0;
    leaving.hidden = !isLive || !present.length;
    forfeiting.hidden = !running.length;
    element.hidden = !isLive && games.length > 0;
  }
  return { element, show };
}
