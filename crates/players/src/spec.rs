//! Players as they are named on the command line: `engine:depth=8`, `json,name=ann:./bot`.

use std::{path::PathBuf, str::FromStr, time::Duration};

use damier_core::{Game, Variant, text::excerpt};
use damier_engine::{Level, MAX_DEPTH, MAX_THREADS};
use damier_process::Program;
use damier_referee::{
    Referee,
    clock::{TimeControl, parse_duration},
};
use damier_wire::course::Dialect;

use super::{
    Player,
    course::CoursePlayer,
    engine::{EngineOptions, EnginePlayer},
    hub::{HubOptions, HubPlayer},
    json::{self, JsonPlayer},
    mcts::{DEFAULT_SIMULATIONS, MAX_SIMULATIONS, MctsPlayer},
    options::Options,
    outside::{self, LaunchOptions},
    python::PythonAgent,
    simple::Picker,
};

const KINDS: &str = "random, greedy, human, engine[:level=N], mcts[:simulations=N], json:COMMAND, course:COMMAND, hub:COMMAND or python:module:Class";

/// What sort of player it is, with its options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Any legal move.
    Random,
    /// The move that takes most.
    Greedy,
    /// A person, whom the caller must provide.
    Human,
    /// Our engine.
    Engine(EngineOptions),
    /// Tree search with so many random playouts for a move.
    Mcts(u32),
    /// A program that speaks JSON.
    Json(Program),
    /// A program for the course protocol.
    Course(Program, Dialect),
    /// An engine that speaks Hub.
    Hub(Program, HubOptions),
    /// A Python agent or engine.
    Python(PythonAgent),
}

/// A player that is not yet running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerSpec {
    /// The text that it was read from.
    pub text: String,
    /// Its name in tables and files: the `name` option, or else the text.
    pub name: String,
    /// What it is.
    pub kind: Kind,
}

/// Text that names no player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(String);

impl FromStr for PlayerSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<PlayerSpec, SpecError> {
        parse(text.trim()).map_err(SpecError)
    }
}

fn parse(text: &str) -> Result<PlayerSpec, String> {
    let (head, tail) = text.split_once(':').unwrap_or((text, ""));
    let mut head = head.split(',');
    let word = head.next().unwrap_or_default().trim().to_ascii_lowercase();
    let is_program = matches!(word.as_str(), "json" | "course" | "hub" | "python");
    if !is_program && !matches!(word.as_str(), "random" | "greedy" | "human" | "engine" | "mcts") {
        return Err(format!("unknown player '{}': use {KINDS}", excerpt(text)));
    }
    let mut options = Options::parse(head.chain(tail.split(',').filter(|_| !is_program)))?;
    let name = options.text("name").filter(|name| !name.is_empty()).unwrap_or(text.into());
    let kind = match word.as_str() {
        "random" => Kind::Random,
        "greedy" => Kind::Greedy,
        "human" => Kind::Human,
        "engine" => Kind::Engine(engine(&mut options)?),
        "mcts" => Kind::Mcts(
            options.number("simulations", 1..=MAX_SIMULATIONS)?.unwrap_or(DEFAULT_SIMULATIONS),
        ),
        "json" => Kind::Json(program(&word, tail, &mut options)?),
        "course" => Kind::Course(program(&word, tail, &mut options)?, dialect(&mut options)?),
        "hub" => Kind::Hub(
            program(&word, tail, &mut options)?,
            HubOptions {
                depth: options.number("depth", 1..=1000)?,
                move_time: move_time(&mut options)?,
                params: options.rest(),
            },
        ),
        _ => Kind::Python(python(tail, &mut options)?),
    };
    options.finish(&word)?;
    Ok(PlayerSpec { text: text.into(), name: name.replace(char::is_control, " "), kind })
}

fn engine(options: &mut Options) -> Result<EngineOptions, String> {
    let depth = options.number("depth", 1..=MAX_DEPTH)?;
    let threads = options.number("threads", 1..=MAX_THREADS)?.unwrap_or(1);
    let levels = "a number from 1 to 8, or one with a fraction below 7, like 2.5";
    let level = options.value("level", levels, |text| Level::with_fraction(text.parse().ok()?))?;
    let nodes = options.number("nodes", 1..=u64::MAX)?;
    if (depth.is_some() || nodes.is_some()) && level.is_some() {
        return Err("give the engine a level, or a depth or nodes, not both".into());
    }
    let [tables, weights] = ["tables", "weights"].map(|key| options.text(key).map(PathBuf::from));
    let move_time = move_time(options)?;
    let is_timed = yes_or_no(options, "timed")?.unwrap_or(true);
    Ok(EngineOptions {
        depth,
        level,
        nodes,
        move_time,
        tables,
        weights,
        threads,
        leisure: None,
        is_timed,
    })
}

fn move_time(options: &mut Options) -> Result<Option<Duration>, String> {
    options.value("move-time", "a duration like 100ms", |text| parse_duration(text).ok())
}

fn program(kind: &str, command: &str, options: &mut Options) -> Result<Program, String> {
    match shlex::split(command) {
        None => Err(format!("the command '{}' has a quote that is not closed", excerpt(command))),
        Some(words) if words.is_empty() => {
            Err(format!("{kind} needs a command, like '{kind}:python3 bot.py'"))
        }
        Some(words) => Ok(Program { words, dir: options.text("dir").map(PathBuf::from) }),
    }
}

fn yes_or_no(options: &mut Options, key: &'static str) -> Result<Option<bool>, String> {
    options.value(key, "yes or no", |text| match text.to_ascii_lowercase().as_str() {
        "yes" | "true" => Some(true),
        "no" | "false" => Some(false),
        _ => None,
    })
}

fn dialect(options: &mut Options) -> Result<Dialect, String> {
    let flip = yes_or_no(options, "flip")?;
    let kings = options.value("kings", "two symbols like pk/ok", |text| {
        let symbols = <[&str; 2]>::from(text.split_once('/')?);
        let is_symbol = |symbol: &&str| {
            !symbol.is_empty() && symbol.chars().all(|c| c.is_alphanumeric() || "-_*".contains(c))
        };
        symbols.iter().all(is_symbol).then(|| symbols.map(String::from))
    })?;
    let default = Dialect::default();
    Ok(Dialect { flip: flip.unwrap_or(default.flip), kings: kings.unwrap_or(default.kings) })
}

fn python(target: &str, options: &mut Options) -> Result<PythonAgent, String> {
    let named =
        target.rsplit_once(':').filter(|(module, class)| !module.is_empty() && !class.is_empty());
    let (module, class) = named.ok_or_else(|| {
        format!(
            "write a Python player like python:my_module:MyAgent, not python:{}",
            excerpt(target)
        )
    })?;
    let dir = options.text("dir").map(PathBuf::from);
    let keywords = options.rest();
    Ok(PythonAgent { module: module.trim().into(), class: class.trim().into(), keywords, dir })
}

impl PlayerSpec {
    /// Its text, with commas between all options but `name`.
    pub(crate) fn text_without_name(&self) -> String {
        let (head, tail) = self.text.split_once(':').unwrap_or((&self.text, ""));
        let is_program =
            matches!(self.kind, Kind::Json(_) | Kind::Course(..) | Kind::Hub(..) | Kind::Python(_));
        let (options, command) = if is_program { ("", tail) } else { (tail, "") };
        let is_name = |item: &str| {
            item.split_once('=').is_some_and(|(key, _)| key.trim().eq_ignore_ascii_case("name"))
        };
        let items = head.split(',').chain(options.split(',')).filter(|item| !is_name(item));
        let items = items.chain([command]).map(str::trim).filter(|item| !item.is_empty());
        items.collect::<Vec<_>>().join(",")
    }

    /// Makes the player; `None` for a person, as only the caller knows how to reach one.
    pub fn build(&self, launch: &LaunchOptions) -> Option<Box<dyn Player>> {
        let launch = launch.clone();
        Some(match self.kind.clone() {
            Kind::Random => Box::new(Picker::random()),
            Kind::Greedy => Box::new(Picker::greedy()),
            Kind::Human => return None,
            Kind::Engine(options) => Box::new(EnginePlayer::new(&options)),
            Kind::Mcts(simulations) => Box::new(MctsPlayer::new(simulations)),
            Kind::Json(program) => Box::new(JsonPlayer::new(program, launch, false)),
            Kind::Course(program, dialect) => Box::new(CoursePlayer::new(program, dialect, launch)),
            Kind::Hub(program, options) => Box::new(HubPlayer::new(program, options, launch)),
            Kind::Python(program) => {
                Box::new(JsonPlayer::new(program.program(&launch), launch, true))
            }
        })
    }

    /// Tries to start a program, and says why it could play no game of the variant at all.
    pub fn check(&self, variant: Variant, launch: &LaunchOptions) -> Result<(), String> {
        let referee = Referee::new(Game::new(variant), TimeControl::Unlimited, None);
        match self.kind.clone() {
            Kind::Json(program) => {
                outside::start(&program, None).map(drop).map_err(|fault| fault.detail)
            }
            Kind::Course(..) if variant.size() != 8 => {
                Err(format!("the course protocol is for 8x8 boards, not {variant}"))
            }
            Kind::Course(program, dialect) => CoursePlayer::new(program, dialect, launch.clone())
                .run(&referee)
                .map(drop)
                .map_err(|fault| fault.detail),
            Kind::Hub(program, options) => {
                HubPlayer::new(program, options, launch.clone()).check(variant)
            }
            Kind::Python(program) => outside::start(&program.program(launch), None)
                .and_then(|mut process| {
                    json::greet_python(&mut process, &referee, 0, launch.timeout)
                })
                .map_err(|fault| match fault.detail.contains("draughts._player") {
                    true => format!(
                        "{} lacks Damier's Python package: pip install it there",
                        launch.python
                    ),
                    false => fault.detail,
                }),
            Kind::Engine(options) => options.engine(variant).map(drop),
            Kind::Random | Kind::Greedy | Kind::Human | Kind::Mcts(_) => Ok(()),
        }
    }
}
