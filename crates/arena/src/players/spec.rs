//! Players as they are named on the command line: `engine:depth=8,name=deep`.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use damier_core::text::excerpt;
use damier_engine::{MAX_DEPTH, MAX_THREADS};

use super::{
    Player,
    engine::{EngineOptions, EnginePlayer},
    simple::Picker,
};

const KINDS: &str = "random, greedy, human or engine[:depth=N]";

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
}

/// A player that is not yet running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerSpec {
    /// Its name in tables and files: the `name` option, or else the text that it was read from.
    pub name: String,
    /// What it is.
    pub kind: Kind,
}

/// Text that names no player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(String);

/// A player's `key=value` options, which are taken out one by one as they are understood.
struct Options {
    given: Vec<(String, String)>,
    known: Vec<&'static str>,
}

impl Options {
    fn parse<'a>(items: impl Iterator<Item = &'a str>) -> Result<Options, SpecError> {
        let mut given: Vec<(String, String)> = Vec::new();
        for item in items.filter(|item| !item.trim().is_empty()) {
            let Some((key, value)) = item.split_once('=').map(|(k, v)| (k.trim(), v.trim())) else {
                return Err(SpecError(format!(
                    "write the option '{}' as name=value",
                    excerpt(item)
                )));
            };
            if given.iter().any(|(seen, _)| seen.eq_ignore_ascii_case(key)) {
                return Err(SpecError(format!("the option '{}' is given twice", excerpt(key))));
            }
            given.push((key.into(), value.into()));
        }
        Ok(Options { given, known: Vec::new() })
    }

    fn text(&mut self, key: &'static str) -> Option<String> {
        self.known.push(key);
        let index = self.given.iter().position(|(given, _)| given.eq_ignore_ascii_case(key))?;
        Some(self.given.remove(index).1)
    }

    fn number<T>(
        &mut self,
        key: &'static str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, SpecError>
    where
        T: FromStr + PartialOrd + Display,
    {
        let Some(text) = self.text(key) else { return Ok(None) };
        let (low, high) = (range.start(), range.end());
        match text.parse().ok().filter(|number| range.contains(number)) {
            None => Err(SpecError(format!(
                "{key} is a number from {low} to {high}, not '{}'",
                excerpt(&text)
            ))),
            number => Ok(number),
        }
    }

    fn finish(self, kind: &str) -> Result<(), SpecError> {
        self.given.first().map_or(Ok(()), |(key, _)| {
            let known = self.known.join(", ");
            Err(SpecError(format!("{kind} has no option '{}': it takes {known}", excerpt(key))))
        })
    }
}

impl FromStr for PlayerSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<PlayerSpec, SpecError> {
        let text = text.trim();
        let (head, tail) = text.split_once(':').unwrap_or((text, ""));
        let mut head = head.split(',');
        let word = head.next().unwrap_or_default().trim().to_ascii_lowercase();
        if !matches!(word.as_str(), "random" | "greedy" | "human" | "engine") {
            return Err(SpecError(format!("unknown player '{}': use {KINDS}", excerpt(text))));
        }
        let mut options = Options::parse(head.chain(tail.split(',')))?;
        let name = options.text("name").filter(|name| !name.is_empty()).unwrap_or(text.into());
        let kind = match word.as_str() {
            "random" => Kind::Random,
            "greedy" => Kind::Greedy,
            "human" => Kind::Human,
            _ => Kind::Engine(EngineOptions {
                depth: options.number("depth", 1..=MAX_DEPTH)?,
                threads: options.number("threads", 1..=MAX_THREADS)?.unwrap_or(1),
                leisure: None,
            }),
        };
        options.finish(&word)?;
        Ok(PlayerSpec { name: name.replace(char::is_control, " "), kind })
    }
}

impl PlayerSpec {
    /// Makes the player; `None` for a person, as only the caller knows how to reach one.
    pub fn build(&self) -> Option<Box<dyn Player>> {
        Some(match &self.kind {
            Kind::Random => Box::new(Picker::random()),
            Kind::Greedy => Box::new(Picker::greedy()),
            Kind::Human => return None,
            Kind::Engine(options) => Box::new(EnginePlayer::new(options)),
        })
    }
}
