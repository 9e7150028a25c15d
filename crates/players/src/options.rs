//! A player's `key=value` options, which are taken out one by one as they are understood.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use damier_core::text::excerpt;

/// What is wrong with an option.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    /// It has no `=`.
    #[error("write the option '{0}' as name=value")]
    NoValue(String),
    /// It is there twice.
    #[error("the option '{0}' is given twice")]
    Repeated(String),
    /// Its value is not allowed.
    #[error("{key} is {allowed}, not '{given}'")]
    BadValue {
        /// Its name.
        key: &'static str,
        /// What its values are.
        allowed: String,
        /// The start of the value.
        given: String,
    },
    /// The player has no such option.
    #[error("{kind} has no option '{key}': it takes {known}")]
    Unknown {
        /// The kind of player.
        kind: String,
        /// The start of its name.
        key: String,
        /// The options that there are.
        known: String,
    },
}

pub(super) struct Options {
    given: Vec<(String, String)>,
    known: Vec<&'static str>,
}

impl Options {
    pub(super) fn parse<'a>(items: impl Iterator<Item = &'a str>) -> Result<Options, OptionError> {
        let mut given: Vec<(String, String)> = Vec::new();
        for item in items.filter(|item| !item.trim().is_empty()) {
            let Some((key, value)) = item.split_once('=').map(|(k, v)| (k.trim(), v.trim())) else {
                return Err(OptionError::NoValue(excerpt(item)));
            };
            if given.iter().any(|(seen, _)| seen.eq_ignore_ascii_case(key)) {
                return Err(OptionError::Repeated(excerpt(key)));
            }
            given.push((key.into(), value.into()));
        }
        Ok(Options { given, known: Vec::new() })
    }

    pub(super) fn text(&mut self, key: &'static str) -> Option<String> {
        self.known.push(key);
        let index = self.given.iter().position(|(given, _)| given.eq_ignore_ascii_case(key))?;
        Some(self.given.remove(index).1)
    }

    /// An option that `read` understands; `allowed` says which those are.
    pub(super) fn value<T>(
        &mut self,
        key: &'static str,
        allowed: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, OptionError> {
        let read = |text: String| {
            read(&text).ok_or_else(|| OptionError::BadValue {
                key,
                allowed: allowed.into(),
                given: excerpt(&text),
            })
        };
        self.text(key).map(read).transpose()
    }

    pub(super) fn number<T>(
        &mut self,
        key: &'static str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, OptionError>
    where
        T: FromStr + PartialOrd + Display,
    {
        let allowed = format!("a number from {} to {}", range.start(), range.end());
        self.value(key, &allowed, |text| text.parse().ok().filter(|number| range.contains(number)))
    }

    /// Takes all that start like `pattern` up to its dot, and gives them without that start.
    pub(super) fn with_prefix(&mut self, pattern: &'static str) -> Vec<(String, String)> {
        self.known.push(pattern);
        let prefix = pattern.split('.').next().unwrap_or_default();
        let field = |key: &str| {
            let (start, field) = key.split_once('.')?;
            (start.eq_ignore_ascii_case(prefix) && !field.is_empty()).then(|| field.to_owned())
        };
        let taken = self.given.extract_if(.., |(key, _)| field(key).is_some());
        taken.filter_map(|(key, value)| Some((field(&key)?, value))).collect()
    }

    /// Takes all that are left.
    pub(super) fn rest(&mut self) -> Vec<(String, String)> {
        std::mem::take(&mut self.given)
    }

    /// Refuses any that are left.
    pub(super) fn finish(self, kind: &str) -> Result<(), OptionError> {
        self.given.first().map_or(Ok(()), |(key, _)| {
            Err(OptionError::Unknown {
                kind: kind.into(),
                key: excerpt(key),
                known: self.known.join(", "),
            })
        })
    }
}
