//! One game in this process, against a built-in player.

use std::sync::{Arc, Mutex, PoisonError};

use damier_core::{Color, Game, Position};
use damier_engine::{Engine, Limits};
use damier_players::{BuiltIn, LaunchOptions, Player, PlayerSpec, Seat};
use damier_referee::{Action, Referee, clock::TimeControl, default_max_plies};
use damier_wire::http::{Ending, Step};

use crate::{
    Error,
    backend::{ANALYSIS_TIME, Analysis, Backend, Setup, blocking},
    state::State,
};

/// Plays with no arena. A new game replaces the one before.
#[derive(Default)]
pub(crate) struct Local(Arc<Mutex<Option<LocalGame>>>);

struct LocalGame {
    referee: Referee,
    side: Color,
    name: String,
    opponent: Box<dyn Player>,
}

fn texts(steps: Vec<Step>) -> Vec<String> {
    steps.into_iter().map(|step| step.text).collect()
}

impl LocalGame {
    fn new(Setup { variant, side }: Setup, name: String) -> Option<LocalGame> {
        let mut opponent = name.parse::<PlayerSpec>().ok()?.build(&LaunchOptions::default())?;
        // The opponent paces itself by this; no time is ever charged.
        let time = TimeControl::MoveTime(BuiltIn::MAX_TIME);
        let referee = Referee::new(Game::new(variant), time, default_max_plies(variant));
        let seed = fastrand::u64(..);
        let seat = Seat { color: !side, seed, names: ["White", "Black"], game: 1, match_id: None };
        opponent.begin(&seat, &referee).ok()?;
        Some(LocalGame { referee, side, name, opponent })
    }

    fn act(&mut self, action: Action) -> Result<State, Error> {
        self.referee.act(self.side, action).map_err(|_| Error::Internal)?;
        self.reply()
    }

    fn reply(&mut self) -> Result<State, Error> {
        if self.referee.outcome().is_none() && self.referee.position().turn() != self.side {
            let action = self.opponent.act(&self.referee).map_err(|_| Error::Internal)?;
            self.referee.act(!self.side, action).map_err(|_| Error::Internal)?;
        }
        Ok(self.state())
    }

    fn state(&self) -> State {
        let game = self.referee.game();
        State {
            position: *game.position(),
            side: self.side,
            opponent: Some(self.name.clone()),
            moves: texts(Step::played(game, 0)),
            legal_moves: texts(Step::legal(game.position())),
            plies_until_draw: game.plies_until_draw(),
            ending: self.referee.outcome().map(|outcome| Ending::of(outcome, None)),
            on_arena: None,
        }
    }
}

impl Local {
    async fn with_game<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut LocalGame) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let slot = self.0.clone();
        blocking(move || {
            work(
                slot.lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .as_mut()
                    .ok_or(Error::NoGame)?,
            )
        })
        .await
    }
}

impl Backend for Local {
    const IS_ARENA: bool = false;

    async fn new_game(&self, setup: Setup, opponent: String) -> Result<State, Error> {
        let slot = self.0.clone();
        blocking(move || {
            let game = LocalGame::new(setup, opponent).ok_or(Error::Internal)?;
            slot.lock().unwrap_or_else(PoisonError::into_inner).insert(game).reply()
        })
        .await
    }

    async fn state(&self, _: Option<&str>) -> Result<State, Error> {
        self.with_game(|game| Ok(game.state())).await
    }

    async fn play(&self, _: Option<&str>, text: String) -> Result<State, Error> {
        self.with_game(move |game| game.act(Action::Move(game.state().parse_move(&text)?))).await
    }

    async fn resign(&self, _: Option<&str>) -> Result<State, Error> {
        self.with_game(|game| {
            game.state().check_running()?;
            game.act(Action::Resign)
        })
        .await
    }

    async fn analyse(&self, position: Option<Position>) -> Result<Analysis, Error> {
        let mut game = match position {
            Some(position) => Game::from(position),
            None => self.with_game(|game| Ok(game.referee.game().clone())).await?,
        };
        blocking(move || {
            let limits = Limits { time: Some(ANALYSIS_TIME), ..Limits::default() };
            let found = Engine::new(1).search(&game, limits, &mut ());
            let found = found.ok_or_else(|| Error::Over("there is no legal move".into()))?;
            let known = game.history().len();
            found.line.iter().for_each(|&mv| game.play_unchecked(mv));
            let line = texts(Step::played(&game, known));
            Ok(Analysis { score: found.score, depth: found.depth, line })
        })
        .await
    }
}
