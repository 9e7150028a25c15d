//! The choice among captures.

use crate::{
    geometry::Bitboard,
    rules::{Criterion, Rules},
};

/// Frisian values: n kings are worth more than 2n-1 men and less than 2n (Frisian rules, art. 11).
const MAN_VALUE: u32 = 100;
const KING_VALUE: u32 = 199;
/// The bits of a rank for each criterion. No capture of a short king has more jumps.
const DIGITS: u32 = 16;

/// What the criteria ask of a capture.
#[derive(Clone, Copy, Default)]
pub(crate) struct Haul {
    pub(crate) by_king: bool,
    pub(crate) pieces: u32,
    pub(crate) kings: u32,
    /// A bit for each jump over a king, the first jump's highest.
    pub(crate) king_jumps: u16,
}

impl Haul {
    /// That of a set of pieces, taken in no known order.
    pub(crate) fn of<B: Bitboard>(kings: B, origin: u8, captured: B) -> Haul {
        let by_king = kings.has(origin);
        Haul { by_king, pieces: captured.count(), kings: (captured & kings).count(), king_jumps: 0 }
    }

    /// The same after one more jump.
    #[inline(always)]
    pub(crate) fn and(self, is_king: bool) -> Haul {
        Haul {
            pieces: self.pieces + 1,
            kings: self.kings + u32::from(is_king),
            king_jumps: self.king_jumps
                | (u16::from(is_king) << (DIGITS - 1)) >> (self.pieces % DIGITS),
            ..self
        }
    }

    #[inline(always)]
    pub(crate) fn by(self, criterion: Criterion) -> u32 {
        match criterion {
            Criterion::MostPieces => self.pieces,
            Criterion::HighestValue => {
                MAN_VALUE * (self.pieces - self.kings) + KING_VALUE * self.kings
            }
            Criterion::ByKing => self.by_king.into(),
            Criterion::MostKings => self.kings,
            Criterion::KingsEarliest => self.king_jumps.into(),
        }
    }

    /// Only the captures of the highest rank are legal.
    #[inline(always)]
    pub(crate) fn rank(self, rules: &Rules) -> u64 {
        let mut rank = 0;
        for &criterion in rules.priority {
            rank = rank << DIGITS | u64::from(self.by(criterion));
        }
        rank
    }
}
