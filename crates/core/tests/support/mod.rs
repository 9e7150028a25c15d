//! Shared by the tests of the rules.
#![allow(dead_code)]

pub mod naive;

use damier_core::{Move, Position, Square};

/// A move as plain data: origin, destination, sorted captures, and whether a king stands there.
pub type Plain = (u8, u8, Vec<u8>, bool);

pub fn position(variant: &str, fen: &str) -> Position {
    Position::from_fen(variant.parse().unwrap(), fen).unwrap()
}

pub fn plain(position: &Position, mv: Move) -> Plain {
    let king = mv.crowns() || position.piece_at(mv.from()).unwrap().king;
    (mv.from().number(), mv.to().number(), mv.captures().map(Square::number).collect(), king)
}

/// The legal moves, sorted; duplicates would show.
pub fn legal(position: &Position) -> Vec<Plain> {
    let mut moves: Vec<_> = position.legal_moves().iter().map(|&mv| plain(position, mv)).collect();
    moves.sort();
    moves
}
