//! When a search stops.

use std::time::Duration;

/// The deepest search that can be asked for, in plies.
pub const MAX_DEPTH: u32 = 64;
/// The most threads that one search uses.
pub const MAX_THREADS: usize = 256;

/// The moves that a clock is assumed to last for.
const MOVES_TO_COME: u32 = 25;
/// Kept back on a clock for the delays of a busy machine.
const RESERVE: Duration = Duration::from_millis(50);
/// Spending the increment takes at most this part of the clock, which therefore settles at about ten
/// increments: enough to survive a stall of the machine late in a game.
const INCREMENT_PART: u32 = 16;

/// A move that is in doubt may take this many times the usual.
const MOST_SHARES: u32 = 4;

/// A search ends at the first limit that it meets. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// Plies, not counting forced moves and the captures at the end of a line.
    pub depth: Option<u32>,
    /// Positions visited.
    pub nodes: Option<u64>,
    /// No further depth is begun after so many positions.
    pub enough_nodes: Option<u64>,
    /// Time.
    pub time: Option<Duration>,
    /// On a clock, the time for an average move. One that is in doubt gets more, up to `time`.
    pub usual_time: Option<Duration>,
    /// Whether a forced move is returned at once, with a shallow score.
    pub hurry: bool,
    /// How many of the best moves get a line and an exact score; 0 counts as 1.
    pub lines: usize,
}

impl Limits {
    /// A search to a fixed depth.
    pub fn depth(depth: u32) -> Limits {
        Limits { depth: Some(depth), ..Limits::default() }
    }

    /// The time to spend on one move, given what is left on the clock and what a move earns.
    pub fn share_of_clock(left: Duration, increment: Duration, moves: Option<u32>) -> Duration {
        let usable = left.saturating_sub(RESERVE);
        let moves = moves.map_or(MOVES_TO_COME, |moves| moves.clamp(1, MOVES_TO_COME));
        let earned = (increment / 4 * 3).min(usable / INCREMENT_PART);
        (usable / moves).saturating_add(earned).min(usable / 2)
    }

    /// The same limits on a clock, which can only shorten them.
    pub fn on_clock(self, left: Duration, increment: Duration, moves: Option<u32>) -> Limits {
        let usual = Limits::share_of_clock(left, increment, moves);
        let most =
            usual.saturating_mul(MOST_SHARES).min(left.saturating_sub(RESERVE) / 4).max(usual);
        Limits {
            time: Some(self.time.map_or(most, |time| time.min(most))),
            usual_time: Some(usual),
            ..self
        }
    }

    /// The time for a player that takes as long over every move.
    pub fn even_time(&self) -> Option<Duration> {
        self.time.into_iter().chain(self.usual_time).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_game_keeps_several_increments_on_the_clock() {
        let (mut left, increment) = (Duration::from_secs(10), Duration::from_millis(100));
        for _ in 0..300 {
            let usual = Limits::share_of_clock(left, increment, None);
            left = left - usual.mul_f64(1.5) + increment;
        }
        assert!((5 * increment..10 * increment).contains(&left), "{left:?}");
    }
}
