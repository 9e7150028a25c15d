//! Our engine as a player.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

use damier_core::{Game, Reason, Variant};
use damier_engine::{
    Analysis, Engine, Level, Limits, Observer,
    book::{Book, BookError},
    eval::Weights,
};
use damier_referee::{Action, Fault, MoveReport, Referee, clock::TimeControl};
use damier_tables::Tables;

use super::{HashError, HashSize, Player, Seat};

/// The effort of an engine that is given no depth and no time. Unlike a time, it gives the same
/// games on every machine.
const DEFAULT_NODES: u64 = 200_000;

/// A search of this depth would spend longer on setting up the usual table than on searching.
const SHALLOW: u32 = 6;
const SHALLOW_TABLE_BYTES: usize = 1 << 19;

/// The opening book that an engine plays from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BookChoice {
    /// None.
    Off,
    /// The variant's built-in one, which must exist.
    BuiltIn,
    /// The one in this file.
    File(PathBuf),
}

/// Yes, no, or the name of a file. `true` and `false` are what Hub's GUIs send.
impl From<&str> for BookChoice {
    fn from(text: &str) -> BookChoice {
        match text.trim().to_ascii_lowercase().as_str() {
            "" | "no" | "false" | "off" | "none" => BookChoice::Off,
            "yes" | "true" | "on" | "built-in" => BookChoice::BuiltIn,
            _ => BookChoice::File(text.into()),
        }
    }
}

impl fmt::Display for BookChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BookChoice::Off => f.write_str("no"),
            BookChoice::BuiltIn => f.write_str("yes"),
            BookChoice::File(path) => path.display().fmt(f),
        }
    }
}

impl BookChoice {
    /// The built-in book where the variant has one.
    pub fn any_built_in(variant: Variant) -> BookChoice {
        Book::built_in(variant).map_or(BookChoice::Off, |_| BookChoice::BuiltIn)
    }

    pub(crate) fn open(&self, variant: Variant) -> Result<Option<Arc<Book>>, EngineError> {
        Ok(match self {
            BookChoice::Off => None,
            BookChoice::BuiltIn => {
                Some(Book::built_in(variant).ok_or(EngineError::NoBook(variant))?)
            }
            BookChoice::File(path) => Some(Book::read(path, variant)?.into()),
        })
    }
}

/// The options of `engine`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineOptions {
    /// The deepest search, in plies.
    pub depth: Option<u32>,
    /// A strength below or at full, in place of a depth.
    pub level: Option<Level>,
    /// The most positions to visit for a move.
    pub nodes: Option<u64>,
    /// The most time for a move, whatever the game allows.
    pub move_time: Option<Duration>,
    /// A folder of endgame tables.
    pub tables: Option<PathBuf>,
    /// A file of weights in place of the built-in ones.
    pub weights: Option<PathBuf>,
    /// Its opening book, if anything is said about one.
    pub book: Option<BookChoice>,
    /// The size of its transposition table, if not the usual one.
    pub hash: Option<HashSize>,
    /// The threads of one search.
    pub threads: usize,
    /// The time for a move where the game sets none and there is no depth.
    pub leisure: Option<Duration>,
    /// Whether the game's time control binds it.
    pub is_timed: bool,
}

impl Default for EngineOptions {
    fn default() -> EngineOptions {
        EngineOptions {
            depth: None,
            level: None,
            nodes: None,
            move_time: None,
            tables: None,
            weights: None,
            book: None,
            hash: None,
            threads: 1,
            leisure: None,
            is_timed: true,
        }
    }
}

/// Why an engine cannot be made as its options say.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    /// Its weights.
    #[error(transparent)]
    Weights(#[from] damier_engine::eval::WeightsError),
    /// Its endgame tables.
    #[error(transparent)]
    Tables(#[from] damier_tables::Error),
    /// Its book's file.
    #[error(transparent)]
    Book(#[from] BookError),
    /// It is to use a built-in book that does not exist.
    #[error("{0} has no built-in book: make one with damier book build, and give its file")]
    NoBook(Variant),
    /// Its transposition table.
    #[error(transparent)]
    Hash(#[from] HashError),
}

impl EngineOptions {
    /// An engine with the files that the options name, read for a variant.
    pub fn engine(&self, variant: Variant) -> Result<Engine, EngineError> {
        let depth = self.depth.or(self.level.and_then(Level::depth));
        let mut engine = match (self.hash, depth) {
            (Some(hash), _) => Engine::with_memory(self.threads, hash.table_bytes()?),
            (None, Some(..=SHALLOW)) => Engine::with_memory(self.threads, SHALLOW_TABLE_BYTES),
            (None, _) => Engine::new(self.threads),
        };
        if let Some(book) = &self.book {
            engine.use_book(book.open(variant)?);
        }
        if let Some(path) = &self.weights {
            engine.use_weights(Weights::read(path, variant)?);
        }
        if let Some(dir) = &self.tables {
            engine.use_tables(Some(Tables::open(dir, variant)?));
        }
        if depth.is_none() {
            engine.get_ready(variant);
        }
        Ok(engine)
    }

    /// Its level, if that is below the highest.
    fn handicap(&self) -> Option<Level> {
        self.level.filter(|level| level.depth().is_some())
    }

    /// Lets an engine at full strength use the built-in book, unless something else is said.
    pub fn default_to_book(&mut self, variant: Variant) {
        if self.handicap().is_none() && self.depth.is_none() && self.nodes.is_none() {
            self.book.get_or_insert_with(|| BookChoice::any_built_in(variant));
        }
    }

    /// The move of an engine that serves another program: from its book, as its level plays, or
    /// else by a search that is no shorter in the opening than later.
    pub fn serve_move(
        &self,
        engine: &mut Engine,
        game: &Game,
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        engine.book_move(game).or_else(|| match self.handicap() {
            Some(level) => {
                engine.play_at(level, game, limits.even_time(), &mut ()).inspect(|found| {
                    if found.depth > 0 {
                        observer.deepened(found);
                    }
                })
            }
            None => engine.search(game, limits, observer),
        })
    }
}

pub(super) struct EnginePlayer {
    /// With the variant that it was made for.
    engine: Option<(Variant, Engine)>,
    options: EngineOptions,
    report: MoveReport,
}

impl EnginePlayer {
    pub(super) fn new(options: &EngineOptions) -> EnginePlayer {
        EnginePlayer { engine: None, options: options.clone(), report: MoveReport::default() }
    }

    fn limits(&self, referee: &Referee) -> Limits {
        let EngineOptions { depth, nodes, move_time, leisure, .. } = self.options;
        let is_bounded = depth.is_some() || nodes.is_some();
        let mut limits = Limits { depth, nodes, time: move_time, hurry: true, ..Limits::default() };
        match (referee.time_control(), referee.time_to_flag()) {
            (TimeControl::Clock { increment, .. }, Some(left)) if self.options.is_timed => {
                limits = limits.on_clock(left, increment, referee.moves_to_go());
            }
            (TimeControl::MoveTime(time), _) if self.options.is_timed => {
                limits.time = Some(move_time.map_or(time, |own| own.min(time)));
            }
            _ if is_bounded || move_time.is_some() => {}
            _ if leisure.is_some() => limits.time = leisure,
            _ => limits.nodes = Some(DEFAULT_NODES),
        }
        limits
    }
}

impl Player for EnginePlayer {
    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault> {
        let variant = referee.game().position().variant();
        let mut engine = match self.engine.take() {
            Some((made_for, engine)) if made_for == variant => engine,
            _ => self.options.engine(variant).map_err(|why| Fault::new(Reason::Crash, why))?,
        };
        engine.new_game(seat.seed);
        self.engine = Some((variant, engine));
        Ok(())
    }

    fn is_timed(&self) -> bool {
        self.options.is_timed
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let (game, limits) = (referee.game(), self.limits(referee));
        let (_, engine) = self.engine.as_mut().ok_or_else(crate::no_move)?;
        let chosen = engine.book_move(game).or_else(|| match self.options.level {
            Some(level) => engine.play_at(level, game, limits.even_time(), &mut ()),
            None => engine.play(game, limits, &mut ()),
        });
        engine.check_tables().map_err(|why| Fault::new(Reason::Crash, why))?;
        let found = chosen.ok_or_else(crate::no_move)?;
        let has_searched = found.depth > 0;
        self.report = MoveReport {
            score: has_searched.then_some(found.score),
            depth: has_searched.then_some(found.depth),
            nodes: has_searched.then_some(found.nodes),
            ..MoveReport::default()
        };
        Ok(Action::Move(found.best()))
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }
}
