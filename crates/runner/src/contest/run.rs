//! A whole contest: every hand-in is built, rated and paired, and the results are written.

use std::{
    collections::HashMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use damier_players::{LaunchOptions, PlayerSpec};
use damier_referee::{
    stats::Rating,
    tournament::{RatingLimits, Settings},
};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use super::{Builder, ContestError, Entry, HandIn, ledger::Ledger};
use crate::{Files, Lineup, Listed, Match, MatchError, Observer, rate::Rater};

/// The most hand-ins of a contest.
pub const MAX_ENTRIES: usize = 500;
/// What a built-in player takes for a game, roughly.
const BUILT_IN_GAME: Duration = Duration::from_millis(10);
/// They take part if fewer than two others do.
const STAND_INS: [&str; 2] = ["random", "greedy"];

/// Why a contest cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The hand-ins or the machine are at fault.
    #[error(transparent)]
    Contest(#[from] ContestError),
    /// Each of these names a tool that the machine lacks.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n       "))]
    MissingTools(Vec<ContestError>),
    /// A file of the contest's own cannot be used.
    #[error("cannot use {0}: {1}")]
    File(PathBuf, io::Error),
    /// Another run has the folder.
    #[error("another contest is running in {0}")]
    InUse(PathBuf),
    /// The games cannot be played.
    #[error(transparent)]
    Match(#[from] MatchError),
}

/// What a contest has besides the options of its match.
pub struct ContestOptions {
    /// The folder for all that it writes.
    pub out: PathBuf,
    /// Whether the games and the report show aliases.
    pub anonymous: bool,
    /// Each entry's games for its rating on the fixed scale.
    pub rating_games: u64,
    /// Built-in players that take part.
    pub benchmarks: Vec<PlayerSpec>,
    /// Whether entries that need a missing tool are left out. Otherwise nothing is played.
    pub skip_broken: bool,
}

/// A contest whose entries are built. Its steps are [`Contest::rate`], then running [`Contest::plan`].
pub struct Contest {
    /// The tournament, with every entry on its roster.
    pub plan: Match,
    options: ContestOptions,
    /// What each player takes for a game.
    game_times: Vec<Duration>,
    threads: ThreadPool,
    _lock: File,
}

fn using(path: &Path) -> impl FnOnce(io::Error) -> RunError {
    move |error| RunError::File(path.into(), error)
}

/// Makes the folder, and keeps other runs out of it.
fn lock_folder(work: &Path) -> Result<File, RunError> {
    let lock =
        fs::create_dir_all(work.join("ratings")).and_then(|()| File::create(work.join("lock")));
    let lock = lock.map_err(using(work))?;
    lock.try_lock().map_err(|_| RunError::InUse(work.parent().unwrap_or(work).into()))?;
    Ok(lock)
}

/// The files of a match that goes on whatever has changed.
fn resumed(pdn: PathBuf) -> Files {
    let resume = pdn.metadata().is_ok_and(|found| found.len() > 0);
    Files { pdn: Some(pdn), resume, takes_any_change: true, ..Files::default() }
}

/// Lists the entries. One whose chosen name is also another's gets its hand-in's added.
fn roster(hand_ins: &[HandIn], entries: &[Entry], benchmarks: &[PlayerSpec]) -> Vec<Listed> {
    let both = || hand_ins.iter().zip(entries);
    let name = |(hand_in, entry): (&HandIn, &Entry)| {
        let others = both().filter(|(other, _)| other.name != hand_in.name);
        let mut taken = others.flat_map(|(other, its)| [&other.name, &its.name]);
        let is_same = |name: &str| name.to_lowercase() == entry.name.to_lowercase();
        let mut built_in = benchmarks.iter().map(|player| player.name.as_str()).chain(STAND_INS);
        match built_in.any(is_same) || entry.name != hand_in.name && taken.any(|n| is_same(n)) {
            true => format!("{} ({})", entry.name, hand_in.name),
            false => entry.name.clone(),
        }
    };
    let names: Vec<_> = both().map(name).collect();
    let listed = |(index, (hand_in, entry)): (usize, (&HandIn, &Entry))| {
        let is_twin = |&other: &usize| {
            other != index
                && entry.source_digest.is_some()
                && entries[other].source_digest == entry.source_digest
        };
        Listed {
            name: names[index].clone(),
            hand_in: hand_in.name.clone(),
            number: hand_in.number.clone(),
            alias: None,
            status: entry.status,
            message: entry.message.clone(),
            log: entry.log.clone(),
            player: None,
            rating: None,
            rating_error: None,
            same_source: (0..entries.len()).filter(is_twin).map(|at| names[at].clone()).collect(),
        }
    };
    both().enumerate().map(listed).collect()
}

impl Contest {
    /// Builds and tries every hand-in, and makes `plan` their tournament. `built` is told of each.
    pub fn prepare(
        hand_ins: Vec<HandIn>,
        mut plan: Match,
        options: ContestOptions,
        built: &(dyn Fn(Option<&ContestError>) + Sync),
    ) -> Result<Contest, RunError> {
        let work = options.out.join("work");
        let _lock = lock_folder(&work)?;
        let ledger_path = work.join("contest.json");
        let mut ledger =
            Ledger::open(ledger_path.clone(), plan.settings.seed).map_err(using(&ledger_path))?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if plan.cluster.is_some() { cores } else { plan.jobs };
        let threads = ThreadPoolBuilder::new().num_threads(threads).build();
        let threads = threads.map_err(|error| MatchError::Play(io::Error::other(error)))?;

        let builder = Builder {
            folder: work.join("entries"),
            variant: plan.start.variant(),
            clock: plan.settings.clock,
            launch: LaunchOptions { log_dir: None, ..plan.lineup.launch.clone() },
        };
        let prepare = |hand_in: HandIn| {
            let entry = builder.prepare(&hand_in);
            built(entry.as_ref().err().filter(|_| options.skip_broken));
            (hand_in, entry)
        };
        let prepared: Vec<_> =
            threads.install(|| hand_ins.into_par_iter().with_max_len(1).map(prepare).collect());
        let (mut hand_ins, mut entries, mut missing) = (Vec::new(), Vec::new(), Vec::new());
        for (hand_in, entry) in prepared {
            match entry {
                Ok(entry) => {
                    hand_ins.push(hand_in);
                    entries.push(entry);
                }
                Err(error @ ContestError::MissingTool { .. }) => missing.push(error),
                Err(error) => return Err(error.into()),
            }
        }
        if !missing.is_empty() && !options.skip_broken {
            return Err(RunError::MissingTools(missing));
        }

        let aliases: Vec<_> = hand_ins.iter().map(|hand_in| ledger.alias(hand_in)).collect();
        let mut roster = roster(&hand_ins, &entries, &options.benchmarks);
        for (listed, alias) in roster.iter_mut().zip(&aliases).filter(|_| options.anonymous) {
            listed.alias = Some(alias.clone());
        }
        if plan.is_seed_given {
            ledger.seed = plan.settings.seed;
        }
        let Files { pdn, csv, report, .. } = std::mem::take(&mut plan.files);
        let pdn = pdn.unwrap_or_else(|| options.out.join("games.pdn"));
        let shown: HashMap<_, _> =
            aliases.iter().map(String::as_str).zip(roster.iter().map(Listed::shown)).collect();
        ledger.show(&shown, options.anonymous, &pdn).map_err(using(&pdn))?;
        plan.files = Files {
            csv: csv.or_else(|| Some(options.out.join("results.csv"))),
            report: report.or_else(|| Some(options.out.join("report"))),
            ..resumed(pdn)
        };
        plan.settings.seed = ledger.seed;
        plan.is_seed_given = true;
        plan.roster = roster;
        let mut contest = Contest { plan, options, game_times: Vec::new(), threads, _lock };
        contest.seat(&entries, &aliases);
        contest.plan.tournament().map_err(MatchError::from)?;
        Ok(contest)
    }

    /// Fills the lineup: the benchmarks, then the entries by the names that they show.
    fn seat(&mut self, entries: &[Entry], aliases: &[String]) {
        let Match { lineup, roster, settings, .. } = &mut self.plan;
        let mut playing: Vec<_> = entries
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, it.player.clone()?)))
            .collect();
        playing.sort_by_key(|&(at, _)| roster[at].shown());
        let mut built_in = self.options.benchmarks.clone();
        let lacking = 2usize.saturating_sub(built_in.len() + playing.len());
        built_in.extend(STAND_INS.iter().take(lacking).flat_map(|text| text.parse()));
        self.game_times = vec![BUILT_IN_GAME; built_in.len()];
        let Lineup { players, names, .. } = Lineup::new(built_in, LaunchOptions::default());
        lineup.players = players;
        lineup.names = names;
        for (at, player) in playing {
            roster[at].player = Some(lineup.players.len());
            lineup.players.push(PlayerSpec { name: aliases[at].clone(), ..player });
            lineup.names.push(roster[at].shown().into());
            self.game_times.push(entries[at].game_time);
        }
        settings.players = lineup.players.len();
    }

    /// The games for ratings, those of earlier runs included.
    pub fn rating_games(&self) -> u64 {
        self.plan.roster.iter().flat_map(|listed| listed.player).count() as u64
            * self.options.rating_games
    }

    /// The games of the tournament, likewise.
    pub fn tournament_games(&self) -> u64 {
        self.plan.tournament().map_or(0, |tournament| tournament.expected_games())
    }

    /// How long all games take if none has been played, going by the smoke games.
    pub fn estimate(&self) -> Duration {
        let mean = self.game_times.iter().sum::<Duration>() / self.game_times.len() as u32;
        let ratings = self.rating_games() as f64 / self.threads.current_num_threads() as f64;
        let tournament = 2.0 * self.tournament_games() as f64 / self.plan.jobs as f64;
        (mean + BUILT_IN_GAME).mul_f64(ratings) + mean.mul_f64(tournament)
    }

    fn rating_of(&self, player: usize, observer: &dyn Observer) -> Result<Rating, MatchError> {
        let Match { lineup, start, settings, .. } = &self.plan;
        let limits = RatingLimits { games: Some(self.options.rating_games), error: None };
        let rater = Rater::new(start.variant(), limits);
        let spec = lineup.players[player].clone();
        let pdn = self.options.out.join("work/ratings").join(format!("{}.pdn", spec.name));
        // Logs are named by their games' numbers, which the tournament has too.
        let launch = LaunchOptions { log_dir: None, ..lineup.launch.clone() };
        let lineup = Lineup::new(rater.players(spec, settings.clock), launch);
        let Settings { clock, max_plies, seed, retire_after, .. } = *settings;
        let settings = Settings { clock, max_plies, seed, retire_after, ..Settings::default() };
        let plan = Match::new(lineup, *start, Default::default(), settings);
        let mut plan = Match { files: resumed(pdn), ..plan };
        rater.prepare(&mut plan);
        Ok(rater.ratings(plan.run(observer)?.tournament.results())[0])
    }

    /// Rates every entry on the fixed scale. `observer` is shared by all those matches.
    pub fn rate(&mut self, observer: &dyn Observer) -> Result<(), MatchError> {
        let rate = |listed: &Listed| {
            let player = listed.player.filter(|_| self.options.rating_games > 0);
            player.map(|player| self.rating_of(player, observer)).transpose()
        };
        let ratings: Result<Vec<_>, _> = self
            .threads
            .install(|| self.plan.roster.par_iter().with_max_len(1).map(rate).collect());
        for (listed, rating) in self.plan.roster.iter_mut().zip(ratings?) {
            listed.rating = rating.map(|rating| rating.elo.round() + 0.0);
            listed.rating_error = rating.map(|rating| rating.error.round());
        }
        Ok(())
    }
}
