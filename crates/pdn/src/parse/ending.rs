//! The end of a game: its result, a star that may be none, and what follows on that line.

use damier_core::text::excerpt;

use super::{End, Parser};
use crate::{
    lex::{self, text},
    record::Item,
    tags,
};

/// The standard's glyph for a forced move.
const ONLY_MOVE: u32 = 7;

impl Parser<'_> {
    pub(super) fn unterminated(&mut self) -> Option<End> {
        if !(self.record.is_bare_fen && self.moves == 0) {
            self.record.warn(self.previous_line, "the game ends without a result or *");
        }
        Some(End::Game)
    }

    /// A `*`, which ends a game or, in books on English draughts, marks an only move.
    pub(super) fn star(&mut self) -> Option<End> {
        if !self.has_game() && self.opened.is_empty() {
            self.warn("a stray '*' is skipped");
            self.at += 1;
            return None;
        } else if !self.marks_a_move() {
            return self.result("*", 1);
        }
        self.warn(format!("a star marks an only move; it is kept as ${ONLY_MOVE}"));
        self.push(Item::Nag(ONLY_MOVE), 1)
    }

    fn marks_a_move(&self) -> bool {
        if self.moves == 0
            || !matches!(self.record.body.last(), Some(Item::Move(_) | Item::Strength(_)))
        {
            return false;
        }
        let after = &self.rest()[1..];
        let (gap, next) = after.split_at(lex::spacing(after));
        if self.text[self.at - 1].is_ascii_whitespace() {
            let goes_on = |number| number > 1 && number == self.last_number + 1;
            return self.opened.is_empty()
                && self.last_number > 0
                && lex::line(gap) == gap.len()
                && lex::number(next).is_some_and(|number| goes_on(number.value));
        }
        match next {
            _ if !self.opened.is_empty() => true,
            [] | [b'[', ..] => false,
            _ if lex::is_move_one(next) => false,
            [b'{' | b'(' | b'$' | b'*', ..] => true,
            _ => {
                lex::line(gap) == gap.len()
                    || lex::number(next).is_some()
                    || lex::result(next).is_some()
                    || lex::squares(next).is_some()
            }
        }
    }

    /// Whether what looks like a move repeats the `Result` tag at the very end, as `4-6` may.
    #[inline]
    pub(super) fn is_odd_result(&self, word: &[u8]) -> bool {
        let next =
            self.text[self.at + word.len()..].iter().find(|byte| !byte.is_ascii_whitespace());
        matches!(next, None | Some(b'['))
            && self.record.tag("Result").is_some_and(|result| result.as_bytes() == word)
    }

    /// A result that the standard lacks, such as `4-6` or `0.98-1.02`.
    pub(super) fn odd_result(&mut self, length: usize) -> Option<End> {
        let result = text(&self.rest()[..length]);
        if self.has_game() {
            self.warn(format!("{result} is no standard result"));
        }
        self.result(&result, length)
    }

    pub(super) fn result(&mut self, result: &str, length: usize) -> Option<End> {
        if !self.opened.is_empty() {
            self.warn("a result stands in a variation; it is kept as a comment");
            return self.push(Item::Comment(result.into()), length);
        } else if !self.has_game() {
            return self.title();
        }
        self.at += length;
        self.store_result(result);
        self.take_afterword();
        Some(End::Game)
    }

    fn store_result(&mut self, result: &str) {
        let agrees = |value: &str| match tags::first_movers_points(result) {
            Some(points) => tags::first_movers_points(value) == Some(points),
            None => tags::standard_result(value).unwrap_or(value.trim()) == result,
        };
        match self.record.tags.iter_mut().find(|(name, _)| name == "Result") {
            _ if result == "*" => {}
            None => self.record.tags.push(("Result".into(), result.into())),
            Some((_, value)) if matches!(value.trim(), "" | "*" | "?") => *value = result.into(),
            Some((_, value)) if agrees(value) => {}
            Some((_, value)) => {
                let message = format!(
                    "the game ends with {result}, but its Result tag says '{}'",
                    excerpt(value)
                );
                self.warn(message);
                self.record.body.push(Item::Comment(result.into()));
            }
        }
    }

    /// Takes what follows a result on its line, unless that starts another game.
    fn take_afterword(&mut self) {
        for _ in 0..100 {
            self.at += lex::blanks(self.rest());
            let rest = self.rest();
            if let Some((result, length)) = lex::result(rest) {
                self.store_result(result);
                self.at += length;
                continue;
            }
            match rest {
                [b'*', ..] => self.at += 1,
                [b'{' | b'%' | b';', ..] if self.try_comment() => {}
                [] | [b'\r' | b'\n' | b'[' | b'/' | b'{' | b'%' | b';' | b'0'..=b'9', ..] => return,
                _ => return self.take_remark(),
            }
        }
    }

    /// Takes a comment if it is sound; a bad one is left for the next game to report.
    fn try_comment(&mut self) -> bool {
        let (at, line) = (self.at, self.line);
        let (error, warnings) = (self.record.error.clone(), self.record.warnings.len());
        let is_sound = self.token().is_none();
        if !is_sound {
            self.seen = self.seen.max(self.at);
            (self.at, self.line) = (at, line);
            self.record.error = error;
            self.record.warnings.truncate(warnings);
        }
        is_sound
    }

    /// Keeps the rest of the line, such as `(on time)`, if it holds nothing but words.
    fn take_remark(&mut self) {
        let near = self.near();
        let line = &near[..lex::line(near)];
        let is_whole = line.len() < near.len() || near.len() == self.rest().len();
        let starts_game = lex::squares(line).is_some()
            || lex::starts_fen(line)
            || lex::find_word(line, lex::starts_game).is_some();
        if is_whole && !starts_game && !line.contains(&0) {
            self.warn("text follows the result; it is kept as a comment");
            self.keep(line, line.len());
        }
    }
}
