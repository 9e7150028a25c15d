//! `damier play`.

use std::time::Duration;

use damier_core::{Color, Reason};
use damier_players::{Duel, Ending, Kind, Player, PlayerSpec, Seat};
use damier_referee::Referee;

use super::{
    args::{Programs, StartOrGame, Time, number},
    output::complain,
    terminal::{self, Human, Screen},
};

/// How long the engine thinks against a person: enough to be strong, too little to be waited for.
const ENGINE_TIME: Duration = Duration::from_millis(500);

const EXAMPLES: &str = "Examples:
  damier play
  damier play engine:depth=4 --variant international --side black
  damier play human --clock 5m
  damier play --free --fen B:W18,26:B15";

/// Play a game in the terminal
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Your opponent: any player of `damier match`, or human for a second person
    #[arg(value_name = "PLAYER", default_value = "engine")]
    opponent: PlayerSpec,

    #[command(flatten)]
    start: StartOrGame,

    /// Your side: white (light), black (dark, red), first, second or random
    #[arg(long, default_value = "first", value_parser = parse_side)]
    side: Side,

    #[command(flatten)]
    time: Time,

    #[command(flatten)]
    programs: Programs,

    /// Your opponent's random seed [default: a new one]
    #[arg(long, value_name = "N", value_parser = number("it", 0, u64::MAX))]
    seed: Option<u64>,

    /// Study on a free board: no turns, no duty to capture, pieces can be put on and taken off
    #[arg(long, conflicts_with_all = ["opponent", "side", "clock", "move_time"])]
    free: bool,
}

#[derive(Clone, Copy)]
enum Side {
    Color(Color),
    First,
    Second,
    Random,
}

fn parse_side(text: &str) -> Result<Side, String> {
    match text.trim().to_ascii_lowercase().as_str() {
        "first" => Ok(Side::First),
        "second" => Ok(Side::Second),
        "random" => Ok(Side::Random),
        _ => text
            .parse()
            .map(Side::Color)
            .map_err(|error| format!("{error}, or first, second, random")),
    }
}

pub(super) fn run(mut args: Args, python: &str) -> anyhow::Result<()> {
    let game = args.start.game()?;
    let position = *game.position();
    if args.free {
        return Ok(terminal::study(position)?);
    }
    let mut rng = args.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let side = match args.side {
        Side::Color(color) => color,
        Side::First => position.turn(),
        Side::Random if rng.bool() => position.turn(),
        Side::Second | Side::Random => !position.turn(),
    };
    if let Kind::Engine(options) = &mut args.opponent.kind {
        options.leisure = Some(ENGINE_TIME);
        options.default_to_book(position.variant());
    }
    let launch =
        args.programs.prepare(std::slice::from_ref(&args.opponent), position.variant(), python)?;
    let two_people = args.opponent.kind == Kind::Human;
    let mut person = Human::at_screen(two_people);
    let mut opponent =
        args.opponent.build(&launch).unwrap_or_else(|| Box::new(Human::at_screen(true)));
    let mut players: [&mut dyn Player; 2] = [&mut person, opponent.as_mut()];
    let mut names = [if two_people { "human" } else { "you" }, args.opponent.name.as_str()];
    if side == Color::Black {
        players.reverse();
        names.reverse();
    }

    let screen = Screen::Stdout;
    let [white, black] = names;
    screen
        .line(format_args!("A game of {}. White: {white}. Black: {black}.", position.variant()))?;
    let mut seat = |color| Seat { color, seed: rng.u64(..), names, game: 1, match_id: None };
    let [white, black] = players;
    let mut duel = Duel {
        referee: Referee::new(game, args.time.control(), None).friendly(),
        sides: [(white, seat(Color::White)), (black, seat(Color::Black))],
    };
    let Ending { outcome, forfeits, stop, .. } = duel.play(None);
    if let Some(stop) = stop {
        screen.line(format_args!("Game left at {}", duel.referee.position()))?;
        let name = names[stop.color as usize];
        anyhow::bail!("the game is void, as {name} cannot go on: {}", stop.detail);
    }
    if outcome.reason() == Reason::Abandoned {
        return Ok(screen.line(format_args!("Game left at {}", duel.referee.position()))?);
    }
    for forfeit in forfeits {
        complain(names[forfeit.color as usize], forfeit.detail);
    }
    Ok(terminal::show_end(screen, &duel.referee)?)
}
