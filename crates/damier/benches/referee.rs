//! What the referee adds to a move of a `json:` or a `hub:` program.
//!
//! The program is this benchmark again, answering at once, so the time for a move is an upper
//! bound: it holds the program's own reading and writing. Games of two plies give the cost of
//! starting and ending the processes, which is taken off.

use std::{
    env,
    io::{BufRead, stdin},
    process::Command,
    time::Instant,
};

use damier::{Position, Variant};
use damier_wire::hub::{self, Message};
use serde_json::Value;

fn json_program() {
    for view in stdin().lock().lines().map_while(Result::ok) {
        if let Some((_, moves)) = view.split_once("\"legalMoves\":[{") {
            println!("{{\"type\":\"move\",{}}}", moves.split('}').next().unwrap());
        }
    }
}

fn hub_program() {
    let (mut position, mut known) = (Position::new(Variant::International), 0);
    for line in stdin().lock().lines().map_while(Result::ok) {
        let message = Message::parse(&line);
        match message.command {
            "hub" => println!("wait"),
            "init" => println!("ready"),
            "pos" => {
                for text in message.get("moves").unwrap_or_default().split_whitespace().skip(known)
                {
                    position.play_unchecked(hub::read_move(&position, text).unwrap());
                    known += 1;
                }
            }
            "go" => println!("done move={}", hub::write_move(position.legal_moves()[0])),
            _ => {}
        }
    }
}

const GAMES: f64 = 300.0;

/// The seconds and the plies of a match.
fn play(kind: &str, variant: &str, max_plies: &str) -> (f64, f64) {
    let player = format!("{kind}:'{}' {kind}", env::current_exe().unwrap().display());
    let mut command = Command::new(env!("CARGO_BIN_EXE_damier"));
    command.args(["match", &player, &player, "--variant", variant, "--max-plies", max_plies]);
    command.args(["--games", &GAMES.to_string(), "--clock", "1m", "--json"]);
    let started = Instant::now();
    let report: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let plies =
        report["games"].as_array().unwrap().iter().filter_map(|game| game["plies"].as_f64());
    (started.elapsed().as_secs_f64(), plies.sum())
}

fn measure(kind: &str, variant: &str) {
    let (short, long) = (play(kind, variant, "2"), play(kind, variant, "1000"));
    let (a_move, a_game) = (1e6 * (long.0 - short.0) / (long.1 - short.1), 1e3 * short.0 / GAMES);
    println!(
        "{kind}, {variant}: {a_move:.0} µs a move, and {a_game:.1} ms a game for two processes"
    );
}

fn main() {
    match env::args().nth(1).as_deref() {
        Some("json") => json_program(),
        Some("hub") => hub_program(),
        _ => {
            measure("json", "checkers");
            measure("json", "international");
            measure("hub", "international");
        }
    }
}
