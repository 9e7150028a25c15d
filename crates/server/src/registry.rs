//! The unfinished matches as they are on disk, for requests that read or wait.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::SystemTime,
};

use damier_wire::http::{OwnMatch, Player, Role};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::{config::MAX_UNANSWERED, game::Match};

pub(crate) type Feed = watch::Receiver<Arc<Match>>;

/// An unfinished match of one player.
pub(crate) struct Entry {
    pub(crate) own: OwnMatch,
    pub(crate) is_listed: bool,
    pub(crate) created: SystemTime,
}

/// All of a player's unfinished matches, by their numbers.
#[derive(Default)]
pub(crate) struct OwnMatches(BTreeMap<i64, Entry>);

impl OwnMatches {
    /// Those that it has accepted, and a bounded number of the others: each creator's first, then
    /// each one's second and so on, so that a flood from one hides nobody else's.
    pub(crate) fn shown(&self) -> Vec<&Entry> {
        let mut counts = HashMap::new();
        let mut unanswered = Vec::new();
        for (number, game) in self.0.iter().filter(|(_, game)| !game.own.accepted) {
            let count = counts.entry(game.own.created_by.as_ref().map(|by| &by.id)).or_insert(0);
            *count += 1;
            unanswered.push((*count, number));
        }
        unanswered.sort_unstable();
        let unanswered = unanswered.iter().take(MAX_UNANSWERED).map(|(_, number)| &self.0[number]);
        self.0.values().filter(|game| game.own.accepted).chain(unanswered).collect()
    }

    /// The same as it is sent.
    pub(crate) fn messages(&self) -> Vec<OwnMatch> {
        self.shown().into_iter().map(|entry| entry.own.clone()).collect()
    }

    /// Changes when what is shown does.
    pub(crate) fn version(&self) -> String {
        let mut hasher = DefaultHasher::new();
        for game in self.shown() {
            (&game.own.match_id, game.own.begun, game.own.accepted).hash(&mut hasher);
        }
        format!("{:016x}", hasher.finish())
    }
}

#[derive(Default)]
pub(crate) struct Registry {
    matches: Mutex<HashMap<String, watch::Sender<Arc<Match>>>>,
    by_player: Mutex<HashMap<String, watch::Sender<OwnMatches>>>,
}

impl Registry {
    pub(crate) fn feed(&self, id: &str) -> Option<Feed> {
        self.matches.lock().get(id).map(watch::Sender::subscribe)
    }

    pub(crate) fn matches_of(&self, player: &str) -> watch::Receiver<OwnMatches> {
        self.by_player.lock().entry(player.into()).or_default().subscribe()
    }

    pub(crate) fn count(&self) -> usize {
        self.matches.lock().len()
    }

    /// Shows a match's new state. If it has just begun, this gives its feed.
    pub(crate) fn publish(&self, game: &Arc<Match>) -> Option<Feed> {
        let known = self.matches.lock().get(&game.id).cloned();
        let before = known.as_ref().map(|sender| sender.send_replace(game.clone()));
        if game.is_over() {
            self.withdraw(game);
            return None;
        }
        let had_begun = before.as_ref().is_some_and(|before| before.has_begun());
        let is_listed_alike =
            |before: Arc<Match>| before.awaited == game.awaited && before.creator == game.creator;
        if had_begun && before.is_some_and(is_listed_alike) {
            return None;
        }
        let sender = known.unwrap_or_else(|| watch::Sender::new(game.clone()));
        self.matches.lock().insert(game.id.clone(), sender.clone());
        self.edit_lists(game, |list, accepted| {
            let own = OwnMatch {
                match_id: game.id.clone(),
                game_id: game.variant().name().into(),
                begun: game.has_begun(),
                accepted,
                rated: game.rated,
                tournament_id: game.tournament.clone(),
                created_by: game.creator.clone(),
                rematch_of: game.rematch_of.clone(),
            };
            list.0.insert(
                game.number,
                Entry { own, is_listed: game.is_accepted(), created: game.created },
            );
        });
        (game.has_begun() && !had_begun).then(|| sender.subscribe())
    }

    pub(crate) fn withdraw(&self, game: &Match) {
        self.matches.lock().remove(&game.id);
        self.edit_lists(game, |list, _| {
            // A deleted match's number can be given out again.
            if list.0.get(&game.number).is_some_and(|entry| entry.own.match_id == game.id) {
                list.0.remove(&game.number);
            }
        });
    }

    /// Edits the list of everybody whom a match concerns, given whether they have accepted it.
    fn edit_lists(&self, game: &Match, edit: impl Fn(&mut OwnMatches, bool)) {
        let ids = game.ids();
        let seated = (0..2).map(|side| (ids[side], !game.awaited[side]));
        let invited = game.invitee.as_deref().filter(|id| !ids.contains(id));
        let mut by_player = self.by_player.lock();
        for (id, accepted) in seated.chain(invited.map(|id| (id, false))) {
            if Player::role_of(id) != Role::BuiltIn {
                by_player.entry(id.into()).or_default().send_modify(|list| edit(list, accepted));
            }
        }
    }

    pub(crate) fn forget_the_idle(&self) {
        self.by_player.lock().retain(|_, list| !list.is_closed() || !list.borrow().0.is_empty());
    }
}
