/** The command that brings an outside program. */

import { get, guest } from "../api.js";
import { h, recall, remember } from "../dom.js";
import { copyable, field } from "./forms.js";

const quoted = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * A player's text with a name among its options, unless it has one.
 * @param {string} player
 * @param {string} name
 */
const withName = (player, name) =>
  !name || /[:,]\s*name=/.test(player)
    ? player
    : player.replace(/^[^:,]*/, (kind) => `${kind},name=${name}`);

/**
 * The command, with fields for how the program is started. They are kept for the next time.
 * @param {string} flags
 */
export function bridgeCommand(flags) {
  const last = recall(localStorage, "program") ?? {};
  const player = h("input", { value: last.player ?? "json:python3 bot.py", spellcheck: "false" });
  const name = h("input", {
    value: last.name ?? `bot ${1000 + Math.floor(Math.random() * 9000)}`,
    maxlength: 64,
  });
  const secret = h("input", { value: guest()?.secret, spellcheck: "false" });
  const secretField = field("The arena's registration secret", secret);
  const command = h("div");
  const update = () => {
    remember(localStorage, "program", { player: player.value, name: name.value });
    const text = withName(player.value.trim(), name.value.replace(/[:,]/g, " ").trim());
    const more = secretField.hidden ? "" : ` --secret=${quoted(secret.value)}`;
    command.replaceChildren(
      copyable(`damier bridge ${location.origin} ${quoted(text)} ${flags}${more}`),
    );
  };
  secretField.hidden = !guest()?.secret;
  update();
  get("/health").then(({ needsSecret }) => {
    if (secretField.hidden !== needsSecret) return;
    secretField.hidden = !needsSecret;
    update();
  }, update);
  return h(
    "div",
    { class: "stack", input: update },
    field("Your program (json:, course:, hub:, python: or onnx:)", player),
    field("Its name on the arena", name),
    secretField,
    command,
  );
}
