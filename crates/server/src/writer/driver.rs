//! Drives the model of a running tournament: begins its games, and tells it their results. An
//! entrant plays one game of its tournament at a time.

use damier_referee::{
    GameJob, Referee,
    tournament::{Played, Tournament as Model},
};
use damier_wire::http::{Player, Stage};

use super::Writer;
use crate::{
    error::{ApiError, Result},
    game::Match,
    store::{matches, tournaments},
    tournament::{self, Entry, Tournament},
};

/// A running tournament. It follows from what is stored, and is made anew when it is missing.
pub(super) struct Driver {
    tournament: Tournament,
    model: Model,
    players: Vec<Player>,
    /// By place: whether the entrant is in a game.
    busy: Vec<bool>,
}

impl Writer {
    /// Takes a tournament's driver out, if it is running. One that is not put back is made anew.
    fn take_driver(&mut self, id: &str) -> Result<Option<Driver>> {
        if let Some(driver) = self.drivers.remove(id) {
            return Ok(Some(driver));
        }
        if tournaments::get(self.db(), id)?.stage != Stage::Running {
            return Ok(None);
        }
        let stored = tournaments::get_whole(self.db(), id)?;
        let model = stored.replay(tournaments::openings(self.db(), &stored.tournament)?)?;
        let mut busy = vec![false; stored.entrants.len()];
        let running = stored.entries.iter().filter(|entry| !entry.done);
        running.flat_map(|entry| entry.fixture.players).for_each(|place| busy[place] = true);
        let players = stored.entrants.into_iter().map(|entrant| entrant.player).collect();
        Ok(Some(Driver { tournament: stored.tournament, model, players, busy }))
    }

    /// Enters the first mover's half points in a tournament's match, or that it is void.
    pub(super) fn record(&mut self, id: &str, game: &str, half_points: Option<u8>) -> Result<()> {
        let fixture = tournaments::set_result(self.db(), game, half_points)?;
        let Some(mut driver) = self.take_driver(id)? else { return Ok(()) };
        let number = driver.model.results().schedule().id(&fixture);
        let number = number.ok_or_else(ApiError::internal)?;
        driver.model.record_summary(number, tournament::summary(number, half_points));
        fixture.players.iter().for_each(|&place| driver.busy[place] = false);
        self.drive(driver)
    }

    /// Tells the model that an entrant has left.
    pub(super) fn note_withdrawal(&mut self, id: &str, place: usize) {
        if let Some(driver) = self.drivers.get_mut(id) {
            driver.model.withdraw(place);
        }
    }

    /// Begins each next game whose players are both free.
    pub(super) fn advance(&mut self, id: &str) -> Result<()> {
        self.take_driver(id)?.map_or(Ok(()), |driver| self.drive(driver))
    }

    fn drive(&mut self, mut driver: Driver) -> Result<()> {
        let ended = driver.model.results().ended();
        while let Some(job) =
            driver.model.next_where(|players| players.iter().all(|&place| !driver.busy[place]))
        {
            job.fixture.players.iter().for_each(|&place| driver.busy[place] = true);
            self.begin(&driver, job)?;
        }
        if driver.model.results().ended() > ended {
            self.store_forfeits(&driver)?;
        }
        let paired_rounds = tournament::paired_rounds(&driver.model);
        let stage = if driver.model.is_over() { Stage::Finished } else { Stage::Running };
        if paired_rounds != driver.tournament.paired_rounds || stage != driver.tournament.stage {
            driver.tournament = Tournament { paired_rounds, stage, ..driver.tournament };
            tournaments::save(self.db(), &driver.tournament)?;
        }
        if stage == Stage::Running {
            self.drivers.insert(driver.tournament.id.clone(), driver);
        }
        Ok(())
    }

    fn begin(&mut self, driver: &Driver, job: GameJob) -> Result<()> {
        let Tournament { id, rated, .. } = &driver.tournament;
        let places = job.fixture.by_color(job.opening.start().turn());
        let seats = places.map(|place| Some(driver.players[place].clone()));
        let moves = matches::move_text(&job.opening, 0);
        let game = Match::new(Referee::new(job.opening, job.clock, job.max_plies), seats);
        let game = Match { rated: *rated, tournament: Some(id.clone()), ..game };
        let match_id = Some(self.create(game, &moves, &[])?.id.clone());
        let entry = Entry {
            fixture: job.fixture,
            match_id,
            half_points: None,
            done: false,
            voided_in: None,
        };
        tournaments::add_entry(self.db(), id, job.id, &entry)
    }

    /// They are stored because one stands even if its winner leaves later.
    fn store_forfeits(&self, driver: &Driver) -> Result<()> {
        let results = driver.model.results();
        let has_left =
            |game: &Played| game.fixture.players.iter().any(|&place| results.is_withdrawn(place));
        results.games().filter(has_left).try_for_each(|Played { id, fixture, result }| {
            let half_points = result.half_points().map(|[first, _]| first);
            let entry = Entry { fixture, match_id: None, half_points, done: true, voided_in: None };
            tournaments::add_entry(self.db(), &driver.tournament.id, id, &entry)
        })
    }
}
