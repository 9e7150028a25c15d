/** The engine's opinion: as a number, and as a graph of a game. */

/** @import { MoveReview } from "../types.js" */
import { svg } from "../dom.js";

const [WIDTH, HEIGHT] = [330, 72];
const WIN = 30_000;

/** @param {number} score Hundredths of a man for White. */
export function scoreText(score) {
  const plies = WIN - Math.abs(score);
  if (plies < 2000) return `${score > 0 ? "White" : "Black"} wins in ${Math.ceil(plies / 2)}`;
  return `${score < 0 ? "−" : "+"}${(Math.abs(score) / 100).toFixed(2)}`;
}

/**
 * @param {MoveReview[]} remarks
 * @param {number} ply
 * @param {(ply: number) => void} go
 */
export function graph(remarks, ply, go) {
  const x = (/** @type {number} */ index) => (index / remarks.length) * WIDTH;
  const y = (/** @type {number} */ score) => (HEIGHT / 2) * (1 - 0.88 * Math.tanh(score / 250));
  const points = [remarks[0].before, ...remarks.map((remark) => remark.after)].map(
    (score, index) => [x(index), y(score)],
  );
  const blunders = remarks.filter((remark) => remark.lapse === "blunder").length;
  const label = `Evaluation of the game, with ${blunders} ${blunders === 1 ? "blunder" : "blunders"}`;
  const element = svg(
    "svg",
    { class: "graph", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    svg("polygon", { class: "lead", points: [[0, HEIGHT], ...points, [WIDTH, HEIGHT]].join(" ") }),
    svg("line", { class: "level", x2: WIDTH, y1: HEIGHT / 2, y2: HEIGHT / 2 }),
    svg("line", { class: "now", x1: x(ply), x2: x(ply), y2: HEIGHT }),
    remarks.map(
      ({ lapse, after }, index) =>
        lapse &&
        svg("circle", {
          class: lapse,
          cx: x(index + 1),
          cy: y(after),
          r: lapse === "blunder" ? 4 : 3,
        }),
    ),
  );
  element.addEventListener("click", ({ clientX }) => {
    const { left, width } = element.getBoundingClientRect();
    go(Math.round(((clientX - left) / width) * remarks.length));
  });
  return element;
}
