//! A tool's arguments, read as models write them.

use damier_core::{Position, Variant, text::excerpt};
use damier_players::BuiltIn;
use rmcp::model::{JsonObject, Tool};
use serde_json::Value;

use crate::{Error, backend::Setup};

const DEFAULT_OPPONENT: &str = "level 2";
/// In bytes; a FEN of a full board fits.
const MAX_TEXT: usize = 1000;

pub(crate) struct Arguments(JsonObject);

fn wrong(problem: impl ToString) -> Error {
    Error::Argument(problem.to_string())
}

impl Arguments {
    /// Refuses a name that the tool does not have.
    pub(crate) fn of(tool: &Tool, given: JsonObject) -> Result<Arguments, Error> {
        let known = tool.input_schema["properties"].as_object().ok_or(Error::Internal)?;
        let Some(unknown) = given.keys().find(|name| !known.contains_key(*name)) else {
            return Ok(Arguments(given));
        };
        let names: Vec<_> = known.keys().map(String::as_str).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        Err(wrong(format!(
            "{} has no argument '{}'; it takes {names}",
            tool.name,
            excerpt(unknown)
        )))
    }

    /// Null and empty text count as left out.
    fn text(&self, name: &str) -> Result<Option<String>, Error> {
        let text = match self.0.get(name) {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) if text.len() <= MAX_TEXT => text.trim().to_owned(),
            Some(plain @ (Value::Number(_) | Value::Bool(_))) => plain.to_string(),
            _ => return Err(wrong(format!("{name} is text of up to {MAX_TEXT} bytes"))),
        };
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    /// Whether it is the second of two words; the first is the default.
    fn is_second_of(&self, name: &str, [first, second]: [&str; 2]) -> Result<bool, Error> {
        match self.text(name)? {
            Some(word) if word.eq_ignore_ascii_case(second) => Ok(true),
            Some(word) if !word.eq_ignore_ascii_case(first) => {
                Err(wrong(format!("{name} is {first} or {second}, not '{}'", excerpt(&word))))
            }
            _ => Ok(false),
        }
    }

    pub(crate) fn variant(&self) -> Result<Option<Variant>, Error> {
        self.text("variant")?.map(|name| name.parse().map_err(wrong)).transpose()
    }

    pub(crate) fn setup(&self) -> Result<Setup, Error> {
        let variant = self.variant()?.unwrap_or_default();
        let first = variant.first_mover();
        let is_second = self.is_second_of("side", ["first", "second"])?;
        Ok(Setup { variant, side: if is_second { !first } else { first } })
    }

    pub(crate) fn leave(&self) -> Result<bool, Error> {
        self.is_second_of("leave", ["false", "true"])
    }

    /// A built-in player's id.
    pub(crate) fn opponent(&self) -> Result<String, Error> {
        let text = self.text("opponent")?.unwrap_or(DEFAULT_OPPONENT.into()).to_lowercase();
        let level = text.trim_start_matches("engine").trim_start().trim_start_matches("level");
        let text = match level.trim_start_matches([' ', '=', ':']).parse::<u32>() {
            Ok(level) => format!("engine:level={level}"),
            Err(_) => text,
        };
        Ok(text.parse::<BuiltIn>()?.id)
    }

    pub(crate) fn move_text(&self) -> Result<String, Error> {
        self.text("move")?.ok_or_else(|| wrong(r#"give the move, like {"move": "11-15"}"#))
    }

    /// An id, which is safe to put into a path.
    pub(crate) fn game(&self) -> Result<Option<String>, Error> {
        let is_id = |id: &str| id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        match self.text("game")? {
            Some(id) if !is_id(&id) => Err(Error::NotYourGame),
            id => Ok(id),
        }
    }

    pub(crate) fn position(&self) -> Result<Option<Position>, Error> {
        let variant = self.variant()?;
        match self.text("fen")? {
            Some(fen) => {
                Position::from_fen(variant.unwrap_or_default(), &fen).map(Some).map_err(wrong)
            }
            None => Ok(variant.map(Position::new)),
        }
    }
}
