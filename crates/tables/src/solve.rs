//! Retrograde analysis of one table and its mirror.
//!
//! Men never go back, so their placements are taken from the most advanced to the least, and those
//! that are equally advanced in parallel. Within one placement only kings move. That is a small
//! game of its own, whose exits have been solved; it is solved backwards from them, ply by ply.

use std::sync::atomic::Ordering::Relaxed;

use damier_core::{
    Color, MoveList, Position, draw,
    geometry::{Bitboard, Bits, Board},
    movegen,
    raw::{self, RawMove, RawPosition},
    rules::{self, Spec},
    with_spec,
};
use multiversion::multiversion;
use rayon::prelude::*;

use crate::{
    Error, Material, Value,
    index::{rank, sets},
    loaded::LoadedTables,
};

const TURNS: [Color; 2] = [Color::White, Color::Black];
/// The most plies that a byte holds.
const MAX_PLIES: u16 = 254;
/// In place of a count of moves, for a position that is known not to be lost.
const SAFE: u8 = u8::MAX;

/// The placements of White's men and Black's, in layers of equal advancement, the highest first.
fn placements(
    board: &Board,
    material: Material,
) -> impl DoubleEndedIterator<Item = Vec<[u128; 2]>> {
    let steps = usize::from(material.men[0] + material.men[1]) * usize::from(board.height - 1) + 1;
    let by_distance = |color: Color| {
        let mut groups = vec![Vec::new(); steps];
        for men in sets(board.all::<u128>() & !board.row::<u128>(0), material.men[color as usize]) {
            let distance: usize = (0..board.height)
                .map(|row| usize::from(row) * (men & board.row::<u128>(row)).count() as usize)
                .sum();
            groups[distance].push(if color == Color::White { men } else { board.turned(men) });
        }
        groups
    };
    let [white, black] = TURNS.map(by_distance);
    (0..steps).map(move |total| {
        let mut layer = Vec::new();
        for own in 0..=total {
            for &men in &white[own] {
                layer.extend(
                    black[total - own]
                        .iter()
                        .filter(|&&foes| !(foes & men).any())
                        .map(|&foes| [men, foes]),
                );
            }
        }
        layer
    })
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// As it is stored. A win may still become shorter.
    byte: u8,
    /// The king moves not yet known to lose, or [`SAFE`]; 0 if there are none to wait for.
    open: u8,
    /// The plies of the longest loss among the other moves.
    floor: u8,
}

/// The game of the kings around one placement of men.
struct Kings<'a> {
    /// Each side's sets of kings, by rank.
    sets: &'a [Vec<u128>; 2],
    /// By White's rank, Black's rank and turn.
    cells: Vec<Cell>,
    /// For each number of plies, the cells that end in as many.
    due: Vec<Vec<u32>>,
    too_long: bool,
}

impl Kings<'_> {
    #[inline(always)]
    fn cell(&self, ranks: [usize; 2], turn: usize) -> usize {
        (ranks[0] * self.sets[1].len() + ranks[1]) * 2 + turn
    }

    #[inline(always)]
    fn decide(&mut self, cell: usize, plies: u16) {
        self.too_long |= plies > MAX_PLIES;
        let plies = usize::from(plies.min(MAX_PLIES));
        self.cells[cell].byte = plies as u8 + 1;
        if self.due.len() <= plies {
            self.due.resize_with(plies + 1, Vec::new);
        }
        self.due[plies].push(cell as u32);
    }

    /// Looks at the moves that leave this game, and counts those that do not.
    #[inline(always)]
    fn open<S: Spec>(
        &mut self,
        loaded: &LoadedTables,
        position: &Position,
        cell: usize,
        moves: &mut MoveList,
    ) {
        movegen::generate_by_call::<S>(position, moves);
        if loaded.draws_dead_endings && !moves.is_empty() && draw::is_dead_ending::<S>(position) {
            return;
        }
        let (mut best, mut inside) = (None::<Value>, 0);
        for &mv in &*moves {
            if !mv.is_capture() && position.bitboards::<S::Bits>().kings.has(mv.origin_index()) {
                inside += 1;
            } else {
                let value = loaded.value::<S>(&position.child::<S>(mv)).before();
                best = best.filter(|best| best.merit() >= value.merit()).or(Some(value));
            }
        }
        let safe = if inside > 0 { SAFE } else { 0 };
        match best {
            Some(Value::Draw) => self.cells[cell].open = safe,
            Some(Value::Win(plies)) => {
                self.cells[cell].open = safe;
                self.decide(cell, plies);
            }
            Some(Value::Loss(plies)) if inside == 0 => self.decide(cell, plies),
            Some(Value::Loss(plies)) => {
                self.cells[cell] = Cell { byte: 0, open: inside, floor: plies as u8 }
            }
            None if inside == 0 => self.decide(cell, 0),
            None => self.cells[cell].open = inside,
        }
    }

    /// Passes a cell's result on to the positions from which a king's move leads to it.
    #[inline(always)]
    fn retract<S: Spec>(&mut self, men: S::Bits, cell: usize, plies: u16) {
        let (board, mover) = (S::RULES.board, 1 - cell % 2);
        let (pair, width) = (cell as u32 / 2, self.sets[1].len() as u32);
        let ranks = [(pair / width) as usize, (pair % width) as usize];
        let kings = [self.sets[0][ranks[0]], self.sets[1][ranks[1]]].map(S::Bits::narrowed);
        let empty = board.all::<S::Bits>() & !(men | kings[0] | kings[1]);
        let is_lost = matches!(Value::of(S::RULES.goal, plies as u8 + 1), Value::Loss(_));
        for at in Bits(kings[mover]) {
            for from in Bits(movegen::king_steps::<S>(at, empty)) {
                let moved = rank(board, kings[mover] ^ S::Bits::bit(at) ^ S::Bits::bit(from), 0);
                let earlier = self
                    .cell(if mover == 0 { [moved, ranks[1]] } else { [ranks[0], moved] }, mover);
                let Cell { byte, open, floor } = self.cells[earlier];
                if is_lost && open != 0 && (byte == 0 || u16::from(byte) > plies + 2) {
                    self.cells[earlier].open = SAFE;
                    self.decide(earlier, plies + 1);
                } else if !is_lost && open != 0 && open != SAFE {
                    self.cells[earlier].open -= 1;
                    if open == 1 {
                        self.decide(earlier, (plies + 1).max(floor.into()));
                    }
                }
            }
        }
    }
}

/// Runs a block for each position with these men, and its ranks of kings.
macro_rules! each_position {
    ($spec:ty, $men:expr, $sets:expr, |$position:ident, $ranks:ident| $body:block) => {
        let narrowed = |&set: &u128| <$spec as Spec>::Bits::narrowed(set);
        let [white, black] = $men.each_ref().map(narrowed);
        let rows = $sets[0].iter().map(narrowed).enumerate();
        for (row, kings) in rows.filter(|&(_, set)| !(set & (white | black)).any()) {
            for (column, foes) in $sets[1].iter().map(narrowed).enumerate() {
                if !(foes & (white | black | kings)).any() {
                    for turn in TURNS {
                        let $position = raw::position(
                            <$spec>::VARIANT,
                            turn,
                            [white | kings, black | foes],
                            kings | foes,
                        );
                        let $ranks = [row, column];
                        $body
                    }
                }
            }
        }
    };
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn solve_placement<S: Spec>(
    loaded: &LoadedTables,
    material: Material,
    men: [u128; 2],
    game: &mut Kings,
) {
    let (sets, mut moves) = (game.sets, MoveList::default());
    game.cells.clear();
    game.cells.resize(2 * sets[0].len() * sets[1].len(), Cell::default());
    each_position!(S, men, sets, |position, ranks| {
        game.open::<S>(loaded, &position, game.cell(ranks, position.turn() as usize), &mut moves);
    });
    let mut plies = 0;
    while plies < game.due.len() {
        let mut due = std::mem::take(&mut game.due[plies]);
        for cell in due.drain(..) {
            if usize::from(game.cells[cell as usize].byte) == plies + 1 {
                game.retract::<S>(Bitboard::narrowed(men[0] | men[1]), cell as usize, plies as u16);
            }
        }
        (game.due[plies], plies) = (due, plies + 1);
    }
    let materials = [material, material.mirror()];
    each_position!(S, men, sets, |position, ranks| {
        let turn = position.turn() as usize;
        let (byte, own) = (game.cells[game.cell(ranks, turn)].byte, materials[turn]);
        loaded.table(own)[own.index::<S::Bits>(S::RULES.board, &position)].store(byte, Relaxed);
    });
}

/// Fills the blank tables of a material and its mirror. `advance` is told of positions solved.
pub(crate) fn solve(
    loaded: &LoadedTables,
    material: Material,
    advance: &(dyn Fn(u64) + Sync),
) -> Result<(), Error> {
    let board = rules::of(loaded.variant).board;
    let sets = material.kings.map(|count| sets(board.all::<u128>(), count));
    let is_own_mirror = material == material.mirror();
    for mut layer in placements(board, material) {
        let positions = layer.len() as u64 * material.king_placements(board);
        layer.retain(|&[white, black]| !is_own_mirror || white <= board.turned(black));
        let new_game =
            || Kings { sets: &sets, cells: Vec::new(), due: Vec::new(), too_long: false };
        layer.into_par_iter().try_for_each_init(new_game, |game, men| {
            with_spec!(loaded.variant, S => solve_placement::<S>(loaded, material, men, game));
            let name = || material.file_name(loaded.variant);
            let refusal = || {
                Error::Unavailable(format!(
                    "{} has a win of over {MAX_PLIES} plies, which the format cannot hold",
                    name()
                ))
            };
            if game.too_long { Err(refusal()) } else { Ok(()) }
        })?;
        advance(if is_own_mirror { positions } else { 2 * positions });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use damier_core::geometry::SMALL;

    use super::*;

    #[test]
    fn seven_men_on_their_home_rows_are_placed() {
        let layers = placements(&SMALL, Material { men: [4, 3], kings: [0, 0] });
        let last = layers.rev().find(|layer| !layer.is_empty()).unwrap();
        let homes = [Color::Black, Color::White].map(|color| SMALL.crowning_row::<u128>(color));
        assert_eq!(last.len(), 4);
        assert!(last.iter().all(|&[white, black]| white == homes[0] && black & !homes[1] == 0));
    }
}
