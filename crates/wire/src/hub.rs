//! Hub, version 2: the protocol of Scan and of the GUIs that run it.

use std::fmt::Write;

use damier_core::{Color, Move, Piece, Position, Setup, Variant, text::excerpt};

use super::action::find_move;

/// One line: `command name=value flag ...`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message<'a> {
    /// The first word.
    pub command: &'a str,
    /// Names with their values; a flag has an empty one.
    pub arguments: Vec<(&'a str, &'a str)>,
}

impl<'a> Message<'a> {
    /// Reads any line; a quote that is not closed runs to its end.
    pub fn parse(line: &'a str) -> Message<'a> {
        let word = |text: &'a str| {
            text.split_at(text.find(|c: char| c.is_whitespace() || c == '=').unwrap_or(text.len()))
        };
        let (command, mut rest) = word(line.trim());
        let mut arguments = Vec::new();
        while !rest.trim_start().is_empty() {
            let (name, after) = word(rest.trim_start());
            let value;
            (value, rest) = match after.trim_start().strip_prefix('=').map(str::trim_start) {
                None => ("", after),
                Some(text) => match text.strip_prefix('"') {
                    Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
                    None => text.split_once(char::is_whitespace).unwrap_or((text, "")),
                },
            };
            arguments.push((name, value));
        }
        Message { command, arguments }
    }

    /// The value of an argument.
    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.arguments.iter().find(|(given, _)| *given == name).map(|&(_, value)| value)
    }
}

/// A value in quotes where it needs them. Hub has no escapes, so quotes and line ends are replaced.
pub fn value(text: &str) -> String {
    let text = text.replace('"', "'").replace(char::is_control, " ");
    if text.is_empty() || text.contains([' ', '=']) { format!("\"{text}\"") } else { text }
}

/// Scan's name for a variant, or else ours.
pub fn variant_name(variant: Variant) -> &'static str {
    match variant {
        Variant::International => "normal",
        Variant::Breakthrough => "bt",
        Variant::Antidraughts => "losing",
        Variant::Frysk => "frisian",
        _ => variant.name(),
    }
}

/// The variant with one of Scan's names or ours.
pub fn read_variant(name: &str) -> Option<Variant> {
    name.parse()
        .ok()
        .or_else(|| Variant::ALL.iter().copied().find(|&variant| variant_name(variant) == name))
}

const LETTERS: [(char, Option<Piece>); 5] = [
    ('e', None),
    ('w', Some(Piece { color: Color::White, king: false })),
    ('W', Some(Piece { color: Color::White, king: true })),
    ('b', Some(Piece { color: Color::Black, king: false })),
    ('B', Some(Piece { color: Color::Black, king: true })),
];

/// The side to move, then a letter for each square.
pub fn write_position(position: &Position) -> String {
    let letter = |square| {
        LETTERS.iter().find(|(_, piece)| *piece == position.piece_at(square)).map(|entry| entry.0)
    };
    let turn = if position.turn() == Color::White { 'W' } else { 'B' };
    [turn].into_iter().chain(position.variant().squares().filter_map(letter)).collect()
}

/// The inverse of [`write_position`].
pub fn read_position(variant: Variant, text: &str) -> Option<Position> {
    let (turn, letters) = text
        .split_at_checked(1)
        .filter(|(_, letters)| letters.len() == usize::from(variant.square_count()))?;
    let mut setup = Setup::empty(variant);
    setup.turn = turn.parse().ok()?;
    for (square, letter) in variant.squares().zip(letters.chars()) {
        setup.set(square, LETTERS.iter().find(|entry| entry.0 == letter)?.1);
    }
    setup.check().ok()
}

/// `32-28`, or the two ends and then the captured squares: `32x12x18x28`.
pub fn write_move(mv: Move) -> String {
    mv.captures().fold(mv.to_string(), |mut text, square| {
        let _ = write!(text, "x{square}");
        text
    })
}

/// Moves with blanks between them.
pub fn write_moves(moves: impl Iterator<Item = Move>) -> String {
    moves.map(write_move).collect::<Vec<_>>().join(" ")
}

/// Reads a legal move; the captured squares may come in any order, or be left out.
pub fn read_move(position: &Position, text: &str) -> Result<Move, String> {
    let numbers: Result<Vec<u8>, _> = text.split(['-', 'x']).map(str::parse).collect();
    match numbers.as_deref() {
        Ok([from, to, captures @ ..]) => {
            find_move(position, *from, *to, (!captures.is_empty()).then_some(captures))
        }
        _ => Err(format!("'{}' is no move: write it like 32-28 or 28x19x23", excerpt(text))),
    }
}
