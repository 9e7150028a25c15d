//! A tree for each of many games, with their leaves valued in batches.

use std::{mem::MaybeUninit, sync::Arc};

use damier_core::{Game, geometry::Bits, raw, rules::Spec, with_spec};
use multiversion::multiversion;

use crate::{
    Encoding, GameError, OutOfMemory, Tree, Tuning, options::Options, pool::ForkSafePool, priors,
    tree::arrive,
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

/// Searches of many games, which advance in step.
pub struct BatchedMcts {
    encoding: Arc<Encoding>,
    tuning: Tuning,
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

#[multiversion(targets("x86_64+avx2"))]
fn observe(
    searches: &mut [Search],
    encoding: &Encoding,
    observations: &mut [MaybeUninit<f32>],
    masks: &mut [MaybeUninit<u8>],
) {
    let mut rows = observations
        .chunks_exact_mut(encoding.cells())
        .zip(masks.chunks_exact_mut(encoding.actions()));
    for Search { tree, waits, .. } in searches {
        if *waits && let Some((observation, mask)) = rows.next() {
            encoding.observe(tree.leaf(), observation);
            mask.fill(MaybeUninit::new(0));
            for block in tree.leaf_edges() {
                for action in block.actions {
                    mask[usize::from(action)].write(1);
                }
            }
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
        }
    }
    Ok(())
}

impl BatchedMcts {
    /// A search without trees.
    pub fn new(encoding: Arc<Encoding>, tuning: Tuning, seed: u64, threads: usize) -> BatchedMcts {
        BatchedMcts {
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

    /// Goes down each tree that has simulations left, and gives the games whose leaves now wait.
    pub fn descend(&mut self) -> Result<Vec<usize>, OutOfMemory> {
        let (part, encoding) = (self.pool.part(self.searches.len(), LEAST_LEAVES), &*self.encoding);
        self.pool.each(
            self.searches.chunks_mut(part),
            |searches| with_spec!(encoding.variant(), S => descend::<S>(searches)),
        );
        let games: Vec<_> =
            (0..self.searches.len()).filter(|&game| self.searches[game].waits).collect();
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
        observe(&mut self.searches, &self.encoding, observations, masks);
    }

    /// Takes the network's answer, a row for each leaf that waits: all of it, or none. It counts
    /// from the next [`BatchedMcts::descend`] on.
    pub fn expand(&mut self, logits: &[f32], values: &[f32]) -> Result<(), GameError> {
        weigh(&mut self.searches, self.encoding.actions(), logits, values)
    }

    /// The number of games.
    pub fn games(&self) -> usize {
        self.searches.len()
    }

    /// Writes a row for each root: the visits of each action, or else its mean value, which is NaN
    /// where it has not been tried.
    pub fn by_action(&self, visits: bool, cells: &mut [MaybeUninit<f32>]) {
        cells.fill(MaybeUninit::new(if visits { 0.0 } else { f32::NAN }));
        for (search, row) in
            self.searches.iter().zip(cells.chunks_exact_mut(self.encoding.actions()))
        {
            for (action, count, value) in search.tree.tried() {
                row[usize::from(action)].write(if visits { count as f32 } else { value });
            }
        }
    }

    /// Each root's value for the side to move.
    pub fn values(&self) -> impl ExactSizeIterator<Item = f32> {
        self.searches.iter().map(|search| search.tree.value())
    }
}
