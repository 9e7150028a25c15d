//! Arguments that several commands share.

use std::{fmt::Display, fs, path::PathBuf, str::FromStr, time::Duration};

use anyhow::Context;
use damier_arena::{
    clock::{TimeControl, parse_clock, parse_duration},
    players::{DEFAULT_TIMEOUT, PlayerSpec, Venue},
};

use damier_core::{Position, Variant, text::excerpt};

use super::usage;

/// The variant and the position.
#[derive(clap::Args)]
pub(super) struct Start {
    /// checkers, english (or american), international, russian, brazilian, frisian, frysk,
    /// antidraughts or breakthrough
    #[arg(long, default_value_t)]
    pub(super) variant: Variant,

    /// The position, like W:W21-31,K32:B1-12 [default: the variant's start]
    #[arg(long)]
    pub(super) fen: Option<String>,
}

impl Start {
    pub(super) fn position(&self) -> anyhow::Result<Position> {
        match &self.fen {
            Some(fen) => Position::from_fen(self.variant, fen).map_err(usage),
            None => Ok(Position::new(self.variant)),
        }
    }
}

/// The time control.
#[derive(clap::Args)]
pub(super) struct Time {
    /// A strict clock for each side, like 5m, or 10s+100ms to add time after each move
    #[arg(long, value_name = "C", value_parser = parse_clock)]
    clock: Option<TimeControl>,

    /// Time for each move, like 100ms; a move more than a second late loses
    #[arg(long, value_name = "T", value_parser = parse_duration, conflicts_with = "clock")]
    move_time: Option<Duration>,
}

impl Time {
    pub(super) fn control(&self) -> TimeControl {
        self.clock.or(self.move_time.map(TimeControl::MoveTime)).unwrap_or_default()
    }
}

/// How outside programs are run.
#[derive(clap::Args)]
pub(super) struct Programs {
    /// The time that a program has to get ready and, without a time control, for each move
    /// [default: 30s]
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// Keep each program's exchange and stderr in this folder, a file for each game
    #[arg(long, value_name = "DIR")]
    log: Option<PathBuf>,
}

impl Programs {
    /// Makes sure that every player can start, and names all that cannot.
    pub(super) fn prepare(
        &self,
        players: &[PlayerSpec],
        variant: Variant,
        python: &str,
    ) -> anyhow::Result<Venue> {
        let venue = Venue {
            timeout: self.timeout.unwrap_or(DEFAULT_TIMEOUT),
            log_dir: self.log.clone(),
            python: python.into(),
        };
        let failure = |player: &PlayerSpec| {
            Some(format!(
                "{} cannot play: {}",
                excerpt(&player.name),
                player.check(variant, &venue).err()?
            ))
        };
        let failures: Vec<_> = players.iter().filter_map(failure).collect();
        if !failures.is_empty() {
            return Err(usage(failures.join("\n       ")));
        }
        if let Some(dir) = &self.log {
            fs::create_dir_all(dir)
                .with_context(|| format!("cannot make the folder {}", dir.display()))?;
        }
        Ok(venue)
    }
}

/// A parser of whole numbers whose error says what is allowed.
pub(super) fn number<T>(
    what: &'static str,
    low: T,
    high: T,
) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Copy,
{
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| {
            format!("{what} is a number from {low} to {high}, not '{}'", excerpt(text))
        })
    }
}
