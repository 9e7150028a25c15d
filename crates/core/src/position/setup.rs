//! Pieces on a board, not yet checked against the rules.

use super::{Position, Sets, State};
use crate::{
    geometry::{Bitboard, Board, Color, Piece, Square},
    rules::{self, Variant},
};

/// Any arrangement of pieces, and a side to move. [`Setup::check`] turns it into a [`Position`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub(crate) variant: Variant,
    /// The side to move.
    pub turn: Color,
    pub(crate) white: u128,
    pub(crate) black: u128,
    pub(crate) kings: u128,
}

impl Setup {
    /// An empty board with the variant's first mover to move.
    pub fn empty(variant: Variant) -> Setup {
        Setup { variant, turn: variant.first_mover(), white: 0, black: 0, kings: 0 }
    }

    /// The pieces and the turn of a position.
    #[inline]
    pub fn of(position: &Position) -> Setup {
        let (variant, turn) = (position.variant(), position.turn());
        let (own, other, kings) = with_bits!(rules::of(variant).board, B => {
            let Sets { own, other, kings } = position.sets::<B>();
            (own.widened(), other.widened(), kings.widened())
        });
        let (white, black) = if turn == Color::White { (own, other) } else { (other, own) };
        Setup { variant, turn, white, black, kings }
    }

    pub(crate) fn board(&self) -> &'static Board {
        rules::of(self.variant).board
    }

    /// The piece on a square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let bit = self.board().bit::<u128>(square);
        let color = if self.white & bit != 0 { Color::White } else { Color::Black };
        ((self.white | self.black) & bit != 0)
            .then_some(Piece { color, king: self.kings & bit != 0 })
    }

    /// Puts a piece on a square, or empties it.
    pub fn set(&mut self, square: Square, piece: Option<Piece>) {
        let bit = self.board().bit::<u128>(square);
        let bit_if = |wanted: bool| if wanted { bit } else { 0 };
        self.white = self.white & !bit | bit_if(piece.is_some_and(|p| p.color == Color::White));
        self.black = self.black & !bit | bit_if(piece.is_some_and(|p| p.color == Color::Black));
        self.kings = self.kings & !bit | bit_if(piece.is_some_and(|p| p.king));
    }

    pub(crate) fn men_on_crowning_row(&self) -> u128 {
        let board = self.board();
        let white = self.white & board.crowning_row::<u128>(Color::White);
        (white | self.black & board.crowning_row::<u128>(Color::Black)) & !self.kings
    }

    /// Crowns every man that stands on its crowning row.
    pub fn crown(&mut self) {
        self.kings |= self.men_on_crowning_row();
    }

    /// The position, for a setup that is known to have no man on its crowning row.
    #[inline]
    pub(crate) fn position(&self) -> Position {
        let (own, other) = match self.turn {
            Color::White => (self.white, self.black),
            Color::Black => (self.black, self.white),
        };
        Position::from_sets(
            Sets { own, other, kings: self.kings },
            State::new(self.variant, self.turn),
        )
    }
}
