//! Splits players into twos, of whom none have met.

/// Two players who meet.
pub(super) type Meeting = [usize; 2];

/// Who has met whom.
#[derive(Clone)]
pub(super) struct Met {
    size: usize,
    cells: Vec<bool>,
}

impl Met {
    pub(super) fn new(size: usize) -> Met {
        Met { size, cells: vec![false; size * size] }
    }

    pub(super) fn contains(&self, [a, b]: Meeting) -> bool {
        self.cells[a * self.size + b]
    }

    pub(super) fn add(&mut self, meetings: &[Meeting]) {
        for &[a, b] in meetings {
            self.cells[a * self.size + b] = true;
            self.cells[b * self.size + a] = true;
        }
    }
}

/// The meetings of one round, and those for whom none was found.
pub(super) struct Matching {
    pub(super) meetings: Vec<Meeting>,
    pub(super) left_over: Vec<usize>,
}

/// Gives each player in turn the cheapest opponent that is left, and places the rest by splitting a
/// meeting. That leaves nobody over if each may still meet half of the players (Dirac, 1952).
pub(super) fn greedy(players: &[usize], met: &Met, cost: impl Fn(Meeting) -> u64) -> Matching {
    let mut waiting = players.to_vec();
    let mut meetings = Vec::new();
    let mut stranded = Vec::new();
    while !waiting.is_empty() {
        let own = waiting.remove(0);
        let allowed = (0..waiting.len()).filter(|&at| !met.contains([own, waiting[at]]));
        match allowed.min_by_key(|&at| cost([own, waiting[at]])) {
            Some(at) => meetings.push([own, waiting.remove(at)]),
            None => stranded.push(own),
        }
    }
    let mut left_over = Vec::new();
    for two in stranded.chunks(2) {
        let split = |(at, &[x, y]): (usize, &Meeting)| {
            let &[a, b] = two else { return None };
            let ways = [[[a, x], [b, y]], [[a, y], [b, x]]];
            Some((at, ways.into_iter().find(|way| way.iter().all(|&new| !met.contains(new)))?))
        };
        match meetings.iter().enumerate().rev().find_map(split) {
            Some((at, way)) => _ = meetings.splice(at..=at, way),
            None => left_over.extend(two),
        }
    }
    Matching { meetings, left_over }
}

/// Swaps opponents between two meetings for as long as that lowers the cost.
pub(super) fn improve(meetings: &mut [Meeting], met: &Met, cost: impl Fn(Meeting) -> u64) {
    let total = |two: &[Meeting; 2]| cost(two[0]) + cost(two[1]);
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for (i, j) in (0..meetings.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let present @ [[a, b], [x, y]] = [meetings[i], meetings[j]];
            let ways = [[[a, x], [b, y]], [[a, y], [b, x]]].into_iter();
            let allowed = ways.filter(|way| way.iter().all(|&new| !met.contains(new)));
            if let Some(way) = allowed.min_by_key(total).filter(|way| total(way) < total(&present))
            {
                [meetings[i], meetings[j]] = way;
                improved = true;
            }
        }
    }
}

/// The rounds of a round robin of an even number of players, by the circle method.
pub(super) fn round_robin(players: &[usize]) -> Vec<Vec<Meeting>> {
    let turning = players.len() - 1;
    let round = |turn: usize| {
        let across = (1..players.len() / 2)
            .map(|step| [turn + step, turn + turning - step].map(|at| players[at % turning]));
        across.chain([[players[turn], players[turning]]]).collect()
    };
    (0..turning).map(round).collect()
}
