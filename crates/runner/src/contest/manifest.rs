//! A hand-in's `damier.toml`.

use serde::{Deserialize, Serialize};

use super::{
    files::{Files, folder, is_manifest},
    hand_in::printable,
    recipe::NoRecipe,
};

const MAX_BYTES: usize = 16 << 10;
const MAX_NAME_CHARS: usize = 60;

/// How a program is spoken to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Protocol {
    Json,
    Course,
    /// It is no command, but an agent's `module:Class`.
    Python,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    build: Option<String>,
    run: Option<String>,
    protocol: Option<String>,
    name: Option<String>,
}

#[derive(Default)]
pub(super) struct Manifest {
    pub(super) build: Option<String>,
    pub(super) run: Option<String>,
    pub(super) protocol: Option<Protocol>,
    pub(super) name: Option<String>,
}

impl Manifest {
    /// That of a hand-in; an empty one if it has none.
    pub(super) fn of(files: &Files) -> Result<Manifest, NoRecipe> {
        let found = files.iter().find(|(path, _)| is_manifest(path) && folder(path).is_empty());
        let Some((_, bytes)) = found else { return Ok(Manifest::default()) };
        if bytes.len() > MAX_BYTES {
            return Err(NoRecipe::LongManifest(MAX_BYTES));
        }
        let text = String::from_utf8_lossy(bytes);
        let fields: Fields = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            NoRecipe::BadManifest { line, why: printable(error.message()) }
        })?;
        let given = |text: Option<String>| {
            text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
        };
        let protocol = match given(fields.protocol).map(|text| text.to_lowercase()).as_deref() {
            None => None,
            Some("json") => Some(Protocol::Json),
            Some("course") => Some(Protocol::Course),
            Some("python" | "agent") => Some(Protocol::Python),
            Some(other) => return Err(NoRecipe::UnknownProtocol(other.into())),
        };
        let shorten =
            |name: String| printable(&name.chars().take(MAX_NAME_CHARS).collect::<String>());
        let name = given(fields.name).map(shorten);
        Ok(Manifest { build: given(fields.build), run: given(fields.run), protocol, name })
    }
}
