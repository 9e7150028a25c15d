//! Judging a player's action. That happens here and not on the writer's thread, which only stores
//! the new state, if the match has not changed meanwhile.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use damier_core::{Color, rules};
use damier_referee::Action;
use damier_wire::{
    action::{ActionError, ActionMessage},
    http::{self, Offer, OfferKind, Player, Submission},
};
use serde_json::Value;

use crate::{
    app::{App, blocking},
    error::{ApiError, Result},
    game::{self, Match},
    guard,
    writer::Update,
};

/// An action as it came in. What is wrong with it is told only after who may send it.
#[derive(Clone)]
pub(crate) struct Attempt {
    submission: std::result::Result<Submission, String>,
    /// The clock stops here, however long the judging and the disk take.
    received: Instant,
}

impl Attempt {
    /// Reads the body of a request.
    pub(crate) fn read(json: &[u8], received: Instant) -> Attempt {
        Attempt { submission: guard::parse(json), received }
    }

    /// Reads a message on a WebSocket.
    pub(crate) fn read_message(json: &[u8], received: Instant) -> Attempt {
        let typed = |message: Value| match message["type"] == "action" {
            true => Ok(message),
            false => Err(r#"a message is {"type": "action", "sequence", "payload"}"#.into()),
        };
        let submission = guard::parse(json).and_then(typed).and_then(guard::from_value);
        Attempt { submission, received }
    }
}

/// Keeps a side's flag from falling while its action is judged.
struct Arrival {
    game: Arc<Match>,
    entry: (Color, Instant),
}

impl Arrival {
    fn new(game: Arc<Match>, color: Color, time: Instant) -> Arrival {
        game.arrivals.lock().push((color, time));
        Arrival { game, entry: (color, time) }
    }
}

impl Drop for Arrival {
    fn drop(&mut self) {
        let mut arrivals = self.game.arrivals.lock();
        if let Some(index) = arrivals.iter().position(|entry| *entry == self.entry) {
            arrivals.swap_remove(index);
        }
    }
}

/// Applies an agent's action, and gives the match after it, once that is on disk.
pub(crate) async fn submit(
    app: &App,
    id: &str,
    agent: &Player,
    attempt: Attempt,
) -> Result<Arc<Match>> {
    loop {
        let seen = app.game(id).await?;
        let color = seen.side_of(&agent.id)?;
        let _arrival = Arrival::new(seen.clone(), color, attempt.received);
        if let Some(ended) = seen.timed_out(attempt.received, app.config.abandon_after) {
            app.writer.run(|writer| writer.update(Update::new(seen, ended))).await?;
            continue;
        }
        let attempt = attempt.clone();
        let judge = move |seen| judge(seen, color, attempt);
        // Where kings fly, the position after the move may be the match's first heavy one.
        let update = match !seen.is_heavy && rules::of(seen.variant()).flying_kings() {
            true => blocking(|| judge(seen)).await?,
            false => app.compute(seen, judge).await?,
        };
        if let Some(game) = app.writer.run(|writer| writer.update(update)).await? {
            return Ok(game);
        }
    }
}

/// The match after an attempt, or why it is refused.
pub(crate) fn judge(seen: Arc<Match>, color: Color, attempt: Attempt) -> Result<Update> {
    if let Some(outcome) = seen.referee.outcome() {
        return Err(ApiError::bad("game_already_over", outcome));
    }
    let position = seen.referee.position();
    let invalid = |details: ActionError| ApiError::bad("invalid_action", details);
    let Submission { sequence, action: http::Action { message, reason } } =
        attempt.submission.map_err(|why| invalid(ActionError::unreadable(position, why)))?;
    let current = seen.sequence();
    if sequence != current {
        let details = format!("the match is at sequence {current}: fetch its state");
        let stale = ApiError::new(StatusCode::CONFLICT, "stale_sequence", details);
        return Err(stale.at_sequence(current));
    }
    if !seen.has_begun() {
        return Err(ApiError::bad("not_your_turn", "the match waits for its other player"));
    }
    if color != seen.turn() && !matches!(message, ActionMessage::Resign) {
        return Err(ApiError::bad("not_your_turn", "your opponent is to move"));
    }
    let action = message.resolve(position).map_err(invalid)?;
    let mut next = Match::clone(&seen);
    next.accept(seen.ids()[color as usize]);
    if let Some(reason) = reason.filter(|_| action == Action::Resign) {
        next.referee.forfeit(color, reason.into());
    }
    let took = match seen.is_timed() {
        true => attempt.received.saturating_duration_since(seen.turn_began),
        false => Duration::ZERO,
    };
    Ok(Update::new(seen, after(next, color, action, took)?))
}

/// A match after one side's action, which took this long.
pub(crate) fn after(
    mut game: Match,
    color: Color,
    action: Action,
    took: Duration,
) -> Result<Match> {
    game.referee.charge(took);
    // A move declines the other side's offer. One's own of a draw stands until that.
    game.offer.take_if(|offer| *offer != Offer { kind: OfferKind::Draw, by: color.into() });
    if !game.is_over() {
        game.referee.act(color, action).map_err(|why| ApiError::bad("invalid_action", why))?;
        game.is_heavy = game.is_heavy || game::is_heavy(game.referee.position());
    }
    Ok(game)
}
