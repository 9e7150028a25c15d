//! Counts moves without listing them.

use super::{
    Side,
    hop::{each_direction, may_jump},
    weighs_kings,
};
use crate::{
    geometry::{Bitboard, Color, DIRECTIONS, opposite},
    position::Position,
    rules::{Criterion, Spec},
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
    let side = Side::<S>::new(position, turn);
    let jumps = side.short_jumps();
    let none = S::Bits::EMPTY;
    let ones = |bits: S::Bits| u64::from(bits.count());
    let over = |bits: S::Bits, direction| bits.shift(2 * rules.board.offset(direction));

    let (mut steps, mut open, mut any_open) = (0, [none; DIRECTIONS], none);
    each_direction!(direction => {
        steps += ones(side.short_steps(direction));
        if may_jump(rules, turn, false, direction) {
            open[direction] = side.field.springboards(rules, direction);
            any_open |= open[direction];
        }
    });

    // Wide sets make no vector code, so there a branch pays.
    if rules.board.is_wide() && !(jumps.pieces | side.kings).any() {
        return steps;
    }

    let (mut singles, mut doubles, mut landings) = (0, 0, none);
    let mut turning_squares = [none; DIRECTIONS];
    each_direction!(first => {
        let landed = over(jumps.by_direction[first], first);
        landings |= landed;
        singles += ones(landed & !any_open);
        each_direction!(second => {
            if second != opposite(first) {
                doubles += ones(landed & open[second]);
                turning_squares[second] |= landed & open[second];
            }
        });
    });

    let mut third_jumps = none;
    each_direction!(second => {
        let landed = over(turning_squares[second], second);
        landings |= landed;
        each_direction!(third => {
            if third != opposite(second) {
                third_jumps |= landed & open[third];
            }
        });
    });

    let mut unsettled =
        third_jumps | side.kings & if rules.flying_kings() { !none } else { jumps.pieces };
    if rules.crowns_in_passing {
        unsettled |= landings & rules.board.crowning_row(turn);
    }
    if const { weighs_kings(S::RULES) || !S::RULES.men_take_kings } {
        unsettled |= side.exposed_kings;
    }
    // With straight jumps, three can lead back to the origin.
    let may_circle = rules.straight_captures & (doubles != 0);
    let by_length = const { S::RULES.goes_by(Criterion::MostPieces) };
    let captures = if by_length && doubles != 0 { doubles } else { singles + doubles };
    let count = if rules.must_capture && captures != 0 { captures } else { captures + steps };
    if unsettled.any() | may_circle { UNSETTLED } else { count }
}
