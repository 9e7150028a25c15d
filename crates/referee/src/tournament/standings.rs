//! The table: points, tie-breaks, places and ratings.

use super::{Format, Participation, Results};
use crate::{
    Effort,
    stats::{self, Rating, Tally},
};

/// One player's line in the table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Standing {
    /// The player's index.
    pub player: usize,
    /// From 1. Players who are level on points and on every tie-break share one.
    pub place: usize,
    /// 1 for a win and a half for a draw; a bye counts as a meeting won.
    pub points: f64,
    /// Games won.
    pub wins: u64,
    /// Games drawn.
    pub draws: u64,
    /// Games lost.
    pub losses: u64,
    /// Rounds without an opponent.
    pub byes: u64,
    /// The sum of the opponents' points, one term for each opponent. It breaks ties in a Swiss.
    pub buchholz: f64,
    /// The sum of the opponents' points, each times the points scored against that opponent.
    pub sonneborn_berger: f64,
    /// With two players, the lead over the other; with more, over the average.
    pub rating: Rating,
    /// The pairs of distinct games in which it scored 0, ½, 1, 1½ and 2 points.
    pub pentanomial: [u64; 5],
    /// Its moves, refused answers and time.
    pub effort: Effort,
    /// Whether it still takes part.
    pub participation: Participation,
}

impl Standing {
    /// The games that count.
    pub fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// What places are decided by, as [`Format::tie_breaks`] names it.
    fn merit(&self, format: Format) -> [f64; 4] {
        let buchholz = if format == Format::Swiss { self.buchholz } else { 0.0 };
        [self.points, buchholz, self.sonneborn_berger, self.wins as f64]
    }
}

fn ratings(players: usize, evidence: impl Fn([usize; 2]) -> Tally) -> Vec<Rating> {
    if players == 2 {
        let lead = stats::lead(&evidence([0, 1]));
        return vec![lead, Rating { elo: -lead.elo, ..lead }];
    }
    // Those who have not met are linked by the prior alone.
    let meetings = (0..players).flat_map(|b| (0..b).map(move |a| (a, b)));
    stats::ratings(players, &meetings.map(|(a, b)| (a, b, evidence([a, b]))).collect::<Vec<_>>())
}

/// Every player's line, from the first place down; those who share a place as they were given.
pub(super) fn of(results: &Results, format: Format) -> Vec<Standing> {
    let evidence = results.evidence();
    let ratings =
        ratings(results.players(), |meeting| evidence.get(&meeting).copied().unwrap_or_default());
    let points: Vec<_> = results.half_points().iter().map(|&halves| halves as f64 / 2.0).collect();
    let line = |player| Standing {
        player,
        points: points[player],
        rating: ratings[player],
        effort: results.efforts[player],
        participation: results.participation(player),
        ..Standing::default()
    };
    let mut table: Vec<_> = (0..results.players()).map(line).collect();
    for game in results.games() {
        let Some(half_points) = game.result.half_points() else { continue };
        for (side, player) in game.fixture.players.into_iter().enumerate() {
            let Standing { wins, draws, losses, sonneborn_berger, .. } = &mut table[player];
            *[losses, draws, wins][usize::from(half_points[side])] += 1;
            let opponent = game.fixture.players[1 - side];
            *sonneborn_berger += f64::from(half_points[side]) / 2.0 * points[opponent];
        }
    }
    for (&[a, b], tally) in &evidence {
        table[a].buchholz += points[b];
        table[b].buchholz += points[a];
        for (half_points, count) in tally.pairs.into_iter().enumerate() {
            table[a].pentanomial[half_points] += count;
            table[b].pentanomial[4 - half_points] += count;
        }
    }
    results.schedule().stages().flat_map(|stage| &stage.byes).for_each(|&at| table[at].byes += 1);
    table.sort_by(|a, b| {
        b.merit(format).partial_cmp(&a.merit(format)).unwrap_or(std::cmp::Ordering::Equal)
    });
    for index in 0..table.len() {
        let above = index.checked_sub(1).map(|above| table[above]);
        let level = above.filter(|above| above.merit(format) == table[index].merit(format));
        table[index].place = level.map_or(index + 1, |above| above.place);
    }
    table
}
