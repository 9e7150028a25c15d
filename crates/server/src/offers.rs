//! Draws by agreement and moves taken back. They are for people: an agent neither makes an offer
//! nor is sent one.

use std::{sync::Arc, time::Instant};

use damier_core::{Color, Outcome, Reason};
use damier_engine::{Engine, Limits};
use damier_referee::Action;
use damier_wire::http::{Offer, OfferKind, Player, Role};

use crate::{
    app::App,
    config::MAX_ANALYSIS,
    error::{ApiError, Result},
    game::Match,
    writer::Update,
};

/// The engine looks this far before it answers an offer of a draw,
const DRAW_NODES: u64 = 300_000;
/// and takes a lead of up to so many hundredths of a man for none.
const DRAW_MARGIN: i32 = 10;

/// What a person says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Word {
    /// Makes an offer, or accepts the same one from the other side.
    Offer(OfferKind),
    /// Accepts one, and makes none if it is gone.
    Accept(OfferKind),
    /// Declines the open offer, or withdraws it.
    Refuse,
}

/// The plies that go when a side takes its last move back.
fn plies_to_take_back(game: &Match, side: Color) -> Result<usize> {
    let is_one_screen = game.ids()[0] == game.ids()[1];
    let plies = if side == game.turn() && !is_one_screen { 2 } else { 1 };
    let refusal = || ApiError::bad("nothing_to_take_back", "you have made no move yet");
    if plies <= game.referee.game().history().len() { Ok(plies) } else { Err(refusal()) }
}

fn granted(seen: &Match, kind: OfferKind, asker: Color) -> Result<Match> {
    let mut game = Match { offer: None, ..seen.clone() };
    if game.is_timed() {
        game.referee.charge(game.turn_began.elapsed());
    }
    match kind {
        _ if game.is_over() => {}
        OfferKind::Draw => game.referee.overrule(Outcome::draw(Reason::Agreement)),
        OfferKind::TakeBack => {
            let action = Action::TakeBack(plies_to_take_back(seen, asker)?);
            game.referee = game.referee.friendly();
            game.referee.act(seen.turn(), action).map_err(ApiError::invalid)?;
            game.preset_plies = game.preset_plies.min(game.referee.game().history().len());
        }
    }
    Ok(game)
}

/// Whether the engine sees no more than a draw for a side.
async fn is_content_with_draw(app: &App, game: Arc<Match>, side: Color) -> Result<bool> {
    let search = app.analysts.try_run(move |engine, _| {
        let engine = engine.get_or_insert_with(|| Engine::new(1));
        engine.new_game(0);
        let limits =
            Limits { nodes: Some(DRAW_NODES), time: Some(MAX_ANALYSIS), ..Limits::default() };
        let score = engine.search(game.referee.game(), limits, &mut ()).map_or(0, |own| own.score);
        Ok(if game.turn() == side { score } else { -score })
    });
    Ok(search.await? <= DRAW_MARGIN)
}

async fn judge(app: &App, seen: &Arc<Match>, person: &Player, word: Word) -> Result<Match> {
    let side = seen.side_of(&person.id)?;
    if let Some(outcome) = seen.referee.outcome() {
        return Err(ApiError::bad("game_already_over", outcome));
    }
    let waits = || ApiError::bad("not_your_turn", "the match waits for its other player");
    let other = seen.seat(!side).filter(|_| seen.is_accepted()).ok_or_else(waits)?;
    if person.kind != Role::Guest || other.kind == Role::Agent || seen.rated {
        let details = "offers are for a person who plays another person or the computer";
        return Err(ApiError::forbidden("not_for_agents", details));
    }
    let (Word::Offer(kind) | Word::Accept(kind)) = word else {
        return Ok(Match { offer: None, ..Match::clone(seen) });
    };
    if seen.offer == Some(Offer { kind, by: (!side).into() }) {
        return granted(seen, kind, !side);
    } else if word == Word::Accept(kind) {
        return Err(ApiError::conflict("no_offer", "that offer is no longer open"));
    }
    if other.kind == Role::Guest && other.id != person.id {
        if kind == OfferKind::TakeBack {
            plies_to_take_back(seen, side)?;
        }
        return Ok(Match { offer: Some(Offer { kind, by: side.into() }), ..Match::clone(seen) });
    }
    let asks_engine = kind == OfferKind::Draw && other.kind == Role::BuiltIn;
    if asks_engine && !is_content_with_draw(app, seen.clone(), !side).await? {
        return Ok(Match::clone(seen));
    }
    granted(seen, kind, side)
}

/// Applies what a person says, and gives the match after it.
pub(crate) async fn submit(app: &App, id: &str, person: &Player, word: Word) -> Result<Arc<Match>> {
    loop {
        let seen = app.game(id).await?;
        let next = match seen.timed_out(Instant::now(), app.config.abandon_after) {
            Some(ended) => ended,
            None => judge(app, &seen, person, word).await?,
        };
        let update = app.compute(seen, |seen| Ok(Update::new(seen, next))).await?;
        if let Some(game) = app.writer.run(|writer| writer.update(update)).await? {
            return Ok(game);
        }
    }
}
