//! Making, accepting and declining challenges and invitations.

use std::time::Duration;

use axum::{Json, extract::State, http::StatusCode};
use damier_core::Color;
use damier_referee::Referee;
use damier_wire::http::{MatchSummary, NewMatch};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    config::MAX_PACE,
    error::{ApiError, Result},
    game::{self, Match},
    guard::{Caller, Client, Id, Payload},
    messages::{self, line, public},
    store::matches::{self, Heading},
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(create_match))
        .routes(routes!(invite))
        .routes(routes!(accept_invitation))
        .routes(routes!(cancel_invitation))
}

type Created = (StatusCode, Json<MatchSummary>);

async fn create(
    app: App,
    client: Client,
    Caller(caller): Caller,
    form: NewMatch,
) -> Result<Created> {
    let variant = messages::variant(form.game_id.as_deref())?;
    let clock = messages::clock(form.clock.as_deref().unwrap_or("none"))?;
    let pace = Duration::from_millis(form.pace.into());
    if pace > MAX_PACE {
        return Err(ApiError::invalid(format!("pace is up to {} ms", MAX_PACE.as_millis())));
    }
    let mut players = <[_; 2]>::try_from(form.players)
        .map_err(|_| ApiError::invalid("players lists two: the first mover, then the other"))?;
    let is_set_up = form.fen.is_some() || !form.moves.is_empty();
    let rated = form.rated == Some(true);
    let set_up = move || {
        let board = line::game(variant, form.fen.as_deref(), &form.moves)?;
        let moves = matches::move_text(&board, 0);
        let is_heavy = game::has_heavy_position(&board);
        let unseated = Match::new(Referee::new(board, clock, None), [None, None]);
        Ok((Match { pace, rated, is_heavy, ..unseated }, moves))
    };
    let (game, moves) =
        if is_set_up { app.replays.try_run(move |_, _| set_up()).await? } else { set_up()? };
    if (game.order()[0] == Color::Black) ^ (form.shuffle && fastrand::bool()) {
        players.reverse();
    }
    if let Some(outcome) = game.referee.outcome() {
        return Err(ApiError::invalid(format!("this game is over before it begins ({outcome})")));
    }
    let limit = client.open_games(&app.config);
    let game = app.writer.run(move |writer| {
        let named = |text: Option<String>| text.map(|text| writer.player(&text)).transpose();
        let [white, black] = players.map(named);
        let invitee = named(form.invitee)?.map(|player| player.id);
        writer.challenge(Match { seats: [white?, black?], invitee, ..game }, &moves, &caller, limit)
    });
    Ok((StatusCode::CREATED, Json(public::summary(Heading::of(&*game.await?)))))
}

/// Begins a match. For another agent it is a challenge: that agent's clock does not run, and the
/// match is not listed, until it acts or accepts.
#[utoipa::path(post, path = "/api/matches", request_body = NewMatch, security(("key" = [])), responses((status = 201, body = MatchSummary)))]
async fn create_match(
    State(app): State<App>,
    client: Client,
    caller: Caller,
    Payload(form): Payload<NewMatch>,
) -> Result<Created> {
    if form.players.contains(&None) || form.invitee.is_some() {
        return Err(ApiError::invalid("for a match with an empty seat, use POST /api/invitations"));
    }
    create(app, client, caller, form).await
}

/// Makes an unlisted match with an empty seat. It begins when that is taken.
#[utoipa::path(post, path = "/api/invitations", request_body = NewMatch, security(("key" = [])), responses((status = 201, body = MatchSummary)))]
async fn invite(
    State(app): State<App>,
    client: Client,
    caller: Caller,
    Payload(form): Payload<NewMatch>,
) -> Result<Created> {
    if !form.players.contains(&None) {
        return Err(ApiError::invalid("an invitation has null for one of its players"));
    }
    create(app, client, caller, form).await
}

/// Takes an empty seat, or accepts a challenge.
#[utoipa::path(post, path = "/api/invitations/{id}/accept", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = MatchSummary)))]
async fn accept_invitation(
    State(app): State<App>,
    client: Client,
    Caller(caller): Caller,
    Id(id): Id,
) -> Result<Json<MatchSummary>> {
    let limit = client.open_games(&app.config);
    let seen = app.game(&id).await?;
    let game = app.writer.run(move |writer| writer.accept(seen, &caller, limit)).await?;
    Ok(Json(public::summary(Heading::of(&game))))
}

/// Withdraws or declines an invitation or a challenge.
#[utoipa::path(delete, path = "/api/invitations/{id}", params(("id" = String, Path)), security(("key" = [])), responses((status = 204)))]
async fn cancel_invitation(
    State(app): State<App>,
    Caller(caller): Caller,
    Id(id): Id,
) -> Result<StatusCode> {
    let seen = app.game(&id).await?;
    app.writer.run(move |writer| writer.decline(&seen, &caller)).await?;
    Ok(StatusCode::NO_CONTENT)
}
