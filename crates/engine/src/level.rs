//! Strengths from a beginner's to full.

use std::time::Duration;

use damier_core::{Game, Move};

use crate::{Engine, Limits};

/// For each level below the highest: its depth, and of 100 moves those that it plays at random.
const HANDICAPS: [(u32, u8); 7] = [(1, 75), (1, 38), (1, 15), (2, 9), (3, 4), (4, 0), (8, 0)];
/// The effort of the highest level where no time is set.
const FULL_NODES: u64 = 3_000_000;

/// A strength from 1 to [`Level::HIGHEST`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(u8);

impl Level {
    /// Full strength.
    pub const HIGHEST: u8 = HANDICAPS.len() as u8 + 1;

    /// The level with this number, if there is one.
    pub fn new(number: u8) -> Option<Level> {
        (1..=Level::HIGHEST).contains(&number).then_some(Level(number))
    }

    /// How deep it searches, unless it is the highest.
    pub fn depth(self) -> Option<u32> {
        HANDICAPS.get(usize::from(self.0 - 1)).map(|&(depth, _)| depth)
    }

    /// Its number.
    pub fn number(self) -> u8 {
        self.0
    }
}

impl Engine {
    /// The move of a level, found within `time`; `None` if there is no legal one.
    pub fn play_at(&mut self, level: Level, game: &Game, time: Option<Duration>) -> Option<Move> {
        let mut limits = Limits { time, hurry: true, ..Limits::default() };
        match HANDICAPS.get(usize::from(level.0 - 1)) {
            Some(&(_, lapses)) if self.dice.u8(..100) < lapses => {
                return self.dice.choice(game.position().legal_moves().iter().copied());
            }
            Some(&(depth, _)) => limits.depth = Some(depth),
            None => limits.nodes = time.is_none().then_some(FULL_NODES),
        }
        self.play(game, limits, &mut ()).map(|found| found.best())
    }
}
