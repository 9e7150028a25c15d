//! What the commands that play many games share: their options, and what they show meanwhile.

use std::path::{Path, PathBuf};

use damier_core::{Game, rules::Rules};
use damier_players::{HashSize, Kind, LaunchOptions, Player, PlayerSpec, TokenBudget};
use damier_referee::{
    GameReport,
    stats::Sprt,
    tournament::{Settings, Tournament},
};
use damier_runner::{
    Adjudication, Files, Finished, Lineup, MAX_JOBS, MAX_RANDOM_PLIES, Match, MatchError, Observer,
    Openings, RayAddress, Stop,
};
use damier_tables::Tables;
use indicatif::ProgressBar;

use super::{
    args::{Programs, Start, Time, number, variant_names},
    input_file,
    output::{complain, progress_bar},
    terminal::Human,
    usage,
};

/// How games are played, and where they are written.
#[derive(clap::Args)]
pub(super) struct RunOptions {
    #[command(flatten)]
    pub(super) start: Start,

    #[command(flatten)]
    pub(super) time: Time,

    /// A file of FENs or games, ballots (English three-move openings), or random:N for N balanced random
    /// plies; each opening is played with both colours
    #[arg(long, value_name = "FILE|ballots|random:N")]
    pub(super) openings: Option<String>,

    #[arg(long, help = max_plies_help(), value_name = "N", value_parser = number("it", 1, 1_000_000u32))]
    max_plies: Option<u32>,

    /// End a game when both players' scores agree that it is won, or dead level
    #[arg(long)]
    adjudicate: bool,

    /// End a game when the endgame tables in this folder know its result
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,

    /// Games to play at the same time [default: 1; with --ray, the cluster's CPUs]
    #[arg(long, value_name = "N", value_parser = number("it", 1, MAX_JOBS))]
    pub(super) jobs: Option<usize>,

    /// Play on the Ray cluster at HOST:PORT, or on a new one on this machine; needs
    /// pip install 'damier[ray]'
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "local")]
    pub(super) ray: Option<RayAddress>,

    /// Random seed; the same seed gives the same games [default: a new one, shown with the results]
    #[arg(long, value_name = "N", value_parser = number("it", 0, u64::MAX), allow_negative_numbers = true)]
    seed: Option<u64>,

    /// Add each game to this PDN file as it ends
    #[arg(long, value_name = "FILE")]
    pdn: Option<PathBuf>,

    /// Go on with the match whose games are in the PDN file
    #[arg(long, requires = "pdn")]
    resume: bool,

    /// Write the standings to this file, for a gradebook or a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Write pages with the standings and the games to this folder; they start at index.html
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,

    #[command(flatten)]
    pub(super) programs: Programs,
}

/// The limit on what language models use.
#[derive(clap::Args)]
pub(super) struct Budget {
    /// Stop once llm: players have read and written this many tokens in this run; --resume goes on
    #[arg(long, value_name = "N", value_parser = number("it", 1, u64::MAX), allow_negative_numbers = true)]
    max_tokens: Option<u64>,
}

impl Budget {
    pub(super) fn tokens(&self, players: &[PlayerSpec]) -> anyhow::Result<TokenBudget> {
        if self.max_tokens.is_some() && !players.iter().any(PlayerSpec::is_model) {
            return Err(usage("--max-tokens is a budget for llm: players, and there is none"));
        }
        Ok(TokenBudget::new(self.max_tokens))
    }
}

fn max_plies_help() -> String {
    let endless = variant_names(Rules::can_last_for_ever).join(" and ");
    format!("Draw a game after this many plies [default: 1000 in {endless}, else none]")
}

fn openings(text: &str, start: &Start) -> anyhow::Result<Openings> {
    let word = text.trim().to_ascii_lowercase();
    let found = match word.strip_prefix("random:") {
        Some(plies) => number("N in random:N", 0, MAX_RANDOM_PLIES)(plies).map(Openings::Random),
        None if start.fen.is_some() => {
            Err("--fen goes with random:N only: other openings bring their own positions".into())
        }
        None if word != "ballots" => Openings::read(Path::new(text), start.variant()),
        None => Openings::ballots(start.variant()).map_err(|error| error.to_string()),
    };
    found.map_err(usage)
}

impl RunOptions {
    /// The match of these players. The options fill in the clock, the length and the seed.
    pub(super) fn plan(
        &self,
        players: Vec<PlayerSpec>,
        launch: LaunchOptions,
        settings: Settings,
    ) -> anyhow::Result<Match> {
        let jobs = self.jobs.unwrap_or(1);
        let with_person = players.iter().any(|player| player.kind == Kind::Human);
        if with_person && jobs > 1 {
            return Err(usage("a person plays one game at a time: leave out --jobs"));
        } else if with_person && self.ray.is_some() {
            return Err(usage("a person plays at this terminal: leave out --ray"));
        }
        if self.ray.is_some() && players.iter().any(PlayerSpec::is_model) {
            return Err(usage("an llm: player's endpoint does its work: use --jobs, not --ray"));
        }
        if self.ray.is_none() {
            let hashes = players.iter().filter_map(|player| match &player.kind {
                Kind::Engine(options) => options.hash,
                _ => None,
            });
            HashSize::check_jobs(hashes, jobs).map_err(usage)?;
        }
        if self.ray.is_some() {
            ensure_ray_can_start(&launch.python)?;
        }
        let pdn = self.pdn.as_deref();
        let opening_file = self.openings.as_deref().map(Path::new);
        input_file::ensure_match_files_differ(
            opening_file,
            pdn,
            self.csv.as_deref(),
            pdn.filter(|_| self.resume),
        )?;
        let start = self.start.position()?;
        let openings =
            self.openings.as_deref().map(|text| openings(text, &self.start)).transpose()?;
        if let Some(dir) = &self.tables {
            Tables::open(dir, start.variant()).map_err(usage)?;
        }
        if let Some(outcome) = Game::from(start).outcome() {
            complain("note", format!("the game is over before it starts ({outcome})"));
        }
        let adjudication = Adjudication { by_scores: self.adjudicate, tables: self.tables.clone() };
        let lineup = Lineup { adjudication, ..Lineup::new(players, launch) };
        let settings = Settings {
            clock: self.time.control(),
            max_plies: self.max_plies,
            seed: self.seed.unwrap_or_else(|| fastrand::u32(..).into()),
            ..settings
        };
        let files = Files {
            pdn: self.pdn.clone(),
            resume: self.resume,
            csv: self.csv.clone(),
            report: self.report.clone(),
            ..Files::default()
        };
        let plan = Match::new(lineup, start, openings.unwrap_or_default(), settings);
        let mut plan = Match { is_seed_given: self.seed.is_some(), jobs, files, ..plan };
        if let Some(address) = &self.ray {
            plan.use_ray(address, self.jobs, Box::new(|| false))?;
        }
        Ok(plan)
    }
}

/// Fails outside the wheel's command, which names its own interpreter.
pub(super) fn ensure_ray_can_start(python: &str) -> anyhow::Result<()> {
    let advice = "--ray needs the damier command of the Python package: pip install 'damier[ray]'";
    if python == LaunchOptions::default().python { Err(usage(advice)) } else { Ok(()) }
}

/// Shows a match's progress and its players' faults, and seats a person.
struct Console {
    lineup: Lineup,
    bar: ProgressBar,
}

impl Console {
    fn show_progress(&self, tournament: &Tournament) {
        if self.bar.is_hidden() {
            return;
        }
        self.bar.set_length(tournament.expected_games());
        self.bar.set_position(tournament.results().ended());
        if let Some(test) = tournament.test() {
            self.bar.set_message(format!(
                "at most; LLR {:+.2} of ±{:.2}",
                test.llr(),
                Sprt::bound()
            ));
        }
    }
}

impl Observer for Console {
    fn player(&self, index: usize) -> Option<Box<dyn Player>> {
        let is_person = self.lineup.players[index].kind == Kind::Human;
        is_person.then(|| Box::new(Human::in_match()) as _)
    }

    fn note(&self, text: &str) {
        self.bar.suspend(|| complain("note", text));
    }

    fn started(&self, tournament: &Tournament) {
        self.show_progress(tournament);
        self.bar.reset_eta();
    }

    fn recorded(&self, report: &GameReport, tournament: &Tournament) {
        self.show_progress(tournament);
        for forfeit in &report.forfeits {
            let name = &self.lineup.names[report.players_by_color()[forfeit.color as usize]];
            let message = match report.outcome.winner() {
                Some(_) => {
                    format!("{name} loses ({}): {}", report.outcome.reason(), forfeit.detail)
                }
                None => format!("void, as neither can play; {name}: {}", forfeit.detail),
            };
            self.bar.suspend(|| complain(&format!("game {}", report.id + 1), message));
        }
    }
}

/// Plays a match, with a progress bar on a terminal.
pub(super) fn play(plan: &mut Match) -> anyhow::Result<Finished> {
    let with_person = plan.lineup.players.iter().any(|player| player.kind == Kind::Human);
    if plan.lineup.has_models() && plan.files.pdn.is_none() {
        complain("note", "without --pdn, nothing of this run can be resumed if it stops");
    }
    let bar = if with_person { ProgressBar::hidden() } else { progress_bar(0, "games") };
    let console = Console { lineup: plan.lineup.clone(), bar };
    let finished = plan.run(&console);
    console.bar.finish_and_clear();
    finished.map_err(|error| match error {
        MatchError::Settings(error) => usage(error),
        error => error.into(),
    })
}

impl RunOptions {
    /// Says why a run has stopped early, after its results. Only a spent budget is no error.
    pub(super) fn conclude(&self, stop: Option<Stop>) -> anyhow::Result<()> {
        let advice = match self.pdn {
            Some(_) => "the same command with --resume goes on from this move",
            None => "with --pdn FILE, --resume could have gone on from this move",
        };
        match stop {
            Some(spent @ Stop::Budget(_)) => complain("note", format!("{spent}; {advice}")),
            Some(failure) => anyhow::bail!("{failure}\n       {advice}"),
            None => {}
        }
        Ok(())
    }
}
