//! The life of a match: its beginning, its moves, its end.

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use axum::http::StatusCode;
use damier_arena::{
    Action,
    protocol::action::{self, ActionMessage},
};
use damier_core::{Color, Outcome, Reason};

use super::Desk;
use crate::{
    agents::{Player, Role, token},
    bots,
    config::GUEST_PATIENCE,
    error::{ApiError, Result},
    game::Match,
    store::{self, matches},
};

/// An action as it came in, which may be wrong in any way.
pub(crate) struct Attempt {
    /// The sequence that it answers and the action, or why they cannot be read.
    pub(crate) said: std::result::Result<(usize, ActionMessage), String>,
    /// The clock stops here, however long the disk takes.
    pub(crate) received: Instant,
}

impl Desk {
    /// The agent, guest or built-in player that a text names.
    pub(crate) fn player(&self, text: &str) -> Result<Player> {
        if Player::role_of(text) == Role::BuiltIn {
            return bots::named(text);
        }
        store::agents::with_id(self.db(), text)?
            .ok_or_else(|| ApiError::missing("agent_not_found", "there is no agent with this id"))
    }

    /// Refuses an agent that has as many unfinished games as it may ask for.
    pub(crate) fn check_room(&self, agent: &Player, limit: Option<u32>) -> Result<()> {
        match limit {
            Some(limit) if matches::count_asked_for(self.db(), &agent.id)? >= limit => {
                let details =
                    format!("you may have {limit} unfinished games: finish or resign one");
                Err(ApiError::too_many("too_many_games", details))
            }
            _ => Ok(()),
        }
    }

    /// Stores a new match that these players have asked for.
    pub(crate) fn create(&mut self, mut game: Match, askers: &[&Player]) -> Result<Arc<Match>> {
        game.id = token::<8>()?;
        game.number = matches::add(self.db(), &game)?;
        game.turn_began = Instant::now();
        matches::save_seats(self.db(), &game)?;
        askers.iter().try_for_each(|asker| matches::charge(self.db(), &game, &asker.id))?;
        self.save(game, 0)
    }

    pub(super) fn find(&self, id: &str) -> Result<Arc<Match>> {
        self.live.get(id).cloned().map_or_else(|| matches::get(self.db(), id).map(Arc::new), Ok)
    }

    /// Seats a player in an invitation. Asking twice takes no second seat.
    pub(crate) fn accept(
        &mut self,
        id: &str,
        player: &Player,
        limit: Option<u32>,
    ) -> Result<Arc<Match>> {
        let found = self.find(id)?;
        if found.side_of(&player.id).is_ok() {
            return Ok(found);
        }
        let empty = found.order().into_iter().find(|&color| found.seat(color).is_none());
        let color =
            empty.ok_or_else(|| ApiError::conflict("seat_taken", "this match has its players"))?;
        if found.invitee.as_ref().is_some_and(|invitee| *invitee != player.id) {
            return Err(ApiError::forbidden(
                "not_invited",
                "this invitation is for another player",
            ));
        }
        self.check_room(player, limit)?;
        let mut game = Match { turn_began: Instant::now(), ..Match::clone(&found) };
        game.seats[color as usize] = Some(player.clone());
        matches::save_seats(self.db(), &game)?;
        matches::charge(self.db(), &game, &player.id)?;
        let game = Arc::new(game);
        self.set(id, Some(game.clone()));
        Ok(game)
    }

    /// Deletes an invitation, for one who made it, accepted it or is invited.
    pub(crate) fn cancel(&mut self, id: &str, player: &Player) -> Result<()> {
        let game = self.find(id)?;
        if game.has_begun() {
            return Err(ApiError::conflict(
                "already_begun",
                "this match has begun: resign instead",
            ));
        }
        let is_invited = game.invitee.as_ref() == Some(&player.id);
        if !is_invited && !matches::is_asked_for_by(self.db(), &game, &player.id)? {
            return Err(ApiError::forbidden("not_a_player", "this is not your invitation"));
        }
        self.set(id, None);
        matches::remove(self.db(), &game)
    }

    /// Applies an agent's action, and gives the match after it.
    pub(crate) fn act(&mut self, id: &str, agent: &Player, attempt: Attempt) -> Result<Arc<Match>> {
        let found = self.find(id)?;
        let color = found.side_of(&agent.id)?;
        let found = self.end_if_overdue(found, attempt.received)?;
        let (position, current) = (found.referee.position(), found.sequence());
        if let Some(outcome) = found.referee.outcome() {
            return Err(ApiError::bad("game_already_over", outcome));
        }
        let invalid = |details| ApiError::bad("invalid_action", details);
        let (sequence, message) =
            attempt.said.map_err(|why| invalid(action::unreadable(position, why)))?;
        if sequence != current {
            let details = format!("the match is at sequence {current}: fetch its state");
            let stale = ApiError::new(StatusCode::CONFLICT, "stale_sequence", details);
            return Err(ApiError { current_sequence: Some(current), ..stale });
        }
        if !found.has_begun() {
            return Err(ApiError::bad("not_your_turn", "the match waits for its other player"));
        }
        if color != found.turn() && !matches!(message, ActionMessage::Resign) {
            return Err(ApiError::bad("not_your_turn", "your opponent is to move"));
        }
        let action = message.resolve(position).map_err(invalid)?;
        let is_timed = found.mover().is_some_and(|mover| mover.kind != Role::BuiltIn);
        let took = attempt.received.saturating_duration_since(found.turn_began);
        self.apply(&found, color, action, if is_timed { took } else { Duration::ZERO })
    }

    /// Applies what a built-in player chose when the match stood as in `seen`.
    pub(crate) fn act_for_bot(
        &mut self,
        seen: &Match,
        action: Action,
        took: Duration,
    ) -> Result<()> {
        let found = self.find(&seen.id)?;
        if found.sequence() == seen.sequence() && !found.is_over() {
            self.apply(&found, found.turn(), action, took)?;
        }
        Ok(())
    }

    fn apply(
        &mut self,
        found: &Match,
        color: Color,
        action: Action,
        took: Duration,
    ) -> Result<Arc<Match>> {
        let mut game = Match { turn_began: Instant::now(), ..found.clone() };
        game.referee.charge(took);
        if !game.is_over() {
            game.referee.act(color, action).map_err(|why| ApiError::bad("invalid_action", why))?;
        }
        self.save(game, found.referee.game().history().len())
    }

    fn end_if_overdue(&mut self, found: Arc<Match>, now: Instant) -> Result<Arc<Match>> {
        let deadline = found.deadline(self.config.abandon_after);
        let Some((_, reason)) = deadline.filter(|&(end, _)| now >= end) else { return Ok(found) };
        let mut game = Match::clone(&found);
        match reason {
            Reason::Time => game.referee.charge(Duration::MAX),
            _ => game.referee.forfeit(found.turn(), reason),
        }
        self.save(game, found.referee.game().history().len())
    }

    /// Ends the games whose mover is out of time, and deletes old invitations.
    pub(super) fn end_the_overdue(&mut self, now: Instant) -> Result<()> {
        let is_due = |game: &&Arc<Match>| match game.deadline(self.config.abandon_after) {
            Some((end, _)) => now >= end,
            None => {
                !game.has_begun() && game.created.elapsed().is_ok_and(|age| age > GUEST_PATIENCE)
            }
        };
        for game in self.live.values().filter(is_due).cloned().collect::<Vec<_>>() {
            if game.has_begun() {
                self.end_if_overdue(game, now)?;
            } else {
                self.set(&game.id, None);
                matches::remove(self.db(), &game)?;
            }
        }
        Ok(())
    }

    /// Stores a match of which `stored` plies are on disk.
    fn save(&mut self, mut game: Match, stored: usize) -> Result<Arc<Match>> {
        game.ended = game.is_over().then(SystemTime::now);
        let game = Arc::new(game);
        self.set(&game.id, Some(game.clone()));
        matches::save_play(self.db(), &game, stored)?;
        if let Some(outcome) = game.referee.outcome() {
            self.conclude(&game, outcome)?;
        }
        Ok(game)
    }

    fn conclude(&mut self, game: &Match, outcome: Outcome) -> Result<()> {
        matches::save_end(self.db(), game, outcome)?;
        let order = game.order();
        let half_points =
            outcome.winner().map_or(1, |winner| if winner == order[0] { 2 } else { 0 });
        if let (true, [Some(first), Some(second)]) =
            (game.rated, order.map(|color| game.seat(color)))
        {
            store::ratings::enter(self.db(), game.variant(), [first, second], half_points)?;
            store::queue::forget_match(self.db(), &game.id)?;
        }
        if let Some(tournament) = &game.tournament {
            store::tournaments::set_result(self.db(), &game.id, half_points)?;
            self.advance(tournament)?;
        }
        Ok(())
    }
}
