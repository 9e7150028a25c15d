//! Damier's engine, for a library's user.

use std::{fmt, time::Duration};

use damier_engine::{Limits, MAX_DEPTH, score};

use crate::{Game, Move};

/// Where a search stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// After this many plies, not counting forced moves and the captures at the end of a line.
    Depth(u32),
    /// After this many positions.
    Nodes(u64),
    /// After this time.
    Time(Duration),
}

/// What a search has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The move to play.
    pub best: Move,
    /// The moves that both sides are expected to play, from `best` on.
    pub line: Vec<Move>,
    /// The lead of the side to move, in hundredths of a man.
    pub score: i32,
    /// The plies until the game ends, if a win is forced. The sign of `score` tells whose it is.
    pub plies_to_end: Option<u32>,
    /// The depth that was searched to its end.
    pub depth: u32,
    /// The positions visited.
    pub nodes: u64,
}

/// An alpha-beta search with a learned evaluation, for every variant.
///
/// ```
/// use damier::{Engine, Game, Limit, Position, Variant};
///
/// let game = Game::from(Position::from_fen(Variant::English, "B:W23:B14")?);
/// let found = Engine::new().analyse(&game, Limit::Depth(8)).unwrap();
/// assert_eq!(found.best, game.parse_move("14-17")?); // 14-18 would lose the man
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Engine(damier_engine::Engine);

impl Engine {
    /// An engine on one thread. Without a time limit, the same calls give the same answers.
    pub fn new() -> Engine {
        Engine::with_threads(1)
    }

    /// An engine that searches on 1 to 256 threads.
    pub fn with_threads(threads: usize) -> Engine {
        Engine(damier_engine::Engine::new(threads))
    }

    /// Forgets earlier searches. The seed decides among moves of equal value.
    pub fn new_game(&mut self, seed: u64) {
        self.0.new_game(seed);
    }

    /// Searches a game's position; `None` if it has no legal move.
    pub fn analyse(&mut self, game: &Game, limit: Limit) -> Option<Analysis> {
        let limits = match limit {
            Limit::Depth(depth) => Limits::depth(depth.clamp(1, MAX_DEPTH)),
            Limit::Nodes(nodes) => Limits { nodes: Some(nodes), ..Limits::default() },
            Limit::Time(time) => Limits { time: Some(time), ..Limits::default() },
        };
        let found = self.0.search(game, limits, &mut ())?;
        Some(Analysis {
            best: found.best(),
            line: found.line,
            score: found.score,
            plies_to_end: score::plies_to_end(found.score),
            depth: found.depth,
            nodes: found.nodes,
        })
    }
}

impl Default for Engine {
    fn default() -> Engine {
        Engine::new()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}
