//! Monte Carlo tree search with random playouts, as a player.

use std::time::Instant;

use damier_core::Variant;
use damier_engine::eval::Weights;
use damier_env::{Encoding, Layout, Tree, Tuning};
use damier_referee::{Action, Fault, MoveReport, Referee};

use super::{Player, Seat};

/// The simulations for a move unless others are asked for.
pub const DEFAULT_SIMULATIONS: u32 = 1000;
/// The most, which take about 400 MB.
pub const MAX_SIMULATIONS: u32 = 1_000_000;

/// The most leaves of one tree that a network values at once.
pub const MAX_LEAVES: u32 = 1024;

pub(super) struct MctsPlayer {
    simulations: u32,
    tree: Option<Tree>,
    report: MoveReport,
}

/// The score at which the engine expects as much of a game as a mean value from -1 to 1 says.
fn score_of(value: f32, variant: Variant) -> i32 {
    let logit = |share: f32| (share / (1.0 - share)).ln();
    let share = f32::midpoint(value, 1.0).clamp(0.001, 0.999);
    (100.0 * logit(share) / logit(Weights::built_in(variant).expectation(100))).round() as i32
}

impl MctsPlayer {
    pub(super) fn new(simulations: u32) -> MctsPlayer {
        MctsPlayer { simulations, tree: None, report: MoveReport::default() }
    }
}

impl Player for MctsPlayer {
    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        let encoding = Encoding::new(referee.game().position().variant(), Layout::default());
        self.tree = Some(Tree::new(encoding.into(), referee.game(), Tuning::default(), seat.seed));
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let began = Instant::now();
        let time = super::time_for_move(referee);
        let tree = self
            .tree
            .as_mut()
            .filter(|_| referee.outcome().is_none())
            .ok_or_else(crate::no_move)?;
        let is_forced = referee.position().legal_moves().len() == 1;
        tree.begin(referee.game(), if is_forced { 1 } else { self.simulations });
        let mut simulations = 1;
        // One simulation can meet a position whose captures take long to list.
        while tree.play_out(1) && time.is_none_or(|time| began.elapsed() < time) {
            simulations += 1;
        }
        // A new tree takes one more, for its root.
        let simulations = u64::min(simulations, self.simulations.into());
        let score = (!is_forced).then(|| score_of(tree.value(), referee.position().variant()));
        self.report = MoveReport { score, nodes: Some(simulations), ..MoveReport::default() };
        tree.best().map(Action::Move).ok_or_else(crate::no_move)
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }
}
