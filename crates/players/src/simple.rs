//! Players that do not look ahead.

use damier_core::Move;
use damier_referee::{Action, Fault, Referee};

use super::{Player, Seat};

/// Picks at random among the moves that its taste ranks highest.
pub(super) struct Picker {
    taste: Option<fn(Move) -> usize>,
    dice: fastrand::Rng,
}

impl Picker {
    /// Any legal move.
    pub(super) fn random() -> Picker {
        Picker { taste: None, dice: fastrand::Rng::with_seed(0) }
    }

    /// The move that takes most pieces, and among those one that crowns.
    pub(super) fn greedy() -> Picker {
        Picker {
            taste: Some(|mv| 2 * mv.captures().len() + usize::from(mv.crowns())),
            ..Picker::random()
        }
    }
}

impl Player for Picker {
    fn is_instant(&self) -> bool {
        true
    }

    fn begin(&mut self, seat: &Seat, _: &Referee) -> Result<(), Fault> {
        self.dice.seed(seat.seed);
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let mut moves = referee.position().legal_moves();
        let choice = match self.taste {
            None => self.dice.choice(moves.iter()),
            Some(taste) => {
                self.dice.shuffle(&mut moves);
                moves.iter().max_by_key(|&&mv| taste(mv))
            }
        };
        choice.map(|&mv| Action::Move(mv)).ok_or_else(crate::no_move)
    }
}
