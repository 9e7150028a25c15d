//! What the referee adds to a move of a `json:` or a `hub:` program, and what the sandbox adds.
//!
//! The program is this benchmark again, answering at once, so the time for a move is an upper
//! bound: it holds the program's own reading and writing. Games of two plies give the cost of
//! starting and ending the processes, which is taken off.

use std::{
    env, fs,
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
fn play(kind: &str, options: &str, max_plies: &str) -> (f64, f64) {
    // A folder of its own, as the sandbox copies that.
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    fs::copy(env::current_exe().unwrap(), &program).unwrap();
    let player = format!("{kind}:'{}' {kind}", program.display());
    let mut command = Command::new(env!("CARGO_BIN_EXE_damier"));
    command.args(["match", &player, &player, "--max-plies", max_plies]).args(options.split(' '));
    command.args(["--games", &GAMES.to_string(), "--clock", "1m", "--json"]);
    let started = Instant::now();
    let report: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let plies =
        report["games"].as_array().unwrap().iter().filter_map(|game| game["plies"].as_f64());
    (started.elapsed().as_secs_f64(), plies.sum())
}

/// Microseconds for a move, and milliseconds to start and end one process: the least of three runs.
fn measure(kind: &str, options: &str) -> (f64, f64) {
    let fastest = |plies| {
        (0..3).map(|_| play(kind, options, plies)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    };
    let (short, long) = (fastest("2"), fastest("1000"));
    let a_move = 1e6 * (long.0 - short.0) / (long.1 - short.1);
    let a_start = 1e3 * short.0 / GAMES / 2.0;
    println!("{kind} {options}: {a_move:.0} µs a move, and {a_start:.1} ms a process");
    (a_move, a_start)
}

fn main() {
    match env::args().nth(1).as_deref() {
        Some("json") => json_program(),
        Some("hub") => hub_program(),
        _ => {
            measure("json", "--variant checkers");
            measure("hub", "--variant international");
            let plain = measure("json", "--variant international");
            let confined = measure("json", "--variant international --sandbox");
            let (a_move, a_start) = (confined.0 - plain.0, confined.1 - plain.1);
            println!("the sandbox adds {a_move:.0} µs to a move, and {a_start:.1} ms to a start");
        }
    }
}
