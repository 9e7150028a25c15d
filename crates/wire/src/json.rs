//! The lines of the JSON protocol on a pipe, and those that `draughts._player` adds to it.

use damier_core::{Game, Position, notation::Style};
use damier_referee::{Action, MoveReport};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    action::{ActionError, ActionMessage},
    score,
    view::View,
};

fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = Vec::with_capacity(4096);
    let _ = serde_json::to_writer(&mut line, message);
    line.push(b'\n');
    line
}

#[derive(Serialize)]
struct Prompt<'a> {
    #[serde(flatten)]
    view: &'a View,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<String>,
}

/// The line that shows a view, with the reason why the last action was refused if it was.
pub fn write_view(view: &View, refusal: Option<&ActionError>) -> Vec<u8> {
    let error = refusal.map(|_| "invalid_action");
    line(&Prompt { view, error, details: refusal.map(ActionError::to_string) })
}

/// The legal action in a program's line.
pub fn read_action(position: &Position, line: &str) -> Result<Action, ActionError> {
    let message = serde_json::from_str::<ActionMessage>(line);
    message.map_err(|error| ActionError::unreadable(position, error))?.resolve(position)
}

/// A program may use these names for something else, so they can hold anything.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SearchFields {
    score: Value,
    depth: Value,
    nodes: Value,
}

/// The `score`, `depth` and `nodes` in a program's line, as far as they are numbers that fit.
pub fn read_report(line: &str) -> MoveReport {
    let fields: SearchFields = serde_json::from_str(line).unwrap_or_default();
    MoveReport {
        score: fields.score.as_f64().and_then(score::of_hundredths),
        depth: fields.depth.as_u64().and_then(|depth| depth.try_into().ok()),
        nodes: fields.nodes.as_u64(),
        ..MoveReport::default()
    }
}

/// What `draughts._player` is told before each game.
#[derive(Clone, Debug, Serialize)]
pub struct Greeting {
    variant: &'static str,
    start: String,
    moves: Vec<String>,
    seed: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    template: bool,
}

impl Greeting {
    /// For a game that has come this far.
    pub fn new(game: &Game, seed: u64) -> Greeting {
        let moves = game.history().map(|(position, mv)| Style::NUMERIC.in_full(position, mv));
        Greeting {
            variant: game.start().variant().name(),
            start: game.start().fen(),
            moves: moves.collect(),
            seed,
            template: false,
        }
    }

    /// Asks it to import the module and then, if it can, to fork for each game instead of playing.
    pub fn for_template(game: &Game) -> Greeting {
        Greeting { template: true, ..Greeting::new(game, 0) }
    }

    /// Its line.
    pub fn write(&self) -> Vec<u8> {
        line(self)
    }
}

/// The answer to a [`Greeting`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness<'a> {
    /// It has made its agent.
    Ready {
        /// Why it is no template, if it was asked to be one.
        obstacle: Option<&'a str>,
    },
    /// It waits for requests to fork.
    Template,
}

impl Readiness<'_> {
    /// Reads any line.
    pub fn read(line: &str) -> Readiness<'_> {
        match line {
            "template" => Readiness::Template,
            _ => Readiness::Ready { obstacle: line.strip_prefix("ready: ") },
        }
    }
}
