//! Makes the engine's weights from self-play alone: play, fit, test, and again.

mod fit;
mod play;
mod samples;
mod test_match;

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
    time::Instant,
};

use anyhow::Context;
use clap::{Parser, value_parser};
use damier_core::Variant;
use damier_engine::eval::Weights;
use indicatif::{ProgressBar, ProgressStyle};

use self::{fit::Model, play::Conditions, samples::Sample};

/// Each round plays this many times the games of the one before, as better weights need more.
const GROWTH: f64 = 1.5;
/// A fit uses the games of this many rounds, and goes through them this many times.
const WINDOW: u32 = 4;
const PASSES: usize = 3;
/// New weights that score less than this against the old are dropped.
const PASS_MARK: f64 = 0.48;

/// Make the engine's weights from self-play. Run it again to go on after a stop, or with more rounds.
#[derive(Parser)]
#[command(after_help = "Example:\n  cargo run --release -p damier-train -- russian --rounds 8")]
struct Args {
    /// The variant
    variant: Variant,

    /// Rounds of playing, fitting and testing, those of earlier runs included
    #[arg(long, default_value_t = 10)]
    rounds: u32,

    /// Games in the first round; each further round has half as many again
    #[arg(long, default_value_t = 2000, value_parser = value_parser!(u64).range(20..=10_000_000))]
    games: u64,

    /// The most games in one round; each takes 3 kB of memory and of disk
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u64).range(20..=10_000_000))]
    max_games: u64,

    /// Positions searched for each move
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u64).range(1..))]
    nodes: u64,

    /// Where games and weights are kept
    #[arg(long, default_value = "training")]
    dir: PathBuf,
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

    fn recent_samples(&self, round: u32) -> anyhow::Result<Vec<Sample>> {
        let mut all = Vec::new();
        for earlier in round.saturating_sub(WINDOW) + 1..=round {
            let path = self.path(earlier, "samples");
            let name = || path.display().to_string();
            all.extend(
                samples::from_bytes(self.variant, &fs::read(&path).with_context(name)?)
                    .with_context(name)?,
            );
        }
        Ok(all)
    }

    /// The weights after a round.
    fn run_round(&self, round: u32, old: Arc<Weights>) -> anyhow::Result<Arc<Weights>> {
        let (began, variant) = (Instant::now(), self.variant);
        let games =
            ((self.games as f64 * GROWTH.powf(f64::from(round - 1))) as u64).min(self.max_games);
        let conditions = Conditions { variant, nodes: self.nodes, seed: u64::from(2 * round) };
        if !self.path(round, "samples").exists() {
            let played =
                conditions.self_play(&old, games, &bar(format!("round {round}: playing"), games)?);
            save(&self.path(round, "samples"), &samples::to_bytes(variant, &played))?;
        }
        let mut all = self.recent_samples(round)?;
        let unseen = all.split_off(all.len() - all.len() / 100 - 1);
        let (mut model, mut rng) =
            (Model::of(variant, &old), fastrand::Rng::with_seed(round.into()));
        let (before, steps) = (model.error(&unseen), (PASSES * all.len()) as u64);
        model.fit(&mut all, PASSES, &mut rng, &bar(format!("round {round}: fitting"), steps)?);
        let new = Arc::new(model.weights(&all));
        let test_games = 2 * (games / 20).clamp(10, 1000);
        let test = Conditions { seed: conditions.seed + 1, ..conditions };
        let bar = bar(format!("round {round}: testing"), test_games)?;
        let score = test_match::score(test, [&new, &old], test_games, &bar)?;
        println!(
            "round {round}: {games} games; error {before:.4} to {:.4} on {} positions; {:.1}% of {} games against the old: {}; {:.0?}",
            model.error(&unseen),
            all.len(),
            100.0 * score,
            test_games,
            if score >= PASS_MARK { "kept" } else { "dropped" },
            began.elapsed(),
        );
        Ok(if score >= PASS_MARK { new } else { old })
    }

    fn run(&self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.dir).with_context(|| self.dir.display().to_string())?;
        let result = self.dir.join(format!("{}.bin", self.variant));
        let mut weights = Arc::new(Model::untrained(self.variant).weights(&[]));
        for round in 1..=self.rounds {
            let path = self.path(round, "bin");
            if path.exists() {
                weights = Weights::read(&path, self.variant).map_err(anyhow::Error::msg)?;
            } else {
                weights = self.run_round(round, weights)?;
                save(&path, &weights.to_bytes())?;
            }
            save(&result, &weights.to_bytes())?;
        }
        println!(
            "The weights are in {0}. Try them as the player engine:weights={0}",
            result.display()
        );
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
