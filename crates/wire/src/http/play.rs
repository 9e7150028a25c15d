//! An action as it is sent to an arena.

use damier_core::Reason;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::action::ActionMessage;

/// A fault of a program, for which its bridge resigns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ResignationReason {
    /// It ended, or could not be started.
    Crash,
    /// It did not answer in time.
    Time,
    /// Its answer was no legal move.
    IllegalMove,
    /// It left.
    Abandoned,
}

impl ResignationReason {
    /// The one that gives a game this reason, if any.
    pub fn of(reason: Reason) -> Option<ResignationReason> {
        use ResignationReason::*;
        [Crash, Time, IllegalMove, Abandoned].into_iter().find(|&own| Reason::from(own) == reason)
    }
}

impl From<ResignationReason> for Reason {
    fn from(reason: ResignationReason) -> Reason {
        match reason {
            ResignationReason::Crash => Reason::Crash,
            ResignationReason::Time => Reason::Time,
            ResignationReason::IllegalMove => Reason::IllegalMove,
            ResignationReason::Abandoned => Reason::Abandoned,
        }
    }
}

/// A move or a resignation.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(expecting = "an object with a type")]
pub struct Action {
    /// What is done.
    #[serde(flatten)]
    pub message: ActionMessage,
    /// With a resignation: the reason that the game ends with. Any other value is ignored.
    #[serde(default, deserialize_with = "known_reason", skip_serializing_if = "Option::is_none")]
    pub reason: Option<ResignationReason>,
}

/// Language models explain their moves in a field of this name.
fn known_reason<'a, D: Deserializer<'a>>(from: D) -> Result<Option<ResignationReason>, D::Error> {
    Ok(serde_json::from_value(Deserialize::deserialize(from)?).ok())
}

/// An action, and the state that it answers.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
pub struct Submission {
    /// That of the state which this answers.
    pub sequence: usize,
    /// On a WebSocket it is called `payload`.
    #[serde(alias = "payload")]
    pub action: Action,
}
