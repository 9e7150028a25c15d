//! Our engine as a player.

use std::time::Duration;

use damier_engine::{Engine, Level, Limits};

use super::{Fault, Player, Seat};
use crate::{Action, Referee, clock::TimeControl};

/// The effort of an engine that is given no depth and no time. Unlike a time, it gives the same
/// games on every machine.
const DEFAULT_NODES: u64 = 200_000;

/// The options of `engine`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineOptions {
    /// The deepest search, in plies.
    pub depth: Option<u32>,
    /// A strength below or at full, in place of a depth.
    pub level: Option<Level>,
    /// The threads of one search.
    pub threads: usize,
    /// The time for a move where the game sets none and there is no depth.
    pub leisure: Option<Duration>,
}

impl Default for EngineOptions {
    fn default() -> EngineOptions {
        EngineOptions { depth: None, level: None, threads: 1, leisure: None }
    }
}

pub(super) struct EnginePlayer {
    engine: Engine,
    options: EngineOptions,
}

impl EnginePlayer {
    pub(super) fn new(options: &EngineOptions) -> EnginePlayer {
        EnginePlayer { engine: Engine::new(options.threads), options: options.clone() }
    }

    fn limits(&self, referee: &Referee) -> Limits {
        let depth = self.options.depth;
        let time = match referee.time_control() {
            TimeControl::Unlimited => self.options.leisure.filter(|_| depth.is_none()),
            TimeControl::MoveTime(time) => Some(time),
            TimeControl::Clock { increment, .. } => {
                referee.time_to_flag().map(|left| Limits::share_of_clock(left, increment, None))
            }
        };
        let nodes = (depth.is_none() && time.is_none()).then_some(DEFAULT_NODES);
        Limits { depth, nodes, time, hurry: true }
    }
}

impl Player for EnginePlayer {
    fn begin(&mut self, seat: &Seat, _: &Referee) -> Result<(), Fault> {
        self.engine.new_game(seat.seed);
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let (game, limits) = (referee.game(), self.limits(referee));
        let chosen = match self.options.level {
            Some(level) => self.engine.play_at(level, game, limits.time),
            None => self.engine.search(game, limits, &mut ()).map(|analysis| analysis.best()),
        };
        chosen.map(Action::Move).ok_or_else(Fault::no_move)
    }
}
