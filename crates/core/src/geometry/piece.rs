//! The two sides and their pieces.

use std::{fmt, ops::Not, str::FromStr};

use crate::excerpt::excerpt;

/// A side. On a diagram, White starts at the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// The side that plays up the board; also called light.
    White,
    /// The side that plays down the board; also called dark or red.
    Black,
}

impl Not for Color {
    type Output = Color;

    #[inline]
    fn not(self) -> Color {
        match self {
            Color::White => Color::Black,
            Color::Black => Color::White,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Color::White => "White",
            Color::Black => "Black",
        })
    }
}

/// Text that names no side.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown side '{0}': use white (or light) or black (or dark, red)")]
pub struct ColorError(String);

impl FromStr for Color {
    type Err = ColorError;

    fn from_str(text: &str) -> Result<Color, ColorError> {
        match text.trim().to_ascii_lowercase().as_str() {
            "white" | "light" | "w" => Ok(Color::White),
            "black" | "dark" | "red" | "b" => Ok(Color::Black),
            _ => Err(ColorError(excerpt(text))),
        }
    }
}

/// A man or a king of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// The side that owns the piece.
    pub color: Color,
    /// Whether the piece is a king.
    pub king: bool,
}
