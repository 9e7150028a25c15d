//! What a player is told: the same JSON for programs on a pipe and agents over HTTP.

use damier_core::{Color, Move, Position, Reason, Square, notation, raw::RawGame, route, rules};
use damier_referee::Referee;
use serde::Serialize;
use utoipa::ToSchema;

/// `dark` or `light`.
pub fn shade(color: Color) -> &'static str {
    match color {
        Color::White => "light",
        Color::Black => "dark",
    }
}

/// A piece on the board.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Cell {
    /// `dark` or `light`.
    pub player: &'static str,
    /// Whether it is a king.
    pub king: bool,
    /// The number of its square.
    pub position: u8,
}

/// A move by its ends.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct MoveView {
    /// The square left.
    pub from: u8,
    /// The final square.
    pub to: u8,
    /// The captured squares, in the order jumped.
    #[schema(value_type = Vec<u32>)]
    pub captures: Vec<u8>,
}

impl MoveView {
    /// A move of a position.
    pub fn of(position: &Position, mv: Move) -> MoveView {
        let captures = route::of(position, mv).captures.into_iter().map(Square::number).collect();
        MoveView { from: mv.from().number(), to: mv.to().number(), captures }
    }
}

/// Both clocks, in milliseconds.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ClockView {
    /// The receiver's.
    pub you: u64,
    /// The opponent's.
    pub opponent: u64,
}

/// How the game ended.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ResultView {
    /// The winner's id; null in a draw.
    pub winner: Option<String>,
    /// Why it ended.
    pub reason: &'static str,
}

/// A game as one of its players sees it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct View {
    /// The variant's name.
    pub game_id: &'static str,
    /// The receiver's id.
    pub you: String,
    /// The actions applied so far; a resignation counts.
    pub turn_number: usize,
    /// `dark` or `light`.
    pub your_color: &'static str,
    /// Rows from the top, the same way up for both players.
    pub board: Vec<Vec<Option<Cell>>>,
    /// Present only on the receiver's turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legal_moves: Option<Vec<MoveView>>,
    /// The move before.
    pub last_move: Option<MoveView>,
    /// The plies played.
    pub move_count: usize,
    /// The plies that the draw count which ends first has reached.
    pub draw_counter: u16,
    /// The plies that it has left; null where no count runs.
    pub moves_until_draw: Option<u16>,
    /// The id of the side to move.
    pub current_player: String,
    /// False once the game is over.
    pub is_your_turn: bool,
    /// The game's id.
    pub match_id: String,
    /// The position.
    pub fen: String,
    /// Null without clocks.
    pub clock: Option<ClockView>,
    /// Under a clock with periods: the moves that the side to move has left in its period, this one
    /// included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves_to_go: Option<u32>,
    /// Null while the game runs.
    pub result: Option<ResultView>,
}

/// The actions that have been applied in a game.
pub fn turn_number(referee: &Referee) -> usize {
    let resigned = referee.outcome().is_some_and(|outcome| outcome.reason() == Reason::Resignation);
    referee.game().history().len() + usize::from(resigned)
}

impl View {
    /// The view of one side. `ids` are those of White and Black.
    pub fn of(referee: &Referee, color: Color, ids: [&str; 2], match_id: &str) -> View {
        let (game, position) = (referee.game(), referee.position());
        let variant = position.variant();
        let id = |color: Color| ids[color as usize].to_owned();
        let cell = |x, y| {
            let square = variant.square_at(x, y)?;
            let piece = position.piece_at(square)?;
            Some(Cell { player: shade(piece.color), king: piece.king, position: square.number() })
        };
        let is_your_turn = referee.outcome().is_none() && position.turn() == color;
        let legal_moves = || {
            notation::sorted(&position.legal_moves())
                .into_iter()
                .map(|mv| MoveView::of(position, mv))
        };
        let count = game.counters().nearest(rules::of(variant));
        let millis = |color| Some(referee.clock(color)?.as_millis() as u64);
        View {
            game_id: variant.name(),
            you: id(color),
            turn_number: turn_number(referee),
            your_color: shade(color),
            board: (0..variant.height())
                .map(|y| (0..variant.size()).map(|x| cell(x, y)).collect())
                .collect(),
            legal_moves: is_your_turn.then(|| legal_moves().collect()),
            last_move: game.history().next_back().map(|(before, mv)| MoveView::of(before, mv)),
            move_count: game.history().len(),
            draw_counter: count.map_or(0, |(reached, _)| reached),
            moves_until_draw: count.map(|(_, left)| left),
            current_player: id(position.turn()),
            is_your_turn,
            match_id: match_id.into(),
            fen: position.fen(),
            clock: millis(color)
                .zip(millis(!color))
                .map(|(you, opponent)| ClockView { you, opponent }),
            moves_to_go: referee.moves_to_go(),
            result: referee.outcome().map(|outcome| ResultView {
                winner: outcome.winner().map(id),
                reason: outcome.reason().name(),
            }),
        }
    }
}
