//! Finds the games that earlier runs of a match have left in its PDN file, which people may have
//! edited, and decides what becomes of each.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    io::{self, Read},
};

use damier_core::Color;
use damier_pdn::{Options, Reader, Record};
use damier_referee::Fixture;

use super::{
    Header, format1,
    game_text::{self, number, tag},
    lines::Span,
};

/// What becomes of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// It is not played again.
    Counts,
    /// It lacks its result or its last moves.
    Incomplete,
    /// One of its players has changed since.
    Outdated,
    /// A later game stands in for it, or it is none of this run's.
    Ignored,
}

/// A game of the match.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    /// Its place among all games of the file.
    pub(super) number: u64,
    pub(super) span: Span,
    /// Its `Round` tag.
    pub(super) round: u64,
    pub(super) status: Status,
    pair: Option<u64>,
    /// The first mover and the other, as indices of [`Saved::players`].
    players: [u32; 2],
}

/// One version of a player who has games in the file.
#[derive(Debug)]
struct Player {
    id: String,
    name: String,
    /// Its index in this run, unless it is left out.
    index: Option<usize>,
    /// Whether it played in another version than this run has. Format 1 does not tell.
    is_current: Option<bool>,
}

/// What a file holds of one match.
#[derive(Debug, Default)]
pub(super) struct Saved {
    /// The match's seed, if any of its games is there.
    pub(super) seed: Option<u64>,
    /// In the order of the file.
    pub(super) games: Vec<Found>,
    /// The players whose games are outdated.
    pub(super) changed: BTreeSet<usize>,
    /// The matches of format 1 that have this one's settings, by their keys.
    pub(super) continued: BTreeMap<String, format1::RoundRobin>,
    /// Whether there are games of another match.
    pub(super) has_others: bool,
    /// The number of players in the latest run.
    pub(super) entrants: usize,
    players: Vec<Player>,
}

/// Games with one key and seed.
#[derive(Default)]
struct Group {
    games: Vec<Found>,
    /// The number of players when the last of them was played, and that game's number.
    entrants: usize,
    last: u64,
    /// For format 1: the first mover and the other in the early rounds.
    names: BTreeMap<u64, [String; 2]>,
}

impl Group {
    fn absorb(&mut self, mut other: Group) {
        if other.last > self.last {
            self.last = other.last;
            self.entrants = other.entrants;
        }
        self.games.append(&mut other.games);
        self.games.sort_unstable_by_key(|game| game.number);
    }
}

/// The games of a file, as this match's variant reads them.
pub(super) fn records<R: Read>(file: R, header: &Header) -> Reader<R> {
    Reader::new(file, Options { variant: Some(header.start.variant()), ..Options::default() })
}

/// The names of the first mover and the other.
fn names(record: &Record) -> [&str; 2] {
    let first = record.start.map_or(Color::White, |start| start.turn());
    [first, !first].map(|color| record.tag(damier_pdn::tags::player(color)).unwrap_or_default())
}

struct Scanner<'a> {
    header: &'a Header,
    wanted_seed: Option<u64>,
    saved: Saved,
    /// The indices of `saved.players`, by their keys.
    known: HashMap<String, u32>,
    by_seed: BTreeMap<u64, Group>,
    /// Games of format 1, by key and seed.
    old: BTreeMap<(String, u64), Group>,
    /// The `Continues` tags of the games of format 2.
    continues: BTreeSet<String>,
}

impl Scanner<'_> {
    fn player(&mut self, key: &str, name: &str) -> u32 {
        if let Some(&known) = self.known.get(key) {
            return known;
        }
        let id = key.split('-').next().unwrap_or_default();
        let keys = &self.header.player_keys;
        let index = keys.iter().position(|own| own.split('-').next() == Some(id));
        let is_current = index.filter(|_| key != id).map(|index| keys[index] == key);
        self.saved.players.push(Player { id: id.into(), name: name.into(), index, is_current });
        *self.known.entry(key.into()).or_insert(self.saved.players.len() as u32 - 1)
    }

    /// Enters a game, or gives `None` if it is of another match.
    fn add(&mut self, record: &Record, key: &str, span: Span) -> Option<()> {
        let seed =
            number(record, "Seed").filter(|&own| self.wanted_seed.is_none_or(|s| s == own))?;
        let round = number(record, "Round").unwrap_or(0);
        let status = game_text::ending(record).map_or(Status::Incomplete, |_| Status::Counts);
        let mut game =
            Found { number: record.number, span, round, status, pair: None, players: [0; 2] };
        let group = if key == self.header.key {
            let (first, second) = tag(record, "PlayerKeys")?.split_once(' ')?;
            let names = names(record);
            game.pair = self.header.pair_of(tag(record, "Pair")?);
            game.players = [self.player(first, names[0]), self.player(second.trim(), names[1])];
            self.continues.extend(tag(record, "Continues").map(String::from));
            let group = self.by_seed.entry(seed).or_default();
            group.entrants = number(record, "Entrants").unwrap_or(0) as usize;
            group
        } else if key.starts_with("1-") && round > 0 {
            let group = self.old.entry((key.into(), seed)).or_default();
            if round <= format1::LAST_FIRST_APPEARANCE {
                group.names.insert(round, names(record).map(String::from));
            }
            group
        } else {
            return None;
        };
        group.last = game.number;
        group.games.push(game);
        Some(())
    }

    /// Gives the games of format 1 their players and pairs.
    fn convert_old(&mut self) {
        for ((key, seed), mut group) in std::mem::take(&mut self.old) {
            let recall = |tag: &String| format1::recall(self.header, tag, &key, &group.names);
            let recalled = self.continues.iter().find_map(recall);
            let Some(old) = recalled.or_else(|| format1::identify(self.header, &key, &group.names))
            else {
                self.saved.has_others = true;
                continue;
            };
            let seats: Vec<_> = old.seats.iter().map(|s| self.player(&s.id, &s.name)).collect();
            group.games.retain_mut(|game| {
                let Some(Fixture { pair, players }) = old.fixture(game.round) else { return false };
                game.pair = Some(pair);
                game.players = players.map(|seat| seats[seat]);
                true
            });
            group.entrants = seats.len();
            self.by_seed.entry(seed).or_default().absorb(group);
            self.saved.continued.insert(key, old);
        }
    }

    /// Takes the last match with just this run's players, or else the last with two of them.
    fn choose(mut self) -> Saved {
        let saved = &self.saved;
        let rank = |(&seed, group): (&u64, &Group)| {
            let last = group.games.iter().rfind(|game| saved.indices(game).is_some())?.number;
            let is_exact = group.entrants == self.header.entrants.len()
                && group.games.iter().all(|game| saved.indices(game).is_some());
            Some((is_exact, last, seed))
        };
        self.saved.seed = self.by_seed.iter().filter_map(rank).max().map(|(_, _, seed)| seed);
        let group = self.saved.seed.and_then(|seed| self.by_seed.remove(&seed)).unwrap_or_default();
        self.saved.has_others |= !self.by_seed.is_empty();
        Saved { games: group.games, entrants: group.entrants, ..self.saved }
    }
}

impl Saved {
    fn players_of(&self, game: &Found) -> [&Player; 2] {
        game.players.map(|at| &self.players[at as usize])
    }

    fn indices(&self, game: &Found) -> Option<[usize; 2]> {
        let [first, second] = self.players_of(game);
        Some([first.index?, second.index?]).filter(|[first, second]| first != second)
    }

    /// What a game is in this run, if it can be part of it.
    pub(super) fn fixture(&self, game: &Found) -> Option<Fixture> {
        Some(Fixture { pair: game.pair?, players: self.indices(game)? })
    }

    fn all_players(&self) -> impl Iterator<Item = &Player> {
        self.games.iter().flat_map(|game| self.players_of(game))
    }

    /// The names of those who have games, but no part in this run.
    pub(super) fn left_out(&self) -> Vec<String> {
        let absent = self.all_players().filter(|player| player.index.is_none());
        let by_id: BTreeMap<_, _> = absent.map(|player| (&player.id, &player.name)).collect();
        by_id.into_values().cloned().collect()
    }

    /// Those of so many players who have no game.
    pub(super) fn newcomers(&self, players: usize) -> Vec<usize> {
        let seen: BTreeSet<_> = self.all_players().filter_map(|player| player.index).collect();
        (0..players).filter(|player| !seen.contains(player)).collect()
    }

    /// Leaves the games of the last time that the match was played from its start. A game that comes
    /// again begins such a run only if round 1 follows; otherwise it is a copy, and the later counts.
    fn keep_last_run(&mut self) {
        let mut latest = HashMap::new();
        let mut run_start = 0;
        let mut last_repeat = 0;
        for (at, game) in self.games.iter().enumerate() {
            let Some(fixture) = self.fixture(game).filter(|_| game.status == Status::Counts) else {
                continue;
            };
            let Some(earlier) = latest.insert(fixture, at) else { continue };
            if earlier >= last_repeat {
                last_repeat = at;
            }
            if game.round == 1 && earlier >= run_start {
                run_start = last_repeat;
            }
        }
        for at in 0..self.games.len() {
            let stands = self.fixture(&self.games[at]).is_some_and(|fixture| {
                let finished = latest.get(&fixture).copied().filter(|&own| own >= run_start);
                match self.games[at].status {
                    Status::Counts => finished == Some(at),
                    _ => finished.is_none(),
                }
            });
            if !stands {
                self.games[at].status = Status::Ignored;
            }
        }
    }

    /// Marks all games of a changed player but those of its present version. Games of format 1
    /// were taken for the version that followed them, so they go with it.
    fn mark_outdated(&mut self) {
        let standing = self.games.iter().filter(|game| game.status != Status::Ignored);
        let players = standing.flat_map(|game| self.players_of(game));
        self.changed =
            players.filter(|p| p.is_current == Some(false)).filter_map(|p| p.index).collect();
        let is_outdated = |&at: &u32| {
            let Player { index, is_current, .. } = self.players[at as usize];
            is_current != Some(true) && index.is_some_and(|index| self.changed.contains(&index))
        };
        for game in self.games.iter_mut().filter(|game| game.players.iter().any(is_outdated)) {
            game.status = Status::Outdated;
        }
    }
}

/// Reads the match with the header's settings and with this seed, if one is given.
pub(super) fn scan(file: impl Read, header: &Header, seed: Option<u64>) -> io::Result<Saved> {
    let mut scanner = Scanner {
        header,
        wanted_seed: seed,
        saved: Saved::default(),
        known: HashMap::new(),
        by_seed: BTreeMap::new(),
        old: BTreeMap::new(),
        continues: BTreeSet::new(),
    };
    let mut records = records(file, header).peekable();
    let mut previous = 0;
    while let Some(record) = records.next().transpose()? {
        let next = records.peek().and_then(|next| next.as_ref().ok()).map_or(u64::MAX, |n| n.line);
        let span = Span { previous, first: record.line, last: record.last_line, next };
        previous = record.last_line;
        if let Some(key) = tag(&record, "MatchKey") {
            let is_other = scanner.add(&record, key, span).is_none();
            scanner.saved.has_others |= is_other;
        }
    }
    scanner.convert_old();
    let mut saved = scanner.choose();
    saved.keep_last_run();
    saved.mark_outdated();
    Ok(saved)
}
