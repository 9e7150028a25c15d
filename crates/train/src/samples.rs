//! Positions with the score to expect from them, and their file.

use anyhow::{Context, ensure};
use damier_core::{
    Color, Position, Variant,
    raw::{self, RawPosition},
};

const HEADER: &[u8] = b"DAMS\x01\0\0\0";
const BYTES: usize = 28;

/// A position, turned so that White is to move, and White's expected share of a point.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Sample {
    sets: [u64; 3],
    pub target: f32,
}

impl Sample {
    pub fn new(position: &Position, target: f32) -> Sample {
        let board = damier_core::rules::of(position.variant()).board;
        let turned = |set| if position.turn() == Color::White { set } else { board.turned(set) };
        Sample { sets: [position.own(), position.other(), position.kings()].map(turned), target }
    }

    #[inline(always)]
    pub fn position(self, variant: Variant) -> Position {
        let [white, black, kings] = self.sets;
        raw::position(variant, Color::White, [white, black], kings)
    }
}

pub fn to_bytes(samples: &[Sample]) -> Vec<u8> {
    let mut file = HEADER.to_vec();
    for &Sample { sets, target } in samples {
        file.extend(sets.map(u64::to_le_bytes).as_flattened());
        file.extend(target.to_le_bytes());
    }
    file
}

pub fn from_bytes(file: &[u8]) -> anyhow::Result<impl Iterator<Item = Sample>> {
    let (records, rest) =
        file.strip_prefix(HEADER).context("no samples of version 1")?.as_chunks::<BYTES>();
    ensure!(rest.is_empty(), "the file is cut short");
    Ok(records.iter().map(|record| {
        let (sets, [.., a, b, c, d]) = (record.as_chunks().0, *record);
        Sample {
            sets: [0, 1, 2].map(|set| u64::from_le_bytes(sets[set])),
            target: f32::from_le_bytes([a, b, c, d]),
        }
    }))
}
