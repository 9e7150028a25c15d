//! Many games that move in one call.

use std::{
    error::Error,
    mem::MaybeUninit,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use damier_core::{
    Color, Game, Move, MoveList, Position, movegen, raw::RawGame, rules::Spec, with_spec,
};
use fastrand::Rng;
use multiversion::multiversion;

use crate::{Encoding, GameError, OutOfMemory, options::Options, pool::ForkSafePool, value_for};

/// Fewer games than this are not worth waking a thread for: to move them, and to pick for them.
const LEAST_MOVED: usize = 128;
const LEAST_PICKED: usize = 1024;

/// Picks a legal move. It must depend on the game and the seed alone.
pub type Opponent = Box<dyn Fn(&Game, u64) -> Result<Move, OpponentError> + Send + Sync>;

type OpponentError = Box<dyn Error + Send + Sync>;

/// Why a call has no result.
#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    /// An action is not legal, and no game has moved.
    #[error(transparent)]
    Illegal(GameError),
    /// The rival has failed, which leaves the games in the middle of a step.
    #[error("game {game}: the opponent failed: {cause}")]
    Opponent {
        /// The first game in which it did.
        game: usize,
        /// What it said.
        cause: OpponentError,
    },
    /// The games have not been begun, or not since the rival failed.
    #[error("the games were cut short by a failure of the opponent: call reset")]
    NeedsReset,
}

/// The other side of every game.
pub struct Rival {
    /// How it moves; at random without one.
    pub choose: Option<Opponent>,
    /// Whether it has the side that moves first; drawn by lot for each game if that is not said.
    pub starts: Option<bool>,
}

/// What all games of a batch have in common.
pub struct Setting {
    /// Their variant, and their arrays.
    pub encoding: Arc<Encoding>,
    /// Where they start. No move from here may end the game if the rival can be the one to make it.
    pub start: Position,
    /// The plies that are played at random from there.
    pub random_plies: u32,
    /// The plies after which a game is cut off.
    pub max_plies: u32,
    /// Without one, the caller moves for both sides.
    pub rival: Option<Rival>,
}

/// The arrays of a step, with a row for each game. A call that succeeds writes every cell.
pub struct Outputs<'a> {
    /// Of the side to move.
    pub observations: &'a mut [MaybeUninit<f32>],
    /// 1 for each legal action.
    pub masks: &'a mut [MaybeUninit<u8>],
    /// For the side that acted: 1, 0 or -1.
    pub rewards: &'a mut [MaybeUninit<f32>],
    /// 1 where a game has ended or been cut off, and a new one begun.
    pub dones: &'a mut [MaybeUninit<u8>],
}

/// A game that has been replaced by a new one.
pub struct Ended {
    /// Its index.
    pub game: usize,
    /// Its last position; against a rival, with the caller to move.
    pub position: Position,
    /// Whether it was cut off, and not ended by the rules.
    pub truncated: bool,
}

#[repr(C)]
struct Slot {
    rng: Rng,
    options: Options,
    game: Game,
    plies: u32,
}

impl Slot {
    /// Plays a move, and says how the game has ended, if it has: its winner, and whether by the limit.
    #[inline(always)]
    fn play<S: Spec>(&mut self, mv: Move, setting: &Setting) -> Option<(Option<Color>, bool)> {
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

    #[inline(always)]
    fn reply<S: Spec>(
        &mut self,
        rival: &Rival,
        moves: &mut MoveList,
    ) -> Result<Move, OpponentError> {
        match &rival.choose {
            Some(choose) => choose(&self.game, self.rng.u64(..)),
            None => Ok(self.random_move::<S>(moves)),
        }
    }

    /// An opening that ends the game is drawn again, one ply shorter.
    #[inline(never)]
    fn restart<S: Spec>(&mut self, setting: &Setting) -> Result<(), OpponentError> {
        let (rival, mut moves) = (setting.rival.as_ref(), MoveList::default());
        let starts = rival.is_some_and(|rival| rival.starts.unwrap_or_else(|| self.rng.bool()));
        'draw: for random_plies in (0..=setting.random_plies).rev() {
            self.game.restart(setting.start);
            self.plies = 0;
            while self.plies < random_plies {
                let mv = self.random_move::<S>(&mut moves);
                if self.play::<S>(mv, setting).is_some() {
                    continue 'draw;
                }
            }
            if let Some(rival) = rival.filter(|_| starts == (random_plies % 2 == 0)) {
                let mv = self.reply::<S>(rival, &mut moves)?;
                if self.play::<S>(mv, setting).is_some() {
                    continue;
                }
            }
            break;
        }
        Ok(())
    }
}

/// What a call does to each game before it is shown.
#[derive(Clone, Copy)]
enum Task<'a> {
    Look,
    Restart,
    /// Plays these legal actions.
    Move(&'a [i64]),
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn run_part<S: Spec>(
    task: Task,
    setting: &Setting,
    slots: &mut [Slot],
    out: Outputs,
    first: usize,
) -> Result<Vec<Ended>, BatchError> {
    let failed = |index: usize, cause| BatchError::Opponent { game: first + index, cause };
    let mut ended = Vec::new();
    let (encoding, mut moves) = (&*setting.encoding, MoveList::default());
    let (cells, width) = (encoding.cells(), encoding.actions());
    out.rewards.fill(MaybeUninit::new(0.0));
    out.dones.fill(MaybeUninit::new(0));
    if let Task::Move(actions) = task {
        for (index, (slot, &action)) in slots.iter_mut().zip(&actions[first..]).enumerate() {
            let position = slot.game.position();
            let (actor, mv) =
                (position.turn(), slot.options.to_move::<S>(encoding, position, action as u16));
            let mut end = slot.play::<S>(mv, setting);
            if let (None, Some(rival)) = (end, &setting.rival) {
                let mv =
                    slot.reply::<S>(rival, &mut moves).map_err(|cause| failed(index, cause))?;
                end = slot.play::<S>(mv, setting);
            }
            if let Some((winner, truncated)) = end {
                out.rewards[index].write(value_for(actor, winner));
                out.dones[index].write(1);
                let last = *slot.game.position();
                let position = if setting.rival.is_some() {
                    damier_core::raw::with_turn(&last, actor)
                } else {
                    last
                };
                ended.push(Ended { game: first + index, position, truncated });
                slot.restart::<S>(setting).map_err(|cause| failed(index, cause))?;
            }
        }
    } else if let Task::Restart = task {
        for (index, slot) in slots.iter_mut().enumerate() {
            slot.restart::<S>(setting).map_err(|cause| failed(index, cause))?;
        }
    }
    for (index, slot) in slots.iter_mut().enumerate() {
        let (position, masks) = (slot.game.position(), &mut out.masks[index * width..]);
        masks[..width].fill(MaybeUninit::new(0));
        slot.options.find::<S>(encoding, position, masks);
        encoding.observe_on(S::RULES.board, position, &mut out.observations[index * cells..]);
    }
    Ok(ended)
}

/// The first of these games whose action is not legal.
#[multiversion(targets("x86_64+avx2"))]
fn first_illegal(slots: &[Slot], actions: &[i64], count: usize) -> Option<usize> {
    for (game, (slot, &action)) in slots.iter().zip(actions).enumerate() {
        if action.cast_unsigned() >= count as u64 || !slot.options.allows(action as u16) {
            return Some(game);
        }
    }
    None
}

/// Games that are each restarted as they end. Each has a generator of its own, so the number of threads
/// changes nothing.
pub struct Batch {
    setting: Setting,
    slots: Vec<Slot>,
    pool: ForkSafePool,
    /// Whether every game waits for the caller's action.
    ready: bool,
}

impl Batch {
    /// So many games, which [`Batch::reset`] must begin.
    pub fn new(setting: Setting, games: usize, threads: usize) -> Result<Batch, OutOfMemory> {
        let slot = |_| Slot {
            game: setting.start.into(),
            options: Options::default(),
            rng: Rng::with_seed(0),
            plies: 0,
        };
        let mut slots = Vec::new();
        slots.try_reserve_exact(games).map_err(|_| OutOfMemory("so many games"))?;
        slots.extend((0..games).map(slot));
        Ok(Batch { slots, setting, pool: ForkSafePool::new(threads), ready: false })
    }

    /// How its games become arrays.
    pub fn encoding(&self) -> &Arc<Encoding> {
        &self.setting.encoding
    }

    /// The games, each with as much history as its draw rules need.
    pub fn games(&self) -> impl ExactSizeIterator<Item = &Game> {
        self.slots.iter().map(|slot| &slot.game)
    }

    /// One of them.
    pub fn game(&self, index: usize) -> Option<&Game> {
        self.slots.get(index).map(|slot| &slot.game)
    }

    /// The plies that each game has had.
    pub fn plies(&self) -> impl ExactSizeIterator<Item = u32> {
        self.slots.iter().map(|slot| slot.plies)
    }

    /// Refuses games that are not all waiting for the caller's action.
    pub fn check_ready(&self) -> Result<(), BatchError> {
        if self.ready { Ok(()) } else { Err(BatchError::NeedsReset) }
    }

    fn run(&mut self, task: Task, out: Outputs) -> Result<Vec<Ended>, BatchError> {
        let Batch { setting, slots, pool, ready } = self;
        let thinks = setting.rival.as_ref().is_some_and(|rival| rival.choose.is_some());
        let part = pool.part(slots.len(), if thinks { 1 } else { LEAST_MOVED });
        let mut results: Vec<_> = slots.chunks(part).map(|_| Ok(Vec::new())).collect();
        let views = out
            .observations
            .chunks_mut(part * setting.encoding.cells())
            .zip(out.masks.chunks_mut(part * setting.encoding.actions()));
        let outs = views.zip(out.rewards.chunks_mut(part).zip(out.dones.chunks_mut(part)));
        let outs = outs.map(|((observations, masks), (rewards, dones))| Outputs {
            observations,
            masks,
            rewards,
            dones,
        });
        let parts = slots.chunks_mut(part).zip(outs).zip(&mut results).enumerate();
        pool.each(parts, |(index, ((slots, out), result))| {
            let variant = setting.start.variant();
            *result =
                with_spec!(variant, S => run_part::<S>(task, setting, slots, out, index * part));
        });
        *ready = results.iter().all(Result::is_ok);
        results.into_iter().try_fold(Vec::new(), |mut ended, result| {
            ended.extend(result?);
            Ok(ended)
        })
    }

    /// Begins every game anew, with new generators if there is a seed.
    pub fn reset(&mut self, seed: Option<u64>, out: Outputs) -> Result<(), BatchError> {
        if let Some(mut rng) = seed.map(Rng::with_seed) {
            self.slots.iter_mut().for_each(|slot| slot.rng = rng.fork());
        }
        self.run(Task::Restart, out).map(drop)
    }

    /// Shows the games as they stand.
    pub fn observe(&mut self, out: Outputs) -> Result<(), BatchError> {
        self.check_ready()?;
        self.run(Task::Look, out).map(drop)
    }

    /// Plays an action in every game, or in none if one is illegal.
    pub fn step(&mut self, actions: &[i64], out: Outputs) -> Result<Vec<Ended>, BatchError> {
        self.check_ready()?;
        let (part, wrong) =
            (self.pool.part(actions.len(), LEAST_PICKED), AtomicUsize::new(usize::MAX));
        let count = self.setting.encoding.actions();
        self.pool.each(
            self.slots.chunks_mut(part).zip(actions.chunks(part)).enumerate(),
            |(index, (slots, actions))| {
                if let Some(game) = first_illegal(slots, actions, count) {
                    wrong.fetch_min(index * part + game, Relaxed);
                }
            },
        );
        let game = wrong.into_inner();
        let Some(Slot { options, .. }) = self.slots.get(game) else {
            return self.run(Task::Move(actions), out);
        };
        let mut legal: Vec<_> = (0..options.len()).map(|index| options.get(index)).collect();
        legal.sort();
        let action = actions[game];
        let problem = format!("action {action} is not legal; the legal actions are {legal:?}");
        Err(BatchError::Illegal(GameError { game, problem }))
    }

    /// Writes a random legal action for each game.
    pub fn sample(&mut self, actions: &mut [MaybeUninit<i64>]) -> Result<(), BatchError> {
        self.check_ready()?;
        let part = self.pool.part(actions.len(), LEAST_PICKED);
        self.pool.each(
            self.slots.chunks_mut(part).zip(actions.chunks_mut(part)),
            |(slots, actions)| {
                for (Slot { options, rng, .. }, action) in slots.iter_mut().zip(actions) {
                    action.write(options.get(rng.usize(..options.len())).into());
                }
            },
        );
        Ok(())
    }
}
