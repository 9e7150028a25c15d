//! The rules of draughts and checkers, in twenty variants.
//!
//! Play a game and learn how it ended:
//!
//! ```
//! use damier::Game;
//!
//! let mut game = Game::new("checkers".parse()?);
//! game.play(game.parse_move("11-15")?)?;
//! while let Some(&mv) = game.legal_moves().first() {
//!     game.play(mv)?;
//! }
//! println!("{}", game.outcome().unwrap());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Set up a position and look at its moves:
//!
//! ```
//! use damier::{Position, Variant};
//!
//! let position = Position::from_fen(Variant::Russian, "W:Wg5:Bg7,c5,d2")?;
//! for &mv in &position.legal_moves() {
//!     println!("{} takes {}", position.notation(mv), mv.captures().len());
//! }
//! # Ok::<(), damier::FenError>(())
//! ```
//!
//! Count the move tree:
//!
//! ```
//! use damier::{Position, Variant, perft};
//!
//! assert_eq!(perft(&Position::new(Variant::International), 5), 27_117);
//! ```
//!
//! The default feature `cli` builds the `damier` command; a library needs only
//! `default-features = false`.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use damier_core::{
    Color, ColorError, FenError, FreeBoard, Game, Illegality, Move, MoveError, MoveList, Outcome,
    Piece, Position, Reason, Square, SquareError, Variant, VariantError, perft::perft,
};
