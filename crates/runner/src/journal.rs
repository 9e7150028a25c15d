//! The PDN file of a match: each game is appended as it ends.

use std::{
    fs::{self, File, Metadata, OpenOptions, TryLockError},
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    os::unix::fs::{FileExt, MetadataExt},
    path::{Path, PathBuf},
};

use super::{
    Match,
    resume::{self, SavedGame},
    tags, torn,
};

/// No line of ours is longer; those of other programs are read in pieces.
const MAX_LINE: u64 = 1 << 20;

/// What [`Journal::resume`] found.
#[derive(Debug)]
pub struct Resumed {
    /// The number of games that are not played again.
    pub finished: u64,
    /// The bytes that were dropped, of a game that was cut off as it was written.
    pub dropped_bytes: u64,
    /// The indices of games that stay in the file, but lack their result or their last moves and
    /// are played again.
    pub incomplete: Vec<u64>,
}

impl Resumed {
    /// What there is to say about a file that is resumed.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.dropped_bytes > 0 {
            notes.push(format!(
                "dropped the last {} bytes, a game that was cut off as it was written",
                self.dropped_bytes
            ));
        }
        notes.extend(self.incomplete.iter().map(|index| {
            format!(
                "game {} lacks its result or its last moves; it stays, but does not count",
                index + 1
            )
        }));
        if self.finished == 0 {
            notes.push(
                "no finished game of this match is there, so it starts from the first".into(),
            );
        }
        notes
    }
}

/// Where a game of this match lies in the file.
#[derive(Debug)]
struct Entry {
    index: u64,
    bytes: Range<u64>,
}

/// How text is added to a file: as its byte order mark says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// A PDN file that is being added to.
#[derive(Debug)]
pub struct Journal {
    file: File,
    path: PathBuf,
    /// The file as it was opened. Only a plain one, unlike a pipe, can be read and put in order.
    opened: Metadata,
    encoding: Encoding,
    length: u64,
    /// The games that were taken over, in the order of the file.
    resumed: Vec<SavedGame>,
    appended: Vec<Entry>,
}

impl Journal {
    /// Opens a file for appending; what it holds already is kept.
    pub fn open(path: &Path) -> io::Result<Journal> {
        let file = OpenOptions::new().create(true).append(true).open(path)?;
        let opened = file.metadata()?;
        if opened.is_file() && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(io::Error::other("another match is writing to it"));
        }
        let mut mark = [0; 2];
        if opened.is_file() && opened.len() >= 2 {
            File::open(path)?.read_exact(&mut mark)?;
        }
        let encoding = match mark {
            [0xff, 0xfe] => Encoding::Utf16Le,
            [0xfe, 0xff] => Encoding::Utf16Be,
            _ => Encoding::Utf8,
        };
        Ok(Journal {
            file,
            path: path.into(),
            length: opened.len(),
            opened,
            encoding,
            resumed: Vec::new(),
            appended: Vec::new(),
        })
    }

    /// Takes over the games of this match that the file holds, and drops a last one that was cut
    /// off. The match gets the seed that they were played with, unless it was given one.
    pub fn resume(&mut self, plan: &mut Match) -> io::Result<Resumed> {
        let seed = plan.is_seed_given.then_some(plan.settings.seed);
        if !self.opened.is_file() {
            return Err(io::Error::other("only a plain file can be resumed"));
        }
        let key = tags::key(plan);
        let mut file = File::open(&self.path)?;
        let torn = torn::find(&mut file, plan, &key)?;
        file.rewind()?;
        let whole = file.take(torn.as_ref().map_or(u64::MAX, |torn| torn.start));
        let saved = resume::scan(whole, plan.start.variant(), &key, seed)?;
        let seed = seed.or(saved.seed);
        let torn = torn.filter(|torn| {
            (torn.has_key || torn.start == 0 || saved.seed.is_some())
                && torn.seed.zip(seed).is_none_or(|(own, wanted)| own == wanted)
        });
        if saved.seed.is_none() && torn.is_none() && saved.has_others {
            return Err(io::Error::other(
                "its games were played with other players, settings or seed; repeat the first \
                 command, or leave out --resume to add a new match",
            ));
        }
        let mut dropped_bytes = 0;
        if let Some(torn) = &torn {
            self.file.set_len(torn.start)?;
            dropped_bytes = self.length.saturating_sub(torn.start);
            self.length = torn.start;
        }
        plan.settings.seed = seed.or(torn.and_then(|torn| torn.seed)).unwrap_or(plan.settings.seed);
        self.resumed = saved.games;
        let finished = self.resumed.len() as u64;
        Ok(Resumed { finished, dropped_bytes, incomplete: saved.incomplete })
    }

    /// The games that were taken over.
    pub(super) fn resumed(&self) -> &[SavedGame] {
        &self.resumed
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let bytes = self.encoding.encode(text);
        self.file.write_all(&bytes)?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// Makes sure that what comes next follows a blank line.
    fn separate(&mut self) -> io::Result<()> {
        if !self.opened.is_file() || self.length == 0 {
            return Ok(());
        }
        let mut end = vec![0; self.length.min(8) as usize];
        let offset = self.length - end.len() as u64;
        File::open(&self.path)?.read_exact_at(&mut end, offset)?;
        let ends_with = |text| end.ends_with(&self.encoding.encode(text));
        if ends_with("\n\n") || ends_with("\n\r\n") {
            Ok(())
        } else if ends_with("\n") {
            self.write("\n")
        } else {
            self.write("\n\n")
        }
    }

    /// Whether somebody else has written to the file, or has saved another in its place.
    fn is_edited(&self) -> bool {
        let is_same = |now: Metadata| {
            (now.dev(), now.ino(), now.len()) == (self.opened.dev(), self.opened.ino(), self.length)
        };
        self.opened.is_file() && !fs::metadata(&self.path).is_ok_and(is_same)
    }

    /// Appends a game in one write.
    pub(super) fn append(&mut self, index: u64, text: &str) -> io::Result<()> {
        if self.is_edited() {
            let _ = self.file.unlock();
            *self = Journal::open(&self.path)?;
        }
        if self.appended.is_empty() {
            self.separate()?;
        }
        let start = self.length;
        self.write(text)?;
        self.appended.push(Entry { index, bytes: start..self.length });
        Ok(())
    }

    /// Where the resumed games lie that still begin and end as they were written.
    fn locate_resumed(&self) -> io::Result<Vec<Entry>> {
        let mut file = BufReader::new(File::open(&self.path)?);
        let first_line = tags::first_line();
        let mut games = self.resumed.iter().peekable();
        let mut entries = Vec::new();
        let mut open = None;
        let mut after_end = false;
        let mut line = Vec::new();
        let mut number = 1;
        let mut offset = 0;
        while games.peek().is_some() || open.is_some() {
            line.clear();
            let start = offset;
            offset += file.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? as u64;
            if line.is_empty() {
                break;
            } else if let Some(game) = games.next_if(|game| game.line <= number) {
                open = (line == first_line.as_bytes()).then_some((game.index, start));
            } else if let Some((index, start)) = open.take_if(|_| after_end && line == b"\n") {
                entries.push(Entry { index, bytes: start..offset });
            } else if line.starts_with(b"[Event ") {
                open = None;
            }
            after_end = line.ends_with(b"*\n");
            number += u64::from(line.ends_with(b"\n"));
        }
        Ok(entries)
    }

    /// Puts this match's games in the order scheduled, so that the file does not depend on which
    /// of several games ended first. Only games that follow all other text are moved, and the file
    /// is replaced in one step.
    pub(super) fn finish(mut self) -> io::Result<()> {
        let resumed = self.resumed.iter().map(|game| game.index);
        let in_order = resumed.chain(self.appended.iter().map(|entry| entry.index)).is_sorted();
        if in_order || !self.opened.is_file() || self.is_edited() {
            return Ok(());
        }
        let mut entries = self.locate_resumed()?;
        entries.append(&mut self.appended);
        let mut head = 0..self.length;
        let mut moved = Vec::new();
        while let Some(entry) = entries.pop_if(|entry| entry.bytes.end == head.end) {
            head.end = entry.bytes.start;
            moved.push(entry);
        }
        if moved.iter().rev().is_sorted_by_key(|entry| entry.index) {
            return Ok(());
        }
        moved.sort_unstable_by_key(|entry| entry.index);
        self.rewrite([head].into_iter().chain(moved.into_iter().map(|entry| entry.bytes)))
    }

    /// Replaces the file with these parts of it.
    fn rewrite(&self, parts: impl Iterator<Item = Range<u64>>) -> io::Result<()> {
        let path = self.path.canonicalize()?;
        let Some(Ok(mut sorted)) = path.parent().map(tempfile::NamedTempFile::new_in) else {
            return Ok(());
        };
        let mut source = File::open(&path)?;
        let mut target = BufWriter::new(sorted.as_file_mut());
        let mut buffer = vec![0; 1 << 16];
        for mut part in parts {
            source.seek(SeekFrom::Start(part.start))?;
            while !part.is_empty() {
                let chunk = &mut buffer[..(part.end - part.start).min(1 << 16) as usize];
                source.read_exact(chunk)?;
                target.write_all(chunk)?;
                part.start += chunk.len() as u64;
            }
        }
        target.into_inner()?.sync_all()?;
        sorted.as_file().set_permissions(self.file.metadata()?.permissions())?;
        if !self.is_edited() {
            sorted.persist(path)?;
        }
        Ok(())
    }
}
