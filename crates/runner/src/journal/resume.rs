//! Hands the games of earlier runs to a tournament.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    io::{self, Read, Seek},
    path::PathBuf,
};

use damier_core::Game;
use damier_pdn::Record;
use damier_referee::{
    GameReport,
    tournament::{Format, Tournament},
};

use super::{
    Journal, Pairings, format1, game_text,
    pdn_file::Entry,
    reports::Reports,
    scan::{self, Saved, Status},
    torn::{self, Torn},
};
use crate::Openings;

/// Something to tell of a file that is resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    /// This many bytes at its end were a game that was cut off as it was written.
    Dropped(u64),
    /// The game with this `Round` lacks its result or its last moves, and is played again.
    Incomplete(u64),
    /// These players have games there, but no part in this run.
    LeftOut(Vec<String>),
    /// These players have no game there, and the match has grown.
    LateEntrants(Vec<String>),
    /// Some players are not what they were.
    Changed {
        /// Their names.
        players: Vec<String>,
        /// The number of their games, which are played again.
        games: usize,
        /// The file that has the old ones.
        moved_to: PathBuf,
    },
    /// It has no finished game of the match.
    NoGames,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Note::Dropped(bytes) => {
                write!(
                    f,
                    "dropped the last {bytes} bytes, a game that was cut off as it was written"
                )
            }
            Note::Incomplete(round) => write!(
                f,
                "game {round} lacks its result or its last moves; it stays, but does not count"
            ),
            Note::LeftOut(players) => {
                write!(f, "left out: {}; those games stay, but do not count", players.join(", "))
            }
            Note::LateEntrants(players) => write!(f, "joining late: {}", players.join(", ")),
            Note::Changed { players, games, moved_to } => write!(
                f,
                "{} changed (options, program, weights or engine), so {games} {} played again; \
                 the old text is moved to {}",
                players.join(", ") + if players.len() == 1 { " has" } else { " have" },
                if *games == 1 { "game is" } else { "games are" },
                moved_to.display(),
            ),
            Note::NoGames => {
                f.write_str("no finished game of this match is there, so it starts from the first")
            }
        }
    }
}

/// What a file holds of a match, before anything is done about it.
#[derive(Debug)]
pub(crate) struct Earlier {
    /// The seed that the match goes on with.
    pub(crate) seed: u64,
    saved: Saved,
    torn: Option<Torn>,
}

const OTHER_MATCH: &str = "its games were played with other players, settings or seed";
const ADVICE: &str = "repeat the first command, or leave out --resume to add a new match";

impl Journal {
    /// Reads the games of this match: those with `seed`, if that is given.
    pub(crate) fn find_earlier(
        &mut self,
        seed: Option<u64>,
        takes_any_change: bool,
    ) -> io::Result<Earlier> {
        if !self.pdn.is_plain() {
            return Err(io::Error::other("only a plain file can be resumed"));
        }
        let mut file = self.pdn.reader()?;
        // A match that was stopped in its first games has left its seed only with their turns.
        let under_way = self.turns.as_ref().and_then(|turns| turns.latest(&self.header, seed));
        let last_game = file.metadata()?.modified()?;
        let seed = seed.or(under_way.filter(|&(at, _)| at > last_game).map(|(_, seed)| seed));
        let torn = torn::find(&mut file, &self.header)?;
        file.rewind()?;
        let whole = file.take(torn.as_ref().map_or(u64::MAX, |torn| torn.start));
        let mut saved = scan::scan(whole, &self.header, seed)?;
        let seed = seed.or(saved.seed).or(under_way.map(|(_, seed)| seed));
        let is_ours = |key: &String| {
            *key == self.header.key
                || saved.continued.contains_key(key)
                || format1::identify(&self.header, key, &BTreeMap::new()).is_some()
        };
        let has_our_key = torn.as_ref().and_then(|torn| torn.key.as_ref()).map(is_ours);
        saved.has_others |= has_our_key == Some(false);
        let torn = torn.filter(|torn| {
            has_our_key.unwrap_or(torn.start == 0 || saved.seed.is_some())
                && torn.seed.zip(seed).is_none_or(|(own, wanted)| own == wanted)
        });
        let has_begun = saved.seed.is_some() || torn.is_some() || under_way.is_some();
        if !has_begun && saved.has_others && !takes_any_change {
            return Err(io::Error::other(format!("{OTHER_MATCH}; {ADVICE}")));
        } else if !takes_any_change {
            self.refuse_an_exchange(&saved)?;
        }
        self.header.continues = format1::continues_tag(&saved.continued);
        let seed = seed.or(torn.as_ref().and_then(|torn| torn.seed));
        self.header.settings.seed = seed.unwrap_or(self.header.settings.seed);
        Ok(Earlier { seed: self.header.settings.seed, saved, torn })
    }

    fn names(&self, players: impl IntoIterator<Item = usize>) -> Vec<String> {
        players.into_iter().map(|at| self.header.entrants[at].shown.clone()).collect()
    }

    /// One player in the place of another is more likely a slip than meant.
    fn refuse_an_exchange(&self, saved: &Saved) -> io::Result<()> {
        let players = self.header.entrants.len();
        let left_out = saved.left_out();
        let newcomers = self.names(saved.newcomers(players));
        let is_chosen = self.header.pairings != Pairings::Adaptive;
        if is_chosen && saved.entrants == players && !left_out.is_empty() && !newcomers.is_empty() {
            return Err(io::Error::other(format!(
                "its games were played with other players ({} in place of {}); {ADVICE}",
                left_out.join(", "),
                newcomers.join(", "),
            )));
        }
        Ok(())
    }

    /// Drops a game that was cut off, moves outdated games away, and gives the others to the
    /// tournament, which it starts, and to `restored`. A report's id is right only once the
    /// tournament has scheduled its game.
    pub(crate) fn resume(
        &mut self,
        Earlier { saved, torn, .. }: Earlier,
        tournament: &mut Tournament,
        restored: impl FnMut(GameReport),
    ) -> io::Result<Vec<Note>> {
        let with = |status| saved.games.iter().filter(move |game| game.status == status);
        if let Some(game) = with(Status::Outdated).find(|game| game.span.shares_a_line()) {
            return Err(io::Error::other(format!(
                "the game at line {} must be moved, as its player has changed, but it shares a \
                 line with another game: put each on lines of its own",
                game.span.first
            )));
        }
        let mut notes = Vec::new();
        if let Some(torn) = torn {
            notes.push(Note::Dropped(self.pdn.truncate(torn.start)?));
        }
        let incomplete: BTreeSet<_> = with(Status::Incomplete).map(|game| game.round).collect();
        notes.extend(incomplete.into_iter().map(Note::Incomplete));
        notes.extend(self.roster_notes(&saved));
        self.restore(&saved, tournament, restored)?;

        // Rounds of another schedule give no order among this one's.
        let schedule = tournament.results().schedule();
        let is_same_schedule = with(Status::Counts).all(|game| {
            let id = saved.fixture(game).and_then(|fixture| schedule.id(&fixture));
            id.is_none_or(|id| id + 1 == game.round)
        });
        let mut locator = self.pdn.locator()?;
        let mut outdated = Vec::new();
        for game in saved.games.iter().filter(|game| !game.span.shares_a_line()) {
            let extent = locator.find(game.span)?;
            match game.status {
                Status::Outdated => outdated.push(extent.bytes),
                Status::Counts if extent.stands_alone && is_same_schedule => {
                    self.pdn.resumed.push(Entry { round: game.round, bytes: extent.bytes });
                }
                _ => {}
            }
        }
        // Windows replaces no file that is still being read.
        drop(locator);
        if !outdated.is_empty() {
            let moved_to = self.pdn.move_out(&outdated)?;
            let players = self.names(saved.changed.iter().copied());
            notes.push(Note::Changed { players, games: outdated.len(), moved_to });
        } else if with(Status::Counts).next().is_none() {
            notes.push(Note::NoGames);
        }
        Ok(notes)
    }

    fn roster_notes(&self, saved: &Saved) -> Vec<Note> {
        let players = self.header.entrants.len();
        let left_out = Some(saved.left_out()).filter(|names| !names.is_empty());
        let late = Some(self.names(saved.newcomers(players)))
            .filter(|names| (1..players).contains(&saved.entrants) && !names.is_empty());
        left_out.map(Note::LeftOut).into_iter().chain(late.map(Note::LateEntrants)).collect()
    }

    /// The pairs that have begun, and may have games to come.
    fn open_pairs(&self, saved: &Saved) -> BTreeSet<u64> {
        let players = self.header.entrants.len();
        let is_gauntlet = self.header.settings.format == Format::Gauntlet;
        let full = match self.header.pairings {
            _ if matches!(self.header.openings, Openings::None) => return BTreeSet::new(),
            Pairings::Adaptive => usize::MAX,
            _ if is_gauntlet => 2 * (players - 1),
            _ => players * (players - 1),
        };
        let mut played = BTreeMap::new();
        for game in &saved.games {
            let Some(fixture) = saved.fixture(game) else { continue };
            let is_scheduled = !is_gauntlet || fixture.players.contains(&0);
            *played.entry(fixture.pair).or_insert(0) +=
                usize::from(game.status == Status::Counts && is_scheduled);
        }
        played.into_iter().filter(|&(_, games)| games < full).map(|(pair, _)| pair).collect()
    }

    /// The number of a game's plies that were given. Format 1 does not write it down.
    fn opening_plies(&self, record: &Record, pair: u64) -> usize {
        let header = &self.header;
        game_text::number(record, "OpeningPlies").map(|plies| plies as usize).unwrap_or_else(|| {
            match &header.openings {
                Openings::Random(plies) => *plies as usize,
                other => other.pick(&header.start, header.settings.seed, pair).history().len(),
            }
        })
    }

    /// The opening of a game, if that is whole.
    fn opening(&self, record: &Record, pair: u64) -> Option<Game> {
        let plies = self.opening_plies(record, pair);
        record.game(plies).filter(|opening| {
            opening.history().len() == plies
                && opening.start().variant() == self.header.start.variant()
                && opening.outcome().is_none()
        })
    }

    fn restore(
        &self,
        saved: &Saved,
        tournament: &mut Tournament,
        mut restored: impl FnMut(GameReport),
    ) -> io::Result<()> {
        let games = || saved.games.iter().filter_map(|game| Some((game, saved.fixture(game)?)));
        // A fixed schedule is drawn up first, so that no game waits in memory for its place in it.
        if self.header.pairings == Pairings::Fixed {
            let per_meeting = self.header.settings.games;
            let single_pair = (per_meeting % 2 == 1).then_some(per_meeting / 2);
            let singles = games().filter(|(game, fixture)| {
                game.status != Status::Ignored && Some(fixture.pair) == single_pair
            });
            singles.for_each(|(_, fixture)| tournament.keep_fixture(fixture));
            tournament.start();
        }
        let mut open_pairs = self.open_pairs(saved);
        let mut index = self.reports.as_ref().map(Reports::index).transpose()?;
        let mut games = games().filter(|(game, _)| game.status != Status::Ignored).peekable();
        for record in scan::records(self.pdn.reader()?, &self.header) {
            let record = record?;
            let Some((game, fixture)) = games.next_if(|(game, _)| game.number == record.number)
            else {
                continue;
            };
            let ending = game_text::ending(&record);
            // The last move of a game that was cut off may read as another.
            if ending.is_some()
                && open_pairs.contains(&fixture.pair)
                && let Some(opening) = self.opening(&record, fixture.pair)
            {
                open_pairs.remove(&fixture.pair);
                tournament.keep_opening(fixture.pair, opening);
            }
            let Some(ending) = ending.filter(|_| game.status == Status::Counts) else {
                if self.header.pairings == Pairings::Swiss {
                    tournament.keep_fixture(fixture);
                }
                continue;
            };
            let key = self.header.game_key(&fixture);
            let journalled = index.as_mut().map(|index| index.get(&key)).transpose()?.flatten();
            let opening_plies = self.opening_plies(&record, fixture.pair);
            let Some(mut report) =
                game_text::read(&record, ending, fixture, opening_plies, journalled)
            else {
                continue;
            };
            let mut summary = report.summary();
            // A slip in an edited move leaves the rest unplayable, but does not shorten the game.
            summary.result.plies = ending.plies as u32;
            match tournament.results().schedule().id(&fixture) {
                Some(id) => {
                    report.id = id;
                    tournament.record_summary(id, summary);
                }
                None if self.header.pairings == Pairings::Fixed => continue,
                None => tournament.restore(fixture, Some(summary)),
            }
            restored(report);
        }
        tournament.start();
        Ok(())
    }
}
