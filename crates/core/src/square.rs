//! Playable squares, numbered as in PDN.

use std::fmt;

use crate::{Variant, text::excerpt};

/// A playable square. With White at the bottom, square 1 is at the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(pub(crate) u8);

impl Square {
    /// The square's number, from 1.
    #[inline]
    pub fn number(self) -> u8 {
        self.0
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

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
    let names = if variant.size() == 8 { ", or a dark square from a1 to h8" } else { "" };
    format!("1 to {}{names}", variant.square_count())
}

/// Reads a whole token as a square: `7`, `07` or, on 8x8 boards, `f6`.
#[inline]
pub(crate) fn read(variant: Variant, token: &[u8]) -> Option<Square> {
    match *token {
        [file, rank @ b'1'..=b'8'] if file.is_ascii_alphabetic() && variant.size() == 8 => {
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
    write_number(out, Square(variant.size() - y));
}
