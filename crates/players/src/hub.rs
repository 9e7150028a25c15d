//! An engine that speaks Hub.

use std::time::Duration;

use damier_core::{Reason, Variant};
use damier_process::{Mode, Process, Program};
use damier_referee::{Action, Fault, Forfeit, MoveReport, Referee, clock::TimeControl};
use damier_wire::hub::Level;

use crate::{
    CannotPlay, Player, Seat,
    hub_client::{HubClient, QUIT},
    outside::{DEFAULT_MOVE_TIME, LaunchOptions, Session, not_running},
};

/// The options of `hub`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HubOptions {
    /// The depth to search to.
    pub depth: Option<u32>,
    /// A time for each move, in place of the one that follows from the match's.
    pub move_time: Option<Duration>,
    /// The engine's own parameters.
    pub params: Vec<(String, String)>,
}

pub(super) struct HubPlayer {
    program: Program,
    options: HubOptions,
    launch: LaunchOptions,
    session: Option<Session>,
    report: MoveReport,
}

impl HubPlayer {
    pub(super) fn new(program: Program, options: HubOptions, launch: LaunchOptions) -> HubPlayer {
        HubPlayer { program, options, launch, session: None, report: MoveReport::default() }
    }

    /// Says if the engine cannot be run, or lacks the variant or a parameter. An engine that fails
    /// in other ways loses its games instead.
    pub(super) fn check(&self, variant: Variant) -> Result<(), CannotPlay> {
        let mut process = self.launch.start(&self.program, Mode::Plain)?;
        if let Ok(introduction) = HubClient(&mut process).greet(self.launch.ready_by()) {
            introduction.settings(variant, &self.options.params)?;
        }
        Ok(())
    }

    fn client(&mut self) -> Result<HubClient<'_>, Fault> {
        self.session.as_mut().ok_or_else(not_running)?.process().map(HubClient)
    }

    fn levels(&self, referee: &Referee) -> Vec<Level> {
        let time = match (self.options.move_time, referee.time_control()) {
            (Some(time), _) | (None, TimeControl::MoveTime(time)) => Some(Level::MoveTime(time)),
            (None, TimeControl::Clock { increment, .. }) => {
                let moves = referee.moves_to_go();
                referee.time_to_flag().map(|left| Level::Clock { left, increment, moves })
            }
            (None, TimeControl::Unlimited) => {
                self.options.depth.is_none().then_some(Level::MoveTime(DEFAULT_MOVE_TIME))
            }
        };
        time.into_iter().chain(self.options.depth.map(Level::Depth)).collect()
    }
}

impl Player for HubPlayer {
    fn is_program(&self) -> bool {
        true
    }

    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        let session = self.session.insert(Session::new(&self.launch, &self.program, seat, referee));
        let deadline = self.launch.ready_by();
        if let Some(process) = session.resume(&self.launch)
            && HubClient(process).new_game(deadline).is_ok()
        {
            session.pause();
            return Ok(());
        }
        let mut client = HubClient(session.attach(self.launch.start(&self.program, Mode::Plain)?));
        let introduction = client.greet(deadline)?;
        let settings = introduction.settings(referee.position().variant(), &self.options.params);
        client.init(&settings.map_err(|why| Fault::new(Reason::Crash, why))?, deadline)?;
        client.new_game(deadline)?;
        session.pause();
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        self.report = MoveReport::default();
        let levels = self.levels(referee);
        let deadline = self.launch.deadline(referee);
        let answer = self.client()?.think(referee.game(), &levels, deadline)?;
        self.report = answer.info.report();
        self.report.refuse(answer.refusals);
        answer.best.map(Action::Move)
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }

    fn settle(&mut self) -> Result<(), Fault> {
        self.session.iter_mut().for_each(Session::pause);
        self.client()?.has_answered_once()
    }

    fn end(&mut self, referee: &Referee, forfeit: Option<&Forfeit>) -> Result<(), Fault> {
        let Some(session) = self.session.take() else { return Ok(()) };
        let can_go_on = |process: &mut Process| {
            HubClient(process).has_answered_once().is_ok() && process.comes_to_rest()
        };
        session.end(&self.launch, referee, forfeit, can_go_on, QUIT)
    }
}
