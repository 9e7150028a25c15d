//! The variants by name, and the shape of their boards.

use std::{fmt, str::FromStr};

use super::Variant;
use crate::{
    excerpt::excerpt,
    geometry::{Color, Square},
    rules,
};

impl Variant {
    /// The name used on the command line and in JSON.
    pub fn name(self) -> &'static str {
        rules::of(self).name
    }

    /// The number of columns, and on a square board of rows.
    #[inline]
    pub fn size(self) -> u8 {
        rules::of(self).board.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(self) -> u8 {
        rules::of(self).board.height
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
        rules::of(self).board.square_at(x, y)
    }

    /// The column and the row of a square, both counted from 0 at the top left.
    pub fn coordinates(self, square: Square) -> (u8, u8) {
        rules::of(self).board.coordinates(square)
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
