//! What the players that are programs have in common.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use damier_core::{Color, Reason, text::excerpt};
use damier_process::{Failure, Log, Mode, Process, Program, Sandbox, system};
use damier_referee::{Fault, Forfeit, Referee};

use crate::{ProcessPool, Seat, TokenBudget, dxp::IdlePeers, pool::Owner};

/// The default of [`LaunchOptions::timeout`].
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// The time that another engine is given for a move where nothing else sets a limit.
pub(crate) const DEFAULT_MOVE_TIME: Duration = Duration::from_millis(100);

/// How programs are run.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct LaunchOptions {
    /// How long a program may take to get ready and, where the game has no time control, to move.
    pub timeout: Duration,
    /// The same for a language model's move, if it is not to have its own default.
    #[serde(default)]
    pub model_timeout: Option<Duration>,
    /// The folder for a log of each program's every game.
    pub log_dir: Option<PathBuf>,
    /// The interpreter for `python:` players.
    pub python: String,
    /// Whether a process plays game after game, until it makes a fault.
    pub keep_alive: bool,
    /// What confines them, if anything.
    pub sandbox: Option<Sandbox>,
    /// The processes that outlast a game.
    #[serde(skip)]
    pub pool: ProcessPool,
    /// The DamExchange connections that do.
    #[serde(skip)]
    pub peers: IdlePeers,
    /// The tokens that language models may use.
    #[serde(skip)]
    pub tokens: TokenBudget,
}

impl Default for LaunchOptions {
    fn default() -> LaunchOptions {
        LaunchOptions {
            timeout: DEFAULT_TIMEOUT,
            model_timeout: None,
            log_dir: None,
            python: system::PYTHON.into(),
            keep_alive: false,
            sandbox: None,
            pool: ProcessPool::default(),
            peers: IdlePeers::default(),
            tokens: TokenBudget::default(),
        }
    }
}

impl LaunchOptions {
    /// Starts a program, or says why it cannot be. No player's program is started anywhere else.
    pub(crate) fn start(&self, program: &Program, mode: Mode) -> Result<Process, Fault> {
        Process::spawn(program, mode, self.sandbox.as_ref()).map_err(|error| {
            let place = program.dir.as_ref().map(|dir| format!(" in {}", dir.display()));
            let name = excerpt(&program.words[0]);
            let detail = format!("cannot run '{name}'{}: {error}", place.unwrap_or_default());
            Fault::new(Reason::Crash, detail)
        })
    }

    /// When a program that is started or greeted must be ready.
    pub(crate) fn ready_by(&self) -> Instant {
        Instant::now() + self.timeout
    }

    /// When the side to move must have answered.
    pub(crate) fn deadline(&self, referee: &Referee) -> Instant {
        Instant::now() + referee.time_to_flag().unwrap_or(self.timeout)
    }

    /// Opens the log of a seat. Its name keeps only the safe characters of the player's.
    pub(crate) fn log(&self, seat: &Seat, remark: std::fmt::Arguments) -> Log {
        let Some(dir) = &self.log_dir else { return Log::default() };
        let safe = |c: char| if c.is_alphanumeric() { c } else { '_' };
        let name: String = seat.names[seat.color as usize].chars().map(safe).take(40).collect();
        let file = format!("{:04}-{}-{name}.log", seat.game, seat.color.to_string().to_lowercase());
        let mut log = Log::create(&dir.join(file)).unwrap_or_default();
        let [white, black] = seat.names;
        let heading = format!("game {}, White: {white}, Black: {black}\n{remark}", seat.game);
        log.add('#', heading.as_bytes());
        log
    }
}

/// The fault that a program's failure is.
pub(crate) fn fault(error: damier_process::Error) -> Fault {
    let reason = match error.failure {
        Failure::Late => Reason::Time,
        Failure::Broken => Reason::Crash,
        Failure::Garbled => Reason::IllegalMove,
        Failure::Interrupted => Reason::Abandoned,
    };
    Fault { reason, detail: error.detail }
}

/// Notes how a game has ended, and the program's own fault. The opponent's is not spelt out, as it
/// may quote what the opponent printed.
pub(crate) fn log_result(log: &mut Log, referee: &Referee, own: Option<&Forfeit>) {
    let remarks = [
        referee.outcome().map(|outcome| outcome.to_string()),
        own.map(|own| format!("{} forfeits: {}", own.color, own.detail)),
    ];
    remarks.iter().flatten().for_each(|remark| log.add('#', remark.as_bytes()));
}

pub(crate) fn not_running() -> Fault {
    Fault::new(Reason::Crash, "the program is not running")
}

/// A program's part in one game: its log, and the process that plays at the moment.
pub(crate) struct Session {
    pub(crate) color: Color,
    owner: Owner,
    /// While there is a process, that has it.
    log: Log,
    process: Option<Process>,
}

impl Session {
    pub(crate) fn new(
        launch: &LaunchOptions,
        program: &Program,
        seat: &Seat,
        referee: &Referee,
    ) -> Session {
        Session {
            color: seat.color,
            owner: Owner::new(seat, program, referee.position().variant()),
            log: launch.log(seat, format_args!("running {:?}", program.words)),
            process: None,
        }
    }

    pub(crate) fn log(&mut self) -> &mut Log {
        self.process.as_mut().map_or(&mut self.log, |process| &mut process.log)
    }

    pub(crate) fn process(&mut self) -> Result<&mut Process, Fault> {
        self.process.as_mut().ok_or_else(not_running)
    }

    /// Ends the program's turn.
    pub(crate) fn pause(&mut self) {
        self.process.iter_mut().for_each(Process::pause);
    }

    /// Kills the process that has played so far, and goes on with another.
    pub(crate) fn attach(&mut self, mut process: Process) -> &mut Process {
        self.detach();
        process.start_over(std::mem::take(&mut self.log));
        self.process.insert(process)
    }

    pub(crate) fn detach(&mut self) -> Option<Process> {
        let mut process = self.process.take()?;
        self.log = std::mem::take(&mut process.log);
        Some(process)
    }

    /// Goes on with a process that has played before, if one is kept.
    pub(crate) fn resume(&mut self, launch: &LaunchOptions) -> Option<&mut Process> {
        let process = launch.pool.take(&self.owner)?;
        self.log().add('#', b"the process of an earlier game plays on");
        Some(self.attach(process))
    }

    /// Ends the game. `last_words` tells the program so if it cannot be kept. That is so after a
    /// fault of its own, or if `can_go_on` denies it.
    pub(crate) fn end(
        mut self,
        launch: &LaunchOptions,
        referee: &Referee,
        forfeit: Option<&Forfeit>,
        can_go_on: impl FnOnce(&mut Process) -> bool,
        last_words: &[u8],
    ) -> Result<(), Fault> {
        let own = forfeit.filter(|forfeit| forfeit.color == self.color);
        let is_kept =
            launch.keep_alive && own.is_none() && self.process.as_mut().is_some_and(can_go_on);
        let late = self.process.as_mut().filter(|_| !is_kept).map_or(Ok(()), |process| {
            let _ = process.send(last_words, Instant::now());
            process.finish(|_| {}).map_err(fault)
        });
        let process = self.detach();
        log_result(&mut self.log, referee, own);
        if let Err(late) = &late {
            self.log.add('#', format!("after the game, the program {}", late.detail).as_bytes());
        }
        if let Some(mut process) = process.filter(|_| is_kept) {
            process.park();
            launch.pool.keep(self.owner, process);
        }
        late
    }
}
