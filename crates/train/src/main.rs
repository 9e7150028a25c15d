//! Makes the engine's weights from self-play alone: play, fit, test, and again.

mod batch;
mod fit;
mod history;
mod samples;
mod sidelines;
mod test_match;
mod torch;

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, ensure};
use clap::{Parser, value_parser};
use damier_core::Variant;
use damier_engine::eval::{Weights, shape::Shape};
use damier_selfplay::{Quota, SelfPlayer, Settings, Totals, generate, shard};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use self::{
    fit::Fit,
    history::{History, Round},
    samples::Sample,
    torch::Torch,
};

/// Each round plays this many times the games of the one before, as better weights need more.
const GROWTH: f64 = 1.5;
/// New weights that score less than this against the old are dropped.
const PASS_MARK: f64 = 0.5;
/// The games that a thread takes at a time.
const BATCH: u64 = 4;

/// Make the engine's weights from self-play. Run it again to go on after a stop, or with more rounds.
#[derive(Parser)]
#[command(after_help = "Examples:
  cargo run --release -p damier-train -- russian --rounds 8
  cargo run --release -p damier-train -- russian --from built-in --games 100000 --rounds 2")]
struct Args {
    /// The variant
    variant: Variant,

    /// Rounds of playing, fitting and testing, those of earlier runs included
    #[arg(long, default_value_t = 10)]
    rounds: u32,

    /// Start from these weights: `built-in`, or a file [default: from nothing]
    #[arg(long, value_name = "WEIGHTS")]
    from: Option<PathBuf>,

    /// The network to fit [default: that of the weights before]
    #[arg(long, value_name = "HIDDEN,LAYER,BUCKETS")]
    shape: Option<Shape>,

    /// Games in the first round; each further round has half as many again
    #[arg(long, default_value_t = 2000, value_parser = value_parser!(u64).range(20..=10_000_000))]
    games: u64,

    /// The most games in one round; each takes 4 kB of memory and of disk
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u64).range(20..=10_000_000))]
    max_games: u64,

    /// Positions searched for each move
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u64).range(1..))]
    nodes: u64,

    /// A fit uses the games of this many rounds
    #[arg(long, default_value_t = 4, value_parser = value_parser!(u32).range(1..))]
    window: u32,

    /// A fit goes through its games this many times
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    epochs: u16,

    /// Also fit to these folders of `damier selfplay`
    #[arg(long, value_name = "DIR", num_args = 1..)]
    shards: Vec<PathBuf>,

    /// Where games and weights are kept
    #[arg(long, default_value = "training")]
    dir: PathBuf,

    /// A Python with torch and matplotlib [default: python3, else one that is set up in --dir]
    #[arg(long, env = "DAMIER_TRAIN_PYTHON")]
    python: Option<PathBuf>,

    /// Print {weights, plot, rounds} at the end, and nothing else
    #[arg(long)]
    json: bool,
}

fn bar(task: String, length: u64) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg:20} {wide_bar} {percent:>3}% {eta:>4}")?;
    Ok(ProgressBar::new(length).with_style(style).with_message(task))
}

/// Writes a file so that it is either whole or absent.
fn save(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let unfinished = path.with_extension("part");
    let written = fs::write(&unfinished, bytes).and_then(|()| fs::rename(&unfinished, path));
    written.with_context(|| path.display().to_string())
}

impl Args {
    fn path(&self, round: u32, kind: &str) -> PathBuf {
        self.dir.join(format!("{}-{round}.{kind}", self.variant))
    }

    fn result(&self, kind: &str) -> PathBuf {
        self.dir.join(format!("{}.{kind}", self.variant))
    }

    fn first_weights(&self) -> anyhow::Result<Arc<Weights>> {
        Ok(match &self.from {
            None => Arc::new(Weights::by_material(self.variant)),
            Some(name) if name == "built-in" => Arc::new(Weights::built_in(self.variant).clone()),
            Some(path) => Weights::read(path, self.variant)?,
        })
    }

    /// The oldest first.
    fn recent_samples(&self, round: u32) -> anyhow::Result<Vec<Sample>> {
        let mut all = Vec::new();
        for dir in &self.shards {
            let more = samples::from_shards(self.variant, dir)?;
            ensure!(!more.is_empty(), "{}: there are no shards in this folder", dir.display());
            all.extend(more);
        }
        for earlier in round.saturating_sub(self.window) + 1..=round {
            let (old, new) = (self.path(earlier, "samples"), self.path(earlier, "shards"));
            if self.path(earlier, "sidelines").exists() {
                all.extend(samples::from_shard(self.variant, &self.path(earlier, "sidelines"))?);
            }
            if old.exists() {
                all.extend(samples::from_version_1(self.variant, &old)?);
            } else if new.exists() {
                all.extend(samples::from_shards(self.variant, &new)?);
            }
        }
        Ok(all)
    }

    /// Plays what is missing of a round's games and of their sidelines.
    fn play(
        &self,
        round: u32,
        games: u64,
        settings: Settings,
        weights: &Arc<Weights>,
    ) -> anyhow::Result<()> {
        let playing = bar(format!("round {round}: playing"), games)?;
        let threads = 0..rayon::current_num_threads();
        let mut players: Vec<_> = threads.map(|_| SelfPlayer::new(settings, weights)).collect();
        let (dir, path) = (self.path(round, "shards"), self.path(round, "sidelines"));
        let progress = |totals: Totals| playing.set_position(totals.games);
        generate(&dir, settings, Quota::Games(games), &mut players, BATCH, progress)?;
        drop(playing);
        if !path.exists() {
            let mut played = Vec::new();
            for path in shard::list(&dir)? {
                played.extend(shard::read(&path)?.1);
            }
            let bar = bar(format!("round {round}: sidelines"), 1)?;
            let records = sidelines::play(settings, weights, &played, &bar);
            let header = shard::Header { settings, games: 0..0, positions: records.len() };
            shard::write(&path, &header, &records)?;
        }
        Ok(())
    }

    /// What a round gave, and its new weights.
    fn run_round(
        &self,
        round: u32,
        old: &Arc<Weights>,
        torch: &Torch,
    ) -> anyhow::Result<(Round, Arc<Weights>)> {
        let began = Instant::now();
        let games =
            ((self.games as f64 * GROWTH.powf(f64::from(round - 1))) as u64).min(self.max_games);
        // With the weights in the seed, a run that goes on from another plays new openings.
        let settings = Settings::new(old, self.nodes, 0);
        let settings =
            Settings { seed: u64::from(settings.weights) << 32 | u64::from(2 * round), ..settings };
        if !self.path(round, "samples").exists() {
            self.play(round, games, settings, old)?;
        }
        let samples = self.recent_samples(round)?;
        let positions = samples.len();
        let shape = self.shape.unwrap_or(old.shape());
        let fit = Fit { torch, start: old, shape, epochs: self.epochs.into(), seed: round.into() };
        let fitted = fit.run(samples, &bar(format!("round {round}: fitting"), 1)?)?;
        let (new, test_games) = (Arc::new(fitted.weights), 2 * (games / 20).clamp(10, 1000));
        let test = Settings { seed: settings.seed + 1, ..settings };
        let score = test_match::score(
            test,
            [&new, old],
            test_games,
            &bar(format!("round {round}: testing"), test_games)?,
        )?;
        let report = Round {
            round,
            games,
            positions,
            error_before: fitted.error_before,
            error: fitted.error,
            rounding_error: fitted.rounding_error,
            test_games,
            score,
            kept: score >= PASS_MARK,
            seconds: began.elapsed().as_secs_f64(),
        };
        Ok((report, new))
    }

    fn run(&self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.dir).with_context(|| self.dir.display().to_string())?;
        let (result, log, plot) = (self.result("bin"), self.result("json"), self.result("png"));
        let (mut weights, mut history) = (self.first_weights()?, History::read(&log)?);
        let mut torch = None;
        for round in 1..=self.rounds {
            let path = self.path(round, "bin");
            if path.exists() {
                weights = Weights::read(&path, self.variant)?;
                continue;
            }
            let torch = match &mut torch {
                Some(torch) => torch,
                None => torch.insert(Torch::find(self.python.as_deref(), &self.dir)?),
            };
            let (report, new) = self.run_round(round, &weights, torch)?;
            let line = report.to_string();
            if report.kept {
                weights = new;
            }
            history.rounds.retain(|earlier| earlier.round < round);
            history.rounds.push(report);
            save(&log, &serde_json::to_vec_pretty(&history)?)?;
            save(&path, &weights.to_bytes())?;
            save(&result, &weights.to_bytes())?;
            save(&plot, &history.plot(torch)?)?;
            if !self.json {
                writeln!(io::stdout(), "{line}")?;
            }
        }
        save(&result, &weights.to_bytes())?;
        let mut out = io::stdout();
        if self.json {
            let report = json!({"weights": result, "plot": plot, "rounds": history.rounds});
            return Ok(writeln!(out, "{report}")?);
        }
        let file = result.display();
        writeln!(out, "The weights are in {file}. Try them as the player engine:weights={file}")?;
        if plot.exists() {
            writeln!(out, "{} plots the loss and the Elo.", plot.display())?;
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    Args::parse().run().map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
