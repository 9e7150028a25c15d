//! The file of one table.
//!
//! In little-endian: `DAMT`, the format's version (u32), a CRC-32 of the file's name, then for
//! each block the length and the CRC-32 (u32 both) of its zstd frame, a CRC-32 of all that, and the
//! frames. A block is 8,192 bytes, one for each index.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU8, Ordering::Relaxed},
};

use positioned_io::ReadAt;
use rayon::prelude::*;
use zstd::bulk::{Compressor, Decompressor};

use crate::Error;

pub(crate) const BLOCK: usize = 8192;
const MAGIC: u32 = u32::from_le_bytes(*b"DAMT");
const VERSION: u32 = 1;
const COMPRESSION_LEVEL: i32 = 1;

fn name_sum(path: &Path) -> u32 {
    crc32fast::hash(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// Writes a table so that the file is either whole or absent.
pub(crate) fn write(path: &Path, table: &[AtomicU8]) -> io::Result<()> {
    let compress = |zstd: &mut io::Result<Compressor>, block: &[AtomicU8]| {
        let bytes: Vec<u8> = block.iter().map(|byte| byte.load(Relaxed)).collect();
        let frame = zstd.as_mut().map_err(|error| error.kind())?.compress(&bytes)?;
        Ok(frame.into_boxed_slice())
    };
    let frames = table.par_chunks(BLOCK).map_init(|| Compressor::new(COMPRESSION_LEVEL), compress);
    let frames = frames.collect::<io::Result<Vec<_>>>()?;
    let blocks = frames.iter().flat_map(|frame| [frame.len() as u32, crc32fast::hash(frame)]);
    let words = [MAGIC, VERSION, name_sum(path)].into_iter().chain(blocks);
    let mut header: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
    header.extend(crc32fast::hash(&header).to_le_bytes());
    let unfinished = path.with_extension("part");
    let mut file = BufWriter::new(File::create(&unfinished)?);
    file.write_all(&header)?;
    frames.iter().try_for_each(|frame| file.write_all(frame))?;
    file.into_inner()?.sync_all()?;
    fs::rename(unfinished, path)
}

pub(crate) struct TableFile {
    path: PathBuf,
    file: File,
    /// Each block's offset, length and checksum.
    blocks: Vec<(u64, u32, u32)>,
}

impl TableFile {
    /// Opens a table of `len` indices, and checks its header and its length.
    pub(crate) fn open(path: PathBuf, len: usize) -> Result<TableFile, Error> {
        let failed = |error| Error::Io(path.clone(), error);
        let damaged = |why: &str| Err(Error::Damaged(path.clone(), why.into()));
        let file = File::open(&path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        let mut header = vec![0; 4 * (4 + 2 * len.div_ceil(BLOCK))];
        if size < header.len() as u64 {
            return damaged("the file is cut short");
        }
        file.read_exact_at(0, &mut header).map_err(failed)?;
        let words: Vec<u32> =
            header.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let [MAGIC, version, name, ref entries @ .., sum] = words[..] else {
            return damaged("this is no endgame table of Damier's");
        };
        if version != VERSION {
            return damaged(&format!(
                "its format is version {version}, and this release reads {VERSION}"
            ));
        }
        if sum != crc32fast::hash(&header[..header.len() - 4]) || name != name_sum(&path) {
            return damaged("the file is corrupt, or has been renamed");
        }
        let mut end = header.len() as u64;
        let locate = |&[length, sum]: &[u32; 2]| {
            end += u64::from(length);
            (end - u64::from(length), length, sum)
        };
        let blocks = entries.as_chunks().0.iter().map(locate).collect();
        if size != end {
            return damaged(if size < end {
                "the file is cut short"
            } else {
                "the file is too long"
            });
        }
        Ok(TableFile { path, file, blocks })
    }

    fn corrupt(&self) -> Error {
        Error::Damaged(self.path.clone(), "the file is corrupt".into())
    }

    fn frame(&self, block: usize) -> Result<Vec<u8>, Error> {
        let (offset, length, sum) = self.blocks[block];
        let mut frame = vec![0; length as usize];
        self.file
            .read_exact_at(offset, &mut frame)
            .map_err(|error| Error::Io(self.path.clone(), error))?;
        if crc32fast::hash(&frame) == sum { Ok(frame) } else { Err(self.corrupt()) }
    }

    /// Checks the sum of every block.
    pub(crate) fn check(&self) -> Result<(), Error> {
        (0..self.blocks.len()).try_for_each(|block| self.frame(block).map(drop))
    }

    pub(crate) fn read(
        &self,
        block: usize,
        zstd: &mut Decompressor,
        bytes: &mut [u8; BLOCK],
    ) -> Result<(), Error> {
        zstd.decompress_to_buffer(&self.frame(block)?, &mut bytes[..])
            .map(drop)
            .map_err(|_| self.corrupt())
    }

    /// Reads all of it into a table of its length.
    pub(crate) fn load(&self, table: &[AtomicU8]) -> Result<(), Error> {
        let blocks = table.par_chunks(BLOCK).enumerate();
        blocks.try_for_each_init(Decompressor::default, |zstd, (block, cells)| {
            let mut bytes = [0; BLOCK];
            self.read(block, zstd, &mut bytes)?;
            cells.iter().zip(bytes).for_each(|(cell, byte)| cell.store(byte, Relaxed));
            Ok(())
        })
    }
}
