//! Positions, which hold all that decides the legal moves, and those moves.

mod move_list;
pub mod movegen;
mod moves;
pub mod perft;
pub mod route;
mod setup;

pub(crate) use self::moves::order;
pub use self::{move_list::MoveList, moves::Move, setup::Setup};
use crate::{
    geometry::{Bitboard, Color, Piece, Square},
    rules::{self, Rules, Variant},
};

/// Plain moves in a row that one king may make under the Frisian limit.
pub const KING_RUN_LIMIT: u8 = 3;

/// One side's run of plain moves with the same king: its length, above six bits for its square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct KingRun(pub(crate) u8);

impl KingRun {
    #[inline(always)]
    pub(crate) fn king(self) -> u64 {
        1 << (self.0 % 64)
    }

    #[inline(always)]
    pub(crate) fn length(self) -> u8 {
        self.0 / 64
    }

    #[inline(always)]
    fn extended(self, mv: Move) -> KingRun {
        let before = if self.king() == 1 << mv.origin() { self.length() } else { 0 };
        KingRun((before + 1).min(KING_RUN_LIMIT) * 64 + mv.destination())
    }

    /// The king that may make no further plain move, or 0.
    #[inline(always)]
    pub(crate) fn spent_king(self) -> u64 {
        if self.length() == KING_RUN_LIMIT { self.king() } else { 0 }
    }
}

/// The pieces and the side to move, always valid for its variant. It knows no history, and so no
/// draws: see [`Game`](crate::Game).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    /// These three hold the first 64 bits of each set; [`Position::sets`] gives all.
    pub(crate) own: u64,
    pub(crate) other: u64,
    pub(crate) kings: u64,
    pub(crate) state: State,
}

/// The pieces of a position, on a board whose sets are of type `B`.
#[derive(Clone, Copy, Debug)]
pub struct Sets<B> {
    /// Those of the side to move.
    pub own: B,
    /// Those of the side that waits.
    pub other: B,
    /// The kings of both.
    pub kings: B,
}

/// One byte each: the side to move, the variant, and the king runs of the side to move and of the
/// other. On a wide board, the last 16 bits of each set follow the variant instead, so that a
/// position is no larger for it. As one word it is passed on from move to move by a single store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct State(pub(crate) u64);

impl State {
    #[inline(always)]
    pub(crate) fn new(variant: Variant, turn: Color) -> State {
        State(turn as u64 | (variant as u64) << 8)
    }

    #[inline(always)]
    pub(crate) fn king_runs(self) -> [KingRun; 2] {
        [KingRun((self.0 >> 16) as u8), KingRun((self.0 >> 24) as u8)]
    }

    #[inline(always)]
    pub(crate) fn with_king_runs(self, [mover, waiting]: [KingRun; 2]) -> State {
        State(self.0 & 0xffff | u64::from(mover.0) << 16 | u64::from(waiting.0) << 24)
    }
}

impl Position {
    /// The starting position.
    pub fn new(variant: Variant) -> Position {
        let Rules { board, start_rows, .. } = rules::of(variant);
        let black = start_rows.clone().fold(0, |all, row| all | board.row::<u128>(row));
        Setup { black, white: board.turned(black), ..Setup::empty(variant) }.position()
    }

    /// The variant.
    #[inline(always)]
    pub fn variant(&self) -> Variant {
        Variant::ALL[usize::from((self.state.0 >> 8) as u8)]
    }

    /// The side to move.
    #[inline(always)]
    pub fn turn(&self) -> Color {
        if self.state.0 & 1 == 0 { Color::White } else { Color::Black }
    }

    /// The piece on a square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let board = rules::of(self.variant()).board;
        with_bits!(board, B => {
            let (Sets { own, other, kings }, bit) = (self.sets::<B>(), board.bit::<B>(square));
            let color = if own & bit != 0 { self.turn() } else { !self.turn() };
            ((own | other) & bit != 0).then_some(Piece { color, king: kings & bit != 0 })
        })
    }

    /// The legal moves, in no promised order. There are none once a side has won.
    #[inline]
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::default();
        movegen::generate_any(self, &mut moves);
        moves
    }

    /// Plays a move taken from [`Position::legal_moves`]. Any other leaves nonsense on the board.
    #[inline]
    pub fn play_unchecked(&mut self, mv: Move) {
        *self = self.after(rules::of(self.variant()), mv);
    }

    /// The origin and each landing square of a legal move.
    pub fn route(&self, mv: Move) -> Vec<Square> {
        route::of(self, mv).squares.to_vec()
    }

    /// `B` must be the type of the variant's board.
    #[inline(always)]
    pub(crate) fn sets<B: Bitboard>(&self) -> Sets<B> {
        debug_assert_eq!(B::BITS > 64, rules::of(self.variant()).board.is_wide());
        let set = |low, place: u32| B::from_parts(low, (self.state.0 >> place) as u16);
        Sets { own: set(self.own, 16), other: set(self.other, 32), kings: set(self.kings, 48) }
    }

    /// The position with these pieces. On a wide board they take the place of the state's rest.
    #[inline(always)]
    pub(crate) fn from_sets<B: Bitboard>(sets: Sets<B>, mut state: State) -> Position {
        let (own, other, kings) = (sets.own.parts(), sets.other.parts(), sets.kings.parts());
        if B::BITS > 64 {
            let high = u64::from(own.1) | u64::from(other.1) << 16 | u64::from(kings.1) << 32;
            state.0 = state.0 & 0xffff | high << 16;
        }
        Position { own: own.0, other: other.0, kings: kings.0, state }
    }

    #[inline(always)]
    pub(crate) fn empty<B: Bitboard>(&self, rules: &Rules) -> B {
        let Sets { own, other, .. } = self.sets::<B>();
        rules.board.all::<B>() & !(own | other)
    }

    #[inline(always)]
    pub(crate) fn after(&self, rules: &Rules, mv: Move) -> Position {
        // Most of a game passes without kings, and their upkeep is half the work of a move.
        with_bits!(rules.board, B => self.moved::<B>(rules, mv, mv.crowns_or(self.sets::<B>().kings.any())))
    }

    /// The position after a move, with the kings as they were unless `has_kings`.
    #[inline(always)]
    pub(crate) fn moved<B: Bitboard>(&self, rules: &Rules, mv: Move, has_kings: bool) -> Position {
        let Sets { own, other, kings } = self.sets::<B>();
        let (from, to, captured) = (B::bit(mv.origin()), B::bit(mv.destination()), mv.taken::<B>());
        let was_king = (kings & from).any();
        let mut sets = Sets { own: other ^ captured, other: own ^ from ^ to, kings };
        if has_kings {
            sets.kings = kings & !(from | captured) | to.only_if(was_king | mv.crowns());
        }
        let mut next = Position::from_sets(sets, State(self.state.0 ^ 1));
        if rules.king_move_limit {
            let [mover, waiting] = self.state.king_runs();
            let extends = was_king && !mv.is_capture() && self.own & !self.kings != 0;
            let stands = next.own & waiting.king() != 0 && next.own & !next.kings != 0;
            next.state = next.state.with_king_runs([
                if stands { waiting } else { KingRun(0) },
                if extends { mover.extended(mv) } else { KingRun(0) },
            ]);
        }
        next
    }

    /// Whether a position can come back after a move: it is no capture, and no man's step forward.
    #[inline(always)]
    pub(crate) fn is_reversible(&self, rules: &Rules, mv: Move) -> bool {
        let by_king = with_bits!(rules.board, B => self.sets::<B>().kings.has(mv.origin()));
        let sideways = rules.men_step_sideways() & (mv.origin().abs_diff(mv.destination()) == 1);
        !mv.is_capture() & (by_king | sideways)
    }
}
