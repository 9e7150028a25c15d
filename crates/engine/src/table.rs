//! The transposition table, shared between threads without locks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::MmapMut;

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
#[repr(transparent)]
struct Slot([AtomicU64; 2]);

/// A slot that keeps the deepest entry, and one that keeps the newest.
type Bucket = [Slot; 2];

pub(crate) struct TranspositionTable {
    /// Buckets, a power of two of them. The system hands out its pages only as they are touched.
    memory: memmap2::MmapRaw,
    search: u16,
    /// Entries of earlier searches count as absent, so that a new game need not clear the table.
    first_search: u16,
}

/// The size of the largest transposition table that fits in so many bytes: a power of two.
pub fn table_bytes_within(bytes: usize) -> usize {
    1 << bytes.max(size_of::<Bucket>()).ilog2()
}

impl TranspositionTable {
    pub(crate) fn new(bytes: usize) -> TranspositionTable {
        let memory = MmapMut::map_anon(table_bytes_within(bytes));
        let memory = memory.expect("memory for the transposition table");
        // Probes fall all over the table, so small pages would cost a page walk for each.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        TranspositionTable { memory: memory.into(), search: 1, first_search: 1 }
    }

    /// Empties every slot, for which the system has to hand out all pages.
    pub(crate) fn clear(&mut self) {
        // SAFETY: this is the whole mapping, and no other thread has the table.
        unsafe { self.memory.as_mut_ptr().write_bytes(0, self.memory.len()) };
        (self.search, self.first_search) = (1, 1);
    }

    pub(crate) fn forget(&mut self) {
        if self.search > u16::MAX / 2 {
            self.clear();
        }
        self.search += 1;
        self.first_search = self.search;
    }

    pub(crate) fn begin_search(&mut self) {
        match self.search.checked_add(1) {
            Some(search) => self.search = search,
            None => self.clear(),
        }
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &Bucket {
        let index = key as usize & (self.memory.len() / size_of::<Bucket>() - 1);
        // SAFETY: the index is within the mapping, which is aligned to a page, starts as zeros and
        // is only ever used through atomics.
        unsafe { &*self.memory.as_mut_ptr().cast::<Bucket>().add(index) }
    }

    /// Starts to fetch what [`TranspositionTable::get`] will read.
    #[inline(always)]
    pub(crate) fn prefetch(&self, key: u64) {
        damier_core::raw::prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: u64) -> Option<Entry> {
        for Slot([data, check]) in self.bucket(key) {
            let data = data.load(Relaxed);
            if check.load(Relaxed) ^ data == key && (data >> 48) as u16 >= self.first_search {
                let bounds = [Bound::Upper, Bound::Lower, Bound::Exact, Bound::Exact];
                return Some(Entry {
                    score: data as i16,
                    depth: (data >> 16) as u8,
                    bound: bounds[(data >> 24) as usize % 4],
                    best: (data >> 32) as u8,
                });
            }
        }
        None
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
