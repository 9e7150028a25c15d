//! Goes through a game and finds where it was lost.

use damier_core::{Game, Move};

use crate::{Engine, Limits, eval::Weights, score::WIN};

/// The losses of expected score that make a mistake and a blunder.
const MISTAKE: f32 = 0.1;
const BLUNDER: f32 = 0.2;

/// How bad a move is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lapse {
    /// It gives away a tenth of a point.
    Mistake,
    /// It gives away a fifth.
    Blunder,
}

/// What the engine thinks of one move.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The score for the mover before the move, and after it.
    pub scores: [i32; 2],
    /// The engine's own choice.
    pub best: Move,
    /// Whether the move is much worse than that.
    pub lapse: Option<Lapse>,
}

/// A verdict on each move, with `limits` for each position. It goes from the last move to the
/// first, so that the table carries what happened later back to where it began. After each move
/// `goes_on` is asked; if it says no, there are no verdicts.
pub fn review(
    engine: &mut Engine,
    game: &Game,
    limits: Limits,
    mut goes_on: impl FnMut() -> bool,
) -> Vec<Verdict> {
    let (mut game, weights) = (game.clone(), Weights::built_in(game.position().variant()));
    let mut reply = match game.outcome().map(|outcome| outcome.winner()) {
        Some(Some(winner)) if winner == game.position().turn() => WIN,
        Some(Some(_)) => -WIN,
        Some(None) => 0,
        None => engine.search(&game, limits, &mut ()).map_or(0, |found| found.score),
    };
    let mut verdicts = Vec::with_capacity(game.history().len());
    while let Some(played) = game.undo() {
        let found = engine.search(&game, limits, &mut ());
        let (best, score) = found.map_or((played, -reply), |found| (found.best(), found.score));
        let lapse = match weights.expectation(score) - weights.expectation(-reply) {
            _ if best == played => None,
            BLUNDER.. => Some(Lapse::Blunder),
            MISTAKE.. => Some(Lapse::Mistake),
            _ => None,
        };
        verdicts.push(Verdict { scores: [score, -reply], best, lapse });
        reply = score;
        if !goes_on() {
            return Vec::new();
        }
    }
    verdicts.reverse();
    verdicts
}
