//! All that decides the legal moves.

use std::fmt;

use crate::{
    Color, FenError, Move, MoveError, MoveList, Piece, Setup, Square, Variant, fen, movegen,
    notation::{self, Style},
    route,
    rules::{self, Rules},
};

/// Plain moves in a row that one king may make under the Frisian limit.
const KING_RUN_LIMIT: u8 = 3;

/// One side's run of plain moves with the same king: its length, above six bits for its square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct KingRun(pub(crate) u8);

impl KingRun {
    #[inline(always)]
    fn king(self) -> u64 {
        1 << (self.0 % 64)
    }

    #[inline(always)]
    fn length(self) -> u8 {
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
    pub(crate) own: u64,
    pub(crate) other: u64,
    pub(crate) kings: u64,
    pub(crate) state: State,
}

/// One byte each: the side to move, the variant, and the king runs of the side to move and of the
/// other. As one word it is passed on from move to move by a single store.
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
        let rules = rules::of(variant);
        let black = rules.board.rows[..rules.start_rows].iter().fold(0, |all, row| all | row);
        Setup { black, white: rules.board.turned(black), ..Setup::empty(variant) }.position()
    }

    /// Reads a FEN such as `W:W21-32:B1-11,K12`, bare or as a PDN tag.
    pub fn from_fen(variant: Variant, text: &str) -> Result<Position, FenError> {
        fen::read(variant, text)?.check()
    }

    /// The FEN, with every square listed in ascending order.
    pub fn fen(&self) -> String {
        let mut text = String::with_capacity(128);
        fen::write(&mut text, &Setup::of(self));
        text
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
        Setup::of(self).piece_at(square)
    }

    /// The legal moves, in no promised order. There are none once a side has won.
    #[inline]
    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::default();
        movegen::generate_any(self, &mut moves);
        moves
    }

    /// Plays a move if it is legal, and otherwise says why it is not.
    pub fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        notation::check(self, mv)?;
        self.play_unchecked(mv);
        Ok(())
    }

    /// Plays a move taken from [`Position::legal_moves`]. Any other leaves nonsense on the board.
    #[inline]
    pub fn play_unchecked(&mut self, mv: Move) {
        *self = self.after(rules::of(self.variant()), mv);
    }

    /// Reads a legal move: `11-15`, `15x22`, `15x24x31` or `c3-d4`.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        notation::parse(self, text)
    }

    /// Writes a legal move as is usual in the variant, with its route if its ends are ambiguous.
    pub fn notation(&self, mv: Move) -> String {
        let mut text = String::new();
        notation::write(&mut text, self, mv, Style::usual(self.variant()));
        text
    }

    /// The origin and each landing square of a legal move.
    pub fn route(&self, mv: Move) -> Vec<Square> {
        route::of(self, mv).squares.to_vec()
    }

    #[inline(always)]
    pub(crate) fn side(&self, color: Color) -> u64 {
        if color == self.turn() { self.own } else { self.other }
    }

    #[inline(always)]
    pub(crate) fn empty(&self, rules: &Rules) -> u64 {
        rules.board.all & !(self.own | self.other)
    }

    #[inline(always)]
    pub(crate) fn after(&self, rules: &Rules, mv: Move) -> Position {
        // Most of a game passes without kings, and their upkeep is half the work of a move.
        self.moved(rules, mv, self.kings != 0 || mv.crowns())
    }

    /// The position after a move, with the kings as they were unless `has_kings`.
    #[inline(always)]
    pub(crate) fn moved(&self, rules: &Rules, mv: Move, has_kings: bool) -> Position {
        let (from, to) = (1u64 << (mv.origin() % 64), 1u64 << (mv.destination() % 64));
        let was_king = self.kings & from != 0;
        let mut next = Position {
            own: self.other ^ mv.captured,
            other: self.own ^ from ^ to,
            state: State(self.state.0 ^ 1),
            ..*self
        };
        if has_kings {
            let king = movegen::hop::only_if(was_king | mv.crowns(), to);
            next.kings = self.kings & !(from | mv.captured) | king;
        }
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
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.fen())
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self}", self.variant())
    }
}
