//! One game of a batch: how it starts, and who moves for the other side.

use std::{error::Error, sync::Arc};

use damier_core::{Color, Game, Move, MoveList, Position, movegen, raw::RawGame, rules::Spec};
use fastrand::Rng;

use crate::{Encoding, options::Options};

/// Picks a legal move. It must depend on the game and the seed alone.
pub type Opponent = Box<dyn Fn(&Game, u64) -> Result<Move, OpponentError> + Send + Sync>;

pub(crate) type OpponentError = Box<dyn Error + Send + Sync>;

/// What picks the rival's moves.
pub enum Chooser {
    /// The source of random numbers.
    Random,
    /// A player, within the step.
    Player(Opponent),
    /// The caller, in further steps: see [`Batch::awaiting_rival`](crate::Batch::awaiting_rival).
    Caller,
}

/// The other side of every game.
pub struct Rival {
    /// How it moves.
    pub chooser: Chooser,
    /// Whether it has the side that moves first; drawn by lot for each game if that is not said.
    pub starts: Option<bool>,
}

/// What all games of a batch have in common.
pub struct Setting {
    /// Their variant, and their arrays.
    pub encoding: Arc<Encoding>,
    /// Where they start: one position for all, or one for each. No move from there may end the game
    /// if the rival can be the one to make it.
    pub starts: Vec<Position>,
    /// The plies that are played at random from there.
    pub random_plies: u32,
    /// The plies after which a game is cut off.
    pub max_plies: u32,
    /// Without one, the caller moves for both sides.
    pub rival: Option<Rival>,
}

/// All that a game's future depends on.
pub struct Snapshot {
    /// With as much history as its draw rules need.
    pub game: Game,
    /// The plies that it has had.
    pub plies: u32,
    /// The state of its generator.
    pub seed: u64,
}

/// Whose action a game waits for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Awaited {
    #[default]
    Learner,
    /// The rival's answer to the learner's move.
    Reply,
    /// The rival's move in a game that the learner has not seen yet.
    FirstMove,
}

/// How a game has ended: its winner, and whether it was cut off.
pub(crate) type End = (Option<Color>, bool);

#[repr(C)]
pub(crate) struct Slot {
    pub(crate) rng: Rng,
    pub(crate) options: Options,
    pub(crate) game: Game,
    pub(crate) plies: u32,
    pub(crate) awaited: Awaited,
}

impl From<Snapshot> for Slot {
    fn from(Snapshot { game, plies, seed }: Snapshot) -> Slot {
        let rng = Rng::with_seed(seed);
        Slot { rng, options: Options::default(), game, plies, awaited: Awaited::Learner }
    }
}

impl Slot {
    #[inline(always)]
    pub(crate) fn play<S: Spec>(&mut self, mv: Move, setting: &Setting) -> Option<End> {
        self.game.advance::<S>(mv);
        self.plies += 1;
        match self.game.ending::<S>() {
            Some(outcome) => Some((outcome.winner(), false)),
            None => (self.plies >= setting.max_plies).then_some((None, true)),
        }
    }

    #[inline(always)]
    fn random_move<S: Spec>(&mut self, moves: &mut MoveList) -> Move {
        movegen::generate_by_call::<S>(self.game.position(), moves);
        moves[self.rng.usize(..moves.len())]
    }

    /// Plays the rival's move, or notes that the game waits for it.
    #[inline(always)]
    pub(crate) fn let_rival_move<S: Spec>(
        &mut self,
        rival: &Rival,
        turn: Awaited,
        setting: &Setting,
        moves: &mut MoveList,
    ) -> Result<Option<End>, OpponentError> {
        let mv = match &rival.chooser {
            Chooser::Random => self.random_move::<S>(moves),
            Chooser::Player(choose) => choose(&self.game, self.rng.u64(..))?,
            Chooser::Caller => {
                self.awaited = turn;
                return Ok(None);
            }
        };
        Ok(self.play::<S>(mv, setting))
    }

    /// Begins the game with this index anew. An opening that ends it is drawn again, one ply shorter.
    #[inline(never)]
    pub(crate) fn restart<S: Spec>(
        &mut self,
        setting: &Setting,
        index: usize,
    ) -> Result<(), OpponentError> {
        let (rival, mut moves) = (setting.rival.as_ref(), MoveList::default());
        let starts = rival.is_some_and(|rival| rival.starts.unwrap_or_else(|| self.rng.bool()));
        'draw: for random_plies in (0..=setting.random_plies).rev() {
            self.game.restart(*setting.starts.get(index).unwrap_or(&setting.starts[0]));
            (self.plies, self.awaited) = (0, Awaited::Learner);
            while self.plies < random_plies {
                let mv = self.random_move::<S>(&mut moves);
                if self.play::<S>(mv, setting).is_some() {
                    continue 'draw;
                }
            }
            if let Some(rival) = rival.filter(|_| starts == (random_plies % 2 == 0)) {
                let end =
                    self.let_rival_move::<S>(rival, Awaited::FirstMove, setting, &mut moves)?;
                let will_be_cut =
                    self.awaited != Awaited::Learner && self.plies + 1 >= setting.max_plies;
                if end.is_some() || will_be_cut {
                    continue;
                }
            }
            break;
        }
        Ok(())
    }
}
