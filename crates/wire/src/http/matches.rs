//! A match as it is asked for, and as anybody may see it.

use damier_core::{Game, Move, Outcome, Position, Reason, notation, route};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Color, Player, Stage};
use crate::view::MoveView;

/// The most routes that are listed for one move.
const MAX_ROUTES: usize = 32;

/// A match or an invitation to be made.
#[derive(Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewMatch {
    /// The variant; `checkers` by default.
    pub game_id: Option<String>,
    /// The first mover, then the other: an agent's id or a built-in player. In an invitation, null
    /// is an empty seat.
    pub players: Vec<Option<String>>,
    /// Such as `5m`, `10s+100ms`, `5+3` or `40/5m`; none by default.
    pub clock: Option<String>,
    /// The start position, if it is not the usual one.
    pub fen: Option<String>,
    /// Moves that have been played from there.
    #[serde(default)]
    pub moves: Vec<String>,
    /// Draw lots for the first move.
    #[serde(default)]
    pub shuffle: bool,
    /// The least milliseconds before each move of a built-in player, so that people can follow.
    #[serde(default)]
    pub pace: u32,
    /// In an invitation: the id of the only one who may accept it.
    pub invitee: Option<String>,
    /// True for a rated game, which is between you and a level, from the usual start.
    pub rated: Option<bool>,
}

/// A move and where it leads.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
pub struct Step {
    /// The square left.
    pub from: u8,
    /// The final square.
    pub to: u8,
    /// The captured squares, in the order jumped.
    #[schema(value_type = Vec<u32>)]
    pub captures: Vec<u8>,
    /// As the variant's players write it.
    pub text: String,
    /// The origin and the landing squares of each way to make it. `captures` follows the first.
    pub routes: Vec<Vec<u32>>,
    /// The position after it.
    pub fen: String,
}

impl Step {
    /// A move of a position.
    pub fn of(position: &Position, mv: Move) -> Step {
        let mut after = *position;
        after.play_unchecked(mv);
        let numbers =
            |path: route::Path| path.iter().map(|square| square.number().into()).collect();
        let MoveView { from, to, captures } = MoveView::of(position, mv);
        Step {
            from,
            to,
            captures,
            text: position.notation(mv),
            routes: route::several(position, mv, MAX_ROUTES).into_iter().map(numbers).collect(),
            fen: after.fen(),
        }
    }

    /// The legal moves of a position.
    pub fn legal(position: &Position) -> Vec<Step> {
        let moves = notation::sorted(&position.legal_moves());
        moves.into_iter().map(|mv| Step::of(position, mv)).collect()
    }

    /// A game's moves after the first `known`.
    pub fn played(game: &Game, known: usize) -> Vec<Step> {
        game.history().skip(known).map(|(position, mv)| Step::of(position, mv)).collect()
    }
}

/// How a game ended.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ending {
    /// The winner's id; null in a draw, and where there are no players.
    #[schema(required)]
    pub winner: Option<String>,
    /// Null in a draw.
    #[schema(required)]
    pub winner_color: Option<Color>,
    /// Such as `no-moves` or `time`.
    pub reason: String,
    /// The same as a sentence.
    pub text: String,
}

impl Ending {
    /// An outcome, with its winner's id.
    pub fn of(outcome: Outcome, winner: Option<String>) -> Ending {
        Ending {
            winner,
            winner_color: outcome.winner().map(Color::from),
            reason: outcome.reason().name().into(),
            text: outcome.to_string(),
        }
    }

    /// The outcome of the game that ended so; `None` if the reason is not known here.
    pub fn outcome(&self, game: &Game) -> Option<Outcome> {
        let &reason = Reason::ALL.iter().find(|reason| reason.name() == self.reason)?;
        Some(damier_referee::outcome_of(game, self.winner_color.map(Into::into), reason))
    }
}

/// A player in a match.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
pub struct Seat {
    /// Who it is.
    #[serde(flatten)]
    pub player: Player,
    /// Its side.
    pub color: Color,
    /// False for a challenged player who has not taken the game up. It is not on their record.
    pub accepted: bool,
}

/// A match in a list.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MatchSummary {
    /// Its id.
    pub match_id: String,
    /// Its variant.
    pub game_id: String,
    /// How far it has come.
    pub status: Stage,
    /// The first mover, then the other; null for an empty seat.
    pub players: Vec<Option<Seat>>,
    /// Null if the queue or a tournament made it.
    #[schema(required)]
    pub created_by: Option<Player>,
    /// Whether it moves ratings.
    pub rated: bool,
    /// The tournament that it belongs to.
    #[schema(required)]
    pub tournament_id: Option<String>,
    /// The plies played.
    pub move_count: usize,
    /// The present position.
    pub fen: String,
    /// Null until it ends.
    #[schema(required)]
    pub result: Option<Ending>,
    /// In RFC 3339.
    pub created_at: String,
    /// Null until it ends.
    #[schema(required)]
    pub ended_at: Option<String>,
}

impl MatchSummary {
    /// The player of a side, unless that seat is empty.
    pub fn player(&self, color: damier_core::Color) -> Option<&Player> {
        let seat = self.players.iter().flatten().find(|seat| seat.color == color.into());
        seat.map(|seat| &seat.player)
    }
}

/// Both clocks as they stand now.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
pub struct Clocks {
    /// Such as `5m`, `10s+100ms` or `40/5m`.
    pub control: String,
    /// White's, in milliseconds.
    pub light: u64,
    /// Black's, in milliseconds.
    pub dark: u64,
}

/// What one person can ask of another in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OfferKind {
    /// To call it a draw.
    Draw,
    /// To take the asker's last move back.
    TakeBack,
}

/// An offer that waits for its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
pub struct Offer {
    /// What is asked.
    pub kind: OfferKind,
    /// Who asks.
    pub by: Color,
}

/// A match with its moves.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MatchRecord {
    /// What a list shows of it.
    #[serde(flatten)]
    pub summary: MatchSummary,
    /// What the next action must carry.
    pub sequence: usize,
    /// The position before the first move.
    pub start_fen: String,
    /// The number of moves that the match was made with, which its players did not choose.
    pub preset_moves: usize,
    /// The side to move.
    pub turn: Color,
    /// The number of moves that `moves` leaves out at the start.
    pub moves_from: usize,
    /// The moves played.
    pub moves: Vec<Step>,
    /// Empty unless the match is running.
    pub legal_moves: Vec<Step>,
    /// The plies that a draw count has left; null where none runs.
    #[schema(required)]
    pub moves_until_draw: Option<u32>,
    /// Null without clocks.
    #[schema(required)]
    pub clock: Option<Clocks>,
    /// Only between two people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offer: Option<Offer>,
}
