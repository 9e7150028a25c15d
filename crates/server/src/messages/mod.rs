//! The JSON that several routes share.

pub(crate) mod diagram;
pub(crate) mod line;
pub(crate) mod public;
pub(crate) mod state;
pub(crate) mod tree;

use std::time::SystemTime;

use damier_core::Variant;
use damier_referee::clock::{TimeControl, parse_clock};

use crate::{
    config::MAX_PAGE,
    error::{ApiError, Result},
};

const DEFAULT_PAGE: u32 = 50;

/// The variant of a `gameId`; `checkers` without one.
pub(crate) fn variant(game_id: Option<&str>) -> Result<Variant> {
    game_id.map_or(Ok(Variant::default()), str::parse).map_err(|e| ApiError::bad("unknown_game", e))
}

pub(crate) fn clock(text: &str) -> Result<TimeControl> {
    match text.trim().eq_ignore_ascii_case("none") {
        true => Ok(TimeControl::Unlimited),
        false => parse_clock(text).map_err(|error| ApiError::invalid(format!("{error}, or none"))),
    }
}

/// A clock as [`clock`] reads it.
pub(crate) fn clock_text(time: TimeControl) -> Option<String> {
    matches!(time, TimeControl::Clock { .. }).then(|| time.to_string())
}

pub(crate) fn page_size(limit: Option<u32>) -> Result<u32> {
    Some(limit.unwrap_or(DEFAULT_PAGE))
        .filter(|limit| (1..=MAX_PAGE).contains(limit))
        .ok_or_else(|| ApiError::invalid(format!("limit is from 1 to {MAX_PAGE}")))
}

pub(crate) fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}

/// Cuts rows that were fetched with one to spare, and gives the cursor of the next page, if any.
pub(crate) fn cut_page<T>(rows: &mut Vec<T>, limit: u32, number: fn(&T) -> i64) -> Option<i64> {
    let more = rows.len() > limit as usize;
    rows.truncate(limit as usize);
    rows.last().filter(|_| more).map(number)
}
