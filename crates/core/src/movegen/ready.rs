//! The steps and single jumps of men, made at compile time: listing one is a copy.

use std::marker::PhantomData;

use super::hop::Mover;
use crate::{
    Color, Move,
    layout::{DIRECTIONS, shift},
    move_list::MoveTable,
    rules::Spec,
};

pub(super) struct Ready<S>(PhantomData<S>);

impl<S: Spec> Ready<S> {
    /// By side, direction and destination.
    pub(super) const STEPS: &'static [[MoveTable; 4]; 2] =
        &[tables::<S, 4>(Color::White, false), tables::<S, 4>(Color::Black, false)];
    /// By side, direction and origin.
    pub(super) const JUMPS: &'static [[MoveTable; 8]; 2] =
        &[tables::<S, 8>(Color::White, true), tables::<S, 8>(Color::Black, true)];
}

const fn tables<S: Spec, const N: usize>(color: Color, jumps: bool) -> [MoveTable; N] {
    let mut tables = [[Move::new(S::VARIANT, 0, 0, 0, false); 65]; N];
    let mut entry = 0;
    while entry < N * 64 {
        let (direction, index) = (entry / 64, (entry % 64) as u8);
        let offset = DIRECTIONS[direction];
        let (from, to, captured) = if jumps {
            (index, index.wrapping_add_signed(2 * offset), shift(1 << index, offset))
        } else {
            (index.wrapping_add_signed(-offset), index, 0)
        };
        let crowns = Mover { color, king: false, at: to % 64 }.ends_as_king(S::RULES);
        tables[direction][index as usize] = Move::new(S::VARIANT, from, to, captured, crowns);
        entry += 1;
    }
    tables
}
