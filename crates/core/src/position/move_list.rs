//! A list of moves on the stack.

use std::{
    fmt,
    mem::MaybeUninit,
    ops::{Deref, DerefMut},
};

use super::Move;
use crate::geometry::{Bitboard, Bits, MAX_BITS};

/// Moves that a list holds without allocating.
const INLINE: usize = 64;

/// A move for each bit index, and a filler for "no bit".
pub(crate) type MoveTable = [Move; MAX_BITS + 1];

/// A list of moves that lives on the stack unless it is unusually long. It is used as a slice.
#[derive(Clone)]
pub struct MoveList {
    /// Up to `INLINE`, the first `len` of `inline` are the list; past that, `spilled` is.
    len: usize,
    inline: [MaybeUninit<Move>; INLINE],
    spilled: Vec<Move>,
}

impl MoveList {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, mv: Move) {
        match self.inline.get_mut(self.len) {
            Some(slot) => {
                slot.write(mv);
                self.len += 1;
            }
            None => self.spill(mv),
        }
    }

    /// Adds the table's move for each set bit.
    ///
    /// `N` slots are written whether or not there are that many bits, and the length is set
    /// afterwards. A loop over the bits would end in a mispredicted branch nearly every time.
    #[inline(always)]
    pub(crate) fn push_each<const N: usize, B: Bitboard>(
        &mut self,
        mut bits: B,
        table: &MoveTable,
    ) {
        let entry = |index: u8| table[usize::from(index).min(MAX_BITS)];
        if let Some(slots) = self.inline.get_mut(self.len..).and_then(|s| s.first_chunk_mut::<N>())
        {
            self.len += N.min(bits.count() as usize);
            for slot in slots {
                slot.write(entry(bits.first()));
                bits = bits.without_first();
            }
        }
        for index in Bits(bits) {
            self.push(entry(index));
        }
    }

    #[cold]
    fn spill(&mut self, mv: Move) {
        if self.len == INLINE {
            self.spilled = self.to_vec();
        }
        self.spilled.push(mv);
        self.len += 1;
    }
}

impl Default for MoveList {
    #[inline(always)]
    fn default() -> MoveList {
        MoveList { len: 0, inline: [const { MaybeUninit::uninit() }; INLINE], spilled: Vec::new() }
    }
}

impl Deref for MoveList {
    type Target = [Move];

    #[inline(always)]
    fn deref(&self) -> &[Move] {
        match self.inline.get(..self.len) {
            // SAFETY: `len` grows only over slots that have been written.
            Some(written) => unsafe { written.assume_init_ref() },
            None => &self.spilled,
        }
    }
}

impl DerefMut for MoveList {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Move] {
        match self.inline.get_mut(..self.len) {
            // SAFETY: `len` grows only over slots that have been written.
            Some(written) => unsafe { written.assume_init_mut() },
            None => &mut self.spilled,
        }
    }
}

impl<'a> IntoIterator for &'a MoveList {
    type Item = &'a Move;
    type IntoIter = std::slice::Iter<'a, Move>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for MoveList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
