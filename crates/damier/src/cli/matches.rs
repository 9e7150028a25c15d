//! `damier match`.

use std::{path::PathBuf, time::Duration};

use anyhow::Context;
use damier_arena::{
    clock::{TimeControl, parse_duration},
    players::{Kind, Player, PlayerSpec},
    tournament::{Finished, Host, Journal, MAX_RANDOM_PLIES, Openings, Schedule, Tournament},
};
use damier_core::{Game, text::excerpt};
use indicatif::ProgressBar;

use super::{
    args::{Start, number},
    output::{complain, progress_bar},
    report,
    terminal::Human,
    usage,
};

const MAX_PLAYERS: usize = 500;
const MAX_GAMES: u64 = 1_000_000_000;
const MAX_JOBS: usize = 1024;

const EXAMPLES: &str = "Players:
  random, greedy, human, engine[:depth=N,threads=N]; each also takes name=NAME

Examples:
  damier match engine random --games 20
  damier match engine:depth=8 engine:depth=4 --variant russian --openings random:4 --pdn games.pdn";

/// Play refereed games between two or more players and print the results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Two or more players; every two of them meet
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<PlayerSpec>,

    #[command(flatten)]
    start: Start,

    /// Games for every two players, colours alternating
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = number("it", 1, MAX_GAMES), allow_negative_numbers = true)]
    games: u64,

    /// Time for each move, like 100ms; a move more than a second late loses
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    move_time: Option<Duration>,

    /// random:N for N random plies that leave the game balanced; each is played with both colours
    #[arg(long, value_parser = parse_openings)]
    openings: Option<Openings>,

    /// Games to play at the same time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number("it", 1, MAX_JOBS))]
    jobs: usize,

    /// The source of all chance [default: a new one, shown with the results]
    #[arg(long, value_name = "N", value_parser = number("it", 0, u64::MAX), allow_negative_numbers = true)]
    seed: Option<u64>,

    /// Add each game to this PDN file as it ends
    #[arg(long, value_name = "FILE")]
    pdn: Option<PathBuf>,

    /// Draw a game after this many plies [default: 1000 in frisian and frysk, else none]
    #[arg(long, value_name = "N", value_parser = number("it", 1, 1_000_000u32))]
    max_plies: Option<u32>,

    /// Print {players, games}
    #[arg(long)]
    json: bool,
}

fn parse_openings(text: &str) -> Result<Openings, String> {
    match text.trim().to_ascii_lowercase().strip_prefix("random:") {
        Some(plies) => number("N in random:N", 0, MAX_RANDOM_PLIES)(plies).map(Openings::Random),
        None => Err(format!("unknown openings '{}': use random:N", excerpt(text))),
    }
}

/// The names, with a number added to those that several players have.
fn distinct_names(players: &[PlayerSpec]) -> Vec<String> {
    let name = |(index, player): (usize, &PlayerSpec)| {
        let count =
            |players: &[PlayerSpec]| players.iter().filter(|p| p.name == player.name).count();
        match count(players) {
            1 => player.name.clone(),
            _ => format!("{} #{}", player.name, count(&players[..=index])),
        }
    };
    players.iter().enumerate().map(name).collect()
}

struct Organiser<'a> {
    players: &'a [PlayerSpec],
    bar: ProgressBar,
}

impl Host for Organiser<'_> {
    fn player(&self, index: usize) -> Box<dyn Player> {
        self.players[index].build().unwrap_or_else(|| Box::new(Human::in_match()))
    }

    fn finished(&self, game: &Finished) {
        self.bar.inc(1);
        if let Some(forfeit) = &game.forfeit {
            let (loser, reason) = (game.names[forfeit.color as usize], game.outcome.reason());
            let message = format!("{loser} loses ({reason}): {}", forfeit.detail);
            self.bar.suspend(|| complain(&format!("game {}", game.index + 1), message));
        }
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    if !(2..=MAX_PLAYERS).contains(&args.players.len()) {
        return Err(usage(format!(
            "a match needs from 2 to {MAX_PLAYERS} players, like: match engine random"
        )));
    }
    let with_person = args.players.iter().any(|player| player.kind == Kind::Human);
    if with_person && args.jobs > 1 {
        return Err(usage("a person plays one game at a time: leave out --jobs"));
    }
    let tournament = Tournament {
        names: distinct_names(&args.players),
        start: args.start.position()?,
        openings: args.openings.unwrap_or_default(),
        games: args.games,
        time: args.move_time.map_or(TimeControl::Unlimited, TimeControl::MoveTime),
        max_plies: args.max_plies,
        seed: args.seed.unwrap_or_else(|| fastrand::u32(..).into()),
    };
    if let Some(outcome) = Game::from(tournament.start).outcome() {
        complain("note", format!("the game is over before it starts ({outcome})"));
    }
    let cannot_write =
        || format!("cannot write {}", args.pdn.clone().unwrap_or_default().display());
    let journal = args.pdn.as_deref().map(Journal::open).transpose().with_context(cannot_write)?;
    let games = Schedule::new(args.players.len(), args.games).games();
    let bar = if with_person { ProgressBar::hidden() } else { progress_bar(games, "games") };
    let organiser = Organiser { players: &args.players, bar };
    let results = tournament.run(&organiser, args.jobs, journal);
    organiser.bar.finish_and_clear();
    let results = results.with_context(cannot_write)?;
    let print = if args.json { report::print_as_json } else { report::print_as_table };
    Ok(print(&tournament, &results)?)
}
