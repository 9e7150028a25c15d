//! A match: a referee with its players and the time at which the present turn began.

use std::time::{Duration, Instant, SystemTime};

use damier_arena::{Referee, clock::TimeControl, protocol::view::turn_number};
use damier_core::{Color, Reason, Variant};

use crate::{
    agents::{Player, Role},
    config::GUEST_PATIENCE,
    error::{ApiError, Result},
};

#[derive(Clone, Debug)]
pub(crate) struct Match {
    /// Its row in the database; 0 until it has one.
    pub(crate) number: i64,
    pub(crate) id: String,
    /// White's and Black's. An invitation has an empty one.
    pub(crate) seats: [Option<Player>; 2],
    /// The only one who may take an empty seat.
    pub(crate) invitee: Option<String>,
    pub(crate) referee: Referee,
    pub(crate) rated: bool,
    pub(crate) tournament: Option<String>,
    /// The least time before a built-in player's move, so that people can follow.
    pub(crate) pace: Duration,
    pub(crate) created: SystemTime,
    pub(crate) ended: Option<SystemTime>,
    /// Not stored: after a restart the turn begins anew, so no clock pays for the downtime.
    pub(crate) turn_began: Instant,
}

impl Match {
    pub(crate) fn new(referee: Referee, seats: [Option<Player>; 2]) -> Match {
        Match {
            number: 0,
            id: String::new(),
            seats,
            invitee: None,
            referee,
            rated: false,
            tournament: None,
            pace: Duration::ZERO,
            created: SystemTime::now(),
            ended: None,
            turn_began: Instant::now(),
        }
    }

    pub(crate) fn variant(&self) -> Variant {
        self.referee.position().variant()
    }

    pub(crate) fn turn(&self) -> Color {
        self.referee.position().turn()
    }

    /// The side that moved first, then the other.
    pub(crate) fn order(&self) -> [Color; 2] {
        let first = self.referee.game().start().turn();
        [first, !first]
    }

    pub(crate) fn sequence(&self) -> usize {
        turn_number(&self.referee)
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.seats.iter().all(Option::is_some)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.referee.outcome().is_some()
    }

    pub(crate) fn seat(&self, color: Color) -> Option<&Player> {
        self.seats[color as usize].as_ref()
    }

    /// White's id and Black's; empty for an empty seat.
    pub(crate) fn ids(&self) -> [&str; 2] {
        self.seats.each_ref().map(|seat| seat.as_ref().map_or("", |player| player.id.as_str()))
    }

    /// The player to move, if the game is running.
    pub(crate) fn mover(&self) -> Option<&Player> {
        self.seat(self.turn()).filter(|_| self.has_begun() && !self.is_over())
    }

    /// A player's side. One who has both seats is always the side to move.
    pub(crate) fn side_of(&self, id: &str) -> Result<Color> {
        let side = [self.turn(), !self.turn()].into_iter().find(|&c| self.ids()[c as usize] == id);
        side.ok_or_else(|| ApiError::forbidden("not_a_player", "you do not play in this match"))
    }

    /// What a clock shows now. A built-in player pays for its thinking when it has moved, and not
    /// for waiting its turn at the processor.
    pub(crate) fn clock(&self, color: Color) -> Option<Duration> {
        let runs = color == self.turn() && self.mover().is_some_and(|p| p.kind != Role::BuiltIn);
        let used = if runs { self.turn_began.elapsed() } else { Duration::ZERO };
        Some(self.referee.clock(color)?.saturating_sub(used))
    }

    /// When the player to move loses by not moving, and why.
    pub(crate) fn deadline(&self, abandon_after: Duration) -> Option<(Instant, Reason)> {
        let (allowed, reason) = match (self.mover()?.kind, self.referee.time_to_flag()) {
            (Role::BuiltIn, _) => return None,
            (_, Some(left)) => (left, Reason::Time),
            (Role::Agent, None) => (abandon_after, Reason::Abandoned),
            (Role::Guest, None) => (abandon_after.max(GUEST_PATIENCE), Reason::Abandoned),
        };
        Some((self.turn_began + allowed, reason))
    }
}

/// A time control's base and increment in milliseconds, if it is a clock.
pub(crate) fn clock_millis(time: TimeControl) -> Option<(i64, i64)> {
    let TimeControl::Clock { base, increment } = time else { return None };
    Some((base.as_millis() as i64, increment.as_millis() as i64))
}

/// The inverse of [`clock_millis`].
pub(crate) fn clock_from(base: Option<i64>, increment: Option<i64>) -> TimeControl {
    base.zip(increment).map_or(TimeControl::Unlimited, |(base, increment)| TimeControl::Clock {
        base: millis(base),
        increment: millis(increment),
    })
}

pub(crate) fn millis(count: i64) -> Duration {
    Duration::from_millis(count.unsigned_abs())
}
