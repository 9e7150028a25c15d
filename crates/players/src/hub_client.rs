//! The GUI's side of a conversation with a Hub engine.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use damier_core::{Game, Move, Reason, Variant, text::excerpt};
use damier_process::Process;
use damier_referee::Fault;
use damier_wire::hub::{self, Message};

/// The most parameters of an engine that are remembered.
const MAX_PARAMS: usize = 1000;

/// The values in a line, by name.
pub type Arguments = BTreeMap<String, String>;

/// Those of some names that a line has.
fn arguments(message: &Message, names: &[&str]) -> Arguments {
    names.iter().filter_map(|&name| Some((name.into(), message.get(name)?.into()))).collect()
}

/// How long an engine is to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// To this depth.
    Depth(u32),
    /// For this long.
    MoveTime(Duration),
    /// As it sees fit, with this much on its clock.
    Clock {
        /// What the clock shows.
        left: Duration,
        /// What a move earns.
        increment: Duration,
    },
}

impl Level {
    fn line(self) -> String {
        match self {
            Level::Depth(depth) => format!("level depth={depth}\n"),
            Level::MoveTime(time) => format!("level move-time={}\n", time.as_secs_f64()),
            Level::Clock { left, increment } => {
                // Hub adds the increment before the move, and the referee after it.
                let increment = increment.min(left / 2);
                format!(
                    "level time={:.3} inc={:.3}\n",
                    (left - increment).as_secs_f64(),
                    increment.as_secs_f64()
                )
            }
        }
    }
}

/// What an engine found.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// Its move, which is legal.
    pub best: Move,
    /// The last score that it gave, in men for the side to move.
    pub score: Option<f64>,
    /// The last count of nodes that it gave.
    pub nodes: Option<u64>,
}

/// A Hub engine that has introduced itself.
pub struct HubClient {
    /// The running engine.
    pub process: Process,
    id: Arguments,
    params: Vec<Arguments>,
}

impl HubClient {
    /// Wraps a process that has not been spoken to.
    pub fn new(process: Process) -> HubClient {
        HubClient { process, id: Arguments::new(), params: Vec::new() }
    }

    /// What the engine has said of its `name`, `version`, `author` and `country`.
    pub fn id(&self) -> &Arguments {
        &self.id
    }

    /// Its parameters. Each has a `name`, and may have `value`, `type`, `min`, `max` and `values`.
    pub fn params(&self) -> &[Arguments] {
        &self.params
    }

    /// Sends text and reads up to the line with a command, which it returns. `hear` sees the others.
    fn exchange(
        &mut self,
        text: &str,
        until: &str,
        deadline: Instant,
        mut hear: impl FnMut(&Message),
    ) -> Result<String, Fault> {
        self.process.send(text.as_bytes(), deadline)?;
        let mut error = None;
        loop {
            let line = self.process.line(deadline).map_err(|fault| match &error {
                Some(error) => {
                    Fault { detail: format!("{}; it had said '{error}'", fault.detail), ..fault }
                }
                None => fault,
            })?;
            let message = Message::parse(&line);
            match message.command {
                command if command == until => return Ok(line),
                "error" if until == "done" => {
                    return Err(Fault::new(Reason::Crash, format!("said '{}'", excerpt(&line))));
                }
                "error" => error = Some(excerpt(&line)),
                _ => hear(&message),
            }
        }
    }

    /// Asks the engine who it is and what parameters it has.
    pub fn greet(&mut self, deadline: Instant) -> Result<(), Fault> {
        let mut id = Arguments::new();
        let mut params = Vec::new();
        self.exchange("hub\n", "wait", deadline, |message| match message.command {
            "id" => id.extend(arguments(message, &["name", "version", "author", "country"])),
            "param" if message.get("name").is_some() && params.len() < MAX_PARAMS => {
                params.push(arguments(message, &["name", "value", "type", "min", "max", "values"]));
            }
            _ => {}
        })?;
        self.id = id;
        self.params = params;
        Ok(())
    }

    /// The `set-param` lines for a variant and other parameters, unless the engine lacks one.
    pub fn settings(
        &self,
        variant: Variant,
        params: &[(String, String)],
    ) -> Result<String, String> {
        let declared = |name: &str| {
            let param = self.params.iter().find(|param| param["name"] == name)?;
            Some(param.get("values").map_or("", String::as_str))
        };
        let offered = |name: &&str| {
            declared("variant").is_some_and(|values| values.split(' ').any(|value| value == *name))
        };
        let mut lines = match [variant.name(), hub::variant_name(variant)].into_iter().find(offered)
        {
            Some(name) => format!("set-param name=variant value={name}\n"),
            None if variant == Variant::International => String::new(),
            None => {
                let offers = declared("variant").unwrap_or("international alone");
                return Err(format!(
                    "the engine does not play {variant}: it offers {}; see --variant",
                    excerpt(offers)
                ));
            }
        };
        for (name, value) in params {
            if declared(name).is_none() {
                let names: Vec<_> =
                    self.params.iter().map(|param| param["name"].as_str()).collect();
                return Err(format!(
                    "the engine has no parameter '{}': it has {}",
                    excerpt(name),
                    excerpt(&names.join(", "))
                ));
            }
            lines += &format!("set-param name={} value={}\n", hub::value(name), hub::value(value));
        }
        Ok(lines)
    }

    /// Applies [`HubClient::settings`] and waits until the engine is ready.
    pub fn init(&mut self, settings: &str, deadline: Instant) -> Result<(), Fault> {
        self.exchange(&format!("{settings}init\n"), "ready", deadline, |_| {}).map(drop)
    }

    /// Tells the engine to forget earlier searches.
    pub fn new_game(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.process.send(b"new-game\n", deadline)
    }

    /// Waits for a sign of life.
    pub fn ping(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.exchange("ping\n", "pong", deadline, |_| {}).map(drop)
    }

    /// Refuses a move that nobody asked for.
    pub fn has_answered_once(&mut self) -> Result<(), Fault> {
        while let Some(line) = self.process.ready_line()? {
            if Message::parse(&line).command == "done" {
                return Err(Fault::new(
                    Reason::IllegalMove,
                    format!("answered twice: '{}'", excerpt(&line)),
                ));
            }
        }
        Ok(())
    }

    /// Has the engine search a game's position under all of `levels`.
    pub fn think(
        &mut self,
        game: &Game,
        levels: &[Level],
        deadline: Instant,
    ) -> Result<Answer, Fault> {
        self.has_answered_once()?;
        let mut text = format!("pos pos={}", hub::write_position(game.start()));
        if game.history().len() > 0 {
            text += &format!(" moves=\"{}\"", hub::write_moves(game.history().map(|(_, mv)| mv)));
        }
        text +=
            &format!("\n{}go think\n", levels.iter().map(|level| level.line()).collect::<String>());
        let (mut score, mut nodes) = (None, None);
        let line = self.exchange(&text, "done", deadline, |info| {
            score = info.get("score").and_then(|text| text.parse().ok()).or(score);
            nodes = info.get("nodes").and_then(|text| text.parse().ok()).or(nodes);
        })?;
        let best =
            hub::read_move(game.position(), Message::parse(&line).get("move").unwrap_or_default());
        let best = best.map_err(|why| {
            Fault::new(Reason::IllegalMove, format!("said '{}': {why}", excerpt(&line)))
        })?;
        Ok(Answer { best, score, nodes })
    }

    /// Asks the engine to exit, and gives it a second.
    pub fn quit(&mut self) -> Result<(), Fault> {
        let _ = self.process.send(b"quit\n", Instant::now());
        self.process.finish(|_| Ok(()))
    }
}
