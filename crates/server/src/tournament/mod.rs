//! A tournament as the arena keeps it, and the referee's model of it, which pairs and ranks.

pub(crate) mod openings;
pub(crate) mod report;

use std::time::SystemTime;

use damier_core::{Game, Reason, Variant};
use damier_referee::{
    Fixture, GameResult, GameSummary,
    clock::TimeControl,
    tournament::{Format, OpeningSource, Settings, SettingsError, Tournament as Model},
};
use damier_wire::http::{Player, Stage};

use crate::{
    config::MAX_ENTRANTS,
    error::{ApiError, Result},
};

#[derive(Clone)]
pub(crate) struct Tournament {
    /// Its row in the database; 0 until it has one.
    pub(crate) number: i64,
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) variant: Variant,
    pub(crate) creator: String,
    pub(crate) format: Format,
    pub(crate) rounds: Option<u32>,
    /// The name of its [openings].
    pub(crate) openings: Option<String>,
    pub(crate) rated: bool,
    pub(crate) clock: TimeControl,
    pub(crate) games_per_pair: u32,
    /// It starts by itself with this many entrants.
    pub(crate) size: Option<u32>,
    pub(crate) seed: u32,
    pub(crate) created: SystemTime,
    pub(crate) stage: Stage,
    /// The rounds that have been paired. All games of a round robin or a gauntlet are one round.
    pub(crate) paired_rounds: u32,
}

pub(crate) struct Entrant {
    pub(crate) player: Player,
    /// The round in which it left.
    pub(crate) left_in: Option<u32>,
}

/// A game that has begun, or was forfeited.
pub(crate) struct Entry {
    pub(crate) fixture: Fixture,
    pub(crate) match_id: Option<String>,
    /// The first mover's; `None` until it is done, and if it is void.
    pub(crate) half_points: Option<u8>,
    pub(crate) done: bool,
    /// The round in which the host voided it. Those up to it were paired with its points.
    pub(crate) voided_in: Option<u32>,
}

/// All that is stored of a tournament, but for its openings.
pub(crate) struct Stored {
    pub(crate) tournament: Tournament,
    pub(crate) entrants: Vec<Entrant>,
    pub(crate) entries: Vec<Entry>,
}

impl From<SettingsError> for ApiError {
    fn from(error: SettingsError) -> ApiError {
        match error {
            SettingsError::TooFewPlayers => ApiError::bad("too_few_players", error),
            _ => ApiError::invalid(error),
        }
    }
}

/// What the model is told of the game with this id. Pairings and places need only the points.
pub(crate) fn summary(id: u64, half_points: Option<u8>) -> GameSummary {
    let reason = if half_points.is_some() { Reason::Resignation } else { Reason::Void };
    GameResult::new(half_points.unwrap_or(1), reason, 0, id).into()
}

/// The rounds that a model has paired.
pub(crate) fn paired_rounds(model: &Model) -> u32 {
    model.results().schedule().stages().count() as u32
}

impl Tournament {
    /// The model before its first game, if the settings allow this many players.
    pub(crate) fn model(&self, players: usize, openings: Vec<Game>) -> Result<Model> {
        let settings = Settings {
            players,
            format: self.format,
            rounds: self.rounds,
            games: self.games_per_pair.into(),
            clock: self.clock,
            seed: self.seed.into(),
            ..Settings::default()
        };
        let variant = self.variant;
        let in_turn: OpeningSource = Box::new(move |pair| {
            let index = (pair as usize).checked_rem(openings.len());
            index.map_or_else(|| Game::new(variant), |index| openings[index].clone())
        });
        Ok(Model::new(settings, in_turn)?)
    }

    /// The most players that it can come to have.
    pub(crate) fn capacity(&self) -> usize {
        self.size.map_or(MAX_ENTRANTS, |size| size as usize)
    }

    /// Its rounds with this many players, all games of a round robin or a gauntlet being one.
    pub(crate) fn rounds_with(&self, players: usize) -> Result<u32> {
        let games = self.model(players, Vec::new())?.expected_games();
        Ok(match self.format {
            Format::Swiss => games as u32 / (self.games_per_pair * (players as u32 / 2)),
            Format::RoundRobin | Format::Gauntlet => 1,
        })
    }

    /// The most games that so many of its players can have among themselves.
    pub(crate) fn games_among(&self, players: usize) -> Result<u64> {
        let players = players as u64;
        let opponents = players.saturating_sub(1);
        let meetings = match self.format {
            Format::RoundRobin => players * opponents / 2,
            Format::Gauntlet => opponents,
            Format::Swiss => {
                let rounds = self.rounds.map_or_else(|| self.rounds_with(self.capacity()), Ok)?;
                (players * opponents / 2).min(u64::from(rounds) * (players / 2))
            }
        };
        Ok(meetings * u64::from(self.games_per_pair))
    }
}

impl Stored {
    /// The model as it stands. It is taken through the rounds one by one, since the byes of a Swiss
    /// depend on who had left when they were given.
    pub(crate) fn replay(&self, openings: Vec<Game>) -> Result<Model> {
        self.replay_with(openings, |_| None)
    }

    /// The same where more than its points may be known of a game.
    pub(crate) fn replay_with(
        &self,
        openings: Vec<Game>,
        known: impl Fn(&Entry) -> Option<GameSummary>,
    ) -> Result<Model> {
        let mut model = self.tournament.model(self.entrants.len(), openings)?;
        self.entries.iter().for_each(|entry| model.restore(entry.fixture, None));
        let mut results = self.entries.iter().filter(|entry| entry.done).peekable();
        for round in 1..=self.tournament.paired_rounds {
            if paired_rounds(&model) < round {
                model.start();
            }
            for (place, entrant) in self.entrants.iter().enumerate() {
                if entrant.left_in == Some(round) {
                    model.withdraw(place);
                }
            }
            while let Some(entry) = results.peek()
                && let Some(id) = model.results().schedule().id(&entry.fixture)
            {
                model.record_summary(
                    id,
                    known(entry).unwrap_or_else(|| summary(id, entry.half_points)),
                );
                results.next();
            }
            for entry in self.entries.iter().filter(|entry| entry.voided_in == Some(round)) {
                if let Some(id) = model.results().schedule().id(&entry.fixture) {
                    model.void(id);
                }
            }
        }
        Ok(model)
    }
}
