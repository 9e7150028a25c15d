//! Time controls.

use std::time::Duration;

use damier_core::text::excerpt;

/// How late a move may be under a move time, which is a request and not a clock.
pub const MOVE_TIME_GRACE: Duration = Duration::from_secs(1);
/// The longest duration that can be asked for.
pub const MAX_DURATION: Duration = Duration::from_secs(30 * 24 * 3600);

/// The time that players have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimeControl {
    /// As much as they like.
    #[default]
    Unlimited,
    /// This much for each move.
    MoveTime(Duration),
    /// A strict clock.
    Clock {
        /// The time at the start.
        base: Duration,
        /// Added after each move.
        increment: Duration,
    },
}

/// Text that is no duration or no clock.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimeError {
    /// A bad duration.
    #[error("'{0}' is not a duration: write it like 100ms, 2s or 5m, above 0 and up to 30 days")]
    Duration(String),
    /// A bad clock.
    #[error("'{0}' is not a clock: write it like 5m or 10s+100ms, above 0 and up to 30 days")]
    Clock(String),
}

fn duration(text: &str) -> Option<Duration> {
    humantime::parse_duration(&text.trim().to_lowercase()).ok().filter(|&time| time <= MAX_DURATION)
}

/// Reads a duration above zero, such as `100ms`.
pub fn parse_duration(text: &str) -> Result<Duration, TimeError> {
    duration(text).filter(|time| !time.is_zero()).ok_or_else(|| TimeError::Duration(excerpt(text)))
}

/// Reads a clock such as `5m` or `10s+100ms`.
pub fn parse_clock(text: &str) -> Result<TimeControl, TimeError> {
    let (base, increment) = text.split_once('+').unwrap_or((text, "0s"));
    match (parse_duration(base), duration(increment)) {
        (Ok(base), Some(increment)) => Ok(TimeControl::Clock { base, increment }),
        _ => Err(TimeError::Clock(excerpt(text))),
    }
}
