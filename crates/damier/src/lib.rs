//! Draughts and checkers in twenty variants: the rules, an engine, a referee and ratings.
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
//! # Features
//!
//! A library takes this crate with `default-features = false`, which gives it the rules, and adds
//! what it needs:
//!
//! | feature | gives |
//! |---|---|
//! | `pdn` | the module `pdn`, which reads and writes game files |
//! | `engine` | `Engine` |
//! | `referee` | the `Player` trait for your own bot, `Entrant` for any player, and `Referee` for a game |
//! | `tournament` | all of `referee`, `Tournament` and `rate` |
//! | `cli` (the default) | all of these, and the `damier` command with its server |

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "engine")]
mod engine;
#[cfg(feature = "referee")]
mod error;
#[cfg(feature = "pdn")]
pub mod pdn;
#[cfg(feature = "referee")]
mod player;
#[cfg(feature = "tournament")]
mod rate;
#[cfg(feature = "referee")]
mod referee;
#[cfg(feature = "tournament")]
mod tournament;

#[cfg(feature = "engine")]
pub use self::engine::{Analysis, Engine, Limit};
#[cfg(feature = "referee")]
pub use self::{
    error::PlayError,
    player::{Entrant, Player},
    referee::{PlayedGame, Referee},
};
#[cfg(feature = "tournament")]
pub use self::{
    rate::{Rating, RatingLimit, rate},
    tournament::{Format, Results, Standing, Tournament},
};

pub use damier_core::{
    Color, ColorError, FenError, FreeBoard, Game, Illegality, Move, MoveError, MoveList, Outcome,
    Piece, Position, Reason, Square, SquareError, Variant, VariantError, perft::perft,
};
