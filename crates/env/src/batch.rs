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

use crate::{Encoding, GameError, crew::Crew, options::Options, value_for};

/// Fewer games than this are not worth waking a thread for: to move them, and to pick for them.
const LEAST_MOVED: usize = 128;
const LEAST_PICKED: usize = 1024;

/// Picks a legal move. It must depend on the game and the seed alone.
pub type Opponent = Box<dyn Fn(&Game, u64) -> Move + Send + Sync>;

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

#[repr(C)]
struct Slot {
    dice: Rng,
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
        movegen::generate::<S>(self.game.position(), moves);
        moves[self.dice.usize(..moves.len())]
    }

    #[inline(always)]
    fn reply<S: Spec>(&mut self, rival: &Rival, moves: &mut MoveList) -> Move {
        match &rival.choose {
            Some(choose) => choose(&self.game, self.dice.u64(..)),
            None => self.random_move::<S>(moves),
        }
    }

    /// An opening that ends the game is drawn again, one ply shorter.
    #[inline(never)]
    fn restart<S: Spec>(&mut self, setting: &Setting) {
        let (rival, mut moves) = (setting.rival.as_ref(), MoveList::default());
        let starts = rival.is_some_and(|rival| rival.starts.unwrap_or_else(|| self.dice.bool()));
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
                let mv = self.reply::<S>(rival, &mut moves);
                if self.play::<S>(mv, setting).is_some() {
                    continue;
                }
            }
            return;
        }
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
    ended: &mut Vec<Ended>,
) {
    let (encoding, mut moves) = (&*setting.encoding, MoveList::default());
    let (cells, width) = (encoding.cells(), encoding.actions());
    out.rewards.fill(0.0);
    out.dones.fill(0);
    if let Task::Move(actions) = task {
        for (index, (slot, &action)) in slots.iter_mut().zip(&actions[first..]).enumerate() {
            let position = slot.game.position();
            let (actor, mv) =
                (position.turn(), slot.options.to_move::<S>(encoding, position, action as u16));
            let mut end = slot.play::<S>(mv, setting);
            if let (None, Some(rival)) = (end, &setting.rival) {
                let mv = slot.reply::<S>(rival, &mut moves);
                end = slot.play::<S>(mv, setting);
            }
            if let Some((winner, truncated)) = end {
                out.rewards[index] = value_for(actor, winner);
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
        }
    } else if let Task::Restart = task {
        slots.iter_mut().for_each(|slot| slot.restart::<S>(setting));
    }
    for (index, slot) in slots.iter_mut().enumerate() {
        let (position, masks) = (slot.game.position(), &mut out.masks[index * width..]);
        masks[..width].fill(0);
        slot.options.find::<S>(encoding, position, masks);
        encoding.observe::<S>(position, &mut out.observations[index * cells..]);
    }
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
        let slot = |_| Slot {
            game: setting.start.into(),
            options: Options::default(),
            dice: Rng::with_seed(0),
            plies: 0,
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
        let count = self.setting.encoding.actions();
        self.crew.each(
            self.slots.chunks_mut(part).zip(actions.chunks(part)).enumerate(),
            |(index, (slots, actions))| {
                if let Some(game) = first_illegal(slots, actions, count) {
                    wrong.fetch_min(index * part + game, Relaxed);
                }
            },
        );
        let game = wrong.into_inner();
        let Some(Slot { options, .. }) = self.slots.get(game) else {
            return Ok(self.run(Task::Move(actions), out));
        };
        let mut legal: Vec<_> = (0..options.len()).map(|index| options.get(index)).collect();
        legal.sort();
        let action = actions[game];
        let problem = format!("action {action} is not legal; the legal actions are {legal:?}");
        Err(GameError { game, problem })
    }

    /// Writes a random legal action for each game.
    pub fn sample(&mut self, actions: &mut [i64]) {
        let part = self.crew.part(actions.len(), LEAST_PICKED);
        self.crew.each(
            self.slots.chunks_mut(part).zip(actions.chunks_mut(part)),
            |(slots, actions)| {
                for (Slot { options, dice, .. }, action) in slots.iter_mut().zip(actions) {
                    *action = options.get(dice.usize(..options.len())).into();
                }
            },
        );
    }
}
