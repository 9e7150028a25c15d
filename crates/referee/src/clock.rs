//! Time controls.

use std::{fmt, num::NonZeroU32, time::Duration};

use damier_core::text::excerpt;
use serde::{Deserialize, Serialize};

/// How late a move may be under a move time, which is a request and not a clock.
pub const MOVE_TIME_GRACE: Duration = Duration::from_secs(1);
/// The longest duration that can be asked for.
pub const MAX_DURATION: Duration = Duration::from_secs(30 * 24 * 3600);

/// The time that players have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
        /// The moves of a period: each time that a side has made so many, it gets `base` again.
        moves: Option<NonZeroU32>,
    },
}

/// A clock as [`parse_clock`] reads it.
impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            TimeControl::Unlimited => f.write_str("no clock"),
            TimeControl::MoveTime(time) => write!(f, "{} a move", humantime::format_duration(time)),
            TimeControl::Clock { base, increment, moves } => {
                moves.map_or(Ok(()), |moves| write!(f, "{moves}/"))?;
                write!(f, "{}", humantime::format_duration(base))?;
                match increment.is_zero() {
                    true => Ok(()),
                    false => write!(f, "+{}", humantime::format_duration(increment)),
                }
            }
        }
    }
}

/// Text that is no duration or no clock.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimeError {
    /// A bad duration.
    #[error("'{0}' is not a duration: write it like 100ms, 2s or 5m, above 0 and up to 30 days")]
    Duration(String),
    /// A bad clock.
    #[error(
        "'{0}' is not a clock: write it like 5m, 10s+100ms, 5+3 (minutes and seconds) or 40/5m (for every 40 moves), above 0 and up to 30 days"
    )]
    Clock(String),
}

fn duration(text: &str) -> Option<Duration> {
    humantime::parse_duration(&text.trim().to_lowercase()).ok().filter(|&time| time <= MAX_DURATION)
}

/// Reads a duration above zero, such as `100ms`.
pub fn parse_duration(text: &str) -> Result<Duration, TimeError> {
    duration(text).filter(|time| !time.is_zero()).ok_or_else(|| TimeError::Duration(excerpt(text)))
}

/// A number without a unit, as so many of `unit`.
fn count_of(unit: Duration, text: &str) -> Option<Duration> {
    let is_plain = text.trim().chars().all(|c| c.is_ascii_digit() || c == '.');
    let count: f64 = text.trim().parse().ok().filter(|_| is_plain)?;
    Duration::try_from_secs_f64(count * unit.as_secs_f64()).ok().filter(|&t| t <= MAX_DURATION)
}

fn clock(text: &str) -> Option<TimeControl> {
    let (moves, text) = match text.split_once('/') {
        Some((moves, rest)) => (Some(moves.trim().parse().ok()?), rest),
        None => (None, text),
    };
    let (base, increment) = match text.split_once('+') {
        // Only both without a unit: in `10+100ms`, ten seconds is as likely meant as ten minutes.
        Some((base, added)) => count_of(Duration::from_secs(60), base)
            .zip(count_of(Duration::from_secs(1), added))
            .or_else(|| duration(base).zip(duration(added)))?,
        None => (duration(text)?, Duration::ZERO),
    };
    (!base.is_zero()).then_some(TimeControl::Clock { base, increment, moves })
}

/// Reads a clock such as `5m`, `10s+100ms`, `5+3` or `40/5m`.
pub fn parse_clock(text: &str) -> Result<TimeControl, TimeError> {
    clock(text).ok_or_else(|| TimeError::Clock(excerpt(text)))
}
