//! The quiet positions that a fit learns from, out of shards or files of version 1.

use std::{fs, path::Path};

use anyhow::{Context, ensure};
use damier_core::{
    Color, Position, Variant,
    geometry::Bitboard,
    movegen,
    raw::{self, RawPosition, Sets},
    rules::{self, Spec},
    with_bits, with_spec,
};
use damier_selfplay::{Record, shard};
use rayon::prelude::*;

/// A position turned so that White is to move, and White's expected share of a point.
#[derive(Clone, Copy)]
pub struct Sample {
    /// White's pieces, Black's and the kings, with bit `n - 1` for square `n`.
    low: [u64; 3],
    high: [u8; 3],
    pub target: f32,
}

/// The same squares seen from the other side of a board of so many.
#[inline(always)]
pub fn turned(set: u128, squares: u8) -> u128 {
    set.reverse_bits() >> (128 - squares)
}

impl Sample {
    pub fn new(position: &Position, target: f32) -> Sample {
        let board = rules::of(position.variant()).board;
        let mut sets = with_bits!(board, B => {
            let Sets { own, other, kings } = position.bitboards::<B>();
            [own, other, kings].map(|set| board.pack(set))
        });
        if position.turn() == Color::Black {
            sets = sets.map(|set| turned(set, board.squares));
        }
        Sample { low: sets.map(|set| set as u64), high: sets.map(|set| (set >> 64) as u8), target }
    }

    /// White's men, Black's, White's kings and Black's.
    #[inline(always)]
    pub fn planes(&self) -> [u128; 4] {
        let [own, other, kings] =
            [0, 1, 2].map(|at| u128::from_parts(self.low[at], self.high[at].into()));
        [own & !kings, other & !kings, own & kings, other & kings]
    }

    /// The position, without those of Black's pieces that are on the `removed` squares.
    pub fn position(&self, variant: Variant, removed: u128) -> Position {
        let (board, [men, foes, kings, foe_kings]) = (rules::of(variant).board, self.planes());
        with_bits!(board, B => {
            let [white, black, kings] = [men | kings, (foes | foe_kings) & !removed, kings | foe_kings & !removed]
                .map(|set| board.unpack::<B>(set).unwrap_or_default());
            raw::position(variant, Color::White, [white, black], kings)
        })
    }
}

/// The samples in a shard, in the order played.
pub fn from_shard(variant: Variant, path: &Path) -> anyhow::Result<Vec<Sample>> {
    let (header, records) = shard::read(path)?;
    let played = header.settings.variant;
    ensure!(
        rules::family(played) == rules::family(variant),
        "{}: this shard is of {played}, not {variant}",
        path.display()
    );
    let is_quiet = |record: &&Record| {
        let position = &record.position;
        !with_spec!(played, S => S::RULES.must_capture && movegen::can_capture::<S>(position))
    };
    let sample = |record: &Record| {
        Sample::new(&record.position, f32::from(record.target) / f32::from(u16::MAX))
    };
    Ok(records.iter().filter(is_quiet).map(sample).collect())
}

/// The same for a folder of them.
pub fn from_shards(variant: Variant, dir: &Path) -> anyhow::Result<Vec<Sample>> {
    let shards = shard::list(dir)?.into_par_iter().map(|path| from_shard(variant, &path));
    Ok(shards.collect::<anyhow::Result<Vec<_>>>()?.concat())
}

/// The samples in a file of version 1: `DAMS`, the version (u32), and for each sample the mover's
/// pieces, the other side's, the kings (u64, in the board's layout) and the target (f32), all in
/// little-endian.
pub fn from_version_1(variant: Variant, path: &Path) -> anyhow::Result<Vec<Sample>> {
    let read = || {
        let (file, board) = (fs::read(path)?, rules::of(variant).board);
        let body = file.strip_prefix(b"DAMS\x01\0\0\0").context("this is no file of samples")?;
        let (records, rest) = body.as_chunks::<28>();
        ensure!(rest.is_empty(), "the file is cut short");
        let sample = |record: &[u8; 28]| {
            let [own, other, kings] =
                [0, 1, 2].map(|at| u64::from_le_bytes(record.as_chunks().0[at]));
            let fits = !board.is_wide() && (own | other | kings) & !board.all::<u64>() == 0;
            ensure!(fits, "these are not samples of {variant}");
            let position = raw::position(variant, Color::White, [own, other], kings);
            Ok(Sample::new(&position, f32::from_le_bytes(record.as_chunks().0[6])))
        };
        records.iter().map(sample).collect::<anyhow::Result<_>>()
    };
    read().with_context(|| path.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_seen_from_the_movers_side_on_every_board() {
        for &variant in Variant::ALL {
            let last = variant.square_count();
            let position = Position::from_fen(variant, &format!("B:WK1:BK{}", last - 1)).unwrap();
            let turned = Sample::new(&position, 0.25).position(variant, 0);
            assert_eq!(turned, Position::from_fen(variant, &format!("W:WK2:BK{last}")).unwrap());
        }
    }

    #[test]
    fn version_1_is_read() {
        let sets = [1u64 << 13, 1 << 6, 1 << 6].map(u64::to_le_bytes);
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, [b"DAMS\x01\0\0\0", sets.as_flattened(), &0.5f32.to_le_bytes()].concat())
            .unwrap();
        let sample = from_version_1(Variant::English, file.path()).unwrap()[0];
        assert_eq!(
            (sample.position(Variant::English, 0).fen().as_str(), sample.target),
            ("W:W9:BK5", 0.5)
        );
    }
}
