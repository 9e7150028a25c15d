//! A board for studying positions, without turns or duties.

use crate::{
    geometry::{Piece, Square},
    position::{
        Move, Position, Setup,
        movegen::reach::{reach, steps},
        route,
    },
    rules::Variant,
    text::{
        Illegality, MoveError,
        notation::{self, Style},
    },
};

/// A board on which any piece may move or take at any time, but only as that piece can.
///
/// No capture is compulsory, and a multiple capture may stop after any jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FreeBoard(Setup);

impl FreeBoard {
    /// A board without pieces.
    pub fn empty(variant: Variant) -> FreeBoard {
        FreeBoard(Setup::empty(variant))
    }

    /// The pieces as a position. The side to move is the one that did not move last.
    pub fn position(&self) -> Position {
        self.0.position()
    }

    /// Puts a piece on a square, in place of any other. A man on its crowning row is crowned.
    pub fn put(&mut self, square: Square, piece: Piece) {
        self.0.set(square, Some(piece));
        self.0.crown();
    }

    /// Takes the piece off a square.
    pub fn remove(&mut self, square: Square) -> Option<Piece> {
        let piece = self.0.piece_at(square);
        self.0.set(square, None);
        piece
    }

    /// The position in which the owner of the piece on a square is to move.
    pub fn position_for(&self, square: Square) -> Option<Position> {
        Some(Setup { turn: self.0.piece_at(square)?.color, ..self.0 }.position())
    }

    /// All that the piece on a square can do. Of more than 2000 captures, only the shortest are
    /// listed; the others can be read and played all the same.
    pub fn moves_from(&self, square: Square) -> Vec<Move> {
        let board = self.0.board();
        let moves = |position| reach(&position, board.index(square), board.all());
        self.position_for(square).map(moves).unwrap_or_default()
    }

    /// Reads a move that the piece on its first square can make.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let squares = notation::read_squares(self.0.variant, text)?;
        let refusal = || self.refusal(squares[0], text);
        let position = self.position_for(squares[0]).ok_or_else(refusal)?;
        let board = self.0.board();
        let at = board.index(squares[0]);
        let end = if let [_, to] = squares[..] { board.bit(to) } else { 0 };
        match steps(&position, at, end).next().or_else(|| route::follow(&position, &squares)) {
            Some(mv) => Ok(mv),
            None => notation::choose(&position, &reach(&position, at, end), &squares, text)?
                .ok_or_else(refusal),
        }
    }

    /// Makes a move if the piece can.
    pub fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        let is_possible = |position: &Position| {
            mv.variant() == position.variant()
                && (steps(position, mv.origin(), !0).any(|step| step == mv)
                    || route::exists(position, mv))
        };
        match self.position_for(mv.from()) {
            Some(mut position) if is_possible(&position) => {
                position.play_unchecked(mv);
                *self = position.into();
                Ok(())
            }
            _ => Err(self.refusal(mv.from(), &mv.to_string())),
        }
    }

    fn refusal(&self, from: Square, text: &str) -> MoveError {
        let Some(position) = self.position_for(from) else {
            return notation::refusal(text, Illegality::NoPiece, Vec::new());
        };
        let style = Style::usual(self.0.variant);
        let moves = self.moves_from(from).into_iter().map(|mv| style.in_full(&position, mv));
        notation::refusal(text, Illegality::Unreachable, moves.collect())
    }
}

impl From<Position> for FreeBoard {
    fn from(position: Position) -> FreeBoard {
        FreeBoard(Setup::of(&position))
    }
}
