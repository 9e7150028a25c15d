//! The WebSockets. Each sends the present state, so a slow reader makes nothing pile up.

use std::{collections::HashSet, sync::Arc, time::Duration};

use axum::{
    body::Bytes,
    extract::{
        State,
        ws::{
            CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code,
            rejection::WebSocketUpgradeRejection,
        },
    },
    response::Response,
};
use damier_wire::http::Player;
use serde_json::{Value, json};
use tokio::{
    sync::watch,
    time::{Instant, Interval, interval_at, timeout},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    actions::{self, Attempt},
    app::App,
    config::{MAX_BODY, SLOW_CLIENT},
    error::{ApiError, Result},
    game::Match,
    guard::{Caller, Client, Id},
    messages::{
        public,
        state::{GameOver, PlayerState, Status},
    },
    registry::Feed,
    time::Moment,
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

pub(super) type Upgrade = std::result::Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

/// An open socket. Its methods give `None` once it is of no more use.
pub(super) struct Link {
    pub(super) app: App,
    socket: WebSocket,
    client: Client,
    player: Option<Arc<Player>>,
    pings: Interval,
}

pub(super) enum Event {
    Changed,
    Received(Bytes),
}

pub(super) fn open<F: Future<Output = Option<()>> + Send>(
    (app, client, player): (App, Client, Option<Arc<Player>>),
    upgrade: Upgrade,
    talk: impl FnOnce(Link) -> F + Send + 'static,
) -> Result<Response> {
    let upgrade = upgrade.map_err(|error| ApiError::invalid(error.body_text()))?;
    let upgrade = upgrade.max_message_size(MAX_BODY).max_frame_size(MAX_BODY);
    let open = app.stopping.subscribe();
    Ok(upgrade.read_buffer_size(READ_BUFFER).on_upgrade(async move |socket| {
        let _open = open;
        let pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
        talk(Link { app, socket, client, player, pings }).await;
    }))
}

/// The fields of an object with a `type` before them.
fn typed(kind: &str, fields: Value) -> Message {
    let mut message = json!({"type": kind});
    if let (Value::Object(message), Value::Object(fields)) = (&mut message, fields) {
        message.extend(fields);
    }
    message.to_string().into()
}

impl Link {
    async fn put(&mut self, message: Message) -> Option<()> {
        timeout(SLOW_CLIENT, self.socket.send(message)).await.ok()?.ok()
    }

    pub(super) async fn send(&mut self, kind: &str, fields: Value) -> Option<()> {
        self.put(typed(kind, fields)).await
    }

    /// Sends fields that are worked out from a match.
    async fn send_about(
        &mut self,
        kind: &'static str,
        game: Arc<Match>,
        fields: impl FnOnce(&Match) -> Value + Send + 'static,
    ) -> Option<()> {
        let message = self.app.compute(game, move |game| Ok(typed(kind, fields(&game))));
        let message = message.await.ok()?;
        self.put(message).await
    }

    async fn close(&mut self, code: u16) -> Option<()> {
        self.put(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await?;
        // A socket that is closed with input unread is reset, and may lose its last messages.
        let _ = timeout(Duration::from_secs(1), async {
            while let Some(Ok(_)) = self.socket.recv().await {}
        })
        .await;
        None
    }

    /// Waits for a change or a message.
    pub(super) async fn next<T>(&mut self, source: &mut watch::Receiver<T>) -> Option<Event> {
        let key = self.client.key.filter(|_| self.player.is_some());
        let code = loop {
            let message = tokio::select! {
                biased;
                () = self.app.presence.revocation(key) => break close_code::POLICY,
                changed = source.changed() => match changed {
                    Ok(()) => return Some(Event::Changed),
                    Err(_) => break close_code::NORMAL,
                },
                () = self.app.stopped() => break close_code::AWAY,
                message = self.socket.recv() => message?.ok()?,
                _ = self.pings.tick() => {
                    self.put(Message::Ping(Bytes::new())).await?;
                    continue;
                }
            };
            self.player.iter().for_each(|player| self.app.presence.heard_from(player));
            if let Message::Text(_) | Message::Binary(_) = message {
                match self.app.throttle.admit(&self.client, &self.app.presence) {
                    Ok(()) => return Some(Event::Received(message.into_data())),
                    Err(refusal) => self.send("error", json!(refusal.body)).await?,
                }
            }
        };
        self.close(code).await;
        None
    }
}

/// Pushes `connected`, then `match_found` for each of your running matches and challenges.
#[utoipa::path(get, path = "/ws/agent", security(("key" = [])), responses((status = 101)))]
async fn agent_socket(
    State(app): State<App>,
    client: Client,
    Caller(agent): Caller,
    upgrade: Upgrade,
) -> Result<Response> {
    let mut list = app.registry.matches_of(&agent.id);
    open((app, client, Some(agent.clone())), upgrade, async move |mut link| {
        let _listening = link.app.presence.listen(&agent.id);
        link.send("connected", json!({"agentId": agent.id})).await?;
        let mut told = HashSet::new();
        loop {
            let mut games: Vec<_> = list.borrow_and_update().messages();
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
        if let Some(end) = GameOver::of(&game, game.side_of(&agent.id).ok()?, &link.client) {
            link.send("game_over", json!(end)).await?;
            return link.close(close_code::NORMAL).await;
        }
        if Status::of(&game, &agent.id) == Status::YourTurn && told != Some(game.sequence()) {
            told = Some(game.sequence());
            let client = link.client.clone();
            let abandon_after = link.app.config.abandon_after;
            let turn = move |game: &Match| {
                let PlayerState { sequence, view, turn_ends_at, .. } =
                    PlayerState::of(game, game.turn(), &client, abandon_after, Moment::now());
                json!({"sequence": sequence, "view": view, "turnEndsAt": turn_ends_at})
            };
            link.send_about("your_turn", game, turn).await?;
        }
        let Event::Received(json) = link.next(&mut feed).await? else { continue };
        let attempt = Attempt::read_message(&json, Instant::now().into());
        if let Err(refusal) = actions::submit(&link.app, &id, &agent, attempt).await {
            let refusal = refusal.at_sequence(feed.borrow().sequence());
            link.send("error", json!(refusal.body)).await?;
        }
    }
}

/// Pushes `{type: "state", …}` with the fields of `GET /api/matches/{id}`, at once and after each
/// change. `moves` holds those after the first `movesFrom`, which are as they were.
#[utoipa::path(get, path = "/ws/watch/{id}", params(("id" = String, Path)), responses((status = 101)))]
async fn watch_socket(
    State(app): State<App>,
    client: Client,
    Id(id): Id,
    upgrade: Upgrade,
) -> Result<Response> {
    let mut feed = app.feed(&id).await?;
    open((app, client, None), upgrade, async move |mut link| {
        let mut known: Option<Arc<Match>> = None;
        loop {
            let game = feed.borrow_and_update().clone();
            // Moves can have been taken back since.
            let told = known.replace(game.clone()).map_or(0, |before| {
                let plies = before.referee.game().history().zip(game.referee.game().history());
                plies.take_while(|(old, new)| old == new).count()
            });
            link.send_about("state", game, move |game| {
                json!(public::record(game, told, Instant::now().into()))
            })
            .await?;
            while let Event::Received(_) = link.next(&mut feed).await? {}
        }
    })
}
