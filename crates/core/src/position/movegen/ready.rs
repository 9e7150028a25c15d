//! The steps and single jumps of men, made at compile time: listing one is a copy.

use std::marker::PhantomData;

use super::hop::Mover;
use crate::{
    geometry::{Color, DIRECTIONS, MAX_BITS},
    position::{Move, move_list::MoveTable},
    rules::Spec,
};

pub(super) struct Ready<S>(PhantomData<S>);

impl<S: Spec> Ready<S> {
    /// By side, direction and destination.
    pub(super) const STEPS: &'static [[MoveTable; DIRECTIONS]; 2] =
        &[tables::<S>(Color::White, false), tables::<S>(Color::Black, false)];
    /// By side, direction and origin.
    pub(super) const JUMPS: &'static [[MoveTable; DIRECTIONS]; 2] =
        &[tables::<S>(Color::White, true), tables::<S>(Color::Black, true)];
}

const fn tables<S: Spec>(color: Color, jumps: bool) -> [MoveTable; DIRECTIONS] {
    let mut tables = [[Move::of_widest(S::VARIANT, 0, 0, 0, false); MAX_BITS + 1]; DIRECTIONS];
    let mut entry = 0;
    while entry < DIRECTIONS * MAX_BITS {
        let (direction, index) = (entry / MAX_BITS, (entry % MAX_BITS) as u8);
        let offset = S::RULES.board.offset(direction);
        let (from, to, captured) = if jumps {
            (
                index,
                index.wrapping_add_signed(2 * offset),
                1 << (index.wrapping_add_signed(offset) % MAX_BITS as u8),
            )
        } else {
            (index.wrapping_add_signed(-offset), index, 0)
        };
        let crowns = Mover::new(color, false, to).ends_as_king(S::RULES);
        tables[direction][index as usize] = Move::of_widest(S::VARIANT, from, to, captured, crowns);
        entry += 1;
    }
    tables
}
