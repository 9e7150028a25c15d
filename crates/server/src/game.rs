//! A match: a referee with its players and the time at which the present turn began.

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use damier_core::{Color, Game, Outcome, Position, Reason, Variant};
use damier_referee::Referee;
use damier_wire::{
    http::{Offer, Player, Role},
    view::turn_number,
};
use parking_lot::Mutex;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    config::GUEST_PATIENCE,
    error::{ApiError, Result},
};

/// A position is heavy with more legal moves than this, or with a longer capture. Play hardly ever
/// gets there, but a composed position can have thousands of moves, each with many routes.
const ORDINARY_MOVES: usize = 64;
const ORDINARY_CAPTURE: usize = 8;

/// Whether listing a position's moves may take long.
pub(crate) fn is_heavy(position: &Position) -> bool {
    let moves = position.legal_moves();
    moves.len() > ORDINARY_MOVES || moves.iter().any(|mv| mv.captures().len() > ORDINARY_CAPTURE)
}

/// Whether any position of a game is heavy.
pub(crate) fn has_heavy_position(game: &Game) -> bool {
    game.history().map(|(before, _)| before).chain([game.position()]).any(is_heavy)
}

/// What a game has done to a player's rating.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub(crate) struct RatingChange {
    pub(crate) before: i32,
    pub(crate) after: i32,
}

#[derive(Clone, Debug)]
pub(crate) struct Match {
    /// Its row in the database; 0 until it has one.
    pub(crate) number: i64,
    pub(crate) id: String,
    /// White's and Black's. An invitation has an empty one.
    pub(crate) seats: [Option<Player>; 2],
    /// The only one who may take an empty seat.
    pub(crate) invitee: Option<String>,
    /// By colour: whether the player has been challenged and has not accepted yet.
    pub(crate) awaited: [bool; 2],
    /// Who made it, unless the queue or a tournament did.
    pub(crate) creator: Option<Player>,
    pub(crate) referee: Referee,
    /// The plies that it began with, which its players did not make.
    pub(crate) preset_plies: usize,
    /// Whether any of its positions [is heavy](is_heavy).
    pub(crate) is_heavy: bool,
    pub(crate) rated: bool,
    /// White's and Black's, once a rated game has ended.
    pub(crate) ratings: Option<[RatingChange; 2]>,
    pub(crate) tournament: Option<String>,
    /// The least time before a built-in player's move, so that people can follow.
    pub(crate) pace: Duration,
    pub(crate) created: SystemTime,
    pub(crate) ended: Option<SystemTime>,
    /// Not stored: after a restart the turn begins anew, so no clock pays for the downtime.
    pub(crate) turn_began: Instant,
    /// Not stored either: an offer lapses with a restart.
    pub(crate) offer: Option<Offer>,
    /// Nor this: the id of the match between two people that it follows.
    pub(crate) rematch_of: Option<String>,
    /// The actions that are being judged, by side and arrival. All states of a match share them.
    pub(crate) arrivals: Arc<Mutex<Vec<(Color, Instant)>>>,
}

impl Match {
    pub(crate) fn new(referee: Referee, seats: [Option<Player>; 2]) -> Match {
        let preset_plies = referee.game().history().len();
        Match {
            number: 0,
            id: String::new(),
            seats,
            invitee: None,
            awaited: [false; 2],
            creator: None,
            preset_plies,
            referee,
            is_heavy: false,
            rated: false,
            ratings: None,
            tournament: None,
            pace: Duration::ZERO,
            created: SystemTime::now(),
            ended: None,
            turn_began: Instant::now(),
            offer: None,
            rematch_of: None,
            arrivals: Arc::default(),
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

    pub(crate) fn plies(&self) -> usize {
        self.referee.game().history().len()
    }

    pub(crate) fn sequence(&self) -> usize {
        turn_number(&self.referee)
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.seats.iter().all(Option::is_some)
    }

    /// Whether every seat has a player who has agreed to play. Only then is the match listed.
    pub(crate) fn is_accepted(&self) -> bool {
        self.has_begun() && !self.awaited.contains(&true)
    }

    /// Notes that a player has agreed to play.
    pub(crate) fn accept(&mut self, id: &str) {
        let seats = self.ids().map(|seat| seat == id);
        self.awaited = [0, 1].map(|side| self.awaited[side] && !seats[side]);
    }

    /// Whether a side has made a move of its own.
    pub(crate) fn has_moved(&self, color: Color) -> bool {
        let mut own_moves = self.referee.game().history().skip(self.preset_plies);
        own_moves.any(|(before, _)| before.turn() == color)
    }

    /// Whether the mover's time is running. A built-in player pays for its thinking when it has
    /// moved, and a challenged one for nothing until it accepts.
    pub(crate) fn is_timed(&self) -> bool {
        self.mover().is_some_and(|mover| mover.kind != Role::BuiltIn)
            && !self.awaited[self.turn() as usize]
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

    /// Whether it is a rated game that its player has asked for, and so cannot be walked out of.
    pub(crate) fn is_rated_challenge(&self) -> bool {
        self.rated && self.creator.is_some()
    }

    /// What a clock shows.
    pub(crate) fn clock(&self, color: Color, now: Instant) -> Option<Duration> {
        let runs = color == self.turn() && self.is_timed();
        let used =
            if runs { now.saturating_duration_since(self.turn_began) } else { Duration::ZERO };
        Some(self.referee.clock(color)?.saturating_sub(used))
    }

    /// When the game ends unless the mover acts, and why.
    pub(crate) fn deadline(&self, abandon_after: Duration) -> Option<(Instant, Reason)> {
        let timeout = match self.mover()?.kind {
            Role::BuiltIn => return None,
            Role::Agent => abandon_after,
            Role::Guest => abandon_after.max(GUEST_PATIENCE),
        };
        let (allowed, reason) = match self.referee.time_to_flag() {
            _ if !self.is_timed() => (timeout, Reason::Void),
            // Or a long clock would keep the games that are lost off the record.
            Some(left) if left > timeout && self.is_rated_challenge() => {
                (timeout, Reason::Abandoned)
            }
            Some(left) => (left, Reason::Time),
            None => (timeout, Reason::Abandoned),
        };
        Some((self.turn_began + allowed, reason))
    }

    /// The match as it has ended by `now`, if its deadline has passed and no action of the mover
    /// has arrived before it.
    pub(crate) fn timed_out(&self, now: Instant, abandon_after: Duration) -> Option<Match> {
        let (end, reason) = self.deadline(abandon_after).filter(|&(end, _)| now >= end)?;
        if self.arrivals.lock().iter().any(|&(side, time)| side == self.turn() && time < end) {
            return None;
        }
        let mut game = self.clone();
        match reason {
            Reason::Time => game.referee.charge(Duration::MAX),
            Reason::Void => return Some(self.voided()),
            _ => game.referee.forfeit(self.turn(), reason),
        }
        Some(game)
    }

    /// The match, ended so that it counts for nobody.
    pub(crate) fn voided(&self) -> Match {
        let mut game = Match { rated: false, ..self.clone() };
        game.referee.overrule(Outcome::draw(Reason::Void));
        game
    }
}
