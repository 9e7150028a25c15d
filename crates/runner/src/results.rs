//! What a match has found.

use damier_core::Reason;
use damier_referee::stats::{self, Rating, Sprt, Tally, Verdict};

use super::schedule::{Fixture, Schedule};

/// The result of one game, in eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// The half points of the player who moved first: 0, 1 or 2.
    pub half_points: u8,
    /// Why the game ended.
    pub reason: Reason,
    /// Its length, the opening included.
    pub plies: u32,
}

impl Record {
    /// The winner's index among the players.
    pub fn winner(&self, fixture: &Fixture) -> Option<usize> {
        [Some(fixture.players[1]), None, Some(fixture.players[0])][usize::from(self.half_points)]
    }

    /// The half points of one of the game's two players.
    pub fn half_points_of(&self, fixture: &Fixture, player: usize) -> u8 {
        if player == fixture.players[0] { self.half_points } else { 2 - self.half_points }
    }
}

/// One player's line in the table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Standing {
    /// Games won.
    pub wins: u64,
    /// Games drawn.
    pub draws: u64,
    /// Games lost.
    pub losses: u64,
    /// With two players, the lead over the other; with more, over the average.
    pub rating: Rating,
}

/// The games of a match that have been played.
#[derive(Clone, Debug)]
pub struct Results {
    players: usize,
    schedule: Schedule,
    records: Vec<Option<Record>>,
    /// A test, and the pairs that it has seen.
    test: Option<(Sprt, Tally)>,
}

impl Results {
    /// A round robin in which nothing has been played.
    pub fn new(players: usize, games_per_pairing: u64, sprt: Option<Sprt>) -> Results {
        Results {
            players,
            schedule: Schedule::new(players, games_per_pairing),
            records: Vec::new(),
            test: sprt.map(|sprt| (sprt, Tally::default())),
        }
    }

    /// The schedule.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// The result of a game, if it has been played.
    pub fn get(&self, index: u64) -> Option<Record> {
        self.records.get(index as usize).copied().flatten()
    }

    /// Enters the result of a game of the schedule.
    pub fn set(&mut self, index: u64, record: Record) {
        let index = index as usize;
        if index >= self.records.len() {
            self.records.resize(index + 1, None);
        }
        self.records[index] = Some(record);
        // Pairs enter the test in the order scheduled: short games end first, and are not typical.
        while let Some((_, tally)) =
            self.test.as_mut().filter(|(sprt, tally)| sprt.verdict(tally).is_none())
        {
            let Some(&[Some(first), Some(second), ..]) = self.records.get(tally.games() as usize..)
            else {
                break;
            };
            tally.add(Some(first.half_points), Some(2 - second.half_points));
        }
    }

    /// The test with its log-likelihood ratio and its verdict, if the match is one.
    pub fn sprt(&self) -> Option<(Sprt, f64, Option<Verdict>)> {
        self.test.map(|(sprt, tally)| (sprt, sprt.llr(&tally), sprt.verdict(&tally)))
    }

    /// The games played, in the order scheduled.
    pub fn games(&self) -> impl Iterator<Item = (Fixture, Record)> {
        (0..)
            .zip(&self.records)
            .filter_map(|(index, &record)| Some((self.schedule.fixture(index), record?)))
    }

    /// For every two players, the tally of the first-named against the second.
    pub fn tallies(&self) -> Vec<(usize, usize, Tally)> {
        let mut tallies: Vec<_> =
            self.schedule.pairings().iter().map(|&[a, b]| (a, b, Tally::default())).collect();
        let mut games = self.games().peekable();
        while let Some((fixture, record)) = games.next() {
            let (player, _, tally) = &mut tallies[fixture.pairing];
            let twin = games.next_if(|(next, _)| {
                (next.pairing, next.round) == (fixture.pairing, fixture.round)
            });
            let second = twin.map(|(fixture, record)| record.half_points_of(&fixture, *player));
            tally.add(Some(record.half_points_of(&fixture, *player)), second);
        }
        tallies
    }

    /// Each player's totals and rating, in the order in which the players were given.
    pub fn standings(&self) -> Vec<Standing> {
        let ratings = match self.tallies().as_slice() {
            [(_, _, tally)] => {
                let lead = stats::lead(tally);
                vec![lead, Rating { elo: -lead.elo, ..lead }]
            }
            tallies => stats::ratings(self.players, tallies),
        };
        let mut standings: Vec<_> =
            ratings.into_iter().map(|rating| Standing { rating, ..Standing::default() }).collect();
        for (fixture, record) in self.games() {
            for player in fixture.players {
                let Standing { wins, draws, losses, .. } = &mut standings[player];
                *[losses, draws, wins][usize::from(record.half_points_of(&fixture, player))] += 1;
            }
        }
        standings
    }
}
