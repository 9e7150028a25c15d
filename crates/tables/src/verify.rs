//! The check that every position has the value of its best move.
//!
//! It puts the pieces on the board square by square, and shares no enumeration with the solver, so
//! that a position which the solver passed over is found.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use damier_core::{
    Color, MoveList, Position, Variant,
    geometry::{Bitboard, Bits},
    movegen,
    raw::{self, RawPosition},
    rules::{self, Spec},
    with_bits, with_spec,
};
use rayon::prelude::*;

use crate::{Material, Value, loaded::LoadedTables};

/// What is wrong with a table.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Flaw {
    #[error("the value of {0} is not that of its best move")]
    Value(Position),
    #[error("it holds {stored} wins and losses, but its positions have {found}")]
    Count { stored: u64, found: u64 },
}

/// The place of a kind of piece in an array: White's men, Black's, White's kings, Black's.
type Kind = usize;

/// The positions of a material with White to move.
pub(crate) struct Positions {
    variant: Variant,
    /// Each piece, with the squares that it may stand on.
    pieces: Vec<(Kind, u128)>,
}

impl Positions {
    pub(crate) fn new(variant: Variant, Material { men, kings }: Material) -> Positions {
        let board = rules::of(variant).board;
        let barred = [board.crowning_row(Color::White), board.crowning_row(Color::Black), 0, 0];
        let counts = men.into_iter().chain(kings).enumerate();
        let kinds = counts.flat_map(|(kind, count)| std::iter::repeat_n(kind, count.into()));
        let pieces = kinds.map(|kind| (kind, board.all::<u128>() & !barred[kind])).collect();
        Positions { variant, pieces }
    }

    /// The squares of the first piece.
    pub(crate) fn starts(&self) -> Vec<u8> {
        Bits(self.pieces[0].1).collect()
    }

    /// Visits those whose first piece is on a square.
    pub(crate) fn visit(&self, start: u8, visit: &mut dyn FnMut(&Position)) {
        self.place(0, start, [0; 4], visit);
    }

    fn place(&self, piece: usize, at: u8, mut sets: [u128; 4], visit: &mut dyn FnMut(&Position)) {
        sets[self.pieces[piece].0] |= 1 << at;
        let (white, black, kings) = (sets[0] | sets[2], sets[1] | sets[3], sets[2] | sets[3]);
        let Some(&(kind, squares)) = self.pieces.get(piece + 1) else {
            return visit(&with_bits!(rules::of(self.variant).board, B => {
                let sides = [white, black].map(B::narrowed);
                raw::position(self.variant, Color::White, sides, B::narrowed(kings))
            }));
        };
        for next in Bits(squares & !(white | black)).filter(|&next| 1 << next > sets[kind]) {
            self.place(piece + 1, next, sets, visit);
        }
    }
}

/// The stored value of a position, if it is that of its best move.
fn confirmed<S: Spec>(
    loaded: &LoadedTables,
    position: &Position,
    moves: &mut MoveList,
) -> Option<Value> {
    movegen::generate_by_call::<S>(position, moves);
    let values = moves.iter().map(|&mv| loaded.value::<S>(&position.child::<S>(mv)).before());
    let best = values.max_by_key(|value| value.merit());
    let stored = loaded.value::<S>(position);
    (best.unwrap_or_else(|| Value::at_end::<S>(position)) == stored).then_some(stored)
}

/// Checks one table. `advance` is told of positions checked.
pub(crate) fn check(
    loaded: &LoadedTables,
    material: Material,
    advance: &(dyn Fn(u64) + Sync),
) -> Result<(), Flaw> {
    let (positions, found) = (Positions::new(loaded.variant, material), AtomicU64::new(0));
    let confirmed: fn(&LoadedTables, &Position, &mut MoveList) -> Option<Value> =
        with_spec!(loaded.variant, S => confirmed::<S>);
    positions.starts().into_par_iter().try_for_each(|start| {
        let mut moves = MoveList::default();
        let (mut seen, mut decided, mut wrong) = (0, 0, None);
        positions.visit(start, &mut |position| {
            seen += 1;
            match confirmed(loaded, position, &mut moves) {
                Some(value) => decided += u64::from(value != Value::Draw),
                None => wrong = Some(Flaw::Value(*position)),
            }
        });
        advance(seen);
        found.fetch_add(decided, Relaxed);
        wrong.map_or(Ok(()), Err)
    })?;
    let stored = loaded.table(material).iter().filter(|byte| byte.load(Relaxed) != 0).count();
    let (stored, found) = (stored as u64, found.into_inner());
    if stored == found { Ok(()) } else { Err(Flaw::Count { stored, found }) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::solve;

    #[test]
    fn a_changed_byte_is_found_at_every_index() {
        let mut loaded = LoadedTables::new(Variant::English);
        let all = Material::all(Variant::English, 2);
        all.iter().for_each(|&own| loaded.blank(own));
        all.iter().for_each(|&own| solve(&loaded, own, &|_| ()).unwrap());
        let men = Material { men: [1, 1], kings: [0, 0] };
        for cell in loaded.table(men) {
            let byte = cell.load(Relaxed);
            cell.store(u8::from(byte == 0), Relaxed);
            assert!(check(&loaded, men, &|_| ()).is_err());
            cell.store(byte, Relaxed);
        }
        check(&loaded, men, &|_| ()).unwrap();
    }
}
