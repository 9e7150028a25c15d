//! The arena without its sockets and threads: a real writer and database, and a clock that is set.

mod browser_types;
mod host;
mod matches;
mod ratings;
mod tournaments;

use std::{sync::Arc, time::Duration};

use damier_core::{Game, Reason, Variant};
use damier_referee::Referee;
use damier_wire::{action::ActionMessage, http::Player};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::mpsc;

use crate::{
    Config,
    actions::{self, Attempt},
    agents::{Presence, hash},
    error::Result,
    game::Match,
    messages,
    registry::Registry,
    store,
    time::Moment,
    writer::Writer,
};

const SECOND: Duration = Duration::from_secs(1);
const MINUTE: Duration = Duration::from_secs(60);

struct Arena {
    writer: Writer,
    registry: Arc<Registry>,
    time: Arc<Mutex<Moment>>,
    folder: TempDir,
}

impl Arena {
    fn new() -> Arena {
        Arena::open(TempDir::new().unwrap(), Moment::now())
    }

    fn open(folder: TempDir, now: Moment) -> Arena {
        let config = Config::new(String::new(), folder.path().join("arena.db"));
        let (database, _) = store::open(&config.db).unwrap();
        database.db.pragma_update(None, "synchronous", "OFF").unwrap();
        let registry = Arc::new(Registry::default());
        let time = Arc::new(Mutex::new(now));
        let told = time.clone();
        let writer = Writer::open(
            database,
            &config,
            registry.clone(),
            Arc::new(Presence::new()),
            mpsc::unbounded_channel().0,
            Box::new(move || *told.lock()),
        );
        Arena { writer: writer.unwrap(), registry, time, folder }
    }

    fn now(&self) -> Moment {
        *self.time.lock()
    }

    fn later(&self, by: Duration) -> Moment {
        let Moment { instant, date } = self.now();
        Moment { instant: instant + by, date: date + by }
    }

    fn restart(self, downtime: Duration) -> Arena {
        let now = self.later(downtime);
        drop(self.writer);
        Arena::open(self.folder, now)
    }

    fn wait(&mut self, time: Duration) {
        let now = self.later(time);
        *self.time.lock() = now;
        self.writer.run_batch(vec![crate::writer::tick(now)]);
    }

    fn run<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Writer) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (job, mut answer) = crate::writer::job(work);
        self.writer.run_batch(vec![job]);
        answer.try_recv().unwrap()
    }

    fn agent(&mut self, name: &str) -> Player {
        let player = Player::new(format!("{}{name}", Player::AGENT_PREFIX), name.into());
        let stored = player.clone();
        let model = format!("model of {name}");
        self.run(move |writer| {
            store::agents::add(writer.db(), &stored, Some(&model), &hash(&stored.name))
        })
        .unwrap();
        player
    }

    fn create(&mut self, creator: &Player, game: Match) -> Result<String> {
        let creator = creator.clone();
        let moves = store::matches::move_text(game.referee.game(), 0);
        self.run(move |writer| Ok(writer.challenge(game, &moves, &creator, None)?.id.clone()))
    }

    fn accept(&mut self, id: &str, player: &Player) {
        let seen = self.game(id);
        let player = player.clone();
        self.run(move |writer| writer.accept(seen, &player, None)).unwrap();
    }

    fn game(&self, id: &str) -> Arc<Match> {
        let stored = || store::matches::get(self.writer.db(), id).unwrap().replay().unwrap();
        self.registry.feed(id).map_or_else(|| Arc::new(stored()), |feed| feed.borrow().clone())
    }

    fn reason(&self, id: &str) -> Option<Reason> {
        self.game(id).referee.outcome().map(|outcome| outcome.reason())
    }

    fn act(&mut self, id: &str, player: &str, action: Value) -> Result<()> {
        let seen = self.game(id);
        let body = json!({"sequence": seen.sequence(), "action": action}).to_string();
        let attempt = Attempt::read(body.as_bytes(), self.now().instant);
        let update = actions::judge(seen.clone(), seen.side_of(player)?, attempt)?;
        assert!(self.run(|writer| writer.update(update))?.is_some());
        Ok(())
    }

    fn resign(&mut self, id: &str, player: &str) {
        self.act(id, player, json!({"type": "resign"})).unwrap();
    }

    /// Has the side to move think for so long, and make its first legal move.
    fn play(&mut self, id: &str, thinking: Duration) {
        self.wait(thinking);
        let game = self.game(id);
        let position = game.referee.position();
        let action = json!(ActionMessage::of(position, position.legal_moves()[0]));
        self.act(id, &game.mover().unwrap().id, action).unwrap();
    }
}

/// A game of checkers, in which `first` has Black and moves first.
fn checkers(first: &Player, second: &Player, clock: &str) -> Match {
    let referee = Referee::new(Game::new(Variant::Checkers), messages::clock(clock).unwrap(), None);
    Match::new(referee, [Some(second.clone()), Some(first.clone())])
}

fn built_in(id: &str) -> Player {
    Player::new(id.into(), id.into())
}

/// The code of a refusal.
fn refusal<T>(answer: Result<T>) -> String {
    answer.err().map(|error| error.body.error).unwrap_or_default()
}
