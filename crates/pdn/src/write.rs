//! Writes games as PDN 3.0.

use std::fmt::Write;

use damier_core::{
    Color, Game, Outcome, Position, Variant,
    notation::{self, Style},
};

use crate::{Item, Record, Written, tags};

/// Lines of moves are broken before they pass this many bytes.
const LINE_WIDTH: usize = 80;
/// A higher number before a game's first move is more likely a year.
const MAX_FIRST_NUMBER: u32 = 999;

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

/// Captures have an `x` in every variant: the standard lets writers use no other sign.
fn style(variant: Variant) -> Style {
    Style { capture_sign: 'x', ..Style::usual(variant) }
}

/// A FEN whose squares are written as the moves are: programs disagree on the numbers of a board
/// whose squares have names.
fn fen(position: &Position) -> String {
    let variant = position.variant();
    let style = style(variant);
    if !style.algebraic {
        return position.fen();
    }
    let letter = |color| if color == Color::White { 'W' } else { 'B' };
    let list = |color| {
        let name = |square| {
            let piece = position.piece_at(square).filter(|piece| piece.color == color)?;
            let crown = if piece.king { "K" } else { "" };
            Some(format!("{crown}{}", style.path(variant, &[square], false)))
        };
        variant.squares().filter_map(name).collect::<Vec<_>>().join(",")
    };
    format!("{}:W{}:B{}", letter(position.turn()), list(Color::White), list(Color::Black))
}

/// Whether other readers need to be told this start. They do not know that of Frysk.
fn needs_fen(start: &Position) -> bool {
    start.variant() == Variant::Frysk || *start != Position::new(start.variant())
}

/// Appends the `FEN` tag of a game's start, if it needs one.
pub fn write_fen_tag(out: &mut String, start: &Position) {
    if needs_fen(start) {
        write_tag(out, "FEN", &fen(start));
    }
}

/// Appends the tags that say which game is played and from where.
fn write_setup_tags(out: &mut String, start: &Position) {
    let variant = start.variant();
    write_tag(out, "GameType", &tags::game_type(variant).to_string());
    if tags::needs_name(variant) {
        write_tag(out, "Variant", variant.name());
    }
    write_fen_tag(out, start);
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

    fn add_comment(&mut self, text: &str) {
        self.add(|word| word.extend(["{", &text.replace('{', "(").replace('}', ")"), "}"]));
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

/// 1 if a line that starts here starts with `1...`, else 0. In English draughts either side starts
/// under `1.`, as in its books of problems.
fn first_ply(start: &Position) -> usize {
    usize::from(start.turn() == Color::Black && start.variant().first_mover() == Color::White)
}

/// Appends a game's numbered moves and a last word, without a line end.
pub fn write_moves(out: &mut String, game: &Game, end: &str) {
    write_commented_moves(out, game, end, |_, _, _| {});
}

fn write_commented_moves(
    out: &mut String,
    game: &Game,
    end: &str,
    mut comment: impl FnMut(usize, Color, &mut String),
) {
    let style = style(game.start().variant());
    let first = first_ply(game.start());
    let mut lines = Lines::new(out);
    let mut text = String::new();
    for (index, (position, mv)) in game.history().enumerate() {
        lines.add_move(first + index, index > 0, |word| notation::write(word, position, mv, style));
        text.clear();
        comment(index, position.turn(), &mut text);
        if !text.is_empty() {
            lines.add_comment(&text);
        }
    }
    lines.add(|word| word.push_str(end));
}

/// Appends a game without annotations: the given tags, those of its result and set-up, its moves,
/// and a blank line.
pub fn write_game(out: &mut String, tags: &[(&str, &str)], game: &Game, outcome: Option<Outcome>) {
    write_commented_game(out, tags, game, outcome, |_, _, _| {});
}

/// The same with comments. `comment` is given each move's index and its mover, and writes what is
/// to follow that move, if anything.
pub fn write_commented_game(
    out: &mut String,
    tags: &[(&str, &str)],
    game: &Game,
    outcome: Option<Outcome>,
    comment: impl FnMut(usize, Color, &mut String),
) {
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
    write_commented_moves(out, game, "*", comment);
    out.push_str("\n\n");
}

/// A new `Variant` tag, where the game would be read as another variant with the one that it has.
fn variant_tag(record: &Record, variant: Variant) -> Option<String> {
    let own = record.tag("Variant");
    let read = tags::variant_of(tags::game_type(variant), own.unwrap_or_default());
    (read != Some(variant))
        .then(|| own.map_or(variant.name().into(), |own| format!("{variant}, {own}")))
}

fn write_record_tags(out: &mut String, record: &Record) {
    let variant = record.start.map(|start| start.variant());
    let result = match variant.zip(record.result()) {
        Some((variant, result)) => Some(tags::spell_result(variant, result)),
        None => record.tag("Result").and_then(tags::standard_result),
    };
    let start = record.start.filter(|start| record.tag("FEN").is_some() || needs_fen(start));
    // Each replaces the first tag of its name, or else is added.
    let mut settled = [
        ("Result", result.map(String::from)),
        ("GameType", variant.map(|variant| tags::game_type(variant).to_string())),
        ("Variant", variant.and_then(|variant| variant_tag(record, variant))),
        ("FEN", start.as_ref().map(fen)),
    ];
    for (name, value) in &record.tags {
        let own = settled.iter_mut().find(|(own, _)| own == name).and_then(|(_, own)| own.take());
        write_tag(out, name, own.as_ref().unwrap_or(value));
    }
    for (name, value) in settled {
        value.into_iter().for_each(|value| write_tag(out, name, &value));
    }
}

/// The ply of the first move in `items`, which follow the start of a game or a set-up: by the
/// file's own numbers, or else the first from `next` on that suits the side to move.
fn opening_ply(items: &[Item], next: usize) -> usize {
    let mut moves = items
        .iter()
        .take_while(|item| !matches!(item, Item::Setup(..) | Item::Open | Item::Close))
        .filter_map(|item| if let Item::Move(written) = item { Some(written) } else { None });
    let Some(first) = moves.next() else { return next };
    let side = match first.played {
        Some((position, _)) if position.variant().first_mover() == Color::White => {
            first_ply(&position)
        }
        Some(_) => usize::from(first.has_ellipsis && first.number > 1),
        None => usize::from(first.has_ellipsis),
    };
    let ply = |written: &Written| {
        (1..=MAX_FIRST_NUMBER).contains(&written.number).then(|| 2 * (written.number as usize - 1))
    };
    let by_reply = || Some(ply(moves.next()?)?.saturating_sub(2 * side));
    ply(first).or_else(by_reply).map_or(next + (next + side) % 2, |ply| ply + side)
}

impl Record {
    /// The ply of its first move as its numbers count: 0 for `1.`, 1 for `1...`, and so on.
    pub fn first_ply(&self) -> usize {
        opening_ply(&self.body, self.start.as_ref().map_or(0, first_ply))
    }
}

/// Appends a game that was read, with all its tags and annotations, and a blank line.
pub fn write_record(out: &mut String, record: &Record) {
    write_record_tags(out, record);
    out.push('\n');
    let mut lines = Lines::new(out);
    let mut ply = opening_ply(&record.body, 0);
    let mut outer = Vec::new();
    let mut follows = false;
    let mut after_move = false;
    for (index, item) in record.body.iter().enumerate() {
        match item {
            Item::Move(written) if written.joined => continue,
            Item::Move(written) => {
                lines.add_move(ply, follows, |word| match written.played {
                    Some((position, mv)) => {
                        notation::write(word, &position, mv, style(position.variant()))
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
            Item::Comment(text) => lines.add_comment(text),
            Item::Setup(text, _) => {
                let read = |start: Position| Position::from_fen(start.variant(), text).ok();
                let clean = record.start.and_then(read).as_ref().map(fen);
                lines.add(|word| word.extend(["/FEN \"", clean.as_ref().unwrap_or(text), "\"/"]));
                ply = opening_ply(&record.body[index + 1..], ply);
                follows = false;
            }
            Item::Open => {
                lines.add(|word| word.push('('));
                outer.push(ply);
                (ply, lines.glued) = (ply.saturating_sub(1), true);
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
