//! What only the host may do to players and games.

use std::sync::Arc;

use damier_core::{Color, Reason};
use damier_wire::http::{Credentials, Player, Role};

use super::Writer;
use crate::{
    agents::{HOST_ID, HOST_NAME, hash, new_key},
    error::{ApiError, Result},
    game::Match,
    names,
    store::{agents, matches, ratings, tournaments},
};

fn not_begun() -> ApiError {
    ApiError::conflict("not_begun", "this match still waits for a player")
}

impl Writer {
    /// Makes the host's key, unless there is one that is not to be replaced.
    pub(crate) fn make_host_key(&mut self, replace: bool) -> Result<Option<String>> {
        if agents::key_of(self.db(), HOST_ID)?.is_some() {
            return replace.then(|| self.replace_key(HOST_ID)).transpose();
        }
        let key = new_key()?;
        agents::add(self.db(), &Player::new(HOST_ID.into(), HOST_NAME.into()), None, &hash(&key))?;
        Ok(Some(key))
    }

    /// It comes before the commit, so that the key is dead even if the host's request is dropped.
    fn revoke_key(&self, id: &str) -> Result<()> {
        agents::key_of(self.db(), id)?.into_iter().for_each(|key| self.presence.revoke(key));
        Ok(())
    }

    fn replace_key(&self, id: &str) -> Result<String> {
        let key = new_key()?;
        self.revoke_key(id)?;
        agents::set_key(self.db(), id, &hash(&key))?;
        Ok(key)
    }

    /// An agent or a guest, but not the host.
    fn managed(&self, id: &str) -> Result<Player> {
        if id == HOST_ID {
            let details = "the host stays as it is; `damier serve --new-host-key` replaces its key";
            return Err(ApiError::bad("is_the_host", details));
        }
        agents::get(self.db(), id)
    }

    pub(crate) fn reset_key(&mut self, id: &str) -> Result<Credentials> {
        let Player { id, name, .. } = self.managed(id)?;
        Ok(Credentials { api_key: self.replace_key(&id)?, id, name })
    }

    pub(crate) fn rename(&mut self, id: &str, name: &str) -> Result<Player> {
        self.managed(id)?;
        let player = Player::new(id.into(), names::checked_player(name)?);
        agents::rename(self.db(), &player)?;
        for mut game in self.matches_concerning(id) {
            let players = game.seats.iter_mut().chain([&mut game.creator]).flatten();
            players.filter(|named| named.id == id).for_each(|named| named.clone_from(&player));
            matches::save_seats(self.db(), &game)?;
            self.set(&game.id.clone(), Some(Arc::new(game)));
        }
        if player.kind == Role::Agent {
            self.drivers.clear();
        }
        self.presence.rename(&player);
        Ok(player)
    }

    /// The live matches that a player sits in, is invited to or has made.
    fn matches_concerning(&self, id: &str) -> Vec<Match> {
        let concerns = |game: &&Arc<Match>| {
            game.ids().contains(&id)
                || game.invitee.as_deref() == Some(id)
                || game.creator.as_ref().is_some_and(|creator| creator.id == id)
        };
        self.live.values().filter(concerns).map(|game| Match::clone(game)).collect()
    }

    /// Removes a player. Its finished games stay.
    pub(crate) fn remove_player(&mut self, id: &str) -> Result<()> {
        self.managed(id)?;
        // First, or the end of one game would begin its next.
        let entered = tournaments::entered_by(self.db(), id)?;
        for tournament in &entered {
            self.take_out(&tournaments::get(self.db(), tournament)?, id)?;
        }
        for game in self.matches_concerning(id).into_iter().filter(|game| !game.is_over()) {
            if !game.is_accepted() {
                self.delete(&game)?;
            } else if game.ids().contains(&id) {
                self.save(game.voided(), "")?;
            }
        }
        entered.iter().try_for_each(|tournament| self.advance(tournament))?;
        self.revoke_key(id)?;
        agents::remove(self.db(), id)
    }

    /// Ends a running game as a loss for one side, unrated.
    pub(crate) fn forfeit(&mut self, id: &str, loser: Color) -> Result<()> {
        let Ok(game) = self.unfinished(id) else {
            matches::get(self.db(), id)?;
            return Err(ApiError::conflict(
                "already_ended",
                "this game has ended: void it instead",
            ));
        };
        if !game.is_accepted() {
            return Err(not_begun());
        }
        let mut game = Match { rated: false, ..Match::clone(&game) };
        game.referee.forfeit(loser, Reason::Abandoned);
        self.save(game, "").map(drop)
    }

    /// Makes a game count for nobody, whether it runs or has ended. Asking twice is no error.
    pub(crate) fn void(&mut self, id: &str) -> Result<()> {
        if let Ok(game) = self.unfinished(id) {
            return if game.has_begun() {
                self.save(game.voided(), "").map(drop)
            } else {
                Err(not_begun())
            };
        }
        let game = matches::get(self.db(), id)?;
        if game.heading.outcome.is_some_and(|outcome| outcome.reason() == Reason::Void) {
            return Ok(());
        }
        if game.heading.rated {
            ratings::take_back(self.db(), &game)?;
        }
        if let Some(tournament) = &game.heading.tournament {
            tournaments::void_result(self.db(), id)?;
            self.drivers.remove(tournament);
        }
        matches::void(self.db(), &game.heading)
    }
}
