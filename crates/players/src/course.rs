//! A program that is run once for each move, on a state file.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::PathBuf,
    sync::{
        LazyLock,
        atomic::{AtomicU32, Ordering},
    },
};

use damier_core::{Reason, text::excerpt};
use damier_process::{Log, Process, Program};
use damier_referee::{Action, Fault, Forfeit, Referee};
use damier_wire::course::{Dialect, after_keyword};

use super::{
    Player, Seat,
    outside::{self, LaunchOptions},
};

/// A port number that no other player of this process has.
fn new_port() -> u32 {
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| fastrand::u32(..50_000).into());
    10_000 + NEXT.fetch_add(1, Ordering::Relaxed) % 55_000
}

pub(super) struct CoursePlayer {
    program: Program,
    dialect: Dialect,
    launch: LaunchOptions,
    port: u32,
    log: Log,
    /// The run that has just answered.
    running: Option<Process>,
}

impl CoursePlayer {
    pub(super) fn new(program: Program, dialect: Dialect, launch: LaunchOptions) -> CoursePlayer {
        CoursePlayer {
            program,
            dialect,
            launch,
            port: new_port(),
            log: Log::default(),
            running: None,
        }
    }

    /// Writes the state file in the program's own folder, so that `java Player` and the program's
    /// data files are found. No file that is there already is touched.
    fn write_state(&mut self, state: &str) -> io::Result<PathBuf> {
        let folder = std::path::absolute(self.program.dir.clone().unwrap_or(".".into()))?;
        loop {
            let path = folder.join(self.port.to_string());
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => self.port = new_port(),
                file => return file?.write_all(state.as_bytes()).map(|()| path),
            }
        }
    }

    /// Starts the program on the game's state.
    pub(super) fn run(&mut self, referee: &Referee) -> Result<&mut Process, Fault> {
        let state = self.dialect.state(referee);
        self.log.add('>', state.as_bytes());
        let unwritable = |error| {
            Fault::new(
                Reason::Crash,
                format!("cannot write the state file (dir=FOLDER moves it): {error}"),
            )
        };
        let path = self.write_state(&state).map_err(unwritable)?;
        let mut program = self.program.clone();
        program.words.push(self.port.to_string());
        let mut process =
            outside::start(&program, Some(&path)).inspect_err(|_| _ = fs::remove_file(&path))?;
        process.close_input();
        process.log = std::mem::take(&mut self.log);
        Ok(self.running.insert(process))
    }

    fn stop(&mut self) {
        if let Some(mut process) = self.running.take() {
            self.log = std::mem::take(&mut process.log);
        }
    }
}

impl Player for CoursePlayer {
    fn is_program(&self) -> bool {
        true
    }

    fn begin(&mut self, seat: &Seat, _: &Referee) -> Result<(), Fault> {
        self.log = self.launch.log(seat, &self.program);
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let deadline = self.launch.deadline(referee);
        let process = self.run(referee)?;
        let mut last = None;
        let line = loop {
            match process.line_or_end(deadline)? {
                Some(line) if after_keyword(&line).is_some() => break line,
                Some(line) => last = Some(line),
                None => {
                    let fault = process.silence();
                    let printed = last.map(|line| format!("; its last line: '{}'", excerpt(&line)));
                    return Err(Fault {
                        detail: fault.detail + &printed.unwrap_or_default(),
                        ..fault
                    });
                }
            }
        };
        let mv = self.dialect.read_move(referee, &line);
        mv.map(Action::Move).map_err(|why| Fault::new(Reason::IllegalMove, why))
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let once = |line: &str| match after_keyword(line) {
            Some(_) => {
                Err(Fault::new(Reason::IllegalMove, format!("answered twice: '{}'", excerpt(line))))
            }
            None => Ok(()),
        };
        let result = self.running.as_mut().map_or(Ok(()), |process| process.finish(once));
        self.stop();
        result
    }

    fn end(&mut self, referee: &Referee, forfeit: Option<&Forfeit>) -> Result<(), Fault> {
        self.stop();
        outside::close_log(&mut std::mem::take(&mut self.log), referee, forfeit, &Ok(()));
        Ok(())
    }
}
