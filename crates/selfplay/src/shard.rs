//! A file of records behind a header of 64 bytes, as `docs/training.md` describes.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use damier_core::Variant;

use crate::{Record, Settings};

const MAGIC: &[u8; 4] = b"DAMP";
const VERSION: u16 = 1;
/// Where the records begin.
pub const HEADER_BYTES: usize = 64;
const NAME_BYTES: usize = 16;
/// The ending of a shard's name.
pub const EXTENSION: &str = "shard";
/// The positions in every shard of a run but the last.
pub const POSITIONS: usize = 1 << 16;

/// A shard that cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a shard.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("this is no shard of `damier selfplay`")]
    Foreign,
    #[error("its format is version {0}, and this release reads up to {VERSION}")]
    Newer(u16),
    #[error("the shard is cut short: delete it, and `damier selfplay` plays it again")]
    Cut,
    #[error("the shard is damaged: delete it, and `damier selfplay` plays it again")]
    Damaged,
}

/// What a shard says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// How its games were played.
    pub settings: Settings,
    /// Their numbers in the run.
    pub games: Range<u64>,
    /// The number of records.
    pub positions: usize,
}

/// Takes the next field off a header.
fn field<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("the fields fit the header");
    *bytes = rest;
    *first
}

impl Header {
    /// Reads the start of a file, and checks its length.
    pub fn read(path: &Path) -> Result<Header, Error> {
        let read = || Header::read_from(&mut File::open(path)?).map(|(header, _)| header);
        read().map_err(|problem| Error { path: path.into(), problem })
    }

    fn read_from(file: &mut File) -> Result<(Header, [u8; HEADER_BYTES]), Problem> {
        let mut start = Vec::new();
        Read::take(&*file, HEADER_BYTES as u64).read_to_end(&mut start)?;
        if !start.starts_with(MAGIC) && !MAGIC.starts_with(&start) {
            return Err(Problem::Foreign);
        }
        let whole: [u8; HEADER_BYTES] = start.try_into().map_err(|_| Problem::Cut)?;
        let bytes = &mut &whole[MAGIC.len()..];
        let version = u16::from_le_bytes(field(bytes));
        if version != VERSION {
            return Err(Problem::Newer(version));
        }
        let size = usize::from(u16::from_le_bytes(field(bytes)));
        let positions = u32::from_le_bytes(field(bytes)) as usize;
        let games = u64::from(u32::from_le_bytes(field(bytes)));
        let name = field::<NAME_BYTES>(bytes);
        let variant = String::from_utf8_lossy(&name).trim_end_matches('\0').parse::<Variant>();
        let variant = variant.map_err(|_| Problem::Damaged)?;
        let seed = u64::from_le_bytes(field(bytes));
        let nodes = u64::from_le_bytes(field(bytes));
        let first = u64::from_le_bytes(field(bytes));
        let weights = u32::from_le_bytes(field(bytes));
        let (length, promised) = (file.metadata()?.len(), (HEADER_BYTES + positions * size) as u64);
        if length < promised {
            return Err(Problem::Cut);
        } else if length > promised || size != Record::size(variant) {
            return Err(Problem::Damaged);
        }
        let settings = Settings { variant, nodes, seed, weights };
        Ok((Header { settings, games: first..first.saturating_add(games), positions }, whole))
    }

    /// All but the checksum.
    fn to_bytes(&self) -> Vec<u8> {
        let Settings { variant, nodes, seed, weights } = self.settings;
        [
            &MAGIC[..],
            &VERSION.to_le_bytes(),
            &(Record::size(variant) as u16).to_le_bytes(),
            &(self.positions as u32).to_le_bytes(),
            &((self.games.end - self.games.start) as u32).to_le_bytes(),
            format!("{:\0<NAME_BYTES$}", variant.to_string()).as_bytes(),
            &seed.to_le_bytes(),
            &nodes.to_le_bytes(),
            &self.games.start.to_le_bytes(),
            &weights.to_le_bytes(),
        ]
        .concat()
    }
}

fn checksum(header: &[u8], records: &[u8]) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    sum.update(header);
    sum.update(records);
    sum.finalize().to_le_bytes()
}

/// A shard's header and the bytes of its records, if they fit its checksum.
fn read_checked(path: &Path) -> Result<(Header, Vec<u8>), Problem> {
    let mut file = File::open(path)?;
    let ((header, start), mut bytes) = (Header::read_from(&mut file)?, Vec::new());
    file.read_to_end(&mut bytes)?;
    let (start, sum) = start.split_at(HEADER_BYTES - 4);
    if checksum(start, &bytes) == sum { Ok((header, bytes)) } else { Err(Problem::Damaged) }
}

/// A shard's header, after a check of the whole file.
pub fn check(path: &Path) -> Result<Header, Error> {
    let (header, _) = read_checked(path).map_err(|problem| Error { path: path.into(), problem })?;
    Ok(header)
}

/// Reads a shard, and checks all of it.
pub fn read(path: &Path) -> Result<(Header, Vec<Record>), Error> {
    let read = || {
        let (header, bytes) = read_checked(path)?;
        let variant = header.settings.variant;
        let records = bytes.chunks(Record::size(variant)).map(|bytes| Record::read(variant, bytes));
        Ok((header, records.collect::<Option<_>>().ok_or(Problem::Damaged)?))
    };
    read().map_err(|problem| Error { path: path.into(), problem })
}

/// Writes a shard, so that it is either whole or absent.
pub fn write(path: &Path, header: &Header, records: &[Record]) -> Result<(), Error> {
    let (start, mut bytes) = (header.to_bytes(), Vec::new());
    records.iter().for_each(|record| record.write(&mut bytes));
    let write = || {
        let unfinished = path.with_extension("part");
        let mut file = File::create(&unfinished)?;
        file.write_all(&[&start[..], &checksum(&start, &bytes), &bytes].concat())?;
        file.sync_data()?;
        fs::rename(unfinished, path)
    };
    write().map_err(|error| Error { path: path.into(), problem: error.into() })
}

/// The shards in a folder, in the order of their names.
pub fn list(dir: &Path) -> Result<Vec<PathBuf>, Error> {
    let paths = fs::read_dir(dir).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.map_err(|error| Error { path: dir.into(), problem: error.into() })?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == EXTENSION));
    paths.sort();
    Ok(paths)
}
