//! What the tools need from the place where games are played.

use std::{future::ready, time::Duration};

use damier_core::{Color, Position, Variant};

use crate::{Error, state::State};

/// How long the engine analyses a position.
pub(crate) const ANALYSIS_TIME: Duration = Duration::from_secs(1);

/// A game to begin.
#[derive(Clone, Copy)]
pub struct Setup {
    pub(crate) variant: Variant,
    /// The caller's.
    pub(crate) side: Color,
}

/// The engine's opinion of a position.
pub struct Analysis {
    /// Hundredths of a man for the side to move.
    pub(crate) score: i32,
    pub(crate) depth: u32,
    pub(crate) line: Vec<String>,
}

/// A future that gives a tool's answer.
pub trait Answer<T>: Future<Output = Result<T, Error>> + Send {}

impl<T, F: Future<Output = Result<T, Error>> + Send> Answer<T> for F {}

/// Where games are played. `game` is an id on an arena; without it, the present game is meant.
pub trait Backend: Send + Sync + 'static {
    /// Whether others play here, so that there is a queue, and waiting.
    const IS_ARENA: bool;

    /// Begins a game against a built-in player, who moves at once if it is first.
    fn new_game(&self, setup: Setup, opponent: String) -> impl Answer<State>;

    fn state(&self, game: Option<&str>) -> impl Answer<State>;

    /// Makes a move, and lets a built-in player reply.
    fn play(&self, game: Option<&str>, text: String) -> impl Answer<State>;

    fn resign(&self, game: Option<&str>) -> impl Answer<State>;

    /// Analyses a position, or else that of the game.
    fn analyse(&self, position: Option<Position>) -> impl Answer<Analysis>;

    /// Makes a game with an empty seat.
    fn invite(&self, _setup: Setup) -> impl Answer<State> {
        ready(Err(Error::NoArena))
    }

    /// Joins a variant's queue, or with none leaves all. Gives the game if there is one already.
    fn queue(&self, _variant: Option<Variant>) -> impl Answer<Option<State>> {
        ready(Err(Error::NoArena))
    }

    /// Waits a while for a game and for the caller's turn in it.
    fn wait(&self, _game: Option<&str>) -> impl Answer<Option<State>> {
        ready(Err(Error::NoArena))
    }
}

/// Runs work that would hold up other requests on a thread of its own.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Internal)?
}
