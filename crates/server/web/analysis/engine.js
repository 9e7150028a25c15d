/** The engine's lines for the position on the board, which deepen until they are stopped. */

/** @import { LiveAnalysis, LiveLine, PositionQuery, Step } from "../types.js" */
import { socket } from "../api.js";
import { fill, h, recall, remember, say } from "../dom.js";
import { button, select } from "../widgets/forms.js";
import { scoreText } from "../widgets/graph.js";

const MAX_LINES = 5;
/** So that stepping through a game does not start a search in every position. In milliseconds. */
const PAUSE = 100;
const RECONNECT = 2000;

export class EngineLines {
  #state = h("span", { class: "quiet" });
  #lines = h("div", { class: "engine-lines" });
  #count = select(
    Array.from({ length: MAX_LINES }, (_, index) => [
      String(index + 1),
      `${index + 1} ${index ? "lines" : "line"}`,
    ]),
    String(recall(localStorage, "lines")),
  );
  #switch = button("Stop", () => this.#toggle());
  #isOn = recall(localStorage, "engine") ?? true;
  #isDone = false;
  /** @type {PositionQuery | null} */
  #position = null;
  /** @type {WebSocket | null} */
  #socket = null;
  #id = 0;
  #timer = 0;
  #listener;

  /** @param {{point: (route: number[]) => void, play: (steps: Step[]) => void}} listener */
  constructor(listener) {
    this.#listener = listener;
    this.#count.ariaLabel = "Lines";
    this.#count.addEventListener("change", () => {
      remember(localStorage, "lines", this.#count.value);
      this.#restart();
    });
    this.element = h(
      "div",
      { class: "engine" },
      h("div", { class: "row" }, this.#state, this.#count, this.#switch),
      this.#lines,
    );
    document.addEventListener("visibilitychange", () =>
      document.hidden ? this.#hangUp() : this.#restart(),
    );
    addEventListener("pagehide", () => this.#hangUp());
  }

  #toggle() {
    this.#isOn = !this.#isOn || this.#isDone;
    remember(localStorage, "engine", this.#isOn);
    this.#restart();
  }

  /** Closing the socket ends its search. */
  #hangUp() {
    const link = this.#socket;
    this.#socket = null;
    link?.close();
  }

  #send() {
    const position = this.#isOn && !document.hidden ? this.#position : null;
    if (position && !this.#socket) {
      const link = socket("/analysis");
      link.addEventListener("open", () => this.#send());
      link.addEventListener("message", (event) => this.#hear(JSON.parse(event.data)));
      link.addEventListener("close", () => {
        if (link !== this.#socket) return;
        this.#socket = null;
        setTimeout(() => this.#send(), RECONNECT);
      });
      this.#socket = link;
    }
    const question = { id: this.#id, position, lines: Number(this.#count.value) };
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(question));
  }

  #restart() {
    this.#id++;
    this.#isDone = false;
    say(this.#switch, this.#isOn ? "Stop" : "Start the engine");
    say(
      this.#state,
      this.#isOn && this.#position ? "Thinking…" : this.#state.textContent.replace("…", ""),
    );
    this.#lines.style.setProperty("--lines", this.#count.value);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#send(), PAUSE);
  }

  /** @param {LiveAnalysis} news */
  #hear({ id, depth, lines, done, error }) {
    if (id !== this.#id) return;
    this.#isDone = done;
    say(this.#switch, done ? "Go on" : "Stop");
    say(this.#state, error ?? `Depth ${depth}${done ? "" : "…"}`);
    const row = (/** @type {LiveLine} */ { score, moves }) =>
      h(
        "p",
        {},
        h("b", {}, scoreText(score)),
        moves.map((step, index) =>
          button(step.text, () => this.#listener.play(moves.slice(0, index + 1)), {
            class: "plain",
            tabindex: index ? -1 : 0,
          }),
        ),
      );
    fill(this.#lines, lines.map(row));
    this.#listener.point(lines[0]?.moves[0].routes[0] ?? []);
  }

  /**
   * Searches a position; without one, it shows a text instead.
   * @param {PositionQuery | null} position
   */
  show(position, text = "") {
    this.#position = position;
    say(this.#state, "");
    fill(this.#lines, text);
    this.#listener.point([]);
    this.#restart();
  }
}
