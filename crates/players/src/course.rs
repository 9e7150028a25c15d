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
use damier_process::{Mode, Process, Program};
use damier_referee::{Action, Fault, Forfeit, MoveReport, Referee};
use damier_wire::course::{Dialect, after_keyword};

use super::{
    Player, Seat,
    outside::{LaunchOptions, Session, fault, not_running},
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
    /// Its process is the run that has just answered.
    session: Option<Session>,
    report: MoveReport,
}

impl CoursePlayer {
    pub(super) fn new(program: Program, dialect: Dialect, launch: LaunchOptions) -> CoursePlayer {
        CoursePlayer {
            program,
            dialect,
            launch,
            port: new_port(),
            session: None,
            report: MoveReport::default(),
        }
    }

    /// Writes the state file in the program's own folder, so that `java Player` and the program's
    /// data files are found. No file that is there already is touched.
    fn write_state(&mut self, state: &str) -> io::Result<PathBuf> {
        // A sandbox puts it into the program's copy of that folder.
        let elsewhere = self.launch.sandbox.as_ref().map(|_| std::env::temp_dir());
        let folder =
            std::path::absolute(elsewhere.or(self.program.dir.clone()).unwrap_or(".".into()))?;
        loop {
            let path = folder.join(self.port.to_string());
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => self.port = new_port(),
                file => return file?.write_all(state.as_bytes()).map(|()| path),
            }
        }
    }

    /// Starts the program on a state.
    pub(super) fn run(&mut self, state: &str) -> Result<Process, Fault> {
        let unwritable = |error| {
            Fault::new(
                Reason::Crash,
                format!("cannot write the state file (dir=FOLDER moves it): {error}"),
            )
        };
        let path = self.write_state(state).map_err(unwritable)?;
        let mut program = self.program.clone();
        program.words.push(self.port.to_string());
        let started = self.launch.start(&program, Mode::ScratchFile(&path));
        let mut process = started.inspect_err(|_| _ = fs::remove_file(&path))?;
        process.close_input();
        Ok(process)
    }

    fn session(&mut self) -> Result<&mut Session, Fault> {
        self.session.as_mut().ok_or_else(not_running)
    }
}

impl Player for CoursePlayer {
    fn is_program(&self) -> bool {
        true
    }

    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        self.session = Some(Session::new(&self.launch, &self.program, seat, referee));
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        self.report = MoveReport::default();
        let deadline = self.launch.deadline(referee);
        let state = self.dialect.state(referee);
        self.session()?.log().add('>', state.as_bytes());
        let process = self.run(&state)?;
        let process = self.session()?.attach(process);
        let mut last = None;
        let line = loop {
            match process.line_or_end(deadline).map_err(fault)? {
                Some(line) if after_keyword(&line).is_some() => break line,
                Some(line) => last = Some(line),
                None => {
                    let mut error = process.silence();
                    let printed = last.map(|line| format!("; its last line: '{}'", excerpt(&line)));
                    error.detail.extend(printed);
                    return Err(fault(error));
                }
            }
        };
        let mv = self.dialect.read_move(referee, &line);
        if let Err(why) = &mv {
            self.report.refuse(why.refusal);
        }
        mv.map(Action::Move).map_err(|why| Fault::new(Reason::IllegalMove, why))
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let session = self.session()?;
        let mut second = None;
        let finished = session.process()?.finish(|line| {
            if second.is_none() && after_keyword(line).is_some() {
                second = Some(excerpt(line));
            }
        });
        session.detach();
        match second {
            Some(line) => Err(Fault::new(Reason::IllegalMove, format!("answered twice: '{line}'"))),
            None => finished.map_err(fault),
        }
    }

    fn end(&mut self, referee: &Referee, forfeit: Option<&Forfeit>) -> Result<(), Fault> {
        let Some(mut session) = self.session.take() else { return Ok(()) };
        session.detach();
        session.end(&self.launch, referee, forfeit, |_| false, b"")
    }
}
