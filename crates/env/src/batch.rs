//! Many games that move in one call.

use std::{
    mem::MaybeUninit,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use damier_core::{Game, MoveList, Position, raw, rules::Spec, with_spec};
use fastrand::Rng;
use multiversion::multiversion;

use crate::{
    Chooser, DrawCounts, Encoding, GameError, OutOfMemory, Setting, Snapshot,
    pool::ForkSafePool,
    slot::{Awaited, OpponentError, Slot},
    value_for,
};

/// In place of an action in [`Batch::step_some`]: the game stays as it is.
pub const WAIT: i64 = -1;
/// Likewise: the side to move loses.
pub const RESIGN: i64 = -2;

/// Fewer games than this are not worth waking a thread for: to move them, and to pick for them.
const LEAST_MOVED: usize = 128;
const LEAST_PICKED: usize = 1024;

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
    /// Its draw counts there.
    pub counts: DrawCounts,
    /// Whether it was cut off, and not ended by the rules.
    pub truncated: bool,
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
            if action == WAIT {
                continue;
            }
            let (position, awaited) = (slot.game.position(), std::mem::take(&mut slot.awaited));
            let mover = position.turn();
            let mut end = Some((Some(!mover), false));
            if action != RESIGN {
                let mv = slot.options.to_move::<S>(encoding, position, action as u16);
                end = slot.play::<S>(mv, setting);
            }
            if let (None, Some(rival), Awaited::Learner) = (end, &setting.rival, awaited) {
                let replied = slot.let_rival_move::<S>(rival, Awaited::Reply, setting, &mut moves);
                end = replied.map_err(|cause| failed(index, cause))?;
            }
            let Some((winner, truncated)) = end else { continue };
            if awaited != Awaited::FirstMove {
                let actor = if awaited == Awaited::Reply { !mover } else { mover };
                out.rewards[index].write(value_for(actor, winner));
                out.dones[index].write(1);
                let last = slot.game.position();
                let position =
                    if setting.rival.is_some() { raw::with_turn(last, actor) } else { *last };
                let counts = encoding.counts(&slot.game);
                ended.push(Ended { game: first + index, position, counts, truncated });
            }
            slot.restart::<S>(setting, first + index).map_err(|cause| failed(index, cause))?;
        }
    } else if let Task::Restart = task {
        for (index, slot) in slots.iter_mut().enumerate() {
            slot.restart::<S>(setting, first + index).map_err(|cause| failed(index, cause))?;
        }
    }
    for (index, slot) in slots.iter_mut().enumerate() {
        let (position, masks) = (slot.game.position(), &mut out.masks[index * width..]);
        masks[..width].fill(MaybeUninit::new(0));
        slot.options.find::<S>(encoding, position, masks);
        let row = &mut out.observations[index * cells..];
        encoding.observe_on(S::RULES.board, position, || DrawCounts::of(&slot.game), row);
    }
    Ok(ended)
}

/// The first of these games whose action is not legal, and not among those that are `spared`.
#[multiversion(targets("x86_64+avx2"))]
fn first_illegal(slots: &[Slot], actions: &[i64], count: usize, spared: &[i64]) -> Option<usize> {
    for (game, (slot, &action)) in slots.iter().zip(actions).enumerate() {
        let is_legal = action.cast_unsigned() < count as u64 && slot.options.allows(action as u16);
        if !is_legal && !spared.contains(&action) {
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
    /// Whether the games have been begun, and the rival has not failed since.
    is_begun: bool,
}

impl Batch {
    /// So many games, which [`Batch::reset`] must begin.
    pub fn new(setting: Setting, games: usize, threads: usize) -> Result<Batch, OutOfMemory> {
        let slot = |_| Slot::from(Snapshot { game: setting.starts[0].into(), plies: 0, seed: 0 });
        let mut slots = Vec::new();
        slots.try_reserve_exact(games).map_err(|_| OutOfMemory("so many games"))?;
        slots.extend((0..games).map(slot));
        Ok(Batch { slots, setting, pool: ForkSafePool::new(threads), is_begun: false })
    }

    /// What its games have in common.
    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    /// Has the games that begin from now on start from these positions.
    pub fn set_starts(&mut self, starts: Vec<Position>) {
        self.setting.starts = starts;
    }

    /// Each game as [`Batch::restore`] takes it.
    pub fn snapshots(&self) -> impl Iterator<Item = Snapshot> {
        self.slots.iter().map(|Slot { game, plies, rng, .. }| Snapshot {
            game: game.clone(),
            plies: *plies,
            seed: rng.get_seed(),
        })
    }

    /// Goes on from games that wait for the learner's action, one for each of its own.
    pub fn restore(&mut self, games: Vec<Snapshot>, out: Outputs) -> Result<(), BatchError> {
        self.slots.iter_mut().zip(games).for_each(|(slot, game)| *slot = game.into());
        self.run(Task::Look, out).map(drop)
    }

    /// The games in which the caller must move for the rival, by [`Batch::step_some`]. Rewards are
    /// the learner's all the same. The rival may have to open a game that its reply has ended.
    pub fn awaiting_rival(&self) -> impl Iterator<Item = usize> {
        let rival = self.setting.rival.as_ref();
        let can_wait = rival.is_some_and(|rival| matches!(rival.chooser, Chooser::Caller));
        let games = 0..if can_wait { self.slots.len() } else { 0 };
        games.filter(|&game| self.slots[game].awaited != Awaited::Learner)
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

    /// Refuses games that are not all waiting for the learner's action.
    pub fn check_ready(&self) -> Result<(), BatchError> {
        let is_ready = self.is_begun && self.awaiting_rival().next().is_none();
        if is_ready { Ok(()) } else { Err(BatchError::NeedsReset) }
    }

    fn run(&mut self, task: Task, out: Outputs) -> Result<Vec<Ended>, BatchError> {
        let Batch { setting, slots, pool, is_begun } = self;
        let thinks =
            setting.rival.as_ref().is_some_and(|rival| matches!(rival.chooser, Chooser::Player(_)));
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
            let variant = setting.encoding.variant();
            *result =
                with_spec!(variant, S => run_part::<S>(task, setting, slots, out, index * part));
        });
        *is_begun = results.iter().all(Result::is_ok);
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
        self.check_and_move(actions, &[], out)
    }

    /// The same where an action may be [`WAIT`] or [`RESIGN`], or the rival's.
    pub fn step_some(&mut self, actions: &[i64], out: Outputs) -> Result<Vec<Ended>, BatchError> {
        if !self.is_begun {
            return Err(BatchError::NeedsReset);
        }
        self.check_and_move(actions, &[WAIT, RESIGN], out)
    }

    fn check_and_move(
        &mut self,
        actions: &[i64],
        spared: &[i64],
        out: Outputs,
    ) -> Result<Vec<Ended>, BatchError> {
        let (part, wrong) =
            (self.pool.part(actions.len(), LEAST_PICKED), AtomicUsize::new(usize::MAX));
        let count = self.setting.encoding.actions();
        self.pool.each(
            self.slots.chunks_mut(part).zip(actions.chunks(part)).enumerate(),
            |(index, (slots, actions))| {
                if let Some(game) = first_illegal(slots, actions, count, spared) {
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
