//! The rules of draughts: variants, positions, moves, games and their notation.
//!
//! This crate is internal to Damier and may change in any release; the `damier` crate re-exports
//! the part that is stable. Whatever shows the bit layout is a free function or sits in the
//! traits of [`raw`], so that it does not travel with the re-exported types.

#[macro_use]
pub mod rules;

pub mod draw;
mod explain;
pub mod fen;
mod free;
mod game;
pub mod layout;
mod move_list;
pub mod movegen;
mod moves;
pub mod notation;
mod outcome;
pub mod perft;
mod piece;
mod position;
pub mod raw;
pub mod route;
mod setup;
mod square;
pub mod text;
mod variant;

pub use explain::Illegality;
pub use fen::FenError;
pub use free::FreeBoard;
pub use game::{Game, decided};
pub use move_list::MoveList;
pub use moves::Move;
pub use notation::MoveError;
pub use outcome::{Outcome, Reason};
pub use piece::{Color, ColorError, Piece};
pub use position::Position;
pub use setup::Setup;
pub use square::{Square, SquareError};
pub use variant::{Variant, VariantError};
