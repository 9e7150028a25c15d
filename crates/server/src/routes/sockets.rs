//! The WebSockets. Each sends the present state, so a slow reader makes nothing pile up.

use std::{collections::HashSet, sync::Arc, time::Duration};

use axum::{
    body::Bytes,
    extract::{
        State,
        ws::{Message, WebSocket, WebSocketUpgrade, rejection::WebSocketUpgradeRejection},
    },
    response::Response,
};
use serde_json::{Value, json};
use tokio::{
    sync::watch,
    time::{Instant, Interval, interval_at, timeout},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::play;
use crate::{
    agents::Player,
    app::App,
    config::{MAX_BODY, SLOW_CLIENT},
    error::{ApiError, Result},
    guard::{self, Caller, Client, Id},
    messages::{
        public::Record,
        state::{GameOver, PlayerState, Status},
    },
    registry::Feed,
};

/// Keeps proxies from closing a quiet socket, and finds clients that have gone.
const PING_INTERVAL: Duration = Duration::from_secs(20);
/// The default of 128 KiB would be most of the server's memory.
const READ_BUFFER: usize = 1024;

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(agent_socket))
        .routes(routes!(game_socket))
        .routes(routes!(watch_socket))
}

type Upgrade = std::result::Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

/// An open socket. Its methods give `None` once it is of no more use.
struct Link {
    app: App,
    socket: WebSocket,
    client: Client,
    player: Option<Arc<Player>>,
    pings: Interval,
}

enum Event {
    Changed,
    Received(Bytes),
}

fn open<F: Future<Output = Option<()>> + Send>(
    (app, client, player): (App, Client, Option<Arc<Player>>),
    upgrade: Upgrade,
    talk: impl FnOnce(Link) -> F + Send + 'static,
) -> Result<Response> {
    let upgrade = upgrade.map_err(|error| ApiError::invalid(error.body_text()))?;
    let upgrade = upgrade.max_message_size(MAX_BODY).max_frame_size(MAX_BODY);
    Ok(upgrade.read_buffer_size(READ_BUFFER).on_upgrade(async move |socket| {
        let pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
        talk(Link { app, socket, client, player, pings }).await;
    }))
}

impl Link {
    async fn put(&mut self, message: Message) -> Option<()> {
        timeout(SLOW_CLIENT, self.socket.send(message)).await.ok()?.ok()
    }

    /// Sends the fields of an object with a `type` before them.
    async fn send(&mut self, kind: &str, fields: Value) -> Option<()> {
        let mut message = json!({"type": kind});
        if let (Value::Object(message), Value::Object(fields)) = (&mut message, fields) {
            message.extend(fields);
        }
        self.put(message.to_string().into()).await
    }

    async fn close(&mut self) -> Option<()> {
        self.put(Message::Close(None)).await?;
        // A socket that is closed with input unread is reset, and may lose its last messages.
        let _ = timeout(Duration::from_secs(1), async {
            while let Some(Ok(_)) = self.socket.recv().await {}
        })
        .await;
        None
    }

    /// Waits for a change or a message.
    async fn next<T>(&mut self, source: &mut watch::Receiver<T>) -> Option<Event> {
        loop {
            let message = tokio::select! {
                biased;
                changed = source.changed() => match changed {
                    Ok(()) => return Some(Event::Changed),
                    Err(_) => break,
                },
                () = self.app.stopped() => break,
                message = self.socket.recv() => message?.ok()?,
                _ = self.pings.tick() => {
                    self.put(Message::Ping(Bytes::new())).await?;
                    continue;
                }
            };
            self.player.iter().for_each(|player| self.app.presence.heard_from(player));
            if let Message::Text(_) | Message::Binary(_) = message {
                match guard::admit(&self.app, &self.client) {
                    Ok(()) => return Some(Event::Received(message.into_data())),
                    Err(refusal) => self.send("error", json!(refusal)).await?,
                }
            }
        }
        self.close().await;
        None
    }
}

/// Pushes `connected`, then `match_found` for each of your running matches, old and new.
#[utoipa::path(get, path = "/ws/agent", security(("key" = [])), responses((status = 101)))]
async fn agent_socket(
    State(app): State<App>,
    client: Client,
    Caller(agent): Caller,
    upgrade: Upgrade,
) -> Result<Response> {
    let mut list = app.registry.engagements(&agent.id);
    open((app, client, Some(agent.clone())), upgrade, async move |mut link| {
        link.send("connected", json!({"agentId": agent.id})).await?;
        let mut told = HashSet::new();
        loop {
            let mut games = list.borrow_and_update().clone();
            games.retain(|game| game.begun);
            for game in games.iter().filter(|game| !told.contains(&game.match_id)) {
                link.send("match_found", json!({"matchId": game.match_id, "gameId": game.game_id}))
                    .await?;
            }
            told = games.into_iter().map(|game| game.match_id).collect();
            link.next(&mut list).await?;
        }
    })
}

/// Pushes `connected`, `your_turn`, `game_over` and `error`; takes `{type: "action", sequence, payload}`.
#[utoipa::path(get, path = "/ws/game/{id}", params(("id" = String, Path)), security(("key" = [])), responses((status = 101)))]
async fn game_socket(
    State(app): State<App>,
    client: Client,
    Caller(agent): Caller,
    Id(id): Id,
    upgrade: Upgrade,
) -> Result<Response> {
    let feed = app.feed(&id).await?;
    feed.borrow().side_of(&agent.id)?;
    open((app, client, Some(agent.clone())), upgrade, move |link| play(link, feed, agent, id))
}

async fn play(mut link: Link, mut feed: Feed, agent: Arc<Player>, id: String) -> Option<()> {
    link.send("connected", json!({"agentId": agent.id, "matchId": id})).await?;
    let mut told = None;
    loop {
        let game = feed.borrow_and_update().clone();
        if let Some(end) = GameOver::of(&game) {
            link.send("game_over", json!(end)).await?;
            return link.close().await;
        }
        if Status::of(&game, &agent.id) == Status::YourTurn && told != Some(game.sequence()) {
            let PlayerState { sequence, view, turn_ends_at, .. } =
                PlayerState::of(&game, game.turn(), &link.app.config);
            told = Some(sequence);
            link.send(
                "your_turn",
                json!({"sequence": sequence, "view": view, "turnEndsAt": turn_ends_at}),
            )
            .await?;
        }
        let Event::Received(json) = link.next(&mut feed).await? else { continue };
        let mut attempt = play::attempt(&json);
        if guard::parse::<Value>(&json).is_ok_and(|message| message["type"] != "action") {
            attempt.said = Err(r#"a message is {"type": "action", "sequence", "payload"}"#.into());
        }
        let (id, agent) = (id.clone(), agent.clone());
        if let Err(refusal) = link.app.desk.run(move |desk| desk.act(&id, &agent, attempt)).await {
            let current_sequence = Some(feed.borrow().sequence());
            link.send("error", json!(ApiError { current_sequence, ..refusal })).await?;
        }
    }
}

/// Pushes `{type: "state", …}` with the fields of `GET /api/matches/{id}`, at once and after each
/// change. `moves` holds those that are new.
#[utoipa::path(get, path = "/ws/watch/{id}", params(("id" = String, Path)), responses((status = 101)))]
async fn watch_socket(
    State(app): State<App>,
    client: Client,
    Id(id): Id,
    upgrade: Upgrade,
) -> Result<Response> {
    let mut feed = app.feed(&id).await?;
    open((app, client, None), upgrade, async move |mut link| {
        let mut known = 0;
        loop {
            let game = feed.borrow_and_update().clone();
            link.send("state", json!(Record::of(&game, known))).await?;
            known = game.referee.game().history().len();
            while let Event::Received(_) = link.next(&mut feed).await? {}
        }
    })
}
