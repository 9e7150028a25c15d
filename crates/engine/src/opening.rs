//! Varies the first moves, so that no two games need be alike.

use std::sync::Arc;

use damier_core::{Game, Position};

use crate::{Analysis, Engine, Generation, Limits, Observer, book::Book};

/// In this many plies from the starting position, and while the score is within this of level,
const VARIED_PLIES: usize = 4;
const LEVEL: i32 = 25;
/// any of so many moves may be played that a short search values within this of the best.
const CANDIDATES: usize = 5;
const TOLERANCE: i32 = 8;
const DEPTH: u32 = 12;

impl Engine {
    /// Has [`Engine::book_move`] look in this book, or in none.
    pub fn use_book(&mut self, book: Option<Arc<Book>>) {
        self.book = book;
    }

    /// Its book.
    pub fn book(&self) -> Option<&Book> {
        self.book.as_deref()
    }

    /// A move of its book, drawn by the game's seed. It has depth 0 and no score.
    pub fn book_move(&mut self, game: &Game) -> Option<Analysis> {
        let mv = self.book.as_ref()?.choose(game.position(), &mut self.rng)?;
        Some(Analysis { line: vec![mv], ..Analysis::default() })
    }

    /// One of several good moves, drawn by the game's seed; `None` past the opening, or where the
    /// limits are for analysis and not for play.
    fn vary_opening(
        &mut self,
        generation: Generation,
        game: &Game,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        let is_early = game.history().len() < VARIED_PLIES;
        if !limits.hurry || !is_early || *game.start() != Position::new(game.start().variant()) {
            return None;
        }
        let (depth, time) =
            (limits.depth.unwrap_or(DEPTH).min(DEPTH), limits.time.map(|time| time / 8));
        let mut found = self.search_as(
            generation,
            game,
            Limits { depth: Some(depth), time, lines: CANDIDATES, ..limits },
            observer,
        )?;
        let mut lines = std::mem::take(&mut found.others);
        lines.retain(|(score, _)| found.score - score <= TOLERANCE);
        if found.score.abs() > LEVEL || lines.is_empty() {
            return None;
        }
        lines.push((found.score, found.line));
        (found.score, found.line) = self.rng.choice(lines)?;
        observer.deepened(&found);
        Some(found)
    }

    /// A search for the move to play in a game; `None` if there is no legal one.
    pub fn play(
        &mut self,
        game: &Game,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        self.play_as(Generation::Current, game, limits, observer)
    }

    pub(crate) fn play_as(
        &mut self,
        generation: Generation,
        game: &Game,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        let began = std::time::Instant::now();
        self.vary_opening(generation, game, limits, observer).or_else(|| {
            let time = limits.time.map(|time| time.saturating_sub(began.elapsed()));
            self.search_as(generation, game, Limits { time, ..limits }, observer)
        })
    }
}
