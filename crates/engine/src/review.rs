//! Goes through a game and finds where it was lost.

use damier_core::{Color, Game, Move};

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
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The score for the mover before the move, and after it.
    pub scores: [i32; 2],
    /// The engine's own choice, and what it expects to follow.
    pub line: Vec<Move>,
    /// The share of a point that the move gives away.
    pub loss: f32,
}

impl Verdict {
    /// Whether the move is much worse than the best.
    pub fn lapse(&self) -> Option<Lapse> {
        match self.loss {
            BLUNDER.. => Some(Lapse::Blunder),
            MISTAKE.. => Some(Lapse::Mistake),
            _ => None,
        }
    }
}

/// A side's accuracy from 0 to 100, over the moves in which it had a choice. The best move has 100,
/// and each tenth of a point that a move gives away halves that.
pub fn accuracy(game: &Game, verdicts: &[Verdict], side: Color) -> Option<f32> {
    let moves = game.history().zip(verdicts);
    let choices = moves.filter(|((at, _), _)| at.turn() == side && at.legal_moves().len() > 1);
    let marks: Vec<f32> = choices.map(|(_, own)| 100.0 * (-own.loss / MISTAKE).exp2()).collect();
    (!marks.is_empty()).then(|| marks.iter().sum::<f32>() / marks.len() as f32)
}

/// A verdict on each move, with `limits` for each position. It goes from the last move to the
/// first, so that the table carries what happened later back to where it began. After each move
/// `goes_on` is asked; if it says no, there are no verdicts. On one thread and without a time
/// limit, a game always gets the same verdicts.
pub fn review(
    engine: &mut Engine,
    game: &Game,
    limits: Limits,
    mut goes_on: impl FnMut() -> bool,
) -> Vec<Verdict> {
    let (mut game, weights) = (game.clone(), Weights::built_in(game.position().variant()));
    engine.new_game(0);
    let mut reply = match game.outcome().map(|outcome| outcome.winner()) {
        Some(Some(winner)) if winner == game.position().turn() => WIN,
        Some(Some(_)) => -WIN,
        Some(None) => 0,
        None => engine.search(&game, limits, &mut ()).map_or(0, |found| found.score),
    };
    let mut verdicts = Vec::with_capacity(game.history().len());
    while let Some(played) = game.undo() {
        let found = engine.search(&game, limits, &mut ());
        let (line, score) = found.map_or((vec![played], -reply), |found| (found.line, found.score));
        let drop = weights.expectation(score) - weights.expectation(-reply);
        let loss = if line[0] == played { 0.0 } else { drop.max(0.0) };
        verdicts.push(Verdict { scores: [score, -reply], line, loss });
        reply = score;
        if !goes_on() {
            return Vec::new();
        }
    }
    verdicts.reverse();
    verdicts
}
