//! `damier bridge`.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use damier_client::{
    Bridge, Challenges, Event, Finished, LocalPlayer, Mode, Opponent, Plan, Priority,
};
use damier_core::{Game, Reason, Variant, text::excerpt};
use damier_players::{Kind, LaunchOptions, Player, PlayerSpec, Seat};
use damier_referee::{Fault, Referee, clock::TimeControl};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
    low_level::emulate_default_handler,
};

use super::{
    args::{Programs, number},
    output::{complain, say},
    sign_in::{Name, SignIn},
    terminal::Human,
    usage,
};

/// How often a signal is looked for.
const SIGNAL_POLL: Duration = Duration::from_millis(50);

const EXAMPLES: &str = "Examples:
  damier bridge http://127.0.0.1:8032 'json,name=ann:python3 bot.py'
  damier bridge http://127.0.0.1:8032 engine --against greedy --games 2
  damier bridge http://127.0.0.1:8032 mcts,name=monte --against engine:level=4 --rated --games 40
  damier bridge https://arena.example 'course:java Player' --key KEY --tournament ID";

/// Play on an arena with a local player
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The arena's URL
    url: String,

    /// Any player of `damier match`; its name option is the name to register
    player: PlayerSpec,

    #[command(flatten)]
    sign_in: SignIn,

    /// Play this match, or accept this invitation, and end
    #[arg(long = "match", value_name = "ID", group = "mode")]
    match_id: Option<String>,

    /// Join this tournament and play until it ends
    #[arg(long, value_name = "ID", group = "mode")]
    tournament: Option<String>,

    /// Play against this agent's id or built-in player, instead of queueing
    #[arg(long, value_name = "PLAYER", group = "mode")]
    against: Option<String>,

    /// Make the games of --against rated; it must name a level, such as engine:level=3
    #[arg(long, requires = "against", conflicts_with_all = ["match_id", "tournament", "wait"])]
    rated: bool,

    /// Do not queue: only play the games that others begin with this agent
    #[arg(long, group = "mode")]
    wait: bool,

    /// The variant to ask for [default: checkers]
    #[arg(long, conflicts_with_all = ["match_id", "tournament", "wait"])]
    variant: Option<Variant>,

    /// End after this many games; challenges to a queueing player do not count
    /// [default: go on; 1 with --against]
    #[arg(long, value_name = "N", value_parser = number("it", 1, u64::MAX))]
    games: Option<u64>,

    #[command(flatten)]
    programs: Programs,
}

impl Args {
    fn mode(&self) -> Mode {
        let variant = self.variant.unwrap_or_default();
        let against = |id| Mode::Against(variant, Opponent { id, rated: self.rated });
        (self.match_id.clone().map(Mode::Match))
            .or(self.tournament.clone().map(Mode::Tournament))
            .or(self.against.clone().map(against))
            .unwrap_or(if self.wait { Mode::Wait } else { Mode::Queue(variant) })
    }

    fn plan(&self) -> Plan {
        let is_person = self.player.kind == Kind::Human;
        Plan {
            mode: self.mode(),
            games: self.games.or((self.against.is_some() || is_person).then_some(1)),
            challenges: if is_person { Challenges::Ignored } else { Challenges::BetweenMoves },
        }
    }

    fn connect(&self) -> anyhow::Result<Bridge> {
        let name = self.player.public_name();
        let is_chosen = self.player.name != self.player.text;
        let name = if is_chosen { Name::Chosen(name) } else { Name::Tagged(name) };
        self.sign_in.connect(&self.url, name, "name=")
    }
}

struct Local {
    spec: PlayerSpec,
    launch: LaunchOptions,
}

impl LocalPlayer for Local {
    fn make(&self, _: Priority) -> Box<dyn Player> {
        self.spec.build(&self.launch).unwrap_or_else(|| Box::new(Human::at_screen(false)))
    }

    fn check(&self, variant: Variant) -> Result<(), Fault> {
        let fault = |why| Fault::new(Reason::Crash, format!("cannot play: {why}"));
        self.spec.check_board(variant).map_err(fault)
    }
}

impl Local {
    /// Has a program make the first move of a game that goes no further, and is not logged.
    fn try_a_move(&self, variant: Variant) -> Result<(), Fault> {
        let is_program = matches!(
            self.spec.kind,
            Kind::Json(_) | Kind::Course(..) | Kind::Hub(..) | Kind::Python(_)
        );
        let launch = LaunchOptions { log_dir: None, ..self.launch.clone() };
        let Some(mut player) = is_program.then(|| self.spec.build(&launch)).flatten() else {
            return Ok(());
        };
        self.check(variant)?;
        let referee = Referee::new(Game::new(variant), TimeControl::Unlimited, None);
        let color = variant.first_mover();
        let seat = Seat { color, seed: 0, names: ["trial"; 2], game: 0, match_id: Some("trial") };
        player.begin(&seat, &referee)?;
        player.act(&referee)?;
        player.settle()
    }

    /// Makes sure that the player can play, before a name or a game is spent on it.
    fn prepare(args: &Args, python: &str) -> anyhow::Result<Local> {
        let variant = damier_client::variant_of(&args.url, &args.mode())?;
        let prepare = |variant| {
            let spec = args.player.clone();
            let launch = args.programs.prepare(std::slice::from_ref(&spec), variant, python)?;
            let local = Local { spec, launch };
            local.try_a_move(variant).map_err(|Fault { reason, detail }| {
                let advice =
                    if reason == Reason::Time { " (--timeout gives it longer)" } else { "" };
                let name = excerpt(&args.player.name);
                usage(format!("{name} cannot play: on a trial move, it {detail}{advice}"))
            })?;
            Ok(local)
        };
        let Some(variant) = variant else {
            // Its challengers choose the variant, so any one will do.
            return prepare(Variant::default()).or_else(|error| {
                let others = Variant::ALL.iter().filter(|&&other| other != Variant::default());
                others.copied().find_map(|other| prepare(other).ok()).ok_or(error)
            });
        };
        prepare(variant)
    }
}

/// Notes Ctrl-C and SIGTERM, by their number, instead of ending. A second one ends the process.
fn catch_signals() -> io::Result<Arc<AtomicUsize>> {
    let caught = Arc::new(AtomicUsize::new(0));
    let is_second = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, is_second.clone())?;
        flag::register(signal, is_second.clone())?;
        flag::register_usize(signal, caught.clone(), signal as usize)?;
    }
    Ok(caught)
}

pub(super) fn run(args: Args, python: &str) -> anyhow::Result<()> {
    let player = Local::prepare(&args, python)?;
    let bridge = args.connect()?;
    say!("Playing as {}.", bridge.name)?;
    if args.sign_in.key.is_none() {
        say!("To come back under this name: --key {}", bridge.key())?;
    }
    let plan = args.plan();
    let caught = catch_signals()?;
    match &plan.mode {
        Mode::Queue(variant) => say!("Waiting for an opponent in {variant}.")?,
        Mode::Tournament(_) | Mode::Wait => say!("Waiting for games.")?,
        Mode::Match(_) | Mode::Against(..) => {}
    }
    bridge.start(plan, Arc::new(player));
    let mut has_failed = false;
    loop {
        if let signal @ 1.. = caught.load(Ordering::Relaxed) {
            match bridge.leave() {
                Ok(None) => {}
                Ok(Some(id)) => complain("note", format!("the rated game {id} stays open")),
                Err(error) => complain("warning", format!("could not leave the queue: {error}")),
            }
            return Ok(emulate_default_handler(signal as i32)?);
        }
        let Ok(event) = bridge.events.recv_timeout(SIGNAL_POLL) else { continue };
        match event {
            Event::Begun(id) => say!("{}/game/{id}", args.url.trim_end_matches('/'))?,
            Event::Finished(game) => {
                let Finished { match_id, outcome, opponent, reason, .. } = &game;
                say!("{match_id}: {outcome} against {opponent} ({reason})")?;
                if let Some(fault) = &game.fault {
                    complain("forfeit", format!("the player {fault}"));
                }
                if game.priority == Priority::Normal {
                    has_failed = game.fault.is_some();
                }
            }
            Event::Declined(id) => say!("{id}: declined or withdrawn")?,
            Event::Skipped(id, error) => complain("warning", format!("{id} is left: {error}")),
            Event::Away(error) => complain("warning", format!("{error}; trying again")),
            Event::Back => say!("The arena is back.")?,
            Event::Done(result) => {
                result?;
                anyhow::ensure!(!has_failed, "the player failed in its last game");
                return Ok(());
            }
        }
    }
}
