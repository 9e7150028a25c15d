//! Which game is played next.

use std::collections::{HashMap, HashSet};

use damier_core::Variant;
use damier_players::PlayerSpec;
use damier_referee::stats::Glicko;
use damier_runner::scale::{Rung, Scale};
use damier_wire::http::Player;
use rusqlite::Connection;

use crate::{
    config::{LADDER_LEVEL_GAMES, LADDER_PAIR_GAMES},
    error::{ApiError, Result},
    store::{
        ladder::{self, Slot, Upload},
        ratings,
    },
};

/// What the database does not know.
#[derive(Default)]
pub(super) struct Schedule {
    /// The programs of the entries that are built, by the number of their upload.
    programs: HashMap<i64, PlayerSpec>,
    running: HashSet<Slot>,
}

/// An entry or a level.
pub(super) struct Contestant {
    pub(super) player: Player,
    pub(super) spec: PlayerSpec,
    /// An entry's.
    pub(super) upload_id: Option<String>,
}

/// A game to play: the slot's own entry, then its opponent.
pub(super) struct Pairing {
    pub(super) slot: Slot,
    pub(super) contestants: [Contestant; 2],
}

impl Schedule {
    /// Adds a program that was built, and drops those that were replaced.
    pub(super) fn update(&mut self, built: Option<(i64, PlayerSpec)>, current: &[Upload]) {
        self.programs.extend(built);
        self.programs.retain(|&number, _| current.iter().any(|entry| entry.number == number));
    }

    /// The next game, which counts as running until it is [released](Schedule::release).
    pub(super) fn take(&mut self, db: &Connection, variant: Variant) -> Result<Option<Pairing>> {
        let mut entries = ladder::current(db, variant)?;
        entries.retain(|entry| !entry.is_resting && self.programs.contains_key(&entry.number));
        let running = self.running.iter().flat_map(|&slot| [Some(slot), slot.reversed()]);
        let mut begun: HashSet<Slot> = running.flatten().collect();
        for entry in &entries {
            begun.extend(ladder::played(db, entry)?);
        }
        let by_number: HashMap<_, _> = entries.iter().map(|entry| (entry.number, entry)).collect();
        let Some(slot) = next(by_number.keys().copied().collect(), &begun) else { return Ok(None) };
        let contestant = |number| Contestant {
            player: by_number[&number].owner.clone(),
            spec: self.programs[&number].clone(),
            upload_id: Some(by_number[&number].id.clone()),
        };
        let own = contestant(slot.upload);
        let opponent = match slot.opponent {
            Some(number) => contestant(number),
            None => nearest_level(db, variant, &own.player)?,
        };
        self.running.insert(slot);
        Ok(Some(Pairing { slot, contestants: [own, opponent] }))
    }

    pub(super) fn release(&mut self, slot: Slot) {
        self.running.remove(&slot);
    }
}

/// The entry with the fewest games goes first, and meets the levels before the other entries.
fn next(mut entries: Vec<i64>, begun: &HashSet<Slot>) -> Option<Slot> {
    let mut games = HashMap::<i64, u32>::new();
    begun.iter().for_each(|slot| *games.entry(slot.upload).or_default() += 1);
    entries.sort_by_key(|&entry| (games.get(&entry).copied().unwrap_or(0), entry));
    let slots =
        |upload, opponent, count| (0..count).map(move |game| Slot { upload, opponent, game });
    entries.iter().find_map(|&entry| {
        let others = entries.iter().filter(|&&other| other != entry);
        let pairs = others.flat_map(|&other| slots(entry, Some(other), LADDER_PAIR_GAMES));
        slots(entry, None, LADDER_LEVEL_GAMES).chain(pairs).find(|slot| !begun.contains(slot))
    })
}

/// It plays without a clock, so that its strength is that of the scale under any load.
fn nearest_level(db: &Connection, variant: Variant, player: &Player) -> Result<Contestant> {
    let rating = ratings::of(db, variant, &player.id)?;
    let elo = rating.map_or(Glicko::default().elo, |rating| rating.rating);
    let (number, Rung { player: level, .. }) = Scale::of(variant).nearest_level(elo);
    let options = if number == 0 { "" } else { ",timed=no" };
    Ok(Contestant {
        player: Player::new(level.clone(), level.clone()),
        spec: format!("{level}{options}").parse().map_err(|_| ApiError::internal())?,
        upload_id: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn play_all(entries: &[i64], begun: &mut HashSet<Slot>) -> Vec<Slot> {
        let play = || {
            let slot = next(entries.into(), begun)?;
            begun.extend([Some(slot), slot.reversed()].into_iter().flatten());
            Some(slot)
        };
        std::iter::from_fn(play).collect()
    }

    #[test]
    fn entries_take_turns_and_a_late_one_plays_only_its_own_games() {
        let mut begun = HashSet::new();
        let games = play_all(&[1, 2, 3], &mut begun);
        assert_eq!(games.len(), 3 * 40 + 3 * 2);
        assert!(games[..120].iter().zip(0..).all(|(slot, n)| slot.upload == 1 + n % 3));
        assert!(games[..120].iter().all(|slot| slot.opponent.is_none()));

        let late = play_all(&[1, 2, 4], &mut begun);
        assert_eq!(late.len(), 40 + 2 * 2);
        assert!(late.iter().all(|slot| slot.upload == 4 || slot.opponent == Some(4)));
    }
}
