//! A position as four planes of 0 and 1: the mover's men, its kings, the other's men and its kings.
//! Four more can show its counts.

use std::mem::MaybeUninit;

use damier_core::{
    Color, Game, Position,
    geometry::{Bitboard, Bits, Board, Grid, MAX_BITS, Numbering},
    raw::{KING_RUN_LIMIT, RawGame, RawPosition, Sets},
    rules, with_bits,
};

/// How near a game is to a draw, in shares from 0 to 1.
#[derive(Clone, Copy, Default)]
pub struct DrawCounts {
    /// Of the count of plies that ends first.
    plies: f32,
    /// Of the repetitions that draw.
    repetitions: f32,
}

impl DrawCounts {
    /// Those of a game.
    #[inline(never)]
    pub fn of(game: &Game) -> DrawCounts {
        let rules = rules::of(game.position().variant());
        let share = |part: f32, whole: f32| (part / whole).min(1.0);
        let plies = game.counters().nearest(rules);
        DrawCounts {
            plies: plies
                .map_or(0.0, |(gone, left)| share(gone.into(), f32::from(gone) + f32::from(left))),
            repetitions: rules
                .repetition
                .map_or(0.0, |times| share((game.repetitions() - 1) as f32, f32::from(times - 1))),
        }
    }
}

/// Where each square of a board is shown.
pub(crate) struct Observer {
    /// Whether a plane is the diagram, and not the playable squares by number.
    planes: bool,
    /// Whether the counts follow the pieces.
    pub(crate) has_counts: bool,
    /// The cells of one plane.
    area: usize,
    /// By turn, the cell that shows each bit.
    places: [[u8; MAX_BITS]; 2],
    /// By turn, the bit that each cell shows, within the half of the board that it is in; on boards
    /// that are [written by halves](has_halves).
    shown: [[u32; 100]; 2],
}

/// Whether it is the usual 8x8 or 10x10 board, each half of which fits 32 bits, and so the lanes of
/// a vector.
#[inline(always)]
fn has_halves(board: &Board) -> bool {
    (board.grid, board.numbering) == (Grid::Diagonal, Numbering::Usual)
        && matches!((board.width, board.height), (8, 8) | (10, 10))
}

/// The first bit of the board's lower half.
#[inline(always)]
fn middle(board: &Board) -> u8 {
    board.row::<u64>(board.height / 2).first()
}

#[inline(always)]
fn kinds<B: Bitboard>(position: &Position) -> [B; 4] {
    let Sets { own, other, kings } = position.bitboards::<B>();
    [own & !kings, own & kings, other & !kings, other & kings]
}

impl Observer {
    pub(crate) fn new(board: &Board, planes: bool, has_counts: bool) -> Observer {
        let area = if planes { board.width * board.height } else { board.squares }.into();
        let mut observer =
            Observer { planes, has_counts, area, places: [[0; _]; 2], shown: [[0; _]; 2] };
        for square in board.squares_of(board.all::<u128>()) {
            let (x, y) = board.coordinates(square);
            let cell = if planes { y * board.width + x } else { square.number() - 1 };
            for turn in [Color::White, Color::Black] {
                let bit = board.seen_by(turn, board.index(square));
                observer.places[turn as usize][usize::from(bit)] = cell;
                if has_halves(board) {
                    observer.shown[turn as usize][usize::from(cell)] =
                        1 << bit.checked_sub(middle(board)).unwrap_or(bit);
                }
            }
        }
        observer
    }

    pub(crate) fn shape(&self, board: &Board) -> Vec<usize> {
        if self.planes {
            vec![self.cells() / self.area, board.height.into(), board.width.into()]
        } else {
            vec![self.cells()]
        }
    }

    #[inline(always)]
    pub(crate) fn cells(&self) -> usize {
        (4 << u8::from(self.has_counts)) * self.area
    }

    /// Writes the planes after the pieces: the two draw counts, each on every cell, and the
    /// Frisian count of each side, on the square of its king.
    #[inline(never)]
    pub(crate) fn write_counts(
        &self,
        position: &Position,
        counts: DrawCounts,
        cells: &mut [MaybeUninit<f32>],
    ) {
        let planes = cells[4 * self.area..self.cells()].chunks_exact_mut(self.area);
        for (plane, value) in planes.zip([counts.plies, counts.repetitions, 0.0, 0.0]) {
            plane.fill(MaybeUninit::new(value));
        }
        for (run, plane) in position.king_runs().into_iter().zip(6..) {
            let Some((bit, moves)) = run else { continue };
            let place = self.places[position.turn() as usize][usize::from(bit)];
            cells[plane * self.area + usize::from(place)]
                .write(f32::from(moves) / f32::from(KING_RUN_LIMIT));
        }
    }

    /// Writes the planes of the pieces.
    #[inline(always)]
    pub(crate) fn write(&self, board: &Board, position: &Position, cells: &mut [MaybeUninit<f32>]) {
        if !has_halves(board) {
            return with_bits!(board, B => self.write_pieces::<B>(position, cells));
        }
        match (board.width, self.planes) {
            (8, false) => self.write_halves::<16>(board, position, cells),
            (8, true) => self.write_halves::<32>(board, position, cells),
            (_, false) => self.write_halves::<25>(board, position, cells),
            (_, true) => self.write_halves::<50>(board, position, cells),
        }
    }

    #[inline(never)]
    fn write_pieces<B: Bitboard>(&self, position: &Position, cells: &mut [MaybeUninit<f32>]) {
        let (cells, places) = (&mut cells[..4 * self.area], &self.places[position.turn() as usize]);
        cells.fill(MaybeUninit::new(0.0));
        for (plane, set) in kinds::<B>(position).into_iter().enumerate() {
            for bit in Bits(set) {
                cells[plane * self.area + usize::from(places[usize::from(bit)])].write(1.0);
            }
        }
    }

    /// Half a plane has `N` cells.
    #[inline(always)]
    fn write_halves<const N: usize>(
        &self,
        board: &Board,
        position: &Position,
        cells: &mut [MaybeUninit<f32>],
    ) {
        let (turn, halves) = (position.turn() as usize, &mut cells.as_chunks_mut::<N>().0[..8]);
        let (sets, middle) = (kinds::<u64>(position), u32::from(middle(board)));
        for half in 0..2 {
            let first_bit = middle * (half ^ turn) as u32;
            let shown: [u32; N] = self.shown[turn].as_chunks().0[half];
            for (plane, set) in sets.into_iter().enumerate() {
                let pieces = (set >> first_bit) as u32;
                for (cell, bit) in halves[2 * plane + half].iter_mut().zip(&shown) {
                    cell.write(f32::from_bits(u32::from(pieces & bit != 0) * 1f32.to_bits()));
                }
            }
        }
    }
}
