/** Fields, buttons and tables that several pages share. */

/** @import { Child } from "../dom.js" */
/** @import { Player, Rating, Variant } from "../types.js" */
import { capital, h, say, sleep } from "../dom.js";

const LEVELS = [
  "beginner",
  "easy",
  "casual",
  "steady",
  "club",
  "expert",
  "master",
  "full strength",
];

/** The engine's levels, as values and labels. */
export const ENGINE_LEVELS = LEVELS.map((word, index) => [
  `engine:level=${index + 1}`,
  `Level ${index + 1}: ${word}`,
]);

/** The formats of a tournament, with their labels. @type {Record<string, string>} */
export const FORMATS = { "round-robin": "Round robin", gauntlet: "Gauntlet", swiss: "Swiss" };

/** @typedef {Pick<Player, "name"> & Partial<Player>} Named */

/** A guest's own choice of name is marked as such. @param {Named} player */
export const nameOf = ({ name, kind }) =>
  kind === "guest" && !/^Guest [\da-f]{4}$/.test(name)
    ? `${name} (guest)`
    : name.replace(/^engine:level=(\d)$/, "Damier level $1");

/** A name, kept apart from the direction of the text around it. @param {Named} player */
export const named = (player) => h("bdi", {}, nameOf(player));

/**
 * The same as a link to the player's page.
 * @param {Named} player
 * @param {string} id
 */
export const linked = (player, id) =>
  h("a", { href: `/player/${encodeURIComponent(id)}` }, named(player));

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.setAttribute("aria-label", label);
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/**
 * @param {string[][]} options Values and labels.
 * @param {string} [chosen]
 */
export const optionsOf = (options, chosen) =>
  options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));

/**
 * @param {string[][]} options Values and labels.
 * @param {string} [chosen]
 */
export const select = (options, chosen) => h("select", {}, optionsOf(options, chosen));

/** The heading of each group of variants, in their order. @type {Record<Variant["group"], string>} */
const GROUPS = { common: "Most played", regional: "Regional", other: "Other rules" };

/**
 * @param {Variant[]} variants
 * @param {string} [chosen]
 */
export function variantSelect(variants, chosen) {
  const groups = Object.entries(GROUPS).map(([group, label]) => {
    const options = variants.filter((one) => one.group === group).map(({ id, name }) => [id, name]);
    return h("optgroup", { label }, optionsOf(options, chosen));
  });
  return h("select", {}, groups);
}

/**
 * A row of radio buttons.
 * @param {string} legend
 * @param {string[][]} options Values and labels.
 * @param {string} [chosen]
 */
export function choices(legend, options, chosen = options[0][0]) {
  const inputs = options.map(([value]) =>
    h("input", { type: "radio", name: legend, value, checked: value === chosen }),
  );
  const labels = inputs.map((input, index) => h("label", {}, input, options[index][1]));
  return {
    element: h("fieldset", {}, h("legend", {}, legend), h("div", { class: "choices" }, labels)),
    labels,
    get value() {
      return (inputs.find((input) => input.checked) ?? inputs[0]).value;
    },
    set value(value) {
      for (const input of inputs) input.checked = input.value === value;
    },
  };
}

/**
 * No clock, five minutes, or another.
 * @param {string} chosen
 */
export function clockField(chosen) {
  const kind = choices(
    "Clock",
    [
      ["none", "None"],
      ["5m", "5 minutes"],
      ["other", "Other"],
    ],
    chosen,
  );
  const minutes = h("input", { type: "number", min: 0.01, max: 600, step: "any", value: 10 });
  const seconds = h("input", { type: "number", min: 0, max: 600, value: 5 });
  const period = h("input", { type: "number", min: 1, max: 1000, placeholder: "never" });
  const custom = h(
    "fieldset",
    { class: "row", hidden: true, disabled: true },
    field("Minutes each", minutes),
    field("Seconds added a move", seconds),
    field("Moves until the minutes are given again", period),
  );
  kind.element.addEventListener("change", () => {
    // A field that is only hidden would still keep its form from being sent.
    custom.disabled = kind.value !== "other";
    custom.hidden = custom.disabled;
  });
  return {
    element: h("div", { class: "stack" }, kind.element, custom),
    get value() {
      if (kind.value !== "other") return kind.value;
      const moves = period.value ? `${period.value}/` : "";
      const added = Number(seconds.value) ? `+${Number(seconds.value)}s` : "";
      return `${moves}${Math.round(Number(minutes.value) * 60_000)}ms${added}`;
    },
  };
}

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} click
 * @param {import("../dom.js").Attributes} attributes
 */
export const button = (label, click, attributes = {}) =>
  h("button", { type: "button", click, ...attributes }, label);

/**
 * A button that asks for a second click. That of a double click does not count.
 * @param {() => string} label
 * @param {() => unknown} action
 */
export function confirmedButton(label, action) {
  const arm = (/** @type {boolean} */ armed) => {
    element.classList.toggle("danger", armed);
    say(
      element,
      armed ? `Yes, ${label().replace(/^./, (letter) => letter.toLowerCase())}` : label(),
    );
  };
  const click = (/** @type {MouseEvent} */ event) => {
    const isArmed = element.classList.contains("danger");
    if (isArmed && event.detail > 1) return;
    arm(!isArmed);
    if (isArmed) action();
  };
  /** @type {HTMLButtonElement} */
  const element = button(label(), click, { blur: () => arm(false) });
  return element;
}

/**
 * Has an action that leads to another page run only once, unless it fails or the visitor comes back.
 * @template {unknown[]} A
 * @param {(...values: A) => Promise<unknown>} action
 */
export function once(action) {
  let isRunning = false;
  addEventListener("pageshow", () => {
    isRunning = false;
  });
  return async (/** @type {A} */ ...values) => {
    if (isRunning) return;
    isRunning = true;
    await action(...values).catch((error) => {
      isRunning = false;
      throw error;
    });
  };
}

/** @typedef {ReturnType<typeof noticeLine>} Notice */

/** A line for what went wrong, and a wrapper that sends an action's errors there. */
export function noticeLine() {
  const element = h("p", { class: "notice", role: "alert" });
  const tell = (/** @type {string} */ text) => say(element, capital(text));
  return {
    element,
    say: tell,
    /**
     * @template {unknown[]} A
     * @param {(...values: A) => unknown} action
     */
    guard(action) {
      return async (/** @type {A} */ ...values) => {
        try {
          await action(...values);
        } catch (error) {
          if (error instanceof DOMException && error.name === "AbortError") return;
          tell(error instanceof Error ? error.message : String(error));
        }
      };
    },
  };
}

/**
 * A text with a button that copies it.
 * @param {string} text
 */
export function copyable(text) {
  const code = h("code", {}, text);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(code);
    // There is no clipboard on a page without TLS, other than on this machine.
    const done = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    copy.textContent = done ? "Copied" : "Selected";
    await sleep(1500);
    copy.textContent = "Copy";
  });
  return h("div", { class: "copy" }, code, copy);
}

/**
 * @param {string[]} headings One that starts with "~" is left out on a narrow screen.
 * @param {(Child | Child[])[][]} rows
 */
export function table(headings, rows) {
  const kind = (/** @type {number} */ column) => ({
    class: headings[column].startsWith("~") && "wide",
  });
  const head = headings.map((text, column) =>
    h("th", { scope: "col", ...kind(column) }, text.replace("~", "")),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, column) => h("td", kind(column), cell)),
    ),
  );
  return h(
    "div",
    { class: "scroll" },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/** @param {Rating} own */
export const ratingOf = ({ rating, ratingError }) => [
  h("b", {}, rating),
  h("span", { class: "quiet" }, ratingError ? ` ±\u00a0${ratingError}` : " fixed"),
];

/** @param {string} timestamp */
export const when = (timestamp) =>
  new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @param {Variant} variant */
export const rulesOf = (variant) =>
  h(
    "details",
    { class: "quiet" },
    h("summary", {}, `Rules of ${variant.name}`),
    h(
      "ul",
      {},
      variant.summary.map((line) => h("li", {}, line)),
    ),
  );
