//! Late move reductions: how much shallower a quiet move is tried, after others.

use crate::generation::{Parameters, Reductions};

/// Reductions are summed in parts of a ply, of which there are so many.
const PLY: i32 = 256;
/// For each unit of `(log2(depth) + 1) * log2(moves tried + 1)`.
const STEPPED_FACTOR: i32 = 86;
const GRADED_FACTOR: i32 = 70;
const BASE: i32 = 60;
const PRINCIPAL: i32 = -340;
const THREATENED: i32 = 70;
const NO_TABLE_MOVE: i32 = 112;
/// For a history at the end of one table's range.
const HISTORY: i32 = -168;
/// For four hundredths of a man that the evaluation lacks to alpha, within these bounds.
const SHORTFALL: i32 = 26;
const SHORTFALLS: [i32; 2] = [-30, 60];

/// What a node adds to the reductions of all its moves.
#[derive(Clone, Copy)]
pub(super) struct Reducer {
    pub(super) depth: i32,
    pub(super) is_principal: bool,
    pub(super) is_threatened: bool,
    pub(super) has_table_move: bool,
    /// Alpha less the evaluation; 0 without one.
    pub(super) shortfall: i32,
}

/// The binary logarithm in 256ths, linear between powers of two.
#[inline(always)]
fn log2(number: i32) -> i32 {
    ((number as f32).to_bits() >> 15).cast_signed() - (127 << 8)
}

impl Reducer {
    /// The plies for a move after `tried` others, with its history in 8,192ths.
    #[inline(always)]
    pub(super) fn plies(self, parameters: &Parameters, tried: i32, history: i32) -> i32 {
        let Reducer { depth, is_principal, .. } = self;
        if is_principal && depth <= parameters.unreduced_depth {
            return 0;
        }
        let parts = match parameters.reductions {
            Reductions::Stepped => {
                let growth = (depth.ilog2() + 1) * (tried + 1).ilog2();
                growth.cast_signed() * STEPPED_FACTOR - PLY * i32::from(is_principal)
            }
            Reductions::Graded => {
                let growth = ((log2(depth) + PLY) * log2(tried + 1)) >> 8;
                BASE + ((growth * GRADED_FACTOR) >> 8)
                    + ((history * HISTORY) >> 13)
                    + ((self.shortfall.clamp(SHORTFALLS[0], SHORTFALLS[1]) * SHORTFALL) >> 2)
                    + PRINCIPAL * i32::from(is_principal)
                    + THREATENED * i32::from(self.is_threatened)
                    + NO_TABLE_MOVE * i32::from(!self.has_table_move)
            }
        };
        (parts / PLY).clamp(0, depth - 1)
    }
}
