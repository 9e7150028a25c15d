//! The text between tags and moves: comments, titles, prose in parentheses and stray words.

use damier_core::text::excerpt;

use super::{End, MAX_NESTING, MAX_TOKEN, Opened, Parser, count_lines};
use crate::{
    lex::{self, text},
    record::Item,
};

/// The warning for a title.
pub(crate) const ABOVE_THE_GAME: &str = "text stands above the game; it is kept as a comment";

impl Parser<'_> {
    /// Keeps text as a comment, and takes `length` bytes.
    pub(super) fn keep(&mut self, comment: &[u8], length: usize) -> Option<End> {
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
        let lost = &rest[..next_game.unwrap_or(reach)];
        let last_line = self.line + count_lines(lost.trim_ascii_end(), None);
        let bracket = char::from(rest[0]);
        let message =
            format!("this '{bracket}' is never closed; the text is skipped to line {last_line}");
        match self.record.error {
            Some(_) => self.warn(message),
            None => self.record.fail(self.line, message),
        }
        self.take(lost.len());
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

    /// Text in square brackets that is no tag.
    pub(super) fn bracket(&mut self) -> Option<End> {
        let rest = self.rest();
        let end = 1 + lex::run(&rest[1..], |byte| !b"[]\r\n".contains(&byte));
        if rest.get(end) != Some(&b']') || end > MAX_TOKEN {
            return self.junk();
        }
        self.warn("square brackets hold no tag; they are kept as a comment");
        self.keep(&rest[..=end], end + 1)
    }

    /// Whether the line ahead stands above a game's moves: a title, or the remains of a tag.
    fn is_title(&self, word: &[u8]) -> bool {
        if self.has_setup {
            return false;
        } else if self.record.tags.is_empty() {
            // A date such as `10-12 May` looks like one move.
            let is_date = || self.moves == 1 && self.last_number == 0 && self.is_above_tags();
            let began_here = self.first_play.is_none_or(|first| first.line == self.line);
            return began_here && (self.moves == 0 || is_date());
        }
        let is_prose = !word.iter().any(u8::is_ascii_digit);
        self.first_play.is_none()
            && self.starts_line()
            && (memchr::memchr2(b'"', b']', self.line_ahead()).is_some()
                || is_prose && (self.is_above_tags() || self.titles_a_game()))
    }

    /// The rest of the line, as far as it may be looked at.
    fn line_ahead(&self) -> &[u8] {
        &self.near()[..lex::line(self.near())]
    }

    /// Whether tags follow the line ahead.
    fn is_above_tags(&self) -> bool {
        lex::starts_tag(self.near()[self.line_ahead().len()..].trim_ascii_start())
    }

    /// Whether the line ahead holds only words, between a game without a result and the next tags.
    fn is_between_games(&self, word: &[u8]) -> bool {
        let is_play = |word: &[u8]| lex::result(word).is_some() || lex::is_move(word);
        self.starts_line()
            && !word.iter().any(u8::is_ascii_digit)
            && self.is_above_tags()
            && memchr::memchr2(b'*', b'{', self.line_ahead()).is_none()
            && lex::find_word(self.line_ahead(), is_play).is_none()
    }

    /// Keeps a line as a comment, up to any game that starts on it.
    pub(super) fn title(&mut self) -> Option<End> {
        if let Some(first) = self.first_play.take_if(|first| first.line == self.line) {
            self.record.body.truncate(first.item);
            self.record.warnings.truncate(first.warnings);
            self.at = first.at;
            self.moves = 0;
            self.waiting = None;
            self.last_number = 0;
        }
        let rest = self.rest();
        let line = self.line_ahead();
        // Above tags, only plain evidence turns the end of a title into a game.
        let game = if rest.starts_with(b"# ") {
            None
        } else if self.is_above_tags() {
            lex::find_word(line, |word| lex::starts_tag(word) || lex::is_move_one(word))
        } else {
            lex::find_word(line, lex::starts_game)
        };
        self.warn(ABOVE_THE_GAME);
        match game {
            Some(start) => self.keep(&rest[..start], start),
            None => self.rest_of_line(0),
        }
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
            let value = text(word).parse().unwrap_or(0);
            return self.number(lex::Number { value, length: word.len() });
        } else if self.is_at_fen() || self.is_in_list() && !self.titles_a_game() {
            return self.bare_fen();
        } else if self.starts_line() && self.is_past_move_one() && self.titles_a_game() {
            return self.unterminated();
        } else if self.moves < 2 && self.is_title(word) {
            return self.title();
        } else if self.is_between_games(word) {
            self.warn("text follows the moves; it is kept as a comment");
            return self.rest_of_line(0);
        }
        let shown = excerpt(&text(word));
        if word.iter().any(u8::is_ascii_digit) && !is_number && !word.starts_with(b"[") {
            self.record.fail(self.line, format!("cannot read '{shown}' as a move"));
            return self.keep(word, word.len());
        } else if word.iter().all(|byte| b".,-)}".contains(byte)) {
            self.warn(format!("a stray '{shown}' is skipped"));
            self.waiting = self.waiting.filter(|_| !word.contains(&b'-'));
            self.at += word.len();
            return None;
        }
        let words = &rest[..phrase(rest, word.len())];
        self.warn(format!("'{}' is no move; it is kept as a comment", excerpt(&text(words))));
        self.keep(words, words.len())
    }

    /// Whether a game starts further on in the line ahead.
    fn titles_a_game(&self) -> bool {
        lex::find_word(self.line_ahead(), lex::is_move_one).is_some()
    }
}

/// The length of a first word together with the words without digits that follow on its line.
fn phrase(bytes: &[u8], mut length: usize) -> usize {
    loop {
        let start = length + lex::blanks(&bytes[length..]);
        let next = &bytes[start..];
        if !matches!(next, [b'A'..=b'Z' | b'a'..=b'z' | b'-' | 0x80.., ..]) {
            return length;
        }
        let word = &next[..lex::word(next)];
        let is_play = lex::result(next).is_some() || lex::squares(next).is_some();
        if is_play || word.iter().any(|&byte| byte.is_ascii_digit() || byte == 0) {
            return length;
        }
        length = start + word.len();
    }
}
