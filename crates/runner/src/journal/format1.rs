//! Saved matches of format 1: round robins whose games are known by their `Round` alone.
//!
//! Their key is a checksum over the list of players and the settings. The list is not written down,
//! so those that the file and the command line suggest are tried against the key.

use std::collections::BTreeMap;

use crc32fast::Hasher;
use damier_referee::{Fixture, clock::TimeControl};

use super::{Header, Pairings, header::player_id};

const MAX_PLAYERS: usize = 500;
/// Every player has appeared by this round.
pub(super) const LAST_FIRST_APPEARANCE: u64 = 2 * MAX_PLAYERS as u64;
/// With up to this many players who are named but have no game, every choice of them is tried.
const MAX_FREE_CHOICE: usize = 6;
/// Odd numbers of games up to this one are tried, besides the number asked for.
const MAX_ODD_GAMES: u64 = 99;

/// A player of such a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Seat {
    pub(super) id: String,
    pub(super) name: String,
    text: String,
}

/// The players and the schedule of such a match.
#[derive(Debug)]
pub(super) struct RoundRobin {
    pub(super) seats: Vec<Seat>,
    meetings: Vec<[usize; 2]>,
    /// The pair in which each meeting had a single game, if there was one.
    single_pair: Option<u64>,
}

impl RoundRobin {
    fn new(seats: Vec<Seat>, odd_games: u64) -> RoundRobin {
        let players = seats.len();
        let by_distance =
            (1..players).flat_map(|gap| (0..players - gap).map(move |a| [a, a + gap]));
        let single_pair = (odd_games > 0).then_some(odd_games / 2);
        RoundRobin { seats, meetings: by_distance.collect(), single_pair }
    }

    /// The game with a `Round` tag; its players are indices of `seats`.
    pub(super) fn fixture(&self, round: u64) -> Option<Fixture> {
        let per_pair = 2 * self.meetings.len() as u64;
        let pair = round.checked_sub(1)? / per_pair;
        let place = ((round - 1) % per_pair) as usize;
        let is_single = self.single_pair == Some(pair);
        let &[a, b] = self.meetings.get(if is_single { place } else { place / 2 })?;
        let is_swapped = if is_single { (b - a).is_multiple_of(2) } else { place % 2 == 1 };
        Some(Fixture { pair, players: if is_swapped { [b, a] } else { [a, b] } })
    }
}

/// The `Continues` tag: each key, its odd number of games or 0, and its players' ids. Once a player's
/// text has changed, nothing else tells what the key stood for.
pub(super) fn continues_tag(matches: &BTreeMap<String, RoundRobin>) -> String {
    let describe = |(key, old): (&String, &RoundRobin)| {
        let ids: Vec<_> = old.seats.iter().map(|seat| seat.id.as_str()).collect();
        format!("{key} {} {}", old.single_pair.map_or(0, |pair| 2 * pair + 1), ids.join(" "))
    };
    matches.iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// The match with this key, if a `Continues` tag has it. `names` are as for [`identify`].
pub(super) fn recall(
    header: &Header,
    tag: &str,
    key: &str,
    names: &BTreeMap<u64, [String; 2]>,
) -> Option<RoundRobin> {
    let mut words = tag
        .split(',')
        .map(str::split_whitespace)
        .find_map(|mut words| (words.next()? == key).then_some(words))?;
    let odd_games = words.next()?.parse().ok()?;
    let named = named(header);
    let seen: Vec<_> = names.values().flatten().map(|shown| seat_of(shown, &named)).collect();
    let seat = |id: &str| {
        let known = seen.iter().chain(&named).find(|seat| seat.id == id).cloned();
        known.unwrap_or(Seat { id: id.into(), name: id.into(), text: id.into() })
    };
    let seats: Vec<_> = words.take(MAX_PLAYERS).map(seat).collect();
    (seats.len() >= 2).then(|| RoundRobin::new(seats, odd_games))
}

/// The players of this run.
fn named(header: &Header) -> Vec<Seat> {
    let seat = |(entrant, key): (&super::Entrant, &String)| Seat {
        id: key.split('-').next().unwrap_or_default().into(),
        name: entrant.name.clone(),
        text: entrant.text.clone(),
    };
    header.entrants.iter().zip(&header.player_keys).map(seat).collect()
}

/// For each odd number of games that is tried, and 0 for an even one: the checksum of what follows
/// the players in the key.
fn settings_sums(header: &Header) -> Vec<(u64, Hasher)> {
    let time = match header.settings.clock {
        TimeControl::Unlimited => String::new(),
        TimeControl::MoveTime(time) => time.as_micros().to_string(),
        TimeControl::Clock { base, increment, moves: None } => {
            format!("{}+{}", base.as_micros(), increment.as_micros())
        }
        TimeControl::Clock { .. } => return Vec::new(),
    };
    let start = header.start;
    let max_plies = header.settings.max_plies.unwrap_or(0);
    let openings = checksum(&header.openings.identity());
    let with_games = |odd_games: u64| {
        let mut sum =
            checksum(&format!("\n{} {start} {time} {max_plies} {odd_games}\n", start.variant()));
        sum.combine(&openings);
        (odd_games, sum)
    };
    let asked = Some(header.settings.games).filter(|games| games % 2 == 1);
    [0].into_iter().chain(asked).chain((1..=MAX_ODD_GAMES).step_by(2)).map(with_games).collect()
}

fn checksum(text: &str) -> Hasher {
    let mut sum = Hasher::new();
    sum.update(text.as_bytes());
    sum
}

/// The player behind a name in the file. One that is left out was given as its name, or is lost.
fn seat_of(shown: &str, named: &[Seat]) -> Seat {
    let numbered = shown
        .rsplit_once(" #")
        .and_then(|(name, number)| Some((name, number.parse::<usize>().ok()?.checked_sub(1)?)));
    let is_whole_name = named.iter().any(|seat| seat.name == shown);
    let (name, namesakes) = numbered.filter(|_| !is_whole_name).unwrap_or((shown, 0));
    let id = player_id(name, namesakes);
    let known = named.iter().find(|seat| seat.id == id).cloned();
    known.unwrap_or(Seat { id, name: name.into(), text: name.into() })
}

/// Choices of so many players: all, if they are few; else the first ones, and all but one.
fn choices(players: usize) -> Vec<Vec<usize>> {
    let those = |is_in: &dyn Fn(usize) -> bool| (0..players).filter(|&at| is_in(at)).collect();
    if players <= MAX_FREE_CHOICE {
        return (0..1 << players).map(|set| those(&|at| set >> at & 1 == 1)).collect();
    }
    let first = (0..=players).map(|count| those(&|at| at < count));
    first.chain((0..players).map(|late| those(&|at| at != late))).collect()
}

/// The match that has this key, if it has the header's settings. `names` holds the first mover and
/// the other of its early rounds.
pub(super) fn identify(
    header: &Header,
    key: &str,
    names: &BTreeMap<u64, [String; 2]>,
) -> Option<RoundRobin> {
    let wanted = u32::from_str_radix(key.strip_prefix("1-")?, 16).ok()?;
    if header.pairings != Pairings::Fixed || !header.adjudication.is_empty() {
        return None;
    }
    let named = named(header);
    // The schedule brings the players in by their order in the list.
    let mut seen = Vec::new();
    for seat in names.values().flatten().map(|shown| seat_of(shown, &named)) {
        if !seen.contains(&seat) {
            seen.push(seat);
        }
    }
    let unseen: Vec<_> = named.iter().filter(|seat| !seen.contains(seat)).collect();
    let lists = choices(unseen.len()).into_iter().flat_map(|choice| {
        let chosen: Vec<_> = choice.into_iter().map(|at| unseen[at]).collect();
        let is_in = |seat: &&Seat| seen.contains(seat) || chosen.contains(seat);
        let as_named: Vec<_> = named.iter().filter(is_in).collect();
        [as_named, seen.iter().chain(chosen).collect()]
    });
    let sums = settings_sums(header);
    let fitting = |seats: Vec<&Seat>| {
        let texts: Vec<_> = seats.iter().map(|seat| seat.text.as_str()).collect();
        let players = checksum(&texts.join("\n"));
        let &(odd_games, _) = sums.iter().find(|(_, settings)| {
            let mut sum = players.clone();
            sum.combine(settings);
            sum.finalize() == wanted
        })?;
        Some(RoundRobin::new(seats.into_iter().cloned().collect(), odd_games))
    };
    let lists = [named.iter().collect()].into_iter().chain(lists);
    lists.filter(|seats: &Vec<_>| seats.len() >= 2).find_map(fitting)
}
