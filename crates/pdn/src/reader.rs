//! Reads a file game by game, holding little more than two games at a time.

use std::io::{self, Read};

use damier_core::Variant;

use crate::{
    Decoded, Encoding, Item, Record,
    guess::Habit,
    lex,
    parse::{ABOVE_THE_GAME, End, Parser, count_lines},
    setup,
};

/// The longest game, in bytes.
const MAX_GAME: usize = 4 << 20;
/// A game is taken as whole once this much text follows all that its parser has looked at.
const MARGIN: usize = 4096;

/// How a file is to be read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The variant of games that have no `GameType` tag.
    pub variant: Option<Variant>,
    /// Whether `variant` outranks that tag.
    pub force_variant: bool,
    /// The encoding, in place of the one that is detected.
    pub encoding: Option<&'static Encoding>,
}

/// What is next in a file.
enum Parsed {
    Game(Record),
    /// The end of the file, with any comments and warnings that stand before it in no game.
    Rest(Record),
}

/// The games of a file, good and bad.
pub struct Reader<R> {
    source: Decoded<R>,
    options: Options,
    text: Vec<u8>,
    at: usize,
    line: u64,
    ended: bool,
    games: u64,
    /// What follows the latest game. It is parsed early, because text after the last game is that
    /// game's.
    ahead: Option<io::Result<Parsed>>,
    /// Whether the game that was parsed last is a bare FEN without moves.
    follows_position: bool,
    /// The variant that an earlier game named, or that alone fitted it.
    habit: Habit,
}

impl<R: Read> Reader<R> {
    /// Starts at the beginning of `source`, which needs no buffering.
    pub fn new(source: R, options: Options) -> Reader<R> {
        let source = Decoded::new(source, options.encoding);
        Reader {
            source,
            options,
            text: Vec::new(),
            at: 0,
            line: 1,
            ended: false,
            games: 0,
            ahead: None,
            follows_position: false,
            habit: Habit::default(),
        }
    }

    /// Reads until `wanted` bytes lie ahead, or the file ends.
    fn fill(&mut self, wanted: usize) -> io::Result<()> {
        if self.text.len() - self.at < wanted && !self.ended {
            self.text.drain(..std::mem::take(&mut self.at));
            while self.text.len() < wanted && !self.ended {
                self.ended = !self
                    .source
                    .append_to(&mut self.text)
                    .inspect_err(|_| (self.ended, self.at) = (true, self.text.len()))?;
            }
        }
        Ok(())
    }

    /// Skips the rest of a refused game: up to tags that follow something else.
    fn skip_game(&mut self) -> io::Result<()> {
        let mut in_tags = self.text.get(self.at) == Some(&b'[');
        loop {
            self.fill(2 * MARGIN)?;
            let rest = &self.text[self.at..];
            let length = (lex::line(&rest[..rest.len().min(MARGIN)]) + 1).min(rest.len());
            if length == 0 {
                return Ok(());
            }
            let (piece, next) = rest.split_at(length);
            let ends = count_lines(piece, next.first());
            (self.at, self.line) = (self.at + length, self.line + ends);
            if ends > 0 && lex::starts_tag(next) && !in_tags {
                return Ok(());
            } else if ends > 0 {
                in_tags &= next.starts_with(b"[");
            }
        }
    }

    fn parse(&mut self) -> io::Result<Parsed> {
        let mut wanted = 8 * MARGIN;
        loop {
            self.fill(wanted)?;
            let ahead = &self.text[self.at..];
            let text = &ahead[..ahead.len().min(MAX_GAME + MARGIN)];
            let mut parser = Parser::new(text, self.line);
            parser.follows_position = self.follows_position;
            let mut end = parser.game();
            let is_all = self.ended && text.len() == ahead.len();
            if !is_all && parser.at.max(parser.seen) + MARGIN > text.len() && text.len() <= MAX_GAME
            {
                wanted = 2 * text.len();
                continue;
            } else if !is_all && end == End::Text {
                parser.record.error = None;
                parser.record.fail(parser.record.line, "a game is longer than 4 MiB, the limit");
                end = End::Refused;
            }
            let found = parser.has_game();
            let taken = &text[..parser.at];
            let blank_lines = count_lines(&taken[taken.trim_ascii_end().len()..], None);
            (self.at, self.line) = (self.at + parser.at, parser.line);
            let mut record = parser.record;
            record.last_line = self.line.saturating_sub(blank_lines).max(record.line);
            if end == End::Refused {
                self.skip_game()?;
                record.last_line = self.line - u64::from(self.at < self.text.len());
            }
            self.follows_position =
                record.is_bare_fen && !record.body.iter().any(|item| matches!(item, Item::Move(_)));
            return Ok(if found { Parsed::Game(record) } else { Parsed::Rest(record) });
        }
    }
}

/// Gives the last game the text that follows it.
fn append(record: &mut Record, rest: Record) {
    record.body.extend(rest.body);
    for note in rest.warnings {
        let message = match note.message.as_str() {
            ABOVE_THE_GAME => "text follows the last game; it is kept as a comment",
            other => other,
        };
        record.warn(note.line, message);
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = io::Result<Record>;

    fn next(&mut self) -> Option<io::Result<Record>> {
        self.next_unless(&|| false)
    }
}

impl<R: Read> Reader<R> {
    /// The next game, or an error once `stops` is true. It is asked before each move is replayed.
    pub fn next_unless(&mut self, stops: &dyn Fn() -> bool) -> Option<io::Result<Record>> {
        let mut record = match self.ahead.take().unwrap_or_else(|| self.parse()) {
            Ok(Parsed::Game(record)) => record,
            Ok(Parsed::Rest(_)) => return None,
            Err(error) => return Some(Err(error)),
        };
        match self.parse() {
            Ok(Parsed::Rest(rest)) => append(&mut record, rest),
            next => self.ahead = Some(next),
        }
        self.games += 1;
        record.number = self.games;
        if record.error.is_none() {
            setup::play(&mut record, &self.options, &mut self.habit, stops);
        }
        if stops() {
            return Some(Err(io::ErrorKind::Interrupted.into()));
        }
        record.warnings.sort_by_key(|note| note.line);
        Some(Ok(record))
    }
}
