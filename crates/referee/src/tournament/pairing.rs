//! Who meets whom.

use std::{fmt, str::FromStr};

use damier_core::text::excerpt;

use super::{Results, Settings, Stage, swiss::Swiss};
use crate::Fixture;

/// Decides on a tournament's stages, one after the other.
pub trait Pairing: Send {
    /// The next stage, once all games so far have ended; `None` when the tournament is over.
    /// `saved` holds the games of an earlier run that no stage has had yet, by their pair.
    fn next_stage(&mut self, so_far: &Results, saved: &[Fixture]) -> Option<Stage>;

    /// The number of games in all, as far as it can be foretold.
    fn expected_games(&self) -> u64;
}

/// The kinds of tournament.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Every two players meet.
    #[default]
    RoundRobin,
    /// The first player meets each other one.
    Gauntlet,
    /// In each round, players with like scores meet, and no two meet twice.
    Swiss,
}

impl Format {
    /// Every format.
    pub const ALL: [Format; 3] = [Format::RoundRobin, Format::Gauntlet, Format::Swiss];

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Format::RoundRobin => "round-robin",
            Format::Gauntlet => "gauntlet",
            Format::Swiss => "swiss",
        }
    }

    /// What decides between players who are level on points, in order.
    pub fn tie_breaks(self) -> &'static [&'static str] {
        match self {
            Format::RoundRobin | Format::Gauntlet => &["Sonneborn-Berger", "wins"],
            Format::Swiss => &["Buchholz", "Sonneborn-Berger", "wins"],
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Settings that make no tournament.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    /// An unknown format.
    #[error("'{0}' is not a format: use round-robin, gauntlet or swiss")]
    Format(String),
    /// Fewer than two players.
    #[error("a tournament needs two players")]
    TooFewPlayers,
    /// Rounds in a format that has none.
    #[error("only a Swiss has a number of rounds: in a {0}, set the games of each pairing")]
    NoRounds(Format),
    /// More rounds than there are opponents, or none.
    #[error("a Swiss of {players} players has 1 to {most} rounds, as no two meet twice")]
    Rounds {
        /// The number of players.
        players: usize,
        /// The most rounds.
        most: u32,
    },
    /// A sequential test of more than one meeting.
    #[error("a sequential test compares two players")]
    Sprt,
}

impl FromStr for Format {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Format, SettingsError> {
        let letters = |text: &str| text.to_ascii_lowercase().replace(['-', '_', ' '], "");
        let found = Format::ALL.into_iter().find(|format| letters(format.name()) == letters(text));
        found.ok_or_else(|| SettingsError::Format(excerpt(text)))
    }
}

/// A tournament of one stage, which is known from the start.
struct Fixed {
    stage: Option<Stage>,
    games: u64,
}

impl Pairing for Fixed {
    fn next_stage(&mut self, _: &Results, _: &[Fixture]) -> Option<Stage> {
        self.stage.take()
    }

    fn expected_games(&self) -> u64 {
        self.games
    }
}

/// The pairing that the settings ask for.
pub(super) fn of(settings: &Settings) -> Result<Box<dyn Pairing>, SettingsError> {
    let Settings { players, format, rounds, games, .. } = *settings;
    if players < 2 {
        return Err(SettingsError::TooFewPlayers);
    } else if settings.sprt.is_some() && players > 2 {
        return Err(SettingsError::Sprt);
    }
    // By the parity of their distance, so that everybody begins half of the single games.
    let meeting = |a: usize, gap: usize| if gap % 2 == 1 { [a, a + gap] } else { [a + gap, a] };
    let meetings: Vec<_> = match format {
        Format::Swiss => return Ok(Box::new(Swiss::new(settings)?)),
        _ if rounds.is_some() => return Err(SettingsError::NoRounds(format)),
        // Sorted by distance, so that every player is at work from the start.
        Format::RoundRobin => {
            (1..players).flat_map(|gap| (0..players - gap).map(move |a| meeting(a, gap))).collect()
        }
        Format::Gauntlet => (1..players).map(|gap| meeting(0, gap)).collect(),
    };
    Ok(Box::new(Fixed {
        games: games.saturating_mul(meetings.len() as u64),
        stage: Some(Stage { meetings, games, byes: Vec::new() }),
    }))
}
