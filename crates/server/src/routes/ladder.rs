//! The ladder's table, and the uploads to it.

use std::{fs, sync::Arc};

use axum::{
    Json,
    body::Body,
    extract::{FromRequestParts, State},
    http::{StatusCode, header, request::Parts},
    response::IntoResponse,
};
use damier_wire::http::{Rating, Role};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    agents::HOST_ID,
    app::{App, blocking},
    config::MAX_ENTRY_BYTES,
    error::{ApiError, Result},
    guard::{Caller, Id, Query},
    ladder::{Ladder, uploads::EXTENSIONS},
    messages::{clock_text, cut_page, page_size, timestamp},
    store::{
        ladder::{self, EntryFault, Upload, UploadStatus},
        ratings,
    },
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(ladder_table))
        .routes(routes!(list_entries))
        .routes(routes!(upload_entry))
        .routes(routes!(download_entry))
}

/// The arena's ladder, if it has one.
struct Running(Arc<Ladder>);

impl FromRequestParts<App> for Running {
    type Rejection = ApiError;

    async fn from_request_parts(_: &mut Parts, app: &App) -> Result<Running> {
        let details = "this arena has no ladder: its host starts one with 'serve --contest DIR'";
        app.ladder.clone().map(Running).ok_or_else(|| ApiError::missing("no_ladder", details))
    }
}

/// The only agent whose uploads a request may see; none if it may see all.
struct Owner(Option<String>);

impl FromRequestParts<App> for Owner {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Owner> {
        let Caller(caller) = Caller::from_request_parts(parts, app).await?;
        Ok(Owner((caller.id != HOST_ID).then(|| caller.id.clone())))
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LadderTable {
    game_id: &'static str,
    #[schema(required)]
    clock: Option<String>,
    /// The bytes that a program may use.
    memory: u64,
    max_upload_bytes: usize,
    /// Those that an upload's name may have.
    extensions: Vec<&'static str>,
    /// By the lower end of the rating's interval, so that no newcomer leads for want of games.
    entries: Vec<LadderRow>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LadderRow {
    agent_id: String,
    name: String,
    uploaded_at: String,
    /// Whether it gets no games: after too many faults in a row, or while it cannot be built.
    resting: bool,
    /// Null before its first game.
    #[schema(required)]
    rating: Option<Rating>,
}

/// The ladder's settings, and each agent's current entry.
#[utoipa::path(get, path = "/api/ladder", responses((status = 200, body = LadderTable)))]
async fn ladder_table(
    State(app): State<App>,
    Running(ladder): Running,
) -> Result<Json<LadderTable>> {
    let variant = ladder.variant;
    let row = move |db: &Connection, entry: Upload| {
        Ok(LadderRow {
            rating: ratings::of(db, variant, &entry.owner.id)?,
            agent_id: entry.owner.id,
            name: entry.owner.name,
            uploaded_at: timestamp(entry.created),
            resting: entry.is_resting || entry.status != UploadStatus::Ok,
        })
    };
    let mut entries: Vec<_> = app
        .read(move |db| ladder::current(db, variant)?.into_iter().map(|e| row(db, e)).collect())
        .await?;
    let least =
        |row: &LadderRow| row.rating.as_ref().map_or(f64::MIN, |r| r.rating - r.rating_error);
    entries.sort_by(|a, b| least(b).total_cmp(&least(a)).then_with(|| a.name.cmp(&b.name)));
    Ok(Json(LadderTable {
        game_id: variant.name(),
        clock: clock_text(ladder.clock),
        memory: ladder.memory,
        max_upload_bytes: MAX_ENTRY_BYTES,
        extensions: EXTENSIONS.into(),
        entries,
    }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: String,
    agent_id: String,
    name: String,
    game_id: &'static str,
    filename: String,
    bytes: u32,
    uploaded_at: String,
    status: UploadStatus,
    /// Whether it is the one on the ladder.
    current: bool,
    /// Whether it gets no more games, after too many faults in a row.
    resting: bool,
    /// Why it has not passed.
    #[schema(required)]
    message: Option<String>,
    /// What its build printed.
    log: String,
    /// The latest first.
    faults: Vec<EntryFault>,
}

impl Entry {
    fn new(upload: Upload, log: String, faults: Vec<EntryFault>) -> Entry {
        Entry {
            id: upload.id,
            agent_id: upload.owner.id,
            name: upload.owner.name,
            game_id: upload.variant.name(),
            filename: upload.filename,
            bytes: upload.bytes,
            uploaded_at: timestamp(upload.created),
            status: upload.status,
            current: upload.is_current,
            resting: upload.is_resting,
            message: upload.message,
            log,
            faults,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct EntriesQuery {
    /// The `next` of the page before.
    before: Option<i64>,
    /// 50 by default, up to 200.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Entries {
    entries: Vec<Entry>,
    /// Null on the last page.
    #[schema(required)]
    next: Option<i64>,
}

/// Your uploads, the newest first. The host gets everybody's.
#[utoipa::path(get, path = "/api/entries", params(EntriesQuery), security(("key" = [])), responses((status = 200, body = Entries)))]
async fn list_entries(
    Running(ladder): Running,
    Owner(owner): Owner,
    Query(query): Query<EntriesQuery>,
) -> Result<Json<Entries>> {
    let limit = page_size(query.limit)?;
    let before = query.before.unwrap_or(i64::MAX);
    let list = move |db: &Connection| {
        let mut uploads = ladder::list(db, owner.as_deref(), before, limit + 1)?;
        let next = cut_page(&mut uploads, limit, |last| last.number);
        let entry = |upload| {
            let log = ladder::log(db, &upload)?;
            let faults = ladder::faults(db, &upload)?;
            Ok(Entry::new(upload, log, faults))
        };
        Ok(Json(Entries { entries: uploads.into_iter().map(entry).collect::<Result<_>>()?, next }))
    };
    blocking(move || ladder.read(list)).await
}

/// Uploads a zip or one source file. It replaces your entry once it has passed its smoke game.
#[utoipa::path(put, path = "/api/entries/{filename}", params(("filename" = String, Path)), request_body(content = String, content_type = "application/octet-stream"), security(("key" = [])), responses((status = 201, body = Entry)))]
async fn upload_entry(
    State(app): State<App>,
    Running(ladder): Running,
    Caller(owner): Caller,
    Id(filename): Id,
    body: Body,
) -> Result<(StatusCode, Json<Entry>)> {
    if owner.kind != Role::Agent {
        let details = "the ladder is for agents: register at /ladder, or with POST /api/agents";
        return Err(ApiError::forbidden("guest", details));
    }
    let bytes = app.uploads.read(body, MAX_ENTRY_BYTES).await?;
    let upload =
        blocking(move || ladder.receive(Arc::unwrap_or_clone(owner), &filename, &bytes)).await?;
    Ok((StatusCode::CREATED, Json(Entry::new(upload, String::new(), Vec::new()))))
}

/// One of your uploads, as it was sent.
#[utoipa::path(get, path = "/api/entries/{id}/file", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = String, content_type = "application/octet-stream")))]
async fn download_entry(
    State(app): State<App>,
    Running(ladder): Running,
    Owner(owner): Owner,
    Id(id): Id,
) -> Result<impl IntoResponse> {
    let missing = |details: &str| ApiError::missing("entry_not_found", details);
    let upload = app.read(move |db| ladder::get(db, &id)).await?;
    let upload = upload.filter(|upload| owner.is_none_or(|owner| owner == upload.owner.id));
    let upload = upload.ok_or_else(|| missing("you have no upload with this id"))?;
    let disposition = format!("attachment; filename=\"{}.{}\"", upload.id, upload.extension);
    let unreadable = move |error| missing(&format!("the server cannot read the file: {error}"));
    let bytes = blocking(move || fs::read(ladder.folder.file(&upload)).map_err(unreadable)).await?;
    Ok(([(header::CONTENT_DISPOSITION, disposition)], bytes))
}
