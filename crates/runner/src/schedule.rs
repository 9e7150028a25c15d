//! Who plays whom, in which order.

/// One game of the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixture {
    /// The player who moves first, and the other.
    pub players: [usize; 2],
    /// The pairing's index in [`Schedule::pairings`].
    pub pairing: usize,
    /// All games of a round start from the same opening.
    pub round: u64,
}

/// A round robin. In each round every pairing plays two games in a row, one with each colour; an
/// odd number of games ends in a round of single games.
#[derive(Clone, Debug)]
pub struct Schedule {
    pairings: Vec<[usize; 2]>,
    games_per_pairing: u64,
}

impl Schedule {
    /// The schedule of two players or more.
    pub fn new(players: usize, games_per_pairing: u64) -> Schedule {
        // Sorted by distance, so that every player is at work from the start.
        let by_distance =
            (1..players).flat_map(|gap| (0..players - gap).map(move |a| [a, a + gap]));
        Schedule { pairings: by_distance.collect(), games_per_pairing }
    }

    /// Every two players, the lower index first.
    pub fn pairings(&self) -> &[[usize; 2]] {
        &self.pairings
    }

    /// The number of games.
    pub fn games(&self) -> u64 {
        self.games_per_pairing.saturating_mul(self.pairings.len() as u64)
    }

    /// The game with this index.
    pub fn fixture(&self, index: u64) -> Fixture {
        let per_round = 2 * self.pairings.len() as u64;
        let (round, place) = (index / per_round, (index % per_round) as usize);
        let single = round == self.games_per_pairing / 2;
        let pairing = if single { place } else { place / 2 };
        let [a, b] = self.pairings[pairing];
        let swapped = if single { (b - a) % 2 == 0 } else { place % 2 == 1 };
        Fixture { players: if swapped { [b, a] } else { [a, b] }, pairing, round }
    }
}
