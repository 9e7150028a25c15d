/** What a match with an empty seat shows to its host, and to a visitor. */

/** @import { MatchRecord } from "../types.js" */
import { guest, send, signIn } from "../api.js";
import { h } from "../dom.js";
import { bridgeCommand } from "./bridge.js";
import { button, copyable } from "./forms.js";

/** Takes the empty seat of a match. @param {string} matchId */
export async function accept(matchId) {
  await signIn();
  await send(`/invitations/${matchId}/accept`);
}

/**
 * @param {MatchRecord} match
 * @param {import("./forms.js").Notice} notice
 */
export function invitation({ matchId, players }, notice) {
  const purpose = new URLSearchParams(location.search).get("for");
  if (!purpose && !players.some((seat) => seat && seat.id === guest()?.id)) {
    return [
      button(
        "Join the game",
        notice.guard(() => accept(matchId)),
        { class: "primary" },
      ),
    ];
  }
  const cancel = notice.guard(async () => {
    await send(`/invitations/${matchId}`, { method: "DELETE" });
    location.assign("/");
  });
  const program = () => [
    h("p", {}, "Run this where your program is:"),
    bridgeCommand(`--match ${matchId}`),
  ];
  const friend = [
    h("p", {}, "Send this link. The first to join plays you."),
    copyable(`${location.origin}/game/${matchId}`),
    /^(localhost|127\.|\[::1\])/.test(location.hostname) &&
      h(
        "p",
        { class: "quiet" },
        "This link works only on this computer. For a friend elsewhere, start the server with --listen 0.0.0.0:8032, and open it by this computer's address.",
      ),
  ];
  return [...(purpose === "program" ? program() : friend), button("Cancel", cancel)];
}
