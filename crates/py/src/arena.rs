//! The arena's client and server, for `draughts.arena` and `draughts.Server`.

use std::{
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    time::Duration,
};

use damier_client::{
    Bridge, Challenges, Error, Event, Identity, LocalPlayer, Mode, Opponent, Plan, Priority,
};
use damier_core::{Game, Reason, notation::Style};
use damier_players::{Player, Seat};
use damier_referee::{Action, Fault, Referee};
use damier_server::{Config, Server};
use damier_wire::action::ActionMessage;
use pyo3::{
    exceptions::{PyConnectionError, PyException, PyOSError},
    prelude::*,
};

use crate::convert::{Object, value_error, variant_from};

/// How often a waiting bridge looks for Ctrl-C and for games that have ended.
const POLL: Duration = Duration::from_millis(20);

/// A game in which Python is to move.
struct Question {
    game: Game,
    priority: Priority,
    reply: Sender<Action>,
}

/// Passes its turns to the thread that Python called from: an agent never meets another.
struct Relay {
    questions: Sender<Question>,
    priority: Priority,
}

struct Relays(Sender<Question>);

impl LocalPlayer for Relays {
    fn make(&self, priority: Priority) -> Box<dyn Player> {
        Box::new(Relay { questions: self.0.clone(), priority })
    }
}

impl Player for Relay {
    fn begin(&mut self, _: &Seat, _: &Referee) -> Result<(), Fault> {
        Ok(())
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let (reply, answer) = mpsc::channel();
        let _ = self.questions.send(Question {
            game: referee.game().clone(),
            priority: self.priority,
            reply,
        });
        answer.recv().map_err(|_| Fault::new(Reason::Crash, "was stopped"))
    }
}

fn raise(error: Error) -> PyErr {
    match error {
        Error::Unreachable(..) => PyConnectionError::new_err(error.to_string()),
        _ if error.is(&["name_taken"]) => {
            value_error(format!("{error}; if it is yours, play with its key as key="))
        }
        _ if error.is(&["secret_required"]) => value_error(format!("{error}; give it as secret=")),
        _ => value_error(error),
    }
}

/// An agent on an arena.
#[pyclass(module = "draughts._native", frozen)]
struct Client {
    bridge: Mutex<Option<Bridge>>,
    closed: AtomicBool,
    #[pyo3(get)]
    name: String,
    #[pyo3(get)]
    key: String,
}

type Finished = (String, String, &'static str, &'static str);

#[pymethods]
impl Client {
    #[new]
    fn new(
        py: Python<'_>,
        url: &str,
        key: Option<String>,
        name: String,
        tagged: bool,
        secret: Option<String>,
    ) -> PyResult<Client> {
        let identity = key.map_or(Identity::New { name, tagged, secret }, Identity::Key);
        let bridge = py.detach(|| Bridge::connect(url, identity)).map_err(raise)?;
        Ok(Client {
            name: bridge.name.clone(),
            key: bridge.key().into(),
            bridge: Mutex::new(Some(bridge)),
            closed: AtomicBool::new(false),
        })
    }

    /// Makes `play` return, from another thread.
    fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
    }

    /// Plays, once. `choose` gets the variant, the start and the moves, and gives an action
    /// as JSON.
    fn play(
        &self,
        mode: (String, String),
        variant: &str,
        games: Option<u64>,
        choose: &Object,
    ) -> PyResult<Vec<Finished>> {
        let variant = variant_from(variant)?;
        let mode = match (mode.0.as_str(), mode.1) {
            ("match", id) => Mode::Match(id),
            ("tournament", id) => Mode::Tournament(id),
            ("against", id) => Mode::Against(variant, Opponent { id, rated: false }),
            ("rated", id) => Mode::Against(variant, Opponent { id, rated: true }),
            ("wait", _) => Mode::Wait,
            _ => Mode::Queue(variant),
        };
        let bridge = self.bridge.lock().ok().and_then(|mut bridge| bridge.take());
        let bridge = bridge.ok_or_else(|| raise(Error::Closed))?;
        let (asker, questions) = mpsc::channel();
        bridge.start(
            Plan { mode, games, challenges: Challenges::BetweenGames },
            Arc::new(Relays(asker)),
        );
        let (py, choose) = (choose.py(), choose.clone().unbind());
        py.detach(move || {
            let finished = serve(&bridge, &questions, &choose, &self.closed);
            // First, so that a game which is cut short is left open and not resigned.
            drop(bridge);
            finished
        })
    }
}

fn serve(
    bridge: &Bridge,
    questions: &Receiver<Question>,
    choose: &Py<PyAny>,
    closed: &AtomicBool,
) -> PyResult<Vec<Finished>> {
    let mut finished = Vec::new();
    while !closed.load(Ordering::Relaxed) {
        for event in bridge.events.try_iter() {
            match event {
                Event::Finished(game) if game.priority == Priority::Background => {}
                Event::Finished(game) => {
                    finished.push((game.match_id, game.opponent, game.outcome, game.reason.name()))
                }
                Event::Done(result) => return result.map(|()| finished).map_err(raise),
                Event::Begun(_)
                | Event::Declined(_)
                | Event::Skipped(..)
                | Event::Away(_)
                | Event::Back => {}
            }
        }
        crate::threads::attach(crate::threads::raise_pending)?;
        let Ok(Question { game, priority, reply }) = questions.recv_timeout(POLL) else { continue };
        let moves: Vec<_> =
            game.history().map(|(before, mv)| Style::NUMERIC.in_full(before, mv)).collect();
        let arguments = (game.start().variant().name(), game.start().fen(), moves);
        let answer =
            crate::threads::attach(|py| choose.call1(py, arguments)?.extract::<String>(py));
        let message = answer.and_then(|json| serde_json::from_str(&json).map_err(value_error));
        let action = message.and_then(|message: ActionMessage| {
            message.resolve(game.position()).map_err(value_error)
        });
        match action {
            Ok(action) => _ = reply.send(action),
            Err(error) => Python::attach(|py| {
                if priority == Priority::Background && error.is_instance_of::<PyException>(py) {
                    // Dropping the question forfeits this challenge, and the rated games go on.
                    error.write_unraisable(py, None);
                    return Ok(());
                }
                // Closed before the question is dropped, so that the game is left open.
                bridge.close();
                Err(error)
            })?,
        }
    }
    Ok(finished)
}

/// A server on threads of its own.
#[pyclass(module = "draughts._native", frozen)]
struct Arena {
    server: Mutex<Option<Server>>,
    #[pyo3(get)]
    url: String,
}

#[pymethods]
impl Arena {
    #[new]
    fn new(listen: String, db: PathBuf) -> PyResult<Arena> {
        let server = Server::start(Config::new(listen, db));
        let server = server.map_err(|error| PyOSError::new_err(error.to_string()))?;
        Ok(Arena { url: server.url(), server: Mutex::new(Some(server)) })
    }

    fn set_home(&self, location: String) {
        if let Ok(Some(server)) = self.server.lock().as_deref() {
            server.set_home(location);
        }
    }

    fn close(&self, py: Python<'_>) {
        let server = self.server.lock().ok().and_then(|mut server| server.take());
        py.detach(|| drop(server));
    }
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Client>()?;
    module.add_class::<Arena>()
}
