//! What the players that are programs have in common.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use damier_core::{Reason, text::excerpt};
use damier_process::{Log, Process, Program};
use damier_referee::{Fault, Forfeit, Referee};

use super::Seat;

/// The default of [`LaunchOptions::timeout`].
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// How programs are run.
#[derive(Clone, Debug)]
pub struct LaunchOptions {
    /// How long a program may take to get ready and, where the game has no time control, to move.
    pub timeout: Duration,
    /// The folder for a log of each program's every game.
    pub log_dir: Option<PathBuf>,
    /// The interpreter for `python:` players.
    pub python: String,
}

impl Default for LaunchOptions {
    fn default() -> LaunchOptions {
        LaunchOptions { timeout: DEFAULT_TIMEOUT, log_dir: None, python: "python3".into() }
    }
}

impl LaunchOptions {
    /// When the side to move must have answered.
    pub(super) fn deadline(&self, referee: &Referee) -> Instant {
        Instant::now() + referee.time_to_flag().unwrap_or(self.timeout)
    }

    /// Opens the log of a seat. Its name keeps only the safe characters of the player's.
    pub(super) fn log(&self, seat: &Seat, program: &Program) -> Log {
        let safe = |c: char| if c.is_alphanumeric() { c } else { '_' };
        let name: String = seat.names[seat.color as usize].chars().map(safe).take(40).collect();
        let file = format!("{:04}-{}-{name}.log", seat.game, seat.color.to_string().to_lowercase());
        let mut log = self
            .log_dir
            .as_ref()
            .and_then(|dir| Log::create(&dir.join(file)).ok())
            .unwrap_or_default();
        let [white, black] = seat.names;
        let heading = format!(
            "game {}, White: {white}, Black: {black}\nrunning {:?}",
            seat.game, program.words
        );
        log.add('#', heading.as_bytes());
        log
    }
}

/// Starts a program, or says why it cannot be.
pub(super) fn start(program: &Program, scratch_file: Option<&Path>) -> Result<Process, Fault> {
    Process::spawn(program, scratch_file).map_err(|error| {
        let place =
            program.dir.as_ref().map(|dir| format!(" in {}", dir.display())).unwrap_or_default();
        Fault::new(
            Reason::Crash,
            format!("cannot run '{}'{place}: {error}", excerpt(&program.words[0])),
        )
    })
}

/// Starts a program for a game. If it cannot be, the log says why.
pub(super) fn start_logged(program: &Program, mut log: Log) -> Result<Process, Fault> {
    let mut process =
        start(program, None).inspect_err(|fault| log.add('#', fault.detail.as_bytes()))?;
    process.log = log;
    Ok(process)
}

/// Ends a log with the result and with the fault, if any, that this player or the other made.
pub(super) fn close_log(
    log: &mut Log,
    referee: &Referee,
    forfeit: Option<&Forfeit>,
    late: &Result<(), Fault>,
) {
    let outcome = referee.outcome().map(|outcome| outcome.to_string());
    let forfeit = forfeit.map(|forfeit| format!("{} forfeits: {}", forfeit.color, forfeit.detail));
    let late =
        late.as_ref().err().map(|fault| format!("after the game, the program {}", fault.detail));
    for remark in [outcome, forfeit, late].into_iter().flatten() {
        log.add('#', remark.as_bytes());
    }
}

pub(super) fn not_running() -> Fault {
    Fault::new(Reason::Crash, "the program is not running")
}
