//! Damier's engine: an alpha-beta search with a hand-written evaluation, for every variant.
//!
//! This crate is internal to Damier and may change in any release.

mod eval;
mod level;
mod limits;
mod order;
pub mod review;
pub mod score;
mod search;
mod table;

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    thread,
    time::{Duration, Instant},
};

use damier_core::{Game, Move, Position, with_spec};

pub use self::{
    level::Level,
    limits::{Limits, MAX_DEPTH, MAX_THREADS},
};
use self::{search::Shared, table::Table};

/// What a search has found.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The line that both sides are expected to play; never empty.
    pub line: Vec<Move>,
    /// Hundredths of a man for the side to move; see [`score`].
    pub score: i32,
    /// The depth that was searched to its end.
    pub depth: u32,
    /// Positions visited, by all threads.
    pub nodes: u64,
    /// The time taken.
    pub elapsed: Duration,
}

impl Analysis {
    /// The move to play.
    pub fn best(&self) -> Move {
        self.line[0]
    }
}

/// The caller's say in a running search. It is called on the caller's thread only.
pub trait Observer {
    /// Another depth has been searched.
    fn deepened(&mut self, _analysis: &Analysis) {}

    /// Asked about every thousand nodes; `true` ends the search.
    fn interrupts(&mut self) -> bool {
        false
    }

    /// Whether [`Observer::evaluate`] replaces the engine's evaluation.
    fn evaluates(&self) -> bool {
        false
    }

    /// The value of a quiet position for the side to move.
    fn evaluate(&mut self, position: &Position) -> i32 {
        evaluate(position)
    }
}

impl Observer for () {}

/// The static value of a position for the side to move, in hundredths of a man.
pub fn evaluate(position: &Position) -> i32 {
    with_spec!(position.variant(), S => eval::evaluate::<S>(position))
}

/// A search with its memory. On one thread and without a time limit it is deterministic.
pub struct Engine {
    table: Table,
    threads: usize,
    dice: fastrand::Rng,
}

impl Engine {
    /// An engine that searches on this many threads.
    pub fn new(threads: usize) -> Engine {
        let threads = threads.clamp(1, MAX_THREADS);
        Engine { table: Table::new(), threads, dice: fastrand::Rng::with_seed(0) }
    }

    /// Forgets earlier searches. The seed decides among moves of equal value.
    pub fn new_game(&mut self, seed: u64) {
        self.table.forget();
        self.dice.seed(seed);
    }

    /// Searches the game's position, drawn or not; `None` if it has no legal move.
    pub fn search(
        &mut self,
        game: &Game,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        let mut moves = game.position().legal_moves();
        if moves.is_empty() {
            return None;
        }
        self.dice.shuffle(&mut moves);
        self.table.begin_search();
        let shared = Shared {
            table: &self.table,
            game,
            moves: &moves,
            limits,
            started: Instant::now(),
            stop: AtomicBool::new(false),
            nodes: AtomicU64::new(0),
        };
        let run = |helper: u32, observer: &mut dyn Observer| with_spec!(game.position().variant(), S => search::deepen::<S>(&shared, helper, observer));
        let helpers = if observer.evaluates() { 0 } else { self.threads as u32 - 1 };
        let mut analysis = thread::scope(|scope| {
            for helper in 1..=helpers {
                // A helper that the system refuses only makes the search slower.
                let _ = thread::Builder::new().spawn_scoped(scope, move || run(helper, &mut ()));
            }
            let analysis = run(0, observer);
            shared.stop.store(true, Ordering::Relaxed);
            analysis
        });
        analysis.nodes = shared.nodes.load(Ordering::Relaxed);
        analysis.elapsed = shared.started.elapsed();
        Some(analysis)
    }
}
