//! The unfinished matches as they are on disk, for requests that read or wait.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;
use utoipa::ToSchema;

use crate::{agents::Role, game::Match};

pub(crate) type Feed = watch::Receiver<Arc<Match>>;

/// An unfinished match of one player.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Engagement {
    pub(crate) match_id: String,
    pub(crate) game_id: &'static str,
    /// False for an invitation.
    pub(crate) begun: bool,
}

#[derive(Default)]
pub(crate) struct Registry {
    matches: Mutex<HashMap<String, watch::Sender<Arc<Match>>>>,
    by_player: Mutex<HashMap<String, watch::Sender<Vec<Engagement>>>>,
}

impl Registry {
    pub(crate) fn feed(&self, id: &str) -> Option<Feed> {
        self.matches.lock().get(id).map(watch::Sender::subscribe)
    }

    pub(crate) fn engagements(&self, player: &str) -> watch::Receiver<Vec<Engagement>> {
        self.by_player.lock().entry(player.into()).or_default().subscribe()
    }

    pub(crate) fn count(&self) -> usize {
        self.matches.lock().len()
    }

    /// Shows a match's new state. If it has just begun, this gives its feed.
    pub(crate) fn publish(&self, game: &Arc<Match>) -> Option<Feed> {
        let known = self.matches.lock().get(&game.id).cloned();
        let before = known.as_ref().map(|sender| sender.send_replace(game.clone()).has_begun());
        if game.is_over() {
            self.withdraw(game);
            return None;
        }
        if before.is_some_and(|begun| begun && game.has_begun()) {
            return None;
        }
        let sender = known.unwrap_or_else(|| watch::Sender::new(game.clone()));
        self.matches.lock().insert(game.id.clone(), sender.clone());
        self.list(game, true);
        game.has_begun().then(|| sender.subscribe())
    }

    pub(crate) fn withdraw(&self, game: &Match) {
        self.matches.lock().remove(&game.id);
        self.list(game, false);
    }

    fn list(&self, game: &Match, unfinished: bool) {
        let seated = game.seats.iter().flatten().filter(|player| player.kind != Role::BuiltIn);
        let mut by_player = self.by_player.lock();
        for id in seated.map(|player| &player.id).chain(&game.invitee) {
            by_player.entry(id.clone()).or_default().send_modify(|list| {
                list.retain(|listed| listed.match_id != game.id);
                list.extend(unfinished.then(|| Engagement {
                    match_id: game.id.clone(),
                    game_id: game.variant().name(),
                    begun: game.has_begun(),
                }));
            });
        }
    }

    pub(crate) fn forget_the_idle(&self) {
        self.by_player.lock().retain(|_, list| !list.is_closed() || !list.borrow().is_empty());
    }
}
