//! The tags with which a match writes its games.

use std::time::SystemTime;

use damier_referee::{GameReport, clock::TimeControl};

use crate::Match;

pub(crate) const EVENT: &str = "Damier match";
pub(crate) const SITE: &str = "Local";

/// How every game of a match starts.
pub(crate) fn first_line() -> String {
    let mut line = String::new();
    damier_pdn::write_tag(&mut line, "Event", EVENT);
    line
}

/// The value of the `TimeControl` tag, in seconds. A move time is a period of one move.
pub(crate) fn time_control_tag(time: TimeControl) -> String {
    let seconds = |time: std::time::Duration| time.as_micros() as f64 / 1e6;
    match time {
        TimeControl::Unlimited => "-".into(),
        TimeControl::MoveTime(time) => format!("1/{}", seconds(time)),
        TimeControl::Clock { base, increment, .. } if increment.is_zero() => {
            seconds(base).to_string()
        }
        TimeControl::Clock { base, increment, .. } => {
            format!("{}+{}", seconds(base), seconds(increment))
        }
    }
}

/// The value of the `Date` tag: today, in UTC.
fn date_tag() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()[..10].replace('-', ".")
}

/// Names all settings but the seed that decide the games. Its first number is the version of
/// this recipe, of the schedule and of the tags that a match is resumed from.
pub(crate) fn key(plan: &Match) -> String {
    // More games continue the same schedule, unless it ended in a round of single games.
    let last_round = if plan.settings.players > 2 && plan.settings.games % 2 == 1 {
        plan.settings.games
    } else {
        0
    };
    let time = match plan.settings.clock {
        TimeControl::Unlimited => String::new(),
        TimeControl::MoveTime(time) => time.as_micros().to_string(),
        TimeControl::Clock { base, increment, .. } => {
            format!("{}+{}", base.as_micros(), increment.as_micros())
        }
    };
    let (variant, max_plies) = (plan.start.variant(), plan.settings.max_plies.unwrap_or(0));
    let (players, openings) = (
        plan.lineup
            .players
            .iter()
            .map(|player| player.text.as_str())
            .collect::<Vec<_>>()
            .join("\n"),
        plan.openings.identity(),
    );
    let settings =
        format!("{players}\n{variant} {} {time} {max_plies} {last_round}\n{openings}", plan.start);
    format!("1-{:08x}", crc32fast::hash(settings.as_bytes()))
}

/// A game as PDN.
pub(crate) fn game_text(plan: &Match, key: &str, report: &GameReport) -> String {
    let [white, black] = report.players_by_color().map(|index| plan.lineup.names[index].as_str());
    // `torn.rs` knows these tags and their order.
    let tags = [
        ("Event", EVENT),
        ("Site", SITE),
        ("Date", &date_tag()),
        ("Round", &(report.id + 1).to_string()),
        ("White", white),
        ("Black", black),
        ("TimeControl", &time_control_tag(plan.settings.clock)),
        ("Seed", &plan.settings.seed.to_string()),
        ("MatchKey", key),
    ];
    let mut text = String::new();
    damier_pdn::write_game(&mut text, &tags, &report.game, Some(report.outcome));
    text
}
