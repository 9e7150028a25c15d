//! Boards: their squares, how these are numbered, and where they lie in a set of bits.

mod bitboard;
mod board;
mod piece;
mod square;

pub use self::{
    bitboard::{Bitboard, Bits},
    board::*,
    piece::{Color, ColorError, Piece},
    square::Square,
};

/// Evaluates an expression with a type bound to the [`Bitboard`] of a run-time board:
/// `with_bits!(board, B => count::<B>(position))`.
#[macro_export]
macro_rules! with_bits {
    ($board:expr, $bits:ident => $body:expr) => {
        if $board.is_wide() {
            type $bits = u128;
            $body
        } else {
            type $bits = u64;
            $body
        }
    };
}
