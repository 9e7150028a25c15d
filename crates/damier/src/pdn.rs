//! Game files in Portable Draughts Notation.
//!
//! ```
//! use damier::{Variant, pdn};
//!
//! let file = r#"[White "Ann"] [GameType "20"] 1. 32-28 19-23 2. 28x19 14x23 *"#;
//! for record in pdn::read(file.as_bytes()) {
//!     let record = record?;
//!     assert_eq!(record.tag("White"), Some("Ann"));
//!     assert_eq!(record.game.position().variant(), Variant::International);
//!     assert!(pdn::write(&record.game, &[("Event", "Club night")]).contains("2. 28x19 14x23"));
//! }
//! # Ok::<(), pdn::Error>(())
//! ```

use std::io::{self, Read};

use damier_pdn::{GameResult, Options, Reader};

use crate::{Color, Game};

/// A game of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// Its tags, in their order.
    pub tags: Vec<(String, String)>,
    /// Its main line.
    pub game: Game,
    /// Who won by its `Result` tag; `None` for a draw too.
    pub winner: Option<Color>,
}

impl Record {
    /// The value of the first tag with this name.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

/// Why a game could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read any further.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// This game cannot be played through. The next one may be good.
    #[error("line {line}: {message}")]
    Game {
        /// The line in the file, from 1.
        line: u64,
        /// What is wrong.
        message: String,
    },
}

/// The games of a file, one at a time. Its encoding is detected, and so is the variant of a game
/// that has no `GameType` tag.
pub fn read(file: impl Read) -> impl Iterator<Item = Result<Record, Error>> {
    Reader::new(file, Options::default()).map(|record| {
        let record = record?;
        let winner = match record.result() {
            Some(GameResult::Win(color)) => Some(color),
            Some(GameResult::Draw) | None => None,
        };
        match (record.game(usize::MAX), record.error) {
            (_, Some(note)) => Err(Error::Game { line: note.line, message: note.message }),
            (Some(game), None) => Ok(Record { tags: record.tags, game, winner }),
            (None, None) => Err(Error::Game { line: record.line, message: "no position".into() }),
        }
    })
}

/// A game as text: these tags, then those of its result and its set-up, then its moves.
pub fn write(game: &Game, tags: &[(&str, &str)]) -> String {
    let mut text = String::new();
    damier_pdn::write_game(&mut text, tags, game, game.outcome());
    text
}
