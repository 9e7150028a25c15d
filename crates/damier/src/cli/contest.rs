//! `damier contest`.

use std::{
    io,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::Context;
use damier_players::{LaunchOptions, PlayerSpec};
use damier_referee::{
    GameReport,
    clock::TimeControl,
    tournament::{RatingLimits, Tournament},
};
use damier_runner::{
    Listed, MatchError, Observer,
    contest::{Builder, Contest, ContestOptions, HandIn, HandIns, MAX_ENTRIES, RunError, Status},
    rate::MAX_GAMES,
};
use indicatif::{HumanDuration, ProgressBar};
use serde::Serialize;
use serde_json::json;

use super::{
    args::number,
    matches::TournamentOptions,
    output::{BOLD, complain, print_json, print_table, progress_bar, say},
    rate,
    report::{self, Report},
    run::{self, RunOptions},
    usage,
};

const CLOCK: TimeControl =
    TimeControl::Clock { base: Duration::from_secs(300), increment: Duration::ZERO, moves: None };
const OPENINGS: &str = "random:4";
const RETIRE_AFTER: u32 = 3;
/// The lines of a log that a teacher is shown at once.
const LOG_LINES: usize = 6;

const EXAMPLES: &str =
    "By default each side has five minutes, games start from random:4 and use all cores,
and an entry is retired after three faults in a row.

Examples:
  damier contest run handins/
  damier contest run moodle.zip --benchmark engine:level=3 --anonymous --out results
  damier contest check my_bot/";

/// Build a class's hand-ins, and play their tournament
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// From hand-ins to a gradebook and a report; run it again after a late or changed one
    #[command(after_help = EXAMPLES)]
    Run(RunArgs),
    /// Build and try one hand-in as the contest will, and rate it
    #[command(after_help = EXAMPLES)]
    Check(CheckArgs),
}

/// What both steps take.
#[derive(clap::Args)]
#[command(mut_arg("sandbox", |it| it.hide(true)), mut_arg("jobs", |it| it.help(
    "Builds and games at the same time [default: one for each core]"
)))]
struct Shared {
    /// Each entry's games for its rating on the fixed scale; 0 for none
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = number("it", 0, MAX_GAMES))]
    rating_games: u64,

    /// Build and run the programs with your own rights; only for those that you trust
    #[arg(long, conflicts_with_all = ["sandbox", "memory"])]
    no_sandbox: bool,

    #[command(flatten)]
    options: RunOptions,

    /// Print {entries: [{name, status, message, ...}]} with the fields of match, or of rate
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(mut_arg("resume", |it| it.requires(clap::builder::Resettable::Reset).hide(true)))]
struct RunArgs {
    /// A folder with a folder, zip or source file for each student, or a Moodle or Canvas download
    #[arg(value_name = "DIR")]
    hand_ins: PathBuf,

    /// The folder for results.csv, games.pdn and report/ [default: DIR-results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Show aliases in the games and the report; the gradebook has both names
    #[arg(long)]
    anonymous: bool,

    /// A built-in player that takes part, like engine:level=3; may be repeated
    #[arg(long, value_name = "PLAYER")]
    benchmark: Vec<PlayerSpec>,

    /// Leave out the entries that need a tool which this machine lacks, instead of stopping
    #[arg(long)]
    skip_broken: bool,

    #[command(flatten)]
    tournament: TournamentOptions,

    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
struct CheckArgs {
    /// A folder, a zip or one source file
    path: PathBuf,

    /// Games for its rating; the same as --rating-games
    #[arg(long, value_name = "N", conflicts_with = "rating_games", value_parser = number("it", 0, MAX_GAMES))]
    games: Option<u64>,

    #[command(flatten)]
    shared: Shared,
}

impl Shared {
    /// Fills in a contest's defaults, and gives how programs are run. They never see `hidden`.
    fn launch(&mut self, hidden: &[PathBuf], python: &str) -> anyhow::Result<LaunchOptions> {
        let RunOptions { time, openings, jobs, ray, programs, .. } = &mut self.options;
        time.default_to(CLOCK);
        openings.get_or_insert_with(|| OPENINGS.into());
        *jobs = jobs
            .or(thread::available_parallelism().ok().filter(|_| ray.is_none()).map(usize::from));
        let sandbox = (!self.no_sandbox).then(|| programs.new_sandbox(python)).transpose();
        let advice = "--no-sandbox runs the programs with your own rights: only if you trust them";
        let mut sandbox = sandbox.map_err(|error| anyhow::anyhow!("{error}\n       {advice}"))?;
        sandbox.iter_mut().for_each(|sandbox| sandbox.hidden = hidden.into());
        programs.launch_in(sandbox, python)
    }
}

/// Moves one bar for the games of many matches.
struct Progress(ProgressBar);

impl Observer for Progress {
    fn started(&self, tournament: &Tournament) {
        self.0.inc(tournament.results().ended());
    }

    fn recorded(&self, _: &GameReport, _: &Tournament) {
        self.0.inc(1);
    }
}

/// Longer lines of a log, such as the states sent to a program, are cut on the terminal.
const LOG_WIDTH: usize = 200;

/// A program's output, set in and without what could steer the terminal.
fn indented(text: &str, last_lines: usize, width: usize) -> String {
    let lines: Vec<_> = text.trim_end().lines().collect();
    let shown = |line: &&str| {
        let cut = if line.chars().count() > width { "…" } else { "" };
        let start: String = line.chars().take(width).collect();
        format!("\n    {}{cut}", start.replace(char::is_control, " "))
    };
    lines[lines.len().saturating_sub(last_lines)..].iter().map(shown).collect()
}

fn failure(name: &str, status: Status, message: Option<&str>, log: &str, lines: usize) -> String {
    let message = indented(message.unwrap_or_default(), usize::MAX, usize::MAX);
    let log = Some(indented(log, lines, LOG_WIDTH)).filter(|log| !log.is_empty());
    let log = log.map(|log| format!("\n  The end of its log:{log}")).unwrap_or_default();
    format!("{BOLD}{name}{BOLD:#}: {}{message}{log}", status.name())
}

fn print_entries(roster: &[Listed]) -> io::Result<()> {
    let cells = |listed: &Listed| {
        let rating = listed.rating_text().unwrap_or_default();
        let alias = listed.alias.clone();
        [listed.name.clone(), listed.status.name().into(), rating]
            .into_iter()
            .chain(alias)
            .collect()
    };
    let columns = 3 + usize::from(roster.iter().any(|listed| listed.alias.is_some()));
    let head = ["Entry", "Status", "Rating", "Alias"].map(String::from)[..columns].to_vec();
    print_table(&[head].into_iter().chain(roster.iter().map(cells)).collect::<Vec<_>>())?;
    for Listed { name, same_source, .. } in roster {
        if same_source.iter().min().is_some_and(|other| name < other) {
            say!("\nThe same source: {name}, {}.", same_source.join(", "))?;
        }
    }
    Ok(())
}

/// `handins-results` for `handins/` and for `handins.zip`, beside it.
fn default_out(hand_ins: &Path) -> io::Result<PathBuf> {
    let path =
        if hand_ins.file_name().is_some() { hand_ins.into() } else { hand_ins.canonicalize()? };
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    Ok(path.with_file_name(format!("{}-results", name.unwrap_or_default().display())))
}

fn explained(error: RunError) -> anyhow::Error {
    match error {
        RunError::Match(MatchError::Settings(error)) => usage(error),
        RunError::MissingTools(_) => {
            anyhow::anyhow!("{error}\n       --skip-broken plays without those entries")
        }
        error => error.into(),
    }
}

fn prepare(args: &mut RunArgs, python: &str) -> anyhow::Result<Contest> {
    if !args.benchmark.iter().all(PlayerSpec::is_built_in) {
        return Err(usage("--benchmark takes a built-in player: put a program among the hand-ins"));
    }
    let out = args.out.clone().map_or_else(|| default_out(&args.hand_ins), Ok)?;
    if out.canonicalize().is_ok_and(|out| args.hand_ins.canonicalize().is_ok_and(|it| it == out)) {
        return Err(usage("--out is the folder of the hand-ins: name another"));
    }
    let HandIns { all, ignored } = HandIns::find(&args.hand_ins, std::slice::from_ref(&out))?;
    if !ignored.is_empty() {
        complain("note", format!("these are no hand-ins: {}", ignored.join(", ")));
    }
    let place = args.hand_ins.display();
    anyhow::ensure!(!all.is_empty(), "{place} holds no folder, zip or source file");
    anyhow::ensure!(all.len() <= MAX_ENTRIES, "{place} holds over {MAX_ENTRIES} hand-ins");
    let launch = args.shared.launch(&[args.hand_ins.clone(), out.clone()], python)?;
    let mut settings = args.tournament.settings(None);
    settings.retire_after.get_or_insert(RETIRE_AFTER);
    let plan = args.shared.options.plan(Vec::new(), launch, settings)?;
    let options = ContestOptions {
        out,
        anonymous: args.anonymous,
        rating_games: args.shared.rating_games,
        benchmarks: args.benchmark.clone(),
        skip_broken: args.skip_broken,
    };
    let bar = progress_bar(all.len() as u64, "hand-ins built");
    let contest = Contest::prepare(all, plan, options, &|left_out| {
        left_out.inspect(|error| bar.suspend(|| complain("left out", error)));
        bar.inc(1);
    });
    bar.finish_and_clear();
    contest.map_err(explained)
}

#[derive(Serialize)]
struct Json<'a> {
    entries: &'a [Listed],
    #[serde(flatten)]
    results: report::Json<'a>,
}

fn run_contest(mut args: RunArgs, python: &str) -> anyhow::Result<()> {
    let mut contest = prepare(&mut args, python)?;
    let unpaired = contest.plan.roster.iter().filter(|listed| listed.player.is_none());
    for Listed { name, status, message, log, .. } in unpaired {
        complain("not paired", failure(name, *status, message.as_deref(), log, LOG_LINES));
    }
    let estimate = format!(
        "{} players have {} games, and {} more for ratings: an estimated {}{}",
        contest.plan.lineup.players.len(),
        contest.tournament_games(),
        contest.rating_games(),
        HumanDuration(contest.estimate().max(Duration::from_secs(1))),
        if contest.plan.files.resume { ", less what has been played" } else { "" },
    );
    complain("note", estimate);
    let progress = Progress(progress_bar(contest.rating_games(), "games for ratings"));
    let rated = contest.rate(&progress);
    progress.0.finish_and_clear();
    rated?;
    let finished = run::play(&mut contest.plan)?;
    let plan = &contest.plan;
    let report = Report::new(plan, &finished, &[]);
    if args.shared.json {
        return Ok(print_json(&Json { entries: &plan.roster, results: report.json() })?);
    }
    report.print_as_table()?;
    say!("")?;
    print_entries(&plan.roster)?;
    let index = plan.files.report.as_ref().map(|folder| folder.join("index.html"));
    let [csv, pdn, index] =
        [&plan.files.csv, &plan.files.pdn, &index].map(|path| path.clone().unwrap_or_default());
    Ok(say!(
        "\nGradebook: {}\nGames:     {}\nReport:    {}",
        csv.display(),
        pdn.display(),
        index.display()
    )?)
}

fn check(args: CheckArgs, python: &str) -> anyhow::Result<()> {
    let CheckArgs { path, games, mut shared } = args;
    let hand_in = HandIn::at(&path)?;
    let launch = shared.launch(&[], python)?;
    let folder = tempfile::tempdir().context("cannot make a folder to build in")?;
    let Shared { options, json, rating_games, .. } = shared;
    let variant = options.start.variant();
    let builder = Builder {
        folder: folder.path().into(),
        variant,
        clock: options.time.control(),
        launch: LaunchOptions { log_dir: None, ..launch.clone() },
    };
    let entry = builder.prepare(&hand_in)?;
    let (name, status, message, log) =
        (&entry.name, entry.status, entry.message.as_deref(), &entry.log);
    if !json && status == Status::Ok {
        say!("{BOLD}{name}{BOLD:#}: ok, it builds and passes the smoke game.\n")?;
    }
    let limits = RatingLimits { games: games.or(Some(rating_games)), error: None };
    let player = entry.player.clone().filter(|_| limits.games != Some(0));
    let rate = |player| {
        rate::assess(PlayerSpec { name: name.clone(), ..player }, launch, limits, &options)
            .map(|(found, _)| found)
    };
    let found = player.map(rate).transpose()?;
    if json {
        let listed = json!({"name": name, "status": status, "message": message, "log": log});
        let mut all = listed.clone();
        all["entries"] = json!([listed]);
        json!(found)
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| all[key] = value.clone());
        print_json(&all)?;
    } else if let Some(found) = &found {
        rate::print_text(found, variant)?;
    }
    anyhow::ensure!(status == Status::Ok, failure(name, status, message, log, 10 * LOG_LINES));
    Ok(())
}

pub(super) fn run(args: Args, python: &str) -> anyhow::Result<()> {
    match args.step {
        Step::Run(args) => run_contest(args, python),
        Step::Check(args) => check(args, python),
    }
}
