//! The present time, which is handed to whatever depends on it.

use std::time::{Instant, SystemTime};

/// A point in time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    /// For clocks and deadlines.
    pub(crate) instant: Instant,
    /// For what is stored or shown.
    pub(crate) date: SystemTime,
}

impl Moment {
    pub(crate) fn now() -> Moment {
        Moment { instant: Instant::now(), date: SystemTime::now() }
    }
}

/// Tells the present time.
pub(crate) type TimeSource = Box<dyn Fn() -> Moment + Send>;
