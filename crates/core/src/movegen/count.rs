//! Counts moves without listing them.

use super::{
    Side,
    hop::{each_direction, may_jump, springboards},
};
use crate::{
    Color, Position,
    layout::{DIRECTIONS, shift},
    rules::{Priority, Spec},
};

/// Stands for a count that only a list can give.
pub(crate) const UNSETTLED: u64 = 1 << 63;

/// The number of legal moves if shifts of whole sets can tell, as they can for steps and for one
/// or two short jumps; else [`UNSETTLED`].
///
/// There is no branch in it, so a loop over positions with one side to move becomes vector code.
#[inline(always)]
pub(crate) fn count_by_sets<S: Spec>(position: &Position, turn: Color) -> u64 {
    let rules = S::RULES;
    let side = Side::new::<S>(position, turn);
    let jumps = side.short_jumps::<S>();
    let ones = |bits: u64| u64::from(bits.count_ones());

    let (mut steps, mut open, mut any_open) = (0, [0; 8], 0);
    each_direction!(direction in [0 1 2 3] { steps += ones(side.short_steps::<S>(direction)) });
    each_direction!(direction => {
        if may_jump(rules, turn, false, direction) {
            open[direction] = springboards(direction, position.other, side.empty);
            any_open |= open[direction];
        }
    });

    let (mut singles, mut doubles, mut landings, mut turning_squares) = (0, 0, 0, [0; 8]);
    each_direction!(first => {
        let landed = shift(jumps.by_direction[first], 2 * DIRECTIONS[first]);
        landings |= landed;
        singles += ones(landed & !any_open);
        each_direction!(second => {
            if DIRECTIONS[second] != -DIRECTIONS[first] {
                doubles += ones(landed & open[second]);
                turning_squares[second] |= landed & open[second];
            }
        });
    });

    let mut third_jumps = 0;
    each_direction!(second => {
        let landed = shift(turning_squares[second], 2 * DIRECTIONS[second]);
        landings |= landed;
        each_direction!(third => {
            if DIRECTIONS[third] != -DIRECTIONS[second] {
                third_jumps |= landed & open[third];
            }
        });
    });

    let mut unsettled =
        third_jumps | side.kings & if rules.flying_kings { !0 } else { jumps.pieces };
    if rules.crowns_in_passing {
        unsettled |= landings & rules.board.crowning_row(turn);
    }
    if rules.priority == Priority::HighestValue {
        // Kings are worth more, and three jumps can lead back to the origin.
        unsettled |= position.other & position.kings | doubles;
    }
    let captures =
        if rules.priority == Priority::Free || doubles == 0 { singles + doubles } else { doubles };
    let count = if captures != 0 { captures } else { steps };
    if unsettled != 0 { UNSETTLED } else { count }
}
