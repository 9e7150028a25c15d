//! Monte Carlo tree search with random playouts, as a player.

use damier_referee::{Action, Fault, Referee};
use std::time::Instant;

use damier_env::{Encoding, Tree, Tuning};

use super::{Player, Seat};

/// The simulations for a move unless others are asked for.
pub const DEFAULT_SIMULATIONS: u32 = 1000;
/// The most, which take about 400 MB.
pub const MAX_SIMULATIONS: u32 = 1_000_000;

pub(super) struct MctsPlayer {
    simulations: u32,
    tree: Option<Tree>,
}

impl MctsPlayer {
    pub(super) fn new(simulations: u32) -> MctsPlayer {
        MctsPlayer { simulations, tree: None }
    }
}

impl Player for MctsPlayer {
    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        let encoding = Encoding::new(referee.game().position().variant(), false, true);
        self.tree = Some(Tree::new(encoding.into(), referee.game(), Tuning::default(), seat.seed));
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let (began, time) = (Instant::now(), super::time_for_move(referee));
        let tree = self
            .tree
            .as_mut()
            .filter(|_| referee.outcome().is_none())
            .ok_or_else(crate::no_move)?;
        let is_forced = referee.position().legal_moves().len() == 1;
        tree.begin(referee.game(), if is_forced { 1 } else { self.simulations });
        // One simulation can meet a position whose captures take long to list.
        while tree.play_out(1) && time.is_none_or(|time| began.elapsed() < time) {}
        tree.best().map(Action::Move).ok_or_else(crate::no_move)
    }
}
