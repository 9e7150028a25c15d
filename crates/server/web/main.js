/** Picks the page for the address. */

/** @import { Variant } from "./types.js" */
import { adoptGuest, get } from "./api.js";
import { capital, fill, h } from "./dom.js";

/** @typedef {{root: HTMLElement, id: string, variants: Variant[], variant: (id: string | null) => Variant}} Context */

/** @type {Record<string, [string, () => Promise<{open: (context: Context) => unknown}>]>} */
const PAGES = {
  "": ["/", () => import("./pages/home.js")],
  game: ["/", () => import("./pages/game.js")],
  analysis: ["/analysis", () => import("./pages/analysis.js")],
  games: ["/games", () => import("./pages/games.js")],
  host: ["/host", () => import("./pages/host.js")],
  ladder: ["/ladder", () => import("./pages/ladder.js")],
  leaderboard: ["/leaderboard", () => import("./pages/leaderboard.js")],
  player: ["/leaderboard", () => import("./pages/player.js")],
  tournaments: ["/tournaments", () => import("./pages/tournaments.js")],
  tournament: ["/tournaments", () => import("./pages/tournament.js")],
};

function setUpTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = localStorage.getItem("theme") ?? "";
  document.getElementById("theme")?.addEventListener("click", () => {
    dataset.theme = (dataset.theme || system) === "dark" ? "light" : "dark";
    localStorage.setItem("theme", dataset.theme);
  });
}

const root = /** @type {HTMLElement} */ (document.querySelector("main"));
const [, name, id = ""] = location.pathname.split("/");
setUpTheme();
adoptGuest();
try {
  const [section, load] = PAGES[name];
  const link = document.querySelector(`nav a[href="${section}"]`);
  link?.setAttribute("aria-current", "page");
  document.title = `${link?.textContent ?? capital(name)} · Damier`;
  /** @type {[Awaited<ReturnType<typeof load>>, Variant[]]} */
  const [page, variants] = await Promise.all([load(), get("/games")]);
  const variant = (/** @type {string | null} */ id) =>
    variants.find((one) => one.id === id) ?? variants[0];
  await page.open({ root, id, variants, variant });
} catch (error) {
  const text = capital(error instanceof Error ? error.message : String(error));
  fill(
    root,
    h(
      "div",
      { class: "page card stack" },
      h("h1", {}, text),
      h("a", { href: "/" }, "Start a new game"),
    ),
  );
}
