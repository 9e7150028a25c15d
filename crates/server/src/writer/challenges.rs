//! Matches that a player makes: challenges, which name the others, and invitations with an empty
//! seat. Neither binds anybody who has not accepted.

use std::sync::Arc;

use damier_core::{Game, Position};
use damier_referee::Referee;
use damier_wire::http::{Player, Role};

use super::Writer;
use crate::{
    agents::must_be_rated,
    error::{ApiError, Result},
    game::Match,
    levels,
    store::matches,
};

/// Refuses a rated match unless it is between its creator and a level, from the usual start.
fn check_rated(game: &Match, creator: &Player) -> Result<()> {
    must_be_rated(creator)?;
    let ids = game.ids();
    let has_level = levels::of(game.variant()).any(|level| ids.contains(&level.agent_id.as_str()));
    if !has_level || !ids.contains(&creator.id.as_str()) {
        return Err(ApiError::invalid(
            "a rated match is between your own id and a level, such as engine:level=3",
        ));
    }
    if game.preset_plies > 0 || *game.referee.position() != Position::new(game.variant()) {
        return Err(ApiError::invalid("a rated match has the usual start: give no fen or moves"));
    }
    Ok(())
}

impl Writer {
    /// Stores a match that a player has made, with the text of the moves that it begins with.
    pub(crate) fn challenge(
        &mut self,
        game: Match,
        moves: &str,
        creator: &Player,
        limit: Option<u32>,
    ) -> Result<Arc<Match>> {
        if game.rated {
            check_rated(&game, creator)?;
            if self.has_ladder_player(&game)? {
                let details = "your rating in this variant is your ladder entry's: play unrated";
                return Err(ApiError::conflict("has_entry", details));
            }
        }
        let creator = &self.current(creator)?;
        self.check_room(creator, limit)?;
        let must_accept = |player: &Player| {
            player.kind != Role::BuiltIn
                && player.id != creator.id
                && !self.presence.takes_challenges(&player.id)
        };
        let awaited = game.seats.each_ref().map(|seat| seat.as_ref().is_some_and(must_accept));
        self.create(Match { awaited, creator: Some(creator.clone()), ..game }, moves, &[creator])
    }

    /// Offers the other person of a finished match a new one with the colours swapped, or accepts
    /// their offer. So there is never more than one.
    pub(crate) fn rematch(
        &mut self,
        old: &Match,
        person: &Player,
        limit: Option<u32>,
    ) -> Result<Arc<Match>> {
        let side = old.side_of(&person.id)?;
        let other =
            old.seat(!side).filter(|other| other.kind == Role::Guest && other.id != person.id);
        let Some(other) = other.filter(|_| old.is_over()) else {
            return Err(ApiError::invalid(
                "a rematch is offered to another person, after the game",
            ));
        };
        let is_sequel = |game: &&Arc<Match>| game.rematch_of.as_ref() == Some(&old.id);
        if let Some(offered) = self.live.values().find(is_sequel).cloned() {
            return self.accept(offered, person, limit);
        }
        let start = Game::from(*old.referee.game().start());
        let mut game =
            Match::new(Referee::new(start, old.referee.time_control(), None), [None, None]);
        game.seats[!side as usize] = Some(self.current(person)?);
        (game.invitee, game.rematch_of) = (Some(other.id.clone()), Some(old.id.clone()));
        game.is_heavy = old.is_heavy;
        self.challenge(game, "", person, limit)
    }

    /// Accepts a challenge, or takes the empty seat of an invitation. Asking twice changes nothing.
    pub(crate) fn accept(
        &mut self,
        seen: Arc<Match>,
        player: &Player,
        limit: Option<u32>,
    ) -> Result<Arc<Match>> {
        let found = if seen.is_over() { seen } else { self.unfinished(&seen.id)? };
        let mut game = Match::clone(&found);
        if game.side_of(&player.id).is_err() {
            self.seat(&mut game, player, limit)?;
        }
        game.accept(&player.id);
        if found.is_over() || (&game.seats, game.awaited) == (&found.seats, found.awaited) {
            return Ok(found);
        }
        let starts_the_turn = !found.has_begun() || (game.is_timed() && !found.is_timed());
        if starts_the_turn {
            game.turn_began = self.now().instant;
        }
        matches::save_seats(self.db(), &game)?;
        let game = Arc::new(game);
        self.set(&game.id, Some(game.clone()));
        Ok(game)
    }

    fn seat(&self, game: &mut Match, player: &Player, limit: Option<u32>) -> Result<()> {
        let empty = game.order().into_iter().find(|&color| game.seat(color).is_none());
        let color =
            empty.ok_or_else(|| ApiError::conflict("seat_taken", "this match has its players"))?;
        if game.invitee.as_ref().is_some_and(|invitee| *invitee != player.id) {
            return Err(ApiError::forbidden(
                "not_invited",
                "this invitation is for another player",
            ));
        }
        self.check_room(player, limit)?;
        game.seats[color as usize] = Some(self.current(player)?);
        matches::charge(self.db(), game, &player.id)
    }

    /// Deletes a match that not everybody has accepted, for one who made it or is asked to play.
    pub(crate) fn decline(&mut self, seen: &Match, player: &Player) -> Result<()> {
        let begun = || ApiError::conflict("already_begun", "this match has begun: resign instead");
        let game = self.unfinished(&seen.id).ok().filter(|game| !game.is_accepted());
        let game = game.ok_or_else(begun)?;
        let is_asked = game.invitee.as_ref() == Some(&player.id)
            || (0..2).any(|side| game.awaited[side] && game.ids()[side] == player.id);
        if !is_asked && !matches::is_asked_for_by(self.db(), &game, &player.id)? {
            return Err(ApiError::forbidden("not_a_player", "this is not your invitation"));
        }
        self.delete(&game)
    }
}
