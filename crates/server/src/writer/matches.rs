//! The life of a match: its beginning, its moves, its end.

use std::sync::Arc;

use damier_core::{Color, Outcome, Reason};
use damier_wire::http::{Player, Role};

use super::Writer;
use crate::{
    agents::token,
    bots,
    config::GUEST_PATIENCE,
    error::{ApiError, Result},
    game::Match,
    store::{self, matches},
    time::Moment,
};

/// The next state of a match, and the state that it was made from.
pub(crate) struct Update {
    seen: Arc<Match>,
    next: Match,
    new_moves: String,
}

impl Update {
    /// This finds the route of a new move, which is no work for the writer's thread.
    pub(crate) fn new(seen: Arc<Match>, next: Match) -> Update {
        let [before, after] = [&*seen, &next].map(Match::plies);
        let known = if after < before { 0 } else { before };
        Update { new_moves: matches::move_text(next.referee.game(), known), seen, next }
    }
}

impl Writer {
    /// The agent, guest or built-in player that a text names.
    pub(crate) fn player(&self, text: &str) -> Result<Player> {
        if Player::role_of(text) != Role::BuiltIn {
            return store::agents::get(self.db(), text);
        }
        let bot = bots::named(text)?;
        if bot.name != bot.id {
            store::agents::check_name_is_free(self.db(), &bot.name)?;
        }
        Ok(bot)
    }

    /// A player as it is now: the host may have renamed or removed it since its request came.
    pub(super) fn current(&self, player: &Player) -> Result<Player> {
        match player.kind {
            Role::BuiltIn => Ok(player.clone()),
            Role::Agent | Role::Guest => store::agents::get(self.db(), &player.id),
        }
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

    /// Stores a new match that these players have asked for, with the text of its moves.
    pub(super) fn create(
        &mut self,
        mut game: Match,
        moves: &str,
        askers: &[&Player],
    ) -> Result<Arc<Match>> {
        game.id = token::<8>()?;
        game.created = self.now().date;
        game.rated = game.rated && !self.has_ladder_player(&game)?;
        game.number = matches::add(self.db(), &game)?;
        matches::save_seats(self.db(), &game)?;
        askers.iter().try_for_each(|asker| matches::charge(self.db(), &game, &asker.id))?;
        self.save(game, moves)
    }

    pub(super) fn unfinished(&self, id: &str) -> Result<Arc<Match>> {
        self.live.get(id).filter(|game| !game.is_over()).cloned().ok_or_else(ApiError::no_match)
    }

    /// Stores an update; `None` if the match has changed since that was made.
    pub(crate) fn update(&mut self, update: Update) -> Result<Option<Arc<Match>>> {
        let Update { seen, next, new_moves } = update;
        if self.live.get(&seen.id).is_none_or(|live| !Arc::ptr_eq(live, &seen)) {
            return Ok(None);
        }
        if next.awaited != seen.awaited {
            matches::save_seats(self.db(), &next)?;
        }
        if next.plies() < seen.plies() {
            matches::clear_moves(self.db(), &next)?;
        } else if next.plies() == seen.plies() && !next.is_over() {
            // Only an offer has changed, and the turn goes on.
            let next = Arc::new(next);
            self.set(&next.id, Some(next.clone()));
            return Ok(Some(next));
        }
        self.save(next, &new_moves).map(Some)
    }

    /// Ends the games whose mover is out of time, and deletes old invitations.
    pub(super) fn end_the_overdue(&mut self, now: Moment) {
        let abandon_after = self.config.abandon_after;
        let timed_out = |game: &Arc<Match>| game.timed_out(now.instant, abandon_after);
        for game in self.live.values().filter_map(timed_out).collect::<Vec<_>>() {
            let _ = self.isolated(|writer| writer.save(game, ""));
        }
        let has_lapsed = |game: &&Arc<Match>| {
            !game.has_begun()
                && now.date.duration_since(game.created).is_ok_and(|age| age > GUEST_PATIENCE)
        };
        for game in self.live.values().filter(has_lapsed).cloned().collect::<Vec<_>>() {
            let _ = self.isolated(|writer| writer.delete(&game));
        }
    }

    pub(super) fn delete(&mut self, game: &Match) -> Result<()> {
        self.set(&game.id, None);
        matches::remove(self.db(), game)
    }

    /// Stores a match with the text of its new moves, and begins the next turn.
    pub(super) fn save(&mut self, mut game: Match, new_moves: &str) -> Result<Arc<Match>> {
        game.turn_began = self.now().instant;
        // Logged first, so that the player's clock is given back if the rest fails.
        self.set(&game.id, self.live.get(&game.id).cloned());
        matches::save_play(self.db(), &game, new_moves)?;
        if let Some(outcome) = game.referee.outcome() {
            self.conclude(&mut game, outcome)?;
        }
        let game = Arc::new(game);
        self.set(&game.id, Some(game.clone()));
        Ok(game)
    }

    fn conclude(&mut self, game: &mut Match, outcome: Outcome) -> Result<()> {
        game.ended = Some(self.now().date);
        let never_came = matches!(outcome.reason(), Reason::Time | Reason::Abandoned)
            && outcome.winner().is_some_and(|winner| !game.has_moved(!winner));
        game.rated &= !never_came || game.is_rated_challenge();
        game.rated = game.rated && !self.has_ladder_player(game)?;
        let half_points = |color: Color| match outcome.winner() {
            None if outcome.reason() == Reason::Void => None,
            None => Some(1),
            Some(winner) => Some(if winner == color { 2 } else { 0 }),
        };
        if let ([Some(white), Some(black)], Some(half_points)) =
            (&game.seats, half_points(Color::White).filter(|_| game.rated))
        {
            let players = [white, black];
            game.ratings = Some(store::ratings::enter(self.db(), game, players, half_points)?);
        }
        matches::save_end(self.db(), game, outcome)?;
        store::queue::forget_match(self.db(), &game.id)?;
        if let Some(tournament) = &game.tournament {
            self.record(tournament, &game.id, half_points(game.order()[0]))?;
        }
        Ok(())
    }
}
