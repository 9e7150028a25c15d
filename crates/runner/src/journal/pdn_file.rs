//! The bytes of a match's PDN file: games are appended to it, put in order, and moved out of it.

use std::{
    fs::{self, File, Metadata, OpenOptions, TryLockError},
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use damier_process::files;
use positioned_io::ReadAt;
use tempfile::NamedTempFile;

use super::lines::{Encoding, Locator};

/// Where a game of this match lies in the file.
#[derive(Debug)]
pub(super) struct Entry {
    /// Its `Round` tag.
    pub(super) round: u64,
    pub(super) bytes: Range<u64>,
}

/// A PDN file that is being added to.
#[derive(Debug)]
pub(super) struct PdnFile {
    file: File,
    path: PathBuf,
    /// The file as it was opened.
    opened: Metadata,
    encoding: Encoding,
    /// The length of its byte order mark.
    mark: u64,
    length: u64,
    /// Games of earlier runs that may be put in order, as they lie in the file.
    pub(super) resumed: Vec<Entry>,
    appended: Vec<Entry>,
}

impl PdnFile {
    /// Opens a file for appending; what it holds already is kept.
    pub(super) fn open(path: &Path) -> io::Result<PdnFile> {
        // Windows locks only a file that can be read, and on Unix a pipe must not be.
        let file = OpenOptions::new().create(true).read(cfg!(windows)).append(true).open(path)?;
        let opened = file.metadata()?;
        if opened.is_file() && matches!(files::try_lock(&file), Err(TryLockError::WouldBlock)) {
            return Err(io::Error::other("another match is writing to it"));
        }
        let mut beginning = Vec::new();
        if opened.is_file() && opened.len() > 0 {
            File::open(path)?.take(3).read_to_end(&mut beginning)?;
        }
        let (encoding, mark) = Encoding::of(&beginning);
        Ok(PdnFile {
            file,
            path: path.into(),
            length: opened.len(),
            opened,
            encoding,
            mark,
            resumed: Vec::new(),
            appended: Vec::new(),
        })
    }

    /// Only a plain file, unlike a pipe, can be read and put in order.
    pub(super) fn is_plain(&self) -> bool {
        self.opened.is_file()
    }

    pub(super) fn reader(&self) -> io::Result<File> {
        File::open(&self.path)
    }

    pub(super) fn locator(&self) -> io::Result<Locator> {
        let mut file = self.reader()?;
        file.seek(SeekFrom::Start(self.mark))?;
        Locator::new(file, self.encoding, self.mark)
    }

    /// Drops all from an offset on, and says how many bytes that were.
    pub(super) fn truncate(&mut self, length: u64) -> io::Result<u64> {
        self.ensure_unedited()?;
        // On Windows, a file that is open for appending cannot be cut.
        OpenOptions::new().write(true).open(&self.path)?.set_len(length)?;
        Ok(std::mem::replace(&mut self.length, length).saturating_sub(length))
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let bytes = self.encoding.encode(text);
        self.file.write_all(&bytes)?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// Makes sure that what comes next follows a blank line.
    fn separate(&mut self) -> io::Result<()> {
        if !self.is_plain() || self.length <= self.mark {
            return Ok(());
        }
        let mut end = vec![0; self.length.min(8) as usize];
        let offset = self.length - end.len() as u64;
        self.reader()?.read_exact_at(offset, &mut end)?;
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
        let is_same = || {
            self.file.metadata().is_ok_and(|now| now.len() == self.length)
                && files::is_named(&self.file, &self.path).unwrap_or(false)
        };
        self.is_plain() && !is_same()
    }

    fn ensure_unedited(&self) -> io::Result<()> {
        match self.is_edited() {
            true => Err(io::Error::other("it was changed while it was read; try again")),
            false => Ok(()),
        }
    }

    fn reopen(&mut self) -> io::Result<()> {
        files::unlock(&self.file);
        *self = PdnFile::open(&self.path)?;
        Ok(())
    }

    /// Gives a draft the file's name. The file is closed first, as Windows replaces none that is open.
    fn replace_with(&mut self, draft: NamedTempFile) -> io::Result<()> {
        let (file, name) = draft.into_parts();
        let _ = files::try_lock(&file);
        self.file = file;
        Ok(name.persist(self.path.canonicalize()?)?)
    }

    /// Appends a game in one write.
    pub(super) fn append(&mut self, round: u64, text: &str) -> io::Result<()> {
        if self.is_edited() {
            self.reopen()?;
        }
        if self.appended.is_empty() {
            self.separate()?;
        }
        let start = self.length;
        self.write(text)?;
        self.appended.push(Entry { round, bytes: start..self.length });
        Ok(())
    }

    /// Puts this match's games in the order of their rounds, so that the file does not depend on
    /// which of several games ended first. Only games that follow all other text are moved.
    pub(super) fn sort(mut self) -> io::Result<()> {
        if !self.is_plain() || self.is_edited() {
            return Ok(());
        }
        let mut entries = std::mem::take(&mut self.appended);
        if !self.resumed.is_empty() {
            let mut rounds: Vec<_> = self.resumed.iter().chain(&entries).map(|e| e.round).collect();
            rounds.sort_unstable();
            // Once the players have changed, the rounds of earlier runs belong to another schedule.
            if rounds.is_sorted_by(|a, b| a < b) {
                entries.splice(0..0, std::mem::take(&mut self.resumed));
            }
        }
        let mut head = 0..self.length;
        let follows_on = |entry: &&Entry| {
            let touches = entry.bytes.end == head.end;
            head.end = if touches { entry.bytes.start } else { head.end };
            touches
        };
        let count = entries.iter().rev().take_while(follows_on).count();
        let first = entries.len() - count;
        let tail = &mut entries[first..];
        if tail.is_sorted_by_key(|entry| entry.round) {
            return Ok(());
        }
        tail.sort_unstable_by_key(|entry| entry.round);
        let parts = [head].into_iter().chain(tail.iter().map(|entry| entry.bytes.clone()));
        match self.draft(parts) {
            Ok(draft) if !self.is_edited() => self.replace_with(draft)?,
            // The games are all there, only in another order.
            _ => {}
        }
        Ok(())
    }

    /// Moves these parts, which are in order, to a new file beside this one, and returns its path.
    ///
    /// That file is whole before this one is replaced, so a kill in between leaves the games in
    /// both. The next run then finds its work half done, and makes no second copy.
    pub(super) fn move_out(&mut self, parts: &[Range<u64>]) -> io::Result<PathBuf> {
        let path = self.path.canonicalize()?;
        let mark = 0..if self.encoding == Encoding::Bytes { 0 } else { self.mark };
        let draft = self.draft([mark].into_iter().chain(parts.iter().cloned()))?;
        let numbered = |number: u32| path.with_extension(format!("replaced-{number}.pdn"));
        let free = (1..u32::MAX).find(|&n| numbered(n).symlink_metadata().is_err()).unwrap_or(1);
        let mut target = numbered(free - 1);
        if free > 1 && have_same_bytes(draft.path(), &target).unwrap_or(false) {
            draft.close()?;
        } else {
            target = numbered(free);
            draft.persist_noclobber(&target)?;
        }
        path.parent().map_or(Ok(()), files::sync_folder)?;

        let starts = [0].into_iter().chain(parts.iter().map(|part| part.end));
        let ends = parts.iter().map(|part| part.start).chain([self.length]);
        let draft = self.draft(starts.zip(ends).map(|(start, end)| start..end))?;
        self.ensure_unedited()?;
        self.replace_with(draft)?;

        let mut resumed = std::mem::take(&mut self.resumed);
        let mut parts = parts.iter().peekable();
        let mut removed = 0;
        for Entry { bytes, .. } in &mut resumed {
            while let Some(part) = parts.next_if(|part| part.end <= bytes.start) {
                removed += part.end - part.start;
            }
            *bytes = bytes.start - removed..bytes.end - removed;
        }
        self.reopen()?;
        self.resumed = resumed;
        Ok(target)
    }

    /// Writes parts of the file to a hidden one beside it, which can take a name in one step. Its
    /// own name is always the same, so that killed runs do not pile such files up.
    fn draft(&self, parts: impl Iterator<Item = Range<u64>>) -> io::Result<NamedTempFile> {
        let path = self.path.canonicalize()?;
        let name = format!(".{}.draft", path.file_name().unwrap_or_default().display());
        let _ = fs::remove_file(path.with_file_name(&name));
        let folder = path.parent().unwrap_or(&path);
        let mut draft = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(folder)?;
        let source = self.reader()?;
        let mut target = BufWriter::new(draft.as_file_mut());
        let mut buffer = vec![0; 1 << 16];
        for mut part in parts {
            while !part.is_empty() {
                let chunk = &mut buffer[..(part.end - part.start).min(1 << 16) as usize];
                source.read_exact_at(part.start, chunk)?;
                target.write_all(chunk)?;
                part.start += chunk.len() as u64;
            }
        }
        target.into_inner()?.sync_all()?;
        draft.as_file().set_permissions(self.file.metadata()?.permissions())?;
        Ok(draft)
    }
}

fn have_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let bytes = |path| File::open(path).map(|file| BufReader::new(file).bytes().map(Result::ok));
    Ok(fs::metadata(a)?.len() == fs::metadata(b)?.len() && bytes(a)?.eq(bytes(b)?))
}
