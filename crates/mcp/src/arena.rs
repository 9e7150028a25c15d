//! Games on an arena, through its HTTP API. Nothing is kept between calls: the arena knows it all.

use std::{pin::Pin, time::Duration};

use damier_core::{Color, Position, Variant};
use damier_wire::{
    action::ActionMessage,
    http::{MatchList, MatchRecord, MatchSummary, NewMatch, OwnMatch, QueueStatus, Role, Step},
    view::MoveView,
};
use http::Method;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use crate::{
    Error,
    backend::{ANALYSIS_TIME, Analysis, Backend, Setup, blocking},
    state::{OnArena, State},
};

/// The longest wait in one call. Clients give up on a tool after 30 or 60 s.
const MAX_WAIT: Duration = Duration::from_secs(24);
const OWN_MATCHES: &str = "/api/agents/me/matches";

/// The arena's answer to a request.
pub type Reply<'a> = Pin<Box<dyn Future<Output = Result<Value, Error>> + Send + 'a>>;

/// An arena's HTTP API, as one player reaches it.
pub trait Api: Send + Sync + 'static {
    /// The player's id.
    fn player_id(&self) -> &str;

    /// The whole URL of a page.
    fn url(&self, path: &str) -> String;

    /// Makes one request with the player's key.
    fn request(&self, method: Method, path: String, body: Option<String>) -> Reply<'_>;
}

/// Plays on an arena.
pub(crate) struct Arena(pub(crate) Box<dyn Api>);

fn read<T: DeserializeOwned>(answer: Value) -> Result<T, Error> {
    serde_json::from_value(answer).map_err(strange)
}

fn strange(cause: impl std::fmt::Display) -> Error {
    Error::Arena(format!("cannot read the arena's answer ({cause}); it may be of another release"))
}

/// The one game in progress, if any.
fn running(list: &MatchList) -> Result<Option<String>, Error> {
    let games = list.matches.iter().filter(|game| game.begun && game.accepted);
    let mut ids: Vec<_> = games.map(|game| game.match_id.clone()).collect();
    if ids.len() > 1 { Err(Error::SeveralGames(ids)) } else { Ok(ids.pop()) }
}

fn own_invitation(list: &MatchList) -> Option<&OwnMatch> {
    list.matches.iter().rfind(|game| game.accepted && !game.begun)
}

impl Arena {
    async fn get<T: DeserializeOwned>(&self, path: impl Into<String>) -> Result<T, Error> {
        read(self.0.request(Method::GET, path.into(), None).await?)
    }

    async fn post<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T, Error> {
        read(self.0.request(Method::POST, path.into(), Some(body.to_string())).await?)
    }

    /// The game in progress, or else an open invitation, or else the last game.
    async fn present_game(&self) -> Result<String, Error> {
        let list = self.get(OWN_MATCHES).await?;
        let invitation = own_invitation(&list).map(|game| game.match_id.clone());
        if let Some(id) = running(&list)?.or(invitation) {
            return Ok(id);
        }
        let path = format!("/api/matches?limit=1&player={}", self.0.player_id());
        let page: Value = self.get(path).await?;
        page["matches"][0]["matchId"].as_str().map(String::from).ok_or(Error::NoGame)
    }

    async fn check_idle(&self) -> Result<(), Error> {
        running(&self.get(OWN_MATCHES).await?)?.map_or(Ok(()), |id| Err(Error::InProgress(id)))
    }

    async fn load(&self, id: &str) -> Result<State, Error> {
        let record: MatchRecord = self.get(format!("/api/matches/{id}")).await?;
        let summary = record.summary;
        let variant = summary.game_id.parse().map_err(strange)?;
        let position = Position::from_fen(variant, &summary.fen).map_err(strange)?;
        let is_own = |&color: &Color| {
            summary.player(color).is_some_and(|player| player.id == self.0.player_id())
        };
        let side = [position.turn(), !position.turn()].into_iter().find(is_own);
        let side = side.ok_or(Error::NotYourGame)?;
        let opponent = summary.player(!side).cloned();
        let texts = |steps: Vec<Step>| steps.into_iter().map(|step| step.text).collect();
        let millis =
            record.clock.map(|clock| if side == Color::White { clock.light } else { clock.dark });
        Ok(State {
            position,
            side,
            moves: texts(record.moves),
            legal_moves: texts(record.legal_moves),
            plies_until_draw: record.moves_until_draw,
            ending: summary.result,
            on_arena: Some(OnArena {
                id: id.into(),
                url: self.0.url(&format!("/game/{id}")),
                sequence: record.sequence,
                is_against_built_in: opponent.as_ref().is_some_and(|it| it.kind == Role::BuiltIn),
                seconds_left: millis.map(|millis| millis / 1000),
            }),
            opponent: opponent.map(|player| player.name),
        })
    }

    /// The game once it is the player's turn, or over, or the deadline has come.
    async fn await_turn(&self, id: &str, deadline: Instant) -> Result<State, Error> {
        let poll = self.get::<Value>(format!("/api/matches/{id}/state?wait=true"));
        timeout_at(deadline, poll).await.ok().transpose()?;
        self.load(id).await
    }

    /// The game in progress, or the first that begins before the deadline. Accepts a challenge.
    async fn await_game(&self, deadline: Instant) -> Result<Option<String>, Error> {
        let mut list: MatchList = self.get(OWN_MATCHES).await?;
        loop {
            if let Some(id) = running(&list)? {
                return Ok(Some(id));
            }
            if let Some(challenge) = list.matches.iter().find(|game| !game.accepted) {
                let path = format!("/api/invitations/{}/accept", challenge.match_id);
                self.post::<Value>(&path, json!({})).await?;
                return Ok(Some(challenge.match_id.clone()));
            }
            let poll = self.get(format!("{OWN_MATCHES}?wait=true&version={}", list.version));
            match timeout_at(deadline, poll).await.ok().transpose()? {
                Some(next @ MatchList { .. }) if next.version != list.version => list = next,
                _ => return Ok(None),
            }
        }
    }

    async fn create(
        &self,
        path: &str,
        setup: Setup,
        other: Option<String>,
    ) -> Result<String, Error> {
        self.check_idle().await?;
        let mut players = vec![Some(self.0.player_id().to_owned()), other];
        if setup.side != setup.variant.first_mover() {
            players.reverse();
        }
        let game_id = Some(setup.variant.name().into());
        let form = NewMatch { game_id, players, ..NewMatch::default() };
        Ok(self.post::<MatchSummary>(path, json!(form)).await?.match_id)
    }

    async fn act(&self, game: OnArena, action: ActionMessage) -> Result<State, Error> {
        let body = json!({"sequence": game.sequence, "action": action});
        self.post::<Value>(&format!("/api/matches/{}/action", game.id), body).await?;
        match game.is_against_built_in {
            true => self.await_turn(&game.id, Instant::now() + MAX_WAIT).await,
            false => self.load(&game.id).await,
        }
    }
}

impl Backend for Arena {
    const IS_ARENA: bool = true;

    async fn new_game(&self, setup: Setup, opponent: String) -> Result<State, Error> {
        let id = self.create("/api/matches", setup, Some(opponent)).await?;
        self.await_turn(&id, Instant::now() + MAX_WAIT).await
    }

    async fn state(&self, game: Option<&str>) -> Result<State, Error> {
        match game {
            Some(id) => self.load(id).await,
            None => self.load(&self.present_game().await?).await,
        }
    }

    async fn play(&self, game: Option<&str>, text: String) -> Result<State, Error> {
        let state = self.state(game).await?;
        // A challenger chooses the position, and its moves may take long to list.
        let (game, MoveView { from, to, captures }) = blocking(move || {
            let mv = MoveView::of(&state.position, state.parse_move(&text)?);
            Ok((state.on_arena.ok_or(Error::Internal)?, mv))
        })
        .await?;
        self.act(game, ActionMessage::Move { from, to, captures: Some(captures) }).await
    }

    async fn resign(&self, game: Option<&str>) -> Result<State, Error> {
        let state = self.state(game).await?;
        state.check_running()?;
        self.act(state.on_arena.ok_or(Error::Internal)?, ActionMessage::Resign).await
    }

    async fn analyse(&self, position: Option<Position>) -> Result<Analysis, Error> {
        #[derive(Deserialize)]
        struct ForWhite {
            score: i32,
            depth: u32,
            line: Vec<Step>,
        }
        self.check_idle().await?;
        let position = match position {
            Some(position) => position,
            None => self.state(None).await?.position,
        };
        let question = json!({
            "gameId": position.variant().name(),
            "fen": position.fen(),
            "milliseconds": ANALYSIS_TIME.as_millis() as u64,
        });
        let ForWhite { score, depth, line } = self.post("/api/analysis", question).await?;
        Ok(Analysis {
            score: if position.turn() == Color::White { score } else { -score },
            depth,
            line: line.into_iter().map(|step| step.text).collect(),
        })
    }

    async fn invite(&self, setup: Setup) -> Result<State, Error> {
        self.load(&self.create("/api/invitations", setup, None).await?).await
    }

    async fn queue(&self, variant: Option<Variant>) -> Result<Option<State>, Error> {
        let path = "/api/matchmaking/queue";
        let status = match variant {
            Some(variant) => {
                self.check_idle().await?;
                self.post(path, json!({"gameId": variant.name()})).await?
            }
            None => read(self.0.request(Method::DELETE, path.into(), None).await?)?,
        };
        match status {
            QueueStatus::Matched { match_id, .. } | QueueStatus::AlreadyMatched { match_id } => {
                self.load(&match_id).await.map(Some)
            }
            _ => Ok(None),
        }
    }

    async fn wait(&self, game: Option<&str>) -> Result<Option<State>, Error> {
        let deadline = Instant::now() + MAX_WAIT;
        let id = match game {
            Some(id) => Some(self.load(id).await.map(|_| id.to_owned())?),
            None => self.await_game(deadline).await?,
        };
        match id {
            Some(id) => self.await_turn(&id, deadline).await.map(Some),
            None => Ok(None),
        }
    }
}
