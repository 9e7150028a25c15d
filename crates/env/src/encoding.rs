//! Positions as arrays and moves as numbers, both as the mover sees them from squares 1 up on the
//! far side.
//!
//! A compact action is a pair of squares on a line along which a piece of the variant can step or
//! jump once, numbered in ascending order. A multiple capture takes the pair of its first jump.
//! Where captures would share a pair, each further one takes the next number that is free.

use damier_core::{
    Color, Move, Position, Variant,
    layout::{Bits, DIRECTIONS, shift, slide},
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
    /// The cells of a row, by turn, the row's parity and its pieces.
    rows: Box<[[[[f32; 16]; 32]; 2]; 2]>,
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
        let (mut numbers, top) = (Box::new([[[NONE; 64]; 64]; 2]), board.all.ilog2() as usize);
        for (pair, number) in pairs.iter().zip(0..) {
            let [from, to] = pair.map(usize::from);
            numbers[0][from][to] = number;
            numbers[1][top - from][top - to] = number;
        }
        let (mut rows, half) = (Box::new([[[[0.0; 16]; 32]; 2]; 2]), usize::from(board.size / 2));
        for (parity, pieces) in
            (0..2).flat_map(|parity| (0..1 << half).map(move |pieces| (parity, pieces)))
        {
            for column in Bits(pieces as u64).map(usize::from) {
                let (cell, width) =
                    if planes { (2 * column + 1 - parity, 2 * half) } else { (column, half) };
                rows[0][parity][pieces][cell] = 1.0;
                rows[1][parity][pieces][width - 1 - cell] = 1.0;
            }
        }
        Encoding { variant, planes, compact, pairs, numbers, rows }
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
    pub fn observe<S: Spec>(&self, position: &Position, cells: &mut [f32]) {
        let size = usize::from(S::RULES.board.size);
        // Two calls, so that each copies rows of a length that is known at compile time.
        if self.planes {
            self.copy_rows::<S>(position, cells, size)
        } else {
            self.copy_rows::<S>(position, cells, size / 2)
        }
    }

    #[inline(always)]
    fn copy_rows<S: Spec>(&self, position: &Position, cells: &mut [f32], width: usize) {
        let (board, turn) = (S::RULES.board, position.turn() as usize);
        let (size, kings) = (usize::from(board.size), position.kings());
        let sets = [
            position.own() & !kings,
            position.own() & kings,
            position.other() & !kings,
            position.other() & kings,
        ];
        let cells = &mut cells[..4 * size * width];
        for row in 0..size {
            let place = std::hint::select_unpredictable(turn == 0, row, size - 1 - row);
            for (plane, set) in sets.into_iter().enumerate() {
                let pieces = (set & board.rows[row]) >> board.rows[row].trailing_zeros();
                cells[(plane * size + place) * width..][..width]
                    .copy_from_slice(&self.rows[turn][row % 2][pieces as usize % 32][..width]);
            }
        }
    }

    #[inline(always)]
    fn number(&self, turn: Color, from: u8, to: u8) -> u16 {
        self.numbers[turn as usize][usize::from(from % 64)][usize::from(to % 64)]
    }

    /// The bits of the plain move that an action stands for.
    #[inline(always)]
    pub(crate) fn step<S: Spec>(&self, turn: Color, action: u16) -> [u8; 2] {
        let top = S::RULES.board.all.ilog2() as u8;
        self.pairs[usize::from(action)]
            .map(|bit| std::hint::select_unpredictable(turn == Color::White, bit, top - bit))
    }

    /// Gives each legal move its action. One that has none gets a number past the last.
    #[inline(always)]
    pub fn label(&self, position: &Position, moves: &[Move], actions: &mut Actions) {
        self.label_and_mark(position, moves, actions, &mut []);
    }

    /// The same, and sets those actions in a mask of zeros. One loop does both, because the end of
    /// each loop over the moves costs a mispredicted branch.
    #[inline(always)]
    pub(crate) fn label_and_mark(
        &self,
        position: &Position,
        moves: &[Move],
        actions: &mut Actions,
        mask: &mut [u8],
    ) {
        *actions = match moves.len() {
            count @ ..=INLINE => Actions::from_buf_and_len([NONE; INLINE], count),
            count => Actions::from_elem(NONE, count),
        };
        let mut further_victims = 0;
        for (action, mv) in actions.iter_mut().zip(moves) {
            *action = self.number(position.turn(), mv.origin_index(), mv.destination_index());
            further_victims |= mv.captured() & mv.captured().wrapping_sub(1);
            if let Some(cell) = mask.get_mut(usize::from(*action)) {
                *cell = 1;
            }
        }
        if further_victims != 0 {
            self.label_captures(position, moves, actions);
            Encoding::mask(actions, mask);
        }
    }

    #[inline(never)]
    fn label_captures(&self, position: &Position, moves: &[Move], actions: &mut Actions) {
        let ends = |mv: &Move| (mv.origin_index(), mv.destination_index());
        if !self.compact {
            for (action, mv) in actions.iter_mut().zip(moves) {
                if notation::preferred(
                    position,
                    moves.iter().copied().filter(|other| ends(other) == ends(mv)),
                ) != Some(*mv)
                {
                    *action = NONE;
                }
            }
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

    /// Writes every cell of a mask.
    #[inline(always)]
    pub fn mask(actions: &[u16], mask: &mut [u8]) {
        mask.fill(0);
        for &action in actions {
            if let Some(cell) = mask.get_mut(usize::from(action)) {
                *cell = 1;
            }
        }
    }

    /// Why an action cannot be played.
    pub fn refusal(&self, action: i64, legal: &[u16]) -> String {
        let mut legal: Vec<_> = legal.iter().filter(|&&action| action != NONE).collect();
        legal.sort();
        format!("action {action} is not legal; the legal actions are {legal:?}")
    }
}
