//! The transposition table, shared between threads without locks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// 16 MiB. The system hands out its pages only as they are touched.
const BUCKETS: usize = 1 << 19;

/// What a stored score says about the true one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bound {
    Upper,
    Lower,
    Exact,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) score: i16,
    pub(crate) depth: u8,
    pub(crate) bound: Bound,
    /// The best move's index in the generated list.
    pub(crate) best: u8,
}

/// The data, and the key xor the data: a slot that two threads tore apart matches no key.
struct Slot([AtomicU64; 2]);

pub(crate) struct Table {
    /// In each, a slot that keeps the deepest entry and one that keeps the newest.
    buckets: Box<[[Slot; 2]]>,
    search: u16,
    /// Entries of earlier searches count as absent, so that a new game need not clear the table.
    first_search: u16,
}

impl Table {
    pub(crate) fn new() -> Table {
        // SAFETY: a slot is two integers, for which zero is a value.
        let buckets = unsafe { Box::new_zeroed_slice(BUCKETS).assume_init() };
        Table { buckets, search: 1, first_search: 1 }
    }

    pub(crate) fn forget(&mut self) {
        if self.search > u16::MAX / 2 {
            *self = Table::new();
        }
        self.search += 1;
        self.first_search = self.search;
    }

    pub(crate) fn begin_search(&mut self) {
        match self.search.checked_add(1) {
            Some(search) => self.search = search,
            None => *self = Table::new(),
        }
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &[Slot; 2] {
        &self.buckets[key as usize % BUCKETS]
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: u64) -> Option<Entry> {
        self.bucket(key).iter().find_map(|Slot([data, check])| {
            let data = data.load(Relaxed);
            (check.load(Relaxed) ^ data == key && (data >> 48) as u16 >= self.first_search).then(
                || Entry {
                    score: data as i16,
                    depth: (data >> 16) as u8,
                    bound: [Bound::Upper, Bound::Lower, Bound::Exact, Bound::Exact]
                        [(data >> 24) as usize % 4],
                    best: (data >> 32) as u8,
                },
            )
        })
    }

    #[inline(always)]
    pub(crate) fn put(&self, key: u64, entry: Entry) {
        let [deepest, newest] = self.bucket(key);
        let held = deepest.0[0].load(Relaxed);
        let stays = (held >> 48) as u16 == self.search
            && (held >> 16) as u8 > entry.depth
            && deepest.0[1].load(Relaxed) ^ held != key;
        let data = u64::from(entry.score as u16)
            | u64::from(entry.depth) << 16
            | (entry.bound as u64) << 24
            | u64::from(entry.best) << 32
            | u64::from(self.search) << 48;
        let Slot([data_word, check]) = if stays { newest } else { deepest };
        data_word.store(data, Relaxed);
        check.store(key ^ data, Relaxed);
    }
}
