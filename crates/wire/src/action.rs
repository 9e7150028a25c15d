//! What a player answers in JSON.

use damier_core::{
    Illegality, Move, MoveError, Position, Square,
    notation::{self, Style},
};
use damier_referee::Action;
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

/// The legal moves, as many as a message lists.
fn legal_moves(position: &Position) -> String {
    notation::listed("", &notation::list_legal(position, Style::NUMERIC))
}

/// Says what an action looks like, after what was wrong with one and before the legal moves.
pub fn unreadable(position: &Position, problem: impl ToString) -> String {
    let form = r#"send {"type": "move", "from": 9, "to": 13} or {"type": "resign"}"#;
    let legal = legal_moves(position);
    format!(
        "not an action ({}): {form}; legal moves: {legal}",
        problem.to_string().chars().take(200).collect::<String>()
    )
}

impl ActionMessage {
    /// The message for a move.
    pub fn of(position: &Position, mv: Move) -> ActionMessage {
        let MoveView { from, to, captures } = MoveView::of(position, mv);
        ActionMessage::Move { from, to, captures: Some(captures) }
    }

    /// The action that is meant, or why there is none, with the legal moves.
    pub fn resolve(&self, position: &Position) -> Result<Action, String> {
        match self {
            ActionMessage::Resign => Ok(Action::Resign),
            ActionMessage::Move { from, to, captures } => {
                // Clients that always send the field leave it empty when they do not care.
                let captures = captures.as_deref().filter(|captures| !captures.is_empty());
                find_move(position, *from, *to, captures).map(Action::Move)
            }
        }
    }
}

/// The legal move with these ends and, if they are given, exactly these captures.
pub fn find_move(
    position: &Position,
    from: u8,
    to: u8,
    captures: Option<&[u8]>,
) -> Result<Move, String> {
    let mut wanted = captures.map(<[u8]>::to_vec);
    wanted.iter_mut().for_each(|wanted| wanted.sort_unstable());
    let legal = position.legal_moves();
    let fitting = legal.iter().copied().filter(|mv| {
        (mv.from().number(), mv.to().number()) == (from, to)
            && wanted
                .as_ref()
                .is_none_or(|wanted| mv.captures().map(Square::number).eq(wanted.iter().copied()))
    });
    notation::preferred(position, fitting).ok_or_else(|| {
        let why = match position.parse_move(&format!("{from}-{to}")) {
            Err(MoveError::Illegal { why, .. }) => why.to_string(),
            Err(MoveError::Unreadable { problem, .. }) => problem,
            _ if legal.is_empty() => Illegality::GameOver.to_string(),
            _ => "it does not take those squares".into(),
        };
        let legal = legal_moves(position);
        format!("from {from} to {to} is not legal: {why}; legal moves: {legal}")
    })
}
