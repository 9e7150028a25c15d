//! A tournament as anybody may see it.

use std::collections::HashMap;

use damier_referee::tournament::{Schedule, Standing};
use damier_wire::http::{self, Bye, Pairing, TournamentSummary};

use super::{Stored, Tournament};
use crate::{
    error::Result,
    messages::{clock_text, timestamp},
};

pub(crate) fn summary(tournament: Tournament) -> TournamentSummary {
    TournamentSummary {
        tournament_id: tournament.id,
        name: tournament.name,
        game_id: tournament.variant.name().into(),
        status: tournament.stage,
        creator: tournament.creator,
        format: tournament.format.name().into(),
        rounds: tournament.rounds,
        openings: tournament.openings,
        rated: tournament.rated,
        clock: clock_text(tournament.clock),
        games_per_pair: tournament.games_per_pair,
        size: tournament.size,
        created_at: timestamp(tournament.created),
    }
}

impl Stored {
    /// With its standings and games.
    pub(crate) fn report(self) -> Result<http::Tournament> {
        let mut schedule = Schedule::default();
        let unplayed = |player| Standing { player, place: 1, ..Standing::default() };
        let mut standings: Vec<_> = (0..self.entrants.len()).map(unplayed).collect();
        if self.tournament.paired_rounds > 0 {
            let model = self.replay(Vec::new())?;
            schedule = model.results().schedule().clone();
            standings = model.standings();
        }
        Ok(http::Tournament {
            tie_breaks: self.tournament.format.tie_breaks().iter().map(|&n| n.into()).collect(),
            standings: standings.iter().map(|standing| self.standing(standing)).collect(),
            games: self.pairings(&schedule),
            byes: self.byes(&schedule),
            summary: summary(self.tournament),
        })
    }

    fn id_of(&self, place: usize) -> String {
        self.entrants[place].player.id.clone()
    }

    fn standing(&self, standing: &Standing) -> http::Standing {
        let entrant = &self.entrants[standing.player];
        http::Standing {
            agent_id: entrant.player.id.clone(),
            name: entrant.player.name.clone(),
            place: standing.place,
            points: standing.points,
            wins: standing.wins,
            draws: standing.draws,
            losses: standing.losses,
            byes: standing.byes,
            buchholz: standing.buchholz,
            sonneborn_berger: standing.sonneborn_berger,
            withdrawn: entrant.left_in.is_some(),
            connected: false,
        }
    }

    fn pairings(&self, schedule: &Schedule) -> Vec<Pairing> {
        let entries: HashMap<_, _> =
            self.entries.iter().map(|entry| (entry.fixture, entry)).collect();
        let pairing = |id| {
            let fixture = schedule.fixture(id);
            let entry = entries.get(&fixture);
            let half_points =
                entry.and_then(|entry| entry.half_points.filter(|_| entry.voided_in.is_none()));
            Pairing {
                round: schedule.stage_of(id) + 1,
                players: fixture.players.map(|place| self.id_of(place)).into(),
                match_id: entry.and_then(|entry| entry.match_id.clone()),
                points: half_points.map(|halves| f64::from(halves) / 2.0),
                done: entry.is_some_and(|entry| entry.done),
            }
        };
        (0..schedule.games()).map(pairing).collect()
    }

    fn byes(&self, schedule: &Schedule) -> Vec<Bye> {
        let rounds = schedule.stages().zip(1..);
        let byes = rounds.flat_map(|(stage, round)| {
            stage.byes.iter().map(move |&place| Bye { round, agent_id: self.id_of(place) })
        });
        byes.collect()
    }
}
