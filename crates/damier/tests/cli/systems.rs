//! What each operating system has to do alike: run outside programs, and serve a game.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::Value;

use crate::{command, finish};

const DAMIER: &str = env!("CARGO_BIN_EXE_damier");

#[test]
fn programs_are_named_by_the_systems_own_paths() {
    let folder = tempfile::tempdir().unwrap();
    let bots = folder.path().join("my bots");
    let program = bots.join(format!("bot{}", std::env::consts::EXE_SUFFIX));
    fs::create_dir(&bots).and_then(|()| fs::copy(DAMIER, &program)).unwrap();
    let players = [
        format!("hub,name=a,depth=3:\"{}\" hub", program.display()),
        format!("hub,name=b,depth=3,dir={}:./bot hub", bots.display()),
    ];
    let run = finish(command("match --games 2 --json").args(players), b"");
    assert_eq!(run.code, 0, "{}", run.err);
    let report: Value = serde_json::from_str(&run.out).unwrap();
    let games = report["games"].as_array().unwrap();
    assert!(games.len() == 2 && games.iter().all(|game| game["message"].is_null()), "{report}");
}

#[test]
fn a_program_plays_a_game_over_http() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = command("serve --listen 127.0.0.1:0");
    let mut server = server.current_dir(&folder).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let line = lines.next().unwrap().unwrap();
    let url = line.split_whitespace().find(|word| word.starts_with("http://")).unwrap();
    let mut bridge = command(&format!("bridge {url} --against random --games 1"));
    let run = finish(bridge.arg(format!("hub,depth=6:\"{DAMIER}\" hub")), b"");
    let second = finish(command("serve --listen 127.0.0.1:0").current_dir(&folder), b"");
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(run.code == 0 && run.out.contains("no-moves"), "{}{}", run.out, run.err);
    assert!(second.code != 0 && second.err.contains("another"), "{}", second.err);
}

#[cfg(not(target_os = "linux"))]
#[test]
fn where_there_is_no_sandbox_the_command_names_wsl() {
    let run = crate::run("match json:bot random --sandbox");
    assert!(run.code != 0 && run.err.contains("WSL"), "{}", run.err);
}
