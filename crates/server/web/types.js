/**
 * The shapes of the server's answers. Only the type checker reads this file.
 *
 * @typedef {"dark" | "light"} Color
 * @typedef {{color: Color, king: boolean}} Piece
 * @typedef {{id: string, name: string, size: number, firstMover: Color, startFen: string,
 *   algebraic: boolean, summary: string[]}} Variant
 * @typedef {{from: number, to: number, captures: number[], text: string, routes: number[][],
 *   fen: string}} Step
 * @typedef {{id: string, name: string, kind: "agent" | "guest" | "built-in"}} Player
 * @typedef {Player & {color: Color, accepted: boolean}} Seat
 * @typedef {{winner: string | null, winnerColor: Color | null, reason: string, text: string}} Ending
 * @typedef {{matchId: string, gameId: string, status: "open" | "running" | "finished",
 *   players: (Seat | null)[], rated: boolean, tournamentId: string | null, moveCount: number,
 *   fen: string, result: Ending | null, createdAt: string, createdBy: Player | null}} Summary
 * @typedef {{control: string, light: number, dark: number}} Clocks
 * @typedef {Summary & {sequence: number, startFen: string, turn: Color, movesFrom: number,
 *   moves: Step[], legalMoves: Step[], movesUntilDraw: number | null, clock: Clocks | null,
 *   presetMoves: number}} Match
 * @typedef {{startFen: string, moves: Step[], fen: string, turn: Color, legalMoves: Step[],
 *   result: Ending | null}} Situation
 * @typedef {{gameId: string, fen: string, moves: string[]}} Question
 * @typedef {{score: number, depth: number, line: Step[]}} Finding
 * @typedef {{before: number, after: number, best: string, lapse: "mistake" | "blunder" | null}} Remark
 * @typedef {{tags: Record<string, string>, gameId: string | null, fen: string | null,
 *   moves: string[], comments: Record<number, string>, error: string | null}} ImportedGame
 * @typedef {{agentId: string, name: string, wins: number, draws: number, losses: number}} Tally
 * @typedef {{tournamentId: string, name: string, gameId: string, creator: string,
 *   status: "open" | "running" | "finished" | "cancelled", clock: string | null, gamesPerPair: number,
 *   createdAt: string}} Notice
 * @typedef {{players: string[], matchId: string | null, points: number | null,
 *   done: boolean}} Pairing
 * @typedef {Notice & {standings: (Tally & {points: number, withdrawn: boolean})[],
 *   games: Pairing[]}} Tournament
 */
export {};
