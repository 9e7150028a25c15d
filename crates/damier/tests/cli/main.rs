//! The `damier` command, run as a real process.

mod bad_input;
mod books;
mod files;
mod matches;
mod queries;
mod rate;
mod resume;
mod resume_changes;
mod selfplay;
mod systems;
mod terminal;
mod tournaments;

use std::{
    io::Write,
    process::{Command, Stdio},
};

use serde_json::Value;

struct Run {
    code: i32,
    out: String,
    err: String,
}

/// The command with its arguments, which are split as a shell would.
fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_damier"));
    command
        .args(damier_process::split_command(arguments).unwrap())
        .env_remove("CLICOLOR_FORCE")
        .env_remove("NO_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(arguments: &str) -> Run {
    finish(&mut command(arguments), b"")
}

/// The standard output of a run that must succeed.
fn typed(arguments: &str, input: &str) -> String {
    let run = finish(&mut command(arguments), input.as_bytes());
    assert_eq!(run.code, 0, "{arguments}: {}", run.err);
    run.out
}

fn json(arguments: &str) -> Value {
    serde_json::from_str(&typed(&format!("{arguments} --json"), "")).unwrap()
}

/// A PDN file without what differs from run to run: its dates, and the moves' times.
fn undated(pdn: &str) -> String {
    let text: String =
        pdn.split_inclusive('\n').filter(|line| !line.starts_with("[Date ")).collect();
    let mut pieces = text.split("[%emt ");
    let first = pieces.next().into_iter();
    first.chain(pieces.map(|piece| piece.split_once(']').map_or("", |(_, rest)| rest))).collect()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("no {part:?} in its place in:\n{text}"))
            .1;
    }
}
