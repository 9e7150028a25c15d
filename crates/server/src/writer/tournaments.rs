//! The life of a tournament: who enters and leaves, its start and its end.

use damier_core::{Color, Reason};
use damier_referee::tournament::Format;
use damier_wire::http::{Player, Role, Stage};

use super::Writer;
use crate::{
    agents::HOST_ID,
    config::{MAX_BUILT_IN_GAMES, MAX_BUILT_IN_GAMES_IN_ALL, MAX_ENTRANTS, MAX_TOURNAMENT_GAMES},
    error::{ApiError, Result},
    game::Match,
    store::tournaments::{self, Opening},
    tournament::{Entrant, Tournament},
};

/// Refuses a tournament that would be too large with this many entrants.
fn check_size(tournament: &Tournament, entrants: usize) -> Result<()> {
    if entrants > MAX_ENTRANTS || tournament.games_among(entrants)? > MAX_TOURNAMENT_GAMES {
        let details = format!(
            "a tournament has up to {MAX_ENTRANTS} players and {MAX_TOURNAMENT_GAMES} games"
        );
        return Err(ApiError::bad("tournament_too_large", details));
    }
    Ok(())
}

fn check_creator(tournament: &Tournament, caller: &Player) -> Result<()> {
    if tournament.creator != caller.id && caller.id != HOST_ID {
        return Err(ApiError::forbidden(
            "not_the_creator",
            "only the tournament's creator or the host may do this",
        ));
    }
    Ok(())
}

impl Writer {
    /// Stores a new tournament with its first entrants.
    pub(crate) fn found(
        &mut self,
        new: &Tournament,
        players: &[Player],
        openings: &[Opening],
        limit: Option<u32>,
    ) -> Result<()> {
        check_size(new, players.len().max(new.size.unwrap_or(0) as usize))?;
        if (1..players.len()).any(|n| players[..n].iter().any(|seen| seen.id == players[n].id)) {
            return Err(ApiError::invalid("a player is listed twice"));
        }
        let bots = players.iter().filter(|player| player.kind == Role::BuiltIn).count();
        let built_in_games = new.games_among(bots)? as u32;
        self.check_load(&new.creator, built_in_games, limit)?;
        tournaments::add(self.db(), new, built_in_games)?;
        tournaments::add_openings(self.db(), &new.id, openings)?;
        players.iter().try_for_each(|player| self.enter(&new.id, player))
    }

    /// Refuses a new tournament that is too much for its creator or for the server.
    fn check_load(&self, creator: &str, built_in_games: u32, limit: Option<u32>) -> Result<()> {
        let load = tournaments::load(self.db(), creator)?;
        let details = if built_in_games > MAX_BUILT_IN_GAMES {
            let details = format!(
                "a tournament has up to {MAX_BUILT_IN_GAMES} games between built-in players"
            );
            return Err(ApiError::bad("tournament_too_large", details));
        } else if let Some(limit) = limit.filter(|&limit| load.own_tournaments >= limit) {
            format!("you may have {limit} unfinished tournaments: cancel one")
        } else if built_in_games == 0 {
            return Ok(());
        } else if load.own_built_in_games + built_in_games > MAX_BUILT_IN_GAMES {
            format!(
                "your unfinished tournaments may hold {MAX_BUILT_IN_GAMES} games between built-in players: cancel one"
            )
        } else if load.built_in_games + built_in_games > MAX_BUILT_IN_GAMES_IN_ALL {
            format!(
                "the built-in players have {} games among themselves to play: try later",
                load.built_in_games
            )
        } else {
            return Ok(());
        };
        Err(ApiError::too_many("too_many_games", details))
    }

    /// Enters a player, and starts the tournament if that fills it. Asking twice is no error.
    pub(crate) fn enter(&mut self, id: &str, player: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        let mut entrants = tournaments::entrants(self.db(), id)?;
        if entrants
            .iter()
            .any(|entrant| entrant.player.id == player.id && entrant.left_in.is_none())
        {
            return Ok(());
        }
        if tournament.stage != Stage::Open {
            return Err(ApiError::conflict(
                "already_begun",
                "this tournament takes no more players",
            ));
        }
        let count = entrants.len() + 1;
        check_size(&tournament, count)?;
        entrants.push(Entrant { player: self.current(player)?, left_in: None });
        tournaments::set_entrants(self.db(), id, &entrants)?;
        if tournament.size == Some(count as u32) { self.launch(tournament, count) } else { Ok(()) }
    }

    /// Starts a tournament for its creator. Asking twice is no error.
    pub(crate) fn start(&mut self, id: &str, caller: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        check_creator(&tournament, caller)?;
        let entrants = tournaments::entrants(self.db(), id)?.len();
        if tournament.stage == Stage::Open { self.launch(tournament, entrants) } else { Ok(()) }
    }

    /// Takes an entrant out, at its own wish or by the creator's order. Once the tournament runs,
    /// it forfeits its remaining games, and only a game that it walks out of itself stays rated.
    pub(crate) fn withdraw(&mut self, id: &str, entrant: &str, caller: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        let is_ordered = entrant != caller.id;
        if is_ordered {
            check_creator(&tournament, caller)?;
        }
        self.take_out(&tournament, entrant)?;
        for mut game in self.running_games(id) {
            if let Ok(color) = game.side_of(entrant) {
                game.referee.forfeit(color, Reason::Abandoned);
                self.save(Match { rated: game.rated && !is_ordered, ..game }, "")?;
            }
        }
        self.advance(id)
    }

    /// Ends one of a tournament's running games as a loss for one side, unrated, for its creator.
    pub(crate) fn forfeit_in(
        &mut self,
        id: &str,
        game: &str,
        loser: Color,
        caller: &Player,
    ) -> Result<()> {
        check_creator(&tournaments::get(self.db(), id)?, caller)?;
        if !self.running_games(id).iter().any(|own| own.id == game) {
            return Err(ApiError::conflict(
                "already_ended",
                "this is no running game of the tournament",
            ));
        }
        self.forfeit(game, loser)
    }

    /// Has an entrant paired no more. Its running game is left to the caller.
    pub(super) fn take_out(&mut self, tournament: &Tournament, entrant: &str) -> Result<()> {
        let id = &tournament.id;
        let mut entrants = tournaments::entrants(self.db(), id)?;
        let place = entrants.iter().position(|entered| entered.player.id == entrant);
        match (tournament.stage, place) {
            (Stage::Open, Some(place)) => _ = entrants.remove(place),
            (Stage::Running, Some(place)) if entrants[place].left_in.is_none() => {
                entrants[place].left_in = Some(tournament.paired_rounds);
                self.note_withdrawal(id, place);
            }
            _ => return Ok(()),
        }
        tournaments::set_entrants(self.db(), id, &entrants)
    }

    /// Ends a tournament for its creator. The finished games stand, and the running ones are void;
    /// but its own against a built-in player is lost, or it could call off each game that goes badly.
    pub(crate) fn cancel(&mut self, id: &str, caller: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        check_creator(&tournament, caller)?;
        if tournament.stage == Stage::Finished {
            return Err(ApiError::conflict("already_ended", "this tournament has ended"));
        }
        tournaments::save(self.db(), &Tournament { stage: Stage::Cancelled, ..tournament })?;
        self.drivers.remove(id);
        for mut game in self.running_games(id) {
            let has_bot = game.seats.iter().flatten().any(|player| player.kind == Role::BuiltIn);
            match game.side_of(&caller.id) {
                Ok(color) if has_bot && game.rated && game.has_moved(color) => {
                    game.referee.forfeit(color, Reason::Abandoned)
                }
                _ => game = game.voided(),
            }
            self.save(game, "")?;
        }
        Ok(())
    }

    /// Deletes a tournament that has never started, for its creator.
    pub(crate) fn delete_tournament(&mut self, id: &str, caller: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        check_creator(&tournament, caller)?;
        if tournament.paired_rounds > 0 {
            let details = "this tournament has games, which stay on record: cancel it instead";
            return Err(ApiError::conflict("already_begun", details));
        }
        tournaments::remove(self.db(), id)
    }

    fn running_games(&self, id: &str) -> Vec<Match> {
        let running = self.live.values().filter(|game| !game.is_over());
        let own = running.filter(|game| game.tournament.as_deref() == Some(id));
        own.map(|game| Match::clone(game)).collect()
    }

    fn launch(&mut self, tournament: Tournament, entrants: usize) -> Result<()> {
        let rounds = tournament.rounds_with(entrants)?;
        let rounds = (tournament.format == Format::Swiss).then_some(rounds);
        let running = Tournament { stage: Stage::Running, rounds, ..tournament };
        tournaments::save(self.db(), &running)?;
        self.advance(&running.id)
    }
}
