//! The size of the engine's transposition table, as people write it.

use std::{fmt, str::FromStr};

use bytesize::ByteSize;
use damier_core::text::excerpt;
use damier_process::system::total_memory;

const MEGABYTE: u64 = 1 << 20;

/// Reads a size with its unit. A megabyte is 1024 kilobytes here, as it is wherever memory is sold.
pub fn parse_size(text: &str) -> Option<u64> {
    let binary = text.trim().to_ascii_lowercase().trim_end_matches(['b', 'i']).to_owned() + "ib";
    binary.parse().ok().map(|size: ByteSize| size.as_u64())
}

/// The memory that a transposition table may take: 1 MB or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HashSize(u64);

/// A size that the table cannot have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HashError {
    /// The text is no size, or too small a one.
    #[error("hash is {allowed}, not '{0}'", allowed = HashSize::ALLOWED)]
    Unreadable(String),
    /// It is over [`HashSize::largest`].
    #[error("a hash of {0} is more than this machine's memory, {max}", max = HashSize::largest())]
    TooLarge(HashSize),
    /// Several tables together are.
    #[error("with --jobs {jobs} the hash comes to {total}, more than this machine's memory, {max}", max = HashSize::largest())]
    TooMany {
        /// The jobs that run at once.
        jobs: usize,
        /// The memory of all their tables.
        total: HashSize,
    },
    /// This process may not have so much.
    #[error("the system refuses the memory for a hash of {0}")]
    Refused(HashSize),
}

impl HashSize {
    /// That of an engine which is given none.
    pub const DEFAULT: HashSize = HashSize(damier_engine::TABLE_BYTES as u64);
    pub(crate) const ALLOWED: &str = "a size of 1MB or more, like 64MB or 2GB";

    /// All of this machine's memory.
    pub fn largest() -> HashSize {
        HashSize(total_memory())
    }

    /// In whole megabytes.
    pub fn megabytes(self) -> u64 {
        self.0 / MEGABYTE
    }

    /// Fails if the machine cannot hold tables of these sizes for each of so many jobs.
    pub fn check_jobs(
        sizes: impl IntoIterator<Item = HashSize>,
        jobs: usize,
    ) -> Result<(), HashError> {
        let each = sizes.into_iter().map(|size| size.rounded() as u64).fold(0, u64::saturating_add);
        let total = HashSize(each.saturating_mul(jobs as u64));
        if total.0 > HashSize::largest().0 {
            Err(HashError::TooMany { jobs, total })
        } else {
            Ok(())
        }
    }

    /// The bytes of the table, which are the largest power of two that fits, if they can be had.
    pub fn table_bytes(self) -> Result<usize, HashError> {
        if self.0 > HashSize::largest().0 {
            return Err(HashError::TooLarge(self));
        }
        let can_be_had = |&bytes: &usize| {
            let mut trial = Vec::<u8>::new();
            let is_reserved = trial.try_reserve_exact(bytes).is_ok();
            // An allocation that nothing uses may be optimised away.
            std::hint::black_box(trial);
            is_reserved
        };
        Some(self.rounded()).filter(can_be_had).ok_or(HashError::Refused(self))
    }

    fn rounded(self) -> usize {
        damier_engine::table_bytes_within(self.0.try_into().unwrap_or(usize::MAX))
    }
}

/// A number without a unit counts megabytes, as it does for other engines.
impl FromStr for HashSize {
    type Err = HashError;

    fn from_str(text: &str) -> Result<HashSize, HashError> {
        let has_unit = text.contains(char::is_alphabetic);
        let bytes =
            if has_unit { parse_size(text) } else { parse_size(&format!("{}MB", text.trim())) };
        let size = bytes.filter(|&bytes| bytes >= MEGABYTE).map(HashSize);
        size.ok_or_else(|| HashError::Unreadable(excerpt(text)))
    }
}

impl fmt::Display for HashSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ByteSize(self.0).display().iec().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_never_takes_more_than_was_written() {
        let table =
            [("1", 1), (" 64 ", 64), ("64 mb", 64), ("64MiB", 64), ("100M", 64), ("0.25GB", 256)];
        for (text, megabytes) in table {
            assert_eq!(text.parse::<HashSize>().unwrap().table_bytes(), Ok(megabytes << 20));
        }
        for text in ["", "0", "-1", "512KB", "lots", "1e3", "NaN"] {
            assert!(text.parse::<HashSize>().is_err(), "{text}");
        }
    }
}
