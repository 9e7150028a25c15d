//! The games of a tournament, numbered in the order in which they are played.

use std::{collections::HashMap, ops::Range};

use crate::Fixture;

/// Meetings that are decided on together: a whole round robin, or one round of a Swiss.
///
/// Each meeting plays its first opening with both colours, then each its second, and so on. An odd
/// number of games ends in single ones.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    /// Who meets. The first-named begins the single game, if there is one.
    pub meetings: Vec<[usize; 2]>,
    /// The games of each meeting.
    pub games: u64,
    /// Those who sit out, and score as if they had won a meeting.
    pub byes: Vec<usize>,
}

/// The lower index, then the higher.
pub(super) fn ordered([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

#[derive(Clone, Debug)]
struct Numbered {
    stage: Stage,
    ids: Range<u64>,
    pairs: Range<u64>,
    places: HashMap<[usize; 2], u64>,
}

/// The stages so far.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    stages: Vec<Numbered>,
}

impl Schedule {
    pub(super) fn push(&mut self, stage: Stage) {
        let games = stage.games.saturating_mul(stage.meetings.len() as u64);
        self.stages.push(Numbered {
            ids: self.games()..self.games().saturating_add(games),
            pairs: self.pairs()..self.pairs() + stage.games.div_ceil(2),
            places: stage.meetings.iter().map(|&meeting| ordered(meeting)).zip(0..).collect(),
            stage,
        });
    }

    /// The stages.
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.stages.iter().map(|numbered| &numbered.stage)
    }

    /// The number of games.
    pub fn games(&self) -> u64 {
        self.stages.last().map_or(0, |last| last.ids.end)
    }

    /// The number of openings.
    pub fn pairs(&self) -> u64 {
        self.stages.last().map_or(0, |last| last.pairs.end)
    }

    /// The index of the stage that holds a game.
    pub fn stage_of(&self, id: u64) -> usize {
        self.stages.partition_point(|numbered| numbered.ids.end <= id)
    }

    /// The game with this id, which is below [`Schedule::games`].
    pub fn fixture(&self, id: u64) -> Fixture {
        let Numbered { stage, ids, pairs, .. } = &self.stages[self.stage_of(id)];
        let per_pair = 2 * stage.meetings.len() as u64;
        let pair = (id - ids.start) / per_pair;
        let place = ((id - ids.start) % per_pair) as usize;
        let players = if pair == stage.games / 2 {
            stage.meetings[place]
        } else {
            let [a, b] = ordered(stage.meetings[place / 2]);
            if place.is_multiple_of(2) { [a, b] } else { [b, a] }
        };
        Fixture { pair: pairs.start + pair, players }
    }

    /// The id of a game, if it is scheduled.
    pub fn id(&self, fixture: &Fixture) -> Option<u64> {
        let index = self.stages.partition_point(|numbered| numbered.pairs.end <= fixture.pair);
        let Numbered { stage, ids, pairs, places } = self.stages.get(index)?;
        let pair = fixture.pair - pairs.start;
        let meeting = places.get(&ordered(fixture.players))?;
        let is_swapped = fixture.players[0] > fixture.players[1];
        let place =
            if pair == stage.games / 2 { *meeting } else { 2 * meeting + u64::from(is_swapped) };
        let id = ids.start + 2 * stage.meetings.len() as u64 * pair + place;
        (self.fixture(id) == *fixture).then_some(id)
    }
}
