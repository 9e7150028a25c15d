//! Plays one match. A local referee follows the arena's record, so that every kind of player gets
//! what it gets in a local game.

use std::time::{Duration, Instant};

use damier_core::{Color, Game, Position, Reason, Variant};
use damier_players::{Player, Seat};
use damier_referee::{
    Action, Fault, Forfeit, Referee,
    clock::{TimeControl, parse_clock},
};
use damier_wire::{
    action::ActionMessage,
    http::{self, MatchRecord, MatchSummary, ResignationReason, Stage, Submission},
};
use serde::de::IgnoredAny;
use ureq::http::Method;

use crate::{
    Event, Priority,
    remote::{Error, Remote},
    scheduler::Shared,
};

/// A queueing bridge declines a challenge whose clock is shorter than this.
const MIN_BACKGROUND_CLOCK: Duration = Duration::from_secs(1);
/// The most time that a player is shown in a challenge, which bounds how long it thinks.
const MAX_BACKGROUND_CLOCK: Duration = Duration::from_secs(60);

/// A match to play.
pub(crate) struct Job {
    pub(crate) match_id: String,
    /// Its place among this bridge's games, from 1.
    pub(crate) number: u64,
    pub(crate) priority: Priority,
    /// False for a challenge that the agent has yet to take up.
    pub(crate) accepted: bool,
}

/// How a match ended.
#[derive(Clone, Debug)]
pub struct Finished {
    /// Its id.
    pub match_id: String,
    /// The opponent's name.
    pub opponent: String,
    /// `win`, `loss`, `draw` or `void`.
    pub outcome: &'static str,
    /// Why it ended.
    pub reason: Reason,
    /// What the local player did wrong, if the bridge forfeited the game for it.
    pub fault: Option<String>,
    /// How much it mattered.
    pub priority: Priority,
}

fn strange(error: impl ToString) -> Error {
    Error::Strange(error.to_string())
}

/// The arena's match, as far as it is known here.
struct Mirror<'a> {
    remote: &'a Remote,
    path: String,
    referee: Referee,
    record: MatchRecord,
}

impl<'a> Mirror<'a> {
    fn open(remote: &'a Remote, path: String) -> Result<Mirror<'a>, Error> {
        let record: MatchRecord = remote.get(&path)?;
        let variant: Variant = record.summary.game_id.parse().map_err(strange)?;
        let start = Position::from_fen(variant, &record.start_fen).map_err(strange)?;
        let control = record.clock.as_ref().map(|clock| clock.control.as_str());
        let clock = control.map_or(Ok(TimeControl::Unlimited), parse_clock);
        let referee = Referee::new(Game::from(start), clock.map_err(strange)?, None);
        let mut mirror = Mirror { remote, path, referee, record };
        mirror.follow()?;
        Ok(mirror)
    }

    fn update(&mut self) -> Result<(), Error> {
        let known = self.referee.game().history().len();
        self.record = self.remote.get(&format!("{}?movesFrom={known}", self.path))?;
        self.follow()
    }

    fn follow(&mut self) -> Result<(), Error> {
        let mut game = self.referee.game().clone();
        for step in &self.record.moves {
            game.play_unchecked(game.position().parse_move(&step.text).map_err(strange)?);
        }
        self.referee = Referee::new(game, self.referee.time_control(), None);
        if let Some(clocks) = self.clocks() {
            self.referee.set_clocks(clocks);
        }
        if let Some(ending) = &self.record.summary.result {
            let unknown = || strange(format!("a game ends with '{}'", ending.reason));
            self.referee.overrule(ending.outcome(self.referee.game()).ok_or_else(unknown)?);
        }
        Ok(())
    }

    /// White's time and Black's, as the arena last gave them.
    fn clocks(&self) -> Option<[Duration; 2]> {
        let clock = self.record.clock.as_ref()?;
        Some([clock.light, clock.dark].map(Duration::from_millis))
    }

    /// Takes the time that a background game has waited off its mover's clock, and caps the rest.
    fn shorten_clock(&mut self, waited: Duration) {
        if let Some(mut clocks) = self.clocks() {
            let own = &mut clocks[self.referee.position().turn() as usize];
            *own = own.saturating_sub(waited).min(MAX_BACKGROUND_CLOCK);
            self.referee.set_clocks(clocks);
        }
    }

    /// The name of a side's player.
    fn name(&self, color: Color) -> &str {
        self.record.summary.player(color).map_or("", |player| &player.name)
    }
}

/// A local player at one side of the board.
struct Side {
    color: Color,
    player: Box<dyn Player>,
    fault: Option<Fault>,
}

impl Side {
    /// The player's action; a resignation that names its fault if it has failed.
    fn act(&mut self, referee: &Referee) -> http::Action {
        let mut ask =
            || self.player.act(referee).and_then(|action| self.player.settle().map(|()| action));
        let message = match self.fault.clone().map_or_else(&mut ask, Err) {
            Ok(Action::Move(mv)) => ActionMessage::of(referee.position(), mv),
            Ok(_) => ActionMessage::Resign,
            Err(fault) => {
                self.fault = Some(fault);
                ActionMessage::Resign
            }
        };
        let reason = self.fault.as_ref().and_then(|fault| ResignationReason::of(fault.reason));
        http::Action { message, reason }
    }
}

/// Whether a challenge is one that the player can take up.
fn is_playable(shared: &Shared, job: &Job, referee: &Referee) -> bool {
    let is_rushed = matches!(
        referee.time_control(),
        TimeControl::Clock { base, .. } if base < MIN_BACKGROUND_CLOCK
    );
    shared.player.check(referee.position().variant()).is_ok()
        && !(is_rushed && job.priority == Priority::Background)
}

/// Starts a player for each side that the agent has.
fn begin(shared: &Shared, job: &Job, mirror: &Mirror) -> Vec<Side> {
    let _permit = shared.gate.acquire(job.priority);
    let side = |color| {
        let seat = Seat {
            color,
            seed: fastrand::u64(..),
            names: [Color::White, Color::Black].map(|color| mirror.name(color)),
            game: job.number,
            match_id: Some(&job.match_id),
        };
        let mut player = shared.player.make(job.priority);
        let checked = shared.player.check(mirror.referee.position().variant());
        let fault = checked.and_then(|()| player.begin(&seat, &mirror.referee)).err();
        Side { color, player, fault }
    };
    let is_mine = |&color: &Color| {
        mirror.record.summary.player(color).is_some_and(|player| player.id == shared.me)
    };
    [Color::White, Color::Black].into_iter().filter(is_mine).map(side).collect()
}

/// Plays a match to its end; `None` if it is a challenge that was declined instead.
pub(crate) fn play(shared: &Shared, job: &Job) -> Result<Option<Finished>, Error> {
    let remote = &*shared.remote;
    let id = &job.match_id;
    let path = format!("/api/matches/{id}");
    let wait = || remote.get::<IgnoredAny>(&format!("{path}/state?wait=true"));
    if job.accepted {
        remote.report(Event::Begun(id.clone()));
        while remote.get::<MatchSummary>(&path)?.status == Stage::Open {
            wait()?;
        }
    } else {
        // Challenges can be made and withdrawn at any rate, so even a look at one waits its turn.
        drop(shared.gate.acquire(job.priority));
    }
    let mut mirror = Mirror::open(remote, path.clone())?;
    if !job.accepted && !is_playable(shared, job, &mirror.referee) {
        return remote.once(Method::DELETE, &format!("/api/invitations/{id}"), None).map(|()| None);
    }
    let mut sides = begin(shared, job, &mirror);
    if !job.accepted {
        remote.agree(&format!("/api/invitations/{id}/accept"))?;
        remote.report(Event::Begun(id.clone()));
    }
    let outcome = loop {
        mirror.update()?;
        if let Some(outcome) = mirror.referee.outcome() {
            break outcome;
        }
        let turn = mirror.referee.position().turn();
        let Some(side) = sides.iter_mut().find(|side| side.color == turn) else {
            wait()?;
            continue;
        };
        let asked = Instant::now();
        let permit = shared.gate.acquire(job.priority);
        if job.priority == Priority::Background {
            mirror.shorten_clock(asked.elapsed());
        }
        let action = side.act(&mirror.referee);
        drop(permit);
        if let Some(fault) = side.fault.take_if(|fault| fault.reason == Reason::Void) {
            return Err(Error::Stopped { match_id: id.clone(), cause: fault.detail });
        }
        let body = Submission { sequence: mirror.record.sequence, action };
        match remote.post(&format!("{path}/action"), &body) {
            // An earlier try whose answer was lost has been played, or the game has ended.
            Err(error) if !error.is(&["stale_sequence", "game_already_over"]) => return Err(error),
            _ => {}
        }
    };
    for Side { color, player, fault } in &mut sides {
        let forfeit = fault.clone().map(|fault| Forfeit { color: *color, detail: fault.detail });
        let _ = player.end(&mirror.referee, forfeit.as_ref());
    }
    let color = sides.first().ok_or_else(|| strange("we are not among the players"))?.color;
    Ok(Some(Finished {
        match_id: id.clone(),
        opponent: mirror.name(!color).into(),
        outcome: match outcome.winner() {
            None if outcome.reason() == Reason::Void => "void",
            None => "draw",
            Some(winner) if winner == color => "win",
            Some(_) => "loss",
        },
        reason: outcome.reason(),
        fault: sides.into_iter().find_map(|side| side.fault).map(|fault| fault.detail),
        priority: job.priority,
    }))
}
