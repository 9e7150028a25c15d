//! Chooses the games for each player's page as they come, so that a long match needs no more
//! memory than a short one. The choice does not depend on their order.

use std::{collections::BTreeMap, sync::Arc};

use damier_core::Color;
use damier_referee::{Fixture, GameReport};

/// The most games on one page.
const PAGE_GAMES: usize = 250;
/// The most on all pages together, unless that leaves a page fewer than [`MIN_PAGE_GAMES`].
const REPORT_GAMES: usize = 16_000;
const MIN_PAGE_GAMES: usize = 20;

/// How a game went for a player. A full page has equally many of each kind, as far as there are.
#[derive(Clone, Copy)]
enum Kind {
    Fault,
    Loss,
    Draw,
    Win,
}

impl Kind {
    fn of(game: &GameReport, color: Color) -> Kind {
        match game.outcome.winner() {
            _ if game.forfeits.iter().any(|forfeit| forfeit.color == color) => Kind::Fault,
            Some(winner) if winner == color => Kind::Win,
            Some(_) => Kind::Loss,
            None => Kind::Draw,
        }
    }
}

/// One player's earliest games of each [`Kind`].
type Page = [BTreeMap<Fixture, Arc<GameReport>>; 4];

/// The games that are kept so far.
pub(super) struct Selection {
    pages: Vec<Page>,
    /// The most games on a page.
    pub limit: usize,
}

impl Selection {
    pub(super) fn new(players: usize) -> Selection {
        let limit = (REPORT_GAMES / players.max(1)).clamp(MIN_PAGE_GAMES, PAGE_GAMES);
        Selection { pages: vec![Page::default(); players], limit }
    }

    pub(super) fn add(&mut self, game: &GameReport) {
        let shared = Arc::new(game.clone());
        for (player, color) in game.players_by_color().into_iter().zip([Color::White, Color::Black])
        {
            let Some(page) = self.pages.get_mut(player) else { continue };
            page[Kind::of(game, color) as usize].insert(game.fixture, Arc::clone(&shared));
            if page.iter().map(BTreeMap::len).sum::<usize>() > self.limit {
                page.iter_mut().max_by_key(|kind| kind.len()).and_then(BTreeMap::pop_last);
            }
        }
    }

    pub(super) fn games_of(&self, player: usize) -> impl Iterator<Item = &GameReport> {
        self.pages[player].iter().flat_map(BTreeMap::values).map(Arc::as_ref)
    }
}
