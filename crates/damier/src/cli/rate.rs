//! `damier rate`.

use std::io;

use damier_core::{Variant, text::excerpt};
use damier_players::{LaunchOptions, PlayerSpec};
use damier_referee::tournament::{RatingLimits, Settings};
use damier_runner::{
    Stop,
    rate::{Assessment, ERRORS, MAX_GAMES, OffScale, Opponent, Rater},
    scale::Scale,
};

use super::{
    args::number,
    output::{BOLD, complain, print_json, print_table, say},
    run::{self, Budget, RunOptions},
    usage,
};

const EXAMPLES: &str =
    "The player is any that `damier match --help` lists. Games start from random:4, and
a time control binds the player alone.

Examples:
  damier rate mcts
  damier rate python:my_bot:MyAgent --variant international --error 50 --jobs 2
  damier rate 'json:python3 ann.py' --games 40 --pdn ann.pdn --resume";

/// Find a player's Elo rating, on a scale with random at 0
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("fen", |fen| fen.hide(true)))]
pub(super) struct Args {
    /// The player to rate
    player: PlayerSpec,

    /// Stop after this many games
    #[arg(long, value_name = "N", value_parser = number("it", 1, MAX_GAMES), allow_negative_numbers = true)]
    games: Option<u64>,

    /// Stop once the 95% interval is plus or minus this [default: 100, unless --games is given]
    #[arg(long, value_name = "ELO", value_parser = number("it", *ERRORS.start(), *ERRORS.end()), allow_negative_numbers = true)]
    error: Option<f64>,

    #[command(flatten)]
    options: RunOptions,

    #[command(flatten)]
    budget: Budget,

    /// Print {rating, rating_error, nearest_level, games, moves, refused, mean_loss, ...}
    #[arg(long)]
    json: bool,
}

fn print_opponents(opponents: &[Opponent]) -> io::Result<()> {
    let row = |Opponent { player, rating, wins, draws, losses }: &Opponent| {
        let counts = [wins, draws, losses].map(ToString::to_string);
        [player.clone(), format!("{rating:.0}")].into_iter().chain(counts).collect()
    };
    let head = ["Against", "Rating", "Wins", "Draws", "Losses"].map(String::from).to_vec();
    print_table(&std::iter::once(head).chain(opponents.iter().map(row)).collect::<Vec<_>>())
}

pub(super) fn print_text(found: &Assessment, variant: Variant) -> io::Result<()> {
    let Assessment { player, rating, rating_error, games, seed, refused, faults, .. } = found;
    let scale = Scale::of(variant);
    let (level, rung) = scale.nearest_level(*rating);
    print_opponents(&found.opponents)?;
    say!(
        "\n{BOLD}{player}: {rating:.0} ± {rating_error:.0} Elo{BOLD:#} in {variant} (95%; random is 0)"
    )?;
    say!("Nearest level:    {level}, rated {:.0}", rung.rating)?;
    say!("Games:            {games}, with seed {seed}; {faults} lost by a fault")?;
    let answers = found.moves + refused;
    say!("Refused answers:  {refused} of {answers} ({:.1}%)", 100.0 * found.refused_share)?;
    if found.refusals.total() > 0 {
        say!("  by kind:        {}", found.refusals)?;
    }
    let Assessment { prompt_tokens, completion_tokens, seconds_per_move, .. } = found;
    if let Some(seconds) = *seconds_per_move {
        say!("Tokens:           {prompt_tokens} read, {completion_tokens} written")?;
        say!("Time a move:      {:.1?}", std::time::Duration::from_secs_f64(seconds))?;
    }
    if let Some(loss) = found.mean_loss {
        say!("Mean loss a move: {:.2} men", loss / 100.0)?;
    }
    let end = match found.off_scale {
        Some(OffScale::Below) => "below the scale, so this rests on its score against random",
        Some(OffScale::Above) => "above the scale, so this rests on its score against the top rung",
        None => return Ok(()),
    };
    say!("It is {end} alone.")
}

pub(super) fn run(args: Args, python: &str) -> anyhow::Result<()> {
    let Args { player, games, error, options, budget, json } = args;
    let variant = options.start.variant();
    let players = std::slice::from_ref(&player);
    let tokens = budget.tokens(players)?;
    let launch = LaunchOptions { tokens, ..options.programs.prepare(players, variant, python)? };
    let (found, stop) = assess(player, launch, RatingLimits { games, error }, &options)?;
    if json { print_json(&found) } else { print_text(&found, variant) }?;
    options.conclude(stop)
}

/// Plays the games, with a progress bar on a terminal.
pub(super) fn assess(
    player: PlayerSpec,
    launch: LaunchOptions,
    limits: RatingLimits,
    options: &RunOptions,
) -> anyhow::Result<(Assessment, Option<Stop>)> {
    if options.start.fen.is_some() {
        return Err(usage("a rating is for whole games: leave out --fen"));
    }
    let rater = Rater::new(options.start.variant(), limits);
    let players = rater.players(player, options.time.control());
    let mut plan = options.plan(players, launch, Settings::default())?;
    rater.prepare(&mut plan);
    let finished = run::play(&mut plan)?;
    let found = rater.assess(&plan, &finished);
    if finished.stop.is_none() && found.distinct_games * 10 < found.games * 9 {
        let Assessment { player, games, distinct_games, .. } = &found;
        let counted = format!("only {distinct_games} of the {games} games of {}", excerpt(player));
        complain(
            "note",
            format!("{counted} count, as the others are repeats or void: see --openings"),
        );
    }
    Ok((found, finished.stop))
}
