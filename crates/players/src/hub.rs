//! An engine that speaks Hub.

use std::time::{Duration, Instant};

use damier_core::{Reason, Variant};
use damier_process::Program;
use damier_referee::{Action, Fault, Forfeit, Referee, clock::TimeControl};

use super::{
    Player, Seat,
    outside::{self, LaunchOptions, not_running},
};
use crate::hub_client::{HubClient, Level};

/// The time for a move where nothing else sets a limit.
const DEFAULT_MOVE_TIME: Duration = Duration::from_millis(100);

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
    client: Option<HubClient>,
}

impl HubPlayer {
    pub(super) fn new(program: Program, options: HubOptions, launch: LaunchOptions) -> HubPlayer {
        HubPlayer { program, options, launch, client: None }
    }

    /// Says if the engine cannot be run, or lacks the variant or a parameter. An engine that fails
    /// in other ways loses its games instead.
    pub(super) fn check(&self, variant: Variant) -> Result<(), String> {
        let mut client =
            HubClient::new(outside::start(&self.program, None).map_err(|fault| fault.detail)?);
        match client.greet(Instant::now() + self.launch.timeout) {
            Ok(()) => client.settings(variant, &self.options.params).map(drop),
            Err(_) => Ok(()),
        }
    }

    fn levels(&self, referee: &Referee) -> Vec<Level> {
        let time = match (self.options.move_time, referee.time_control()) {
            (Some(time), _) | (None, TimeControl::MoveTime(time)) => Some(Level::MoveTime(time)),
            (None, TimeControl::Clock { increment, .. }) => {
                referee.time_to_flag().map(|left| Level::Clock { left, increment })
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
        let process = outside::start_logged(&self.program, self.launch.log(seat, &self.program))?;
        let (client, deadline) =
            (self.client.insert(HubClient::new(process)), Instant::now() + self.launch.timeout);
        client.greet(deadline)?;
        let settings = client.settings(referee.position().variant(), &self.options.params);
        client.init(&settings.map_err(|why| Fault::new(Reason::Crash, why))?, deadline)?;
        client.new_game(deadline)
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let (levels, deadline) = (self.levels(referee), self.launch.deadline(referee));
        let answer = self.client.as_mut().ok_or_else(not_running)?.think(
            referee.game(),
            &levels,
            deadline,
        )?;
        Ok(Action::Move(answer.best))
    }

    fn settle(&mut self) -> Result<(), Fault> {
        self.client.as_mut().map_or(Ok(()), HubClient::has_answered_once)
    }

    fn end(&mut self, referee: &Referee, forfeit: Option<&Forfeit>) -> Result<(), Fault> {
        let Some(mut client) = self.client.take() else { return Ok(()) };
        let late = client.quit();
        outside::close_log(&mut client.process.log, referee, forfeit, &late);
        late
    }
}
