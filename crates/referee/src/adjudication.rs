//! Ending a game early, when both players' own scores say how it will end.

use damier_core::{Color, Game, Outcome, Reason};

use crate::MoveReport;

/// A side has lost when both agree, for so many plies in a row, that it is this far behind.
const WIN_SCORE: i32 = 300;
const WIN_PLIES: usize = 8;
/// A game of at least this length is drawn when both scores stay this near zero for so many plies.
const DRAW_FROM_PLY: usize = 80;
const DRAW_SCORE: i32 = 10;
const DRAW_PLIES: usize = 20;

/// The result that the scores of a game's last `turns` agree on, if any.
pub fn by_scores(game: &Game, turns: &[MoveReport]) -> Option<Outcome> {
    let last_mover: Color = !game.position().turn();
    // Whether the last scores, each seen from the side that has just moved, all pass a test.
    let all = |plies: usize, test: fn(i32) -> bool| {
        let mut signed = turns.iter().rev().zip([1, -1].into_iter().cycle()).take(plies);
        turns.len() >= plies
            && signed
                .all(|(turn, sign)| turn.score.is_some_and(|own| test(own.saturating_mul(sign))))
    };
    if all(WIN_PLIES, |score| score >= WIN_SCORE) {
        Some(Outcome::loss(!last_mover, Reason::Adjudication))
    } else if all(WIN_PLIES, |score| score <= -WIN_SCORE) {
        Some(Outcome::loss(last_mover, Reason::Adjudication))
    } else {
        let is_level = |score| (-DRAW_SCORE..=DRAW_SCORE).contains(&score);
        (game.history().len() >= DRAW_FROM_PLY && all(DRAW_PLIES, is_level))
            .then(|| Outcome::draw(Reason::Adjudication))
    }
}
