//! Tournaments, for a library's user.

use std::path::PathBuf;

use damier_players::{LaunchOptions, PlayerSpec};
use damier_referee::tournament::{self as model, Settings};
use damier_runner::{
    Finished, Lineup, MAX_JOBS, MAX_RANDOM_PLIES, Match, MatchError, Observer, Openings,
};

use crate::{Entrant, PlayError, PlayedGame, Position, Referee};

/// All games are kept in memory.
const MAX_GAMES: u64 = 1_000_000;

/// Who meets whom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Every two entrants meet.
    #[default]
    RoundRobin,
    /// The first entrant meets each of the others.
    Gauntlet,
    /// In each round, entrants with like scores meet, and no two meet twice.
    Swiss {
        /// The number of rounds.
        rounds: u32,
    },
}

/// An entrant's line in the table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Its name, with a number added if several have it.
    pub name: String,
    /// From 1. Entrants who are level on points and on every tie-break share one.
    pub place: usize,
    /// 1 for a win and a half for a draw.
    pub points: f64,
    /// The games won.
    pub wins: u64,
    /// The games drawn.
    pub draws: u64,
    /// The games lost.
    pub losses: u64,
    /// With two entrants, its lead in Elo over the other; with more, over the average.
    pub elo: f64,
    /// Half the 95% interval of that.
    pub elo_error: f64,
}

/// A tournament that is over.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Results {
    /// The table, from the first place down.
    pub standings: Vec<Standing>,
    /// The games, in the order in which they were scheduled.
    pub games: Vec<PlayedGame>,
}

/// A match of two entrants, or a tournament of more. Each opening is played with both colours.
///
/// ```
/// use damier::{Referee, Tournament, Variant};
///
/// let entrants = ["random".parse()?, "greedy".parse()?, "engine:depth=4".parse()?];
/// let tournament = Tournament::new(Referee::new(Variant::English)).games(10).random_openings(4);
/// let results = tournament.play(&entrants)?;
/// assert_eq!(results.standings[0].name, "engine:depth=4");
/// assert_eq!(results.games.len(), 30);
/// # Ok::<(), damier::PlayError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tournament {
    referee: Referee,
    format: Format,
    games: u64,
    opening_plies: Option<u32>,
    jobs: usize,
    pdn: Option<PathBuf>,
}

impl Tournament {
    /// A round robin of two games a meeting, on a referee's terms.
    pub fn new(referee: Referee) -> Tournament {
        let format = Format::RoundRobin;
        Tournament { referee, format, games: 2, opening_plies: None, jobs: 1, pdn: None }
    }

    /// Sets who meets whom.
    pub fn format(self, format: Format) -> Tournament {
        Tournament { format, ..self }
    }

    /// Sets the games of each meeting.
    pub fn games(self, games: u64) -> Tournament {
        Tournament { games, ..self }
    }

    /// Starts each pair of games with this many random plies, which leave neither side ahead.
    pub fn random_openings(self, plies: u32) -> Tournament {
        Tournament { opening_plies: Some(plies), ..self }
    }

    /// Plays this many games at a time. They are the same games as on one thread.
    pub fn jobs(self, jobs: usize) -> Tournament {
        Tournament { jobs, ..self }
    }

    /// Adds each game to this file as it ends.
    pub fn pdn(self, path: impl Into<PathBuf>) -> Tournament {
        Tournament { pdn: Some(path.into()), ..self }
    }

    /// Plays all games.
    pub fn play(&self, entrants: &[Entrant]) -> Result<Results, PlayError> {
        ensure_within("games", self.games, 1, MAX_GAMES)?;
        ensure_within("jobs", self.jobs, 1, MAX_JOBS)?;
        ensure_within("an opening's length", self.opening_plies.unwrap_or(0), 0, MAX_RANDOM_PLIES)?;
        let players = entrants.iter().map(|entrant| entrant.spec.clone()).collect();
        let mut plan = plan(&self.referee, entrants, players)?;
        (plan.settings.format, plan.settings.rounds) = match self.format {
            Format::RoundRobin => (model::Format::RoundRobin, None),
            Format::Gauntlet => (model::Format::Gauntlet, None),
            Format::Swiss { rounds } => (model::Format::Swiss, Some(rounds)),
        };
        plan.settings.games = self.games;
        plan.openings = self.opening_plies.map_or(Openings::None, Openings::Random);
        plan.jobs = self.jobs;
        plan.files.pdn.clone_from(&self.pdn);
        plan.keeps_games = true;
        let Finished { tournament, games, .. } = run(&mut plan, entrants)?;
        let names = &plan.lineup.names;
        let standings = tournament.standings().into_iter().map(|line| Standing {
            name: names[line.player].clone(),
            place: line.place,
            points: line.points,
            wins: line.wins,
            draws: line.draws,
            losses: line.losses,
            elo: line.rating.elo,
            elo_error: line.rating.error,
        });
        let games = games.into_iter().map(|report| {
            let names = report.players_by_color().map(|player| names[player].as_str());
            PlayedGame::new(names, report.game, report.outcome, &report.forfeits)
        });
        Ok(Results { standings: standings.collect(), games: games.collect() })
    }
}

pub(crate) fn ensure_within<T: PartialOrd + std::fmt::Display>(
    name: &str,
    given: T,
    least: T,
    most: T,
) -> Result<(), PlayError> {
    match given >= least && given <= most {
        true => Ok(()),
        false => Err(PlayError::Setting(format!("{name} is from {least} to {most}, not {given}"))),
    }
}

/// A match of these players, who begin with the entrants.
pub(crate) fn plan(
    referee: &Referee,
    entrants: &[Entrant],
    players: Vec<PlayerSpec>,
) -> Result<Match, PlayError> {
    let Referee { variant, clock, max_plies, seed } = *referee;
    let launch = LaunchOptions::default();
    entrants.iter().try_for_each(|entrant| entrant.check(variant, &launch))?;
    let settings = Settings { clock, max_plies, seed, ..Settings::default() };
    Ok(Match::new(Lineup::new(players, launch), Position::new(variant), Openings::None, settings))
}

struct OwnPlayers<'a>(&'a [Entrant]);

impl Observer for OwnPlayers<'_> {
    fn player(&self, index: usize) -> Option<Box<dyn damier_players::Player>> {
        self.0.get(index)?.own_player()
    }
}

pub(crate) fn run(plan: &mut Match, entrants: &[Entrant]) -> Result<Finished, PlayError> {
    match plan.run(&OwnPlayers(entrants)) {
        Ok(Finished { stop: Some(stop), .. }) => Err(PlayError::Stopped(stop.to_string())),
        Ok(finished) => Ok(finished),
        Err(MatchError::Settings(error)) => Err(PlayError::Setting(error.to_string())),
        Err(error) => Err(PlayError::Stopped(error.to_string())),
    }
}
