//! The order in which moves are tried: the table's move, then those that cut off before.

use damier_core::{Color, Move, raw::RawMove};

/// History scores stay within this.
const HISTORY_RANGE: i32 = 1 << 13;
/// Moves past this many are tried in the order generated.
const RANKED: usize = 64;

/// How well each move has done, by side, origin and destination.
pub(crate) struct History([[[i16; 64]; 64]; 2]);

impl History {
    pub(crate) fn new() -> Box<History> {
        Box::new(History([[[0; 64]; 64]; 2]))
    }

    pub(crate) fn clear(&mut self) {
        self.0.as_flattened_mut().fill([0; 64]);
    }

    #[inline(always)]
    fn entry(&mut self, turn: Color, mv: Move) -> &mut i16 {
        let (from, to) = (mv.origin_index() % 64, mv.destination_index() % 64);
        &mut self.0[turn as usize][usize::from(from)][usize::from(to)]
    }

    /// Moves a score towards one end of the range, the less the nearer it is.
    #[inline(always)]
    pub(crate) fn reward(&mut self, turn: Color, mv: Move, bonus: i32) {
        let entry = self.entry(turn, mv);
        let bonus = bonus.clamp(-HISTORY_RANGE / 4, HISTORY_RANGE / 4);
        *entry += (bonus - i32::from(*entry) * bonus.abs() / HISTORY_RANGE) as i16;
    }
}

/// Yields the indices of a list's moves, best first. It sorts as it goes, since most nodes end
/// after one move.
pub(crate) struct Picker {
    /// A rank above eight bits of index.
    ranks: [i32; RANKED],
    len: usize,
    picked: usize,
}

impl Picker {
    #[inline(always)]
    pub(crate) fn new(
        moves: &[Move],
        turn: Color,
        first: Option<u8>,
        history: &mut History,
    ) -> Picker {
        let mut ranks = [0; RANKED];
        for (index, (rank, &mv)) in (0u8..).zip(ranks.iter_mut().zip(moves)) {
            let gain = mv.captured().count_ones() as i32 + i32::from(mv.crowns());
            let value = match first {
                Some(first) if first == index => 128 * HISTORY_RANGE,
                _ => gain * HISTORY_RANGE + i32::from(*history.entry(turn, mv)),
            };
            *rank = value << 8 | i32::from(index);
        }
        Picker { ranks, len: moves.len(), picked: 0 }
    }

    /// The indices yielded before the latest.
    #[inline(always)]
    pub(crate) fn earlier(&self) -> impl Iterator<Item = usize> {
        self.ranks.iter().take(self.picked - 1).map(|&rank| usize::from(rank as u8))
    }

    #[inline(always)]
    pub(crate) fn pick(&mut self) -> Option<usize> {
        let at = self.picked;
        if at == self.len {
            return None;
        }
        self.picked += 1;
        let Some(best) = (at..self.len.min(RANKED)).max_by_key(|&index| self.ranks[index]) else {
            return Some(at);
        };
        self.ranks.swap(at, best);
        Some(usize::from(self.ranks[at] as u8))
    }
}
