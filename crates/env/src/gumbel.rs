//! The root of a Gumbel search: Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by
//! planning with Gumbel" (2022). Moves are drawn without replacement, and sequential halving shares
//! the simulations out among them. Below the root the search is PUCT, as in their Gumbel MuZero.

use fastrand::Rng;
use smallvec::SmallVec;

use crate::nodes::{LANES, Nodes};

/// The paper's c_visit: values count as if the most visited move had so many visits more.
const VISIT_OFFSET: f32 = 50.0;

/// The options of a Gumbel search.
#[derive(Clone, Copy, Debug)]
pub struct Gumbel {
    /// The most moves that are drawn at the root.
    pub considered: u32,
    /// The paper's c_scale, for values from 0 to 1: the weight of values against logits.
    pub value_scale: f32,
    /// The scale of the Gumbel noise: 1 draws moves by the policy, and 0 takes the likeliest.
    pub noise: f32,
}

impl Gumbel {
    /// What a move's value from -1 to 1 is multiplied by before it is added to its logit.
    fn value_weight(&self, nodes: &Nodes) -> f32 {
        let most = nodes.tried(0).map(|(_, block, lane)| block.visits[lane]).max().unwrap_or(0);
        (VISIT_OFFSET + most as f32) * self.value_scale / 2.0
    }

    /// Each action of the root with its share in the improved policy.
    pub(crate) fn policy(&self, nodes: &Nodes) -> SmallVec<[(u16, f32); 32]> {
        let (mut visits, mut priors, mut expected) = (0.0, f32::MIN_POSITIVE, 0.0);
        for (_, block, lane) in nodes.tried(0) {
            visits += block.visits[lane] as f32;
            priors += block.priors[lane];
            expected += block.priors[lane] * block.value(lane);
        }
        let untried = (nodes.blocks[0].own_value + visits * (expected / priors)) / (1.0 + visits);
        let weight = self.value_weight(nodes);
        let logit = |edge: usize| {
            let (block, lane) = (&nodes.blocks[edge / LANES], edge % LANES);
            let value = if block.visits[lane] > 0 { block.value(lane) } else { untried };
            (block.actions[lane], block.priors[lane].ln() + weight * value)
        };
        let mut policy: SmallVec<[_; 32]> = (0..nodes.width(0)).map(logit).collect();
        let top = policy.iter().fold(f32::MIN, |top, &(_, logit)| top.max(logit));
        policy.iter_mut().for_each(|(_, share)| *share = (*share - top).max(-60.0).exp());
        let sum: f32 = policy.iter().map(|(_, share)| share).sum();
        policy.iter_mut().for_each(|(_, share)| *share /= sum);
        policy
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    edge: usize,
    /// Its logit with its noise.
    logit: f32,
}

/// Sequential halving: the candidates are visited in turn, and after each phase the worse half goes.
pub(crate) struct Halving {
    pub(crate) options: Gumbel,
    candidates: Vec<Candidate>,
    /// The simulations that a phase should have.
    budget: usize,
    /// Those that this one has had.
    spent: usize,
}

impl Halving {
    pub(crate) fn new(options: Gumbel) -> Halving {
        Halving { options, candidates: Vec::new(), budget: 0, spent: 0 }
    }

    /// Draws the candidates of a root that has its priors.
    pub(crate) fn begin(&mut self, nodes: &Nodes, simulations: u32, rng: &mut Rng) {
        let draw = |edge: usize| {
            let noise = -(-rng.f32().max(f32::MIN_POSITIVE).ln()).ln();
            let prior = nodes.blocks[edge / LANES].priors[edge % LANES];
            Candidate { edge, logit: prior.ln() + self.options.noise * noise }
        };
        self.candidates.clear();
        self.candidates.extend((0..nodes.width(0)).map(draw));
        self.candidates.sort_by(|a, b| b.logit.total_cmp(&a.logit));
        self.candidates.truncate(self.options.considered.min(simulations).max(1) as usize);
        let phases = self.candidates.len().next_power_of_two().ilog2().max(1);
        (self.budget, self.spent) = ((simulations / phases) as usize, 0);
    }

    fn merit(nodes: &Nodes, weight: f32, Candidate { edge, logit }: Candidate) -> f32 {
        logit + weight * nodes.blocks[edge / LANES].value(edge % LANES)
    }

    /// Whether the next simulation begins a phase, which should know all values of this one.
    pub(crate) fn is_between_phases(&self) -> bool {
        let count = self.candidates.len();
        count > 2 && self.spent == count * (self.budget / count).max(1)
    }

    /// The edge of the next simulation.
    #[inline(never)]
    pub(crate) fn next(&mut self, nodes: &Nodes) -> usize {
        if self.is_between_phases() {
            let weight = self.options.value_weight(nodes);
            let merit = |&own: &Candidate| Halving::merit(nodes, weight, own);
            self.candidates.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
            self.candidates.truncate(self.candidates.len().div_ceil(2));
            self.spent = 0;
        }
        self.spent += 1;
        self.candidates[(self.spent - 1) % self.candidates.len()].edge
    }

    /// Takes back the simulation that [`Halving::next`] gave last.
    pub(crate) fn take_back(&mut self) {
        self.spent -= 1;
    }

    /// The edge of the move to play.
    pub(crate) fn best(&self, nodes: &Nodes) -> Option<usize> {
        let weight = self.options.value_weight(nodes);
        let merit = |&own: &Candidate| Halving::merit(nodes, weight, own);
        let best = self.candidates.iter().max_by(|a, b| merit(a).total_cmp(&merit(b)));
        best.map(|own| own.edge)
    }
}
