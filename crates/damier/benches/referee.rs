//! What the referee adds to a move of a `json:` or a `hub:` program.
//!
//! The program is this benchmark again, answering at once, so the time for a move is an upper
//! bound: it holds the program's own reading and writing, and the start of its process.

use std::{
    env,
    io::{BufRead, stdin},
    process::Command,
    time::Instant,
};

use damier::{Position, Variant};
use damier_arena::protocol::hub::{self, Message};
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

fn measure(kind: &str, variant: &str) {
    let player = format!("{kind}:'{}' {kind}", env::current_exe().unwrap().display());
    let mut command = Command::new(env!("CARGO_BIN_EXE_damier"));
    command.args(["match", &player, &player, "--variant", variant]);
    command.args(["--games", "300", "--clock", "1m", "--json"]);
    let started = Instant::now();
    let report: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let plies: f64 =
        report["games"].as_array().unwrap().iter().filter_map(|game| game["plies"].as_f64()).sum();
    println!(
        "{kind}, {variant}: {:.1} µs a move over {plies} moves",
        started.elapsed().as_secs_f64() * 1e6 / plies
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
