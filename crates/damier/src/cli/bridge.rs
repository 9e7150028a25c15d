//! `damier bridge`.

use std::sync::Arc;

use damier_arena::players::{Kind, PlayerSpec};
use damier_client::{Bridge, Errand, Event, Identity};
use damier_core::Variant;

use super::{
    args::{Programs, number},
    output::{complain, say},
    terminal::Human,
};

const EXAMPLES: &str = "Examples:
  damier bridge http://127.0.0.1:8032 'json,name=ann:python3 bot.py'
  damier bridge http://127.0.0.1:8032 engine --against greedy --games 2
  damier bridge https://arena.example 'course:java Player' --key KEY --tournament ID";

/// Play on an arena with a local player
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The arena's URL
    url: String,

    /// Any player of `damier match`; its name option is the name to register
    player: PlayerSpec,

    /// The key of an agent [default: register a new one]
    #[arg(long, env = "DAMIER_KEY", hide_env_values = true)]
    key: Option<String>,

    /// The arena's registration secret, if it has one
    #[arg(long, env = "DAMIER_REGISTRATION_SECRET", hide_env_values = true)]
    secret: Option<String>,

    /// Play this match, or accept this invitation, and end
    #[arg(long = "match", value_name = "ID", group = "errand")]
    match_id: Option<String>,

    /// Join this tournament and play until it ends
    #[arg(long, value_name = "ID", group = "errand")]
    tournament: Option<String>,

    /// Play unrated games against this agent's id or built-in player, instead of queueing
    #[arg(long, value_name = "PLAYER", group = "errand")]
    against: Option<String>,

    /// Do not queue: only play the games that others begin with this agent
    #[arg(long, group = "errand")]
    wait: bool,

    /// The variant to ask for [default: checkers]
    #[arg(long, conflicts_with_all = ["match_id", "tournament", "wait"])]
    variant: Option<Variant>,

    /// End after this many games [default: go on; 1 with --against]
    #[arg(long, value_name = "N", value_parser = number("it", 1, u64::MAX))]
    games: Option<u64>,

    #[command(flatten)]
    programs: Programs,
}

impl Args {
    fn identity(&self) -> Identity {
        let PlayerSpec { name, text, .. } = &self.player;
        // A command is no name to publish.
        let (tagged, kind) = (name == text, text.split([':', ',']).next().unwrap_or_default());
        let name = if tagged { kind.into() } else { name.clone() };
        self.key
            .clone()
            .map_or(Identity::New { name, tagged, secret: self.secret.clone() }, Identity::Key)
    }

    fn errand(&self) -> Errand {
        let variant = self.variant.unwrap_or_default();
        (self.match_id.clone().map(Errand::Match))
            .or(self.tournament.clone().map(Errand::Tournament))
            .or(self.against.clone().map(|opponent| Errand::Challenge(variant, opponent)))
            .unwrap_or(if self.wait { Errand::Wait } else { Errand::Queue(variant) })
    }
}

pub(super) fn run(args: Args, python: &str) -> anyhow::Result<()> {
    let errand = args.errand();
    // Before a name is spent on a program that cannot start.
    let variant = damier_client::variant_of(&args.url, &errand)?;
    let players = [args.player.clone()];
    let venue = args.programs.prepare(
        if variant.is_some() { &players } else { &[] },
        variant.unwrap_or_default(),
        python,
    )?;
    let bridge = Bridge::connect(&args.url, args.identity())?;
    say!("Playing as {}.", bridge.name)?;
    if args.key.is_none() {
        say!("To come back under this name: --key {}", bridge.key())?;
    }
    match &errand {
        Errand::Queue(variant) => say!("Waiting for an opponent in {variant}.")?,
        Errand::Tournament(_) | Errand::Wait => say!("Waiting for games.")?,
        Errand::Match(_) | Errand::Challenge(..) => {}
    }
    let [player] = players;
    let once = args.against.is_some() || player.kind == Kind::Human;
    let make = move || player.build(&venue).unwrap_or_else(|| Box::new(Human::at_screen(false)));
    bridge.start(errand, args.games.or(once.then_some(1)), Arc::new(make));
    let mut faults = 0;
    for event in &bridge.events {
        match event {
            Event::Begun(id) => say!("{}/game/{id}", args.url.trim_end_matches('/'))?,
            Event::Finished(game) => {
                say!(
                    "{}: {} against {} ({})",
                    game.match_id,
                    game.outcome,
                    game.opponent,
                    game.reason
                )?;
                game.fault
                    .iter()
                    .for_each(|fault| complain("resigned", format!("the player {fault}")));
                faults = if game.fault.is_some() { faults + 1 } else { 0 };
                if faults == MAX_FAULTS && args.tournament.is_none() {
                    break;
                }
            }
            Event::Away(error) => complain("warning", format!("{error}; trying again")),
            Event::Back => say!("The arena is back.")?,
            Event::Done(result) => {
                result?;
                break;
            }
        }
    }
    anyhow::ensure!(faults == 0, "the player failed in its last game");
    Ok(())
}

/// A player that fails this many games in a row is not sent to lose more.
const MAX_FAULTS: u32 = 3;
