//! `damier match`.

use damier_core::text::excerpt;
use damier_players::PlayerSpec;
use damier_referee::{
    stats::Sprt,
    tournament::{Format, Settings},
};

use super::{
    args::{Broken, number},
    output::complain,
    report::Report,
    run::{self, Budget, RunOptions},
    usage,
};

/// The most games of a sequential test, unless another number is given.
const SPRT_GAMES: u64 = 100_000;
const MAX_PLAYERS: usize = 500;
const MAX_GAMES: u64 = 1_000_000_000;

const EXAMPLES: &str = "Players:
  random, greedy, human, mcts[:simulations=N],
  engine[:level=N,depth=N,nodes=N,move-time=T,threads=N,tables=DIR,weights=FILE]
  json:COMMAND, course:COMMAND, hub:COMMAND, python:module:Class, onnx:FILE
  llm,model=NAME[,key-env=VAR,tries=N,legal-moves=no,tools=yes,temperature=X,...]:URL
  Each takes name=NAME; a program's options stand before the colon: json,name=ann:./bot

Examples:
  damier match engine random --games 20
  damier match 'json:python3 ann.py' 'course:java Bob' greedy --clock 5m --log logs
  damier match json:./ann json:./bob json:./cat json:./dan --format swiss --clock 5+3 --report pages
  damier match hub:./new hub:./old --variant international --openings random:4 --sprt 0,10";

/// Play refereed games between two or more players and print the results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Two or more players
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<PlayerSpec>,

    #[command(flatten)]
    tournament: TournamentOptions,

    /// Stop once the first of two players is shown to lead by E0 Elo or less, or by E1 or more
    #[arg(long, value_name = "E0,E1", value_parser = parse_sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,

    /// Leave out a player that cannot start, and name it, instead of playing no game
    #[arg(long)]
    skip_broken: bool,

    #[command(flatten)]
    options: RunOptions,

    #[command(flatten)]
    budget: Budget,

    /// Print {players, games, distinct_games}
    #[arg(long)]
    json: bool,
}

/// Who meets whom, and how often.
#[derive(clap::Args)]
pub(super) struct TournamentOptions {
    /// round-robin: every two players meet; gauntlet: the first meets each other one; swiss: in each
    /// round, players with like scores meet
    #[arg(long, default_value_t)]
    format: Format,

    /// The rounds of a Swiss [default: one more than it takes to find a winner]
    #[arg(long, value_name = "N", value_parser = number("it", 1, u32::MAX), allow_negative_numbers = true)]
    rounds: Option<u32>,

    /// Games for each pairing, colours alternating [default: 2; with --sprt, up to 100000]
    #[arg(long, value_name = "N", value_parser = number("it", 1, MAX_GAMES), allow_negative_numbers = true)]
    games: Option<u64>,

    /// Retire a program after this many faults in a row; it then loses all its games
    #[arg(long, value_name = "N", value_parser = number("it", 1, u32::MAX), allow_negative_numbers = true)]
    retire_after: Option<u32>,
}

impl TournamentOptions {
    pub(super) fn settings(&self, sprt: Option<Sprt>) -> Settings {
        let TournamentOptions { format, rounds, games, retire_after } = *self;
        let games = games.unwrap_or(if sprt.is_some() { SPRT_GAMES } else { 2 });
        Settings { format, rounds, games, sprt, retire_after, ..Settings::default() }
    }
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

pub(super) fn run(args: Args, python: &str) -> anyhow::Result<()> {
    if !(2..=MAX_PLAYERS).contains(&args.players.len()) {
        return Err(usage(format!(
            "a match needs from 2 to {MAX_PLAYERS} players, like: match engine random"
        )));
    }
    if args.sprt.is_some() && args.players.len() > 2 {
        return Err(usage("--sprt compares two players"));
    }
    let mut launch = args.options.programs.launch(python)?;
    launch.tokens = args.budget.tokens(&args.players)?;
    let settings = args.tournament.settings(args.sprt);
    let mut players = Vec::new();
    let mut skipped = Vec::new();
    for (index, player) in args.players.into_iter().enumerate() {
        match Broken::check(&player, args.options.start.variant(), &launch) {
            Some(broken) if index == 0 && settings.format == Format::Gauntlet => {
                return Err(usage(Broken::list(&[broken])));
            }
            Some(broken) => skipped.push(broken),
            None => players.push(player),
        }
    }
    if players.len() < 2 {
        return Err(usage(Broken::list(&skipped)));
    } else if !skipped.is_empty() && !args.skip_broken {
        let hint = "--skip-broken plays without such players";
        return Err(usage(format!("{}\n       {hint}", Broken::list(&skipped))));
    }
    for Broken { name, message } in &skipped {
        complain("left out", format!("{} cannot play: {message}", excerpt(name)));
    }
    let mut plan = args.options.plan(players, launch, settings)?;
    let finished = run::play(&mut plan)?;
    let report = Report::new(&plan, &finished, &skipped);
    if args.json { report.print_as_json() } else { report.print_as_table() }?;
    args.options.conclude(finished.stop)
}
