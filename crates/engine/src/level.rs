//! Strengths from a beginner's to full. All but the highest are [frozen](Generation::Frozen).

use std::{fmt, time::Duration};

use damier_core::Game;

use crate::{Analysis, Engine, Generation, Limits, Observer};

/// How a level is held back.
#[derive(Clone, Copy)]
struct Handicap {
    depth: u32,
    /// Of 100 moves, those that it plays at random.
    random_moves: u8,
}

/// For level 0, which plays at random, and each level below the highest.
const HANDICAPS: [Handicap; 8] = [
    Handicap { depth: 1, random_moves: 100 },
    Handicap { depth: 1, random_moves: 75 },
    Handicap { depth: 1, random_moves: 38 },
    Handicap { depth: 1, random_moves: 15 },
    Handicap { depth: 2, random_moves: 9 },
    Handicap { depth: 3, random_moves: 4 },
    Handicap { depth: 4, random_moves: 0 },
    Handicap { depth: 8, random_moves: 0 },
];
/// The effort of the highest level where no time is set.
const FULL_NODES: u64 = 3_000_000;

/// A strength up to [`Level::HIGHEST`]. Below 7 it may have a fraction: level 2.25 plays a quarter
/// of its moves as level 3, and the others as level 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    whole: u8,
    hundredths: u8,
}

impl Level {
    /// Full strength.
    pub const HIGHEST: u8 = HANDICAPS.len() as u8;

    /// The level with this number, if there is one.
    pub fn new(number: u8) -> Option<Level> {
        (1..=Level::HIGHEST).contains(&number).then_some(Level { whole: number, hundredths: 0 })
    }

    /// The level with this number, to two decimals, if there is one.
    pub fn with_fraction(number: f64) -> Option<Level> {
        let all = (number * 100.0).round();
        let level = Level { whole: (all / 100.0) as u8, hundredths: (all % 100.0) as u8 };
        let is_frozen = (1.0..=100.0 * f64::from(Level::HIGHEST - 1)).contains(&all);
        (is_frozen || number == f64::from(Level::HIGHEST)).then_some(level)
    }

    /// How deep it searches at most, unless it is the highest.
    pub fn depth(self) -> Option<u32> {
        let stronger = self.whole + u8::from(self.hundredths > 0);
        HANDICAPS.get(usize::from(stronger)).map(|handicap| handicap.depth)
    }

    /// What it searches with, and how far within these limits.
    fn search(self, limits: Limits) -> (Generation, Limits) {
        match self.depth() {
            depth @ Some(_) => (Generation::Frozen, Limits { depth, ..limits }),
            None => {
                let nodes = limits.time.is_none().then_some(FULL_NODES);
                (Generation::Current, Limits { nodes, ..limits })
            }
        }
    }

    /// Its number, without the fraction.
    pub fn number(self) -> u8 {
        self.whole
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f64::from(100 * u16::from(self.whole) + u16::from(self.hundredths)) / 100.0).fmt(f)
    }
}

impl Engine {
    /// The move of a level, found within `time`; `None` if there is no legal one. A random move has
    /// depth 0.
    pub fn play_at(
        &mut self,
        level: Level,
        game: &Game,
        time: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        let rounds_up = level.hundredths > 0 && self.rng.u8(..100) < level.hundredths;
        let level = Level { whole: level.whole + u8::from(rounds_up), hundredths: 0 };
        let handicap = HANDICAPS.get(usize::from(level.whole));
        if handicap.is_some_and(|handicap| self.rng.u8(..100) < handicap.random_moves) {
            let mv = self.rng.choice(game.position().legal_moves().iter().copied())?;
            return Some(Analysis { line: vec![mv], ..Analysis::default() });
        }
        let (generation, limits) = level.search(Limits { time, hurry: true, ..Limits::default() });
        self.play_as(generation, game, limits, observer)
    }

    /// The search of a level, without its random moves.
    pub fn search_at(
        &mut self,
        level: Level,
        game: &Game,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        let (generation, limits) = level.search(limits);
        self.search_as(generation, game, limits, observer)
    }
}
