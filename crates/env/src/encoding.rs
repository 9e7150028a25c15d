//! Positions as arrays and moves as numbers, both as the mover sees them: for Black the board is
//! turned, so that the last square counts as the first.
//!
//! A compact action is a pair of squares on a line along which a piece of the variant can step or
//! jump once, numbered in ascending order. A multiple capture takes the pair of its first jump.
//! Where captures would share a pair, each further one takes the next number that is free.

use std::{mem::MaybeUninit, ops::Range};

use damier_core::{
    Color, Game, Move, Position, Variant,
    geometry::{Bitboard, Bits, Board, DIRECTIONS, Grid, MAX_BITS, Numbering},
    movegen::short,
    notation,
    raw::{RawMove, RawPosition},
    rules::{self, Goal, Rules, Spec},
    with_bits,
};
use smallvec::SmallVec;

use crate::observation::{DrawCounts, Observer};

/// The action of each legal move, in the order generated.
pub type Actions = SmallVec<[u16; INLINE]>;

/// An action for each bit index, and a filler for "no bit".
pub(crate) type ActionTable = [u16; MAX_BITS + 1];

const INLINE: usize = 24;

const NONE: u16 = u16::MAX;

/// The choices of an [`Encoding`].
#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// An observation has a cell for every square of the board, light ones too.
    pub planes: bool,
    /// An action is `from * squares + to`, and not compact.
    pub from_to: bool,
    /// An observation also shows the draw counts and the Frisian counts.
    pub counts: bool,
}

/// How one variant is turned into numbers.
pub struct Encoding {
    variant: Variant,
    compact: bool,
    /// Each action's two bits, for White.
    pairs: Vec<[u8; 2]>,
    /// By turn and the two bits.
    numbers: Box<[[[u16; MAX_BITS]; MAX_BITS]; 2]>,
    /// By turn, step or jump, and the mover's diagonal.
    short: Box<[[[ActionTable; 4]; 2]; 2]>,
    observer: Observer,
}

/// The directions in which a king steps, and those in which it captures.
fn directions(rules: &Rules) -> [Range<usize>; 2] {
    match rules.board.grid {
        Grid::Diagonal if rules.straight_captures => [0..4, 0..DIRECTIONS],
        Grid::Diagonal => [0..4, 0..4],
        Grid::Orthogonal => [4..DIRECTIONS, 4..DIRECTIONS],
    }
}

/// The squares that one step or one jump from a bit can reach on an open board.
fn reach(rules: &Rules, from: u8) -> u128 {
    let (board, [steps, jumps]) = (rules.board, directions(rules));
    let (all, has_kings) = (board.all::<u128>(), rules.goal != Goal::Crown);
    jumps.fold(0, |reach, direction| {
        let near = board.step(u128::bit(from), direction) & all;
        let line = if rules.flying_kings() && has_kings {
            u128::slide(board, from, direction, all).0
        } else {
            near | board.step(near, direction) & all
        };
        reach | if steps.contains(&direction) { line } else { line & !near }
    })
}

impl Encoding {
    /// That of a variant.
    pub fn new(variant: Variant, layout: Layout) -> Encoding {
        let compact = !layout.from_to;
        let rules = rules::of(variant);
        let board = rules.board;
        let by_number = |set: u128| board.squares_of(set).map(|square| board.index(square));
        let targets = |from| if compact { reach(rules, from) } else { board.all() };
        let pairs: Vec<_> = by_number(board.all())
            .flat_map(|from| by_number(targets(from)).map(move |to| [from, to]))
            .collect();
        let mut encoding = Encoding {
            variant,
            compact,
            numbers: Box::new([[[NONE; MAX_BITS]; MAX_BITS]; 2]),
            short: Box::new([[[[pairs.len() as u16; MAX_BITS + 1]; 4]; 2]; 2]),
            observer: Observer::new(board, layout.planes, layout.counts),
            pairs,
        };
        for turn in [Color::White, Color::Black] {
            encoding.number_pairs(board, turn);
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

    /// The variant.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The number of actions.
    pub fn actions(&self) -> usize {
        self.pairs.len()
    }

    /// The shape of one observation.
    pub fn shape(&self) -> Vec<usize> {
        self.observer.shape(rules::of(self.variant).board)
    }

    /// The numbers in one observation.
    #[inline(always)]
    pub fn cells(&self) -> usize {
        self.observer.cells()
    }

    /// Writes every cell of an observation. `counts` is called only if they are shown.
    #[inline(always)]
    pub fn observe(
        &self,
        position: &Position,
        counts: impl FnOnce() -> DrawCounts,
        cells: &mut [MaybeUninit<f32>],
    ) {
        self.observe_on(rules::of(self.variant).board, position, counts, cells);
    }

    /// The same, for callers that know the variant's board at compile time.
    #[inline(always)]
    pub(crate) fn observe_on(
        &self,
        board: &Board,
        position: &Position,
        counts: impl FnOnce() -> DrawCounts,
        cells: &mut [MaybeUninit<f32>],
    ) {
        self.observer.write(board, position, cells);
        if self.observer.has_counts {
            self.observer.write_counts(position, counts(), cells);
        }
    }

    /// A game's draw counts if observations show them, and else zeros.
    #[inline(always)]
    pub(crate) fn counts(&self, game: &Game) -> DrawCounts {
        if self.observer.has_counts { DrawCounts::of(game) } else { DrawCounts::default() }
    }

    /// The legal moves of a position that have an action, each after it.
    pub fn labelled(&self, position: &Position) -> impl Iterator<Item = (u16, Move)> + use<> {
        let (moves, mut actions, count) = (position.legal_moves(), Actions::new(), self.actions());
        self.label(position, &moves, &mut actions);
        let labelled = actions.into_iter().enumerate().map(move |(at, action)| (action, moves[at]));
        labelled.filter(move |&(action, _)| usize::from(action) < count)
    }

    #[inline(always)]
    pub(crate) fn number(&self, turn: Color, from: u8, to: u8) -> u16 {
        self.numbers[turn as usize][usize::from(from)][usize::from(to)]
    }

    /// The actions of short moves, by the mover's diagonal and the origin. For "no bit" it is the
    /// number after the last action.
    #[inline(always)]
    pub(crate) fn short_actions(&self, turn: Color, jumps: bool) -> &[ActionTable; 4] {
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
            further_victims |= mv.captured::<u128>().without_first();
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
        with_bits!(rules::of(self.variant).board, B => self.share_out::<B>(position, moves, actions));
    }

    /// Gives each move a compact action of its own, in an order that goes by the numbers of the
    /// squares as the mover sees them.
    fn share_out<B: Bitboard>(&self, position: &Position, moves: &[Move], actions: &mut Actions) {
        let board = rules::of(self.variant).board;
        let seen = |set: B| {
            let set = if position.turn() == Color::White { set } else { board.turned(set) };
            if board.numbering == Numbering::Usual { set } else { B::narrowed(board.pack(set)) }
        };
        let mut order: SmallVec<[usize; 8]> = (0..moves.len()).collect();
        order.sort_unstable_by_key(|&index| {
            let mv = moves[index];
            (
                mv.captured::<B>().count(),
                [B::bit(mv.origin_index()), B::bit(mv.destination_index()), mv.captured()]
                    .map(seen),
                mv.crowns(),
            )
        });
        let mut taken: SmallVec<[bool; 1024]> = SmallVec::from_elem(false, self.actions());
        for index in order {
            let preferred = usize::from(if moves[index].captured::<B>().count() > 1 {
                self.first_jump(position, moves[index])
            } else {
                actions[index]
            });
            let free = (preferred..self.actions())
                .chain(0..preferred.min(self.actions()))
                .find(|&action| !taken[action]);
            actions[index] =
                free.inspect(|&action| taken[action] = true).map_or(NONE, |action| action as u16);
        }
    }

    /// The lowest action that jumps from a capture's origin over one of its victims.
    fn first_jump(&self, position: &Position, mv: Move) -> u16 {
        let (rules, from) = (rules::of(self.variant), mv.origin_index());
        let (board, [_, directions]) = (rules.board, directions(rules));
        with_bits!(board, B => {
            let sets = position.bitboards::<B>();
            let empty = board.all::<B>() & !(sets.own | sets.other);
            let mut lowest = NONE;
            for direction in directions {
                let victim = B::slide(board, from, direction, empty).1 & mv.captured::<B>();
                if let Some(to) = Bits(board.step(victim, direction) & empty).next() {
                    lowest = lowest.min(self.number(position.turn(), from, to));
                }
            }
            if lowest == NONE { 0 } else { lowest }
        })
    }
}
