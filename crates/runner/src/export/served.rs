//! The exports of a tournament that was played elsewhere, one at a time and in memory.

use std::io;

use damier_core::Variant;
use damier_referee::{GameReport, tournament::Tournament};

use super::{
    gradebook, html,
    overview::{Entrant, Overview},
    selection::Selection,
};

/// A tournament with its players' names.
pub struct Export<'a> {
    /// Its results so far.
    pub tournament: &'a Tournament,
    /// Its variant.
    pub variant: Variant,
    /// The name of each player.
    pub names: &'a [String],
}

impl Export<'_> {
    fn overview(&self) -> Overview<'_> {
        let entrants = self.names.iter().map(|name| Entrant { name, is_program: false });
        Overview::of(self.tournament, self.variant, entrants.collect())
    }

    /// The standings as a CSV file.
    pub fn csv(&self) -> io::Result<Vec<u8>> {
        gradebook::table(&self.overview())
    }

    /// The page of the report that has this file name, if there is one.
    pub fn page<'a>(
        &self,
        name: &str,
        games: impl Iterator<Item = &'a GameReport>,
    ) -> Option<String> {
        let player = html::player_of_page(self.names, name);
        if player.is_none() && name != html::INDEX {
            return None;
        }
        let mut selection = Selection::new(self.names.len());
        let is_shown =
            |game: &&GameReport| player.is_some_and(|own| game.fixture.players.contains(&own));
        games.filter(is_shown).for_each(|game| selection.add(game));
        Some(format!("<!DOCTYPE html>\n{}\n", html::render(&self.overview(), &selection, player)))
    }
}
