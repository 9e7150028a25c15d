//! A Python agent, which `draughts._player` runs as a JSON program.
//!
//! Its module is imported once, by a process that then serves as a template: each game is played by
//! a fork of it. Where that cannot be, each game has a process that imports the module anew.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use damier_core::{Game, Variant};
use damier_process::{Log, Mode, Process, Program, Template, system};
use damier_referee::{Fault, Referee};
use damier_wire::json::{Greeting, Readiness};

use crate::{
    CannotPlay, LaunchOptions,
    outside::{Session, fault},
    pool::locked,
};

/// What `python:module:Class` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PythonAgent {
    /// A module's name, or a file that ends in `.py`.
    pub module: String,
    /// The class in it.
    pub class: String,
    /// The arguments of its constructor.
    pub keywords: Vec<(String, String)>,
    /// The working directory, if not the referee's.
    pub dir: Option<PathBuf>,
}

impl PythonAgent {
    pub(super) fn program(&self, launch: &LaunchOptions) -> Program {
        let file = Path::new(&self.module);
        let mut dir = self.dir.clone();
        let mut module = self.module.clone();
        // A sandbox shows the program's folder alone.
        if let (Some(_), None, Some(name)) = (&launch.sandbox, &dir, file.file_name()) {
            dir = file.parent().filter(|folder| folder.is_dir()).map(PathBuf::from);
            module = name.to_string_lossy().into();
        }
        let words = [&launch.python, "-m", "draughts._player", &module, &self.class];
        let keywords = self.keywords.iter().map(|(key, value)| format!("{key}={value}"));
        let words = words.into_iter().map(String::from).chain(keywords).collect();
        Program { words, dir }
    }

    /// Imports the module for the games to come, and has one agent made.
    pub(super) fn check(&self, variant: Variant, launch: &LaunchOptions) -> Result<(), CannotPlay> {
        let program = self.program(launch);
        let game = Game::new(variant);
        let make_agent = || {
            let shared = launch.pool.import(&program);
            let mut import = locked(&shared);
            import.ensure(&program, launch, &game)?;
            let Import::Done { template, .. } = &*import else { return Ok(()) };
            let mut process = template.fork().or_else(|_| launch.start(&program, Mode::Plain))?;
            greet(&mut process, launch, &Greeting::new(&game, 0)).map(drop)
        };
        make_agent().map_err(|fault| match fault.detail.contains("draughts._player") {
            true => CannotPlay::NoPythonPackage(launch.python.clone()),
            false => fault.into(),
        })
    }
}

/// How far the import of a player's module has come.
#[derive(Clone, Default)]
pub(crate) enum Import {
    #[default]
    Pending,
    Done {
        template: Arc<Template>,
        /// What the import printed, which belongs in the log of every game.
        stderr: Arc<[u8]>,
    },
    ForEachGame {
        because: String,
    },
}

impl Import {
    /// Makes it if it is pending. A process that is no template has made an agent instead.
    fn ensure(
        &mut self,
        program: &Program,
        launch: &LaunchOptions,
        game: &Game,
    ) -> Result<(), Fault> {
        let Import::Pending = self else { return Ok(()) };
        *self = Import::ForEachGame { because: "the first import failed".into() };
        if launch.sandbox.is_some() {
            *self = Import::ForEachGame { because: "each game has a sandbox of its own".into() };
            let mut process = launch.start(program, Mode::Plain)?;
            return greet(&mut process, launch, &Greeting::new(game, 0)).map(drop);
        }
        let mut process = launch.start(program, Mode::Template)?;
        process.log = Log::of_stderr();
        let answer = greet(&mut process, launch, &Greeting::for_template(game))?;
        *self = match Readiness::read(&answer) {
            Readiness::Ready { obstacle } => {
                Import::ForEachGame { because: obstacle.unwrap_or("the package is too old").into() }
            }
            Readiness::Template if system::is_memory_short() => {
                Import::ForEachGame { because: "memory is short".into() }
            }
            Readiness::Template => {
                process.unasked().map_err(fault)?;
                let stderr = std::mem::take(&mut process.log).into_stderr().into();
                match Template::new(process, launch.timeout) {
                    Ok(template) => Import::Done { template, stderr },
                    Err(error) => Import::ForEachGame { because: error.to_string() },
                }
            }
        };
        Ok(())
    }
}

/// Tells `draughts._player` its game, and waits for its answer.
fn greet(
    process: &mut Process,
    launch: &LaunchOptions,
    greeting: &Greeting,
) -> Result<String, Fault> {
    let deadline = launch.ready_by();
    process.send(&greeting.write(), deadline).and_then(|()| process.line(deadline)).map_err(fault)
}

/// A fork of the player's template, if there can be one.
fn fork(program: &Program, launch: &LaunchOptions, game: &Game, log: &mut Log) -> Option<Process> {
    let shared = launch.pool.import(program);
    let import = {
        let mut import = locked(&shared);
        // An import that fails does so again in the game's own process, which has a log.
        let _ = import.ensure(program, launch, game);
        import.clone()
    };
    match import {
        Import::Done { template, stderr } => {
            let forked = template.fork().inspect(|_| log.add('!', &stderr));
            forked.inspect_err(|_| *locked(&shared) = Import::Pending).ok()
        }
        Import::ForEachGame { because } => {
            log.add('#', format!("the module is imported anew: {because}").as_bytes());
            None
        }
        Import::Pending => None,
    }
}

/// Gives a session a process whose agent is ready for the game.
pub(crate) fn begin(
    session: &mut Session,
    program: &Program,
    launch: &LaunchOptions,
    referee: &Referee,
    greeting: &Greeting,
) -> Result<(), Fault> {
    if session.resume(launch).is_some_and(|process| greet(process, launch, greeting).is_ok()) {
        return Ok(());
    }
    let forked = fork(program, launch, referee.game(), session.log());
    let process = forked.map_or_else(|| launch.start(program, Mode::Plain), Ok)?;
    greet(session.attach(process), launch, greeting).map(drop)
}
