//! `damier match`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use damier_core::{Game, Variant, text::excerpt};
use damier_players::{Kind, LaunchOptions, Player, PlayerSpec};
use damier_referee::stats::Sprt;
use damier_runner::{
    Finished, Host, Journal, MAX_RANDOM_PLIES, Openings, Results, Resumed, Schedule, Tournament,
};
use indicatif::ProgressBar;

use super::{
    args::{Programs, Start, Time, number},
    output::{complain, progress_bar},
    report,
    terminal::Human,
    usage,
};

/// The most games of a sequential test, unless another number is given.
const SPRT_GAMES: u64 = 100_000;
const MAX_PLAYERS: usize = 500;
const MAX_GAMES: u64 = 1_000_000_000;
const MAX_JOBS: usize = 1024;

const EXAMPLES: &str = "Players:
  random, greedy, human, mcts[:simulations=N],
  engine[:level=N,depth=N,nodes=N,move-time=T,threads=N,tables=DIR,weights=FILE]
  json:COMMAND, course:COMMAND, hub:COMMAND, python:module:Class
  Each takes name=NAME; a program's options stand before the colon: json,name=ann:./bot

Examples:
  damier match engine random --games 20
  damier match 'json:python3 ann.py' 'course:java Bob' greedy --clock 5m --log logs
  damier match hub:./new hub:./old --variant international --openings random:4 --sprt 0,10";

/// Play refereed games between two or more players and print the results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Two or more players; every two of them meet
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<PlayerSpec>,

    #[command(flatten)]
    start: Start,

    /// Games for every two players, colours alternating [default: 2; with --sprt, up to 100000]
    #[arg(long, value_name = "N", value_parser = number("it", 1, MAX_GAMES), allow_negative_numbers = true)]
    games: Option<u64>,

    #[command(flatten)]
    time: Time,

    /// A file of FENs or games, ballots (English three-move openings), or random:N for N balanced random
    /// plies; each opening is played with both colours
    #[arg(long, value_name = "FILE|ballots|random:N")]
    openings: Option<String>,

    /// Stop once the first of two players is shown to lead by E0 Elo or less, or by E1 or more
    #[arg(long, value_name = "E0,E1", value_parser = parse_sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,

    /// Games to play at the same time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number("it", 1, MAX_JOBS))]
    jobs: usize,

    /// Random seed; the same seed gives the same games [default: a new one, shown with the results]
    #[arg(long, value_name = "N", value_parser = number("it", 0, u64::MAX), allow_negative_numbers = true)]
    seed: Option<u64>,

    /// Add each game to this PDN file as it ends
    #[arg(long, value_name = "FILE")]
    pdn: Option<PathBuf>,

    /// Go on with the match whose games are in the PDN file
    #[arg(long, requires = "pdn")]
    resume: bool,

    #[command(flatten)]
    programs: Programs,

    /// Draw a game after this many plies [default: 1000 in frisian and frysk, else none]
    #[arg(long, value_name = "N", value_parser = number("it", 1, 1_000_000u32))]
    max_plies: Option<u32>,

    /// Print {players, games}
    #[arg(long)]
    json: bool,
}

fn parse_sprt(text: &str) -> Result<Sprt, String> {
    let lead = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1000.0);
    let leads = text.split_once(',').and_then(|(low, high)| lead(low).zip(lead(high)));
    let sprt = leads.filter(|(low, high)| low < high).map(|(elo0, elo1)| Sprt { elo0, elo1 });
    sprt.ok_or_else(|| {
        format!(
            "write two leads in Elo, the smaller first and within 1000, like 0,10; not '{}'",
            excerpt(text)
        )
    })
}

fn openings(text: &str, start: &Start) -> Result<Openings, String> {
    let word = text.trim().to_ascii_lowercase();
    let english = matches!(start.variant(), Variant::Checkers | Variant::English);
    match word.strip_prefix("random:") {
        Some(plies) => number("N in random:N", 0, MAX_RANDOM_PLIES)(plies).map(Openings::Random),
        None if start.fen.is_some() => {
            Err("--fen goes with random:N only: other openings bring their own positions".into())
        }
        None if word != "ballots" => Openings::read(Path::new(text), start.variant()),
        None if english => Ok(Openings::Ballots),
        None => Err(format!(
            "the ballots are for checkers and english, not {}: use random:N",
            start.variant()
        )),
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

/// What there is to say about a file that is resumed.
fn notes(resumed: &Resumed) -> Vec<String> {
    let mut notes = Vec::new();
    if resumed.dropped_bytes > 0 {
        notes.push(format!(
            "dropped the last {} bytes, a game that was cut off as it was written",
            resumed.dropped_bytes
        ));
    }
    notes.extend(resumed.incomplete.iter().map(|index| {
        format!(
            "game {} lacks its result or its last moves; it stays, but does not count",
            index + 1
        )
    }));
    if resumed.finished == 0 {
        notes.push("no finished game of this match is there, so it starts from the first".into());
    }
    notes
}

struct Organiser<'a> {
    players: &'a [PlayerSpec],
    launch: LaunchOptions,
    bar: ProgressBar,
}

impl Host for Organiser<'_> {
    fn player(&self, index: usize) -> Box<dyn Player> {
        self.players[index].build(&self.launch).unwrap_or_else(|| Box::new(Human::in_match()))
    }

    fn finished(&self, game: &Finished, results: &Results) {
        self.bar.inc(1);
        if let Some((_, llr, _)) = results.sprt() {
            self.bar.set_message(format!("at most; LLR {llr:+.2} of ±{:.2}", Sprt::bound()));
        }
        if let Some(forfeit) = &game.forfeit {
            let (loser, reason) = (game.names[forfeit.color as usize], game.outcome.reason());
            let message = format!("{loser} loses ({reason}): {}", forfeit.detail);
            self.bar.suspend(|| complain(&format!("game {}", game.index + 1), message));
        }
    }
}

pub(super) fn run(args: Args, python: &str) -> anyhow::Result<()> {
    if !(2..=MAX_PLAYERS).contains(&args.players.len()) {
        return Err(usage(format!(
            "a match needs from 2 to {MAX_PLAYERS} players, like: match engine random"
        )));
    }
    let with_person = args.players.iter().any(|player| player.kind == Kind::Human);
    if with_person && args.jobs > 1 {
        return Err(usage("a person plays one game at a time: leave out --jobs"));
    }
    if args.sprt.is_some() && args.players.len() > 2 {
        return Err(usage("--sprt compares two players"));
    }
    super::input_file::ensure_match_files_differ(
        args.openings.as_deref().map(Path::new),
        args.pdn.as_deref(),
        args.pdn.as_deref().filter(|_| args.resume),
    )?;
    let openings = args.openings.as_deref().map(|text| openings(text, &args.start));
    let mut tournament = Tournament {
        names: distinct_names(&args.players),
        specs: args.players.iter().map(|player| player.text.clone()).collect(),
        start: args.start.position()?,
        openings: openings.transpose().map_err(usage)?.unwrap_or_default(),
        games: args.games.unwrap_or(if args.sprt.is_some() { SPRT_GAMES } else { 2 }),
        time: args.time.control(),
        max_plies: args.max_plies,
        seed: args.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        sprt: args.sprt,
    };
    if let Some(outcome) = Game::from(tournament.start).outcome() {
        complain("note", format!("the game is over before it starts ({outcome})"));
    }
    let launch = args.programs.prepare(&args.players, args.start.variant(), python)?;
    let pdn = args.pdn.as_deref().unwrap_or(Path::new("")).display();
    let cannot_write = || format!("cannot write {pdn}");
    let mut journal =
        args.pdn.as_deref().map(Journal::open).transpose().with_context(cannot_write)?;
    let mut finished = 0;
    if let Some(journal) = journal.as_mut().filter(|_| args.resume) {
        let resumed = journal
            .resume(&mut tournament, args.seed)
            .with_context(|| format!("cannot resume from {pdn}"))?;
        for note in notes(&resumed) {
            complain("note", format!("{pdn}: {note}"));
        }
        finished = resumed.finished;
    }
    let games = Schedule::new(args.players.len(), tournament.games).games();
    let bar = if with_person { ProgressBar::hidden() } else { progress_bar(games, "games") };
    let bar = bar.with_position(finished);
    bar.reset_eta();
    let organiser = Organiser { players: &args.players, launch, bar };
    let results = tournament.run(&organiser, args.jobs, journal);
    organiser.bar.finish_and_clear();
    let results = results.with_context(cannot_write)?;
    let print = if args.json { report::print_as_json } else { report::print_as_table };
    Ok(print(&tournament, &results)?)
}
