//! Parses the text of one game, without the rules.

mod ending;
mod free_text;
mod header;

pub(crate) use self::free_text::ABOVE_THE_GAME;
use crate::{
    lex::{self, text},
    record::{Item, Record, Written},
};

/// How deep variations may nest.
pub(crate) const MAX_NESTING: usize = 100;
/// The longest comment, tag or word, in bytes.
pub(crate) const MAX_TOKEN: usize = 1 << 20;
/// The most moves, tags and annotations of one game.
const MAX_ITEMS: usize = 100_000;
/// How far the parser looks ahead to tell what some text is, in bytes.
const LOOKAHEAD: usize = 2048;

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

/// Where a game's first move or move number stands.
#[derive(Clone, Copy)]
struct FirstPlay {
    at: usize,
    line: u64,
    item: usize,
    warnings: usize,
}

/// A move number that waits for its move.
#[derive(Clone, Copy)]
struct Waiting {
    number: u32,
    line: u64,
    has_ellipsis: bool,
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
    has_setup: bool,
    first_play: Option<FirstPlay>,
    waiting: Option<Waiting>,
    /// The main line's latest move number, or 0 if there is none since the last set-up.
    last_number: u32,
    /// The moves of the main line since that number.
    moves_since_number: usize,
    /// Whether the game before this one was a bare FEN without moves.
    pub(crate) follows_position: bool,
    /// The line on which the previous token ended.
    previous_line: u64,
    /// The offset of the first token.
    first_token: usize,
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
            has_setup: false,
            first_play: None,
            waiting: None,
            last_number: 0,
            moves_since_number: 0,
            follows_position: false,
            previous_line: line,
            first_token: 0,
        }
    }

    /// Whether there is a game: comments alone are none.
    pub(crate) fn has_game(&self) -> bool {
        !self.record.tags.is_empty()
            || self.moves > 0
            || self.has_setup
            || self.record.error.is_some()
    }

    /// The text ahead, as far as one token may reach.
    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..self.text.len().min(self.at + MAX_TOKEN + 2)]
    }

    /// The text that may be looked at without being taken.
    fn near(&self) -> &'a [u8] {
        &self.text[self.at..self.text.len().min(self.at + LOOKAHEAD)]
    }

    /// Whether the token ahead is the first of its line, or of the game's text.
    fn starts_line(&self) -> bool {
        self.line > self.previous_line || self.at == self.first_token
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
        self.skip_blanks();
        self.first_token = self.at;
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
            [b'#', ..] if self.is_position() || self.is_in_list() => self.rest_of_line(1),
            [b'?' | b'B' | b'b', b':', ..] if self.is_at_fen() => self.bare_fen(),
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
            [b'*', ..] => self.star(),
            [b'/', b'F' | b'f', ..] => self.setup(),
            [b'.', b'.', ..] | [0xe2, 0x80, 0xa6, ..] => {
                self.at +=
                    lex::run(rest, |byte| byte == b'.').max(3 * usize::from(rest[0] != b'.'));
                self.waiting.iter_mut().for_each(|waiting| waiting.has_ellipsis = true);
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
        if let Some(Waiting { number, line, .. }) = self.waiting.take() {
            self.record.warn(line, format!("the move number {number} has no move"));
        }
    }

    /// A move, a move number or a result.
    #[inline]
    fn play(&mut self, rest: &[u8]) -> Option<End> {
        if let Some(length) = lex::decimal_result(rest) {
            return self.odd_result(length);
        } else if let Some((result, length)) = lex::result(rest) {
            return self.result(result, length);
        } else if let Some(number) = lex::number(rest) {
            return self.number(number);
        }
        let Some((spots, takes, length)) = lex::squares(rest) else { return self.junk() };
        if length <= 5 && self.is_odd_result(&rest[..length]) {
            return self.odd_result(length);
        }
        self.note_play();
        self.moves += 1;
        self.moves_since_number += usize::from(self.opened.is_empty());
        let waiting = self.waiting.take();
        let written = Written {
            spots,
            takes,
            joined: false,
            number: waiting.map_or(0, |waiting| waiting.number),
            has_ellipsis: waiting.is_some_and(|waiting| waiting.has_ellipsis),
            line: self.line,
            played: None,
        };
        self.push(Item::Move(written), length)
    }

    #[inline]
    fn note_play(&mut self) {
        if self.first_play.is_none() {
            self.first_play = Some(FirstPlay {
                at: self.at,
                line: self.line,
                item: self.record.body.len(),
                warnings: self.record.warnings.len(),
            });
        }
    }

    /// Whether the game is past its first move, so that a `1.` would start another.
    fn is_past_move_one(&self) -> bool {
        self.moves > 0
            && (self.last_number > 1 || self.last_number == 1 && self.moves_since_number > 1)
    }

    #[inline]
    fn number(&mut self, number: lex::Number) -> Option<End> {
        let lex::Number { value, length } = number;
        if self.opened.is_empty() {
            if value == 1 && self.is_past_move_one() && self.starts_line() {
                return self.unterminated();
            } else if value > 1 && !self.has_game() && lex::is_numbered_move(self.rest()) {
                self.warn(format!("a game without tags starts at move {value}"));
            }
            if std::mem::replace(&mut self.last_number, value) != value {
                self.moves_since_number = 0;
            }
        }
        if self.waiting.is_some_and(|waiting| waiting.number != value) {
            self.expect_no_move();
        }
        self.note_play();
        self.at += length;
        let dots = lex::run(&self.text[self.at..], |byte| byte == b'.');
        self.at += dots;
        self.waiting = Some(Waiting { number: value, line: self.line, has_ellipsis: dots > 0 });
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
        if self.opened.is_empty() {
            self.last_number = 0;
            self.has_setup = true;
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
