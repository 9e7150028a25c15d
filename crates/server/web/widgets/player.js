/** A player's name and clock. */

/** @import { Color, MatchRecord } from "../types.js" */
import { guest } from "../api.js";
import { COLOR_NAMES } from "../board/pieces.js";
import { fill, h, say } from "../dom.js";
import { nameOf } from "./forms.js";
import { sound } from "./sounds.js";

const LOW = 10_000;

/** @param {number} milliseconds */
function clockText(milliseconds) {
  const seconds = Math.floor(milliseconds / 1000);
  const tenths = milliseconds < LOW ? `.${Math.floor(milliseconds / 100) % 10}` : "";
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}${tenths}`;
}

/**
 * What to call whoever has a colour.
 * @param {MatchRecord} match
 * @param {Color} color
 */
export function titleOf({ players }, color) {
  const seat = players.find((player) => player?.color === color);
  if (!seat) return "Waiting…";
  if (seat.kind === "guest" && players[0]?.id === players[1]?.id) return COLOR_NAMES[color];
  if (seat.id === guest()?.id) return "You";
  return seat.accepted ? nameOf(seat) : `${nameOf(seat)} (has not accepted)`;
}

export class PlayerBar {
  #disc = h("span", { role: "img" });
  #name = h("bdi", { class: "name" });
  #clock = h("span", { class: "clock", role: "timer" });
  #left = () => 0;
  /** Whether the clock is the visitor's, and runs. */
  #warns = false;

  /** @param {"top" | "bottom"} place */
  constructor(place) {
    this.element = h("div", { class: `player ${place}` }, this.#disc, this.#name, this.#clock);
    setInterval(() => this.#tick(), 100);
  }

  #tick() {
    const isLow = this.#left() < LOW;
    if (isLow && this.#warns && !this.#clock.classList.contains("low")) sound("low time");
    say(this.#clock, clockText(this.#left()));
    this.#clock.classList.toggle("low", isLow);
  }

  /**
   * @param {MatchRecord} match
   * @param {Color} color
   * @param {number} heard When the match's clocks were read.
   */
  show(match, color, heard) {
    const active = match.status === "running" && match.turn === color;
    const seat = match.players.find((player) => player?.color === color);
    const runs = active && Boolean(seat?.accepted);
    this.#warns = runs && Boolean(match.clock) && seat?.id === guest()?.id;
    this.#left = () =>
      Math.max((match.clock?.[color] ?? 0) - (runs ? performance.now() - heard : 0), 0);
    this.element.classList.toggle("active", active);
    this.#disc.className = `disc ${color}`;
    this.#disc.ariaLabel = COLOR_NAMES[color];
    this.#clock.hidden = !match.clock;
    this.#clock.ariaLabel = `${COLOR_NAMES[color]}'s clock`;
    const title = titleOf(match, color);
    if (this.#name.textContent !== title)
      fill(
        this.#name,
        seat ? h("a", { href: `/player/${encodeURIComponent(seat.id)}` }, title) : title,
      );
    this.#tick();
  }
}
