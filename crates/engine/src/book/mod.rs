//! Opening books: the moves to choose from in known positions.

mod build;
mod file;

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use damier_core::{Color, Move, Position, Variant, rules::family};
use rust_embed::Embed;

pub use self::{
    build::{BookBuilder, BookSearch},
    file::{BookError, Problem},
};

/// `VARIANT.book`, made by the commands in `docs/books.md`.
#[derive(Embed)]
#[folder = "books"]
struct BuiltIn;

/// A position as a file has it: the side to move, then half a byte for each square by its number.
type Key = Vec<u8>;

fn key(position: &Position) -> Key {
    let code = |square| {
        let piece = position.piece_at(square);
        piece
            .map_or(0, |piece| 1 + u8::from(piece.color == Color::Black) + 2 * u8::from(piece.king))
    };
    let codes: Vec<u8> = position.variant().squares().map(code).collect();
    let pairs = codes.chunks(2).map(|pair| pair[0] | pair.get(1).unwrap_or(&0) << 4);
    [u8::from(position.turn() == Color::Black)].into_iter().chain(pairs).collect()
}

/// A move by its origin, its destination and its captures in rising order.
fn squares(mv: Move) -> Vec<u8> {
    let ends = [mv.from(), mv.to()].into_iter();
    let mut numbers: Vec<u8> = ends.chain(mv.captures()).map(|square| square.number()).collect();
    numbers[2..].sort_unstable();
    numbers
}

#[derive(Debug, PartialEq, Eq)]
struct Entry {
    squares: Vec<u8>,
    weight: u32,
}

/// A legal move that a book offers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BookMove {
    /// The move.
    pub mv: Move,
    /// How often it is played in its position, from 0 to 1.
    pub share: f64,
}

/// The openings of one variant.
#[derive(Debug, PartialEq, Eq)]
pub struct Book {
    variant: Variant,
    positions: BTreeMap<Key, Vec<Entry>>,
}

impl Book {
    /// The book that is built in for a variant, if there is one.
    pub fn built_in(variant: Variant) -> Option<Arc<Book>> {
        static BOOKS: [OnceLock<Option<Arc<Book>>>; Variant::ALL.len()] =
            [const { OnceLock::new() }; Variant::ALL.len()];
        let variant = family(variant);
        let load = || {
            let file = BuiltIn::get(&format!("{variant}.book"))?;
            Book::from_bytes(&file.data, variant).ok().map(Arc::new)
        };
        BOOKS[variant as usize].get_or_init(load).clone()
    }

    /// How many positions it has.
    pub fn position_count(&self) -> usize {
        self.positions.len()
    }

    /// How many moves it has.
    pub fn move_count(&self) -> usize {
        self.positions.values().map(Vec::len).sum()
    }

    /// Its moves in a position, the most played first. None is illegal, whatever the file held.
    pub fn moves(&self, position: &Position) -> Vec<BookMove> {
        let is_ours = family(position.variant()) == self.variant;
        let Some(entries) = self.positions.get(&key(position)).filter(|_| is_ours) else {
            return Vec::new();
        };
        let legal = position.legal_moves();
        let resolve = |entry: &Entry| {
            let &mv = legal.iter().find(|&&mv| squares(mv) == entry.squares)?;
            (entry.weight > 0).then_some(BookMove { mv, share: entry.weight.into() })
        };
        let mut moves: Vec<BookMove> = entries.iter().filter_map(resolve).collect();
        let total: f64 = moves.iter().map(|found| found.share).sum();
        moves.iter_mut().for_each(|found| found.share /= total);
        moves.sort_by(|a, b| b.share.total_cmp(&a.share));
        moves
    }

    /// Whether it has this move in this position.
    pub fn has(&self, position: &Position, mv: Move) -> bool {
        self.moves(position).iter().any(|found| found.mv == mv)
    }

    /// One of its moves, drawn by their shares.
    pub(crate) fn choose(&self, position: &Position, rng: &mut fastrand::Rng) -> Option<Move> {
        let moves = self.moves(position);
        let last = moves.last()?;
        let mut left = rng.f64();
        let drawn = moves.iter().find(|found| {
            left -= found.share;
            left < 0.0
        });
        Some(drawn.unwrap_or(last).mv)
    }
}
