//! The options of an `llm:` player, and the files and the key that they name.

use std::{
    env, fs,
    net::IpAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use damier_core::text::excerpt;
use damier_process::SecretVariable;
use damier_referee::clock::parse_duration;
use serde_json::{Map, Number, Value};
use ureq::http::Uri;

use super::LlmError;
use crate::{
    SpecError,
    options::Options,
    spec::{move_time, yes_or_no},
};

const DEFAULT_KEY_VARIABLE: &str = "OPENAI_API_KEY";
const DEFAULT_RETRY_FOR: Duration = Duration::from_secs(120);
const DEFAULT_TRIES: u32 = 3;
const MAX_FILE: u64 = 1 << 20;
const PATH: &str = "/chat/completions";
/// The fields of a request that the player must be sure of.
const OWN_FIELDS: [&str; 5] = ["model", "messages", "stream", "tools", "n"];

/// A language model behind a chat endpoint, and how it is asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LlmOptions {
    pub(crate) model: String,
    pub(super) url: Uri,
    pub(super) key_variable: SecretVariable,
    needs_key: bool,
    pub(super) retry_for: Duration,
    pub(super) tries: u32,
    pub(super) shows_legal_moves: bool,
    pub(super) uses_tools: bool,
    pub(super) streams: bool,
    pub(super) move_time: Option<Duration>,
    pub(super) template: Option<PathBuf>,
    extra: Option<PathBuf>,
    fields: Map<String, Value>,
}

/// Splits a player's text before its URL, as a model's name may have a colon.
pub(crate) fn split_at_url(text: &str) -> Option<(&str, &str)> {
    let lower = text.to_ascii_lowercase();
    let mut colons = lower.match_indices(':').map(|(at, _)| at);
    let is_url = |rest: &str| rest.starts_with("http://") || rest.starts_with("https://");
    let colon = colons.find(|at| is_url(lower[at + 1..].trim_start()))?;
    Some((&text[..colon], text[colon + 1..].trim_start()))
}

fn completions_url(base: &str) -> Result<Uri, LlmError> {
    let (place, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let place = place.trim_end_matches('/');
    let url = format!("{}{PATH}{query}", place.strip_suffix(PATH).unwrap_or(place));
    let url: Uri = url.parse().map_err(|_| LlmError::BadUrl)?;
    let authority = url.authority().ok_or(LlmError::BadUrl)?;
    let has_bad_port = authority.port_u16().is_none() && authority.as_str() != authority.host();
    if authority.as_str().contains('@') {
        Err(LlmError::UserInUrl)
    } else if authority.host().is_empty() || has_bad_port || base.contains(['#', ',']) {
        Err(LlmError::BadUrl)
    } else {
        Ok(url)
    }
}

/// A text file in UTF-8 or, with a byte order mark, UTF-16.
pub(super) fn read_file(path: &Path) -> Result<String, LlmError> {
    let bad = |problem: String| LlmError::File { path: path.into(), problem };
    let about = fs::metadata(path).map_err(|error| bad(error.to_string()))?;
    if !about.is_file() || about.len() > MAX_FILE {
        return Err(bad("it must be a file of at most 1 MiB".into()));
    }
    let bytes = fs::read(path).map_err(|error| bad(error.to_string()))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, _, true) => Err(bad("save it as UTF-8".into())),
        (text, ..) => Ok(text.replace("\r\n", "\n")),
    }
}

impl LlmOptions {
    pub(crate) fn parse(url: &str, options: &mut Options) -> Result<LlmOptions, SpecError> {
        let model = options.text("model").filter(|model| !model.is_empty());
        let variable = options.text("key-env");
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        if variable.as_deref().is_some_and(|name| !is_name(name)) {
            return Err(LlmError::BadVariable.into());
        }
        let retry_for = options.value("retry-for", "a duration like 2m, or 0", |text| {
            if matches!(text, "0" | "0s") {
                Some(Duration::ZERO)
            } else {
                parse_duration(text).ok()
            }
        })?;
        let temperature = options.value("temperature", "a number from 0 to 5", |text| {
            Number::from_f64(text.parse().ok().filter(|value| (0.0..=5.0).contains(value))?)
        })?;
        let max_tokens = options.number("max-tokens", 1..=10_000_000)?;
        let mut fields = Map::new();
        fields.extend(temperature.map(|value| ("temperature".into(), value.into())));
        fields.extend(max_tokens.map(|value| ("max_tokens".into(), value.into())));
        for (name, text) in options.with_prefix("extra.FIELD") {
            let value = match serde_json::from_str(&text) {
                Ok(value) => value,
                Err(_) if text.starts_with(['{', '[', '"']) => {
                    return Err(LlmError::BadField(excerpt(&name)).into());
                }
                Err(_) => Value::String(text),
            };
            fields.insert(name, value);
        }
        Ok(LlmOptions {
            model: model.ok_or(LlmError::Form)?,
            url: completions_url(url)?,
            key_variable: SecretVariable::new(variable.as_deref().unwrap_or(DEFAULT_KEY_VARIABLE)),
            needs_key: variable.is_some(),
            retry_for: retry_for.unwrap_or(DEFAULT_RETRY_FOR),
            tries: options.number("tries", 1..=100)?.unwrap_or(DEFAULT_TRIES),
            shows_legal_moves: yes_or_no(options, "legal-moves")?.unwrap_or(true),
            uses_tools: yes_or_no(options, "tools")?.unwrap_or(false),
            streams: yes_or_no(options, "stream")?.unwrap_or(false),
            move_time: move_time(options)?,
            template: options.text("template").map(PathBuf::from),
            extra: options.text("extra").map(PathBuf::from),
            fields,
        })
    }

    /// The files that decide how it plays.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        self.template.iter().chain(&self.extra).cloned().collect()
    }

    pub(super) fn is_on_loopback(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
    }

    pub(super) fn key(&self) -> Result<Option<String>, LlmError> {
        let name = self.key_variable.name();
        let value = env::var_os(name).unwrap_or_default();
        match value.to_string_lossy().trim() {
            "" if self.needs_key => Err(LlmError::NoKey(name.chars().take(24).collect())),
            "" => Ok(None),
            key if key.chars().all(|c| c.is_ascii_graphic()) => Ok(Some(key.into())),
            _ => Err(LlmError::BadKey(name.into())),
        }
    }

    /// The user's fields of each request; options go before the file.
    pub(super) fn fields(&self) -> Result<Map<String, Value>, LlmError> {
        let mut fields = match &self.extra {
            None => Map::new(),
            Some(path) => serde_json::from_str(&read_file(path)?).map_err(|error| {
                let problem = format!("it must hold one JSON object: {error}");
                LlmError::File { path: path.clone(), problem }
            })?,
        };
        fields.extend(self.fields.clone());
        match OWN_FIELDS.into_iter().find(|&name| fields.contains_key(name)) {
            Some(name) => Err(LlmError::OwnField(name)),
            None => Ok(fields),
        }
    }
}
