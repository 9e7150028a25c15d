//! Threads that share a job with the caller's own.

use std::{process, sync::Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Each thread gets this many parts of a job, so that one which starts late holds nobody up.
const PARTS: usize = 8;

pub(crate) struct ForkSafePool {
    threads: usize,
    /// The helpers, and the process that has them: threads do not come along into a forked one.
    helpers: Option<(u32, ThreadPool)>,
}

impl ForkSafePool {
    pub(crate) fn new(threads: usize) -> ForkSafePool {
        ForkSafePool { threads: threads.max(1), helpers: None }
    }

    /// The length of the parts of a job, none shorter than is worth another thread's while.
    pub(crate) fn part(&self, items: usize, least: usize) -> usize {
        if self.threads == 1 {
            items.max(1)
        } else {
            items.div_ceil(PARTS * self.threads).max(least)
        }
    }

    fn leave_foreign_pool(&mut self) {
        // Its locks may be held for ever by threads that this process lacks.
        std::mem::forget(self.helpers.take_if(|(owner, _)| *owner != process::id()));
    }

    /// Does every part once, in no promised order.
    pub(crate) fn each<T: Send>(
        &mut self,
        parts: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) + Sync,
    ) {
        let helpers = self.threads.min(parts.len()).saturating_sub(1);
        if helpers > 0 {
            self.leave_foreign_pool();
            let start = || ThreadPoolBuilder::new().num_threads(self.threads - 1).build().ok();
            self.helpers = self.helpers.take().or_else(|| Some((process::id(), start()?)));
        }
        let Some((_, pool)) = self.helpers.as_ref().filter(|_| helpers > 0) else {
            return parts.for_each(work);
        };
        let parts = Mutex::new(parts);
        let take_part = || std::iter::from_fn(|| parts.lock().ok()?.next()).for_each(&work);
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| take_part()));
            take_part();
        });
    }
}

impl Drop for ForkSafePool {
    fn drop(&mut self) {
        self.leave_foreign_pool();
    }
}
