//! Parses the text of one game, without the rules.

mod free_text;

use damier_core::text::excerpt;

use crate::{
    lex::{self, text},
    record::{Item, Record, Written},
    tags,
};

/// How deep variations may nest.
pub(crate) const MAX_NESTING: usize = 100;
/// The longest comment, tag or word, in bytes.
pub(crate) const MAX_TOKEN: usize = 1 << 20;
/// The most moves, tags and annotations of one game.
const MAX_ITEMS: usize = 100_000;

/// How the parsing of a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// At the game's end.
    Game,
    /// At the end of the text.
    Text,
    /// At a limit: what follows, up to the next tags, is to be skipped.
    Refused,
}

/// A variation that has been opened.
struct Opened {
    at: usize,
    line: u64,
    item: usize,
    warnings: usize,
}

pub(crate) struct Parser<'a> {
    text: &'a [u8],
    /// The bytes that have been taken.
    pub(crate) at: usize,
    /// The furthest that the parser has looked, beyond the token at `at`.
    pub(crate) seen: usize,
    pub(crate) line: u64,
    pub(crate) record: Record,
    opened: Vec<Opened>,
    moves: usize,
    /// Where the first move or move number stands: its offset and line.
    first_play: Option<(usize, u64)>,
    /// A move number that waits for its move, and its line.
    waiting: Option<(u64, u64)>,
    last_number: u64,
    /// The line on which the previous token ended.
    previous_line: u64,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(text: &'a [u8], line: u64) -> Parser<'a> {
        let record = Record { line, body: Vec::with_capacity(128), ..Record::default() };
        Parser {
            text,
            at: 0,
            seen: 0,
            line,
            record,
            opened: Vec::new(),
            moves: 0,
            first_play: None,
            waiting: None,
            last_number: 0,
            previous_line: line,
        }
    }

    /// Whether there is a game: comments alone are none.
    pub(crate) fn has_game(&self) -> bool {
        !self.record.tags.is_empty() || self.moves > 0 || self.record.error.is_some()
    }

    /// The text ahead, as far as one token may reach.
    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..self.text.len().min(self.at + MAX_TOKEN + 2)]
    }

    /// Takes text that may hold line ends.
    fn take(&mut self, length: usize) {
        self.line +=
            count_lines(&self.text[self.at..self.at + length], self.text.get(self.at + length));
        self.at += length;
    }

    #[inline]
    fn skip_blanks(&mut self) {
        loop {
            match self.text[self.at..] {
                [b' ', ..] => self.at += 1,
                [b'\r', b'\n', ..] => (self.at, self.line) = (self.at + 2, self.line + 1),
                [b'\r' | b'\n', ..] => (self.at, self.line) = (self.at + 1, self.line + 1),
                [b'!'..=b'~', ..] => return,
                _ => match lex::blanks(&self.text[self.at..]) {
                    0 => return,
                    length => self.at += length,
                },
            }
        }
    }

    fn warn(&mut self, message: impl Into<String>) {
        self.record.warn(self.line, message);
    }

    fn refuse(&mut self, message: String) -> Option<End> {
        self.record.error = None;
        self.record.fail(self.line, message);
        Some(End::Refused)
    }

    fn too_long(&mut self, what: &str) -> Option<End> {
        self.seen = self.seen.max(self.at + MAX_TOKEN);
        self.refuse(format!("a {what} is longer than 1 MiB, the limit"))
    }

    /// Parses up to the end of the game.
    pub(crate) fn game(&mut self) -> End {
        let end = loop {
            self.previous_line = self.line;
            self.skip_blanks();
            if !self.has_game() && self.first_play.is_none() {
                self.record.line = self.line;
            }
            if self.record.body.len() + self.record.tags.len() > MAX_ITEMS {
                self.refuse(format!(
                    "a game has more than {MAX_ITEMS} moves, tags and annotations, the limit"
                ));
                break End::Refused;
            }
            if let Some(end) = self.token() {
                break end;
            }
        };
        if let Some(opened) = self.opened.first() {
            self.record.fail(opened.line, "this '(' is never closed");
        }
        self.expect_no_move();
        end
    }

    #[inline]
    fn token(&mut self) -> Option<End> {
        let rest = self.rest();
        match *rest {
            [] => Some(End::Text),
            [b'[', ..] => self.tag(),
            [b'{', ..] => self.comment(),
            [b'%' | b';', ..] => self.rest_of_line(1),
            [b'(', ..] => self.open(),
            [b')', ..] if !self.opened.is_empty() => {
                self.expect_no_move();
                self.opened.pop();
                self.push(Item::Close, 1)
            }
            [b'!' | b'?', ..] => {
                let length = lex::run(rest, |byte| b"!?".contains(&byte));
                self.push(Item::Strength(text(&rest[..length])), length)
            }
            [b'$', b'0'..=b'9', ..] => {
                let length = 1 + lex::run(&rest[1..], |byte| byte.is_ascii_digit());
                match text(&rest[1..length]).parse() {
                    Ok(glyph) => self.push(Item::Nag(glyph), length),
                    Err(_) => self.junk(),
                }
            }
            [b'*', ..] => self.result("*", 1),
            [b'/', b'F' | b'f', ..] => self.setup(),
            [b'.', b'.', ..] | [0xe2, 0x80, 0xa6, ..] => {
                self.at +=
                    lex::run(rest, |byte| byte == b'.').max(3 * usize::from(rest[0] != b'.'));
                None
            }
            _ => self.play(rest),
        }
    }

    fn push(&mut self, item: Item, length: usize) -> Option<End> {
        self.record.body.push(item);
        self.at += length;
        None
    }

    fn expect_no_move(&mut self) {
        if let Some((number, line)) = self.waiting.take() {
            self.record.warn(line, format!("the move number {number} has no move"));
        }
    }

    /// A move, a move number or a result.
    #[inline]
    fn play(&mut self, rest: &[u8]) -> Option<End> {
        if let Some((result, length)) = lex::result(rest) {
            return self.result(result, length);
        }
        let digits = lex::run(&rest[..rest.len().min(7)], |byte| byte.is_ascii_digit());
        if digits > 0 && rest.get(digits) == Some(&b'.') {
            let number = rest[..digits]
                .iter()
                .fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
            return self.number(number, digits + lex::run(&rest[digits..], |byte| byte == b'.'));
        }
        let Some((spots, takes, length)) = lex::squares(rest) else { return self.junk() };
        if length <= 5 && self.is_odd_result(&rest[..length]) {
            self.warn(format!("{} is no standard result", text(&rest[..length])));
            return self.result("*", length);
        }
        self.first_play.get_or_insert((self.at, self.line));
        (self.moves, self.waiting) = (self.moves + 1, None);
        self.push(
            Item::Move(Written { spots, takes, joined: false, line: self.line, played: None }),
            length,
        )
    }

    /// Whether what looks like a move repeats the `Result` tag at the very end, as `4-6` may.
    #[inline]
    fn is_odd_result(&self, word: &[u8]) -> bool {
        let next =
            self.text[self.at + word.len()..].iter().find(|byte| !byte.is_ascii_whitespace());
        matches!(next, None | Some(b'['))
            && self.record.tag("Result").is_some_and(|result| result.as_bytes() == word)
    }

    #[inline]
    fn number(&mut self, number: u64, length: usize) -> Option<End> {
        if self.opened.is_empty() {
            let starts_line = self.line > self.previous_line;
            if number == 1 && self.moves > 0 && self.last_number > 1 && starts_line {
                return self.unterminated();
            }
            self.last_number = number;
        }
        if self.waiting.is_some_and(|(waiting, _)| waiting != number) {
            self.expect_no_move();
        }
        self.first_play.get_or_insert((self.at, self.line));
        self.waiting = Some((number, self.line));
        self.at += length;
        None
    }

    fn unterminated(&mut self) -> Option<End> {
        self.record.warn(self.previous_line, "the game ends without a result or *");
        Some(End::Game)
    }

    fn result(&mut self, result: &'static str, length: usize) -> Option<End> {
        if !self.opened.is_empty() {
            self.warn("a result stands in a variation; it is kept as a comment");
            return self.push(Item::Comment(result.into()), length);
        }
        self.at += length;
        if !self.has_game() {
            return None;
        }
        match self.record.tags.iter_mut().find(|(name, _)| name == "Result") {
            _ if result == "*" => {}
            None => self.record.tags.push(("Result".into(), result.into())),
            Some((_, value)) if matches!(value.trim(), "" | "*" | "?") => *value = result.into(),
            Some((_, value))
                if tags::first_movers_points(value) == tags::first_movers_points(result) => {}
            Some((_, value)) => {
                let message = format!(
                    "the game ends with {result}, but its Result tag says '{}'",
                    excerpt(value)
                );
                self.warn(message);
                self.record.body.push(Item::Comment(result.into()));
            }
        }
        self.take_afterword();
        Some(End::Game)
    }

    fn tag(&mut self) -> Option<End> {
        let rest = self.rest();
        let Some(tag) = lex::tag(rest) else { return self.junk() };
        let name = tags::usual_name(tag.name);
        if tag.flaw.is_some()
            && (self.moves > 0 || !self.opened.is_empty())
            && self.line == self.previous_line
        {
            return self.junk();
        } else if self.moves > 0 || !self.opened.is_empty() {
            return self.unterminated();
        } else if tag.length > MAX_TOKEN {
            return self.too_long("tag");
        }
        // The first tags are enough to tell a repeat, and keep a flood of tags linear.
        if self.record.tags.iter().take(64).any(|(own, _)| *own == name) {
            if self.line > self.previous_line + 1
                || self.record.fen_line > 0
                || self.first_play.is_some()
            {
                return self.unterminated();
            }
            self.warn(format!("the tag {} is repeated; the first counts", excerpt(&name)));
        }
        if let Some(flaw) = tag.flaw {
            self.warn(format!("the tag {} {flaw}", excerpt(&name)));
        }
        if name == "FEN" {
            self.record.fen_line = self.line;
        }
        self.check_decoding(&tag.value);
        self.record.tags.push((name, tag.value));
        self.at += tag.length;
        None
    }

    fn check_decoding(&mut self, text: &str) {
        if text.contains('\u{fffd}') {
            self.warn("some bytes do not fit the file's encoding; name the right one");
        }
    }

    fn open(&mut self) -> Option<End> {
        let rest = self.rest();
        let marks = lex::run(&rest[1..], |byte| b"!?".contains(&byte));
        if marks > 0 && rest.get(1 + marks) == Some(&b')') {
            return self.push(Item::Strength(text(&rest[..marks + 2])), marks + 2);
        } else if self.opened.len() == MAX_NESTING {
            return self.refuse(format!("variations nest more than {MAX_NESTING} deep, the limit"));
        }
        let (item, warnings) = (self.record.body.len(), self.record.warnings.len());
        self.opened.push(Opened { at: self.at, line: self.line, item, warnings });
        self.push(Item::Open, 1)
    }

    fn setup(&mut self) -> Option<End> {
        let rest = self.rest();
        let inside = &rest[1..1 + lex::run(&rest[1..], |byte| !b"/\r\n".contains(&byte))];
        if rest.get(1 + inside.len()) != Some(&b'/')
            || !inside.get(..3).is_some_and(|name| name.eq_ignore_ascii_case(b"FEN"))
        {
            return self.junk();
        }
        self.push(
            Item::Setup(text(&inside[3..]).trim().trim_matches('"').into(), self.line),
            inside.len() + 2,
        )
    }
}

/// The line ends in some text, given the byte that follows it.
pub(crate) fn count_lines(text: &[u8], next: Option<&u8>) -> u64 {
    let ends_line = |&at: &usize| text[at] == b'\n' || text.get(at + 1).or(next) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', text).filter(ends_line).count() as u64
}
