//! Damier's engine: an alpha-beta search with a learned evaluation, for every variant.
//!
//! This crate is internal to Damier and may change in any release.

pub mod book;
pub mod eval;
mod generation;
mod level;
mod limits;
mod opening;
mod order;
pub mod review;
pub mod score;
mod search;
mod signature;
mod table;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use damier_core::{Game, Move, Position, Variant, with_spec};
use damier_tables::{Prober, Tables};

use self::{
    eval::{Weights, cache::EvaluationCache},
    order::History,
    search::{Memory, Shared, root::deepen},
    table::TranspositionTable,
};
pub use self::{
    generation::Generation,
    level::Level,
    limits::{Limits, MAX_DEPTH, MAX_THREADS},
    signature::signature,
    table::table_bytes_within,
};

/// The usual size of the transposition table.
pub const TABLE_BYTES: usize = 16 << 20;

/// What a search has found.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// The line that both sides are expected to play; never empty.
    pub line: Vec<Move>,
    /// Hundredths of a man for the side to move; see [`score`].
    pub score: i32,
    /// The next best scores and lines, as many as [`Limits::lines`] asks for.
    pub others: Vec<(i32, Vec<Move>)>,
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
    Weights::built_in(position.variant()).evaluate(position)
}

/// A search with its memory. On one thread and without a time limit it is deterministic.
pub struct Engine {
    table: TranspositionTable,
    /// One for each thread.
    memories: Vec<Memory>,
    weights: Option<Arc<Weights>>,
    book: Option<Arc<book::Book>>,
    rng: fastrand::Rng,
}

impl Engine {
    /// An engine that searches on this many threads.
    pub fn new(threads: usize) -> Engine {
        Engine::with_memory(threads, TABLE_BYTES)
    }

    /// The same with the largest transposition table that fits in so many bytes.
    pub fn with_memory(threads: usize, bytes: usize) -> Engine {
        let memory = |_| Memory {
            history: History::new(),
            evaluations: EvaluationCache::new(),
            endings: None,
        };
        let memories = (0..threads.clamp(1, MAX_THREADS)).map(memory).collect();
        Engine {
            table: TranspositionTable::new(bytes),
            memories,
            weights: None,
            book: None,
            rng: fastrand::Rng::with_seed(0),
        }
    }

    /// Does now what would else slow the first search down: fresh memory can take longer to touch
    /// than a fast move has.
    pub fn get_ready(&mut self, variant: Variant) {
        self.table.clear();
        if self.weights.is_none() {
            Weights::built_in(variant);
        }
    }

    /// Evaluates by these weights, which must be for the board of the games to come, or else by its own.
    pub fn use_weights(&mut self, weights: impl Into<Option<Arc<Weights>>>) {
        self.weights = weights.into();
    }

    /// Looks endings up in these tables, besides those that are built in.
    pub fn use_tables(&mut self, tables: Option<Arc<Tables>>) {
        self.memories
            .iter_mut()
            .for_each(|memory| memory.endings = tables.clone().map(Prober::new));
    }

    /// Fails if a search has met a damaged table. That search went on without it.
    pub fn check_tables(&mut self) -> Result<(), damier_tables::Error> {
        let mut probers = self.memories.iter_mut().filter_map(|memory| memory.endings.as_mut());
        probers.find_map(Prober::take_error).map_or(Ok(()), Err)
    }

    /// Forgets earlier searches. The seed decides among moves of equal value.
    pub fn new_game(&mut self, seed: u64) {
        self.table.forget();
        self.memories.iter_mut().for_each(|memory| memory.history.clear());
        self.rng.seed(seed);
    }

    /// Searches the game's position, drawn or not; `None` if it has no legal move.
    pub fn search(
        &mut self,
        game: &Game,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        self.search_as(Generation::Current, game, limits, observer)
    }

    /// The same by the parameters of a generation, and by its weights unless the engine has others.
    pub fn search_as(
        &mut self,
        generation: Generation,
        game: &Game,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        let started = Instant::now();
        let variant = game.position().variant();
        let mut moves = game.position().legal_moves();
        if moves.is_empty() {
            return None;
        }
        self.rng.shuffle(&mut moves);
        self.table.begin_search();
        let shared = Shared {
            started,
            table: &self.table,
            weights: self.weights.as_deref().unwrap_or_else(|| generation.weights(variant)),
            generation,
            game,
            moves: &moves,
            limits,
            stop: AtomicBool::new(false),
            nodes: AtomicU64::new(0),
        };
        let run = |helper: u32, memory: &mut Memory, observer: &mut dyn Observer| with_spec!(variant, S => deepen::<S>(&shared, helper, memory, observer));
        let (own, others) = self.memories.split_first_mut()?;
        let helpers = if observer.evaluates() { &mut [] } else { others };
        let mut analysis = thread::scope(|scope| {
            for (memory, helper) in helpers.iter_mut().zip(1..) {
                // A helper that the system refuses only makes the search slower.
                let _ = thread::Builder::new()
                    .spawn_scoped(scope, move || run(helper, memory, &mut ()));
            }
            let analysis = run(0, own, observer);
            shared.stop.store(true, Ordering::Relaxed);
            analysis
        });
        analysis.nodes = shared.nodes.load(Ordering::Relaxed);
        analysis.elapsed = shared.started.elapsed();
        Some(analysis)
    }
}
