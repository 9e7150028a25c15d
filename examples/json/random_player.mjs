// A random player for the JSON protocol. It needs nothing but Node.js.
//
//     damier match "json:node random_player.mjs" random
//
// Each line of input is a view of the game; answer with one line when it is your turn. Print
// anything else with console.error, where `--log DIR` keeps it.

import { createInterface } from "node:readline";

/** @typedef {{from: number, to: number, captures: number[]}} Move */

/**
 * Picks one of the legal moves. Your AI goes here.
 * @param {{legalMoves: Move[]}} view
 * @returns {Move}
 */
function choose(view) {
  return view.legalMoves[Math.floor(Math.random() * view.legalMoves.length)];
}

for await (const line of createInterface({ input: process.stdin })) {
  const view = JSON.parse(line);
  if (view.isYourTurn) {
    console.log(JSON.stringify({ type: "move", ...choose(view) }));
  }
}
