//! The journal: one line of JSON for each report, in a file beside the PDN file.

use std::{
    borrow::Cow,
    fs::{File, OpenOptions},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::Path,
};

use damier_referee::GameReport;
use serde::{Deserialize, Serialize, de::IgnoredAny};

const VERSION: u32 = 1;
/// No line of ours is longer; other text is read in pieces.
const MAX_LINE: u64 = 1 << 27;

#[derive(Serialize, Deserialize)]
struct Line<'a, Report> {
    version: u32,
    #[serde(borrow)]
    game: Cow<'a, str>,
    report: Report,
}

/// A journal that is being added to.
#[derive(Debug)]
pub(super) struct Reports {
    file: File,
    /// What the next write begins with: a line end, if the last line was cut off.
    pending: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    game: u64,
    offset: u64,
}

/// Finds reports by their game's key, and holds sixteen bytes for each.
pub(super) struct Index {
    file: BufReader<File>,
    /// Where `file` stands.
    offset: u64,
    places: Vec<Place>,
    line: Vec<u8>,
}

fn hash(game: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    game.hash(&mut hasher);
    hasher.finish()
}

impl Reports {
    pub(super) fn open_beside(pdn: &Path) -> io::Result<Reports> {
        let mut path = pdn.canonicalize()?.into_os_string();
        path.push(".journal");
        let file = OpenOptions::new().create(true).read(true).append(true).open(path)?;
        let mut last = [b'\n'];
        if let Some(offset) = file.metadata()?.len().checked_sub(1) {
            positioned_io::ReadAt::read_exact_at(&file, offset, &mut last)?;
        }
        Ok(Reports { file, pending: if last == [b'\n'] { Vec::new() } else { vec![b'\n'] } })
    }

    /// Appends a report in one write.
    pub(super) fn append(&mut self, game: &str, report: &GameReport) -> io::Result<()> {
        let line = Line { version: VERSION, game: game.into(), report };
        serde_json::to_writer(&mut self.pending, &line)?;
        self.pending.push(b'\n');
        let written = self.file.write_all(&self.pending);
        self.pending.clear();
        written
    }

    /// Reads the file through. Lines that are damaged, or of another version, are passed over.
    pub(super) fn index(&self) -> io::Result<Index> {
        let mut file = BufReader::new(self.file.try_clone()?);
        file.seek(SeekFrom::Start(0))?;
        let mut index = Index { file, offset: 0, places: Vec::new(), line: Vec::new() };
        loop {
            let offset = index.offset;
            if !index.read_line()? {
                index.places.sort_unstable();
                return Ok(index);
            }
            if let Ok(line) = serde_json::from_slice::<Line<IgnoredAny>>(&index.line)
                && line.version == VERSION
            {
                index.places.push(Place { game: hash(&line.game), offset });
            }
        }
    }
}

impl Index {
    fn read_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        self.offset += self.file.by_ref().take(MAX_LINE).read_until(b'\n', &mut self.line)? as u64;
        Ok(!self.line.is_empty())
    }

    /// The latest report of a game.
    pub(super) fn get(&mut self, game: &str) -> io::Result<Option<GameReport>> {
        let wanted = hash(game);
        let up_to = &self.places[..self.places.partition_point(|place| place.game <= wanted)];
        let Some(&place) = up_to.last().filter(|place| place.game == wanted) else {
            return Ok(None);
        };
        self.file.seek_relative(place.offset as i64 - self.offset as i64)?;
        self.offset = place.offset;
        self.read_line()?;
        let line = serde_json::from_slice::<Line<GameReport>>(&self.line).ok();
        Ok(line.filter(|line| line.game == game).map(|line| line.report))
    }
}
