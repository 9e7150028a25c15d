//! The values of positions that were evaluated lately. It makes the search about 15% faster.

/// More would not stay in the processor's cache.
const SLOTS: usize = 1 << 14;

/// Each slot has the high bits of a key, and a value in the low 16.
pub(crate) struct EvaluationCache(Box<[u64; SLOTS]>);

impl EvaluationCache {
    pub(crate) fn new() -> EvaluationCache {
        EvaluationCache(bytemuck::zeroed_box())
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: u64) -> Option<i32> {
        let slot = self.0[key as usize % SLOTS];
        ((slot ^ key) >> 16 == 0).then_some((slot as i16).into())
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, key: u64, value: i32) {
        self.0[key as usize % SLOTS] = key & !0xffff | u64::from(value as u16);
    }
}
