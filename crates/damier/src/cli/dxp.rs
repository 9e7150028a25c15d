//! `damier dxp`: our engine for programs that speak DamExchange.

use std::{
    net::{SocketAddr, TcpListener},
    time::Duration,
};

use anyhow::Context;
use damier_core::{Variant, text::excerpt};
use damier_engine::MAX_DEPTH;
use damier_players::{DxpEvent, DxpGame, DxpHost, EngineOptions};
use damier_referee::clock::parse_duration;
use damier_wire::dxp;
use serde_json::json;

use super::{
    args::number,
    engine_args::Served,
    output::{complain, print_json, say},
    usage,
};

const EXAMPLES: &str = "Examples:
  damier dxp --book yes --hash 256MB
  damier match dxp:127.0.0.1:27531 random --variant international";

/// Be an engine that waits for DamExchange (DXP) games on a TCP port
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The address and port; port 0 takes any that is free. Whoever can reach it can play
    #[arg(long, value_name = "ADDRESS", default_value_t = format!("127.0.0.1:{}", dxp::PORT))]
    listen: String,

    /// The rules, which the protocol does not name; they must be for the 10x10 board
    #[arg(long, default_value_t = Variant::International)]
    variant: Variant,

    #[command(flatten)]
    engine: Served,

    /// Search no deeper than this
    #[arg(long, value_name = "N", conflicts_with = "level", value_parser = number("the depth", 1, MAX_DEPTH))]
    depth: Option<u32>,

    /// Take no longer for a move, whatever the game allows, like 100ms
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    move_time: Option<Duration>,

    /// An opponent that is silent for so long loses [default: the game's time, and at least 10m]
    #[arg(long, value_name = "T", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// Print {address}, and for each game {opponent, address, color, start, moves, winner, reason,
    /// message}, a line each
    #[arg(long)]
    json: bool,
}

fn report(from: SocketAddr, played: &DxpGame, as_json: bool) -> std::io::Result<()> {
    let DxpGame { request, game, outcome, remark } = played;
    if as_json {
        let side = |color: damier_core::Color| color.to_string().to_lowercase();
        let moves = game.history().map(|(position, mv)| position.notation(mv));
        return print_json(&json!({
            "opponent": request.name,
            "address": from.to_string(),
            "color": side(request.follower),
            "start": game.start().fen(),
            "moves": moves.collect::<Vec<_>>(),
            "winner": outcome.and_then(|outcome| outcome.winner()).map(side),
            "reason": outcome.map(|outcome| outcome.reason().name()),
            "message": remark,
        }));
    }
    let result = outcome.map_or("No result".into(), |outcome| outcome.to_string());
    let remark = remark.as_ref().map(|remark| format!(" ({remark})")).unwrap_or_default();
    let (name, plies) = (excerpt(&request.name), game.history().len());
    say!("{} against '{name}' at {from}, {plies} plies. {result}{remark}", request.follower)
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let Args { variant, depth, move_time, timeout, json, .. } = args;
    if args.listen.rsplit_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_err()) {
        return Err(usage("--listen: write an address and a port, like 127.0.0.1:27531"));
    }
    dxp::check_board(variant).map_err(usage)?;
    let options = EngineOptions { depth, move_time, ..args.engine.options() };
    options.engine(variant).map_err(usage)?;
    let listener = TcpListener::bind(&args.listen)
        .with_context(|| format!("cannot listen on {}", excerpt(&args.listen)))?;
    let address = listener.local_addr()?;
    if json {
        print_json(&json!({ "address": address.to_string() }))?;
    } else {
        say!("Damier waits for DamExchange games of {variant} at {address}")?;
    }
    DxpHost { variant, options, timeout }.serve(&listener, &|from, event| match event {
        // The games go on if nobody reads about them.
        DxpEvent::Game(played) => drop(report(from, &played, json)),
        DxpEvent::Refusal(why) => complain("refused", format_args!("{from}: {why}")),
    })
}
