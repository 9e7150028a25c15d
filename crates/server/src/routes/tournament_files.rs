//! A tournament's games, standings and report, as `damier match` writes them.

use std::collections::HashMap;

use axum::{
    extract::{Path, State},
    http::header,
    response::{Html, IntoResponse, Response},
};
use damier_core::Reason;
use damier_referee::{Forfeit, GameReport};
use damier_runner::Export;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    config::MAX_BULK_WORK,
    error::{ApiError, Result},
    game::Match,
    guard::Id,
    messages::public,
    store::{matches, tournaments},
    tournament::{Entry, Stored},
};

/// A report's pages have scripts of their own, which must not reach this site's keys.
const REPORT_POLICY: &str = "sandbox allow-scripts; frame-ancestors 'none'";

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(tournament_pdn))
        .routes(routes!(tournament_csv))
        .routes(routes!(tournament_report))
}

/// Works something out from a tournament and its finished games, on a thread of low priority.
async fn with_games(
    app: &App,
    id: String,
    work: impl FnOnce(&Stored, Vec<Match>) -> Result<Response> + Send + 'static,
) -> Result<Response> {
    let read =
        move |db: &_| Ok((tournaments::get_whole(db, &id)?, matches::of_tournament(db, &id)?));
    let (tournament, games) = app.read(read).await?;
    let task = app.bulk.try_run(move |_, progress| {
        let finished = games.into_iter().filter(|game| game.heading.ended.is_some());
        let games = finished.map(|game| progress.check(MAX_BULK_WORK).and_then(|()| game.replay()));
        work(&tournament, games.collect::<Result<_>>()?)
    });
    task.await
}

fn report_of(id: usize, entry: &Entry, game: Match) -> Option<GameReport> {
    let outcome = game.referee.outcome()?;
    let is_fault = matches!(
        outcome.reason(),
        Reason::Time | Reason::IllegalMove | Reason::Crash | Reason::Abandoned
    );
    let forfeit = outcome
        .winner()
        .filter(|_| is_fault)
        .map(|winner| Forfeit { color: !winner, detail: outcome.to_string() });
    Some(GameReport {
        id: id as u64,
        fixture: entry.fixture,
        opening_plies: game.preset_plies,
        game: game.referee.into_game(),
        turns: Vec::new(),
        outcome,
        forfeits: forfeit.into_iter().collect(),
        transcript: Vec::new(),
    })
}

/// Makes an export, given the reports of the games that count.
fn export<T>(
    stored: &Stored,
    games: Vec<Match>,
    make: impl FnOnce(Export, Vec<&GameReport>) -> T,
) -> Result<T> {
    if stored.tournament.paired_rounds == 0 {
        return Err(ApiError::conflict("not_begun", "this tournament has not begun"));
    }
    let mut games: HashMap<_, _> = games.into_iter().map(|game| (game.id.clone(), game)).collect();
    let counted = stored.entries.iter().enumerate().filter(|(_, entry)| entry.voided_in.is_none());
    let reports = counted.filter_map(|(id, entry)| {
        Some((entry.fixture, report_of(id, entry, games.remove(entry.match_id.as_ref()?)?)?))
    });
    let reports: HashMap<_, _> = reports.collect();
    let model =
        stored.replay_with(Vec::new(), |entry| Some(reports.get(&entry.fixture)?.summary()))?;
    let names: Vec<_> = stored.entrants.iter().map(|entrant| entrant.player.name.clone()).collect();
    let export = Export { tournament: &model, variant: stored.tournament.variant, names: &names };
    Ok(make(export, reports.values().collect()))
}

fn attachment(tournament: &Stored, ending: &str) -> (header::HeaderName, String) {
    (
        header::CONTENT_DISPOSITION,
        format!("attachment; filename=\"{}.{ending}\"", tournament.tournament.id),
    )
}

/// All finished games of a tournament.
#[utoipa::path(get, path = "/api/tournaments/{id}/pdn", params(("id" = String, Path)), responses((status = 200, body = String, content_type = "text/plain")))]
async fn tournament_pdn(State(app): State<App>, Id(id): Id) -> Result<Response> {
    with_games(&app, id, |stored, games| {
        let texts = games.iter().map(|game| public::pdn(game, Some(&stored.tournament.name)));
        Ok(([attachment(stored, "pdn")], texts.collect::<String>()).into_response())
    })
    .await
}

/// The standings, for a spreadsheet.
#[utoipa::path(get, path = "/api/tournaments/{id}/csv", params(("id" = String, Path)), responses((status = 200, body = String, content_type = "text/csv")))]
async fn tournament_csv(State(app): State<App>, Id(id): Id) -> Result<Response> {
    with_games(&app, id, |stored, games| {
        let table =
            export(stored, games, |export, _| export.csv())?.map_err(|_| ApiError::internal())?;
        let kind = (header::CONTENT_TYPE, "text/csv; charset=utf-8".into());
        Ok(([attachment(stored, "csv"), kind], table).into_response())
    })
    .await
}

/// A page of the report, which starts at `index.html`.
#[utoipa::path(get, path = "/api/tournaments/{id}/report/{page}", params(("id" = String, Path), ("page" = String, Path)), responses((status = 200, body = String, content_type = "text/html")))]
async fn tournament_report(
    State(app): State<App>,
    Path((id, name)): Path<(String, String)>,
) -> Result<Response> {
    with_games(&app, id, move |stored, games| {
        let page = export(stored, games, |export, games| export.page(&name, games.into_iter()))?;
        let page =
            page.ok_or_else(|| ApiError::missing("not_found", "the report starts at index.html"))?;
        Ok(([(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], Html(page)).into_response())
    })
    .await
}
