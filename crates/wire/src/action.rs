//! What a player answers in JSON.

use damier_core::{
    Illegality, Move, MoveError, Position,
    notation::{self, Style},
};
use damier_referee::{Action, Refusals};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::view::MoveView;

/// An action as it is written.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ActionMessage {
    /// A move by its ends.
    Move {
        /// The square left.
        from: u8,
        /// The final square.
        to: u8,
        /// The captured squares in any order, to pick among moves with the same ends.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schema(value_type = Option<Vec<u32>>)]
        captures: Option<Vec<u8>>,
    },
    /// Gives up.
    Resign,
}

/// Why an action was refused, with the legal moves.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ActionError {
    /// It has the wrong form.
    #[error(
        r#"not an action ({problem}): send {{"type": "move", "from": 9, "to": 13}} or {{"type": "resign"}}; legal moves: {legal}"#
    )]
    Unreadable {
        /// What is wrong with it.
        problem: String,
        /// The moves, as many as a message lists.
        legal: String,
    },
    /// No legal move fits.
    #[error("from {from} to {to} is not legal: {why}; legal moves: {legal}")]
    Illegal {
        /// The origin as it was given.
        from: u8,
        /// Likewise, the final square.
        to: u8,
        /// The rule that it breaks.
        why: String,
        /// The moves, as many as a message lists.
        legal: String,
    },
}

fn legal_moves(position: &Position) -> String {
    notation::listed("", &notation::list_legal(position, Style::NUMERIC))
}

impl ActionError {
    /// One refusal of its kind.
    pub fn refusal(&self) -> Refusals {
        match self {
            ActionError::Unreadable { .. } => Refusals { unreadable: 1, ..Refusals::default() },
            ActionError::Illegal { .. } => Refusals { illegal: 1, ..Refusals::default() },
        }
    }

    /// The error for text that is no action.
    pub fn unreadable(position: &Position, problem: impl ToString) -> ActionError {
        let problem = problem.to_string().chars().take(200).collect();
        ActionError::Unreadable { problem, legal: legal_moves(position) }
    }
}

impl ActionMessage {
    /// The message for a move.
    pub fn of(position: &Position, mv: Move) -> ActionMessage {
        let MoveView { from, to, captures } = MoveView::of(position, mv);
        ActionMessage::Move { from, to, captures: Some(captures) }
    }

    /// The action that is meant, or why there is none, with the legal moves.
    pub fn resolve(&self, position: &Position) -> Result<Action, ActionError> {
        match self {
            ActionMessage::Resign => Ok(Action::Resign),
            ActionMessage::Move { from, to, captures } => {
                // Clients that always send the field leave it empty when they do not care.
                let captures = captures.as_deref().filter(|captures| !captures.is_empty());
                numbered_move(position, *from, *to, captures).map(Action::Move)
            }
        }
    }
}

/// [`notation::by_ends`] for squares that come as numbers, which may be off the board.
pub(crate) fn numbered_move(
    position: &Position,
    from: u8,
    to: u8,
    captures: Option<&[u8]>,
) -> Result<Move, ActionError> {
    let legal = position.legal_moves();
    let square = |&number: &u8| position.variant().square(number);
    let find = || {
        let captures: Option<Vec<_>> = match captures {
            Some(numbers) => Some(numbers.iter().map(square).collect::<Option<_>>()?),
            None => None,
        };
        notation::by_ends(position, &legal, square(&from)?, square(&to)?, captures.as_deref())
    };
    find().ok_or_else(|| {
        let why = match position.parse_move(&format!("{from}-{to}")) {
            Err(MoveError::Illegal { why, .. }) => why.to_string(),
            Err(MoveError::Unreadable { problem, .. }) => problem,
            _ if legal.is_empty() => Illegality::GameOver.to_string(),
            _ => "it does not take those squares".into(),
        };
        ActionError::Illegal { from, to, why, legal: legal_moves(position) }
    })
}
