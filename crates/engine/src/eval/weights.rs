//! The weights of a variant, and their file.
//!
//! A file is, in little-endian: `DAMW`, the format's version (u16), the board's size (u16), the
//! scale (i16), the weights (i16) in the order of [`shape`], and a CRC-32 of all that.

use std::{
    fs::File,
    io::Read,
    path::Path,
    sync::{Arc, OnceLock},
};

use damier_core::{
    Color, Variant,
    layout::{Bits, Board, LARGE, SMALL},
};

use super::{
    Accumulator, LANES, ROWS,
    shape::{self, BIAS, HIDDEN, TERMS, WINDOWS},
};

const MAGIC: &[u8] = b"DAMW";
const VERSION: i16 = 1;
const LENGTH: usize = MAGIC.len() + 2 * (3 + TERMS.end) + 4;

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
        for (bit, kind) in Bits(board.all).flat_map(|bit| (0..4).map(move |kind| (bit, kind))) {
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

    /// The strongest weights that are part of the program. Retrained ones get a file of their own
    /// and a case here, as the frozen files must stay.
    pub fn built_in(variant: Variant) -> &'static Weights {
        Weights::frozen(variant)
    }

    /// The weights of the [frozen](crate::Generation::Frozen) players.
    pub(crate) fn frozen(variant: Variant) -> &'static Weights {
        static PARSED: [OnceLock<Weights>; Variant::ALL.len()] =
            [const { OnceLock::new() }; Variant::ALL.len()];
        PARSED[variant as usize].get_or_init(|| {
            let file: &[u8] = match variant {
                Variant::Checkers | Variant::English => include_bytes!("../../weights/english.bin"),
                Variant::Russian => include_bytes!("../../weights/russian.bin"),
                Variant::Brazilian => include_bytes!("../../weights/brazilian.bin"),
                Variant::Frisian => include_bytes!("../../weights/frisian.bin"),
                Variant::Frysk => include_bytes!("../../weights/frysk.bin"),
                Variant::Antidraughts => include_bytes!("../../weights/antidraughts.bin"),
                Variant::Breakthrough => include_bytes!("../../weights/breakthrough.bin"),
                _ => include_bytes!("../../weights/international.bin"),
            };
            Weights::from_bytes(file).expect("the built-in weights are whole")
        })
    }

    /// Reads a file for use in a variant. The error names the file.
    pub fn read(path: &Path, variant: Variant) -> Result<Arc<Weights>, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|f| f.take(LENGTH as u64 + 1).read_to_end(&mut bytes));
        match read.map_err(|error| error.to_string()).and_then(|_| Weights::from_bytes(&bytes)) {
            Ok(weights) if weights.board.size == variant.size() => Ok(Arc::new(weights)),
            Ok(_) => {
                Err(format!("{}: these weights are not for the board of {variant}", path.display()))
            }
            Err(why) => Err(format!("{}: {why}", path.display())),
        }
    }

    fn from_bytes(file: &[u8]) -> Result<Weights, String> {
        let body = file.strip_prefix(MAGIC).ok_or("this is no file of Damier's weights")?;
        let mut numbers = body.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair));
        let header = [(); 3].map(|()| numbers.next().unwrap_or(VERSION));
        let is_whole = |(data, sum): (&[u8], &[u8; 4])| crc32fast::hash(data).to_le_bytes() == *sum;
        match header {
            [VERSION, size, scale]
                if file.len() == LENGTH && file.split_last_chunk().is_some_and(is_whole) =>
            {
                let board = if size == 8 { &SMALL } else { &LARGE };
                Ok(Weights::new(board, scale, numbers.take(TERMS.end).collect()))
            }
            [VERSION, ..] => Err("the file is cut short or damaged".into()),
            [version, ..] => {
                Err(format!("its format is version {version}, and this release reads {VERSION}"))
            }
        }
    }

    /// The content of their file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [VERSION, self.board.size.into(), self.scale];
        let numbers =
            header.iter().chain(self.values.iter()).flat_map(|number| number.to_le_bytes());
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
