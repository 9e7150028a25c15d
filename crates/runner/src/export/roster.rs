//! What the exports of a contest tell of each hand-in, whether or not it played.

use serde::Serialize;

use crate::contest::Status;

/// One hand-in.
#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    /// The name of its entry.
    pub name: String,
    /// Whether it could play.
    pub status: Status,
    /// Why not. It may quote what the program printed.
    pub message: Option<String>,
    /// The name of its folder or file, or of its student.
    pub hand_in: String,
    /// The student's number, in a download.
    pub number: Option<String>,
    /// What students see in place of its name, if the contest is anonymous.
    pub alias: Option<String>,
    /// Its index among the players.
    pub player: Option<usize>,
    /// Elo on the fixed scale.
    pub rating: Option<f64>,
    /// Half the 95% interval.
    pub rating_error: Option<f64>,
    /// The other entries with the same source.
    pub same_source: Vec<String>,
    /// What its build and its smoke game printed.
    pub log: String,
}

impl Listed {
    /// The name that students see.
    pub fn shown(&self) -> &str {
        self.alias.as_deref().unwrap_or(&self.name)
    }

    /// Its rating with the interval, if it has one.
    pub fn rating_text(&self) -> Option<String> {
        Some(format!("{} ± {}", self.rating?, self.rating_error?))
    }
}
