//! Pairing agents from the queue.

use std::sync::Arc;

use damier_core::{Game, Variant};
use damier_referee::Referee;
use damier_wire::http::Player;

use super::Writer;
use crate::{
    error::Result,
    game::Match,
    store::queue::{self, Ticket},
};

/// Where asking for an opponent has led. Two in one lane are paired, so whoever waits is first.
pub(crate) enum Place {
    Matched(Arc<Match>),
    Queued,
    AlreadyQueued,
    NotQueued,
}

impl Writer {
    /// Pairs an agent with one that waits in its lane, or lets it wait.
    pub(crate) fn enqueue(
        &mut self,
        agent: &Player,
        variant: Variant,
        lane: String,
        limit: Option<u32>,
    ) -> Result<Place> {
        let agent = &self.current(agent)?;
        let mut waiting = queue::waiting(self.db(), variant, &lane)?;
        if waiting.contains(&agent.id) {
            return Ok(Place::AlreadyQueued);
        }
        self.check_room(agent, limit)?;
        for gone in waiting.extract_if(.., |id| !self.presence.is_waiting(id)) {
            queue::leave(self.db(), &gone, variant)?;
        }
        let Some(other) = waiting.first().map(|id| self.player(id)).transpose()? else {
            queue::put(self.db(), &agent.id, variant, &Ticket { lane, game: None })?;
            return Ok(Place::Queued);
        };
        let mut seats = [Some(agent.clone()), Some(other.clone())];
        fastrand::shuffle(&mut seats);
        let referee = Referee::new(Game::new(variant), self.config.queue_clock, None);
        let game =
            self.create(Match { rated: true, ..Match::new(referee, seats) }, "", &[agent, &other])?;
        let ticket = Ticket { lane, game: Some(game.id.clone()) };
        game.ids().iter().try_for_each(|id| queue::put(self.db(), id, variant, &ticket))?;
        Ok(Place::Matched(game))
    }

    /// Ends an agent's waiting, and gives the match that it has led to, if that has come first.
    pub(crate) fn leave_queue(&mut self, agent: &Player, variants: &[Variant]) -> Result<Place> {
        let mut has_left = false;
        for &variant in variants {
            has_left |= queue::leave(self.db(), &agent.id, variant)?;
        }
        if has_left { Ok(Place::NotQueued) } else { self.place(agent, variants) }
    }

    /// An agent's place for one of these variants.
    pub(crate) fn place(&self, agent: &Player, variants: &[Variant]) -> Result<Place> {
        for &variant in variants {
            match queue::ticket(self.db(), &agent.id, variant)? {
                Some(Ticket { game: Some(id), .. }) => {
                    return self.unfinished(&id).map(Place::Matched);
                }
                Some(_) => return Ok(Place::Queued),
                None => {}
            }
        }
        Ok(Place::NotQueued)
    }
}
