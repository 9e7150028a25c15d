//! The command line. It is public for the binary and the Python wheel alone.

mod analyse;
mod annotate;
mod args;
mod bench;
mod book;
mod bridge;
mod contest;
mod diagram;
mod dxp;
mod engine_args;
mod explore;
mod hub;
mod input_file;
mod matches;
mod mcp;
mod moves;
mod output;
mod pdn;
mod perft;
mod play;
mod rate;
mod report;
mod run;
mod scale;
mod selfplay;
mod serve;
mod sign_in;
mod tables;
mod terminal;

use std::{
    ffi::OsString,
    io::{self, Write},
};

use clap::{Parser, Subcommand, error::ErrorKind};

/// Write, train and pit draughts and checkers AIs, and play them.
#[derive(Parser)]
#[command(name = "damier", bin_name = "damier", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:
  damier serve
  damier play
  damier match engine random --games 20";

#[derive(Subcommand)]
enum Command {
    Serve(serve::Args),
    Play(play::Args),
    Match(matches::Args),
    Rate(rate::Args),
    Contest(contest::Args),
    Scale(scale::Args),
    Moves(moves::Args),
    Perft(perft::Args),
    Analyse(analyse::Args),
    Explore(explore::Args),
    Diagram(diagram::Args),
    Bench(bench::Args),
    Selfplay(selfplay::Args),
    Pdn(pdn::Args),
    Tables(tables::Args),
    Book(book::Args),
    Hub(hub::Args),
    Dxp(dxp::Args),
    Bridge(bridge::Args),
    Mcp(mcp::Args),
    /// Plays the games that `--ray` sends to a node
    #[command(hide = true)]
    Worker,
}

/// A mistake in the arguments that shows only once they are taken together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

fn usage(message: impl ToString) -> anyhow::Error {
    UsageError(message.to_string()).into()
}

/// Runs a command line and gives its exit status: 2 for bad arguments, 1 for other failures.
///
/// `python` is the interpreter for `python:` players.
pub fn run(arguments: impl IntoIterator<Item = OsString>, python: &str) -> u8 {
    let result = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command.run(python),
        Err(error) if error.kind() == ErrorKind::ValueValidation => Err(usage(bad_value(&error))),
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let Err(error) = result.and_then(|()| Ok(io::stdout().flush()?)) else { return 0 };
    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return 0;
    }
    output::complain("error", format_args!("{error:#}"));
    if error.is::<UsageError>() { 2 } else { 1 }
}

/// One line for a value that could not be read: the argument, and what its parser said.
fn bad_value(error: &clap::Error) -> String {
    let argument = error.get(clap::error::ContextKind::InvalidArg).map(ToString::to_string);
    let argument =
        argument.as_deref().and_then(|usage| usage.split(' ').next()).unwrap_or_default();
    let cause = std::error::Error::source(error).map(ToString::to_string).unwrap_or_default();
    if argument.starts_with("--") { format!("{argument}: {cause}") } else { cause }
}

impl Command {
    fn run(self, python: &str) -> anyhow::Result<()> {
        match self {
            Command::Play(args) => play::run(args, python),
            Command::Match(args) => matches::run(args, python),
            Command::Rate(args) => rate::run(args, python),
            Command::Contest(args) => contest::run(args, python),
            Command::Scale(args) => scale::run(args),
            Command::Moves(args) => moves::run(args),
            Command::Perft(args) => perft::run(args),
            Command::Analyse(args) => analyse::run(args),
            Command::Explore(args) => explore::run(args),
            Command::Diagram(args) => diagram::run(args),
            Command::Bench(args) => bench::run(args),
            Command::Selfplay(args) => selfplay::run(args, python),
            Command::Pdn(args) => pdn::run(args),
            Command::Tables(args) => tables::run(args),
            Command::Book(args) => book::run(args),
            Command::Hub(args) => hub::run(args),
            Command::Dxp(args) => dxp::run(args),
            Command::Serve(args) => serve::run(args, python),
            Command::Bridge(args) => bridge::run(args, python),
            Command::Mcp(args) => mcp::run(args),
            Command::Worker => Ok(damier_runner::serve_jobs(python)?),
        }
    }
}
