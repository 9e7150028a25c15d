//! A board for studying positions, without turns or duties.

use std::collections::HashSet;

use crate::{
    Illegality, Move, MoveError, Piece, Position, Setup, Square, Variant,
    layout::Bits,
    notation::{self, Style},
    route, rules,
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

    /// All that the piece on a square can do.
    pub fn moves_from(&self, square: Square) -> Vec<Move> {
        let at = self.0.board().index(square);
        self.position_for(square).map(|position| reach(&position, at)).unwrap_or_default()
    }

    /// Reads a move that the piece on its first square can make.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let squares = notation::read_squares(self.0.variant, text)?;
        let position = self.position_for(squares[0]).unwrap_or_else(|| self.position());
        let moves = self.moves_from(squares[0]);
        let step = moves.iter().find(|mv| !mv.is_capture() && squares[1..] == [mv.to()]);
        match step {
            Some(&step) => Ok(step),
            None => notation::choose(&position, &moves, &squares, text)?
                .ok_or_else(|| self.refusal(squares[0], text)),
        }
    }

    /// Makes a move if the piece can.
    pub fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        match self.position_for(mv.from()) {
            Some(mut position) if self.moves_from(mv.from()).contains(&mv) => {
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

/// Every step of the piece at a bit index, and every capture, finished or not.
pub(crate) fn reach(position: &Position, at: u8) -> Vec<Move> {
    let rules = rules::of(position.variant());
    let (start, empty) = route::lift(position, at);
    let ending = |to: crate::movegen::hop::Mover, prey: u64| {
        let crowns = !start.king && to.ends_as_king(rules);
        Move::new(position.variant(), at, to.at, position.other ^ prey, crowns)
    };
    let steps = Bits(start.all_steps(rules, empty));
    let mut moves: Vec<Move> =
        steps.map(|to| ending(start.landed(rules, to), position.other)).collect();
    let mut seen = HashSet::new();
    let mut open = vec![(start, position.other)];
    while let Some((mover, prey)) = open.pop() {
        for (victim, next) in route::hops(rules, mover, prey, empty) {
            if seen.insert((next, prey ^ victim)) {
                moves.push(ending(next, prey ^ victim));
                open.push((next, prey ^ victim));
            }
        }
    }
    notation::sorted(&moves)
}
