//! The file of weights.
//!
//! It is `DAMW`, the format's version, the variant's name in 16 bytes padded with zeros, the three
//! sizes of the [`Shape`], the scale, the weights in the order of [`Shape::tensors`], and a CRC-32 of
//! all that. Numbers are 16-bit integers in little-endian.
//!
//! Version 1 has the board's size in place of the name and the shape, and its inputs go by the 64
//! bits of that board's layout. It serves any variant on its board.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use damier_core::{
    Variant,
    geometry::{LARGE, SMALL},
    rules,
};

use super::{Weights, shape::Shape};

const MAGIC: &[u8] = b"DAMW";
const VERSION: i16 = 2;
const NAME_BYTES: usize = 16;
/// No file is longer.
const MAX_LENGTH: u64 = 2 << 20;

/// A file of weights that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct WeightsError {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("{0}")]
    Unreadable(io::Error),
    #[error("this is no file of Damier's weights")]
    Foreign,
    #[error("the file is cut short or damaged")]
    Damaged,
    #[error("its format is version {0}, and this release reads up to {VERSION}")]
    Newer(i16),
    #[error("these weights are not for the board of {0}")]
    OtherBoard(Variant),
    #[error("these weights are for {0}, not {1}")]
    OtherVariant(Variant, Variant),
}

/// The weights of version 1, with the inputs put in the order of the squares.
fn by_square(variant: Variant, size: i16, stored: &[i16]) -> Result<Vec<i16>, Problem> {
    let (board, made_for) = (rules::of(variant).board, if size == 8 { &SMALL } else { &LARGE });
    if (board.squares, board.numbering) != (made_for.squares, made_for.numbering) {
        return Err(Problem::OtherBoard(variant));
    }
    let width = 4 * Shape::VERSION_1.hidden;
    let (inputs, rest) = stored.split_at_checked(64 * width).ok_or(Problem::Damaged)?;
    let bits = board.squares_of(board.all::<u64>()).map(|square| usize::from(board.index(square)));
    let mut parts: Vec<_> = bits.map(|bit| &inputs[bit * width..][..width]).collect();
    parts.push(rest);
    Ok(parts.concat())
}

impl Weights {
    /// Reads a file for use in a variant.
    pub fn read(path: &Path, variant: Variant) -> Result<Arc<Weights>, WeightsError> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_LENGTH).read_to_end(&mut bytes));
        let weights =
            read.map_err(Problem::Unreadable).and_then(|_| Weights::from_bytes(&bytes, variant));
        weights.map(Arc::new).map_err(|problem| WeightsError { path: path.into(), problem })
    }

    pub(super) fn from_bytes(file: &[u8], variant: Variant) -> Result<Weights, Problem> {
        let body = file.strip_prefix(MAGIC).ok_or(Problem::Foreign)?;
        let numbers: Vec<_> =
            body.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
        let is_whole = |(data, sum): (&[u8], &[u8; 4])| crc32fast::hash(data).to_le_bytes() == *sum;
        let (shape, scale, values) = match numbers[..] {
            [version, ..] if version > VERSION => return Err(Problem::Newer(version)),
            _ if !file.split_last_chunk().is_some_and(is_whole) => return Err(Problem::Damaged),
            [1, size, scale, ref stored @ .., _, _] => {
                (Shape::VERSION_1, scale, by_square(variant, size, stored)?)
            }
            [
                VERSION,
                _,
                _,
                _,
                _,
                _,
                _,
                _,
                _,
                hidden,
                layer,
                buckets,
                scale,
                ref stored @ ..,
                _,
                _,
            ] => {
                let name = String::from_utf8_lossy(&body[2..][..NAME_BYTES]);
                let named: Variant =
                    name.trim_end_matches('\0').parse().map_err(|_| Problem::Damaged)?;
                if rules::family(named) != rules::family(variant) {
                    return Err(Problem::OtherVariant(named, variant));
                }
                let shape = Shape::new(hidden as usize, layer as usize, buckets as usize);
                (shape.map_err(|_| Problem::Damaged)?, scale, stored.to_vec())
            }
            _ => return Err(Problem::Damaged),
        };
        if values.len() != shape.length(rules::of(variant).board) || scale < 1 {
            return Err(Problem::Damaged);
        }
        Ok(Weights::new(variant, shape, scale, values))
    }

    /// The content of their file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let name = format!("{:\0<NAME_BYTES$}", self.variant().to_string());
        let mut file = [MAGIC, &VERSION.to_le_bytes(), name.as_bytes()].concat();
        let Shape { hidden, layer, buckets } = self.shape();
        let header = [hidden as i16, layer as i16, buckets as i16, self.scale()];
        file.extend(header.iter().chain(self.values()).flat_map(|number| number.to_le_bytes()));
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }
}
