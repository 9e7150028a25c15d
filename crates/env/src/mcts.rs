//! A tree for each of many games, with their leaves valued in batches.

use std::{mem::MaybeUninit, sync::Arc};

use damier_core::{Game, Position, geometry::Bits, raw, rules::Spec, with_spec};
use multiversion::multiversion;

use crate::{
    DrawCounts, Encoding, GameError, OutOfMemory, Tree, Tuning, nodes::Block, options::Options,
    pool::ForkSafePool, priors, tree::arrive,
};

/// Fewer leaves than this are not worth waking a thread for.
const LEAST_LEAVES: usize = 256;

struct Search {
    tree: Tree,
    /// Whether a leaf waits for the network.
    waits: bool,
    /// The value that its last leaf got. It goes up the tree just before the next simulation goes
    /// down, so that both find the same blocks in the cache.
    answer: Option<f32>,
}

/// What a search says of each action of a root.
#[derive(Clone, Copy)]
pub enum Statistic {
    /// Its visits.
    Visits,
    /// Its mean value; NaN if it has not been tried.
    Value,
    /// Its share in the policy to learn.
    Policy,
}

/// Searches of many games, which advance in step.
pub struct BatchedMcts {
    encoding: Arc<Encoding>,
    tuning: Tuning,
    /// The most leaves of one tree in a batch.
    leaves: usize,
    rng: fastrand::Rng,
    searches: Vec<Search>,
    pool: ForkSafePool,
}

/// Trees that go down side by side, a step of each in turn. Each step waits for memory and for a
/// division, and those of different trees overlap.
const ABREAST: usize = 16;
/// The network has pushed the trees out of the cache, so each is fetched this many ahead of its turn.
const AHEAD: usize = 6;

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn descend<S: Spec>(searches: &mut [Search]) {
    let (mut game, mut options) = (Game::new(S::VARIANT), Options::default());
    let mut rest = searches;
    while let Some(group) = rest.split_off_mut(..rest.len().clamp(1, ABREAST)) {
        for (index, search) in group.iter_mut().enumerate() {
            if let Some(later) = rest.get(index) {
                later.tree.prefetch_path();
                raw::prefetch(rest.as_ptr().wrapping_add(index + ABREAST));
            }
            if let Some(value) = search.answer.take() {
                search.tree.expand(value);
            }
        }
        let mut wanting: u64 = (1 << group.len()) - 1;
        while wanting != 0 {
            for bit in Bits(wanting) {
                let search = &mut group[usize::from(bit)];
                search.waits = false;
                wanting ^= u64::from(!search.tree.start()) << bit;
            }
            let mut going = wanting;
            while going != 0 {
                for bit in Bits(going) {
                    going ^= u64::from(!group[usize::from(bit)].tree.step()) << bit;
                }
            }
            for bit in Bits(wanting) {
                let search = &mut group[usize::from(bit)];
                search.waits = arrive::<S>(&mut search.tree, &mut game, &mut options);
                wanting ^= u64::from(search.waits) << bit;
            }
        }
    }
}

fn gather<S: Spec>(searches: &mut [Search], leaves: usize) {
    let (mut game, mut options) = (Game::new(S::VARIANT), Options::default());
    searches.iter_mut().for_each(|search| search.tree.gather::<S>(leaves, &mut game, &mut options));
}

#[multiversion(targets("x86_64+avx2"))]
fn observe(
    searches: &[Search],
    encoding: &Encoding,
    observations: &mut [MaybeUninit<f32>],
    masks: &mut [MaybeUninit<u8>],
) {
    #[inline(always)]
    fn write(
        encoding: &Encoding,
        (position, counts, edges): (&Position, DrawCounts, &[Block]),
        (observation, mask): (&mut [MaybeUninit<f32>], &mut [MaybeUninit<u8>]),
    ) {
        encoding.observe(position, || counts, observation);
        for block in edges {
            for action in block.actions {
                mask[usize::from(action)].write(1);
            }
        }
    }
    masks.fill(MaybeUninit::new(0));
    let mut rows = observations
        .chunks_exact_mut(encoding.cells())
        .zip(masks.chunks_exact_mut(encoding.actions()));
    for Search { tree, waits, .. } in searches {
        if *waits && let Some(row) = rows.next() {
            write(encoding, tree.leaf(), row);
        } else {
            tree.waiting_leaves().zip(&mut rows).for_each(|(leaf, row)| write(encoding, leaf, row));
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn weigh(
    searches: &mut [Search],
    width: usize,
    logits: &[f32],
    values: &[f32],
) -> Result<(), GameError> {
    let mut answers = logits.chunks_exact(width).zip(values);
    for game in 0..searches.len() {
        raw::prefetch(searches.as_ptr().wrapping_add(game + 2 * AHEAD));
        if let Some(later) = searches.get(game + AHEAD) {
            later.tree.prefetch_leaf();
        }
        let Search { tree, waits, answer } = &mut searches[game];
        if *waits && let Some((row, &value)) = answers.next() {
            if !(priors::weigh(tree.leaf_edges(), row) && value.is_finite()) {
                let problem = priors::refusal(tree.leaf_edges(), row, value);
                searches.iter_mut().for_each(|search| search.answer = None);
                return Err(GameError { game, problem });
            }
            *answer = Some(value.clamp(-1.0, 1.0));
        } else {
            tree.expand_waiting(|edges| match answers.next() {
                Some((row, value)) if priors::weigh(edges, row) && value.is_finite() => {
                    Ok(value.clamp(-1.0, 1.0))
                }
                Some((row, &value)) => {
                    Err(GameError { game, problem: priors::refusal(edges, row, value) })
                }
                None => Err(GameError { game, problem: "the network gave too few rows".into() }),
            })?;
        }
    }
    Ok(())
}

impl BatchedMcts {
    /// A search without trees, each of which will put up to so many leaves in a batch.
    pub fn new(
        encoding: Arc<Encoding>,
        tuning: Tuning,
        leaves: usize,
        seed: u64,
        threads: usize,
    ) -> BatchedMcts {
        BatchedMcts {
            leaves,
            encoding,
            tuning,
            rng: fastrand::Rng::with_seed(seed),
            searches: Vec::new(),
            pool: ForkSafePool::new(threads),
        }
    }

    /// How its leaves become arrays.
    pub fn encoding(&self) -> &Arc<Encoding> {
        &self.encoding
    }

    /// Drops the trees.
    pub fn clear(&mut self) {
        self.searches.clear();
    }

    /// Begins so many more simulations in each game.
    pub fn begin<'a>(
        &mut self,
        games: impl ExactSizeIterator<Item = &'a Game>,
        simulations: u32,
    ) -> Result<(), OutOfMemory> {
        self.searches.truncate(games.len());
        let missing = games.len() - self.searches.len();
        self.searches.try_reserve_exact(missing).map_err(|_| OutOfMemory("so many trees"))?;
        for (index, game) in games.enumerate() {
            if index == self.searches.len() {
                let tree = Tree::new(self.encoding.clone(), game, self.tuning, self.rng.u64(..));
                self.searches.push(Search { tree, waits: false, answer: None });
            }
            let search = &mut self.searches[index];
            search.tree.begin(game, simulations);
            (search.waits, search.answer) = (false, None);
        }
        Ok(())
    }

    /// Fails, and drops the trees, if one of them had to stop growing.
    fn check_memory(&mut self) -> Result<(), OutOfMemory> {
        if self.searches.iter().any(|search| search.tree.is_out_of_memory()) {
            self.clear();
            return Err(OutOfMemory("so many simulations"));
        }
        Ok(())
    }

    /// Makes up to so many simulations in each game with random playouts, and says whether any are left.
    pub fn play_out(&mut self, simulations: u32) -> Result<bool, OutOfMemory> {
        let mut left = vec![false; self.searches.len()];
        self.pool.each(self.searches.iter_mut().zip(&mut left), |(search, left)| {
            *left = search.tree.play_out(simulations)
        });
        self.check_memory()?;
        Ok(left.contains(&true))
    }

    /// Goes down each tree that has simulations left, and gives the game of each leaf that now waits.
    pub fn descend(&mut self) -> Result<Vec<usize>, OutOfMemory> {
        let (variant, leaves) = (self.encoding.variant(), self.leaves);
        let part = self.pool.part(self.searches.len(), LEAST_LEAVES.div_ceil(leaves));
        self.pool.each(self.searches.chunks_mut(part), |searches| match leaves {
            1 => with_spec!(variant, S => descend::<S>(searches)),
            _ => with_spec!(variant, S => gather::<S>(searches, leaves)),
        });
        let mut games = Vec::with_capacity(self.searches.len());
        for (game, Search { tree, waits, .. }) in self.searches.iter().enumerate() {
            match leaves {
                1 => games.extend(waits.then_some(game)),
                _ => games.extend(tree.waiting_leaves().map(|_| game)),
            }
        }
        if games.len() < self.searches.len() {
            self.check_memory()?;
        }
        Ok(games)
    }

    /// Writes a row for each leaf that waits.
    pub fn observe(
        &mut self,
        observations: &mut [MaybeUninit<f32>],
        masks: &mut [MaybeUninit<u8>],
    ) {
        observe(&self.searches, &self.encoding, observations, masks);
    }

    /// Takes the network's answer, a row for each leaf that waits. It counts from the next
    /// [`BatchedMcts::descend`] on. After an error, only [`BatchedMcts::begin`] may follow.
    pub fn expand(&mut self, logits: &[f32], values: &[f32]) -> Result<(), GameError> {
        weigh(&mut self.searches, self.encoding.actions(), logits, values)
    }

    /// The number of games.
    pub fn games(&self) -> usize {
        self.searches.len()
    }

    /// Writes a row for each root, with a cell for each action.
    pub fn by_action(&self, statistic: Statistic, cells: &mut [MaybeUninit<f32>]) {
        let is_value = matches!(statistic, Statistic::Value);
        cells.fill(MaybeUninit::new(if is_value { f32::NAN } else { 0.0 }));
        for (Search { tree, .. }, row) in
            self.searches.iter().zip(cells.chunks_exact_mut(self.encoding.actions()))
        {
            let mut write = |action: u16, cell: f32| _ = row[usize::from(action)].write(cell);
            match statistic {
                Statistic::Visits => {
                    tree.tried().for_each(|(at, visits, _)| write(at, visits as f32))
                }
                Statistic::Value => tree.tried().for_each(|(at, _, value)| write(at, value)),
                Statistic::Policy => {
                    tree.policy().into_iter().for_each(|(at, share)| write(at, share))
                }
            }
        }
    }

    /// The action that each search has chosen, or -1 if it has not run.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = i64> {
        self.searches.iter().map(|search| search.tree.best_action().map_or(-1, i64::from))
    }

    /// Each root's value for the side to move.
    pub fn values(&self) -> impl ExactSizeIterator<Item = f32> {
        self.searches.iter().map(|search| search.tree.value())
    }
}
