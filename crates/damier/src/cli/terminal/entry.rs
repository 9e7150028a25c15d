//! Turns what a person types into a move, in one go or piece first and target next.

use std::io;

use damier_core::{
    Move, MoveError, Position, Square, Variant,
    notation::{self, Style},
    route, rules,
    text::excerpt,
};

use super::{
    Screen,
    board::{self, Marks},
};
use crate::cli::output::RED;

/// The rules by which entries are judged: a game's, or the free board's.
pub(super) trait Table {
    /// The position in which the piece on a square would move, and its moves; or why it has none.
    fn pick_up(&self, square: Square) -> Result<(Position, Vec<Move>), String>;

    /// The move that a text names.
    fn parse(&self, text: &str) -> Result<Move, MoveError>;
}

/// Reads one square: `22`, `c3`, or `x y` counted from 0 at the top left. `None` if the text has
/// another form.
pub(super) fn read_square(variant: Variant, text: &str) -> Option<Result<Square, String>> {
    let words: Vec<&str> = text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [x, y] => {
            let below = |limit, word: &str| word.parse().ok().filter(|&number: &u8| number < limit);
            let board = rules::of(variant).board;
            let (x, y) = (below(board.width, x)?, below(board.height, y)?);
            let light = || {
                let sum = if (x + y).is_multiple_of(2) { "odd" } else { "even" };
                format!("{x} {y} is a light square: play is on the dark ones, where x + y is {sum}")
            };
            Some(variant.square_at(x, y).ok_or_else(light))
        }
        [word]
            if word.bytes().all(|b| b.is_ascii_digit())
                || matches!(word.as_bytes(), [_, b'0'..=b'9']) =>
        {
            Some(variant.parse_square(word).map_err(|error| error.to_string()))
        }
        _ => None,
    }
}

pub(super) fn square_name(variant: Variant, square: Square) -> String {
    Style::usual(variant).path(variant, &[square], false)
}

pub(super) fn object(screen: Screen, message: impl std::fmt::Display) -> io::Result<()> {
    screen.line(format_args!("{RED}error:{RED:#} {message}"))
}

/// The state of a move that is being entered.
pub(super) struct Entry {
    screen: Screen,
    variant: Variant,
    held: Option<Square>,
}

impl Entry {
    pub(super) fn new(screen: Screen, variant: Variant) -> Entry {
        Entry { screen, variant, held: None }
    }

    pub(super) fn prompt(&self, who: &str) -> String {
        match self.held {
            Some(square) => format!("{who}, from {} to> ", square_name(self.variant, square)),
            None => format!("{who}> "),
        }
    }

    pub(super) fn put_down(&mut self) {
        self.held = None;
    }

    /// Takes a line, and gives a move once one is complete.
    pub(super) fn take(&mut self, table: &dyn Table, line: &str) -> io::Result<Option<Move>> {
        let text = match (read_square(self.variant, line), self.held) {
            _ if line.is_empty() => {
                self.put_down();
                return Ok(None);
            }
            (Some(Err(message)), _) => return object(self.screen, message).map(|()| None),
            (Some(Ok(square)), Some(held)) if self.is_target(table, held, square) => {
                let takes = table
                    .pick_up(held)
                    .is_ok_and(|(_, moves)| moves.iter().all(|mv| mv.is_capture()));
                Style::usual(self.variant).path(self.variant, &[held, square], takes)
            }
            (Some(Ok(square)), _) => return self.pick_up(table, square).map(|()| None),
            (None, _) if !line.contains(|c: char| c.is_ascii_digit()) => {
                let message = format!("'{}' is no move and no command: type help", excerpt(line));
                return object(self.screen, message).map(|()| None);
            }
            (None, _) if line.contains(['-', 'x', 'X', ':']) => line.to_owned(),
            (None, _) => line.split_whitespace().collect::<Vec<_>>().join("-"),
        };
        match table.parse(&text) {
            Ok(mv) => {
                self.put_down();
                Ok(Some(mv))
            }
            Err(error) => object(self.screen, error).map(|()| None),
        }
    }

    /// Whether a square that is named while a piece is held is meant as its target, and not as
    /// another piece to pick up.
    fn is_target(&self, table: &dyn Table, held: Square, square: Square) -> bool {
        table.pick_up(held).is_ok_and(|(position, moves)| {
            let own = position.piece_at(square).is_some_and(|piece| piece.color == position.turn());
            moves.iter().any(|mv| mv.to() == square) || !own && table.pick_up(square).is_err()
        })
    }

    fn pick_up(&mut self, table: &dyn Table, square: Square) -> io::Result<()> {
        let (position, moves) = match table.pick_up(square) {
            Ok(found) => found,
            Err(message) => return object(self.screen, message),
        };
        self.held = Some(square);
        let marks = Marks { last: None, options: &moves };
        self.screen.line(board::draw(&position, &marks, self.screen.has_colour()))?;
        for mv in notation::sorted(&moves) {
            self.screen.line(describe(&position, mv))?;
        }
        Ok(())
    }
}

/// A line such as `take 15x22  to 22 (x y: 2 5), taking 18`.
fn describe(position: &Position, mv: Move) -> String {
    let variant = position.variant();
    let (x, y) = variant.coordinates(mv.to());
    let taken: Vec<_> =
        route::of(position, mv).captures.iter().map(|&s| square_name(variant, s)).collect();
    format!(
        "  {} {}  to {} (x y: {x} {y}){}{}{}",
        if mv.is_capture() { "take" } else { "move" },
        Style::usual(variant).in_full(position, mv),
        square_name(variant, mv.to()),
        if mv.is_capture() { ", taking " } else { "" },
        taken.join(", "),
        if mv.crowns() { ", crowned" } else { "" },
    )
}
