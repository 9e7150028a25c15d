//! The engine's opinion: of a position once or for as long as it is wanted, of an ending, of a game.

use std::{sync::Arc, time::Duration};

use axum::{extract::State, response::Response};
use damier_core::{Color, Game, Move, Position, raw::RawGame};
use damier_engine::{
    Engine, Limits, Observer, TABLE_BYTES,
    review::{Lapse, accuracy, review},
};
use damier_tables::{BuiltIn, Endings, Prober, Value};
use damier_wire::http::Step;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::{sync::watch, task::JoinSet};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    sockets::{self, Event, Upgrade},
    study::{PositionQuery, answer},
};
use crate::{
    app::App,
    config::{
        LIVE_ANALYSIS_TURN, MAX_ANALYSIS, MAX_LINES, MAX_LIVE_ANALYSIS, REVIEW_NODES_PER_SECOND,
    },
    error::{ApiError, Result},
    game::has_heavy_position,
    guard::{self, Client, Payload},
    pool::Progress,
};

const DEFAULT_ANALYSIS: Duration = Duration::from_millis(300);
/// The plies of a line that a live analysis and a review send.
const SHOWN_PLIES: usize = 12;

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(analyse))
        .routes(routes!(analysis_socket))
        .routes(routes!(ending))
        .routes(routes!(review_game))
}

/// A search ends when its client leaves.
impl Observer for &Progress<'_> {
    fn interrupts(&mut self) -> bool {
        self.is_abandoned()
    }
}

/// A thread's engine, with a hash of so many bytes and the host's tables for a game.
fn engine_for<'a>(
    kept: &'a mut Option<Engine>,
    bytes: usize,
    app: &App,
    game: &Game,
) -> &'a mut Engine {
    let engine = kept.get_or_insert_with(|| Engine::with_memory(1, bytes));
    engine.use_tables(app.tables.get(&game.position().variant()).cloned());
    engine
}

fn no_move() -> ApiError {
    ApiError::bad("game_already_over", "there is no legal move")
}

fn steps(mut position: Position, line: &[Move]) -> Vec<Step> {
    let step = |&mv: &Move| {
        let step = Step::of(&position, mv);
        position.play_unchecked(mv);
        step
    };
    line.iter().map(step).collect()
}

fn for_white(position: &Position, score: i32) -> i32 {
    if position.turn() == Color::White { score } else { -score }
}

#[derive(Serialize, ToSchema)]
struct Analysis {
    /// Hundredths of a man for White (`light`). A win in n plies is 30000 - n.
    score: i32,
    depth: u32,
    nodes: u64,
    line: Vec<Step>,
}

/// The engine's best line.
#[utoipa::path(post, path = "/api/analysis", request_body = PositionQuery, responses((status = 200, body = Analysis)))]
async fn analyse(
    State(app): State<App>,
    Payload(question): Payload<PositionQuery>,
) -> Result<Response> {
    let limits = Limits { time: Some(question.time(DEFAULT_ANALYSIS)?), ..Limits::default() };
    let own = app.clone();
    answer(&app.analysts, move |engine, mut progress| {
        let game = question.game()?;
        let found =
            engine_for(engine, TABLE_BYTES, &own, &game).search(&game, limits, &mut progress);
        let (found, position) = (found.ok_or_else(no_move)?, *game.position());
        Ok(Analysis {
            score: for_white(&position, found.score),
            depth: found.depth,
            nodes: found.nodes,
            line: steps(position, &found.line),
        })
    })
    .await
}

/// What `/ws/analysis` takes. Each ends the search before it.
#[derive(Deserialize, ToSchema)]
pub(super) struct LiveQuery {
    /// Comes back in each answer.
    id: u32,
    /// Without one, nothing is searched.
    position: Option<PositionQuery>,
    /// 1 by default, up to 5.
    lines: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct LiveLine {
    /// As in `Analysis`.
    score: i32,
    moves: Vec<Step>,
}

/// What it pushes after each depth, with the `type` `analysis`.
#[derive(Default, Serialize, ToSchema)]
pub(super) struct LiveAnalysis {
    id: u32,
    depth: u32,
    nodes: u64,
    /// The best first.
    lines: Vec<LiveLine>,
    /// Whether the search has ended: it has seen the end, used its time, or made way for another's.
    done: bool,
    /// Why there is no search.
    #[schema(required)]
    error: Option<String>,
}

type News = Arc<watch::Sender<LiveAnalysis>>;

/// Changes the news, unless a later question has taken them over.
fn tell(news: &News, id: u32, change: impl FnOnce(&mut LiveAnalysis)) {
    news.send_if_modified(|told| (told.id == id).then(|| change(told)).is_some());
}

struct LiveSearch<'a, F> {
    id: u32,
    position: Position,
    news: News,
    progress: &'a Progress<'a>,
    others_wait: F,
}

impl<F: Fn() -> bool> Observer for LiveSearch<'_, F> {
    fn deepened(&mut self, found: &damier_engine::Analysis) {
        let others = found.others.iter().map(|(score, line)| (*score, line));
        let lines =
            [(found.score, &found.line)].into_iter().chain(others).map(|(score, line)| LiveLine {
                score: for_white(&self.position, score),
                moves: steps(self.position, &line[..line.len().min(SHOWN_PLIES)]),
            });
        let lines = lines.collect();
        tell(&self.news, self.id, |told| {
            (told.depth, told.nodes, told.lines) = (found.depth, found.nodes, lines)
        });
    }

    fn interrupts(&mut self) -> bool {
        self.progress.is_abandoned()
            || (self.others_wait)() && self.progress.elapsed() > LIVE_ANALYSIS_TURN
    }
}

async fn search_live(app: App, id: u32, question: PositionQuery, lines: usize, news: News) {
    let (own, told, others_wait) = (app.clone(), news.clone(), app.live_analysts.has_backlog());
    let search = app.live_analysts.try_run(move |engine, progress| {
        if !(1..=MAX_LINES).contains(&lines) {
            return Err(ApiError::invalid(format!("lines is from 1 to {MAX_LINES}")));
        }
        let game = question.game()?;
        let limits = Limits { time: Some(MAX_LIVE_ANALYSIS), lines, ..Limits::default() };
        let mut search =
            LiveSearch { id, position: *game.position(), news: told, progress, others_wait };
        engine_for(engine, own.live_table_bytes, &own, &game)
            .search(&game, limits, &mut search)
            .ok_or_else(no_move)
            .map(drop)
    });
    let error = search.await.err().map(|refusal| refusal.body.details);
    tell(&news, id, |told| (told.done, told.error) = (true, error));
}

/// Takes a `LiveQuery`, and pushes a `LiveAnalysis` after each depth until the next one comes or the
/// socket closes.
#[utoipa::path(get, path = "/ws/analysis", responses((status = 101)))]
async fn analysis_socket(
    State(app): State<App>,
    client: Client,
    upgrade: Upgrade,
) -> Result<Response> {
    sockets::open((app, client, None), upgrade, async move |mut link| {
        let news = Arc::new(watch::Sender::new(LiveAnalysis::default()));
        // Dropping it ends the search.
        let (mut latest, mut running) = (news.subscribe(), JoinSet::new());
        loop {
            let Event::Received(json) = link.next(&mut latest).await? else {
                let told = json!(*latest.borrow_and_update());
                link.send("analysis", told).await?;
                continue;
            };
            running.shutdown().await;
            match guard::parse(&json) {
                Ok(LiveQuery { id, position, lines }) => {
                    news.send_replace(LiveAnalysis { id, ..LiveAnalysis::default() });
                    latest.mark_unchanged();
                    let (app, lines) = (link.app.clone(), lines.unwrap_or(1));
                    running
                        .extend(position.map(|at| search_live(app, id, at, lines, news.clone())));
                }
                Err(why) => link.send("error", json!(ApiError::invalid(why).body)).await?,
            }
        }
    })
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
enum ExactResult {
    Win,
    Draw,
    Loss,
    /// A win or a loss but for the draw rules, under which the tables' best play does not end in time.
    UnprovenWin,
    UnprovenLoss,
}

#[derive(Serialize, ToSchema)]
struct ExactMove {
    step: Step,
    /// For the side that makes it.
    result: ExactResult,
    /// To the end, this move included; null in a draw.
    #[schema(required)]
    plies: Option<u16>,
}

#[derive(Serialize, ToSchema)]
struct ExactMoves {
    /// The best first; none if no table has the position.
    moves: Vec<ExactMove>,
}

/// The result of each move by the built-in endings and the tables of `serve --tables`.
#[utoipa::path(post, path = "/api/endings", request_body = PositionQuery, responses((status = 200, body = ExactMoves)))]
async fn ending(
    State(app): State<App>,
    Payload(question): Payload<PositionQuery>,
) -> Result<Response> {
    let own = app.clone();
    answer(&app.analysts, move |_, progress| {
        let mut game = question.game()?;
        let position = *game.position();
        let mut files = own.tables.get(&position.variant()).cloned().map(Prober::new);
        let mut endings = Endings::new(&game, BuiltIn::of(position.variant()), files.as_mut());
        let legal = if endings.holds(&position) { game.legal_moves() } else { Default::default() };
        let mut judge = |&mv: &Move| {
            game.play_unchecked(mv);
            let (after, counters, outcome) = (*game.position(), game.counters(), game.outcome());
            game.undo();
            let entry = endings.probe(&after)?;
            let is_drawn = outcome.is_some_and(|outcome| outcome.winner().is_none());
            let value = if is_drawn { Value::Draw } else { entry.value.before() };
            let mut is_late = |_| progress.check(MAX_ANALYSIS).is_err();
            let is_proven = outcome.is_some()
                || value == Value::Draw
                || endings.prove(&after, counters, entry, &mut is_late) == Some(true);
            let result = match (value, is_proven) {
                (Value::Draw, _) => ExactResult::Draw,
                (Value::Win(_), true) => ExactResult::Win,
                (Value::Win(_), false) => ExactResult::UnprovenWin,
                (Value::Loss(_), true) => ExactResult::Loss,
                (Value::Loss(_), false) => ExactResult::UnprovenLoss,
            };
            Some((
                value.merit(),
                ExactMove { step: Step::of(&position, mv), result, plies: value.plies() },
            ))
        };
        let mut moves: Vec<_> = legal.iter().filter_map(&mut judge).collect();
        moves.sort_by_key(|&(merit, _)| -merit);
        Ok(ExactMoves { moves: moves.into_iter().map(|(_, exact)| exact).collect() })
    })
    .await
}

#[derive(Serialize, ToSchema)]
struct MoveReview {
    /// Hundredths of a man for White, before the move and after it.
    before: i32,
    after: i32,
    /// The engine's choice.
    best: String,
    /// What it expects after that, from that move on; only for a lapse.
    line: Vec<Step>,
    /// The share of a point that the move gives away.
    loss: f32,
    #[schema(required)]
    lapse: Option<Severity>,
}

/// How much a bad move gives away.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Mistake,
    Blunder,
}

/// From 0 to 100; null for a side that never had a choice.
#[derive(Serialize, ToSchema)]
struct Accuracy {
    #[schema(required)]
    light: Option<f32>,
    #[schema(required)]
    dark: Option<f32>,
}

#[derive(Serialize, ToSchema)]
struct Review {
    moves: Vec<MoveReview>,
    accuracy: Accuracy,
}

/// The engine's opinion of each move, the same each time; `milliseconds` is for the whole game.
#[utoipa::path(post, path = "/api/reviews", request_body = PositionQuery, responses((status = 200, body = Review)))]
async fn review_game(
    State(app): State<App>,
    Payload(question): Payload<PositionQuery>,
) -> Result<Response> {
    let (time, own) = (question.time(MAX_ANALYSIS)?, app.clone());
    answer(&app.analysts, move |engine, progress| {
        let game = question.game()?;
        let share = (time / (1 + game.history().len() as u32)).min(DEFAULT_ANALYSIS / 3);
        let nodes = Some((share.as_secs_f64() * REVIEW_NODES_PER_SECOND) as u64 + 1);
        // In a heavy position, nodes say nothing of the time.
        let limits =
            Limits { nodes, time: has_heavy_position(&game).then_some(share), ..Limits::default() };
        let verdicts = review(engine_for(engine, TABLE_BYTES, &own, &game), &game, limits, || {
            !progress.is_abandoned()
        });
        let remarks = game.history().zip(&verdicts).map(|((position, _), verdict)| {
            let shown = verdict.lapse().map_or(0, |_| verdict.line.len().min(SHOWN_PLIES));
            MoveReview {
                before: for_white(position, verdict.scores[0]),
                after: for_white(position, verdict.scores[1]),
                best: position.notation(verdict.line[0]),
                line: steps(*position, &verdict.line[..shown]),
                loss: verdict.loss,
                lapse: verdict.lapse().map(|lapse| match lapse {
                    Lapse::Mistake => Severity::Mistake,
                    Lapse::Blunder => Severity::Blunder,
                }),
            }
        });
        let [light, dark] =
            [Color::White, Color::Black].map(|side| accuracy(&game, &verdicts, side));
        Ok(Review { moves: remarks.collect(), accuracy: Accuracy { light, dark } })
    })
    .await
}
