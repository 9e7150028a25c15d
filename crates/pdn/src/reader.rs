//! Reads a file game by game, holding little more than one game's text.

use std::io::{self, Read};

use damier_core::Variant;

use crate::{
    Decoded, Encoding, Record, lex,
    parse::{End, Parser, count_lines},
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

/// The games of a file, good and bad.
pub struct Reader<R> {
    source: Decoded<R>,
    options: Options,
    text: Vec<u8>,
    at: usize,
    line: u64,
    ended: bool,
    games: u64,
    /// The variant that alone fitted an earlier game.
    habit: Option<Variant>,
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
            habit: None,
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

    fn parse(&mut self) -> io::Result<Option<Record>> {
        let mut wanted = 8 * MARGIN;
        loop {
            self.fill(wanted)?;
            let ahead = &self.text[self.at..];
            let text = &ahead[..ahead.len().min(MAX_GAME + MARGIN)];
            let mut parser = Parser::new(text, self.line);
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
            (self.at, self.line) = (self.at + parser.at, parser.line);
            let record = parser.record;
            if end == End::Refused {
                self.skip_game()?;
            }
            if found || end == End::Text {
                return Ok(found.then_some(record));
            }
        }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = io::Result<Record>;

    fn next(&mut self) -> Option<io::Result<Record>> {
        let record = self.parse().transpose()?;
        Some(record.map(|mut record| {
            self.games += 1;
            record.number = self.games;
            if record.error.is_none() {
                setup::play(&mut record, &self.options, &mut self.habit);
            }
            record.warnings.sort_by_key(|note| note.line);
            record
        }))
    }
}
