//! What the engine plays by: its weights and search parameters, as they are today or frozen.
//!
//! The rating scale hangs on the levels up to 7, so these must play the same games in every
//! release. They share the search with the full engine, and `tests/frozen.rs` fails if one of their
//! games changes. A new search technique therefore gets a parameter here, which turns it off in
//! [`Parameters::FROZEN`].

use damier_core::Variant;

use crate::eval::Weights;

/// Which weights and parameters a search uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    /// Those of the levels up to 7 and of random openings, which never change.
    Frozen,
    /// The strongest.
    Current,
}

impl Generation {
    pub(crate) fn weights(self, variant: Variant) -> &'static Weights {
        match self {
            Generation::Frozen => Weights::frozen(variant),
            Generation::Current => Weights::built_in(variant),
        }
    }

    pub(crate) fn parameters(self) -> Parameters {
        match self {
            Generation::Frozen => Parameters::FROZEN,
            Generation::Current => Parameters::CURRENT,
        }
    }
}

/// The numbers of the search that can be tuned.
#[derive(Clone, Copy)]
pub(crate) struct Parameters {
    /// Aspiration windows: from this depth on, first try a window this wide around the score before.
    pub(crate) aspiration_depth: u32,
    pub(crate) aspiration_window: i32,
    /// Late move reductions: none in the principal variation up to this depth, so that short wins
    /// are not missed.
    pub(crate) unreduced_depth: i32,
    /// The reduction is `(log2(depth) + 1) * log2(moves tried + 1)` times this, in 256ths.
    pub(crate) reduction_factor: i32,
    /// ProbCut: from this depth on, return if a shallow search beats `beta + margin * depth`.
    pub(crate) probcut_depth: i32,
    pub(crate) probcut_margin: i32,
    /// Reverse futility pruning: up to this depth, return if `eval - margin * depth >= beta`.
    pub(crate) reverse_futility_depth: i32,
    pub(crate) reverse_futility_margin: i32,
}

impl Parameters {
    const FROZEN: Parameters = Parameters {
        aspiration_depth: 5,
        aspiration_window: 12,
        unreduced_depth: 4,
        reduction_factor: 86,
        probcut_depth: 3,
        probcut_margin: 8,
        reverse_futility_depth: 2,
        reverse_futility_margin: 30,
    };

    /// Tune these: `Parameters { probcut_margin: 10, ..Parameters::FROZEN }`.
    const CURRENT: Parameters = Parameters::FROZEN;
}
