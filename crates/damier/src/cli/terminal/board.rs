//! Draws a board as text.

use std::fmt::Write;

use anstyle::{Ansi256Color, Style};
use damier_core::{
    Color, Move, Piece, Position, Square,
    geometry::{Board, Grid},
    notation, rules,
};

const LIGHT_SQUARE: u8 = 223;
const DARK_SQUARE: u8 = 137;
const LAST_MOVE: u8 = 143;
const CHOSEN: u8 = 67;
const TARGET: u8 = 71;
const VICTIM: u8 = 167;
const WHITE_PIECE: u8 = 231;
const BLACK_PIECE: u8 = 16;
const SQUARE_NAME: u8 = 94;
const FAINT: Style = Style::new().dimmed();

/// What is marked on the board.
#[derive(Default)]
pub(super) struct Marks<'a> {
    pub(super) last: Option<Move>,
    /// The moves of the piece that has been picked up.
    pub(super) options: &'a [Move],
}

impl Marks<'_> {
    /// A square's background, and the two characters around it where there is no colour.
    fn of(&self, square: Square) -> (u8, [char; 2]) {
        if self.options.iter().any(|mv| mv.from() == square) {
            (CHOSEN, ['<', '>'])
        } else if self.options.iter().any(|mv| mv.to() == square) {
            (TARGET, ['[', ']'])
        } else if self.options.iter().any(|mv| mv.captures().any(|taken| taken == square)) {
            (VICTIM, ['x', 'x'])
        } else if self.last.is_some_and(|mv| mv.from() == square || mv.to() == square) {
            (LAST_MOVE, ['(', ')'])
        } else {
            (DARK_SQUARE, [' ', ' '])
        }
    }
}

fn paint(foreground: u8, background: u8) -> Style {
    Ansi256Color(foreground).on(Ansi256Color(background))
}

fn cell(
    piece: Option<Piece>,
    name: &str,
    (background, [left, right]): (u8, [char; 2]),
    colour: bool,
    grid: Grid,
) -> String {
    if !colour {
        let letter = match piece {
            None if left == '[' => '*',
            None => '.',
            Some(Piece { color: Color::White, king }) => {
                if king {
                    'W'
                } else {
                    'w'
                }
            }
            Some(Piece { color: Color::Black, king }) => {
                if king {
                    'B'
                } else {
                    'b'
                }
            }
        };
        return format!("{left}{letter}{right}");
    }
    let (style, text) = match piece {
        None if background == TARGET => (paint(BLACK_PIECE, background), format!("{name:>2} ")),
        // With no light squares between them, nothing else would tell the squares apart.
        None if grid == Grid::Orthogonal => (paint(SQUARE_NAME, background), " · ".into()),
        None => (paint(SQUARE_NAME, background), "   ".into()),
        Some(Piece { color, king }) => {
            let ink = if color == Color::White { WHITE_PIECE } else { BLACK_PIECE };
            (paint(ink, background).bold(), if king { " ♛ " } else { " ● " }.into())
        }
    };
    format!("{style}{text}{style:#}")
}

/// The board with White at the bottom: `x` above it and `y` to its left, files and ranks where
/// squares have names, and beside it the number of each square where the variant is played by numbers.
pub(super) fn draw(position: &Position, marks: &Marks, colour: bool) -> String {
    let variant = position.variant();
    let (board, style) = (rules::of(variant).board, notation::Style::usual(variant));
    let &Board { width, height, grid, .. } = board;
    let axis = |label: fn(u8) -> String| {
        (0..width).map(|x| format!("{:>2}", label(x))).collect::<Vec<_>>().join(" ")
    };
    let mut text = format!("\n{FAINT}  x{}{FAINT:#}\n", axis(|x| x.to_string()));
    for y in 0..height {
        let label = if y == 0 { "y0".into() } else { y.to_string() };
        let _ = write!(text, "{FAINT}{label:>2} {FAINT:#}");
        let mut numbers = String::new();
        for x in 0..width {
            let Some(square) = variant.square_at(x, y) else {
                let light = if colour { paint(BLACK_PIECE, LIGHT_SQUARE) } else { Style::new() };
                let _ = write!(text, "{light}   {light:#}");
                numbers.push_str("   ");
                continue;
            };
            let name = style.path(variant, &[square], false);
            text += &cell(position.piece_at(square), &name, marks.of(square), colour, grid);
            let _ = write!(numbers, "{square:>3}");
        }
        let rank = if board.has_names() { format!(" {}", height - y) } else { String::new() };
        let numbers = if rules::of(variant).algebraic {
            String::new()
        } else {
            format!("    {}", numbers.trim_end())
        };
        let _ = writeln!(text, "{FAINT}{rank}{numbers}{FAINT:#}");
    }
    if board.has_names() {
        let _ = writeln!(text, "{FAINT}   {}{FAINT:#}", axis(|x| char::from(b'a' + x).into()));
    }
    text
}
