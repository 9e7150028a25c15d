//! Positions with the score to expect from them, and their file.
//!
//! A file is `DAMS`, the version (u32), and for each sample the mover's pieces, the other side's, the
//! kings (80 bits each, bit `n - 1` for square `n`) and the target (f32), all in little-endian.
//! Version 1 has sets of 64 bits in the board's own layout.

use anyhow::{Context, bail, ensure};
use damier_core::{
    Color, Position, Variant,
    geometry::Bitboard,
    raw::{self, RawPosition, Sets},
    rules, with_bits,
};

const MAGIC: &[u8] = b"DAMS";
const VERSION: u32 = 2;
const SET_BYTES: usize = 10;

/// A position, turned so that White is to move, and White's expected share of a point.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Sample {
    low: [u64; 3],
    high: [u16; 3],
    pub target: f32,
}

impl Sample {
    pub fn new(position: &Position, target: f32) -> Sample {
        let board = rules::of(position.variant()).board;
        with_bits!(board, B => {
            let Sets { own, other, kings } = position.bitboards::<B>();
            let turned = |set| if position.turn() == Color::White { set } else { board.turned(set) };
            Sample::of_sets([own, other, kings].map(turned), target)
        })
    }

    fn of_sets<B: Bitboard>(sets: [B; 3], target: f32) -> Sample {
        Sample { low: sets.map(|set| set.parts().0), high: sets.map(|set| set.parts().1), target }
    }

    #[inline(always)]
    fn sets(self) -> [u128; 3] {
        let (low, high) = (self.low, self.high);
        [0, 1, 2].map(|set| u128::from_parts(low[set], high[set]))
    }

    #[inline(always)]
    pub fn position(self, variant: Variant) -> Position {
        with_bits!(rules::of(variant).board, B => {
            let [white, black, kings] = self.sets().map(B::narrowed);
            raw::position(variant, Color::White, [white, black], kings)
        })
    }
}

pub fn to_bytes(variant: Variant, samples: &[Sample]) -> Vec<u8> {
    let mut file = [MAGIC, &VERSION.to_le_bytes()].concat();
    for sample in samples {
        for set in sample.sets() {
            file.extend(&rules::of(variant).board.pack(set).to_le_bytes()[..SET_BYTES]);
        }
        file.extend(sample.target.to_le_bytes());
    }
    file
}

pub fn from_bytes(variant: Variant, file: &[u8]) -> anyhow::Result<Vec<Sample>> {
    let body = file.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    let (&version, records) = body.context("this is no file of samples")?;
    let (set_bytes, is_by_number) = match u32::from_le_bytes(version) {
        1 => (8, false),
        VERSION => (SET_BYTES, true),
        other => bail!("its format is version {other}, and this release reads up to {VERSION}"),
    };
    let records = records.chunks_exact(3 * set_bytes + 4);
    ensure!(records.remainder().is_empty(), "the file is cut short");
    let set = |bytes: &[u8]| {
        let bits = bytes[..set_bytes].iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        if is_by_number { rules::of(variant).board.unpack(bits) } else { Some(bits) }
    };
    let sample = |record: &[u8]| {
        let sets = [set(record)?, set(&record[set_bytes..])?, set(&record[2 * set_bytes..])?];
        Some(Sample::of_sets(sets, f32::from_le_bytes(*record.last_chunk()?)))
    };
    records
        .map(sample)
        .collect::<Option<_>>()
        .with_context(|| format!("these are not samples of {variant}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_holds_square_numbers_on_every_board() {
        for &variant in Variant::ALL {
            let last = variant.square_count();
            let position = Position::from_fen(variant, &format!("W:WK1:BK{last}")).unwrap();
            let file = to_bytes(variant, &[Sample::new(&position, 0.25)]);
            assert_eq!(file[8..18], 1u128.to_le_bytes()[..10]);
            assert_eq!(file[18..28], (1u128 << (last - 1)).to_le_bytes()[..10]);
            let [sample] = from_bytes(variant, &file).unwrap()[..] else { panic!("one sample") };
            assert_eq!((sample.position(variant), sample.target), (position, 0.25));
        }
    }

    #[test]
    fn version_1_is_read() {
        let sets = [1u64 << 13, 1 << 6, 1 << 6].map(u64::to_le_bytes);
        let file = [b"DAMS\x01\0\0\0", sets.as_flattened(), &0.5f32.to_le_bytes()].concat();
        let sample = from_bytes(Variant::English, &file).unwrap()[0];
        assert_eq!(sample.position(Variant::English).fen(), "W:W9:BK5");
    }
}
