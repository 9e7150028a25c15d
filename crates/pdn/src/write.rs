//! Writes games as PDN 3.0.

use std::fmt::Write;

use damier_core::{
    Game, Outcome, Position, Variant,
    notation::{self, Style},
};

use crate::{Item, Record, tags};

/// Lines of moves are broken before they pass this many bytes.
const LINE_WIDTH: usize = 80;

/// Appends a tag. Whatever the value holds stays inside its quotes and on its line.
pub fn write_tag(out: &mut String, name: &str, value: &str) {
    out.extend(["[", name, " \""]);
    let mut chars = value.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            // The standard escapes quotes alone, so a backslash is doubled only where it must be.
            '\\' if !matches!(chars.peek(), None | Some('"' | '\\')) => out.push(c),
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

/// Movetext in lines of limited width.
struct Lines<'a> {
    out: &'a mut String,
    line_start: usize,
    /// Whether the next word follows without a blank.
    glued: bool,
    word: String,
}

impl<'a> Lines<'a> {
    fn new(out: &'a mut String) -> Lines<'a> {
        Lines { line_start: out.len(), out, glued: false, word: String::new() }
    }

    /// Adds the word that `spell` writes.
    fn add(&mut self, spell: impl FnOnce(&mut String)) {
        self.word.clear();
        spell(&mut self.word);
        let width = self.out.len() - self.line_start;
        if !std::mem::take(&mut self.glued) && width > 0 {
            let breaks = width + 1 + self.word.len() > LINE_WIDTH;
            self.out.push(if breaks { '\n' } else { ' ' });
            self.line_start = if breaks { self.out.len() } else { self.line_start };
        }
        self.out.push_str(&self.word);
    }

    /// Adds a move with its number. `ply` is even for the first mover; the other side's move gets a
    /// number only where it starts a line of play: pydraughts fails on any other.
    fn add_move(&mut self, ply: usize, follows: bool, spell: impl FnOnce(&mut String)) {
        self.add(|word| {
            if ply.is_multiple_of(2) || !follows {
                let _ = write!(
                    word,
                    "{}{} ",
                    ply / 2 + 1,
                    if ply.is_multiple_of(2) { "." } else { "..." }
                );
            }
            spell(word);
        });
    }
}

fn first_ply(start: &Position) -> usize {
    usize::from(start.turn() != start.variant().first_mover())
}

/// Appends a game's numbered moves and a last word, without a line end.
pub fn write_moves(out: &mut String, game: &Game, style: Style, end: &str) {
    let (mut lines, first) = (Lines::new(out), first_ply(game.start()));
    for (ply, (position, mv)) in (first..).zip(game.history()) {
        lines.add_move(ply, ply > first, |word| notation::write(word, position, mv, style));
    }
    lines.add(|word| word.push_str(end));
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
    write_moves(out, game, Style::usual(variant), "*");
    out.push_str("\n\n");
}

fn write_record_tags(out: &mut String, record: &Record) {
    let variant = record.start.map(|start| start.variant());
    let game_type = variant.map(|variant| tags::game_type(variant).to_string());
    let is_set_up =
        |start: &Position| record.tag("FEN").is_some() || *start != Position::new(start.variant());
    let fen = record.start.filter(is_set_up).map(|start| start.fen());
    let checkers = variant.filter(|&variant| variant == Variant::Checkers).map(Variant::name);
    let settled =
        [("GameType", game_type.as_deref()), ("Variant", checkers), ("FEN", fen.as_deref())];
    for (name, value) in &record.tags {
        let settled = settled.iter().find(|(own, _)| own == name).and_then(|&(_, value)| value);
        let result = tags::standard_result(value).filter(|_| name == "Result");
        write_tag(out, name, settled.or(result).unwrap_or(value));
    }
    for (name, value) in settled.into_iter().filter(|(name, _)| record.tag(name).is_none()) {
        value.into_iter().for_each(|value| write_tag(out, name, value));
    }
}

/// Appends a game that was read, with all its tags and annotations, and a blank line.
pub fn write_record(out: &mut String, record: &Record) {
    write_record_tags(out, record);
    out.push('\n');
    let mut lines = Lines::new(out);
    let (first, mut outer) = (record.start.as_ref().map_or(0, first_ply), Vec::new());
    let (mut ply, mut follows, mut after_move) = (first, false, false);
    for item in &record.body {
        match item {
            Item::Move(written) if written.joined => continue,
            Item::Move(written) => {
                lines.add_move(ply, follows, |word| match written.played {
                    Some((position, mv)) => {
                        notation::write(word, &position, mv, Style::usual(position.variant()))
                    }
                    None => word.push_str(&written.to_string()),
                });
                ply += 1;
            }
            Item::Strength(marks) => {
                lines.glued = after_move && !lines.out.ends_with(['!', '?']);
                lines.add(|word| word.push_str(marks));
                continue;
            }
            Item::Nag(glyph) => lines.add(|word| word.push_str(&format!("${glyph}"))),
            Item::Comment(text) => {
                lines.add(|word| word.extend(["{", &text.replace('{', "(").replace('}', ")"), "}"]))
            }
            Item::Setup(fen, _) => lines.add(|word| word.extend(["/FEN \"", fen, "\"/"])),
            Item::Open => {
                lines.add(|word| word.push('('));
                outer.push(ply);
                (ply, lines.glued) = (ply.saturating_sub(1).max(first), true);
            }
            Item::Close => {
                (ply, lines.glued) = (outer.pop().unwrap_or(ply), true);
                lines.add(|word| word.push(')'));
            }
        }
        after_move = matches!(item, Item::Move(_));
        follows = (follows || after_move || *item == Item::Close) && *item != Item::Open;
    }
    lines.add(|word| word.push('*'));
    out.push_str("\n\n");
}
