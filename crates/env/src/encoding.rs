//! Positions as arrays and moves as numbers, both as the mover sees them from squares 1 up on the
//! far side.
//!
//! A compact action is a pair of squares on a line along which a piece of the variant can step or
//! jump once, numbered in ascending order. A multiple capture takes the pair of its first jump.
//! Where captures would share a pair, each further one takes the next number that is free.

use std::mem::MaybeUninit;

use damier_core::{
    Color, Move, Position, Variant,
    layout::{Bits, Board, DIRECTIONS, shift, slide},
    movegen::short,
    notation,
    raw::{RawMove, RawPosition},
    rules::{self, Goal, Spec},
};
use smallvec::SmallVec;

/// The action of each legal move, in the order generated.
pub type Actions = SmallVec<[u16; INLINE]>;

const INLINE: usize = 24;

const NONE: u16 = u16::MAX;

/// How one variant is turned into numbers.
pub struct Encoding {
    variant: Variant,
    planes: bool,
    compact: bool,
    /// Each action's two bits, for White.
    pairs: Vec<[u8; 2]>,
    /// By turn and the two bits.
    numbers: Box<[[[u16; 64]; 64]; 2]>,
    /// By turn, step or jump, the mover's diagonal, and the origin or "no bit".
    short: Box<[[[[u16; 65]; 4]; 2]; 2]>,
    /// By turn, the bit that each cell of a plane shows, within the half of the board that it is in.
    shown: [[u32; 100]; 2],
}

/// The first bit of the board's lower half. Each half fits 32 bits, and so the lanes of a vector.
#[inline(always)]
fn middle(board: &Board) -> u32 {
    board.rows[usize::from(board.size / 2)].trailing_zeros()
}

/// The squares that one step or one jump from a bit can reach on an open board.
fn reach(variant: Variant, from: u8) -> u64 {
    let rules = rules::of(variant);
    let (all, has_kings) = (rules.board.all, rules.goal != Goal::Crown);
    let mut reach = 0;
    for (direction, &offset) in DIRECTIONS.iter().enumerate() {
        let near = shift(1 << from, offset) & all;
        let line = if rules.flying_kings && has_kings {
            slide(from, direction, all).0
        } else {
            near | shift(near, offset) & all
        };
        reach |= match direction {
            ..4 => line,
            _ if rules.straight_captures => line & !near,
            _ => 0,
        };
    }
    reach
}

impl Encoding {
    /// With `planes`, an observation has a cell for every square of the board, light ones too.
    /// Without `compact`, an action is `from * squares + to`.
    pub fn new(variant: Variant, planes: bool, compact: bool) -> Encoding {
        let board = rules::of(variant).board;
        let targets = |from| if compact { reach(variant, from) } else { board.all };
        let pairs: Vec<_> = Bits(board.all)
            .flat_map(|from| Bits(targets(from)).map(move |to| [from, to]))
            .collect();
        let mut encoding = Encoding {
            variant,
            planes,
            compact,
            numbers: Box::new([[[NONE; 64]; 64]; 2]),
            short: Box::new([[[[pairs.len() as u16; 65]; 4]; 2]; 2]),
            shown: [[0; 100]; 2],
            pairs,
        };
        for turn in [Color::White, Color::Black] {
            encoding.number_pairs(board, turn);
            encoding.place_squares(board, turn);
        }
        encoding
    }

    fn number_pairs(&mut self, board: &Board, turn: Color) {
        for (pair, number) in self.pairs.iter().zip(0..) {
            let [from, to] = pair.map(|bit| board.seen_by(turn, bit));
            self.numbers[turn as usize][usize::from(from)][usize::from(to)] = number;
            for (diagonals, length) in self.short[turn as usize].iter_mut().zip(1..) {
                let leads_there = |&index: &usize| {
                    from.wrapping_add_signed(length * short::diagonal(turn, index)) == to
                };
                if let Some(index) = (0..4).find(leads_there) {
                    diagonals[index][usize::from(from)] = number;
                }
            }
        }
    }

    fn place_squares(&mut self, board: &Board, turn: Color) {
        let half = usize::from(board.size / 2);
        for (index, seen) in Bits(board.all).enumerate() {
            let cell = if self.planes { 2 * index + 1 - index / half % 2 } else { index };
            let bit = u32::from(board.seen_by(turn, seen));
            self.shown[turn as usize][cell] = 1 << bit.checked_sub(middle(board)).unwrap_or(bit);
        }
    }

    /// The variant.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The number of actions.
    pub fn actions(&self) -> usize {
        self.pairs.len()
    }

    /// The shape of one observation: the mover's men, its kings, the other's men and its kings.
    pub fn shape(&self) -> Vec<usize> {
        let size = usize::from(self.variant.size());
        if self.planes { vec![4, size, size] } else { vec![2 * size * size] }
    }

    /// The numbers in one observation.
    #[inline(always)]
    pub fn cells(&self) -> usize {
        (2 * usize::from(self.variant.size()).pow(2)) << u8::from(self.planes)
    }

    /// Writes every cell of an observation.
    #[inline(always)]
    pub fn observe<S: Spec>(&self, position: &Position, cells: &mut [MaybeUninit<f32>]) {
        match (S::RULES.board.size, self.planes) {
            (8, false) => self.write_halves::<S, 16>(position, cells),
            (8, true) => self.write_halves::<S, 32>(position, cells),
            (_, false) => self.write_halves::<S, 25>(position, cells),
            (_, true) => self.write_halves::<S, 50>(position, cells),
        }
    }

    /// Half a plane has `N` cells.
    #[inline(always)]
    fn write_halves<S: Spec, const N: usize>(
        &self,
        position: &Position,
        cells: &mut [MaybeUninit<f32>],
    ) {
        let (own, other, kings) = (position.own(), position.other(), position.kings());
        let (turn, halves) = (position.turn() as usize, &mut cells.as_chunks_mut::<N>().0[..8]);
        for half in 0..2 {
            let first_bit = middle(S::RULES.board) * (half ^ turn) as u32;
            let shown: [u32; N] = self.shown[turn].as_chunks().0[half];
            let sets = [own & !kings, own & kings, other & !kings, other & kings];
            for (plane, set) in sets.into_iter().enumerate() {
                let pieces = (set >> first_bit) as u32;
                for (cell, bit) in halves[2 * plane + half].iter_mut().zip(&shown) {
                    cell.write(f32::from_bits(u32::from(pieces & bit != 0) * 1f32.to_bits()));
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn number(&self, turn: Color, from: u8, to: u8) -> u16 {
        self.numbers[turn as usize][usize::from(from % 64)][usize::from(to % 64)]
    }

    /// The actions of short moves, by the mover's diagonal and the origin. For "no bit" it is the
    /// number after the last action.
    #[inline(always)]
    pub(crate) fn short_actions(&self, turn: Color, jumps: bool) -> &[[u16; 65]; 4] {
        &self.short[turn as usize][usize::from(jumps)]
    }

    /// The step or the single short jump that a legal action stands for.
    #[inline(always)]
    pub(crate) fn short_move<S: Spec>(
        &self,
        position: &Position,
        action: u16,
        jumps: bool,
    ) -> Move {
        let ([from, to], board, turn) =
            (self.pairs[usize::from(action)], S::RULES.board, position.turn());
        short::short_move::<S>(position, board.seen_by(turn, from), board.seen_by(turn, to), jumps)
    }

    /// Gives each legal move its action. One that has none gets a number past the last.
    #[inline(always)]
    pub fn label(&self, position: &Position, moves: &[Move], actions: &mut Actions) {
        *actions = match moves.len() {
            count @ ..=INLINE => Actions::from_buf_and_len([NONE; INLINE], count),
            count => Actions::from_elem(NONE, count),
        };
        let mut further_victims = 0;
        for (action, mv) in actions.iter_mut().zip(moves) {
            *action = self.number(position.turn(), mv.origin_index(), mv.destination_index());
            further_victims |= mv.captured() & mv.captured().wrapping_sub(1);
        }
        if further_victims != 0 {
            self.label_captures(position, moves, actions);
        }
    }

    #[inline(never)]
    fn label_captures(&self, position: &Position, moves: &[Move], actions: &mut Actions) {
        if !self.compact {
            for (action, mv) in actions.iter_mut().zip(moves) {
                if notation::by_ends(position, moves, mv.from(), mv.to(), None) != Some(*mv) {
                    *action = NONE;
                }
            }
            return;
        }
        if let [only] = *moves {
            actions[0] = self.first_jump(position, only);
            return;
        }
        let board = rules::of(self.variant).board;
        let seen = |set: u64| if position.turn() == Color::White { set } else { board.turned(set) };
        let mut order: SmallVec<[usize; 8]> = (0..moves.len()).collect();
        order.sort_unstable_by_key(|&index| {
            let mv = moves[index];
            (
                mv.captures().len(),
                [1 << mv.origin_index(), 1 << mv.destination_index(), mv.captured()].map(seen),
                mv.crowns(),
            )
        });
        let mut taken: SmallVec<[bool; 1024]> = SmallVec::from_elem(false, self.actions());
        for index in order {
            let wish = usize::from(if moves[index].captures().len() > 1 {
                self.first_jump(position, moves[index])
            } else {
                actions[index]
            });
            let free = (wish..self.actions())
                .chain(0..wish.min(self.actions()))
                .find(|&action| !taken[action]);
            actions[index] =
                free.inspect(|&action| taken[action] = true).map_or(NONE, |action| action as u16);
        }
    }

    /// The lowest action that jumps from a capture's origin over one of its victims.
    fn first_jump(&self, position: &Position, mv: Move) -> u16 {
        let empty = rules::of(self.variant).board.all & !(position.own() | position.other());
        let jumps = DIRECTIONS.iter().enumerate().filter_map(|(direction, &offset)| {
            let landing =
                shift(slide(mv.origin_index(), direction, empty).1 & mv.captured(), offset) & empty;
            Bits(landing).next().map(|to| self.number(position.turn(), mv.origin_index(), to))
        });
        jumps.min().unwrap_or(0)
    }
}
