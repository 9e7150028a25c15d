//! One game of a file.

use std::fmt::{self, Write};

use damier_core::{Color, Game, Move, Position, Variant, draw::Counters, raw::RawGame, rules};
use smallvec::SmallVec;

use crate::tags;

/// Something wrong with a game, and its line in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The line, from 1.
    pub line: u64,
    /// What is wrong.
    pub message: String,
}

/// A square as it is written, which means nothing without a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    Number(u8),
    /// A file from 0 and a rank from 1.
    Name(u8, u8),
    /// The file alone, as in `ed4`.
    File(u8),
}

/// A move as it is written, and what it turned out to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    pub(crate) spots: SmallVec<[Spot; 5]>,
    pub(crate) takes: bool,
    /// Whether it is a further hop of the capture written before it.
    pub(crate) joined: bool,
    /// The move number before it, or 0.
    pub(crate) number: u32,
    /// Whether `...` follows that number.
    pub(crate) has_ellipsis: bool,
    /// Its line in the file.
    pub line: u64,
    /// The position and the legal move, once the line that it is in has been replayed.
    pub played: Option<(Position, Move)>,
}

impl Written {
    /// A legal move that stands in no file.
    pub fn of(position: Position, mv: Move) -> Written {
        let spots = [mv.from(), mv.to()].map(|square| Spot::Number(square.number()));
        Written { played: Some((position, mv)), ..Written::new(spots[..].into(), mv.is_capture()) }
    }

    /// Whether it goes on with the capture that is written before it.
    pub fn is_further_hop(&self) -> bool {
        self.joined
    }

    pub(crate) fn new(spots: SmallVec<[Spot; 5]>, takes: bool) -> Written {
        Written {
            spots,
            takes,
            joined: false,
            number: 0,
            has_ellipsis: false,
            line: 0,
            played: None,
        }
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sign = None;
        for &spot in &self.spots {
            sign.map_or(Ok(()), |sign| f.write_char(sign))?;
            sign = Some(if self.takes { 'x' } else { '-' });
            match spot {
                Spot::Number(number) => write!(f, "{number}")?,
                Spot::Name(file, rank) => write!(f, "{}{rank}", char::from(b'a' + file))?,
                Spot::File(file) => {
                    f.write_char(char::from(b'a' + file))?;
                    sign = None;
                }
            }
        }
        Ok(())
    }
}

/// A piece of a game's body. Variations are not nested values, so nothing recurses to drop them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A move.
    Move(Written),
    /// `!`, `?!`, `(!?)` and the like.
    Strength(String),
    /// A numeric annotation glyph.
    Nag(u32),
    /// A comment, with any `[%clk …]` in it.
    Comment(String),
    /// A new position in mid-game, and its line.
    Setup(String, u64),
    /// The start of a variation: an alternative to the move before it.
    Open,
    /// Its end.
    Close,
}

/// What a game's `Result` tag says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameResult {
    /// This side won.
    Win(Color),
    /// Nobody won.
    Draw,
}

/// A game as it was read.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Its place in the file, from 1.
    pub number: u64,
    /// The line on which it starts.
    pub line: u64,
    /// The line on which it ends.
    pub last_line: u64,
    /// Its tags, in their order.
    pub tags: Vec<(String, String)>,
    /// Its moves and annotations.
    pub body: Vec<Item>,
    /// The variant that it was replayed in.
    pub variant: Option<Variant>,
    /// Its first position, if that could be read.
    pub start: Option<Position>,
    /// What was tolerated.
    pub warnings: Vec<Note>,
    /// Why it cannot be played through.
    pub error: Option<Note>,
    /// Whether that is because it is of a variant that Damier lacks.
    pub unsupported: bool,
    pub(crate) fen_line: u64,
    /// Whether its `FEN` tag was a line without the tag around it.
    pub(crate) is_bare_fen: bool,
}

/// The most warnings that are kept for one game.
const MAX_WARNINGS: usize = 100;

impl Record {
    /// A game that stands in no file, and has no moves yet.
    pub fn new(start: Position, tags: Vec<(String, String)>) -> Record {
        let variant = Some(start.variant());
        Record { number: 1, tags, variant, start: Some(start), ..Record::default() }
    }

    /// The value of the first tag with this name.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// Who won, if the game has a variant and a standard result.
    pub fn result(&self) -> Option<GameResult> {
        let first = tags::first_mover(self, self.variant?);
        Some(match tags::first_movers_points(self.tag("Result")?)? {
            2 => GameResult::Win(first),
            0 => GameResult::Win(!first),
            _ => GameResult::Draw,
        })
    }

    /// The items that are in no variation.
    pub fn main_items(&self) -> impl Iterator<Item = &Item> {
        let mut depth = 0usize;
        self.body.iter().filter(move |item| {
            match item {
                Item::Open => depth += 1,
                Item::Close => depth = depth.saturating_sub(1),
                _ => return depth == 0,
            }
            false
        })
    }

    /// The moves of the main line, each with its position, as far as they could be played.
    pub fn main_line(&self) -> impl Iterator<Item = (Position, Move)> {
        self.main_items()
            .filter_map(|item| if let Item::Move(written) = item { written.played } else { None })
    }

    /// The first `plies` of the main line as a game.
    pub fn game(&self, plies: usize) -> Option<Game> {
        let mut game = Game::from(self.start?);
        for (position, mv) in self.main_line().take(plies) {
            if *game.position() != position {
                game.set_state(position, Counters::new(rules::of(position.variant()), &position));
            }
            game.play_unchecked(mv);
        }
        Some(game)
    }

    /// Adds a warning, unless the game has it already.
    pub(crate) fn warn(&mut self, line: u64, message: impl Into<String>) {
        let message = message.into();
        if self.warnings.len() < MAX_WARNINGS
            && self.warnings.iter().all(|note| note.message != message)
        {
            self.warnings.push(Note { line, message });
        }
    }

    /// Sets the error, unless there is an earlier one.
    pub(crate) fn fail(&mut self, line: u64, message: impl Into<String>) {
        self.error.get_or_insert(Note { line, message: message.into() });
    }
}
