//! Arguments that several commands share.

use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use anyhow::Context;
use damier_players::{
    DEFAULT_MEMORY, DEFAULT_TIMEOUT, LaunchOptions, NoSandbox, PlayerSpec, Sandbox, parse_size,
};
use damier_referee::clock::{TimeControl, parse_clock, parse_duration};

use damier_core::{
    Game, Position, Variant,
    rules::{self, Group, Rules},
    text::excerpt,
};
use damier_pdn::{Encoding, Options, parse_encoding};

use super::{output::complain, pdn, usage};

/// The variants whose rules pass a test, each with its other names.
pub(super) fn variant_names(test: impl Fn(&Rules) -> bool) -> Vec<String> {
    let chosen = Variant::ALL.iter().map(|&variant| rules::of(variant)).filter(|rules| test(rules));
    let named = |rules: &Rules| match rules.aliases {
        [] => rules.name.into(),
        aliases => format!("{} (or {})", rules.name, aliases.join(", ")),
    };
    chosen.map(named).collect()
}

pub(super) fn variant_help() -> String {
    let [common, regional, other] = [Group::Common, Group::Regional, Group::Other]
        .map(|group| variant_names(|rules| rules.group == group).join(", "));
    format!("{common}; regional: {regional}; other: {other} [default: {}]", Variant::default())
}

/// The variant and the position.
#[derive(clap::Args)]
pub(super) struct Start {
    #[arg(long, help = variant_help())]
    variant: Option<Variant>,

    /// The position, like W:W21-31,K32:B1-12 [default: the variant's start]
    #[arg(long)]
    pub(super) fen: Option<String>,
}

impl Start {
    pub(super) fn variant(&self) -> Variant {
        self.variant.unwrap_or_default()
    }

    pub(super) fn position(&self) -> anyhow::Result<Position> {
        match &self.fen {
            Some(fen) => Position::from_fen(self.variant(), fen).map_err(usage),
            None => Ok(Position::new(self.variant())),
        }
    }
}

/// A position, or a game that leads to one.
#[derive(clap::Args)]
pub(super) struct StartOrGame {
    #[command(flatten)]
    start: Start,

    /// Start from a game in this PDN file
    #[arg(long, value_name = "FILE", conflicts_with = "fen")]
    pdn: Option<PathBuf>,

    /// Which game of the file [default: the first]
    #[arg(long, value_name = "N", requires = "pdn", value_parser = number("it", 1, u32::MAX))]
    game: Option<u32>,

    /// After how many of its plies [default: all]
    #[arg(long, value_name = "N", requires = "pdn", value_parser = number("it", 0, u32::MAX))]
    ply: Option<u32>,

    /// The file's encoding, like windows-1251 [default: detected]
    #[arg(long, requires = "pdn", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
}

impl StartOrGame {
    fn options(&self) -> Options {
        Options { variant: self.start.variant, encoding: self.encoding, force_variant: false }
    }

    /// The file, how to read it, and the one game that is wanted of it.
    pub(super) fn file(&self) -> Option<(&Path, Options, Option<u32>)> {
        Some((self.pdn.as_deref()?, self.options(), self.game))
    }

    pub(super) fn game(&self) -> anyhow::Result<Game> {
        let Some(path) = &self.pdn else { return Ok(self.start.position()?.into()) };

        let (wanted, mut count) = (self.game.unwrap_or(1), 0);
        let mut games = pdn::games(path, self.options())?.inspect(|_| count += 1);
        let record = games.find(|record| {
            record.as_ref().map_or(true, |record| record.number == u64::from(wanted))
        });
        drop(games);
        let record = record.ok_or_else(|| {
            usage(format!("{} has no game {wanted}: it holds {count}", path.display()))
        })??;
        let (plies, wanted) = (record.main_line().count(), self.ply.map(|ply| ply as usize));
        if let Some(note) = record
            .error
            .as_ref()
            .filter(|_| wanted.is_none_or(|ply| ply > plies) || record.start.is_none())
        {
            anyhow::bail!(pdn::locate(path, record.number, note));
        }
        for note in &record.warnings {
            complain("warning", pdn::locate(path, record.number, note));
        }
        let game = record.game(wanted.unwrap_or(plies)).filter(|_| wanted <= Some(plies));
        game.ok_or_else(|| usage(format!("--ply is from 0 to {plies} in this game")))
    }
}

/// The time control.
#[derive(clap::Args)]
pub(super) struct Time {
    /// A strict clock for each side, like 5m; 10s+100ms or 5+3 (minutes and seconds) to add time
    /// after each move; 40/5m for every 40 moves
    #[arg(long, value_name = "C", value_parser = parse_clock)]
    clock: Option<TimeControl>,

    /// Time for each move, like 100ms; a move more than a second late loses
    #[arg(long, value_name = "T", value_parser = parse_duration, conflicts_with = "clock")]
    move_time: Option<Duration>,
}

impl Time {
    /// Sets a clock, unless a time control is given.
    pub(super) fn default_to(&mut self, clock: TimeControl) {
        self.clock = self.clock.or(Some(clock).filter(|_| self.move_time.is_none()));
    }

    pub(super) fn control(&self) -> TimeControl {
        self.clock.or(self.move_time.map(TimeControl::MoveTime)).unwrap_or_default()
    }
}

/// How outside programs are run.
#[derive(clap::Args)]
pub(super) struct Programs {
    /// The time that a program has to get ready and, without a time control, for each move
    /// [default: 30s; 10m for a language model's move]
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// Keep each program's exchange and stderr in this folder, a file for each game
    #[arg(long, value_name = "DIR")]
    log: Option<PathBuf>,

    /// Let one process of a python:, json: or hub: player serve game after game, until a fault
    #[arg(long)]
    keep_alive: bool,

    /// Run each program in a sandbox: a copy of its folder, no network, one core, capped memory
    #[arg(long)]
    sandbox: bool,

    /// The memory of a program in the sandbox, like 512MB [default: 1GB]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
}

pub(super) fn parse_memory(text: &str) -> Result<u64, String> {
    parse_size(text).filter(|size| (16 << 20..=1 << 40).contains(size)).ok_or_else(|| {
        format!("write a size from 16MB to 1TB, like 512MB or 2GB; not '{}'", excerpt(text))
    })
}

impl Programs {
    /// How programs are to be run.
    pub(super) fn launch(&self, python: &str) -> anyhow::Result<LaunchOptions> {
        let sandbox = self.sandbox.then(|| self.new_sandbox(python)).transpose()?;
        self.launch_in(sandbox, python)
    }

    /// A sandbox with the memory that was asked for.
    pub(super) fn new_sandbox(&self, python: &str) -> Result<Sandbox, NoSandbox> {
        Sandbox::new(self.memory.unwrap_or(DEFAULT_MEMORY), python)
    }

    /// How programs are to be run, in this sandbox or in none.
    pub(super) fn launch_in(
        &self,
        sandbox: Option<Sandbox>,
        python: &str,
    ) -> anyhow::Result<LaunchOptions> {
        if self.memory.is_some() && sandbox.is_none() {
            return Err(usage("--memory is a limit of the sandbox: it needs --sandbox"));
        }
        if let Some(dir) = &self.log {
            fs::create_dir_all(dir)
                .and_then(|()| tempfile::tempfile_in(dir))
                .with_context(|| format!("cannot write to the folder {}", dir.display()))?;
        }
        Ok(LaunchOptions {
            timeout: self.timeout.unwrap_or(DEFAULT_TIMEOUT),
            model_timeout: self.timeout,
            log_dir: self.log.clone(),
            python: python.into(),
            keep_alive: self.keep_alive,
            sandbox,
            ..LaunchOptions::default()
        })
    }

    /// The same, after making sure that every player can start. It names all that cannot.
    pub(super) fn prepare(
        &self,
        players: &[PlayerSpec],
        variant: Variant,
        python: &str,
    ) -> anyhow::Result<LaunchOptions> {
        let launch = self.launch(python)?;
        let failures: Vec<_> =
            players.iter().filter_map(|player| Broken::check(player, variant, &launch)).collect();
        anyhow::ensure!(failures.is_empty(), usage(Broken::list(&failures)));
        Ok(launch)
    }
}

/// A player that cannot start.
#[derive(serde::Serialize)]
pub(super) struct Broken {
    pub(super) name: String,
    pub(super) message: String,
}

impl Broken {
    pub(super) fn check(
        player: &PlayerSpec,
        variant: Variant,
        launch: &LaunchOptions,
    ) -> Option<Broken> {
        let message = player.check(variant, launch).err()?.to_string();
        Some(Broken { name: player.name.clone(), message })
    }

    /// A line for each, set under an error's label.
    pub(super) fn list(all: &[Broken]) -> String {
        let line =
            |broken: &Broken| format!("{} cannot play: {}", excerpt(&broken.name), broken.message);
        all.iter().map(line).collect::<Vec<_>>().join("\n       ")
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
