//! Running round robins. An entrant plays one game of its tournament at a time.

use damier_core::{Color, Game, Reason};
use damier_referee::Referee;
use damier_runner::Schedule;

use super::Writer;
use crate::{
    agents::{Player, Role},
    config::{MAX_BUILT_IN_GAMES, MAX_BUILT_IN_GAMES_IN_ALL, MAX_ENTRANTS, MAX_TOURNAMENT_GAMES},
    error::{ApiError, Result},
    game::Match,
    store::tournaments::{self, Entrant, Stage, Tournament},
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

fn check_creator(tournament: &Tournament, caller: &Player) -> Result<()> {
    if tournament.creator != caller.id {
        return Err(ApiError::forbidden(
            "not_the_creator",
            "only the tournament's creator may do this",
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
        let bots = players.iter().filter(|player| player.kind == Role::BuiltIn).count();
        let built_in_games = Schedule::new(bots, new.games_per_pair.into()).games() as u32;
        self.check_load(&new.creator, built_in_games, limit)?;
        tournaments::add(self.db(), new, built_in_games)?;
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
        if entrants.iter().any(|entrant| entrant.player.id == player.id && !entrant.withdrawn) {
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
        entrants.push(Entrant { player: player.clone(), withdrawn: false });
        tournaments::set_entrants(self.db(), id, &entrants)?;
        if tournament.size == Some(count as u32) { self.launch(&tournament, count) } else { Ok(()) }
    }

    /// Starts a tournament for its creator. Asking twice is no error.
    pub(crate) fn start(&mut self, id: &str, caller: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        check_creator(&tournament, caller)?;
        match tournaments::entrants(self.db(), id)?.len() {
            _ if tournament.stage != Stage::Open => Ok(()),
            0 | 1 => Err(ApiError::bad("too_few_players", "a tournament needs two players")),
            count => self.launch(&tournament, count),
        }
    }

    /// Takes an entrant out, at its own wish or by the creator's order. Once the tournament runs,
    /// it forfeits its remaining games, and only a game that it walks out of itself stays rated.
    pub(crate) fn withdraw(&mut self, id: &str, entrant: &str, caller: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        let is_ordered = entrant != caller.id;
        if is_ordered {
            check_creator(&tournament, caller)?;
        }
        let mut entrants = tournaments::entrants(self.db(), id)?;
        let place = entrants.iter().position(|entered| entered.player.id == entrant);
        match (tournament.stage, place) {
            (Stage::Open, Some(place)) => _ = entrants.remove(place),
            (Stage::Running, Some(place)) => entrants[place].withdrawn = true,
            _ => return Ok(()),
        }
        tournaments::set_entrants(self.db(), id, &entrants)?;
        for mut game in self.running_games(id) {
            if let Ok(color) = game.side_of(entrant) {
                game.referee.forfeit(color, Reason::Abandoned);
                self.save(Match { rated: !is_ordered, ..game }, "")?;
            }
        }
        self.advance(id)
    }

    /// Ends a tournament for its creator. Its running games are void, and the finished ones stand.
    pub(crate) fn cancel(&mut self, id: &str, caller: &Player) -> Result<()> {
        let tournament = tournaments::get(self.db(), id)?;
        check_creator(&tournament, caller)?;
        if tournament.stage == Stage::Finished {
            return Err(ApiError::conflict("already_ended", "this tournament has ended"));
        }
        tournaments::set_stage(self.db(), id, Stage::Cancelled)?;
        self.running_games(id).iter().try_for_each(|game| self.save(game.voided(), "").map(drop))
    }

    /// Deletes a tournament that has never started, for its creator.
    pub(crate) fn delete_tournament(&mut self, id: &str, caller: &Player) -> Result<()> {
        check_creator(&tournaments::get(self.db(), id)?, caller)?;
        if !tournaments::fixtures(self.db(), id, true)?.is_empty() {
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

    fn launch(&mut self, tournament: &Tournament, entrants: usize) -> Result<()> {
        let schedule = Schedule::new(entrants, tournament.games_per_pair.into());
        tournaments::add_fixtures(self.db(), &tournament.id, &schedule)?;
        tournaments::set_stage(self.db(), &tournament.id, Stage::Running)?;
        self.advance(&tournament.id)
    }

    /// Begins each next game whose players are both free.
    pub(super) fn advance(&mut self, id: &str) -> Result<()> {
        let Tournament { variant, clock, stage, .. } = tournaments::get(self.db(), id)?;
        if stage != Stage::Running {
            return Ok(());
        }
        let entrants = tournaments::entrants(self.db(), id)?;
        let mut left = Vec::new();
        for fixture in tournaments::fixtures(self.db(), id, false)? {
            let half_points = match fixture.players.map(|place| entrants[place].withdrawn) {
                [true, true] => None,
                [true, false] => Some(0),
                [false, true] => Some(2),
                [false, false] => {
                    left.push(fixture);
                    continue;
                }
            };
            tournaments::forfeit(self.db(), id, fixture.number, half_points)?;
        }
        if left.is_empty() {
            return tournaments::set_stage(self.db(), id, Stage::Finished);
        }
        let mut busy = vec![false; entrants.len()];
        let running = left.iter().filter(|fixture| fixture.game.is_some());
        running.flat_map(|fixture| fixture.players).for_each(|place| busy[place] = true);
        for fixture in left {
            if fixture.players.iter().any(|&place| busy[place]) {
                continue;
            }
            fixture.players.iter().for_each(|&place| busy[place] = true);
            let mut seats = fixture.players.map(|place| Some(entrants[place].player.clone()));
            if variant.first_mover() == Color::Black {
                seats.reverse();
            }
            let game = Match::new(Referee::new(Game::new(variant), clock, None), seats);
            let game =
                self.create(Match { rated: true, tournament: Some(id.into()), ..game }, "", &[])?;
            tournaments::set_match(self.db(), id, fixture.number, &game.id)?;
        }
        Ok(())
    }
}
