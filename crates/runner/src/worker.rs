//! Plays jobs: turns each into a report.

use std::{io, path::PathBuf};

use damier_core::{Color, Game, Outcome, Reason, Variant, raw::RawGame, text::excerpt};
use damier_players::{Adjudicator, Duel, Ending, LaunchOptions, Player, PlayerSpec, Seat};
use damier_referee::{GameJob, GameReport, MoveReport, Referee, adjudication};
use damier_tables::{Endings, Prober, Tables, Value};

use crate::{Stop, recording::Recording};

/// When a game is ended before the rules end it.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Adjudication {
    /// When both players' scores agree on the result.
    pub by_scores: bool,
    /// When the endgame tables in this folder know it.
    pub tables: Option<PathBuf>,
}

/// The players of a match, and how their games are run.
#[derive(Clone, Debug)]
pub struct Lineup {
    /// The players.
    pub players: Vec<PlayerSpec>,
    /// Their names, no two alike.
    pub names: Vec<String>,
    /// How programs are run.
    pub launch: LaunchOptions,
    /// When games are ended early.
    pub adjudication: Adjudication,
}

impl Lineup {
    /// Players under their own names, with a number added to those that several have.
    pub fn new(players: Vec<PlayerSpec>, launch: LaunchOptions) -> Lineup {
        let name = |(index, player): (usize, &PlayerSpec)| {
            let count =
                |players: &[PlayerSpec]| players.iter().filter(|p| p.name == player.name).count();
            match count(&players) {
                1 => player.name.clone(),
                _ => format!("{} #{}", player.name, count(&players[..=index])),
            }
        };
        let names = players.iter().enumerate().map(name).collect();
        Lineup { players, names, launch, adjudication: Adjudication::default() }
    }

    /// Whether a language model takes part.
    pub fn has_models(&self) -> bool {
        self.players.iter().any(PlayerSpec::is_model)
    }
}

/// Plays one game at a time, here or elsewhere.
pub trait Worker {
    /// A player's failure is part of the report. An error means that the match cannot go on.
    fn play(&mut self, job: GameJob) -> io::Result<GameReport>;
}

/// Other machines that play the jobs of a match.
pub trait Cluster: Sync {
    /// A worker there. One is made for each job that is to run at the same time.
    fn worker(&self, lineup: &Lineup, variant: Variant) -> io::Result<Box<dyn Worker + '_>>;
}

/// Makes the player with an index, where its text is not enough: a person, or a caller's object.
pub type MakePlayer<'a> = dyn Fn(usize) -> Option<Box<dyn Player>> + 'a;

/// Plays on the calling thread, and keeps each player from game to game.
pub struct LocalWorker<'a> {
    lineup: &'a Lineup,
    make_player: Box<MakePlayer<'a>>,
    players: Vec<Option<Box<dyn Player>>>,
    endings: Option<Prober>,
    pub(crate) recording: Option<&'a Recording<'a>>,
}

impl<'a> LocalWorker<'a> {
    /// `make_player` is asked first for each player.
    pub fn new(
        lineup: &'a Lineup,
        variant: Variant,
        make_player: Box<MakePlayer<'a>>,
    ) -> io::Result<LocalWorker<'a>> {
        let tables = lineup.adjudication.tables.as_ref().map(|dir| Tables::open(dir, variant));
        let endings = tables.transpose().map_err(io::Error::other)?.map(Prober::new);
        let players = lineup.players.iter().map(|_| None).collect();
        Ok(LocalWorker { lineup, make_player, players, endings, recording: None })
    }

    fn take_player(&mut self, index: usize) -> io::Result<Box<dyn Player>> {
        let spec = &self.lineup.players[index];
        let player = self.players[index].take().or_else(|| (self.make_player)(index));
        let player = player.or_else(|| spec.build(&self.lineup.launch));
        player.ok_or_else(|| io::Error::other(format!("{} cannot play here", spec.name)))
    }
}

/// The result by the tables. They know no draw counts, so a win is played through first.
fn by_tables(files: &mut Prober, game: &Game) -> Option<Outcome> {
    let (position, mut endings) = (game.position(), Endings::new(game, None, Some(files)));
    let entry = endings.probe(position)?;
    let loser = match entry.value {
        Value::Draw => return Some(Outcome::draw(Reason::Adjudication)),
        Value::Win(_) => !position.turn(),
        Value::Loss(_) => position.turn(),
    };
    let is_proven = endings.prove(position, game.counters(), entry, &mut |_| false)?;
    is_proven.then(|| Outcome::loss(loser, Reason::Adjudication))
}

impl Worker for LocalWorker<'_> {
    fn play(&mut self, job: GameJob) -> io::Result<GameReport> {
        let GameJob { id, fixture, opening, clock, max_plies, seeds } = job;
        let opening_plies = opening.history().len();
        let indices = fixture.by_color(opening.start().turn());
        let mut white = self.take_player(indices[0])?;
        let mut black = self.take_player(indices[1])?;
        let names = indices.map(|index| self.lineup.names[index].as_str());
        let seat = |color| Seat {
            color,
            seed: seeds[color as usize],
            names,
            game: id + 1,
            match_id: None,
        };
        let mut duel = Duel {
            referee: Referee::new(opening, clock, max_plies),
            sides: [(white.as_mut(), seat(Color::White)), (black.as_mut(), seat(Color::Black))],
        };
        let by_scores = self.lineup.adjudication.by_scores;
        let adjudicates = by_scores || self.endings.is_some();
        let mut adjudicate = |game: &Game, turns: &[MoveReport]| {
            let known = self.endings.as_mut().and_then(|endings| by_tables(endings, game));
            known.or_else(|| adjudication::by_scores(game, turns).filter(|_| by_scores))
        };
        let adjudicator: &mut Adjudicator = &mut adjudicate;
        let adjudicator = adjudicates.then_some(adjudicator);
        let mut transcript = Vec::new();
        let Ending { outcome, turns, forfeits, stop } = match self.recording {
            Some(recording) => {
                let built_in = indices.map(|index| self.lineup.players[index].is_built_in());
                let mut recorder = recording.recorder(&fixture, built_in);
                let ending = duel.play_recorded(adjudicator, &mut recorder);
                transcript = recorder.transcript;
                ending
            }
            None => duel.play(adjudicator),
        };
        let game = duel.referee.into_game();
        self.players[indices[0]] = Some(white);
        self.players[indices[1]] = Some(black);
        if let Some(error) = self.endings.as_mut().and_then(Prober::take_error) {
            return Err(io::Error::other(error));
        }
        let report =
            GameReport { id, fixture, game, opening_plies, turns, outcome, forfeits, transcript };
        let Some(stop) = stop else { return Ok(report) };
        let tokens = &self.lineup.launch.tokens;
        let cause = if tokens.is_spent() {
            Stop::Budget(tokens.used())
        } else {
            let name = excerpt(names[stop.color as usize]);
            Stop::Failure(format!(
                "game {} is void, as {name} cannot go on: {}",
                id + 1,
                stop.detail
            ))
        };
        if let Some(recording) = self.recording {
            recording.stop_with(cause.clone(), report);
        }
        Err(io::Error::other(cause))
    }
}
