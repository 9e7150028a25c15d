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

    pub(crate) fn parameters(self) -> &'static Parameters {
        match self {
            Generation::Frozen => &Parameters::FROZEN,
            Generation::Current => &Parameters::CURRENT,
        }
    }
}

/// The numbers of the search that can be tuned. Margins are in hundredths of a man.
#[derive(Clone, Copy)]
pub(crate) struct Parameters {
    /// Aspiration windows: from this depth on, first try a window this wide around the score before.
    pub(crate) aspiration_depth: u32,
    pub(crate) aspiration_window: i32,
    /// Late move reductions: none in the principal variation up to this depth, so that short wins
    /// are not missed.
    pub(crate) unreduced_depth: i32,
    pub(crate) reductions: Reductions,
    /// ProbCut: from this depth on, return if a search of this percentage of the depth beats
    /// `beta + margin * depth`.
    pub(crate) probcut_depth: i32,
    pub(crate) probcut_percent: i32,
    pub(crate) probcut_margin: i32,
    /// Reverse futility pruning: up to this depth, return if `eval - base - margin * depth >= beta`.
    pub(crate) reverse_futility_depth: i32,
    pub(crate) reverse_futility_base: i32,
    pub(crate) reverse_futility_margin: i32,
    /// What a threatened side needs on top of that. Without it, nodes are evaluated only for that
    /// pruning; with it they are at any depth, and ProbCut is tried only if `eval >= beta`.
    pub(crate) threat_margin: Option<i32>,
    /// Futility pruning: up to this depth, skip quiet moves that offer no capture if
    /// `eval + margin * depth <= alpha`.
    pub(crate) futility_depth: i32,
    pub(crate) futility_margin: i32,
    /// Razoring: search a ply less if `eval + margin * depth <= alpha`.
    pub(crate) razoring_margin: Option<i32>,
    /// Whether a side that is threatened at the end of a line gets one more move.
    pub(crate) extends_threats: bool,
    /// A move that cuts off earns `16 * depth² + bonus * depth` of history, and those before it lose
    /// `malus` 256ths of that.
    pub(crate) history_bonus: i32,
    pub(crate) history_malus: i32,
    /// Whether history also goes by the move before and by the pieces nearby, and the table's move
    /// is searched before the others are ranked.
    pub(crate) has_context_history: bool,
}

/// How late move reductions grow.
#[derive(Clone, Copy)]
pub(crate) enum Reductions {
    /// With the depth and the number of moves tried, in whole logarithms.
    Stepped,
    /// With those, the move's history and the evaluation.
    Graded,
}

impl Parameters {
    const FROZEN: Parameters = Parameters {
        aspiration_depth: 5,
        aspiration_window: 12,
        unreduced_depth: 4,
        reductions: Reductions::Stepped,
        probcut_depth: 3,
        probcut_percent: 40,
        probcut_margin: 8,
        reverse_futility_depth: 2,
        reverse_futility_base: 0,
        reverse_futility_margin: 30,
        threat_margin: None,
        futility_depth: 0,
        futility_margin: 0,
        razoring_margin: None,
        extends_threats: false,
        history_bonus: 0,
        history_malus: 256,
        has_context_history: false,
    };

    const CURRENT: Parameters = Parameters {
        aspiration_depth: 5,
        aspiration_window: 10,
        unreduced_depth: 5,
        reductions: Reductions::Graded,
        probcut_depth: 3,
        probcut_percent: 48,
        probcut_margin: 6,
        reverse_futility_depth: 5,
        reverse_futility_base: 12,
        reverse_futility_margin: 20,
        threat_margin: Some(98),
        futility_depth: 2,
        futility_margin: 21,
        razoring_margin: Some(41),
        extends_threats: true,
        history_bonus: 192,
        history_malus: 365,
        has_context_history: true,
    };
}
