//! Writes games as PDN 3.0.

use std::fmt::Write;

use damier_core::{
    Game, Outcome, Position, Variant,
    notation::{self, Style},
};

use crate::tags;

/// Lines of moves are broken before they pass this many bytes.
const LINE_WIDTH: usize = 80;

/// Appends a tag. Whatever the value holds stays inside its quotes and on its line.
pub(crate) fn write_tag(out: &mut String, name: &str, value: &str) {
    out.extend(["[", name, " \""]);
    for c in value.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\u{2028}' | '\u{2029}' => out.push(' '),
            _ => out.push(if c.is_control() { ' ' } else { c }),
        }
    }
    out.push_str("\"]\n");
}

/// Appends the tags that say which game is played and from where.
pub(crate) fn write_setup_tags(out: &mut String, start: &Position) {
    let variant = start.variant();
    write_tag(out, "GameType", &tags::game_type(variant).to_string());
    if variant == Variant::Checkers {
        write_tag(out, "Variant", variant.name());
    }
    if *start != Position::new(variant) {
        write_tag(out, "FEN", &start.fen());
    }
}

/// Words in lines of limited width.
pub(crate) struct Lines<'a> {
    out: &'a mut String,
    line_start: usize,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(out: &'a mut String) -> Lines<'a> {
        Lines { line_start: out.len(), out }
    }

    pub(crate) fn word(&mut self, word: &str) {
        let width = self.out.len() - self.line_start;
        if width > 0 && width + 1 + word.len() > LINE_WIDTH {
            self.out.push('\n');
            self.line_start = self.out.len();
        } else if width > 0 {
            self.out.push(' ');
        }
        self.out.push_str(word);
    }
}

/// Appends a game without annotations: the given tags, those of its result and set-up, its moves,
/// and a blank line.
pub fn write_game(out: &mut String, tags: &[(&str, &str)], game: &Game, outcome: Option<Outcome>) {
    let variant = game.position().variant();
    for (name, value) in tags {
        write_tag(out, name, value);
    }
    write_tag(out, "Result", tags::result(variant, outcome));
    write_setup_tags(out, game.start());
    if let Some(outcome) = outcome {
        write_tag(out, "Termination", outcome.reason().name());
    }
    write_tag(out, "PlyCount", &game.history().len().to_string());
    out.push('\n');

    let mut lines = Lines::new(out);
    let mut word = String::new();
    let skipped = usize::from(game.start().turn() != variant.first_mover());
    for (ply, (position, mv)) in (skipped..).zip(game.history()) {
        word.clear();
        if ply % 2 == 0 {
            let _ = write!(word, "{}. ", ply / 2 + 1);
        } else if ply == skipped {
            word.push_str("1... ");
        }
        notation::write(&mut word, position, mv, Style::usual(variant));
        lines.word(&word);
    }
    lines.word("*");
    out.push_str("\n\n");
}
