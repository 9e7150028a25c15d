//! DamExchange (DXP), version 01: the protocol of computer draughts tournaments.

use std::{fmt, str::FromStr};

use damier_core::{Color, Move, Position, Variant, text::excerpt};

use crate::{
    action::{ActionError, numbered_move},
    hub,
};

/// The usual TCP port.
pub const PORT: u16 = 27531;
/// The byte after each message.
pub const END: u8 = 0;
/// The most minutes, and the most moves, that a request can name.
pub const MAX_COUNT: u16 = 999;

const VERSION: &str = "01";
const NAME_WIDTH: usize = 32;
const MAX_CHAT: usize = 126;
const SQUARES: u8 = 50;

/// A variant that the protocol cannot carry.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "DamExchange has only the 10x10 board, which {0} is not played on; try --variant international"
)]
pub struct OtherBoard(Variant);

/// Fails unless the variant has the board of international draughts.
pub fn check_board(variant: Variant) -> Result<(), OtherBoard> {
    let fits = (variant.size(), variant.square_count()) == (10, SQUARES);
    if fits { Ok(()) } else { Err(OtherBoard(variant)) }
}

/// The initiator's request for a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The initiator's name.
    pub name: String,
    /// The side of the follower, to whom it is sent.
    pub follower: Color,
    /// The time of each side.
    pub minutes: u16,
    /// The moves of each side in that time; 0 for no limit.
    pub moves: u16,
    /// The side to move and a letter for each square, unless it is the normal start.
    pub start: Option<String>,
}

impl Request {
    /// [`Request::start`] for a position.
    pub fn start_of(position: &Position) -> Option<String> {
        let letters = hub::write_position(position);
        let is_normal = letters == hub::write_position(&Position::new(Variant::International));
        (!is_normal).then(|| letters.replace('b', "z").replace('B', "Z"))
    }

    /// The first position, if it can stand on the board. The protocol names no variant.
    pub fn position(&self, variant: Variant) -> Option<Position> {
        let Some(letters) = &self.start else { return Some(Position::new(variant)) };
        hub::read_position(variant, &letters.replace('z', "b").replace('Z', "B"))
    }
}

/// The follower's answer to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The game begins.
    Accepted,
    /// It speaks another version.
    WrongVersion,
    /// It would play another game.
    NotThisGame,
    /// It plays none.
    NoGame,
}

/// What the sender says of a game that it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Nothing, as in an acknowledgement.
    None,
    /// It has lost.
    Loss,
    /// Nobody has won.
    Draw,
    /// It has won.
    Win,
}

impl Claim {
    /// What one side says of a game with this winner.
    pub fn of(own: Color, winner: Option<Color>) -> Claim {
        winner.map_or(Claim::Draw, |winner| if winner == own { Claim::Win } else { Claim::Loss })
    }
}

/// The answer to a request to take moves back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TakenBack {
    /// They are taken back.
    Done,
    /// The sender never does that.
    Unsupported,
    /// Not this time.
    Declined,
}

/// A move by the numbers of its squares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumberedMove {
    seconds: u16,
    from: u8,
    to: u8,
    captures: Vec<u8>,
}

impl NumberedMove {
    /// A move that has taken so many seconds.
    pub fn new(mv: Move, seconds: u64) -> NumberedMove {
        NumberedMove {
            seconds: seconds.min(9999) as u16,
            from: mv.from().number(),
            to: mv.to().number(),
            captures: mv.captures().map(|square| square.number()).collect(),
        }
    }

    /// The legal move that takes just these squares.
    pub fn resolve(&self, position: &Position) -> Result<Move, ActionError> {
        numbered_move(position, self.from, self.to, Some(&self.captures))
    }
}

/// One message. It is printed and parsed without its [`END`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    /// `GAMEREQ`.
    Request(Request),
    /// `GAMEACC`, with the follower's name.
    Answer(String, Answer),
    /// `MOVE`.
    Move(NumberedMove),
    /// `GAMEEND`.
    End {
        /// The sender's view of the result.
        claim: Claim,
        /// Whether it wants no more games.
        stop: bool,
    },
    /// `CHAT`.
    Chat(String),
    /// `BACKREQ`: the move number, from 1, and the side that is to move again.
    TakeBack(u16, Color),
    /// `BACKACC`.
    TakenBack(TakenBack),
}

/// Text that is no message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// A request of another version.
    #[error("asked for version '{0}' of DamExchange, not {VERSION}")]
    Version(String),
    /// Anything else.
    #[error("sent '{0}', which is no DamExchange message")]
    Unreadable(String),
}

/// The fields that are left to read.
struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    fn text(&mut self, width: usize) -> Option<&'a str> {
        let field;
        (field, self.0) = self.0.split_at_checked(width)?;
        Some(field)
    }

    fn number<T: FromStr>(&mut self, width: usize) -> Option<T> {
        self.text(width).filter(|text| text.bytes().all(|c| c.is_ascii_digit()))?.parse().ok()
    }

    fn code<T: Copy>(&mut self, meanings: &[T]) -> Option<T> {
        meanings.get(self.number::<usize>(1)?).copied()
    }

    fn color(&mut self) -> Option<Color> {
        match self.text(1)? {
            "W" => Some(Color::White),
            "Z" => Some(Color::Black),
            _ => None,
        }
    }

    fn request(&mut self) -> Option<Request> {
        self.text(VERSION.len())?;
        Some(Request {
            name: self.text(NAME_WIDTH)?.trim().into(),
            follower: self.color()?,
            minutes: self.number(3)?,
            moves: self.number(3)?,
            start: match self.text(1)? {
                "A" => None,
                "B" => Some(self.text(1 + usize::from(SQUARES))?.into()),
                _ => return None,
            },
        })
    }

    fn message(&mut self) -> Option<Message> {
        use Answer::*;
        let message = match self.text(1)? {
            "R" => Message::Request(self.request()?),
            "A" => Message::Answer(
                self.text(self.0.len().checked_sub(1)?)?.trim().into(),
                self.code(&[Accepted, WrongVersion, NotThisGame, NoGame])?,
            ),
            "M" => Message::Move(NumberedMove {
                seconds: self.number(4)?,
                from: self.number(2)?,
                to: self.number(2)?,
                captures: (0..self.number::<u8>(2)?)
                    .map(|_| self.number(2))
                    .collect::<Option<_>>()?,
            }),
            "E" => Message::End {
                claim: self.code(&[Claim::None, Claim::Loss, Claim::Draw, Claim::Win])?,
                stop: self.code(&[false, true])?,
            },
            "C" => Message::Chat(self.text(self.0.len())?.into()),
            "B" => Message::TakeBack(self.number(3)?, self.color()?),
            "K" => Message::TakenBack(match self.text(1)? {
                "0" => TakenBack::Done,
                "1" => TakenBack::Unsupported,
                _ => TakenBack::Declined,
            }),
            _ => return None,
        };
        self.0.is_empty().then_some(message)
    }
}

impl FromStr for Message {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Message, ParseError> {
        let version = text.strip_prefix('R').and_then(|rest| Fields(rest).number::<u8>(2));
        match version {
            Some(1) | None => {
                Fields(text).message().ok_or_else(|| ParseError::Unreadable(excerpt(text)))
            }
            Some(other) => Err(ParseError::Version(format!("{other:02}"))),
        }
    }
}

/// The start of a text, in printable ASCII.
fn ascii(text: &str, length: usize) -> String {
    text.chars().take(length).map(|c| if matches!(c, ' '..='~') { c } else { '?' }).collect()
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |color: &Color| if *color == Color::White { 'W' } else { 'Z' };
        let padded = |name: &str| format!("{:NAME_WIDTH$}", ascii(name, NAME_WIDTH));
        match self {
            Message::Request(Request { name, follower, minutes, moves, start }) => {
                write!(f, "R{VERSION}{}{}{minutes:03}{moves:03}", padded(name), letter(follower))?;
                match start {
                    Some(letters) => write!(f, "B{letters}"),
                    None => f.write_str("A"),
                }
            }
            Message::Answer(name, answer) => write!(f, "A{}{}", padded(name), *answer as u8),
            Message::Move(NumberedMove { seconds, from, to, captures }) => {
                write!(f, "M{seconds:04}{from:02}{to:02}{:02}", captures.len())?;
                captures.iter().try_for_each(|square| write!(f, "{square:02}"))
            }
            Message::End { claim, stop } => write!(f, "E{}{}", *claim as u8, u8::from(*stop)),
            Message::Chat(text) => write!(f, "C{}", ascii(text, MAX_CHAT)),
            Message::TakeBack(number, color) => write!(f, "B{number:03}{}", letter(color)),
            Message::TakenBack(answer) => write!(f, "K{}", *answer as u8),
        }
    }
}
