//! Squares as text.

use crate::{
    excerpt::excerpt,
    geometry::{Grid, Square},
    rules::{self, Variant},
};

/// Text that names no playable square.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{text}' is not a square of this board: use {}", allowed(*.variant))]
pub struct SquareError {
    text: String,
    variant: Variant,
}

impl SquareError {
    pub(crate) fn new(variant: Variant, text: &[u8]) -> SquareError {
        SquareError { text: excerpt(&String::from_utf8_lossy(text)), variant }
    }
}

fn allowed(variant: Variant) -> String {
    let board = rules::of(variant).board;
    let kind = if board.grid == Grid::Diagonal { "dark square" } else { "square" };
    let names = format!(", or a {kind} from a1 to {}8", char::from(b'a' + board.width - 1));
    let names = if board.has_names() { &names } else { "" };
    format!("1 to {}{names}", variant.square_count())
}

/// Reads a whole token as a square: `7`, `07` or, on boards of eight ranks, `f6`.
#[inline]
pub(crate) fn read(variant: Variant, token: &[u8]) -> Option<Square> {
    match *token {
        [file, rank @ b'1'..=b'8']
            if file.is_ascii_alphabetic() && rules::of(variant).board.has_names() =>
        {
            variant.square_at(file.to_ascii_lowercase() - b'a', b'8' - rank)
        }
        _ => variant.square(token.iter().try_fold(0u8, |number, &digit| {
            digit.is_ascii_digit().then(|| number.checked_mul(10)?.checked_add(digit - b'0'))?
        })?),
    }
}

/// Appends the square's number.
#[inline]
pub(crate) fn write_number(out: &mut String, square: Square) {
    if square.0 >= 10 {
        out.push(char::from(b'0' + square.0 / 10 % 10));
    }
    out.push(char::from(b'0' + square.0 % 10));
}

/// Appends the square's algebraic name.
pub(crate) fn write_name(out: &mut String, variant: Variant, square: Square) {
    let (x, y) = variant.coordinates(square);
    out.push(char::from(b'a' + x));
    write_number(out, Square(variant.height() - y));
}

impl Variant {
    /// Reads a square: its number or, on boards of eight ranks, a name such as `c3`.
    pub fn parse_square(self, text: &str) -> Result<Square, SquareError> {
        let token = text.trim().as_bytes();
        read(self, token).ok_or_else(|| SquareError::new(self, token))
    }
}
