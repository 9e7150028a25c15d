//! Running round robins. An entrant plays one game of its tournament at a time.

use damier_arena::{Referee, tournament::Schedule};
use damier_core::{Color, Game};

use super::Desk;
use crate::{
    agents::Player,
    config::{MAX_ENTRANTS, MAX_TOURNAMENT_GAMES},
    error::{ApiError, Result},
    game::Match,
    store::tournaments::{self, Stage, Tournament},
};

/// Refuses a tournament that would be too large with this many entrants.
fn check_size(tournament: &Tournament, entrants: usize) -> Result<()> {
    let games = || Schedule::new(entrants, tournament.games_per_pair.into()).games();
    if entrants > MAX_ENTRANTS || games() > MAX_TOURNAMENT_GAMES {
        let details = format!(
            "a tournament has up to {MAX_ENTRANTS} players and {MAX_TOURNAMENT_GAMES} games"
        );
        return Err(ApiError::bad("tournament_too_large", details));
    }
    Ok(())
}

impl Desk {
    /// Stores a new tournament with its first entrants.
    pub(crate) fn found(
        &mut self,
        new: &Tournament,
        players: &[Player],
        limit: Option<u32>,
    ) -> Result<()> {
        check_size(new, players.len().max(new.size.unwrap_or(0) as usize))?;
        if new.size.is_some_and(|size| (size as usize) < players.len().max(2)) {
            return Err(ApiError::invalid(
                "size is 2 or more, and no less than the players listed",
            ));
        }
        if (1..players.len()).any(|n| players[..n].iter().any(|seen| seen.id == players[n].id)) {
            return Err(ApiError::invalid("a player is listed twice"));
        }
        if let Some(limit) = limit
            && tournaments::count_running(self.db(), &new.creator)? >= limit
        {
            let details = format!("you may have {limit} unfinished tournaments");
            return Err(ApiError::too_many("too_many_games", details));
        }
        tournaments::add(self.db(), new)?;
        players.iter().try_for_each(|player| self.enter(&new.id, player))
    }

    /// Enters a player, and starts the tournament if that fills it. Asking twice is no error.
    pub(crate) fn enter(&mut self, id: &str, player: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        let entrants = tournaments::entrants(self.db(), id)?;
        if entrants.iter().any(|entrant| entrant.id == player.id) {
            return Ok(());
        }
        if tournament.stage != Stage::Open {
            return Err(ApiError::conflict("already_begun", "this tournament has begun"));
        }
        let count = entrants.len() + 1;
        check_size(&tournament, count)?;
        tournaments::add_entrant(self.db(), id, entrants.len(), player)?;
        if tournament.size == Some(count as u32) { self.launch(&tournament, count) } else { Ok(()) }
    }

    /// Starts a tournament for its creator. Asking twice is no error.
    pub(crate) fn start(&mut self, id: &str, caller: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        if tournament.creator != caller.id {
            return Err(ApiError::forbidden(
                "not_the_creator",
                "only its creator starts a tournament",
            ));
        }
        match tournaments::entrants(self.db(), id)?.len() {
            _ if tournament.stage != Stage::Open => Ok(()),
            0 | 1 => Err(ApiError::bad("too_few_players", "a tournament needs two players")),
            count => self.launch(&tournament, count),
        }
    }

    fn launch(&mut self, tournament: &Tournament, entrants: usize) -> Result<()> {
        let schedule = Schedule::new(entrants, tournament.games_per_pair.into());
        tournaments::add_fixtures(self.db(), &tournament.id, &schedule)?;
        tournaments::set_stage(self.db(), &tournament.id, Stage::Running)?;
        self.advance(&tournament.id)
    }

    /// Begins each next game whose players are both free.
    pub(super) fn advance(&mut self, id: &str) -> Result<()> {
        let left = tournaments::fixtures(self.db(), id, false)?;
        if left.is_empty() {
            return tournaments::set_stage(self.db(), id, Stage::Finished);
        }
        let Tournament { variant, clock, .. } = tournaments::get(self.db(), id)?;
        let entrants = tournaments::entrants(self.db(), id)?;
        let mut busy = vec![false; entrants.len()];
        let running = left.iter().filter(|fixture| fixture.game.is_some());
        running.flat_map(|fixture| fixture.players).for_each(|place| busy[place] = true);
        for fixture in left {
            if fixture.players.iter().any(|&place| busy[place]) {
                continue;
            }
            fixture.players.iter().for_each(|&place| busy[place] = true);
            let mut seats = fixture.players.map(|place| Some(entrants[place].clone()));
            if variant.first_mover() == Color::Black {
                seats.reverse();
            }
            let game = Match::new(Referee::new(Game::new(variant), clock, None), seats);
            let game =
                self.create(Match { rated: true, tournament: Some(id.into()), ..game }, &[])?;
            tournaments::set_match(self.db(), id, fixture.number, &game.id)?;
        }
        Ok(())
    }
}
