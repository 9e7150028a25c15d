//! Which table holds a position, and where.
//!
//! A position is turned so that the mover plays up the board. Its index is made of the ranks of
//! four sets among all sets of their size: the mover's men, the other's men, the mover's kings and
//! the other's kings. Sets that overlap leave gaps, which compress well and keep indexing cheap.

use damier_core::{
    Color, Position, Variant,
    geometry::{Bitboard, Bits, Board},
    raw::{RawPosition, Sets},
    rules::{self, Goal},
};

/// More pieces of one kind than any table has.
const MAX_KIND: usize = 8;

/// More squares than any board has.
const MAX_SQUARES: usize = 128;

static CHOOSE: [[u64; MAX_SQUARES]; MAX_KIND] = {
    let mut choose = [[0; MAX_SQUARES]; MAX_KIND];
    choose[0] = [1; MAX_SQUARES];
    let mut entry = MAX_SQUARES;
    while entry < MAX_KIND * MAX_SQUARES {
        let (k, n) = (entry / MAX_SQUARES, entry % MAX_SQUARES);
        if n > 0 {
            choose[k][n] = choose[k][n - 1] + choose[k - 1][n - 1];
        }
        entry += 1;
    }
    choose
};

#[inline(always)]
fn choose(n: u8, k: u8) -> usize {
    CHOOSE[usize::from(k) % MAX_KIND][usize::from(n) % MAX_SQUARES] as usize
}

/// The place of a set among those of its size, over the squares after the first `skipped`.
#[inline(always)]
pub(crate) fn rank<B: Bitboard>(board: &Board, set: B, skipped: u8) -> usize {
    let mut sum = 0;
    for (bit, k) in Bits(set).zip(1..) {
        sum += choose(board.place(bit) - skipped, k);
    }
    sum
}

/// All sets of a size within some squares, in the order of their ranks.
pub(crate) fn sets<B: Bitboard>(within: B, size: u8) -> Vec<B> {
    if size == 0 {
        return vec![B::EMPTY];
    }
    let (mut all, mut below) = (Vec::new(), B::EMPTY);
    for top in Bits(within).map(B::bit) {
        all.extend(sets(below, size - 1).into_iter().map(|set| set | top));
        below |= top;
    }
    all
}

/// The numbers of pieces that the positions of one table share, the mover's first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Material {
    /// Men.
    pub men: [u8; 2],
    /// Kings.
    pub kings: [u8; 2],
}

impl Material {
    /// One more than the highest [`Material::slot`].
    pub(crate) const SLOTS: usize = MAX_KIND.pow(4);

    #[inline(always)]
    pub(crate) fn of(position: &Position) -> Material {
        let ([own_men, own_kings], [men, kings]) =
            (position.census(position.turn()), position.census(!position.turn()));
        Material { men: [own_men as u8, men as u8], kings: [own_kings as u8, kings as u8] }
    }

    /// Those of up to so many pieces, each after all that it can turn into but its mirror.
    pub(crate) fn all(variant: Variant, pieces: u32) -> Vec<Material> {
        let digit = |slot: usize, place: u32| (slot / MAX_KIND.pow(place) % MAX_KIND) as u8;
        let mut all: Vec<_> = (0..Material::SLOTS)
            .map(|slot| Material {
                men: [digit(slot, 0), digit(slot, 1)],
                kings: [digit(slot, 2), digit(slot, 3)],
            })
            .filter(|own| {
                own.pieces() <= pieces && (0..2).all(|side| own.men[side] + own.kings[side] > 0)
            })
            .filter(|own| rules::of(variant).goal != Goal::Crown || own.kings == [0, 0])
            .collect();
        all.sort_by_key(|own| (own.pieces(), own.men[0] + own.men[1]));
        all
    }

    /// All pieces.
    #[inline(always)]
    pub fn pieces(self) -> u32 {
        self.men.iter().chain(&self.kings).map(|&count| u32::from(count)).sum()
    }

    /// The same with the other side to move.
    pub(crate) fn mirror(self) -> Material {
        Material { men: [self.men[1], self.men[0]], kings: [self.kings[1], self.kings[0]] }
    }

    /// What a crowning leads to, if the mover has a man.
    pub(crate) fn crowned(self) -> Option<Material> {
        let Material { men, kings } = self;
        Some(Material { men: [men[1], men[0].checked_sub(1)?], kings: [kings[1], kings[0] + 1] })
    }

    #[inline(always)]
    pub(crate) fn slot(self) -> usize {
        let counts = [self.men[0], self.men[1], self.kings[0], self.kings[1]];
        counts.iter().fold(0, |slot, &count| slot * MAX_KIND + usize::from(count))
    }

    pub(crate) fn file_name(self, variant: Variant) -> String {
        let (Material { men, kings }, family) = (self, crate::family(variant));
        format!("{family}-{}m{}k-{}m{}k.dtb", men[0], kings[0], men[1], kings[1])
    }

    /// The number of ranks of each of the four sets.
    #[inline(always)]
    pub(crate) fn radices(self, board: &Board) -> [usize; 4] {
        let [men, kings] = [board.squares - board.per_row, board.squares];
        [
            choose(men, self.men[0]),
            choose(men, self.men[1]),
            choose(kings, self.kings[0]),
            choose(kings, self.kings[1]),
        ]
    }

    /// The number of indices, gaps included.
    pub(crate) fn len(self, board: &Board) -> usize {
        self.radices(board).iter().product()
    }

    /// The number of positions.
    pub(crate) fn positions(self, board: &Board) -> u64 {
        let (row, [own, other]) = (board.per_row, self.men);
        // The mover's men on its home row take no square from the other's men.
        let men = (0..=own).map(|home| {
            choose(row, home)
                * choose(board.squares - 2 * row, own - home)
                * choose(board.squares - row - (own - home), other)
        });
        men.sum::<usize>() as u64 * self.king_placements(board)
    }

    /// The number of positions with one placement of the men.
    pub(crate) fn king_placements(self, board: &Board) -> u64 {
        let free = board.squares - self.men[0] - self.men[1];
        (choose(free, self.kings[0]) * choose(free - self.kings[0], self.kings[1])) as u64
    }

    /// The index of a position with this material.
    #[inline(always)]
    pub(crate) fn index<B: Bitboard>(self, board: &Board, position: &Position) -> usize {
        let Sets { own, other, kings } = position.bitboards::<B>();
        let mut sets = [own, other, kings];
        if position.turn() == Color::Black {
            sets = [board.turned(sets[0]), board.turned(sets[1]), board.turned(sets[2])];
        }
        let ([own, other, kings], radices) = (sets, self.radices(board));
        let men =
            rank(board, own & !kings, board.per_row) * radices[1] + rank(board, other & !kings, 0);
        (men * radices[2] + rank(board, own & kings, 0)) * radices[3]
            + rank(board, other & kings, 0)
    }
}
