//! Making, joining and following tournaments.

use std::time::SystemTime;

use axum::{Json, extract::State, http::StatusCode};
use damier_referee::tournament::Format;
use damier_wire::http::{self, NewTournament, Player, Role, Stage, TournamentSummary};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    agents::{must_be_rated, token},
    app::{App, blocking},
    config::MAX_ENTRANTS,
    error::{ApiError, Result},
    guard::{Caller, Client, Id, Payload, Query},
    messages::{self, page_size},
    names,
    store::tournaments::{self, Opening},
    tournament::{Tournament, openings, report},
    writer::Writer,
};

const DEFAULT_CLOCK: &str = "5m";
const MAX_GAMES_PER_PAIR: u32 = 100;

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_tournament, list_tournaments))
        .routes(routes!(tournament, delete_tournament))
        .routes(routes!(join_tournament))
        .routes(routes!(leave_tournament))
        .routes(routes!(forfeit_game))
        .routes(routes!(start_tournament))
        .routes(routes!(cancel_tournament))
}

/// The tournament that a request describes, if it can be played with some number of players.
pub(crate) fn described(form: &NewTournament, creator: &Player) -> Result<Tournament> {
    let new = Tournament {
        number: 0,
        id: token::<8>()?,
        name: names::checked("name", form.name.as_deref().unwrap_or("Tournament"))?,
        variant: messages::variant(form.game_id.as_deref())?,
        creator: creator.id.clone(),
        format: form.format.as_deref().map_or(Ok(Format::default()), str::parse)?,
        rounds: form.rounds,
        openings: None,
        rated: true,
        clock: messages::clock(form.clock.as_deref().unwrap_or(DEFAULT_CLOCK))?,
        games_per_pair: form.games_per_pair.unwrap_or(2),
        size: form.size,
        seed: fastrand::u32(..),
        created: SystemTime::now(),
        stage: Stage::Open,
        paired_rounds: 0,
    };
    if form.players.len().max(new.capacity()) > MAX_ENTRANTS {
        let details = format!("a tournament has up to {MAX_ENTRANTS} players");
        return Err(ApiError::bad("tournament_too_large", details));
    }
    if new.capacity() < form.players.len().max(2) {
        return Err(ApiError::invalid("size is 2 or more, and no less than the players listed"));
    }
    if !(1..=MAX_GAMES_PER_PAIR).contains(&new.games_per_pair) {
        return Err(ApiError::invalid(format!("gamesPerPair is from 1 to {MAX_GAMES_PER_PAIR}")));
    }
    new.rounds_with(new.capacity())?;
    Ok(new)
}

/// Gives a new tournament its openings.
async fn pick_openings(
    app: &App,
    new: &mut Tournament,
    openings: http::Openings,
) -> Result<Vec<Opening>> {
    let variant = new.variant;
    let request = openings::Request::read(openings, variant)?;
    new.openings = Some(request.name());
    new.rated = request.can_be_rated();
    let pairs = new.rounds_with(new.capacity())? * new.games_per_pair.div_ceil(2);
    let picked = app.analysts.try_run(move |_, progress| {
        Ok(request.pick(variant, pairs as usize, progress)?.iter().map(Opening::of).collect())
    });
    picked.await
}

/// Opens a round robin, a gauntlet or a Swiss.
#[utoipa::path(post, path = "/api/tournaments", request_body = NewTournament, security(("key" = [])), responses((status = 201, body = http::Tournament)))]
async fn create_tournament(
    State(app): State<App>,
    client: Client,
    Caller(caller): Caller,
    Payload(form): Payload<NewTournament>,
) -> Result<(StatusCode, Json<http::Tournament>)> {
    let mut new = described(&form, &caller)?;
    let entrant = move |writer: &Writer, text: &String| match Player::role_of(text) {
        Role::BuiltIn => writer.player(text),
        _ if *text == caller.id => must_be_rated(&caller).map(|()| Player::clone(&caller)),
        _ => Err(ApiError::forbidden(
            "not_yours",
            "its games are rated, so an agent joins by itself",
        )),
    };
    app.throttle.admit_creation(&client)?;
    let openings = match form.openings {
        Some(openings) => pick_openings(&app, &mut new, openings).await?,
        None => Vec::new(),
    };
    let id = new.id.clone();
    let limit = client.open_games(&app.config);
    let found = move |writer: &mut Writer| {
        let players: Result<Vec<_>> =
            form.players.iter().map(|text| entrant(writer, text)).collect();
        writer.found(&new, &players?, &openings, limit)
    };
    app.writer.run(found).await?;
    Ok((StatusCode::CREATED, tournament(State(app), Id(id)).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    /// The `next` of the page before.
    before: Option<i64>,
    /// 50 by default, up to 200.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Tournaments {
    tournaments: Vec<TournamentSummary>,
    /// Null on the last page.
    #[schema(required)]
    next: Option<i64>,
}

/// Tournaments, the newest first.
#[utoipa::path(get, path = "/api/tournaments", params(Page), responses((status = 200, body = Tournaments)))]
async fn list_tournaments(
    State(app): State<App>,
    Query(page): Query<Page>,
) -> Result<Json<Tournaments>> {
    let (before, limit) = (page.before.unwrap_or(i64::MAX), page_size(page.limit)?);
    let mut found = app.read(move |db| tournaments::list(db, before, limit + 1)).await?;
    let next = messages::cut_page(&mut found, limit, |last| last.number);
    Ok(Json(Tournaments { tournaments: found.into_iter().map(report::summary).collect(), next }))
}

/// A tournament with its standings and games.
#[utoipa::path(get, path = "/api/tournaments/{id}", params(("id" = String, Path)), responses((status = 200, body = http::Tournament)))]
async fn tournament(State(app): State<App>, Id(id): Id) -> Result<Json<http::Tournament>> {
    let stored = app.read(move |db| tournaments::get_whole(db, &id)).await?;
    let mut report = blocking(|| stored.report()).await?;
    for line in &mut report.standings {
        line.connected = app.presence.is_connected(&line.agent_id);
    }
    Ok(Json(report))
}

/// Enters you. Your games are announced like any other.
#[utoipa::path(post, path = "/api/tournaments/{id}/join", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = http::Tournament)))]
async fn join_tournament(
    State(app): State<App>,
    Caller(agent): Caller,
    Id(id): Id,
) -> Result<Json<http::Tournament>> {
    must_be_rated(&agent)?;
    let joined = id.clone();
    app.writer.run(move |writer| writer.enter(&joined, &agent)).await?;
    tournament(State(app), Id(id)).await
}

/// Starts a tournament that you made.
#[utoipa::path(post, path = "/api/tournaments/{id}/start", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = http::Tournament)))]
async fn start_tournament(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
) -> Result<Json<http::Tournament>> {
    let started = id.clone();
    app.writer.run(move |writer| writer.start(&started, &caller)).await?;
    tournament(State(app), Id(id)).await
}

#[derive(Deserialize, ToSchema)]
struct Withdrawal {
    /// For the creator: the id of the entrant to take out, in place of their own.
    player: Option<String>,
}

/// Takes you out. Once the tournament runs, you lose your present game and forfeit the others.
#[utoipa::path(post, path = "/api/tournaments/{id}/leave", params(("id" = String, Path)), request_body = Withdrawal, security(("key" = [])), responses((status = 200, body = http::Tournament)))]
async fn leave_tournament(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
    Payload(form): Payload<Withdrawal>,
) -> Result<Json<http::Tournament>> {
    let left = id.clone();
    let entrant = form.player.unwrap_or_else(|| caller.id.clone());
    app.writer.run(move |writer| writer.withdraw(&left, &entrant, &caller)).await?;
    tournament(State(app), Id(id)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TournamentForfeit {
    match_id: String,
    loser: http::Color,
}

/// Ends a running game of a tournament that you made, as a loss for one side. No rating moves.
#[utoipa::path(post, path = "/api/tournaments/{id}/forfeit", params(("id" = String, Path)), request_body = TournamentForfeit, security(("key" = [])), responses((status = 200, body = http::Tournament)))]
async fn forfeit_game(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
    Payload(form): Payload<TournamentForfeit>,
) -> Result<Json<http::Tournament>> {
    let own = id.clone();
    app.writer
        .run(move |writer| writer.forfeit_in(&own, &form.match_id, form.loser.into(), &caller))
        .await?;
    tournament(State(app), Id(id)).await
}

/// Ends a tournament that you made. Its running games are void, but for your own against a built-in
/// player, which you lose.
#[utoipa::path(post, path = "/api/tournaments/{id}/cancel", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = http::Tournament)))]
async fn cancel_tournament(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
) -> Result<Json<http::Tournament>> {
    let cancelled = id.clone();
    app.writer.run(move |writer| writer.cancel(&cancelled, &caller)).await?;
    tournament(State(app), Id(id)).await
}

/// Deletes a tournament that you made and have not started.
#[utoipa::path(delete, path = "/api/tournaments/{id}", params(("id" = String, Path)), security(("key" = [])), responses((status = 204)))]
async fn delete_tournament(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
) -> Result<StatusCode> {
    app.writer.run(move |writer| writer.delete_tournament(&id, &caller)).await?;
    Ok(StatusCode::NO_CONTENT)
}
