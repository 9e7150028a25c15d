//! The match that new weights play against the old.

use std::{iter, sync::Arc};

use damier_core::Game;
use damier_engine::{Engine, Limits, eval::Weights};
use damier_referee::{
    Action, GameJob, GameReport, Referee,
    tournament::{Settings, SettingsError, Tournament},
};
use damier_selfplay::Settings as Conditions;
use indicatif::ProgressBar;
use rayon::prelude::*;

const OPENING_PLIES: u32 = 6;

fn opening(conditions: Conditions, pair: u64) -> Game {
    let (mut game, mut rng) = (Game::new(conditions.variant), conditions.rng(pair));
    for _ in 0..OPENING_PLIES {
        rng.choice(game.legal_moves().iter()).inspect(|&&mv| game.play_unchecked(mv));
    }
    game
}

fn play(conditions: Conditions, engines: &mut [Engine; 2], job: GameJob) -> GameReport {
    let GameJob { id, fixture, opening, clock, max_plies, seeds } = job;
    let opening_plies = opening.history().len();
    let by_color = fixture.by_color(opening.start().turn());
    for (player, seed) in by_color.into_iter().zip(seeds) {
        engines[player].new_game(seed);
    }
    let mut referee = Referee::new(opening, clock, max_plies);
    let outcome = loop {
        if let Some(outcome) = referee.outcome() {
            break outcome;
        }
        let turn = referee.position().turn();
        let engine = &mut engines[by_color[turn as usize]];
        let found =
            engine.search(referee.game(), Limits { hurry: true, ..conditions.limits() }, &mut ());
        let best = found.expect("the game is not over").best();
        referee.act(turn, Action::Move(best)).expect("the engine's move is legal");
    };
    let game = referee.into_game();
    GameReport {
        id,
        fixture,
        game,
        opening_plies,
        turns: vec![],
        outcome,
        forfeits: vec![],
        transcript: vec![],
    }
}

/// The first weights' share of the points against the second. Repeated games count once.
pub fn score(
    conditions: Conditions,
    rivals: [&Arc<Weights>; 2],
    games: u64,
    bar: &ProgressBar,
) -> Result<f64, SettingsError> {
    let settings = Settings { players: 2, games, seed: conditions.seed, ..Settings::default() };
    let opening = move |pair| opening(conditions, pair);
    let mut tournament = Tournament::new(settings, Box::new(opening))?;
    let jobs: Vec<_> = iter::from_fn(|| tournament.next()).collect();
    let play = |engines: &mut [Engine; 2], job| {
        bar.inc(1);
        play(conditions, engines, job)
    };
    let reports: Vec<_> = jobs
        .into_par_iter()
        .map_init(|| rivals.map(|weights| conditions.engine(weights)), play)
        .collect();
    reports.iter().for_each(|report| tournament.record(report));
    let tally = tournament.results().evidence()[&[0, 1]];
    Ok(tally.points() / tally.games())
}
