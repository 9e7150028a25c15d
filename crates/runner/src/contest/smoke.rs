//! Tries a program in a game with each colour against the random player.

use std::{
    fs, io,
    path::Path,
    time::{Duration, Instant},
};

use damier_core::{Color, Game, Outcome, Reason, Variant};
use damier_players::{Duel, Kind, LaunchOptions, PlayerSpec, ProcessPool, Seat};
use damier_referee::{MoveReport, Referee, clock::TimeControl, default_max_plies};

use super::tools::shortened;

/// A program that has thought so long in a game without a fault has passed it.
const ENOUGH: Duration = Duration::from_secs(5);
/// A side's moves in a game of usual length.
const USUAL_MOVES: u32 = 40;

pub(super) enum Verdict {
    /// With the time that its side of a game takes.
    Passed(Duration),
    Failed {
        message: String,
        log: String,
        is_late: bool,
    },
}

fn capped(clock: TimeControl, most: Duration) -> TimeControl {
    match clock {
        TimeControl::Unlimited => clock,
        TimeControl::MoveTime(time) => TimeControl::MoveTime(time.min(most)),
        TimeControl::Clock { base, increment, moves } => {
            TimeControl::Clock { base: base.min(most), increment: increment.min(most), moves }
        }
    }
}

/// What a whole game takes, going by the start of one.
fn whole_game(time: Duration, moves: u32, clock: TimeControl) -> Duration {
    let estimate = time * USUAL_MOVES.max(moves) / moves.max(1);
    match clock {
        TimeControl::Clock { base, increment, moves: None } => {
            estimate.min(base.saturating_add(increment.saturating_mul(USUAL_MOVES)))
        }
        _ => estimate,
    }
}

fn read_logs(folder: &Path) -> io::Result<String> {
    let mut log = Vec::new();
    for file in fs::read_dir(folder)? {
        log.extend(fs::read(file?.path())?);
    }
    Ok(shortened(&String::from_utf8_lossy(&log)))
}

pub(super) fn play(
    spec: &PlayerSpec,
    variant: Variant,
    clock: TimeControl,
    launch: &LaunchOptions,
) -> io::Result<Verdict> {
    if let Err(why) = spec.check_board(variant) {
        return Ok(Verdict::Failed {
            message: why.to_string(),
            log: String::new(),
            is_late: false,
        });
    }
    let protocol = match spec.kind {
        Kind::Course(..) => "course",
        Kind::Python(_) => "python",
        _ => "json",
    };
    let opponent: PlayerSpec = "random".parse().map_err(io::Error::other)?;
    let pool = ProcessPool::default();
    let mut launch = LaunchOptions { keep_alive: false, pool, ..launch.clone() };
    let enough = ENOUGH.min(launch.timeout / 2);
    let mut total = Duration::ZERO;
    for (game, own) in [(1, variant.first_mover()), (2, !variant.first_mover())] {
        let logs = tempfile::tempdir()?;
        launch.log_dir = Some(logs.path().into());
        let in_order = if own == Color::White { [spec, &opponent] } else { [&opponent, spec] };
        let names = if own == Color::White { ["entry", "random"] } else { ["random", "entry"] };
        let [Some(mut white), Some(mut black)] = in_order.map(|spec| spec.build(&launch)) else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        let seat = |color| Seat { color, seed: game, names, game, match_id: None };
        let short_clock = capped(clock, launch.timeout);
        let mut duel = Duel {
            referee: Referee::new(Game::new(variant), short_clock, default_max_plies(variant)),
            sides: [(white.as_mut(), seat(Color::White)), (black.as_mut(), seat(Color::Black))],
        };
        let mut end_early = |_: &Game, turns: &[MoveReport]| {
            let thought: Duration = turns.iter().map(|turn| turn.time).sum();
            (thought >= enough).then(|| Outcome::draw(Reason::Adjudication))
        };
        let started = Instant::now();
        let ending = duel.play(Some(&mut end_early));
        let time = started.elapsed();
        drop((white, black));
        if let Some(forfeit) = ending.forfeits.iter().find(|forfeit| forfeit.color == own) {
            return Ok(Verdict::Failed {
                message: format!("in a smoke game as a {protocol} player: {}", forfeit.detail),
                log: read_logs(logs.path())?,
                is_late: ending.outcome.reason() == Reason::Time,
            });
        }
        total += match ending.outcome.reason() {
            Reason::Adjudication => whole_game(time, ending.turns.len().div_ceil(2) as u32, clock),
            _ => time,
        };
    }
    Ok(Verdict::Passed(total / 2))
}
