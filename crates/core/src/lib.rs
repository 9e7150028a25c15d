//! The rules of draughts: variants, positions, moves, games and their notation.
//!
//! Each module uses only those before it: [`geometry`], [`rules`], `position`, `game`, [`text`], and
//! last the free board and [`raw`]. So the methods that read or write text are in [`text`].
//!
//! This crate is internal to Damier and may change in any release; the `damier` crate re-exports
//! the part that is stable. Whatever shows the bit layout is a free function or sits in the
//! traits of [`raw`], so that it does not travel with the re-exported types.

#[macro_use]
pub mod dispatch;
mod excerpt;
#[macro_use]
pub mod geometry;
#[macro_use]
pub mod rules;

mod free;
mod game;
mod position;
pub mod raw;
pub mod text;

pub use self::{
    free::FreeBoard,
    game::{Game, Outcome, Reason, decided, draw},
    geometry::{Color, ColorError, Piece, Square},
    position::{Move, MoveList, Position, Setup, movegen, perft, route},
    rules::{Variant, VariantError},
    text::{FenError, Illegality, MoveError, SquareError, fen, notation},
};
