//! Round robins.

use std::time::SystemTime;

use axum::{Json, extract::State, http::StatusCode};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    agents::{Player, Role, token},
    app::App,
    config::MAX_ENTRANTS,
    error::{ApiError, Result},
    guard::{Caller, Client, Id, Payload, Query},
    messages::{self, clock_text, page_size, timestamp},
    names,
    store::tournaments::{self, Entrant, Fixture, Stage, Tournament},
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
        .routes(routes!(start_tournament))
        .routes(routes!(cancel_tournament))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewTournament {
    name: Option<String>,
    game_id: Option<String>,
    /// `5m` by default; or `none`.
    clock: Option<String>,
    /// 2 by default, with colours alternating.
    games_per_pair: Option<u32>,
    /// Built-in players, and your own id if you play. Other agents join by themselves.
    #[serde(default)]
    players: Vec<String>,
    /// It starts by itself with this many players.
    size: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Notice {
    tournament_id: String,
    name: String,
    game_id: &'static str,
    status: Stage,
    creator: String,
    clock: Option<String>,
    games_per_pair: u32,
    size: Option<u32>,
    created_at: String,
}

impl From<Tournament> for Notice {
    fn from(stored: Tournament) -> Notice {
        Notice {
            tournament_id: stored.id,
            name: stored.name,
            game_id: stored.variant.name(),
            status: stored.stage,
            creator: stored.creator,
            clock: clock_text(stored.clock),
            games_per_pair: stored.games_per_pair,
            size: stored.size,
            created_at: timestamp(stored.created),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Standing {
    agent_id: String,
    name: String,
    /// 1 for a win, a half for a draw.
    points: f64,
    wins: u32,
    draws: u32,
    losses: u32,
    /// Whether it has left, and forfeited its remaining games.
    withdrawn: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Pairing {
    /// The ids of the first mover and of the other.
    players: Vec<String>,
    /// Null until it begins, and if it is forfeited.
    match_id: Option<String>,
    /// The first mover's; null until it ends, and if it is void.
    points: Option<f64>,
    /// Whether it has ended, is forfeited or is void.
    done: bool,
}

#[derive(Serialize, ToSchema)]
struct Report {
    #[serde(flatten)]
    notice: Notice,
    /// By points, then wins.
    standings: Vec<Standing>,
    games: Vec<Pairing>,
}

fn report(db: &Connection, id: &str) -> Result<Json<Report>> {
    let notice = tournaments::get(db, id)?.into();
    let (entrants, fixtures) =
        (tournaments::entrants(db, id)?, tournaments::fixtures(db, id, true)?);
    let mut counts = vec![[0; 3]; entrants.len()];
    for (&[first, second], half_points) in
        fixtures.iter().filter_map(|f| Some((&f.players, f.half_points?)))
    {
        counts[first][usize::from(half_points)] += 1;
        counts[second][usize::from(2 - half_points)] += 1;
    }
    let standing =
        |(Entrant { player, withdrawn }, [losses, draws, wins]): (&Entrant, [u32; 3])| {
            let points = f64::from(2 * wins + draws) / 2.0;
            Standing {
                agent_id: player.id.clone(),
                name: player.name.clone(),
                points,
                wins,
                draws,
                losses,
                withdrawn: *withdrawn,
            }
        };
    let mut standings: Vec<_> = entrants.iter().zip(counts).map(standing).collect();
    standings.sort_by_key(|own| std::cmp::Reverse((2 * own.wins + own.draws, own.wins)));
    let pairing = |fixture: Fixture| Pairing {
        players: fixture.players.map(|place| entrants[place].player.id.clone()).into(),
        done: fixture.done,
        match_id: fixture.game,
        points: fixture.half_points.map(|halves| f64::from(halves) / 2.0),
    };
    Ok(Json(Report { notice, standings, games: fixtures.into_iter().map(pairing).collect() }))
}

/// Opens a rated round robin.
#[utoipa::path(post, path = "/api/tournaments", request_body = NewTournament, security(("key" = [])), responses((status = 201, body = Report)))]
async fn create_tournament(
    State(app): State<App>,
    client: Client,
    Caller(caller): Caller,
    Payload(form): Payload<NewTournament>,
) -> Result<(StatusCode, Json<Report>)> {
    let new = Tournament {
        number: 0,
        id: token::<8>()?,
        name: names::checked("name", form.name.as_deref().unwrap_or("Tournament"))?,
        variant: messages::variant(form.game_id.as_deref())?,
        creator: caller.id.clone(),
        clock: messages::clock(form.clock.as_deref().unwrap_or(DEFAULT_CLOCK))?,
        games_per_pair: form.games_per_pair.unwrap_or(2),
        size: form.size,
        created: SystemTime::now(),
        stage: Stage::Open,
    };
    if form.players.len() > MAX_ENTRANTS {
        let details = format!("a tournament has up to {MAX_ENTRANTS} players");
        return Err(ApiError::bad("tournament_too_large", details));
    }
    if !(1..=MAX_GAMES_PER_PAIR).contains(&new.games_per_pair) {
        return Err(ApiError::invalid(format!("gamesPerPair is from 1 to {MAX_GAMES_PER_PAIR}")));
    }
    let entrant = move |writer: &Writer, text: &String| match Player::role_of(text) {
        Role::BuiltIn => writer.player(text),
        _ if *text == caller.id => caller.must_be_rated().map(|()| Player::clone(&caller)),
        _ => Err(ApiError::forbidden(
            "not_yours",
            "its games are rated, so an agent joins by itself",
        )),
    };
    app.throttle.admit_creation(&client)?;
    let (id, limit) = (new.id.clone(), client.open_games(&app.config));
    let found = move |writer: &mut Writer| {
        let players: Result<Vec<_>> =
            form.players.iter().map(|text| entrant(writer, text)).collect();
        writer.found(&new, &players?, limit)
    };
    app.writer.run(found).await?;
    Ok((StatusCode::CREATED, app.read(move |db| report(db, &id)).await?))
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
    tournaments: Vec<Notice>,
    /// Null on the last page.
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
    Ok(Json(Tournaments { tournaments: found.into_iter().map(Notice::from).collect(), next }))
}

/// A tournament with its standings and games.
#[utoipa::path(get, path = "/api/tournaments/{id}", params(("id" = String, Path)), responses((status = 200, body = Report)))]
async fn tournament(State(app): State<App>, Id(id): Id) -> Result<Json<Report>> {
    app.read(move |db| report(db, &id)).await
}

/// Enters you. Your games are announced like any other.
#[utoipa::path(post, path = "/api/tournaments/{id}/join", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = Report)))]
async fn join_tournament(
    State(app): State<App>,
    Caller(agent): Caller,
    Id(id): Id,
) -> Result<Json<Report>> {
    agent.must_be_rated()?;
    let joined = id.clone();
    app.writer.run(move |writer| writer.enter(&joined, &agent)).await?;
    tournament(State(app), Id(id)).await
}

/// Starts a tournament that you made.
#[utoipa::path(post, path = "/api/tournaments/{id}/start", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = Report)))]
async fn start_tournament(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
) -> Result<Json<Report>> {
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
#[utoipa::path(post, path = "/api/tournaments/{id}/leave", params(("id" = String, Path)), request_body = Withdrawal, security(("key" = [])), responses((status = 200, body = Report)))]
async fn leave_tournament(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
    Payload(form): Payload<Withdrawal>,
) -> Result<Json<Report>> {
    let left = id.clone();
    let entrant = form.player.unwrap_or_else(|| caller.id.clone());
    app.writer.run(move |writer| writer.withdraw(&left, &entrant, &caller)).await?;
    tournament(State(app), Id(id)).await
}

/// Ends a tournament that you made. Its running games are void.
#[utoipa::path(post, path = "/api/tournaments/{id}/cancel", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = Report)))]
async fn cancel_tournament(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
) -> Result<Json<Report>> {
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
