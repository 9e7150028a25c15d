//! The ladder's changes: an upload has been built, or a game has been played.

use damier_core::Color;

use super::Writer;
use crate::{
    agents::token,
    error::{ApiError, Result},
    game::Match,
    store::{
        ladder::{self, Slot, Upload, UploadStatus},
        matches, ratings,
    },
};

/// A finished game of the ladder.
pub(crate) struct LadderGame {
    pub(crate) game: Match,
    pub(crate) moves: String,
    pub(crate) sides: Vec<LadderSide>,
}

/// An entry's part in a game.
pub(crate) struct LadderSide {
    pub(crate) upload_id: String,
    pub(crate) slot: Slot,
    pub(crate) color: Color,
    pub(crate) fault: Option<String>,
}

impl Writer {
    /// Stores how a build went. An upload that has passed replaces its owner's older entry.
    pub(crate) fn note_build(&mut self, upload: &Upload, log: &str) -> Result<()> {
        ladder::save_build(self.db(), upload, log)?;
        if upload.status == UploadStatus::Ok && ladder::make_current(self.db(), upload)? {
            ratings::reset(self.db(), upload.variant, &upload.owner.id)?;
        }
        Ok(())
    }

    /// Stores a game and rates it, unless one of its entries has gone meanwhile.
    pub(crate) fn enter_ladder_game(&mut self, played: LadderGame) -> Result<()> {
        let LadderGame { mut game, moves, sides } = played;
        let db = self.db();
        for side in &sides {
            let upload = ladder::get(db, &side.upload_id)?.filter(|upload| upload.is_current);
            let Some(upload) = upload else { return Ok(()) };
            // The owner may have been renamed.
            game.seats[side.color as usize] = Some(upload.owner);
        }
        let outcome = game.referee.outcome().ok_or_else(ApiError::internal)?;
        game.id = token::<8>()?;
        game.ended = Some(self.now().date);
        game.number = matches::add(db, &game)?;
        matches::save_seats(db, &game)?;
        matches::save_play(db, &game, &moves)?;
        if let ([Some(white), Some(black)], true) = (&game.seats, game.rated) {
            let half_points = outcome.winner().map_or(1, |won| 2 * u8::from(won == Color::White));
            game.ratings = Some(ratings::enter(db, &game, [white, black], half_points)?);
        }
        matches::save_end(db, &game, outcome)?;
        sides
            .iter()
            .try_for_each(|side| ladder::add_game(db, side.slot, &game.id, side.fault.as_deref()))
    }

    /// Whether one of a match's players has an entry in its variant. The rating is then the entry's,
    /// and no game outside the ladder may move it.
    pub(super) fn has_ladder_player(&self, game: &Match) -> Result<bool> {
        let [white, black] = game.ids().map(|id| ladder::has_entry(self.db(), game.variant(), id));
        Ok(white? || black?)
    }
}
