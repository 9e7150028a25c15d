//! A worker on a node of the cluster.

use std::{env, fs, io, path::Path, process, sync::mpsc, thread};

use damier_core::{Variant, text::excerpt};
use damier_players::{LaunchOptions, PlayerSpec};

use super::messages::{self, Answer, Request, Setup};
use crate::{Lineup, LocalWorker, Worker};

/// Answers the requests on stdin. Their end ends the process, even in the middle of a game.
///
/// `python` is the interpreter for `python:` players.
pub fn serve_jobs(python: &str) -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        messages::read(io::stdin().lock()).for_each(|request| _ = sender.send(request));
        process::exit(0)
    })?;
    let Err(error) = serve(requests.into_iter(), python) else { return Ok(()) };
    answer(&Answer::Error(error.to_string()))
}

pub(super) fn out_of_order() -> io::Error {
    io::Error::other("a request came out of order")
}

pub(super) fn answer(answer: &Answer) -> io::Result<()> {
    messages::write(&mut io::stdout(), answer)
}

fn serve(mut requests: impl Iterator<Item = io::Result<Request>>, python: &str) -> io::Result<()> {
    let setup = match requests.next().transpose()? {
        Some(Request::Setup(setup)) => setup,
        Some(Request::SelfPlay(setup)) => return setup.serve(requests),
        _ => return Err(out_of_order()),
    };
    let Setup { variant, dir, players, names, launch, adjudication } = setup;
    // Built-in players need no folder, and others may be found without it.
    let missing_dir = env::set_current_dir(&dir).err().map(|_| dir.as_path());
    if let Some(logs) = &launch.log_dir {
        let cannot = |error| format!("cannot make the folder {}: {error}", logs.display());
        fs::create_dir_all(logs).map_err(|error| io::Error::other(cannot(error)))?;
    }
    let variant = variant.parse().map_err(io::Error::other)?;
    let players = players.iter().map(|text| text.parse::<PlayerSpec>());
    let players = players.collect::<Result<_, _>>().map_err(io::Error::other)?;
    let launch = LaunchOptions { python: python.into(), ..launch };
    let lineup = Lineup { players, names, launch, adjudication };
    let mut worker = LocalWorker::new(&lineup, variant, Box::new(|_| None))?;
    answer(&Answer::Ready)?;
    for request in requests {
        answer(&match request? {
            Request::Check => check(&lineup, variant, missing_dir),
            Request::Play(job) => Answer::Report(worker.play(job)?),
            _ => return Err(out_of_order()),
        })?;
    }
    Ok(())
}

/// Names every player that cannot start here.
fn check(lineup: &Lineup, variant: Variant, missing_dir: Option<&Path>) -> Answer {
    let failure = |(player, name): (&PlayerSpec, &String)| {
        let error = player.check(variant, &lineup.launch).err()?;
        Some(format!("{} cannot play: {error}", excerpt(name)))
    };
    let mut lines: Vec<_> = lineup.players.iter().zip(&lineup.names).filter_map(failure).collect();
    if lines.is_empty() {
        return Answer::Ready;
    }
    lines.extend(missing_dir.map(|dir| format!("the node lacks the folder {}", dir.display())));
    lines.push("each node needs the players' programs and files, under the same paths".into());
    Answer::Error(lines.join("\n"))
}
