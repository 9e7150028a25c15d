//! The order in which moves are tried: the table's move, then those that cut off before.

use damier_core::{
    Move, Position,
    geometry::{Bitboard, Board, Grid, MAX_BITS},
    raw::{RawMove, RawPosition, Sets},
    rules::Spec,
};

/// History scores stay within this.
const HISTORY_RANGE: i32 = 1 << 13;
/// The value that puts the table's move first.
const TABLE_MOVE: i32 = 128 * HISTORY_RANGE;
/// Beyond every rank.
const FAR: i32 = 1 << 29;
/// Ranks that are compared without a branch.
const AT_ONCE: usize = 16;
/// Moves past this many are tried in the order generated.
const RANKED: usize = 64;

/// Entries of the history by surroundings.
const CONTEXTS: usize = 1 << 15;
/// Steps, by their destination and the side that they come from.
const STEPS: usize = 2 * MAX_BITS;

/// How well each quiet move has done.
pub(crate) struct History {
    /// By side, origin and destination.
    butterfly: [[[i16; MAX_BITS]; MAX_BITS]; 2],
    /// By side, the move before, and the move.
    continuation: [[[i16; STEPS]; STEPS]; 2],
    /// By a hash of the move and the pieces near its destination.
    context: [i16; CONTEXTS],
}

/// A move's number among the [`STEPS`]. Moves of kings share those of men.
#[inline(always)]
pub(crate) fn step_number(mv: Move) -> u8 {
    2 * mv.destination_index() + (mv.origin_index() ^ mv.destination_index()) % 2
}

/// The squares within two steps of bit 32.
const fn surroundings(board: &Board) -> u64 {
    let first = if matches!(board.grid, Grid::Diagonal) { 0 } else { 4 };
    let (mut bits, mut pair) = (0, 0);
    while pair < 16 {
        let (one, two) = (board.offset(first + pair / 4), board.offset(first + pair % 4));
        bits |= 1 << (32 + one) | 1 << (32 + one + two);
        pair += 1;
    }
    bits
}

/// What the history of a move is looked up by.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub(crate) position: &'a Position,
    /// The [`step_number`] of the move before.
    pub(crate) before: u8,
    /// Whether the tables beyond the butterfly count.
    pub(crate) has_context: bool,
}

impl History {
    pub(crate) fn new() -> Box<History> {
        Box::new(History {
            butterfly: [[[0; _]; _]; 2],
            continuation: [[[0; _]; _]; 2],
            context: [0; _],
        })
    }

    pub(crate) fn clear(&mut self) {
        self.butterfly.as_flattened_mut().fill([0; _]);
        self.continuation.as_flattened_mut().fill([0; _]);
        self.context.fill(0);
    }

    #[inline(always)]
    fn entries<S: Spec>(&mut self, at: Situation, mv: Move) -> [&mut i16; 3] {
        let (from, to) =
            (mv.origin_index() % S::Bits::BITS, mv.destination_index() % S::Bits::BITS);
        let (turn, step) = (at.position.turn() as usize, step_number(mv));
        let Sets { own, other, .. } = at.position.bitboards::<S::Bits>();
        let near = |set: S::Bits| {
            let centred = match S::Bits::BITS {
                64 => (set.widened() as u64).rotate_left(32).rotate_right(to.into()),
                _ => (set.widened() << 32 >> to) as u64,
            };
            centred & const { surroundings(S::RULES.board) }
        };
        let key = (near(own) | u64::from(step) << 1 | turn as u64) ^ near(other).rotate_left(32);
        let slot = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CONTEXTS.ilog2());
        [
            &mut self.butterfly[turn][usize::from(from)][usize::from(to)],
            &mut self.continuation[turn][usize::from(at.before)][usize::from(step)],
            &mut self.context[slot as usize],
        ]
    }

    #[inline(always)]
    fn value<S: Spec>(&mut self, at: Situation, mv: Move) -> i32 {
        let [butterfly, continuation, context] = self.entries::<S>(at, mv);
        match at.has_context {
            true => i32::from(*butterfly) + i32::from(*continuation) + 2 * i32::from(*context),
            false => i32::from(*butterfly),
        }
    }

    /// Moves its scores towards one end of the range, the less the nearer they are.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn reward<S: Spec>(&mut self, at: Situation, mv: Move, bonus: i32) {
        let bonus = bonus.clamp(-HISTORY_RANGE / 4, HISTORY_RANGE / 4);
        let shift = |entry: &mut i16| {
            *entry += (bonus - i32::from(*entry) * bonus.abs() / HISTORY_RANGE) as i16;
        };
        let [butterfly, continuation, context] = self.entries::<S>(at, mv);
        shift(butterfly);
        if at.has_context {
            shift(continuation);
            shift(context);
        }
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
    table_move: Option<u8>,
    is_ranked: bool,
    /// A bit for each index that was yielded and not searched.
    skipped: u64,
}

impl Picker {
    #[inline(always)]
    pub(crate) fn new(len: usize, table_move: Option<u8>) -> Picker {
        let table_move = table_move.filter(|&index| usize::from(index) < len.min(RANKED));
        Picker {
            ranks: [-FAR; RANKED],
            len,
            picked: 0,
            latest: FAR,
            table_move,
            is_ranked: false,
            skipped: 0,
        }
    }

    #[inline(always)]
    fn rank<S: Spec>(&mut self, moves: &[Move], at: Situation, history: &mut History) {
        for (index, (rank, &mv)) in (0u8..).zip(self.ranks.iter_mut().zip(moves)) {
            let gain = mv.captured::<S::Bits>().count() as i32 + i32::from(mv.crowns());
            let value = match self.table_move == Some(index) {
                true => TABLE_MOVE,
                false => gain * HISTORY_RANGE + history.value::<S>(at, mv),
            };
            *rank = value << 8 | i32::from(index);
        }
        self.is_ranked = true;
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn pick<S: Spec>(
        &mut self,
        moves: &[Move],
        at: Situation,
        history: &mut History,
    ) -> Option<usize> {
        if self.picked == self.len {
            return None;
        }
        self.picked += 1;
        if let Some(index) = self.table_move.filter(|_| self.picked == 1 && at.has_context) {
            self.latest = TABLE_MOVE << 8 | i32::from(index);
            return Some(index.into());
        } else if !self.is_ranked {
            self.rank::<S>(moves, at, history);
        }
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

    /// The history of the latest move, if that is quiet.
    #[inline(always)]
    pub(crate) fn history(&self) -> i32 {
        (self.latest >> 8).clamp(-4 * HISTORY_RANGE, 4 * HISTORY_RANGE)
    }

    /// Notes that a move was not searched.
    #[inline(always)]
    pub(crate) fn skip(&mut self, index: usize) {
        self.skipped |= 1u64.unbounded_shl(index as u32);
    }

    /// The ranked indices that were searched before the latest.
    #[inline(always)]
    pub(crate) fn earlier(&self) -> impl Iterator<Item = usize> {
        let ranked = if self.picked > 1 { self.len } else { 0 };
        let earlier = self.ranks.iter().take(ranked).filter(|&&rank| rank > self.latest);
        earlier.map(|&rank| usize::from(rank as u8)).filter(|&index| self.skipped >> index & 1 == 0)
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
