//! Pieces on a board, not yet checked against the rules.

use crate::{
    Color, FenError, Piece, Position, Square, Variant, layout::Board, position::State, rules,
};

/// The most pieces of one side where kings capture in eight directions; a game starts with 20. Each
/// further piece can double the work of finding the legal captures, which takes seconds at 28.
pub(crate) const MAX_FRISIAN_PIECES: u32 = 24;

/// Any arrangement of pieces, and a side to move. [`Setup::check`] turns it into a [`Position`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub(crate) variant: Variant,
    /// The side to move.
    pub turn: Color,
    pub(crate) white: u64,
    pub(crate) black: u64,
    pub(crate) kings: u64,
}

impl Setup {
    /// An empty board with the variant's first mover to move.
    pub fn empty(variant: Variant) -> Setup {
        Setup { variant, turn: variant.first_mover(), white: 0, black: 0, kings: 0 }
    }

    /// The pieces and the turn of a position.
    #[inline]
    pub fn of(position: &Position) -> Setup {
        Setup {
            variant: position.variant(),
            turn: position.turn(),
            white: position.side(Color::White),
            black: position.side(Color::Black),
            kings: position.kings,
        }
    }

    pub(crate) fn board(&self) -> &'static Board {
        rules::of(self.variant).board
    }

    /// The piece on a square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let bit = self.board().bit(square);
        let color = if self.white & bit != 0 { Color::White } else { Color::Black };
        ((self.white | self.black) & bit != 0)
            .then_some(Piece { color, king: self.kings & bit != 0 })
    }

    /// Puts a piece on a square, or empties it.
    pub fn set(&mut self, square: Square, piece: Option<Piece>) {
        let bit = self.board().bit(square);
        let bit_if = |wanted: bool| if wanted { bit } else { 0 };
        self.white = self.white & !bit | bit_if(piece.is_some_and(|p| p.color == Color::White));
        self.black = self.black & !bit | bit_if(piece.is_some_and(|p| p.color == Color::Black));
        self.kings = self.kings & !bit | bit_if(piece.is_some_and(|p| p.king));
    }

    fn men_on_crowning_row(&self) -> u64 {
        let board = self.board();
        let white = self.white & board.crowning_row(Color::White);
        (white | self.black & board.crowning_row(Color::Black)) & !self.kings
    }

    /// Crowns every man that stands on its crowning row.
    pub fn crown(&mut self) {
        self.kings |= self.men_on_crowning_row();
    }

    /// The position, unless a man stands on its crowning row, or a Frisian side has over 24 pieces.
    #[inline]
    pub fn check(&self) -> Result<Position, FenError> {
        let position = self.check_men()?;
        if rules::of(self.variant).straight_captures {
            for color in [Color::White, Color::Black] {
                if position.side(color).count_ones() > MAX_FRISIAN_PIECES {
                    return Err(FenError::TooManyPieces(color));
                }
            }
        }
        Ok(position)
    }

    /// The position, unless a man stands on its crowning row.
    #[inline]
    pub(crate) fn check_men(&self) -> Result<Position, FenError> {
        match self.board().squares_of(self.men_on_crowning_row()).next() {
            Some(square) => Err(FenError::ManOnCrowningRow(square)),
            None => Ok(self.position()),
        }
    }

    /// The position, for a setup that is known to have no man on its crowning row.
    #[inline]
    pub(crate) fn position(&self) -> Position {
        let (own, other) = match self.turn {
            Color::White => (self.white, self.black),
            Color::Black => (self.black, self.white),
        };
        Position { own, other, kings: self.kings, state: State::new(self.variant, self.turn) }
    }
}
