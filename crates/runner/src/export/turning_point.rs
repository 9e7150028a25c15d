//! Finds the move at which a lost game turned, by a short review with a fixed number of nodes.
//!
//! The players' own scores are not used: many have none, and their units are anybody's guess.

use damier_core::{Game, Move};
use damier_engine::{Engine, Limits, eval::Weights, score::WIN};
use damier_referee::GameReport;

/// The nodes for all games together, unless that leaves a game fewer than [`MIN_GAME_NODES`].
const REPORT_NODES: u64 = 40_000_000;
const MIN_GAME_NODES: u64 = 4_000;
const MAX_GAME_NODES: u64 = 80_000;
/// The quick search that passes over a lost position gets this fraction of a game's nodes.
const QUICK_SHARE: u64 = 100;
/// Likewise the longer one that looks again at any other.
const LONG_SHARE: u64 = 6;
const TABLE_BYTES: usize = 1 << 18;
/// A side is lost when it can expect less than this share of a point.
const LOST: f32 = 0.3;

/// The loser's last move in a position that could still be held.
#[derive(Clone, Copy, Debug)]
pub(super) struct TurningPoint {
    /// Its index in the game's history.
    pub ply: usize,
    /// The engine's choice instead.
    pub better: Move,
    /// The loser's score before it.
    pub before: i32,
    /// And at its next turn.
    pub after: i32,
}

/// Whether a game was lost on the board.
pub(super) fn applies_to(game: &GameReport) -> bool {
    game.outcome.winner().is_some() && game.forfeits.is_empty()
}

/// The nodes for each of so many games.
pub(super) fn nodes_per_game(games: usize) -> u64 {
    (REPORT_NODES / games.max(1) as u64).clamp(MIN_GAME_NODES, MAX_GAME_NODES)
}

/// Goes back from the end, so that the table carries what happened later to where it began. There
/// is no such move if the loser was lost from the opening on, or was not lost at the end.
pub(super) fn find(report: &GameReport, nodes: u64) -> Option<TurningPoint> {
    let loser = !report.outcome.winner()?;
    let mut game = report.game.clone();
    let weights = Weights::built_in(game.position().variant());
    let is_lost = |score| weights.expectation(score) < LOST;
    let mut engine = Engine::with_memory(1, TABLE_BYTES);
    let mut spent = 0;
    let mut search = |game: &Game, share: u64| {
        // With the game's nodes spent, every search is a quick one.
        let share = if spent < nodes { share } else { QUICK_SHARE };
        let limits = Limits { nodes: Some(nodes / share), ..Limits::default() };
        engine.search(game, limits, &mut ()).inspect(|found| spent += found.nodes)
    };
    let mut after = match game.outcome() {
        Some(_) => -WIN,
        None if game.position().turn() == loser => search(&game, LONG_SHARE)?.score,
        None => -search(&game, LONG_SHARE)?.score,
    };
    while is_lost(after) && game.history().len() > report.opening_plies {
        let played = game.undo()?;
        if game.position().turn() != loser || game.position().legal_moves().len() < 2 {
            continue;
        }
        let mut found = search(&game, QUICK_SHARE)?;
        if !is_lost(found.score) {
            found = search(&game, LONG_SHARE)?;
        }
        if is_lost(found.score) {
            after = found.score;
        } else if found.best() != played {
            let ply = game.history().len();
            return Some(TurningPoint { ply, better: found.best(), before: found.score, after });
        }
    }
    None
}
