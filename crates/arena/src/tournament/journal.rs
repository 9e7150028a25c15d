//! The PDN file of a match: each game is appended as it ends.

use std::{
    fs::{File, OpenOptions, TryLockError},
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use super::{Record, Tournament, resume};

/// A PDN file that is being added to.
#[derive(Debug)]
pub struct Journal {
    file: File,
    path: PathBuf,
    /// Whether it is a plain file, which unlike a pipe can be put in order.
    plain: bool,
    length: u64,
    /// The index of each game of this match, and where it lies in the file.
    entries: Vec<(u64, Range<u64>)>,
    finished: Vec<(u64, Record)>,
}

impl Journal {
    /// Opens a file for appending; games that it holds already are kept.
    pub fn open(path: &Path) -> io::Result<Journal> {
        let file = OpenOptions::new().create(true).append(true).open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(io::Error::other("another match is writing to it"));
        }
        let (plain, length) = (metadata.is_file(), metadata.len());
        Ok(Journal {
            file,
            path: path.into(),
            plain,
            length,
            entries: Vec::new(),
            finished: Vec::new(),
        })
    }

    /// Takes over the games of this match that the file holds, and drops a last one that was cut
    /// off. The match gets the seed that they were played with, unless it was given its own.
    pub fn resume(&mut self, tournament: &mut Tournament, own_seed: bool) -> io::Result<()> {
        if !self.plain {
            return Err(io::Error::other("only a plain file can be resumed"));
        }
        let (file, seed) =
            (BufReader::new(File::open(&self.path)?), own_seed.then_some(tournament.seed));
        let saved = resume::scan(file, tournament.start.variant(), &tournament.key(), seed)?;
        if saved.games.is_empty() && saved.has_others {
            return Err(io::Error::other(
                "its games were played with other players, settings or seed; repeat the first \
                 command, or leave out --resume to add a new match",
            ));
        }
        if let Some(start) = saved.torn {
            self.file.set_len(start)?;
            self.length = start;
        }
        tournament.seed = saved.seed.unwrap_or(tournament.seed);
        for (index, (record, range)) in saved.games {
            self.finished.push((index, record));
            self.entries.push((index, range));
        }
        self.entries.sort_unstable_by_key(|(_, range)| range.start);
        Ok(())
    }

    /// The games that were taken over, by index.
    pub fn finished(&self) -> &[(u64, Record)] {
        &self.finished
    }

    /// Makes sure that what comes next starts on a line of its own.
    pub(super) fn end_line(&mut self) -> io::Result<()> {
        if self.plain && self.length > 0 {
            let (mut reader, mut last) = (File::open(&self.path)?, [0]);
            reader.seek(SeekFrom::End(-1))?;
            reader.read_exact(&mut last)?;
            if last != *b"\n" {
                self.file.write_all(b"\n\n")?;
                self.length += 2;
            }
        }
        Ok(())
    }

    /// Appends a game in one write.
    pub(super) fn append(&mut self, index: u64, text: &str) -> io::Result<()> {
        self.file.write_all(text.as_bytes())?;
        let start = self.length;
        self.length += text.len() as u64;
        self.entries.push((index, start..self.length));
        Ok(())
    }

    /// Puts this match's games in the order scheduled, so that the file does not depend on which
    /// of several games ended first. The file is replaced in one step, and left as it is if
    /// someone else has written to it.
    pub(super) fn finish(mut self) -> io::Result<()> {
        let adjoining = self.entries.windows(2).all(|two| two[0].1.end == two[1].1.start);
        if !self.plain
            || !adjoining
            || self.entries.is_sorted_by_key(|&(index, _)| index)
            || self.file.metadata()?.len() != self.length
        {
            return Ok(());
        }
        let path = self.path.canonicalize()?;
        let Some(Ok(mut sorted)) = path.parent().map(tempfile::NamedTempFile::new_in) else {
            return Ok(());
        };
        let (mut source, mut target) = (File::open(&path)?, BufWriter::new(sorted.as_file_mut()));
        let (head, tail) =
            (0..self.entries[0].1.start, self.entries[self.entries.len() - 1].1.end..self.length);
        self.entries.sort_unstable_by_key(|&(index, _)| index);
        let mut buffer = vec![0; 1 << 16];
        for mut range in
            [head].into_iter().chain(self.entries.into_iter().map(|entry| entry.1)).chain([tail])
        {
            source.seek(SeekFrom::Start(range.start))?;
            while !range.is_empty() {
                let chunk = &mut buffer[..(range.end - range.start).min(1 << 16) as usize];
                source.read_exact(chunk)?;
                target.write_all(chunk)?;
                range.start += chunk.len() as u64;
            }
        }
        target.into_inner()?.sync_all()?;
        sorted.as_file().set_permissions(self.file.metadata()?.permissions())?;
        sorted.persist(path)?;
        Ok(())
    }
}
