//! What is known of a player's turns: the report of one, and the sum of many.

use std::{ops::AddAssign, time::Duration};

use damier_core::MoveError;
use serde::{Deserialize, Serialize};

use crate::stored;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Refused answers, by kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Refusals {
    /// A move that the rules do not allow.
    pub illegal: u32,
    /// No move could be found in the answer.
    pub unreadable: u32,
    /// The answer fits more than one move.
    pub ambiguous: u32,
    /// A model's reply ended at its length limit.
    pub cut_off: u32,
    /// The answer had no text.
    pub empty: u32,
    /// A model's reply was withheld by a content filter.
    pub filtered: u32,
}

impl Refusals {
    /// The names of the kinds, as in JSON.
    pub const KINDS: [&str; 6] =
        ["illegal", "unreadable", "ambiguous", "cut_off", "empty", "filtered"];

    /// The counts, in the order of [`Refusals::KINDS`].
    pub fn counts(&self) -> [u32; 6] {
        [self.illegal, self.unreadable, self.ambiguous, self.cut_off, self.empty, self.filtered]
    }

    /// The counts for changing, in the same order.
    pub fn counts_mut(&mut self) -> [&mut u32; 6] {
        let Refusals { illegal, unreadable, ambiguous, cut_off, empty, filtered } = self;
        [illegal, unreadable, ambiguous, cut_off, empty, filtered]
    }

    /// The sum over all kinds.
    pub fn total(&self) -> u32 {
        self.counts().into_iter().fold(0, u32::saturating_add)
    }

    /// Counts a move that was refused with this error.
    pub fn count(&mut self, error: &MoveError) {
        match error {
            MoveError::Unreadable { .. } => self.unreadable += 1,
            MoveError::Ambiguous { .. } => self.ambiguous += 1,
            _ => self.illegal += 1,
        }
    }
}

impl AddAssign for Refusals {
    fn add_assign(&mut self, other: Refusals) {
        for (own, more) in self.counts_mut().into_iter().zip(other.counts()) {
            *own = own.saturating_add(more);
        }
    }
}

/// The kinds that occurred, as in `2 illegal, 1 cut off`.
impl std::fmt::Display for Refusals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kinds = self.counts().into_iter().zip(Refusals::KINDS).filter(|&(count, _)| count > 0);
        let parts = kinds.map(|(count, kind)| format!("{count} {}", kind.replace('_', " ")));
        f.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}

/// What is known of one turn, besides its move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MoveReport {
    /// The time that it took, less `waited`; zero for a player that does not think.
    #[serde(with = "stored::micros", rename = "micros")]
    pub time: Duration,
    /// The mover's own score, in hundredths of a man for itself. A win in n plies is 30000 - n.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<i32>,
    /// The depth of its search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// The positions that it visited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u64>,
    /// Its refused answers, of all kinds.
    pub refused: u32,
    /// Those whose kind is known.
    #[serde(skip_serializing_if = "is_default")]
    pub refusals: Refusals,
    /// The tokens that a language model read.
    #[serde(skip_serializing_if = "is_default")]
    pub prompt_tokens: u32,
    /// The tokens that it wrote.
    #[serde(skip_serializing_if = "is_default")]
    pub completion_tokens: u32,
    /// The time lost to failed requests and back-off, which is off the clock.
    #[serde(with = "stored::micros", rename = "waited_micros", skip_serializing_if = "is_default")]
    pub waited: Duration,
}

impl MoveReport {
    /// Counts refused answers, by kind and in all.
    pub fn refuse(&mut self, refusals: Refusals) {
        self.refused = self.refused.saturating_add(refusals.total());
        self.refusals += refusals;
    }

    /// Adds the time, refusals and tokens of an earlier part of the same turn.
    pub fn include(&mut self, earlier: &MoveReport) {
        self.time = self.time.saturating_add(earlier.time);
        self.waited = self.waited.saturating_add(earlier.waited);
        self.refused = self.refused.saturating_add(earlier.refused);
        self.refusals += earlier.refusals;
        self.prompt_tokens = self.prompt_tokens.saturating_add(earlier.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(earlier.completion_tokens);
    }
}

/// One request to a language model, and its reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    /// The plies played before it, the opening included.
    pub ply: usize,
    /// The part of the prompt that is new.
    pub prompt: String,
    /// What the model answered.
    pub reply: String,
    /// Why the reply was refused, if it was.
    pub refusal: Option<String>,
}

/// What a player has spent on its moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// Moves made, not counting openings.
    pub moves: u64,
    /// Turns that ended without a move.
    pub lost_turns: u64,
    /// Refused answers, of all kinds.
    pub refused: u64,
    /// Those whose kind is known.
    pub refusals: Refusals,
    /// The tokens that a language model read.
    pub prompt_tokens: u64,
    /// The tokens that it wrote.
    pub completion_tokens: u64,
    /// Time taken.
    pub time: Duration,
}

impl Effort {
    /// The tokens read and written.
    pub fn tokens(&self) -> u64 {
        self.prompt_tokens + self.completion_tokens
    }

    /// The time for an average turn, whether or not it gave a move.
    pub fn time_per_move(&self) -> Duration {
        self.time.div_f64((self.moves + self.lost_turns).max(1) as f64)
    }

    #[inline]
    pub(crate) fn add_turn(&mut self, turn: &MoveReport) {
        // Most turns are those of instant players, with nothing to add.
        if turn.time.is_zero() && turn.refused == 0 {
            return;
        }
        *self += Effort {
            moves: 0,
            lost_turns: 0,
            refused: turn.refused.into(),
            refusals: turn.refusals,
            prompt_tokens: turn.prompt_tokens.into(),
            completion_tokens: turn.completion_tokens.into(),
            // As it is stored, so that a report that was read back has the same sum.
            time: Duration::from_micros(stored::micros::of(turn.time)),
        };
    }
}

impl AddAssign for Effort {
    fn add_assign(&mut self, other: Effort) {
        self.moves += other.moves;
        self.lost_turns += other.lost_turns;
        self.refused += other.refused;
        self.refusals += other.refusals;
        self.prompt_tokens += other.prompt_tokens;
        self.completion_tokens += other.completion_tokens;
        self.time = self.time.saturating_add(other.time);
    }
}
