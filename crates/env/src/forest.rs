//! A tree for each of many games, with their leaves valued in batches.

use std::sync::Arc;

use damier_core::{Game, Move, MoveList, Position, rules::Spec, with_spec};
use multiversion::multiversion;

use crate::{Actions, Encoding, GameError, Tree, Tuning, crew::Crew};

/// Fewer leaves than this are not worth waking a thread for.
const LEAST_LEAVES: usize = 256;

struct Search {
    tree: Tree,
    /// The leaf that waits for the network, with its moves and their actions.
    leaf: Option<Position>,
    /// Each with its weight, once the network has answered, and the sum of those.
    moves: Vec<(Move, f32)>,
    total: f32,
    actions: Actions,
}

/// Searches of many games, which advance in step.
pub struct Forest {
    encoding: Arc<Encoding>,
    tuning: Tuning,
    dice: fastrand::Rng,
    searches: Vec<Search>,
    crew: Crew,
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn descend<S: Spec>(searches: &mut [Search], encoding: &Encoding) {
    let mut moves = MoveList::default();
    for search in searches {
        search.leaf = search.tree.descend::<S>(&mut moves).copied();
        if let Some(position) = &search.leaf {
            encoding.label(position, &moves, &mut search.actions);
            search.moves.clear();
            search.moves.extend(moves.iter().map(|&mv| (mv, 0.0)));
        }
    }
}

impl Search {
    /// Turns the network's logits into the leaf's priors, or says what is wrong with its answer.
    fn weigh(&mut self, row: &[f32], value: f32) -> Result<(), String> {
        let (mut top, mut wrong) = (f32::NEG_INFINITY, None);
        for ((_, logit), &action) in self.moves.iter_mut().zip(&self.actions) {
            *logit = row.get(usize::from(action)).copied().unwrap_or(f32::NEG_INFINITY);
            top = top.max(*logit);
            wrong =
                wrong.or(Some(*logit).filter(|logit| logit.is_nan() || *logit == f32::INFINITY));
        }
        if let Some(wrong) = wrong {
            return Err(format!("the network gave the logit {wrong} for a legal action"));
        } else if !top.is_finite() {
            return Err("the network gave the logit -inf for every legal action".into());
        } else if !value.is_finite() {
            return Err(format!("the network gave the value {value}"));
        }
        self.total = 0.0;
        for (_, weight) in &mut self.moves {
            *weight = (*weight - top).exp();
            self.total += *weight;
        }
        Ok(())
    }
}

impl Forest {
    /// A forest without trees.
    pub fn new(encoding: Arc<Encoding>, tuning: Tuning, seed: u64, threads: usize) -> Forest {
        Forest {
            encoding,
            tuning,
            dice: fastrand::Rng::with_seed(seed),
            searches: Vec::new(),
            crew: Crew::new(threads),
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
    pub fn begin<'a>(&mut self, games: impl ExactSizeIterator<Item = &'a Game>, simulations: u32) {
        self.searches.truncate(games.len());
        for (index, game) in games.enumerate() {
            if index == self.searches.len() {
                let tree = Tree::new(game, self.tuning, self.dice.u64(..));
                self.searches.push(Search {
                    tree,
                    leaf: None,
                    moves: Vec::new(),
                    total: 0.0,
                    actions: Actions::new(),
                });
            }
            self.searches[index].tree.begin(game, simulations);
            self.searches[index].leaf = None;
        }
    }

    /// Makes up to so many simulations in each game with random playouts, and says whether any are left.
    pub fn play_out(&mut self, simulations: u32) -> bool {
        let mut left = vec![false; self.searches.len()];
        self.crew.each(self.searches.iter_mut().zip(&mut left), |(search, left)| {
            *left = search.tree.play_out(simulations)
        });
        left.contains(&true)
    }

    /// Goes down each tree that has simulations left, and gives the games whose leaves now wait.
    pub fn descend(&mut self) -> Vec<usize> {
        let (part, encoding) = (self.crew.part(self.searches.len(), LEAST_LEAVES), &*self.encoding);
        self.crew.each(
            self.searches.chunks_mut(part),
            |searches| with_spec!(encoding.variant(), S => descend::<S>(searches, encoding)),
        );
        (0..self.searches.len()).filter(|&game| self.searches[game].leaf.is_some()).collect()
    }

    /// Writes a row for each leaf that waits.
    pub fn observe(&self, observations: &mut [f32], masks: &mut [u8]) {
        let encoding = &*self.encoding;
        let rows = observations
            .chunks_exact_mut(encoding.cells())
            .zip(masks.chunks_exact_mut(encoding.actions()));
        let waiting = self
            .searches
            .iter()
            .filter_map(|search| Some((search.leaf.as_ref()?, &search.actions)));
        with_spec!(encoding.variant(), S => for ((position, actions), (observation, mask)) in waiting.zip(rows) {
            encoding.observe::<S>(position, observation);
            Encoding::mask(actions, mask);
        });
    }

    /// Takes the network's answer, a row for each leaf that waits: all of it, or none.
    pub fn expand(&mut self, logits: &[f32], values: &[f32]) -> Result<(), GameError> {
        let answers = logits.chunks_exact(self.encoding.actions()).zip(values);
        let waiting =
            self.searches.iter_mut().enumerate().filter(|(_, search)| search.leaf.is_some());
        for ((game, search), (row, &value)) in waiting.zip(answers) {
            search.weigh(row, value).map_err(|problem| GameError { game, problem })?;
        }
        for (search, value) in
            self.searches.iter_mut().filter(|search| search.leaf.is_some()).zip(values)
        {
            let share = 1.0 / search.total;
            search.tree.expand(
                search.moves.iter().map(|&(mv, weight)| (mv, weight * share)),
                value.clamp(-1.0, 1.0),
            );
            search.leaf = None;
        }
        Ok(())
    }

    /// The number of games.
    pub fn games(&self) -> usize {
        self.searches.len()
    }

    /// Writes a row for each root: the visits of each action, or else its mean value, which is NaN
    /// where it has not been tried.
    pub fn by_action(&self, visits: bool, cells: &mut [f32]) {
        cells.fill(if visits { 0.0 } else { f32::NAN });
        let (rows, mut actions) = (cells.chunks_exact_mut(self.encoding.actions()), Actions::new());
        for (Search { tree, .. }, row) in self.searches.iter().zip(rows) {
            let moves = tree.position().legal_moves();
            self.encoding.label(tree.position(), &moves, &mut actions);
            for (mv, count, value) in tree.tried() {
                let action = moves.iter().zip(&actions).find(|(legal, _)| **legal == mv);
                if let Some(cell) = action.and_then(|(_, &action)| row.get_mut(usize::from(action)))
                {
                    *cell = if visits { count as f32 } else { value };
                }
            }
        }
    }

    /// Each root's value for the side to move.
    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.searches.iter().map(|search| search.tree.value())
    }
}
