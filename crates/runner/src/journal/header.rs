//! What tells a match, a player and a game from all others in a file.

use std::time::Duration;

use damier_core::Position;
use damier_players::PlayerSpec;
use damier_referee::{
    Fixture,
    clock::TimeControl,
    tournament::{Format, Settings},
};

use crate::{Adjudication, Match, Openings};

/// The digits of a player's fingerprint that are written down.
const VERSION_DIGITS: usize = 16;

/// A player, as a file knows it.
#[derive(Clone, Debug)]
pub(super) struct Entrant {
    /// Its name in this run, with any `#2` that tells it from a namesake.
    pub(super) shown: String,
    /// Its name without that.
    pub(super) name: String,
    /// The text that it was given as.
    pub(super) text: String,
    /// Changes with its options, its program and its weights.
    pub(super) fingerprint: String,
}

/// Stands for the player with a name, or for the second or third with it, wherever it is in the list.
pub(super) fn player_id(name: &str, earlier_namesakes: usize) -> String {
    format!("{:08x}", crc32fast::hash(format!("{name}\n{earlier_namesakes}").as_bytes()))
}

/// How a match decides who meets whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pairings {
    /// In advance: a round robin, or a gauntlet, whose games are a part of one.
    Fixed,
    /// Round by round.
    Swiss,
    /// By the rating so far.
    Adaptive,
}

/// All that the games of a match have in common.
#[derive(Debug)]
pub(super) struct Header {
    pub(super) entrants: Vec<Entrant>,
    /// For each entrant: its [`player_id`], a dash, and its version.
    pub(super) player_keys: Vec<String>,
    pub(super) start: Position,
    pub(super) openings: Openings,
    pub(super) settings: Settings,
    pub(super) pairings: Pairings,
    /// Names the rules by which games are ended early; empty if there are none.
    pub(super) adjudication: String,
    /// The `MatchKey` tag: the format's version, and all settings that decide a game but its
    /// players and the seed.
    pub(super) key: String,
    /// The `Continues` tag; empty unless the match began in format 1.
    pub(super) continues: String,
}

impl Header {
    pub(super) fn of(plan: &Match) -> Header {
        let Match { lineup, start, settings, .. } = plan;
        let entrant = |(player, shown): (&PlayerSpec, &String)| Entrant {
            shown: shown.clone(),
            name: player.name.clone(),
            text: player.text.clone(),
            fingerprint: player.fingerprint(start.variant(), &lineup.launch),
        };
        let entrants: Vec<_> = lineup.players.iter().zip(&lineup.names).map(entrant).collect();
        let pairings = match settings.format {
            _ if plan.pairing.is_some() => Pairings::Adaptive,
            Format::Swiss => Pairings::Swiss,
            Format::RoundRobin | Format::Gauntlet => Pairings::Fixed,
        };
        let Adjudication { by_scores, tables } = &lineup.adjudication;
        let adjudication = [by_scores.then_some("scores"), tables.as_ref().map(|_| "tables")];
        let adjudication = adjudication.into_iter().flatten().collect::<Vec<_>>().join("+");
        let player_key = |(index, entrant): (usize, &Entrant)| {
            let namesakes = entrants[..index].iter().filter(|e| e.name == entrant.name).count();
            let id = player_id(&entrant.name, namesakes);
            format!("{id}-{:.VERSION_DIGITS$}", entrant.fingerprint)
        };
        let player_keys = entrants.iter().enumerate().map(player_key).collect();
        let pairings_word = match pairings {
            Pairings::Fixed => "fixed",
            Pairings::Swiss => "swiss",
            Pairings::Adaptive => "adaptive",
        };
        let described = format!(
            "{} {start} {} {} {pairings_word} {adjudication}\n{}",
            start.variant(),
            time_control(settings.clock),
            settings.max_plies.unwrap_or(0),
            plan.openings.identity(),
        );
        let key = format!("2-{:08x}", crc32fast::hash(described.as_bytes()));
        Header {
            entrants,
            player_keys,
            start: *start,
            openings: plan.openings.clone(),
            settings: *settings,
            pairings,
            adjudication,
            key,
            continues: String::new(),
        }
    }

    fn pairs_per_round(&self) -> u64 {
        self.settings.games.div_ceil(2).max(1)
    }

    /// The `Pair` tag. A Swiss names the round and the pair in it, so that `--games` can change.
    pub(super) fn pair_tag(&self, pair: u64) -> String {
        match self.pairings {
            Pairings::Swiss => {
                let per_round = self.pairs_per_round();
                format!("{}.{}", pair / per_round + 1, pair % per_round + 1)
            }
            Pairings::Fixed | Pairings::Adaptive => (pair + 1).to_string(),
        }
    }

    /// The pair that a `Pair` tag names, if this run can have it.
    pub(super) fn pair_of(&self, tag: &str) -> Option<u64> {
        let from_zero = |text: &str| text.trim().parse::<u64>().ok()?.checked_sub(1);
        let Some((round, pair)) = tag.split_once('.') else { return from_zero(tag) };
        let pair = from_zero(pair).filter(|&pair| pair < self.pairs_per_round())?;
        from_zero(round)?.checked_mul(self.pairs_per_round())?.checked_add(pair)
    }

    /// The `PlayerKeys` tag: the first mover's key, and the other's.
    pub(super) fn player_keys_tag(&self, fixture: &Fixture) -> String {
        fixture.players.map(|player| self.player_keys[player].as_str()).join(" ")
    }

    /// Ties a game of the PDN file to its report in the journal.
    pub(super) fn game_key(&self, fixture: &Fixture) -> String {
        let pair = self.pair_tag(fixture.pair);
        format!("{} {} {pair} {}", self.key, self.settings.seed, self.player_keys_tag(fixture))
    }
}

/// The `TimeControl` tag, in seconds. A move time is a period of one move.
pub(super) fn time_control(clock: TimeControl) -> String {
    let seconds = |time: Duration| time.as_micros() as f64 / 1e6;
    match clock {
        TimeControl::Unlimited => "-".into(),
        TimeControl::MoveTime(time) => format!("1/{}", seconds(time)),
        TimeControl::Clock { base, increment, moves } => {
            let period = moves.map(|moves| format!("{moves}/")).unwrap_or_default();
            // A strict clock of one move says `+0`, which tells it from a move time.
            let added = match increment.is_zero() && period != "1/" {
                true => String::new(),
                false => format!("+{}", seconds(increment)),
            };
            format!("{period}{}{added}", seconds(base))
        }
    }
}
