//! The engine's options as Hub parameters.

use damier_engine::{Level, MAX_THREADS};
use damier_players::{BookChoice, EngineOptions, HashSize};
use damier_wire::hub;

use crate::cli::{args::number, engine_args::parse_hash};

/// The `param` lines, with the present values.
pub(super) fn declare(options: &EngineOptions) -> [String; 5] {
    let int = |name: &str, value: u64, max: u64| {
        format!("param name={name} value={value} type=int min=1 max={max}")
    };
    let string = |name: &str, value: &str| {
        format!("param name={name} value={} type=string", hub::value(value))
    };
    let level = options.level.map_or(Level::HIGHEST, Level::number);
    let hash = options.hash.unwrap_or(HashSize::DEFAULT);
    [
        int("level", level.into(), Level::HIGHEST.into()),
        int("hash", hash.megabytes(), HashSize::largest().megabytes()),
        int("threads", options.threads as u64, MAX_THREADS as u64),
        string("book", &options.book.as_ref().unwrap_or(&BookChoice::Off).to_string()),
        string("tables", &options.tables.as_deref().unwrap_or("".as_ref()).to_string_lossy()),
    ]
}

/// Sets a parameter, or leaves it as it was and says why; `None` if there is no such parameter.
pub(super) fn set(
    options: &mut EngineOptions,
    name: &str,
    value: &str,
) -> Option<Result<(), String>> {
    Some(match name {
        "level" => {
            number("level", 1, Level::HIGHEST)(value).map(|level| options.level = Level::new(level))
        }
        "hash" => {
            parse_hash(value).map(|hash| options.hash = Some(hash)).map_err(|why| why.to_string())
        }
        "threads" => {
            number("threads", 1, MAX_THREADS)(value).map(|threads| options.threads = threads)
        }
        "book" => {
            options.book = Some(value.into());
            Ok(())
        }
        "tables" => {
            options.tables = (!value.is_empty()).then(|| value.into());
            Ok(())
        }
        _ => return None,
    })
}
