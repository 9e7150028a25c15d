//! The Swiss system: in each round, players with like scores meet, and no two meet twice.

use fastrand::Rng;

use super::{
    Pairing, Results, Settings, SettingsError, Stage,
    matching::{self, Matching, Meeting, Met},
    schedule::ordered,
};
use crate::Fixture;

/// Nobody is to begin more than this many games more, or fewer, than its opponents have.
const MAX_IMBALANCE: i32 = 2;
/// What a meeting costs, from the weightiest down: a third game of imbalance, each place that a bye
/// is from the bottom, the square of the gap in half points, and two players due the same colour.
const IMBALANCE_COST: u64 = 1 << 56;
const BYE_COST: u64 = 1 << 44;
const GAP_COST: u64 = 4;
const COLOR_COST: u64 = 1;
/// Tries at finding all later rounds, divided among the players.
const TRIES: usize = 1000;

pub(super) struct Swiss {
    games: u64,
    rounds: usize,
    played_rounds: usize,
    rng: Rng,
    /// The players in an order drawn by lot, which stands in for a seeding.
    lots: Vec<usize>,
    /// The index after the last player's stands for the bye, which is also met only once.
    met: Met,
    /// For each player: the single games that it began, less the others.
    balance: Vec<i32>,
    /// Rounds that could be played from here to the end. With more rounds than half of the players,
    /// pairing by score alone can leave a later round impossible.
    reserve: Vec<Vec<Meeting>>,
}

impl Swiss {
    pub(super) fn new(settings: &Settings) -> Result<Swiss, SettingsError> {
        let Settings { players, games, seed, .. } = *settings;
        let most = players.next_multiple_of(2) as u32 - 1;
        let enough = players.next_power_of_two().ilog2() + 1;
        let rounds = settings.rounds.unwrap_or(enough.min(most));
        if !(1..=most).contains(&rounds) {
            return Err(SettingsError::Rounds { players, most });
        }
        let mut rng = Rng::with_seed(seed);
        let mut lots: Vec<_> = (0..players).collect();
        rng.shuffle(&mut lots);
        let seats: Vec<_> = (0..players.next_multiple_of(2)).collect();
        Ok(Swiss {
            games,
            rounds: rounds as usize,
            played_rounds: 0,
            rng,
            lots,
            met: Met::new(players + 1),
            balance: vec![0; players + 1],
            reserve: matching::round_robin(&seats),
        })
    }

    fn bye(&self) -> usize {
        self.lots.len()
    }

    /// Puts the bye in front of an odd number of players, so that it chooses first.
    fn with_bye(&self, players: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut seats: Vec<_> = players.collect();
        if seats.len() % 2 == 1 {
            seats.insert(0, self.bye());
        }
        seats
    }

    /// The cost of each meeting, given the players from first to last and their half points.
    fn costs(&self, ranking: &[usize], scores: &[u64]) -> impl Fn(Meeting) -> u64 + use<> {
        let mut from_bottom = vec![0; self.bye()];
        ranking.iter().rev().zip(0..).for_each(|(&player, place)| from_bottom[player] = place);
        let (bye, balance, scores) = (self.bye(), self.balance.clone(), scores.to_vec());
        move |meeting| {
            let [a, b] = ordered(meeting);
            if b == bye {
                return BYE_COST * from_bottom[a];
            }
            let shared_imbalance = match balance[a].signum() == balance[b].signum() {
                true => balance[a].abs().min(balance[b].abs()),
                false => 0,
            };
            let gap = scores[a].abs_diff(scores[b]).min(1 << 20);
            IMBALANCE_COST * u64::from(shared_imbalance >= MAX_IMBALANCE)
                + GAP_COST * gap * gap
                + COLOR_COST * u64::from(shared_imbalance > 0)
        }
    }

    /// Rounds that could follow one, up to the end.
    fn later_rounds(&mut self, seats: &[usize], round: &[Meeting]) -> Option<Vec<Vec<Meeting>>> {
        let mut seats = seats.to_vec();
        (0..TRIES.div_ceil(seats.len())).find_map(|_| {
            let mut met = self.met.clone();
            met.add(round);
            let random_round = |_| {
                self.rng.shuffle(&mut seats);
                let Matching { meetings, left_over } = matching::greedy(&seats, &met, |_| 0);
                met.add(&meetings);
                left_over.is_empty().then_some(meetings)
            };
            (self.played_rounds + 1..self.rounds).map(random_round).collect()
        })
    }

    /// The best round after which the others can still be paired.
    fn pair_freely(&mut self, seats: &[usize], cost: &impl Fn(Meeting) -> u64) -> Matching {
        let mut best = matching::greedy(seats, &self.met, cost);
        matching::improve(&mut best.meetings, &self.met, cost);
        if 2 * self.rounds <= seats.len() {
            return best;
        }
        if best.left_over.is_empty()
            && let Some(later) = self.later_rounds(seats, &best.meetings)
        {
            self.reserve = later;
            return best;
        }
        let fits = |round: &Vec<Meeting>| {
            let is_open = |&meeting: &Meeting| {
                !self.met.contains(meeting) && meeting.iter().all(|seat| seats.contains(seat))
            };
            2 * round.len() == seats.len() && round.iter().all(is_open)
        };
        let total =
            |round: &&Vec<Meeting>| round.iter().map(|&m| u128::from(cost(m))).sum::<u128>();
        let spare = self.reserve.iter().filter(|round| fits(round)).min_by_key(total);
        spare.map_or(best, |round| Matching { meetings: round.clone(), left_over: Vec::new() })
    }

    /// A round with the meetings that an earlier run had in it, and none that it had `later`.
    fn pair_around(
        &self,
        ranking: &[usize],
        kept: Vec<Meeting>,
        later: &[Meeting],
        cost: &impl Fn(Meeting) -> u64,
    ) -> Matching {
        let mut met = self.met.clone();
        met.add(later);
        let free = ranking.iter().copied().filter(|player| !kept.as_flattened().contains(player));
        let mut round = matching::greedy(&self.with_bye(free), &met, cost);
        matching::improve(&mut round.meetings, &met, cost);
        round.meetings.splice(0..0, kept);
        round
    }

    /// Lets the player begin who has begun least, and of two alike the lower and the higher by turns.
    fn assign_colors(&mut self, [higher, lower]: Meeting) -> Meeting {
        let turn = self.played_rounds.is_multiple_of(2);
        let swaps = (self.balance[lower], turn) < (self.balance[higher], !turn);
        let [first, second] = if swaps { [lower, higher] } else { [higher, lower] };
        self.balance[first] += (self.games % 2) as i32;
        self.balance[second] -= (self.games % 2) as i32;
        [first, second]
    }
}

impl Pairing for Swiss {
    fn next_stage(&mut self, so_far: &Results, saved: &[Fixture]) -> Option<Stage> {
        let scores = so_far.half_points();
        let mut ranking = self.lots.clone();
        ranking.sort_by_key(|&player| std::cmp::Reverse(scores[player]));
        let mut places = vec![self.bye(); self.bye() + 1];
        ranking.iter().enumerate().for_each(|(place, &player)| places[player] = place);
        ranking.retain(|&player| !so_far.is_withdrawn(player));
        let end = so_far.schedule().pairs() + self.games.div_ceil(2);
        let mut kept: Vec<Meeting> = Vec::new();
        let mut later = Vec::new();
        for &Fixture { pair, players } in saved {
            if pair >= end {
                later.push(ordered(players));
            } else if !players.iter().any(|player| kept.as_flattened().contains(player)) {
                kept.push(ordered(players));
            }
        }
        if self.played_rounds == self.rounds || (ranking.len() < 2 && kept.is_empty()) {
            return None;
        }
        let cost = self.costs(&ranking, &scores);
        let mut round = self.pair_freely(&self.with_bye(ranking.iter().copied()), &cost);
        let has = |meeting: &Meeting| round.meetings.iter().any(|&own| ordered(own) == *meeting);
        if !kept.iter().all(has) || later.iter().any(has) {
            round = self.pair_around(&ranking, kept, &later, &cost);
        }
        // From the top down, so that a round is the same whichever of its meetings were kept.
        round.meetings.iter_mut().for_each(|meeting| meeting.sort_by_key(|&seat| places[seat]));
        round.meetings.sort_by_key(|&[higher, _]| places[higher]);
        // Whoever is left over has had its bye, and sits out without points.
        self.met.add(&round.meetings);
        let mut stage = Stage { games: self.games, ..Stage::default() };
        for meeting in round.meetings {
            match ordered(meeting) {
                [player, other] if other == self.bye() => stage.byes.push(player),
                _ => stage.meetings.push(self.assign_colors(meeting)),
            }
        }
        self.played_rounds += 1;
        Some(stage)
    }

    fn expected_games(&self) -> u64 {
        self.games.saturating_mul((self.rounds * (self.lots.len() / 2)) as u64)
    }
}
