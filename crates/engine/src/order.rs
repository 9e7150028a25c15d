//! The order in which moves are tried: the table's move, then those that cut off before.

use damier_core::{
    Color, Move,
    geometry::{Bitboard, MAX_BITS},
    raw::RawMove,
};

/// History scores stay within this.
const HISTORY_RANGE: i32 = 1 << 13;
/// Beyond every rank.
const FAR: i32 = 1 << 29;
/// Ranks that are compared without a branch.
const AT_ONCE: usize = 16;
/// Moves past this many are tried in the order generated.
const RANKED: usize = 64;

/// How well each move has done, by side, origin and destination.
pub(crate) struct History([[[i16; MAX_BITS]; MAX_BITS]; 2]);

impl History {
    pub(crate) fn new() -> Box<History> {
        Box::new(History([[[0; MAX_BITS]; MAX_BITS]; 2]))
    }

    pub(crate) fn clear(&mut self) {
        self.0.as_flattened_mut().fill([0; MAX_BITS]);
    }

    #[inline(always)]
    fn entry<B: Bitboard>(&mut self, turn: Color, mv: Move) -> &mut i16 {
        let (from, to) = (mv.origin_index() % B::BITS, mv.destination_index() % B::BITS);
        &mut self.0[turn as usize][usize::from(from)][usize::from(to)]
    }

    /// Moves a score towards one end of the range, the less the nearer it is.
    #[inline(always)]
    pub(crate) fn reward<B: Bitboard>(&mut self, turn: Color, mv: Move, bonus: i32) {
        let entry = self.entry::<B>(turn, mv);
        let bonus = bonus.clamp(-HISTORY_RANGE / 4, HISTORY_RANGE / 4);
        *entry += (bonus - i32::from(*entry) * bonus.abs() / HISTORY_RANGE) as i16;
    }
}

/// Yields the indices of a list's moves, best first. It sorts as it goes, since most nodes end
/// after one move.
pub(crate) struct Picker {
    /// A rank above eight bits of index, and `-FAR` past the last move.
    ranks: [i32; RANKED],
    len: usize,
    picked: usize,
    /// The rank that was yielded last.
    latest: i32,
}

impl Picker {
    #[inline(always)]
    pub(crate) fn new<B: Bitboard>(
        moves: &[Move],
        turn: Color,
        first: Option<u8>,
        history: &mut History,
    ) -> Picker {
        let mut ranks = [-FAR; RANKED];
        for (index, (rank, &mv)) in (0u8..).zip(ranks.iter_mut().zip(moves)) {
            let gain = mv.captured::<B>().count() as i32 + i32::from(mv.crowns());
            let value = match first {
                Some(first) if first == index => 128 * HISTORY_RANGE,
                _ => gain * HISTORY_RANGE + i32::from(*history.entry::<B>(turn, mv)),
            };
            *rank = value << 8 | i32::from(index);
        }
        Picker { ranks, len: moves.len(), picked: 0, latest: FAR }
    }

    /// The ranked indices that were yielded before the latest.
    #[inline(always)]
    pub(crate) fn earlier(&self) -> impl Iterator<Item = usize> {
        let ranked = if self.picked > 1 { self.len } else { 0 };
        let earlier = self.ranks.iter().take(ranked).filter(|&&rank| rank > self.latest);
        earlier.map(|&rank| usize::from(rank as u8))
    }

    #[inline(always)]
    pub(crate) fn pick(&mut self) -> Option<usize> {
        if self.picked == self.len {
            return None;
        }
        self.picked += 1;
        if self.picked > RANKED {
            self.latest = -FAR;
            return Some(self.picked - 1);
        }
        self.latest = match self.len {
            ..=AT_ONCE => next_below(self.latest, &self.ranks[..AT_ONCE]),
            _ => next_below(self.latest, &self.ranks),
        };
        Some(usize::from(self.latest as u8))
    }
}

/// The highest rank below `limit`. The others wrap round to small numbers, so no branch is needed.
#[inline(always)]
fn next_below(limit: i32, ranks: &[i32]) -> i32 {
    let mut nearest = 0;
    for &rank in ranks {
        nearest = nearest.max((rank - limit).cast_unsigned());
    }
    limit + nearest.cast_signed()
}
