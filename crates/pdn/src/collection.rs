//! Many games, to be searched by their tags and by the positions that they reach.

use std::{collections::HashMap, str::FromStr};

use damier_core::{
    Color, Move, Position, Variant,
    raw::{self, RawMove, RawPosition},
    rules::{self, family},
    text::excerpt,
    with_bits,
};

use crate::{GameResult, Options, Reader, Record, write_record};

/// Visits that may wait unsorted, and are then read through by every look-up.
const MAX_UNSORTED: usize = 1 << 16;
/// In place of a move: the game ended here.
const NO_MOVE: u16 = u16::MAX;

/// 48 bits of a position's key.
type Key = [u16; 3];
/// A game as clean PDN, and what the reader said of it.
type Text = (Box<str>, Box<[String]>);

/// A game's first visit to a position, in twelve bytes.
#[derive(Clone, Copy)]
struct Visit {
    key: Key,
    game: [u16; 2],
    /// The index of the move that was played, among the legal ones.
    choice: u16,
}

impl Visit {
    fn game(self) -> usize {
        usize::from(self.game[0]) << 16 | usize::from(self.game[1])
    }
}

/// The same pieces in the variant that has the same moves, without the Frisian counts.
fn plain(position: &Position) -> Position {
    let variant = family(position.variant());
    with_bits!(rules::of(variant).board, B => {
        let sides = [Color::White, Color::Black].map(|side| position.pieces::<B>(side));
        raw::position(variant, position.turn(), sides, position.bitboards::<B>().kings)
    })
}

fn key(plain: &Position) -> Key {
    [48, 32, 16].map(|shift| (plain.key() >> shift) as u16)
}

/// What tells the moves of a position apart, in any variant of a family.
fn identity(mv: Move) -> (u8, u8, u128, bool) {
    (mv.origin_index(), mv.destination_index(), mv.captured(), mv.crowns())
}

/// What a list shows of a game.
#[derive(Clone, Copy, Debug)]
pub struct Heading<'a> {
    /// Its place in the collection, from 0.
    pub index: usize,
    /// Unless it has no position.
    pub variant: Option<Variant>,
    /// Unless it has none.
    pub result: Option<GameResult>,
    /// The plies of its main line.
    pub plies: u32,
    /// The tags `White`, `Black`, `Event`, `Date` and `Round`; empty where there is none.
    pub tags: [&'a str; 5],
}

const LISTED_TAGS: [&str; 5] = ["White", "Black", "Event", "Date", "Round"];

struct Entry {
    variant: Option<Variant>,
    result: Option<GameResult>,
    year: u16,
    plies: u32,
    /// Indices among the words.
    tags: [u32; 5],
}

/// A result to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultFilter {
    /// This result.
    Is(GameResult),
    /// The filter's player won.
    Win,
    /// That player lost.
    Loss,
}

impl FromStr for ResultFilter {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<ResultFilter, FilterError> {
        Ok(match text.trim().to_ascii_lowercase().as_str() {
            "white" | "light" => ResultFilter::Is(GameResult::Win(Color::White)),
            "black" | "dark" => ResultFilter::Is(GameResult::Win(Color::Black)),
            "draw" => ResultFilter::Is(GameResult::Draw),
            "win" => ResultFilter::Win,
            "loss" => ResultFilter::Loss,
            _ => return Err(FilterError::Result(excerpt(text))),
        })
    }
}

/// The first year and the last, written `1996` or `1990-1999`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Years(u16, u16);

impl FromStr for Years {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Years, FilterError> {
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        match [first, last].map(|year| year.trim().parse()) {
            [Ok(first @ 1000..), Ok(last)] if first <= last => Ok(Years(first, last)),
            _ => Err(FilterError::Years(excerpt(text))),
        }
    }
}

/// A filter that cannot be applied.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum FilterError {
    #[error("a result is white, black or draw, or with a player win or loss; not '{0}'")]
    Result(String),
    #[error("a year is written like 1996 or 1990-1999, not '{0}'")]
    Years(String),
    #[error("a win or a loss is a player's: name one too")]
    NoPlayer,
}

/// Which games count. Texts match any part of a tag, in any letter case.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Filter {
    pub player: Option<String>,
    pub event: Option<String>,
    pub result: Option<ResultFilter>,
    pub years: Option<Years>,
}

/// The games in which a move was played.
#[derive(Clone, Copy, Debug)]
pub struct Continuation {
    /// The move.
    pub mv: Move,
    /// All of them, also those without a result.
    pub games: u32,
    /// White's wins.
    pub white: u32,
    /// The draws.
    pub draws: u32,
    /// Black's wins.
    pub black: u32,
}

/// What a search has found.
#[derive(Debug, Default)]
pub struct Found {
    /// The indices of the games, in their order.
    pub games: Vec<usize>,
    /// The moves that were played in the position, the most frequent first.
    pub moves: Vec<Continuation>,
}

/// Games with an index of their main lines' positions.
#[derive(Default)]
pub struct Collection {
    entries: Vec<Entry>,
    /// Each different value of a listed tag, as it is and in lower case.
    words: Vec<[Box<str>; 2]>,
    word_indices: HashMap<Box<str>, u32>,
    /// Unless only the index is wanted.
    texts: Option<Vec<Text>>,
    visits: Vec<Visit>,
    /// So many of the visits are in order.
    sorted: usize,
}

/// The first four digits in a row of a date, however it is written.
fn year(date: &str) -> Option<u16> {
    date.split(|c: char| !c.is_ascii_digit()).find(|part| part.len() >= 4)?[..4].parse().ok()
}

impl Collection {
    /// One that can give its games back. The default has only their index.
    pub fn with_texts() -> Collection {
        Collection { texts: Some(Vec::new()), ..Collection::default() }
    }

    /// The number of games.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has no game.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        let texts =
            self.texts.iter().flatten().map(|(text, _)| 2 * size_of::<Entry>() + text.len());
        size_of_val(&self.visits[..]) + texts.sum::<usize>()
    }

    fn word(&mut self, text: &str) -> u32 {
        if let Some(&index) = self.word_indices.get(text) {
            return index;
        }
        self.word_indices.insert(text.into(), self.words.len() as u32);
        self.words.push([text.into(), text.to_lowercase().into()]);
        self.words.len() as u32 - 1
    }

    /// Adds a game, as far as it can be played. [`Collection::sort`] should follow the last.
    pub fn add(&mut self, record: &Record) {
        let (first, game) = (self.visits.len(), [(self.len() >> 16) as u16, self.len() as u16]);
        let mut last = record.start;
        for (position, mv) in record.main_line() {
            let at = plain(&position);
            let choice = at.legal_moves().iter().position(|&own| identity(own) == identity(mv));
            let choice = choice.and_then(|index| index.try_into().ok()).unwrap_or(NO_MOVE);
            self.visits.push(Visit { key: key(&at), game, choice });
            last.insert(position).play_unchecked(mv);
        }
        let plies = (self.visits.len() - first) as u32;
        self.visits.extend(last.map(|end| Visit { key: key(&plain(&end)), game, choice: NO_MOVE }));
        let mut own = self.visits.split_off(first);
        own.sort_by_key(|visit| visit.key);
        own.dedup_by_key(|visit| visit.key);
        self.visits.extend(own);

        let tags = LISTED_TAGS.map(|name| self.word(record.tag(name).unwrap_or_default()));
        let year = record.tag("Date").and_then(year).unwrap_or(0);
        let variant = record.start.map(|start| start.variant());
        self.entries.push(Entry { variant, result: record.result(), year, plies, tags });
        if let Some(texts) = &mut self.texts {
            let mut text = String::new();
            write_record(&mut text, record);
            let notes = record.error.iter().chain(&record.warnings);
            let notes = notes.map(|note| format!("line {}: {}", note.line, note.message));
            texts.push((text.as_str().into(), notes.collect()));
        }
    }

    /// Makes look-ups quick again after games have been added.
    pub fn sort(&mut self) {
        if self.visits.len() - self.sorted > MAX_UNSORTED {
            let rank = |own: &Visit| {
                own.key.iter().fold(0, |rank, &part| rank << 16 | u128::from(part)) << 32
                    | own.game() as u128
            };
            self.visits.sort_unstable_by_key(rank);
            self.sorted = self.visits.len();
        }
    }

    /// What a list shows of the game with an index.
    pub fn heading(&self, index: usize) -> Heading<'_> {
        let Entry { variant, result, plies, tags, .. } = self.entries[index];
        Heading {
            index,
            variant,
            result,
            plies,
            tags: tags.map(|word| &*self.words[word as usize][0]),
        }
    }

    /// A game, with the error and the warnings that its file gave.
    pub fn game(&self, index: usize) -> Option<(Record, &[String])> {
        let (text, notes) = self.texts.as_ref()?.get(index)?;
        let variant = self.entries[index].variant;
        let options = Options { variant, encoding: Some(encoding_rs::UTF_8), force_variant: true };
        let record = Reader::new(text.as_bytes(), options).next().and_then(Result::ok);
        Some((record.unwrap_or_default(), notes))
    }

    /// The games that pass a filter and, if one is given, reach a position by any order of moves.
    pub fn search(
        &self,
        filter: &Filter,
        position: Option<&Position>,
    ) -> Result<Found, FilterError> {
        if matches!(filter.result, Some(ResultFilter::Win | ResultFilter::Loss))
            && filter.player.is_none()
        {
            return Err(FilterError::NoPlayer);
        }
        let fitting = |part: &Option<String>| {
            let part = part.as_ref()?.trim().to_lowercase();
            Some(self.words.iter().map(|[_, word]| word.contains(&part)).collect::<Vec<_>>())
        };
        let (players, events) = (fitting(&filter.player), fitting(&filter.event));
        let passes = |index: usize| {
            let Entry { result, year, tags, .. } = &self.entries[index];
            let fits = |words: &Option<Vec<bool>>, tag: usize| {
                words.as_ref().is_none_or(|words| words[tags[tag] as usize])
            };
            let plays = |side: Color| fits(&players, side as usize);
            let has_result = match (filter.result, *result) {
                (Some(ResultFilter::Win), Some(GameResult::Win(winner))) => plays(winner),
                (Some(ResultFilter::Loss), Some(GameResult::Win(winner))) => plays(!winner),
                (wanted, own) => wanted.is_none() || wanted == own.map(ResultFilter::Is),
            };
            has_result
                && (plays(Color::White) || plays(Color::Black))
                && fits(&events, 2)
                && filter.years.is_none_or(|Years(first, last)| (first..=last).contains(year))
        };
        let Some(position) = position else {
            return Ok(Found {
                games: (0..self.len()).filter(|&game| passes(game)).collect(),
                moves: Vec::new(),
            });
        };

        let (at, mut games) = (plain(position), Vec::new());
        let (key, (sorted, unsorted)) = (key(&at), self.visits.split_at(self.sorted));
        let known = &sorted[sorted.partition_point(|visit| visit.key < key)..];
        let known = known.iter().take_while(|visit| visit.key == key);
        let unplayed = |&mv| Continuation { mv, games: 0, white: 0, draws: 0, black: 0 };
        let mut moves: Vec<_> = at.legal_moves().iter().map(unplayed).collect();
        for visit in known.chain(unsorted.iter().filter(|visit| visit.key == key)) {
            if !passes(visit.game()) {
                continue;
            }
            games.push(visit.game());
            let Some(own) = moves.get_mut(usize::from(visit.choice)) else { continue };
            let result = self.entries[visit.game()].result;
            own.games += 1;
            own.white += u32::from(result == Some(GameResult::Win(Color::White)));
            own.draws += u32::from(result == Some(GameResult::Draw));
            own.black += u32::from(result == Some(GameResult::Win(Color::Black)));
        }
        let legal = position.legal_moves();
        let in_position = |own: Continuation| {
            let &mv = legal.iter().find(|&&mv| identity(mv) == identity(own.mv))?;
            (own.games > 0).then_some(Continuation { mv, ..own })
        };
        let mut moves: Vec<_> = moves.into_iter().filter_map(in_position).collect();
        moves.sort_by_key(|own| (std::cmp::Reverse(own.games), own.mv.from(), own.mv.to()));
        Ok(Found { games, moves })
    }
}
