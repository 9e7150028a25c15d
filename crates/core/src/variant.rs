//! The variants by name, and the shape of their boards.

use std::{fmt, str::FromStr};

use crate::{Color, Square, SquareError, rules, square, text::excerpt};

/// A set of rules, with its board and starting position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Variant {
    /// English moves, with draw rules that need no claim and no history.
    #[default]
    Checkers,
    /// English draughts, also called American checkers.
    English,
    /// International draughts, on 10x10.
    International,
    /// Russian draughts.
    Russian,
    /// International moves on 8x8.
    Brazilian,
    /// Frisian draughts: captures also run along rows and columns.
    Frisian,
    /// Frisian draughts with five men a side.
    Frysk,
    /// International moves; the side with no move wins.
    Antidraughts,
    /// International moves; the first king wins.
    Breakthrough,
}

impl Variant {
    /// Every variant.
    pub const ALL: &'static [Variant] = &[
        Variant::Checkers,
        Variant::English,
        Variant::International,
        Variant::Russian,
        Variant::Brazilian,
        Variant::Frisian,
        Variant::Frysk,
        Variant::Antidraughts,
        Variant::Breakthrough,
    ];

    /// The name used on the command line and in JSON.
    pub fn name(self) -> &'static str {
        rules::of(self).name
    }

    /// The number of rows, and of columns.
    #[inline]
    pub fn size(self) -> u8 {
        rules::of(self).board.size
    }

    /// The number of playable squares.
    #[inline]
    pub fn square_count(self) -> u8 {
        rules::of(self).board.squares
    }

    /// The side that moves first in the starting position.
    pub fn first_mover(self) -> Color {
        rules::of(self).first_mover
    }

    /// The playable squares, in ascending order.
    pub fn squares(self) -> impl Iterator<Item = Square> {
        (1..=self.square_count()).map(Square)
    }

    /// The square with this number, if the board has it.
    #[inline]
    pub fn square(self, number: u8) -> Option<Square> {
        (1..=self.square_count()).contains(&number).then_some(Square(number))
    }

    /// The playable square in column `x` and row `y`, both counted from 0 at the top left.
    pub fn square_at(self, x: u8, y: u8) -> Option<Square> {
        let size = self.size();
        (x < size && y < size && (x + y) % 2 == 1).then(|| Square(y * (size / 2) + x / 2 + 1))
    }

    /// The column and the row of a square, both counted from 0 at the top left.
    pub fn coordinates(self, square: Square) -> (u8, u8) {
        let (index, per_row) = (square.0 - 1, self.size() / 2);
        let y = index / per_row;
        (2 * (index % per_row) + 1 - y % 2, y)
    }

    /// Reads a square: its number or, on 8x8 boards, a name such as `c3`.
    pub fn parse_square(self, text: &str) -> Result<Square, SquareError> {
        let token = text.trim().as_bytes();
        square::read(self, token).ok_or_else(|| SquareError::new(self, token))
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no variant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown variant '{0}': use one of {names}", names = names())]
pub struct VariantError(String);

fn names() -> String {
    Variant::ALL.iter().map(|variant| variant.name()).collect::<Vec<_>>().join(", ")
}

impl FromStr for Variant {
    type Err = VariantError;

    fn from_str(text: &str) -> Result<Variant, VariantError> {
        let name = text.trim().to_ascii_lowercase();
        let named = |variant: &Variant| {
            variant.name() == name || rules::of(*variant).aliases.contains(&name.as_str())
        };
        Variant::ALL.iter().copied().find(named).ok_or_else(|| VariantError(excerpt(text)))
    }
}
