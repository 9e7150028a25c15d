//! The file of a book, as `docs/books.md` describes it.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use damier_core::{Position, Variant, text::excerpt};

use super::{Book, Entry, family, key};

const MAGIC: &[u8] = b"DAMB";
const VERSION: u16 = 1;

/// What is wrong with a book's file.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The system does not hand it over.
    #[error("cannot read the book: {0}")]
    Unreadable(io::Error),
    /// It is another kind of file.
    #[error("this is no opening book of Damier's; damier book build makes one")]
    NoBook,
    /// It is over [`Book::MAX_BYTES`].
    #[error("a book is at most {} MiB", Book::MAX_BYTES >> 20)]
    TooLarge,
    /// Its checksum or its structure is wrong.
    #[error("the book is cut short or damaged")]
    Damaged,
    /// Another release has written it.
    #[error("the book's format is version {0}, and this release reads version {VERSION}")]
    Version(u16),
    /// It is for another game.
    #[error("this book is for {found}, not for {wanted}")]
    Variant {
        /// The name in the file.
        found: String,
        /// The variant that is played.
        wanted: Variant,
    },
}

/// A file that cannot be used as a book.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct BookError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is left to read.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Problem> {
        self.0.split_off(..length).ok_or(Problem::Damaged)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Problem> {
        self.take(N)?.try_into().map_err(|_| Problem::Damaged)
    }

    /// Bytes that follow their count.
    fn counted(&mut self) -> Result<&'a [u8], Problem> {
        let [length] = self.array()?;
        self.take(length.into())
    }

    fn entry(&mut self) -> Result<Entry, Problem> {
        Ok(Entry { squares: self.counted()?.into(), weight: u32::from_le_bytes(self.array()?) })
    }
}

fn push_counted(file: &mut Vec<u8>, bytes: &[u8]) {
    file.push(bytes.len() as u8);
    file.extend(bytes);
}

impl Book {
    /// No longer file is read.
    pub const MAX_BYTES: usize = 128 << 20;

    /// Reads a book that must be for this variant, or for one with the same moves.
    pub fn read(path: &Path, variant: Variant) -> Result<Book, BookError> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(Book::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(Problem::Unreadable)
            .and_then(|_| Book::from_bytes(&bytes, variant))
            .map_err(|problem| BookError { path: path.into(), problem })
    }

    pub(super) fn from_bytes(file: &[u8], wanted: Variant) -> Result<Book, Problem> {
        if !file.starts_with(MAGIC) {
            return Err(if MAGIC.starts_with(file) { Problem::Damaged } else { Problem::NoBook });
        } else if file.len() > Book::MAX_BYTES {
            return Err(Problem::TooLarge);
        }
        let (body, sum) = file.split_last_chunk().ok_or(Problem::Damaged)?;
        let mut cursor = Cursor(body);
        cursor.take(MAGIC.len())?;
        match u16::from_le_bytes(cursor.array()?) {
            VERSION if crc32fast::hash(body).to_le_bytes() == *sum => {}
            VERSION => return Err(Problem::Damaged),
            other => return Err(Problem::Version(other)),
        }
        let (name, variant) = (String::from_utf8_lossy(cursor.counted()?), family(wanted));
        if name != variant.name() {
            return Err(Problem::Variant { found: excerpt(&name), wanted });
        }
        let key_length = key(&Position::new(variant)).len();
        let mut positions = BTreeMap::new();
        for _ in 0..u32::from_le_bytes(cursor.array()?) {
            let key = cursor.take(key_length)?.to_vec();
            let count = u16::from_le_bytes(cursor.array()?);
            positions.insert(key, (0..count).map(|_| cursor.entry()).collect::<Result<_, _>>()?);
        }
        if cursor.0.is_empty() { Ok(Book { variant, positions }) } else { Err(Problem::Damaged) }
    }

    /// The content of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = [MAGIC, &VERSION.to_le_bytes()].concat();
        push_counted(&mut file, self.variant.name().as_bytes());
        file.extend((self.positions.len() as u32).to_le_bytes());
        for (key, entries) in &self.positions {
            let count = u16::try_from(entries.len()).unwrap_or(u16::MAX);
            file.extend(key);
            file.extend(count.to_le_bytes());
            for entry in &entries[..count.into()] {
                push_counted(&mut file, &entry.squares);
                file.extend(entry.weight.to_le_bytes());
            }
        }
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }
}
