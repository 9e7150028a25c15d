//! Finds the bytes of games from their line numbers, in any encoding and with any line ends.

use std::{
    fs::File,
    io::{self, BufReader, Bytes, Read},
    ops::Range,
};

/// How text is stored in a file: as its byte order mark says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// UTF-8, and others in which ASCII stands for itself.
    Bytes,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding of a file that begins so, and the length of its byte order mark.
    pub(super) fn of(beginning: &[u8]) -> (Encoding, u64) {
        match beginning {
            [0xff, 0xfe, ..] => (Encoding::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16Be, 2),
            [0xef, 0xbb, 0xbf, ..] => (Encoding::Bytes, 3),
            _ => (Encoding::Bytes, 0),
        }
    }

    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Encoding::Bytes => text.into(),
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// The lines of a game, counted from 1 as the PDN reader does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// The last line of the game before it, or 0.
    pub(super) previous: u64,
    pub(super) first: u64,
    pub(super) last: u64,
    /// The first line of the game after it, or `u64::MAX`.
    pub(super) next: u64,
}

impl Span {
    pub(super) fn shares_a_line(&self) -> bool {
        self.previous >= self.first || self.next <= self.last
    }
}

/// The bytes of a game, with the blank lines after it and any text that touches it.
pub(super) struct Extent {
    pub(super) bytes: Range<u64>,
    /// Whether there is no such text, and the game ends in a blank line.
    pub(super) stands_alone: bool,
}

/// The lines between two games. Text there goes with the game that it touches, the earlier if it
/// touches both. A blank line inside a comment sets nothing apart.
#[derive(Clone, Copy)]
struct Gap {
    /// The line that follows it.
    until: u64,
    end_of_earlier: u64,
    start_of_later: u64,
    /// Whether it has lines, and the first is blank.
    opens_blank: bool,
}

/// Walks through a file once.
pub(super) struct Locator {
    bytes: Bytes<BufReader<File>>,
    encoding: Encoding,
    /// The next code unit, which is at `offset` and on `line`.
    unit: Option<u16>,
    offset: u64,
    line: u64,
    /// Whether a `{` is open.
    in_comment: bool,
    gap: Option<Gap>,
}

impl Locator {
    /// Starts at `offset`, where the file stands, after its byte order mark.
    pub(super) fn new(file: File, encoding: Encoding, offset: u64) -> io::Result<Locator> {
        let bytes = BufReader::new(file).bytes();
        let mut locator =
            Locator { bytes, encoding, unit: None, offset, line: 1, in_comment: false, gap: None };
        locator.unit = locator.read_unit()?;
        Ok(locator)
    }

    fn read_unit(&mut self) -> io::Result<Option<u16>> {
        let Some(first) = self.bytes.next().transpose()? else { return Ok(None) };
        let join = match self.encoding {
            Encoding::Bytes => return Ok(Some(first.into())),
            Encoding::Utf16Le => u16::from_le_bytes,
            Encoding::Utf16Be => u16::from_be_bytes,
        };
        Ok(self.bytes.next().transpose()?.map(|second| join([first, second])))
    }

    fn is_at(&self, symbol: u8) -> bool {
        self.unit == Some(symbol.into())
    }

    fn advance(&mut self) -> io::Result<()> {
        self.offset += if self.encoding == Encoding::Bytes { 1 } else { 2 };
        self.unit = self.read_unit()?;
        Ok(())
    }

    /// Passes one line, and says whether it was blank.
    fn pass_line(&mut self) -> io::Result<bool> {
        let mut is_blank = true;
        while self.unit.is_some() && !self.is_at(b'\r') && !self.is_at(b'\n') {
            is_blank = is_blank && (self.is_at(b' ') || self.is_at(b'\t'));
            self.in_comment = self.is_at(b'{') || (self.in_comment && !self.is_at(b'}'));
            self.advance()?;
        }
        for end in [b'\r', b'\n'] {
            if self.is_at(end) {
                self.advance()?;
            }
        }
        self.line += 1;
        Ok(is_blank)
    }

    fn is_before(&self, line: u64) -> bool {
        self.line < line && self.unit.is_some()
    }

    fn gap(&mut self, after: u64, until: u64) -> io::Result<Gap> {
        if let Some(gap) = self.gap.filter(|gap| gap.until == until) {
            return Ok(gap);
        }
        while self.is_before(after + 1) {
            // A brace in a tag opens nothing, and the reader has seen where the game ends.
            self.in_comment = false;
            self.pass_line()?;
        }
        let start = self.offset;
        // Where text begins after a blank line: for the first time, and for the last.
        let (mut first_apart, mut last_apart) = (None, None);
        let (mut opens_blank, mut follows_blank) = (false, false);
        while self.is_before(until) {
            let offset = self.offset;
            let is_blank = self.pass_line()? && !self.in_comment;
            if follows_blank && !is_blank {
                last_apart = Some(offset);
                first_apart = first_apart.or(last_apart);
            }
            opens_blank |= is_blank && offset == start;
            follows_blank = is_blank;
        }
        let end_of_earlier = first_apart.unwrap_or(self.offset);
        // Text above the first game is the file's title.
        let start_of_later =
            last_apart.filter(|_| !follows_blank && after > 0).unwrap_or(self.offset);
        Ok(*self.gap.insert(Gap { until, end_of_earlier, start_of_later, opens_blank }))
    }

    /// Finds a game that shares no line, and that follows those found before.
    pub(super) fn find(&mut self, span: Span) -> io::Result<Extent> {
        let above = self.gap(span.previous, span.first)?;
        let starts_with_tags = above.start_of_later == self.offset && self.is_at(b'[');
        let below = self.gap(span.last, span.next)?;
        Ok(Extent {
            bytes: above.start_of_later..below.end_of_earlier,
            stands_alone: starts_with_tags && below.opens_blank,
        })
    }
}
