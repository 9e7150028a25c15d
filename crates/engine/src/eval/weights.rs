//! The weights of a variant, and their file.
//!
//! A file is `DAMW`, 16-bit integers in little-endian, and a CRC-32 of all that. The integers are the
//! format's version, the board (its files, ranks, playable squares and numbering), the scale, and the
//! weights in the order of [`shape`], the inputs by square number. Version 1 has the board's size
//! alone, and inputs for the first 64 bits.

use std::{
    fs::File,
    io::Read,
    path::Path,
    sync::{Arc, OnceLock},
};

use damier_core::{
    Color, Variant,
    geometry::{Bits, Board, LARGE, SMALL},
    rules::{self, Goal},
};
use rust_embed::Embed;

use super::{
    Accumulator, LANES, ROWS,
    shape::{self, BIAS, HIDDEN, INPUT, KING, MAN, TERM_UNIT, TERMS, WINDOWS},
};

const MAGIC: &[u8] = b"DAMW";
const VERSION: i16 = 2;
/// No file is longer.
const MAX_LENGTH: u64 = 2 * TERMS.end as u64 + 64;

/// `VARIANT.bin`. A file that is there never changes, as the rating scale hangs on it.
#[derive(Embed)]
#[folder = "weights"]
struct Frozen;

/// A board as a file names it.
fn description(board: &Board) -> [i16; 4] {
    [board.width, board.height, board.squares, board.numbering as u8].map(i16::from)
}

/// The places of a file's weights, given the bits of its inputs.
fn places(bits: impl Iterator<Item = u8>) -> impl Iterator<Item = usize> {
    let inputs =
        bits.flat_map(|bit| shape::input(false, false, bit)..shape::input(false, false, bit + 1));
    inputs.chain(INPUT.end..TERMS.end)
}

fn bits_by_number(board: &Board) -> impl Iterator<Item = u8> {
    board.squares_of(board.all::<u128>()).map(|square| board.index(square))
}

/// All that the evaluation has learned about one variant.
pub struct Weights {
    board: &'static Board,
    /// Hundredths of a man for one unit of log-odds.
    pub(super) scale: i16,
    pub(super) values: Box<[i16; TERMS.end]>,
    /// For each bit and kind of piece, what it adds to the lanes.
    pub(super) rows: Box<[Accumulator; ROWS]>,
}

impl Weights {
    /// Weights for a board from their integers, of which there must be `shape::TERMS.end`.
    pub fn new(board: &'static Board, scale: i16, values: Vec<i16>) -> Weights {
        let digits = shape::digits(board);
        let mut rows = Box::new([Accumulator([0; LANES]); ROWS]);
        for (bit, kind) in
            Bits(board.all::<u128>()).flat_map(|bit| (0..4).map(move |kind| (bit, kind)))
        {
            let row = &mut rows[usize::from(bit) * 4 + kind].0;
            for (side, viewer) in [Color::White, Color::Black].into_iter().enumerate() {
                let (is_foe, is_king) = (kind % 2 != side, kind >= 2);
                let seen = board.seen_by(viewer, bit);
                let first = shape::input(is_foe, is_king, seen);
                row[side * HIDDEN..][..HIDDEN].copy_from_slice(&values[first..first + HIDDEN]);
                let times = if is_king { 0 } else { 1 + i16::from(is_foe) };
                row[2 * HIDDEN + side * WINDOWS..][..WINDOWS]
                    .copy_from_slice(&digits[usize::from(seen)].map(|digit| digit * times));
            }
        }
        Weights { board, scale, values: values.try_into().expect("a weight for each place"), rows }
    }

    /// Weights that know only that pieces are worth having, and not even that in a giveaway.
    pub fn by_material(variant: Variant) -> Weights {
        let (rules, mut values) = (rules::of(variant), vec![0; TERMS.end]);
        if rules.goal != Goal::BeBlocked {
            let worth = [1, 1, 2, 2].map(|men| men * TERM_UNIT as i16);
            values[TERMS][2 * MAN..2 * KING + 2].copy_from_slice(&worth);
        }
        Weights::new(rules.board, 100, values)
    }

    /// The strongest weights that are part of the program. Retrained ones get a folder of their
    /// own, as the frozen files must stay.
    pub fn built_in(variant: Variant) -> &'static Weights {
        Weights::frozen(variant)
    }

    /// The weights of the [frozen](crate::Generation::Frozen) players. A variant that has not been
    /// trained goes [by material](Weights::by_material).
    pub(crate) fn frozen(variant: Variant) -> &'static Weights {
        static PARSED: [OnceLock<Weights>; Variant::ALL.len()] =
            [const { OnceLock::new() }; Variant::ALL.len()];
        PARSED[variant as usize].get_or_init(|| {
            let trained = rules::of(variant).same_moves_as.unwrap_or(variant);
            match Frozen::get(&format!("{trained}.bin")) {
                Some(file) => {
                    Weights::from_bytes(&file.data).expect("the built-in weights are whole")
                }
                None => Weights::by_material(variant),
            }
        })
    }

    /// Reads a file for use in a variant. The error names the file.
    pub fn read(path: &Path, variant: Variant) -> Result<Arc<Weights>, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|f| f.take(MAX_LENGTH).read_to_end(&mut bytes));
        match read.map_err(|error| error.to_string()).and_then(|_| Weights::from_bytes(&bytes)) {
            Ok(weights) if description(weights.board) == description(rules::of(variant).board) => {
                Ok(Arc::new(weights))
            }
            Ok(_) => {
                Err(format!("{}: these weights are not for the board of {variant}", path.display()))
            }
            Err(why) => Err(format!("{}: {why}", path.display())),
        }
    }

    fn from_bytes(file: &[u8]) -> Result<Weights, String> {
        let body = file.strip_prefix(MAGIC).ok_or("this is no file of Damier's weights")?;
        let numbers: Vec<_> =
            body.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
        let damaged = || "the file is cut short or damaged".to_owned();
        let (board, bits, scale, stored): (_, Vec<_>, _, _) = match numbers[..] {
            [1, size, scale, ref stored @ .., _, _] => {
                (if size == 8 { &SMALL } else { &LARGE }, (0..64).collect(), scale, stored)
            }
            [VERSION, files, ranks, squares, numbering, scale, ref stored @ .., _, _] => {
                let mut boards = Variant::ALL.iter().map(|&variant| rules::of(variant).board);
                let board = boards
                    .find(|board| description(board) == [files, ranks, squares, numbering])
                    .ok_or_else(damaged)?;
                (board, bits_by_number(board).collect(), scale, stored)
            }
            [] | [1..=VERSION, ..] => return Err(damaged()),
            [version, ..] => {
                return Err(format!(
                    "its format is version {version}, and this release reads up to {VERSION}"
                ));
            }
        };
        let is_whole = |(data, sum): (&[u8], &[u8; 4])| crc32fast::hash(data).to_le_bytes() == *sum;
        let length = bits.len() * 4 * HIDDEN + TERMS.end - INPUT.end;
        if stored.len() != length || !file.split_last_chunk().is_some_and(is_whole) {
            return Err(damaged());
        }
        let mut values = vec![0; TERMS.end];
        places(bits.into_iter()).zip(stored).for_each(|(place, &value)| values[place] = value);
        Ok(Weights::new(board, scale, values))
    }

    /// The content of their file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [VERSION].into_iter().chain(description(self.board)).chain([self.scale]);
        let values = places(bits_by_number(self.board)).map(|place| self.values[place]);
        let numbers = header.chain(values).flat_map(i16::to_le_bytes);
        let mut file: Vec<u8> = MAGIC.iter().copied().chain(numbers).collect();
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }

    /// The integers, in the order of [`shape`].
    pub fn values(&self) -> &[i16] {
        &*self.values
    }

    /// The expected share of a point for a score.
    pub fn expectation(&self, score: i32) -> f32 {
        1.0 / (1.0 + (-(score as f32) / f32::from(self.scale)).exp())
    }

    /// The lanes of an empty board.
    pub(super) fn empty(&self) -> Accumulator {
        Accumulator(std::array::from_fn(|lane| {
            if lane < 2 * HIDDEN { self.values[BIAS][lane % HIDDEN] } else { 0 }
        }))
    }
}
