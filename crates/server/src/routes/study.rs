//! Questions about a position, a game or a file. They need no key and store nothing.

use std::{collections::BTreeMap, time::Duration};

use axum::{
    Json,
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use damier_core::{Color, FreeBoard, Game, Position, fen};
use damier_pdn::{Item, Options, Reader};
use damier_wire::{
    http::{self, Ending, Step},
    svg,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    config::{MAX_ANALYSIS, MAX_IMPORT, MAX_PDN, MAX_REPLAY},
    error::{ApiError, Result},
    guard::{Payload, Query},
    messages::{line, variant},
    pool::{Progress, WorkerPool},
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(position))
        .routes(routes!(free_board))
        .routes(routes!(diagram))
        .routes(routes!(import_pdn))
}

/// Works an answer out, and writes it as JSON, on a pool's thread.
pub(super) async fn answer<S: Default + 'static, T: Serialize>(
    pool: &WorkerPool<S>,
    work: impl FnOnce(&mut S, &Progress) -> Result<T> + Send + 'static,
) -> Result<Response> {
    pool.try_run(|state, progress| Ok(Json(work(state, progress)?).into_response())).await
}

/// A position, as a start and the moves played from it.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct PositionQuery {
    game_id: Option<String>,
    fen: Option<String>,
    #[serde(default)]
    moves: Vec<String>,
    /// For the engine: how long to think, up to 2000.
    milliseconds: Option<u32>,
    /// For positions: a move that is tried next, and not played.
    attempt: Option<String>,
}

impl PositionQuery {
    pub(super) fn game(&self) -> Result<Game> {
        line::game(variant(self.game_id.as_deref())?, self.fen.as_deref(), &self.moves)
    }

    pub(super) fn time(&self, default: Duration) -> Result<Duration> {
        let time = self.milliseconds.map_or(default, |count| Duration::from_millis(count.into()));
        let refusal =
            || ApiError::invalid(format!("milliseconds is up to {}", MAX_ANALYSIS.as_millis()));
        if time > MAX_ANALYSIS { Err(refusal()) } else { Ok(time) }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PositionInfo {
    start_fen: String,
    moves: Vec<Step>,
    fen: String,
    turn: http::Color,
    /// Also after a draw.
    legal_moves: Vec<Step>,
    #[schema(required)]
    moves_until_draw: Option<u32>,
    #[schema(required)]
    result: Option<Ending>,
    /// The rule that `attempt` breaks.
    #[schema(required)]
    rule: Option<String>,
}

/// Replays moves, and gives the legal ones after them. An illegal one is refused with its rule.
#[utoipa::path(post, path = "/api/positions", request_body = PositionQuery, responses((status = 200, body = PositionInfo)))]
async fn position(
    State(app): State<App>,
    Payload(question): Payload<PositionQuery>,
) -> Result<Response> {
    answer(&app.replays, move |_, _| {
        let game = question.game()?;
        Ok(PositionInfo {
            start_fen: game.start().fen(),
            moves: Step::played(&game, 0),
            fen: game.position().fen(),
            turn: game.position().turn().into(),
            legal_moves: Step::legal(game.position()),
            moves_until_draw: game.plies_until_draw(),
            result: game.outcome().map(|outcome| Ending::of(outcome, None)),
            rule: question
                .attempt
                .and_then(|text| line::rule(&game.position().parse_move(&text).err()?)),
        })
    })
    .await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FreePositionInfo {
    fen: String,
    /// All that any piece can do, up to 2000 moves.
    legal_moves: Vec<Step>,
    /// The rule that `attempt` breaks.
    #[schema(required)]
    rule: Option<String>,
}

/// The same on the free board: no turns, no duty to capture, and men on the far row are crowned.
#[utoipa::path(post, path = "/api/positions/free", request_body = PositionQuery, responses((status = 200, body = FreePositionInfo)))]
async fn free_board(
    State(app): State<App>,
    Payload(question): Payload<PositionQuery>,
) -> Result<Response> {
    answer(&app.replays, move |_, progress| {
        let (variant, bad_fen) =
            (variant(question.game_id.as_deref())?, |e| ApiError::bad("invalid_fen", e));
        let text = question.fen.unwrap_or_else(|| Position::new(variant).fen());
        let mut setup = fen::read(variant, &text).map_err(bad_fen)?;
        setup.crown();
        let mut board = FreeBoard::from(setup.check().map_err(bad_fen)?);
        line::check_length(&question.moves)?;
        for (index, text) in question.moves.iter().enumerate() {
            progress.check(MAX_REPLAY)?;
            let played = board.parse_move(text).and_then(|mv| board.play(mv));
            played.map_err(|error| line::refusal(index, error))?;
        }
        let pieces =
            variant.squares().filter_map(|square| Some((square, board.position_for(square)?)));
        let moves = pieces.flat_map(|(square, position)| {
            board.moves_from(square).into_iter().map(move |mv| Step::of(&position, mv))
        });
        let legal_moves = moves.take(crate::config::MAX_MOVES).collect();
        let rule = question.attempt.and_then(|text| line::rule(&board.parse_move(&text).err()?));
        Ok(FreePositionInfo { fen: board.position().fen(), legal_moves, rule })
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct DiagramQuery {
    game_id: Option<String>,
    fen: Option<String>,
    /// The side below: `light` by default, or `dark`.
    #[param(value_type = Option<String>)]
    bottom: Option<http::Color>,
    /// Whether squares show their numbers; true by default.
    numbers: Option<bool>,
}

/// A position as a picture.
#[utoipa::path(get, path = "/api/diagram", params(DiagramQuery), responses((status = 200, body = String, content_type = "image/svg+xml")))]
async fn diagram(Query(query): Query<DiagramQuery>) -> Result<Response> {
    let position = line::position(variant(query.game_id.as_deref())?, query.fen.as_deref())?;
    let bottom = query.bottom.map_or(Color::White, Color::from);
    let picture = svg::diagram(&position, bottom, query.numbers != Some(false));
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], picture).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct ImportQuery {
    /// The variant of games that name none; without it, the one that their moves fit.
    game_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ImportedGame {
    tags: BTreeMap<String, String>,
    #[schema(required)]
    game_id: Option<&'static str>,
    #[schema(required)]
    fen: Option<String>,
    /// The main line, as far as it is legal.
    moves: Vec<String>,
    /// By the number of plies before them.
    comments: BTreeMap<usize, String>,
    warnings: Vec<String>,
    #[schema(required)]
    error: Option<String>,
}

impl From<damier_pdn::Record> for ImportedGame {
    fn from(record: damier_pdn::Record) -> ImportedGame {
        let (mut moves, mut comments) = (Vec::new(), BTreeMap::<_, String>::new());
        let located = |note: &damier_pdn::Note| format!("line {}: {}", note.line, note.message);
        let mut error = record.error.as_ref().map(located);
        for item in record.main_items() {
            match item {
                Item::Move(written) => {
                    moves.extend(written.played.map(|(before, mv)| before.notation(mv)))
                }
                Item::Comment(text) => comments.entry(moves.len()).or_default().extend([text, " "]),
                Item::Setup(_, line) => {
                    error =
                        Some(format!("line {line}: the moves after a new position are left out"));
                    break;
                }
                _ => {}
            }
        }
        ImportedGame {
            game_id: record.variant.map(|variant| variant.name()),
            fen: record.start.map(|start| start.fen()),
            warnings: record.warnings.iter().map(located).collect(),
            tags: record.tags.into_iter().collect(),
            moves,
            comments,
            error,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Import {
    games: Vec<ImportedGame>,
}

/// Reads a PDN file of up to 1 MiB and 5000 games, sent as it is.
#[utoipa::path(post, path = "/api/pdn", params(ImportQuery), request_body(content = String, content_type = "text/plain"), responses((status = 200, body = Import)))]
async fn import_pdn(
    State(app): State<App>,
    Query(hint): Query<ImportQuery>,
    body: Body,
) -> Result<Response> {
    const MAX_GAMES: usize = 5000;
    let variant = hint.game_id.map(|name| variant(Some(&name))).transpose()?;
    let file = app.uploads.read(body, MAX_PDN).await?;
    answer(&app.replays, move |_, progress| {
        let mut reader = Reader::new(&file[..], Options { variant, ..Options::default() });
        let records =
            std::iter::from_fn(|| reader.next_unless(&|| progress.check(MAX_IMPORT).is_err()));
        let games = records.take(MAX_GAMES + 1).map(|record| {
            progress.check(MAX_IMPORT)?;
            record.map(ImportedGame::from).map_err(ApiError::invalid)
        });
        let games = games.collect::<Result<Vec<_>>>()?;
        match games.len() {
            1..=MAX_GAMES => Ok(Import { games }),
            0 => Err(ApiError::invalid("there is no game in this text")),
            _ => Err(ApiError::invalid(format!("a file may hold up to {MAX_GAMES} games"))),
        }
    })
    .await
}
