//! The text between tags and moves: comments, titles, prose in parentheses and stray words.

use damier_core::text::excerpt;

use super::{End, MAX_NESTING, MAX_TOKEN, Opened, Parser, count_lines};
use crate::{
    lex::{self, text},
    record::Item,
};

impl Parser<'_> {
    /// Keeps text as a comment, and takes `length` bytes.
    fn keep(&mut self, comment: &[u8], length: usize) -> Option<End> {
        let mut comment = text(comment.trim_ascii());
        if comment.contains('\r') {
            comment = comment.replace("\r\n", "\n").replace('\r', "\n");
        }
        self.check_decoding(&comment);
        self.record.body.push(Item::Comment(comment));
        self.take(length);
        None
    }

    pub(super) fn rest_of_line(&mut self, skip: usize) -> Option<End> {
        let rest = self.rest();
        match lex::line(rest) {
            length if length > MAX_TOKEN => self.too_long("line"),
            length => self.keep(&rest[skip..length], length),
        }
    }

    /// Gives up on a bracket that is not closed in `rest[..reach]`, and goes on at the next tags.
    fn unclosed(&mut self, rest: &[u8], reach: usize) -> Option<End> {
        self.seen = self.seen.max(self.at + reach);
        let next_game = lex::next_tag_line(&rest[..reach]);
        if next_game.is_none() && reach > MAX_TOKEN {
            return self.too_long("comment");
        }
        self.record.fail(self.line, format!("this '{}' is never closed", char::from(rest[0])));
        self.take(next_game.unwrap_or(reach));
        Some(End::Game)
    }

    pub(super) fn comment(&mut self) -> Option<End> {
        let rest = self.rest();
        let (mut depth, mut end) = (1, None);
        let mut from = 1;
        // Braces do not nest, so a comment ends at its first '}', unless more of them follow than
        // later comments account for.
        while depth > 0 {
            let at = memchr::memchr2(b'{', b'}', &rest[from..]).map_or(rest.len(), |at| from + at);
            self.seen = self.seen.max(self.at + at);
            let closes = rest.get(at) == Some(&b'}');
            if (from > 1 || !closes)
                && (at == rest.len() || lex::next_tag_line(&rest[from..at]).is_some())
            {
                match end {
                    Some(_) => break,
                    None => return self.unclosed(rest, at),
                }
            }
            if !closes && (end.is_some() || depth > MAX_NESTING) {
                break;
            } else if !closes {
                let line = self.line + count_lines(&rest[..at], None);
                self.record.warn(line, "a comment holds a '{', but comments do not nest");
            }
            (depth, end, from) =
                if closes { (depth - 1, Some(at), at + 1) } else { (depth + 1, end, at + 1) };
        }
        match end {
            Some(end) => self.keep(&rest[1..end], end + 1),
            None => self.refuse(format!("braces nest more than {MAX_NESTING} deep, the limit")),
        }
    }

    /// Takes the comments after a result that are on its line, or that end the file.
    pub(super) fn take_afterword(&mut self) {
        let mark = |parser: &Parser| {
            (parser.at, parser.line, parser.record.body.len(), parser.record.warnings.len())
        };
        let (mut kept, result_line, error) = (mark(self), self.line, self.record.error.clone());
        for _ in 0..100 {
            self.skip_blanks();
            let on_its_line = self.line == result_line;
            match self.rest() {
                [] => kept = mark(self),
                [b'{' | b'%' | b';', ..] if self.token().is_none() => {
                    kept = if on_its_line { mark(self) } else { kept };
                    continue;
                }
                _ => {}
            }
            break;
        }
        self.seen = self.seen.max(self.at);
        (self.at, self.line, self.record.error) = (kept.0, kept.1, error);
        self.record.body.truncate(kept.2);
        self.record.warnings.truncate(kept.3);
    }

    /// Takes the innermost parentheses as prose, whatever moves they mention.
    fn prose(&mut self, opened: Opened) -> Option<End> {
        let dropped =
            self.record.body.drain(opened.item..).filter(|item| matches!(item, Item::Move(_)));
        self.moves -= dropped.count();
        self.record.warnings.truncate(opened.warnings);
        self.seen = self.seen.max(self.at);
        (self.at, self.line, self.waiting) = (opened.at, opened.line, None);
        let (rest, mut depth, mut from) = (self.rest(), 0, 0);
        for at in memchr::memchr2_iter(b'(', b')', rest) {
            if lex::next_tag_line(&rest[from..at]).is_some() {
                return self.unclosed(rest, at);
            }
            (depth, from) = (depth + if rest[at] == b'(' { 1 } else { -1 }, at);
            if depth == 0 {
                self.warn("parentheses hold words, not a variation; they are kept as a comment");
                return self.keep(&rest[1..at], at + 1);
            }
        }
        self.unclosed(rest, rest.len())
    }

    /// Whether the line ahead stands alone above a game, as a title does.
    fn is_title(&self) -> bool {
        let before_tags = || {
            let rest = self.rest();
            lex::starts_tag(rest[lex::line(rest)..].trim_ascii_start())
        };
        let began_here = self.first_play.is_none_or(|(_, line)| line == self.line);
        self.record.tags.is_empty() && began_here && (self.moves == 0 || before_tags())
    }

    /// Text that is nothing in PDN.
    pub(super) fn junk(&mut self) -> Option<End> {
        let rest = self.rest();
        let word = &rest[..lex::word(rest)];
        if word.contains(&0) {
            return self.refuse("the file holds NUL bytes: it is no text, or UTF-16 without a byte order mark, which needs its encoding named".into());
        } else if word.len() > MAX_TOKEN {
            return self.too_long("word");
        } else if let Some(opened) = self.opened.pop() {
            return self.prose(opened);
        }
        let is_number = word.iter().all(u8::is_ascii_digit) && word.len() < 4;
        if is_number && lex::squares(rest[word.len()..].trim_ascii_start()).is_some() {
            self.warn("a move number lacks its full stop");
            return self.number(text(word).parse().unwrap_or(0), word.len());
        }
        if self.is_title() {
            self.record.body.retain(|item| !matches!(item, Item::Move(_)));
            self.at = self.first_play.take().map_or(self.at, |(at, _)| at);
            (self.moves, self.waiting, self.last_number) = (0, None, 0);
            self.warn("text stands above the game; it is kept as a comment");
            return self.rest_of_line(0);
        }
        let shown = excerpt(&text(word));
        if word.iter().any(u8::is_ascii_digit) && !is_number && !word.starts_with(b"[") {
            self.record.fail(self.line, format!("cannot read '{shown}' as a move"));
        } else if word.iter().all(|byte| b".,-)}".contains(byte)) {
            self.warn(format!("a stray '{shown}' is skipped"));
            self.waiting = self.waiting.filter(|_| !word.contains(&b'-'));
            self.at += word.len();
            return None;
        } else {
            self.warn(format!("'{shown}' is no move; it is kept as a comment"));
        }
        self.keep(word, word.len())
    }
}
