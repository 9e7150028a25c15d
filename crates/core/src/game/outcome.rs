//! How a game ended.

use std::fmt;

use crate::{
    geometry::Color,
    rules::{self, DeadEnding, Variant},
};

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The side to move has no piece, or none that can move.
    NoMoves,
    /// A man was crowned, in breakthrough.
    Promotion,
    /// The loser resigned.
    Resignation,
    /// The loser ran out of time.
    Time,
    /// The loser gave no legal move.
    IllegalMove,
    /// The loser's program failed.
    Crash,
    /// The loser left the game.
    Abandoned,
    /// A position stood for the third time, or as often as the variant asks.
    Repetition,
    /// One of the variant's counts of plies ran out.
    MoveLimit,
    /// One king stands against one; in Turkish draughts, one piece.
    InsufficientMaterial,
    /// The referee's limit on the length of a game was reached.
    MaxPlies,
    /// The referee has ended a game whose result was clear.
    Adjudication,
    /// The game could not be played out, and counts for nobody.
    Void,
    /// Both players have agreed to a draw.
    Agreement,
}

impl Reason {
    /// Every reason.
    pub const ALL: &'static [Reason] = &[
        Reason::NoMoves,
        Reason::Promotion,
        Reason::Resignation,
        Reason::Time,
        Reason::IllegalMove,
        Reason::Crash,
        Reason::Abandoned,
        Reason::Repetition,
        Reason::MoveLimit,
        Reason::InsufficientMaterial,
        Reason::MaxPlies,
        Reason::Adjudication,
        Reason::Void,
        Reason::Agreement,
    ];

    /// The name used in JSON and PDN, such as `no-moves`.
    pub fn name(self) -> &'static str {
        match self {
            Reason::NoMoves => "no-moves",
            Reason::Promotion => "promotion",
            Reason::Resignation => "resignation",
            Reason::Time => "time",
            Reason::IllegalMove => "illegal-move",
            Reason::Crash => "crash",
            Reason::Abandoned => "abandoned",
            Reason::Repetition => "repetition",
            Reason::MoveLimit => "move-limit",
            Reason::InsufficientMaterial => "insufficient-material",
            Reason::MaxPlies => "max-plies",
            Reason::Adjudication => "adjudication",
            Reason::Void => "void",
            Reason::Agreement => "agreement",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The result of a game, with its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    winner: Option<Color>,
    reason: Reason,
    /// The side that the reason is about.
    subject: Color,
    wording: Wording,
}

/// What a variant's rule for a draw says, where that is not what most say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Wording {
    Usual,
    Occurrences(u8),
    AnyPiece,
}

impl Outcome {
    /// A game that `loser` lost.
    pub fn loss(loser: Color, reason: Reason) -> Outcome {
        Outcome { winner: Some(!loser), reason, subject: loser, wording: Wording::Usual }
    }

    /// A drawn game.
    pub fn draw(reason: Reason) -> Outcome {
        Outcome { winner: None, reason, subject: Color::White, wording: Wording::Usual }
    }

    /// A drawn game, whose sentence states the rule as this variant has it.
    pub fn draw_in(variant: Variant, reason: Reason) -> Outcome {
        let rules = rules::of(variant);
        let wording = match (reason, rules.repetition, rules.dead_ending) {
            (Reason::Repetition, Some(times), _) if times != 3 => Wording::Occurrences(times),
            (Reason::InsufficientMaterial, _, DeadEnding::AlsoWithMen) => Wording::AnyPiece,
            _ => Wording::Usual,
        };
        Outcome { wording, ..Outcome::draw(reason) }
    }

    pub(crate) fn win(winner: Color, reason: Reason) -> Outcome {
        Outcome { winner: Some(winner), reason, subject: winner, wording: Wording::Usual }
    }

    /// The side that won; `None` in a draw, and in a void game.
    pub fn winner(self) -> Option<Color> {
        self.winner
    }

    /// Why the game ended.
    pub fn reason(self) -> Reason {
        self.reason
    }
}

/// A sentence such as `Black wins: White has no moves`.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.winner {
            Some(winner) => write!(f, "{winner} wins: {} ", self.subject)?,
            None if self.reason == Reason::Void => f.write_str("No result: ")?,
            None => f.write_str("Draw: ")?,
        }
        f.write_str(match self.reason {
            Reason::NoMoves => "has no moves",
            Reason::Promotion => "crowned a man",
            Reason::Resignation => "resigned",
            Reason::Time => "ran out of time",
            Reason::IllegalMove => "gave no legal move",
            Reason::Crash => "crashed",
            Reason::Abandoned => "left the game",
            Reason::Repetition => match self.wording {
                Wording::Occurrences(4) => "the same position stood four times",
                Wording::Occurrences(times) => {
                    return write!(f, "the same position stood {times} times");
                }
                _ => "the same position stood three times",
            },
            Reason::InsufficientMaterial if self.wording == Wording::AnyPiece => {
                "one piece against one"
            }
            Reason::MoveLimit => "the move limit ran out",
            Reason::InsufficientMaterial => "one king against one",
            Reason::MaxPlies => "the game reached the referee's limit of plies",
            Reason::Adjudication if self.winner.is_some() => "is lost, by adjudication",
            Reason::Adjudication => "by adjudication",
            Reason::Void => "the game is void",
            Reason::Agreement => "by agreement",
        })
    }
}
