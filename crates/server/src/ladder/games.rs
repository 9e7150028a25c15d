//! Plays the scheduled games, and hands them to the writer as finished matches.

use std::{io, time::SystemTime};

use damier_core::{Position, Reason};
use damier_referee::{
    Fixture, GameJob, GameReport, Referee, clock::TimeControl, tournament::derive_seed,
};
use damier_runner::{Lineup, LocalWorker, Openings, Worker, scale::OPENING_PLIES};

use super::{
    Ladder,
    schedule::{Contestant, Pairing},
};
use crate::{
    error::{ApiError, Result},
    game::{self, Match},
    store::{ladder::Slot, matches},
    writer::{LadderGame, LadderSide},
};

/// Releases a game's slot, however the game ends.
struct Running<'a>(&'a Ladder, Slot);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.schedule.lock().release(self.1);
    }
}

impl Ladder {
    /// Plays a game, or waits until there may be one.
    pub(super) fn play_next(&self) -> Result<()> {
        let mut schedule = self.schedule.lock();
        let Some(pairing) = self.read(|db| schedule.take(db, self.variant))? else {
            if !self.is_stopping() {
                self.schedule_changed.wait(&mut schedule);
            }
            return Ok(());
        };
        drop(schedule);
        let _running = Running(self, pairing.slot);
        let began = SystemTime::now();
        let report = self.play(&pairing).map_err(|error| {
            tracing::error!(%error, "a game of the ladder could not be played");
            ApiError::internal()
        })?;
        let game = Ladder::finished(pairing, report, began);
        self.write(move |writer| writer.enter_ladder_game(game))
    }

    fn play(&self, Pairing { slot, contestants }: &Pairing) -> io::Result<GameReport> {
        // Equal from both sides, so that the two games of a pair have one opening.
        let ids = contestants.iter().filter_map(|contestant| contestant.upload_id.as_deref());
        let seed = ids.flat_map(|id| u64::from_str_radix(id, 16)).fold(0, u64::wrapping_add);
        let pair = u64::from(slot.game / 2);
        let job = GameJob {
            id: slot.game.into(),
            fixture: Fixture { pair, players: if slot.game % 2 == 0 { [0, 1] } else { [1, 0] } },
            opening: Openings::Random(OPENING_PLIES).pick(&Position::new(self.variant), seed, pair),
            clock: self.clock,
            max_plies: None,
            seeds: [0, 1].map(|side| derive_seed(!seed, u64::from(2 * slot.game + side))),
        };
        let specs = contestants.iter().map(|contestant| contestant.spec.clone()).collect();
        let names = contestants.iter().map(|contestant| contestant.player.name.clone()).collect();
        let lineup = Lineup { names, ..Lineup::new(specs, self.launch.clone()) };
        LocalWorker::new(&lineup, self.variant, Box::new(|_| None))?.play(job)
    }

    /// Does all the work on a game's moves, of which the writer is to have none.
    fn finished(pairing: Pairing, report: GameReport, began: SystemTime) -> LadderGame {
        let Pairing { slot, contestants } = pairing;
        let first = report.game.start().turn();
        let own_color = if report.fixture.players[0] == 0 { first } else { !first };
        let side = |contestant: &Contestant, slot: Option<Slot>, color| {
            let fault = report.forfeits.iter().find(|forfeit| forfeit.color == color);
            Some(LadderSide {
                upload_id: contestant.upload_id.clone()?,
                slot: slot?,
                color,
                fault: fault.map(|forfeit| forfeit.detail.clone()),
            })
        };
        let sides = [
            side(&contestants[0], Some(slot), own_color),
            side(&contestants[1], slot.reversed(), !own_color),
        ];
        let seats = report.fixture.by_color(first).map(|n| Some(contestants[n].player.clone()));
        // A report does not say what the clocks showed, so the match has none.
        let mut referee = Referee::new(report.game.clone(), TimeControl::Unlimited, None);
        referee.overrule(report.outcome);
        let game = Match {
            preset_plies: report.opening_plies,
            is_heavy: game::has_heavy_position(&report.game),
            rated: report.outcome.reason() != Reason::Void,
            created: began,
            ..Match::new(referee, seats)
        };
        let moves = matches::move_text(&report.game, 0);
        LadderGame { game, moves, sides: sides.into_iter().flatten().collect() }
    }
}
