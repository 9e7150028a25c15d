//! Many games that move in one call.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use damier_core::{
    Color, Game, Move, MoveList, Position, movegen, raw::RawGame, rules::Spec, with_spec,
};
use fastrand::Rng;
use multiversion::multiversion;

use crate::{Actions, Encoding, GameError, crew::Crew};

/// Fewer games than this are not worth waking a thread for: to move them, and to pick for them.
const LEAST_MOVED: usize = 128;
const LEAST_PICKED: usize = 1024;

/// Picks a legal move. It must depend on the game and the seed alone.
pub type Opponent = Box<dyn Fn(&Game, u64) -> Move + Send + Sync>;

/// The other side of every game.
pub struct Rival {
    /// How it moves; at random without one.
    pub choose: Option<Opponent>,
    /// Whether it makes the first move; drawn by lot for each game if that is not said.
    pub starts: Option<bool>,
}

/// What all games of a batch have in common.
pub struct Setting {
    /// Their variant, and their arrays.
    pub encoding: Arc<Encoding>,
    /// Where they start. No move from here may end the game if the rival can be the one to make it.
    pub start: Position,
    /// The plies after which a game is cut off.
    pub max_plies: u32,
    /// Without one, the caller moves for both sides.
    pub rival: Option<Rival>,
}

/// The arrays of a step, with a row for each game. All of their cells are written.
pub struct Outputs<'a> {
    /// Of the side to move.
    pub observations: &'a mut [f32],
    /// 1 for each legal action.
    pub masks: &'a mut [u8],
    /// For the side that acted: 1, 0 or -1.
    pub rewards: &'a mut [f32],
    /// 1 where a game has ended or been cut off, and a new one begun.
    pub dones: &'a mut [u8],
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

struct Slot {
    game: Game,
    actions: Actions,
    dice: Rng,
    plies: u32,
    /// The first legal move, which is most often the only one if it is a capture.
    first: Move,
    /// The index in `actions` of the one that is about to be played.
    choice: u16,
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
    fn reply<S: Spec>(&mut self, rival: &Rival, moves: &mut MoveList) -> Move {
        if let Some(choose) = &rival.choose {
            return choose(&self.game, self.dice.u64(..));
        }
        movegen::generate::<S>(self.game.position(), moves);
        moves[self.dice.usize(..moves.len())]
    }

    #[inline(never)]
    fn restart<S: Spec>(&mut self, setting: &Setting) {
        self.game.restart(setting.start);
        self.plies = 0;
        if let Some(rival) =
            setting.rival.as_ref().filter(|rival| rival.starts.unwrap_or_else(|| self.dice.bool()))
        {
            let mv = self.reply::<S>(rival, &mut MoveList::default());
            self.play::<S>(mv, setting);
        }
    }

    /// Where an action stands among the legal ones. Comparing with a fixed number of them, the last
    /// over and over, avoids a branch that is mispredicted for every game.
    #[inline(always)]
    fn find(&self, action: u16) -> Option<usize> {
        const AT_ONCE: usize = 10;
        let legal = &self.actions[..];
        let last = legal.len().checked_sub(1)?;
        let hits = (0..AT_ONCE)
            .fold(0u32, |hits, index| hits | u32::from(legal[index.min(last)] == action) << index);
        if hits != 0 {
            Some(hits.trailing_zeros() as usize)
        } else {
            legal.iter().position(|&own| own == action)
        }
    }

    #[inline(always)]
    fn chosen<S: Spec>(&self, encoding: &Encoding, moves: &mut MoveList) -> Move {
        let (position, choice) = (self.game.position(), usize::from(self.choice));
        if !self.first.is_capture() {
            let [from, to] = encoding.step::<S>(position.turn(), self.actions[choice]);
            return movegen::step_unchecked::<S>(position, from, to);
        }
        if choice == 0 {
            return self.first;
        }
        movegen::generate::<S>(position, moves);
        moves[choice]
    }
}

/// What a call does to each game before it is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Look,
    Restart,
    Move,
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn run_part<S: Spec>(
    task: Task,
    setting: &Setting,
    slots: &mut [Slot],
    out: Outputs,
    first: usize,
    ended: &mut Vec<Ended>,
) {
    let (encoding, mut moves) = (&*setting.encoding, MoveList::default());
    let rows = out
        .observations
        .chunks_exact_mut(encoding.cells())
        .zip(out.masks.chunks_exact_mut(encoding.actions()));
    out.rewards.fill(0.0);
    out.dones.fill(0);
    for (index, (slot, (observation, mask))) in slots.iter_mut().zip(rows).enumerate() {
        if task == Task::Move {
            let actor = slot.game.position().turn();
            let mut end = slot.play::<S>(slot.chosen::<S>(encoding, &mut moves), setting);
            if let (None, Some(rival)) = (end, &setting.rival) {
                let mv = slot.reply::<S>(rival, &mut moves);
                end = slot.play::<S>(mv, setting);
            }
            if let Some((winner, truncated)) = end {
                out.rewards[index] =
                    winner.map_or(0.0, |winner| if winner == actor { 1.0 } else { -1.0 });
                out.dones[index] = 1;
                let last = *slot.game.position();
                let position = if setting.rival.is_some() {
                    damier_core::raw::with_turn(&last, actor)
                } else {
                    last
                };
                ended.push(Ended { game: first + index, position, truncated });
                slot.restart::<S>(setting);
            }
        } else if task == Task::Restart {
            slot.restart::<S>(setting);
        }
        let position = slot.game.position();
        movegen::generate::<S>(position, &mut moves);
        mask.fill(0);
        encoding.label_and_mark(position, &moves, &mut slot.actions, mask);
        slot.first = moves[0];
        encoding.observe::<S>(position, observation);
    }
}

/// Games that are each restarted as they end. Each has dice of its own, so the number of threads
/// changes nothing.
pub struct Batch {
    setting: Setting,
    slots: Vec<Slot>,
    crew: Crew,
}

impl Batch {
    /// So many games, which [`Batch::reset`] must begin.
    pub fn new(setting: Setting, games: usize, threads: usize) -> Batch {
        let first = setting.start.legal_moves()[0];
        let slot = |_| Slot {
            game: setting.start.into(),
            actions: Actions::new(),
            dice: Rng::with_seed(0),
            plies: 0,
            first,
            choice: 0,
        };
        Batch { slots: (0..games).map(slot).collect(), setting, crew: Crew::new(threads) }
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

    fn run(&mut self, task: Task, out: Outputs) -> Vec<Ended> {
        let Batch { setting, slots, crew } = self;
        let thinks = setting.rival.as_ref().is_some_and(|rival| rival.choose.is_some());
        let part = crew.part(slots.len(), if thinks { 1 } else { LEAST_MOVED });
        let mut ended: Vec<Vec<Ended>> = slots.chunks(part).map(|_| Vec::new()).collect();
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
        crew.each(slots.chunks_mut(part).zip(outs).zip(&mut ended).enumerate(), |(index, ((slots, out), ended))| {
            with_spec!(setting.start.variant(), S => run_part::<S>(task, setting, slots, out, index * part, ended))
        });
        ended.into_iter().flatten().collect()
    }

    /// Begins every game anew, with new dice if there is a seed.
    pub fn reset(&mut self, seed: Option<u64>, out: Outputs) {
        if let Some(mut dice) = seed.map(Rng::with_seed) {
            self.slots.iter_mut().for_each(|slot| slot.dice = dice.fork());
        }
        self.run(Task::Restart, out);
    }

    /// Shows the games as they stand.
    pub fn observe(&mut self, out: Outputs) {
        self.run(Task::Look, out);
    }

    /// Plays an action in every game, or in none if one is illegal.
    pub fn step(&mut self, actions: &[i64], out: Outputs) -> Result<Vec<Ended>, GameError> {
        let (part, wrong) =
            (self.crew.part(actions.len(), LEAST_PICKED), AtomicUsize::new(usize::MAX));
        let count = self.setting.encoding.actions() as i64;
        self.crew.each(
            self.slots.chunks_mut(part).zip(actions.chunks(part)).enumerate(),
            |(index, (slots, actions))| {
                for (game, (slot, &action)) in (index * part..).zip(slots.iter_mut().zip(actions)) {
                    match slot.find(action as u16) {
                        Some(choice) if (0..count).contains(&action) => slot.choice = choice as u16,
                        _ => drop(wrong.fetch_min(game, Relaxed)),
                    }
                }
            },
        );
        let game = wrong.into_inner();
        match self.slots.get(game) {
            Some(slot) => Err(GameError {
                game,
                problem: self.setting.encoding.refusal(actions[game], &slot.actions),
            }),
            None => Ok(self.run(Task::Move, out)),
        }
    }

    /// Writes a random legal action for each game.
    pub fn sample(&mut self, actions: &mut [i64]) {
        let (part, count) =
            (self.crew.part(actions.len(), LEAST_PICKED), self.setting.encoding.actions() as i64);
        self.crew.each(
            self.slots.chunks_mut(part).zip(actions.chunks_mut(part)),
            |(slots, actions)| {
                for (slot, action) in slots.iter_mut().zip(actions) {
                    *action = count;
                    while *action >= count {
                        *action = slot.actions[slot.dice.usize(..slot.actions.len())].into();
                    }
                }
            },
        );
    }
}
