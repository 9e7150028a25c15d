//! Squares, positions and moves as text, and the checked ways to play a move, whose errors are text.

pub(crate) mod explain;
pub mod fen;
pub mod notation;
mod square;

use std::fmt;

use self::notation::{Style, check, illegal};
pub use self::{explain::Illegality, fen::FenError, notation::MoveError, square::SquareError};
pub use crate::excerpt::excerpt;
use crate::{
    game::Game,
    position::{Move, Position, Setup},
    rules::Variant,
};

impl Position {
    /// Reads a FEN such as `W:W21-32:B1-11,K12`, bare or as a PDN tag.
    pub fn from_fen(variant: Variant, text: &str) -> Result<Position, FenError> {
        fen::read(variant, text)?.check()
    }

    /// The FEN, with every square listed in ascending order.
    pub fn fen(&self) -> String {
        let mut text = String::with_capacity(128);
        fen::write(&mut text, &Setup::of(self));
        text
    }

    /// Plays a move if it is legal, and otherwise says why it is not.
    pub fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        check(self, mv)?;
        self.play_unchecked(mv);
        Ok(())
    }

    /// Reads a legal move: `11-15`, `15x22`, `15x24x31` or `c3-d4`.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        notation::parse(self, text)
    }

    /// Writes a legal move as is usual in the variant, with its route if its ends are ambiguous.
    pub fn notation(&self, mv: Move) -> String {
        let mut text = String::new();
        notation::write(&mut text, self, mv, Style::usual(self.variant()));
        text
    }
}

impl Game {
    /// Reads a legal move: `11-15`, `15x22`, `15x24x31` or `c3-d4`.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        match self.outcome() {
            Some(_) => Err(illegal(self.position(), text, Illegality::GameOver)),
            None => self.position().parse_move(text),
        }
    }

    /// Plays a move if it is legal, and otherwise says why it is not.
    pub fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        if self.outcome().is_some() {
            return Err(illegal(self.position(), &mv.to_string(), Illegality::GameOver));
        }
        check(self.position(), mv)?;
        self.play_unchecked(mv);
        Ok(())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.fen())
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self}", self.variant())
    }
}
