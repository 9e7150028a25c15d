//! Our engine as a player.

use std::{path::PathBuf, time::Duration};

use damier_core::{Reason, Variant};
use damier_engine::{Engine, Level, Limits, eval::Weights};
use damier_referee::{Action, Fault, MoveReport, Referee};
use damier_tables::Tables;

use super::{Player, Seat};

/// The effort of an engine that is given no depth and no time. Unlike a time, it gives the same
/// games on every machine.
const DEFAULT_NODES: u64 = 200_000;

/// A search of this depth would spend longer on setting up the usual table than on searching.
const SHALLOW: u32 = 6;
const SHALLOW_TABLE_BYTES: usize = 1 << 19;

/// The options of `engine`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineOptions {
    /// The deepest search, in plies.
    pub depth: Option<u32>,
    /// A strength below or at full, in place of a depth.
    pub level: Option<Level>,
    /// The most positions to visit for a move.
    pub nodes: Option<u64>,
    /// The most time for a move, whatever the game allows.
    pub move_time: Option<Duration>,
    /// A folder of endgame tables.
    pub tables: Option<PathBuf>,
    /// A file of weights in place of the built-in ones.
    pub weights: Option<PathBuf>,
    /// The threads of one search.
    pub threads: usize,
    /// The time for a move where the game sets none and there is no depth.
    pub leisure: Option<Duration>,
    /// Whether the game's time control binds it.
    pub is_timed: bool,
}

impl Default for EngineOptions {
    fn default() -> EngineOptions {
        EngineOptions {
            depth: None,
            level: None,
            nodes: None,
            move_time: None,
            tables: None,
            weights: None,
            threads: 1,
            leisure: None,
            is_timed: true,
        }
    }
}

/// A file of the engine's that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    /// Its weights.
    #[error("{0}")]
    Weights(String),
    /// Its endgame tables.
    #[error(transparent)]
    Tables(#[from] damier_tables::Error),
}

impl EngineOptions {
    /// An engine with the files that the options name, read for a variant.
    pub fn engine(&self, variant: Variant) -> Result<Engine, EngineError> {
        let depth = self.depth.or(self.level.and_then(Level::depth));
        let mut engine = match depth {
            Some(..=SHALLOW) => Engine::with_memory(self.threads, SHALLOW_TABLE_BYTES),
            _ => Engine::new(self.threads),
        };
        if let Some(path) = &self.weights {
            engine.use_weights(Weights::read(path, variant).map_err(EngineError::Weights)?);
        }
        if let Some(dir) = &self.tables {
            engine.use_tables(Some(Tables::open(dir, variant)?));
        }
        Ok(engine)
    }
}

pub(super) struct EnginePlayer {
    /// With the variant that it was made for.
    engine: Option<(Variant, Engine)>,
    options: EngineOptions,
    report: MoveReport,
}

impl EnginePlayer {
    pub(super) fn new(options: &EngineOptions) -> EnginePlayer {
        EnginePlayer { engine: None, options: options.clone(), report: MoveReport::default() }
    }

    fn limits(&self, referee: &Referee) -> Limits {
        let EngineOptions { depth, nodes, move_time, leisure, .. } = self.options;
        let is_bounded = depth.is_some() || nodes.is_some();
        let time = super::time_for_move(referee)
            .filter(|_| self.options.is_timed)
            .or(leisure.filter(|_| !is_bounded && move_time.is_none()));
        let time = time.into_iter().chain(move_time).min();
        let nodes = nodes.or((!is_bounded && time.is_none()).then_some(DEFAULT_NODES));
        Limits { depth, nodes, time, hurry: true, lines: 1 }
    }
}

impl Player for EnginePlayer {
    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        let variant = referee.game().position().variant();
        let mut engine = match self.engine.take() {
            Some((made_for, engine)) if made_for == variant => engine,
            _ => self.options.engine(variant).map_err(|why| Fault::new(Reason::Crash, why))?,
        };
        engine.new_game(seat.seed);
        self.engine = Some((variant, engine));
        Ok(())
    }

    fn is_timed(&self) -> bool {
        self.options.is_timed
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let (game, limits) = (referee.game(), self.limits(referee));
        let (_, engine) = self.engine.as_mut().ok_or_else(crate::no_move)?;
        let chosen = match self.options.level {
            Some(level) => engine.play_at(level, game, limits.time),
            None => engine.play(game, limits, &mut ()),
        };
        engine.check_tables().map_err(|why| Fault::new(Reason::Crash, why))?;
        let found = chosen.ok_or_else(crate::no_move)?;
        let has_searched = found.depth > 0;
        self.report = MoveReport {
            score: has_searched.then_some(found.score),
            depth: has_searched.then_some(found.depth),
            nodes: has_searched.then_some(found.nodes),
            ..MoveReport::default()
        };
        Ok(Action::Move(found.best()))
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }
}
