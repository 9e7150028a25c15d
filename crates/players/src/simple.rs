//! Players that do not look ahead.

use damier_core::{Move, MoveList, movegen};
use damier_referee::{Action, Fault, Referee};

use super::{Player, Seat};

/// Picks at random among the moves that its preference ranks highest.
pub(super) struct Picker {
    preference: Option<fn(Move) -> usize>,
    rng: fastrand::Rng,
}

impl Picker {
    /// Any legal move.
    pub(super) fn random() -> Picker {
        Picker { preference: None, rng: fastrand::Rng::with_seed(0) }
    }

    /// The move that takes most pieces, and among those one that crowns.
    pub(super) fn greedy() -> Picker {
        Picker {
            preference: Some(|mv| 2 * mv.captures().len() + usize::from(mv.crowns())),
            ..Picker::random()
        }
    }
}

impl Player for Picker {
    fn is_instant(&self) -> bool {
        true
    }

    fn begin(&mut self, seat: &Seat, _: &Referee) -> Result<(), Fault> {
        self.rng.seed(seat.seed);
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        // Filled in place: to return the list would cost as much as to make it.
        let mut moves = MoveList::default();
        movegen::generate_any(referee.position(), &mut moves);
        let choice = match self.preference {
            None => self.rng.choice(moves.iter()),
            Some(preference) => {
                self.rng.shuffle(&mut moves);
                moves.iter().max_by_key(|&&mv| preference(mv))
            }
        };
        choice.map(|&mv| Action::Move(mv)).ok_or_else(crate::no_move)
    }
}
