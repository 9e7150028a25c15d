//! A program that reads views and writes actions, one JSON line each.

use std::time::Instant;

use damier_core::{Reason, text::excerpt};
use damier_process::{Mode, Process, Program};
use damier_referee::{Action, Fault, Forfeit, MoveReport, Referee};
use damier_wire::{json, view::View};

use crate::{
    Player, Seat,
    outside::{LaunchOptions, Session, fault, not_running},
    python,
};

/// This many refused actions in one turn lose the game.
const MAX_REFUSALS: u32 = 3;

/// What speaks the protocol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Speaker {
    /// Any program.
    Command,
    /// `draughts._player`, which is told the opening and says when its agent is ready.
    Python,
}

/// A program in a game.
struct Seated {
    session: Session,
    names: [String; 2],
    match_id: String,
    /// Whether its process is from an earlier game, and has not been asked in this one.
    is_resumed: bool,
}

impl Seated {
    fn view(&self, referee: &Referee) -> View {
        let names = self.names.each_ref().map(String::as_str);
        View::of(referee, self.session.color, names, &self.match_id)
    }
}

/// Refuses output that nobody asked for.
fn expect_silence(process: &mut Process, what: impl FnOnce() -> String) -> Result<(), Fault> {
    match process.unasked().map_err(fault)? {
        Some(text) => Err(Fault::new(Reason::IllegalMove, format!("{}: {text}", what()))),
        None => Ok(()),
    }
}

fn has_answered_once(process: &mut Process) -> Result<(), Fault> {
    expect_silence(process, || "answered twice, or out of turn".into())
}

pub(crate) struct JsonPlayer {
    program: Program,
    launch: LaunchOptions,
    speaker: Speaker,
    seated: Option<Seated>,
    report: MoveReport,
}

impl JsonPlayer {
    pub(crate) fn new(program: Program, launch: LaunchOptions, speaker: Speaker) -> JsonPlayer {
        JsonPlayer { program, launch, speaker, seated: None, report: MoveReport::default() }
    }

    fn ask(&mut self, referee: &Referee, deadline: Instant) -> Result<Action, Fault> {
        let seated = self.seated.as_mut().ok_or_else(not_running)?;
        let view = seated.view(referee);
        let process = seated.session.process()?;
        let mut refusal = None;
        has_answered_once(process)?;
        loop {
            process.send(&json::write_view(&view, refusal.as_ref()), deadline).map_err(fault)?;
            let line = process.line(deadline).map_err(fault)?;
            let why = match json::read_action(referee.position(), &line) {
                Ok(action) => {
                    let MoveReport { refused, refusals, .. } = self.report;
                    self.report = MoveReport { refused, refusals, ..json::read_report(&line) };
                    return Ok(action);
                }
                Err(why) => refusal.insert(why),
            };
            self.report.refuse(why.refusal());
            let line = excerpt(&line);
            expect_silence(process, || {
                format!(
                    "printed '{line}', which was refused, and more after it (logs belong on stderr)"
                )
            })?;
            if self.report.refused == MAX_REFUSALS {
                let detail = format!("was refused {MAX_REFUSALS} times, last for '{line}': {why}");
                return Err(Fault::new(Reason::IllegalMove, detail));
            }
        }
    }
}

impl Player for JsonPlayer {
    fn is_program(&self) -> bool {
        true
    }

    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        let seated = self.seated.insert(Seated {
            session: Session::new(&self.launch, &self.program, seat, referee),
            names: seat.names.map(String::from),
            match_id: seat.match_id.map_or_else(|| seat.game.to_string(), String::from),
            is_resumed: false,
        });
        if self.speaker == Speaker::Python {
            let greeting = json::Greeting::new(referee.game(), seat.seed);
            let session = &mut seated.session;
            python::begin(session, &self.program, &self.launch, referee, &greeting)?;
        } else {
            let is_silent = |process: &mut Process| process.unasked() == Ok(None);
            seated.is_resumed = seated.session.resume(&self.launch).is_some_and(is_silent);
            if !seated.is_resumed {
                seated.session.attach(self.launch.start(&self.program, Mode::Plain)?);
            }
        }
        if seat.color != referee.position().turn() {
            seated.session.pause();
        }
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        self.report = MoveReport::default();
        let deadline = self.launch.deadline(referee);
        let action = self.ask(referee, deadline);
        let seated = self.seated.as_mut().ok_or_else(not_running)?;
        // A program may take its time to exit after the last view of its game.
        if std::mem::take(&mut seated.is_resumed)
            && action.is_err()
            && self.report.refused == 0
            && seated.session.process()?.has_succeeded()
        {
            seated.session.log().add('#', b"it has exited, and is started again");
            seated.session.attach(self.launch.start(&self.program, Mode::Plain)?);
            return self.ask(referee, deadline);
        }
        action
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let Some(Seated { session, .. }) = &mut self.seated else { return Ok(()) };
        session.pause();
        has_answered_once(session.process()?)
    }

    fn end(&mut self, referee: &Referee, forfeit: Option<&Forfeit>) -> Result<(), Fault> {
        let Some(mut seated) = self.seated.take() else { return Ok(()) };
        let view = json::write_view(&seated.view(referee), None);
        let is_told = seated.session.process().is_ok_and(|p| p.send(&view, Instant::now()).is_ok());
        let can_go_on = |process: &mut Process| is_told && process.comes_to_rest();
        seated.session.end(&self.launch, referee, forfeit, can_go_on, b"")
    }
}
