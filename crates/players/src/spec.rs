//! Players as they are named on the command line: `engine:depth=8`, `json,name=ann:./bot`.

use std::{path::PathBuf, str::FromStr, time::Duration};

use damier_core::text::excerpt;
use damier_engine::{Level, MAX_DEPTH, MAX_THREADS};
use damier_process::{Program, split_command};
use damier_referee::clock::parse_duration;
use damier_wire::{course::Dialect, dxp::MAX_COUNT};

use super::{
    HashSize, Player,
    course::CoursePlayer,
    dxp::{DxpOptions, DxpPlayer},
    engine::{EngineOptions, EnginePlayer},
    hub::{HubOptions, HubPlayer},
    json::{JsonPlayer, Speaker},
    llm::{LlmError, LlmOptions, LlmPlayer, split_at_url},
    mcts::{DEFAULT_SIMULATIONS, MAX_LEAVES, MAX_SIMULATIONS, MctsPlayer},
    options::{OptionError, Options},
    outside::LaunchOptions,
    python::PythonAgent,
    simple::Picker,
};

const KINDS: &str = "random, greedy, human, engine[:level=N], mcts[:simulations=N], json:COMMAND, course:COMMAND, hub:COMMAND, dxp:HOST:PORT, python:module:Class, onnx:FILE or llm,model=NAME:URL";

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
    /// A program that listens for DamExchange.
    Dxp(DxpOptions),
    /// A Python agent or engine.
    Python(PythonAgent),
    /// A language model behind a chat endpoint.
    Llm(Box<LlmOptions>),
}

/// A player that is not yet running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerSpec {
    /// The text that it was read from.
    pub text: String,
    /// Its name in tables and files: the `name` option, or else its model or the text.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// Its fingerprint, if whoever made it knows all of its files.
    pub digest: Option<String>,
}

/// Text that names no player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpecError {
    /// Its first word is no kind of player.
    #[error("unknown player '{0}': use {KINDS}")]
    UnknownKind(String),
    /// One of its options is wrong.
    #[error(transparent)]
    Option(#[from] OptionError),
    /// The engine is given two kinds of strength.
    #[error("give the engine a level, or a depth or nodes, not both")]
    LevelAndLimit,
    /// The command cannot be split into words.
    #[error("the command '{0}' has a quote that is not closed")]
    OpenQuote(String),
    /// A kind of program has no command.
    #[error("{0} needs a command, like '{0}:python3 bot.py'")]
    NoCommand(String),
    /// A DamExchange player lacks its host or its port.
    #[error(
        "write a DamExchange player like dxp:127.0.0.1:27531, with options before the first colon; not dxp:{0}"
    )]
    NoAddress(String),
    /// A Python player lacks its module or its class.
    #[error("write a Python player like python:my_module:MyAgent, not python:{0}")]
    NoClass(String),
    /// A network has no file.
    #[error("onnx needs a file, like onnx:model.onnx or onnx,simulations=100:model.onnx")]
    NoModel,
    /// A language model is not named rightly.
    #[error(transparent)]
    Llm(#[from] LlmError),
}

impl FromStr for PlayerSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<PlayerSpec, SpecError> {
        parse(text.trim())
    }
}

/// The text before and after the first colon, passing over a drive's in an option, as in `dir=C:\bots`.
fn split_at_colon(text: &str) -> (&str, &str) {
    let is_of_drive = |at: usize| {
        let has_letter =
            matches!(text.as_bytes()[..at], [.., b'=', letter] if letter.is_ascii_alphabetic());
        cfg!(windows) && has_letter && text[at + 1..].starts_with(['\\', '/'])
    };
    let colon = text.match_indices(':').find(|&(at, _)| !is_of_drive(at));
    colon.map_or((text, ""), |(at, _)| (&text[..at], &text[at + 1..]))
}

fn parse(text: &str) -> Result<PlayerSpec, SpecError> {
    let (head, tail) = split_at_colon(text);
    let mut head = head.split(',');
    let word = head.next().unwrap_or_default().trim().to_ascii_lowercase();
    if word == "llm" {
        return language_model(text);
    }
    let is_program = matches!(word.as_str(), "json" | "course" | "hub" | "dxp" | "python" | "onnx");
    if !is_program && !matches!(word.as_str(), "random" | "greedy" | "human" | "engine" | "mcts") {
        return Err(SpecError::UnknownKind(excerpt(text)));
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
        "dxp" => Kind::Dxp(dxp(tail.trim(), &mut options)?),
        "onnx" => Kind::Python(onnx(tail.trim(), &mut options)?),
        _ => Kind::Python(python(tail, &mut options)?),
    };
    options.finish(&word)?;
    let name = name.replace(char::is_control, " ");
    Ok(PlayerSpec { text: text.into(), name, kind, digest: None })
}

fn language_model(text: &str) -> Result<PlayerSpec, SpecError> {
    let (head, url) = split_at_url(text).ok_or(LlmError::Form)?;
    let mut options = Options::parse(head.split(',').skip(1))?;
    let name = options.text("name").filter(|name| !name.is_empty());
    let llm = LlmOptions::parse(url, &mut options)?;
    options.finish("llm")?;
    let name = name.as_ref().unwrap_or(&llm.model).replace(char::is_control, " ");
    Ok(PlayerSpec { text: text.into(), name, kind: Kind::Llm(llm.into()), digest: None })
}

fn engine(options: &mut Options) -> Result<EngineOptions, SpecError> {
    let depth = options.number("depth", 1..=MAX_DEPTH)?;
    let threads = options.number("threads", 1..=MAX_THREADS)?.unwrap_or(1);
    let levels = "a number from 1 to 8, or one with a fraction below 7, like 2.5";
    let level = options.value("level", levels, |text| Level::with_fraction(text.parse().ok()?))?;
    let nodes = options.number("nodes", 1..=u64::MAX)?;
    if (depth.is_some() || nodes.is_some()) && level.is_some() {
        return Err(SpecError::LevelAndLimit);
    }
    let [tables, weights] = ["tables", "weights"].map(|key| options.text(key).map(PathBuf::from));
    let book = options.text("book").map(|text| text.as_str().into());
    let hash = options.value("hash", HashSize::ALLOWED, |text| text.parse().ok())?;
    let move_time = move_time(options)?;
    let is_timed = yes_or_no(options, "timed")?.unwrap_or(true);
    Ok(EngineOptions {
        depth,
        level,
        nodes,
        move_time,
        tables,
        weights,
        book,
        hash,
        threads,
        leisure: None,
        is_timed,
    })
}

pub(crate) fn move_time(options: &mut Options) -> Result<Option<Duration>, OptionError> {
    options.value("move-time", "a duration like 100ms", |text| parse_duration(text).ok())
}

fn program(kind: &str, command: &str, options: &mut Options) -> Result<Program, SpecError> {
    match split_command(command) {
        None => Err(SpecError::OpenQuote(excerpt(command))),
        Some(words) if words.is_empty() => Err(SpecError::NoCommand(kind.into())),
        Some(words) => Ok(Program { words, dir: options.text("dir").map(PathBuf::from) }),
    }
}

pub(crate) fn yes_or_no(
    options: &mut Options,
    key: &'static str,
) -> Result<Option<bool>, OptionError> {
    options.value(key, "yes or no", |text| match text.to_ascii_lowercase().as_str() {
        "yes" | "true" => Some(true),
        "no" | "false" => Some(false),
        _ => None,
    })
}

fn dialect(options: &mut Options) -> Result<Dialect, SpecError> {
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

fn dxp(address: &str, options: &mut Options) -> Result<DxpOptions, SpecError> {
    let is_whole =
        |(host, port): (&str, &str)| !host.is_empty() && matches!(port.parse(), Ok(1u16..));
    if !address.rsplit_once(':').is_some_and(is_whole) {
        return Err(SpecError::NoAddress(excerpt(address)));
    }
    Ok(DxpOptions {
        address: address.into(),
        minutes: options.number("minutes", 1..=MAX_COUNT)?,
        moves: options.number("moves", 0..=MAX_COUNT)?,
    })
}

fn python(target: &str, options: &mut Options) -> Result<PythonAgent, SpecError> {
    let named =
        target.rsplit_once(':').filter(|(module, class)| !module.is_empty() && !class.is_empty());
    let (module, class) = named.ok_or_else(|| SpecError::NoClass(excerpt(target)))?;
    let dir = options.text("dir").map(PathBuf::from);
    let keywords = options.rest();
    Ok(PythonAgent { module: module.trim().into(), class: class.trim().into(), keywords, dir })
}

/// A network is run by the Python package, which has onnxruntime.
fn onnx(file: &str, options: &mut Options) -> Result<PythonAgent, SpecError> {
    if file.is_empty() {
        return Err(SpecError::NoModel);
    }
    let mut keywords = vec![("model".into(), file.into())];
    for (key, range) in [("simulations", 0..=MAX_SIMULATIONS), ("leaves", 1..=MAX_LEAVES)] {
        keywords.extend(options.number(key, range)?.map(|count| (key.into(), count.to_string())));
    }
    let dir = options.text("dir").map(PathBuf::from);
    Ok(PythonAgent { module: "draughts.onnx".into(), class: "OnnxAgent".into(), keywords, dir })
}

impl PlayerSpec {
    /// Whether it is one of Damier's own players, which need nothing outside this process.
    pub fn is_built_in(&self) -> bool {
        matches!(self.kind, Kind::Random | Kind::Greedy | Kind::Engine(_) | Kind::Mcts(_))
    }

    /// Its name if it was given one, and else its kind: a command is no name to publish.
    pub fn public_name(&self) -> &str {
        let kind = self.text.split([':', ',']).next().unwrap_or_default();
        if self.name == self.text { kind } else { &self.name }
    }

    /// Whether it is a language model.
    pub fn is_model(&self) -> bool {
        matches!(self.kind, Kind::Llm(..))
    }

    /// Its text, with commas between all options but those that do not change its play.
    pub(crate) fn text_without_name(&self) -> String {
        let is_llm = matches!(self.kind, Kind::Llm(_));
        let parts = if is_llm { split_at_url(&self.text) } else { self.text.split_once(':') };
        let (head, tail) = parts.unwrap_or((&self.text, ""));
        let is_program = matches!(
            self.kind,
            Kind::Json(_) | Kind::Course(..) | Kind::Hub(..) | Kind::Dxp(_) | Kind::Python(_)
        );
        let (options, command) = if is_program || is_llm { ("", tail) } else { (tail, "") };
        let ignored: &[&str] = if is_llm { &["name", "key-env", "retry-for"] } else { &["name"] };
        let is_ignored = |item: &str| {
            let key = item.split_once('=').map_or("", |(key, _)| key.trim());
            ignored.iter().any(|ignored| key.eq_ignore_ascii_case(ignored))
        };
        let items = head.split(',').chain(options.split(',')).filter(|item| !is_ignored(item));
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
            Kind::Json(program) => Box::new(JsonPlayer::new(program, launch, Speaker::Command)),
            Kind::Course(program, dialect) => Box::new(CoursePlayer::new(program, dialect, launch)),
            Kind::Hub(program, options) => Box::new(HubPlayer::new(program, options, launch)),
            Kind::Dxp(options) => Box::new(DxpPlayer::new(options, launch)),
            Kind::Llm(options) => Box::new(LlmPlayer::new(*options, &launch)),
            Kind::Python(agent) => {
                Box::new(JsonPlayer::new(agent.program(&launch), launch, Speaker::Python))
            }
        })
    }
}
