//! Time management: how much of the usual time a move deserves.

use std::time::Duration;

use damier_core::Move;

use crate::Analysis;

/// The share of the usual time after which no further depth is begun, for a move that is clear.
/// The depth that is then finished takes about as long again.
const CLEAR: f64 = 0.45;
/// What a change of the best move adds to that. Each further depth halves it.
const CHANGE: f64 = 0.8;
/// What a fall of the score by a hundredth of a man adds, and the most that it can.
const FALL: f64 = 0.04;
const MAX_FALL: f64 = 0.8;

/// How unsettled the depths so far have left the move.
#[derive(Default)]
pub(super) struct Doubt {
    latest: Option<(Move, i32)>,
    level: f64,
}

impl Doubt {
    /// Takes in a finished depth, and says whether it should be the last.
    pub(super) fn is_enough(&mut self, found: &Analysis, usual: Duration) -> bool {
        if let Some((best, score)) = self.latest.replace((found.best(), found.score)) {
            let fall = (f64::from(score - found.score) * FALL).clamp(0.0, MAX_FALL);
            self.level = self.level / 2.0 + fall + if best == found.best() { 0.0 } else { CHANGE };
        }
        found.elapsed.as_secs_f64() >= usual.as_secs_f64() * (CLEAR + self.level)
    }
}

#[cfg(test)]
mod tests {
    use damier_core::{Position, Variant};

    use super::*;

    #[test]
    fn a_changed_move_or_a_falling_score_earns_more_time() {
        let moves = Position::new(Variant::English).legal_moves();
        let stops_after = |second: Move, score| {
            let (mut doubt, usual) = (Doubt::default(), Duration::from_secs(10));
            let depth = |mv, score, seconds| Analysis {
                line: vec![mv],
                score,
                elapsed: Duration::from_secs(seconds),
                ..Analysis::default()
            };
            assert!(!doubt.is_enough(&depth(moves[0], 0, 3), usual));
            doubt.is_enough(&depth(second, score, 7), usual)
        };
        assert!(stops_after(moves[0], 0) && stops_after(moves[0], 30));
        assert!(!stops_after(moves[1], 0) && !stops_after(moves[0], -30));
    }
}
