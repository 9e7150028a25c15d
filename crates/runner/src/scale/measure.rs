//! Measures a scale: each rung plays the one below, and the leads add up.
//!
//! So no rating depends on a rung above it, and a better engine moves only the top. The number of
//! games follows from the players and never from the time, so a seed gives one scale everywhere.

use std::fmt;

use damier_core::{Position, Variant};
use damier_engine::Level;
use damier_players::LaunchOptions;
use damier_referee::{
    stats::{self, Rating},
    tournament::{Settings, derive_seed},
};

use super::{Rung, Scale, VERSION};
use crate::{Lineup, Match, MatchError, Openings};

/// No two neighbouring rungs are further apart than this, in Elo.
const MAX_GAP: f64 = 150.0;
/// The games between the quickest rungs, unless another number is given.
pub const DEFAULT_GAMES: u64 = 3000;
/// The random plies that rated games start with.
pub const OPENING_PLIES: u32 = 4;

/// A gap that is too wide is cut into parts of about this many Elo.
const USUAL_GAP: f64 = 115.0;
/// A first match of this share of the games shows whether a gap is too wide, and how long games are.
const TRIAL_SHARE: u64 = 8;
const MIN_GAMES: u64 = 12;
/// Longer games than this are played in smaller numbers.
const USUAL_PLIES: f64 = 100.0;
/// The rungs above the frozen ones. The last is the top.
const NODES: [u64; 2] = [25_000, 200_000];
/// What a move costs from `random` to level 7, in about the time of as many nodes.
const LEVEL_COSTS: [f64; 8] = [60.0, 60.0, 60.0, 60.0, 100.0, 200.0, 400.0, 8000.0];
/// Level 7 is about as strong as a search of this many nodes, or stronger.
const LEVEL_7_NODES: u64 = 3000;
/// Where it is far weaker than that, rungs are sought from this many nodes on.
const FEWEST_NODES: u64 = 100;

/// The matches above the frozen rungs are numbered from here, for their seeds.
const FIRST_TOP_MATCH: u64 = 1000;

/// A player that can be a rung.
#[derive(Clone, Copy, PartialEq)]
enum Strength {
    /// A frozen level in hundredths; 0 is `random`.
    Level(u64),
    /// Today's engine with this many nodes a move.
    Nodes(u64),
}

impl Strength {
    fn cost(self) -> f64 {
        match self {
            Strength::Level(hundredths) => LEVEL_COSTS[hundredths.div_ceil(100) as usize],
            Strength::Nodes(nodes) => nodes as f64,
        }
    }

    /// The player that lies a share of the way from this one to a stronger one.
    fn towards(self, stronger: Strength, share: f64) -> Strength {
        let nodes = |strength| match strength {
            Strength::Level(_) if stronger.cost() > 1.25 * LEVEL_7_NODES as f64 => {
                LEVEL_7_NODES as f64
            }
            Strength::Level(_) => (stronger.cost() / 8.0).max(FEWEST_NODES as f64),
            Strength::Nodes(nodes) => nodes as f64,
        };
        if let (Strength::Level(low), Strength::Level(high)) = (self, stronger) {
            return Strength::Level(low + ((high - low) as f64 * share).round() as u64);
        }
        let between = nodes(self) * (nodes(stronger) / nodes(self)).powf(share);
        Strength::Nodes((between / 100.0).round() as u64 * 100)
    }
}

impl fmt::Display for Strength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Strength::Level(0) => write!(f, "random"),
            Strength::Level(hundredths) => write!(f, "engine:level={}", *hundredths as f64 / 100.0),
            Strength::Nodes(nodes) => write!(f, "engine:nodes={nodes}"),
        }
    }
}

/// What a match between two neighbours has shown.
struct Link {
    lead: Rating,
    games: u64,
    mean_plies: f64,
}

/// All that decides a scale.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    /// The variant.
    pub variant: Variant,
    /// The games between the quickest rungs. Rungs that take four times as long play half as many.
    pub games: u64,
    /// Random seed; the same seed gives the same scale.
    pub seed: u64,
}

/// A measurement under way.
struct Ladder<'a> {
    measurement: Measurement,
    jobs: usize,
    openings: Openings,
    matches: u64,
    rungs: Vec<Rung>,
    /// The highest rung so far, and its rating before rounding.
    top: Strength,
    rating: Rating,
    measured: &'a mut dyn FnMut(&Rung),
}

impl Measurement {
    /// Plays the games, `jobs` at a time, and tells `measured` of each rung. The frozen rungs are
    /// taken from `known` if it has them, as they would come out the same.
    pub fn run(
        self,
        known: Option<&Scale>,
        jobs: usize,
        measured: &mut dyn FnMut(&Rung),
    ) -> Result<Scale, MatchError> {
        let start = Position::new(self.variant);
        // Finding an opening takes longer than the quickest games, so all matches share them.
        let opening = |pair| Openings::Random(OPENING_PLIES).pick(&start, self.seed, pair);
        let pairs = self.games.max(MIN_GAMES).div_ceil(2);
        let mut ladder = Ladder {
            measurement: self,
            jobs,
            openings: Openings::Listed((0..pairs).map(opening).collect()),
            matches: 0,
            rungs: Vec::new(),
            top: Strength::Level(0),
            rating: Rating::default(),
            measured,
        };
        let last_frozen = Strength::Level(100 * u64::from(Level::HIGHEST - 1));
        if let Some(scale) = known.filter(|scale| scale.rung(&last_frozen.to_string()).is_some()) {
            let is_frozen = |rung: &&Rung| !rung.player.starts_with("engine:nodes=");
            ladder.rungs.extend(scale.rungs.iter().filter(is_frozen).cloned());
            ladder.rungs.iter().for_each(&mut *ladder.measured);
        } else {
            ladder.add(Strength::Level(0), Rating::default(), 0);
            for level in 1..Level::HIGHEST {
                ladder.climb(Strength::Level(100 * u64::from(level)))?;
            }
        }
        // The top follows from what the file says of the frozen rungs, and from nothing else.
        let base = ladder.rungs.last().expect("`random` is a rung");
        ladder.rating = Rating { elo: base.rating, error: base.rating_error };
        ladder.top = last_frozen;
        ladder.matches = FIRST_TOP_MATCH;
        ladder.climb(Strength::Nodes(NODES[0]))?;
        let below_top = ladder.rating.elo;
        ladder.climb(Strength::Nodes(NODES[1]))?;
        // The top has 8 times the nodes of the rung below, and level 8 has 15 times as many again.
        // Returns diminish, so it is taken to gain as much once more, give or take all of that.
        let gain = ladder.rating.elo - below_top;
        let highest_level = Rung {
            player: format!("engine:level={}", Level::HIGHEST),
            rating: (ladder.rating.elo + gain).round(),
            rating_error: ladder.rating.error.hypot(gain).round(),
            games: 0,
        };
        Ok(Scale {
            version: VERSION,
            variant: self.variant.name().into(),
            games: self.games,
            seed: self.seed,
            rungs: ladder.rungs,
            highest_level,
        })
    }
}

impl Ladder<'_> {
    fn add(&mut self, strength: Strength, lead: Rating, games: u64) {
        self.top = strength;
        self.rating =
            Rating { elo: self.rating.elo + lead.elo, error: self.rating.error.hypot(lead.error) };
        let rung = Rung {
            player: strength.to_string(),
            rating: self.rating.elo.round(),
            rating_error: self.rating.error.round(),
            games,
        };
        (self.measured)(&rung);
        self.rungs.push(rung);
    }

    /// Adds a rung, and as many before it as keep the gaps narrow.
    fn climb(&mut self, next: Strength) -> Result<(), MatchError> {
        let from = self.top;
        let games = self.measurement.games as f64 * (LEVEL_COSTS[0] / next.cost()).sqrt();
        let mut link = self.play(next, games as u64 / TRIAL_SHARE)?;
        if link.lead.elo - link.lead.error / 2.0 < MAX_GAP {
            link = self.play(next, (games * (USUAL_PLIES / link.mean_plies).min(1.0)) as u64)?;
        }
        let can_split = ![from, next].contains(&from.towards(next, 0.5));
        if link.lead.elo < MAX_GAP - 1.0 || !can_split {
            self.add(next, link.lead, link.games);
            return Ok(());
        }
        let parts = ((link.lead.elo - link.lead.error / 2.0) / USUAL_GAP).ceil().max(2.0);
        for part in 1..=parts as u32 {
            let step = from.towards(next, f64::from(part) / parts);
            if step != self.top {
                self.climb(step)?;
            }
        }
        Ok(())
    }

    /// A match of a player against the highest rung so far.
    fn play(&mut self, player: Strength, games: u64) -> Result<Link, MatchError> {
        self.matches += 1;
        let games = games.max(MIN_GAMES).next_multiple_of(2);
        let seed = derive_seed(self.measurement.seed, self.matches);
        let spec = |strength: Strength| strength.to_string().parse().expect("a rung is a player");
        let lineup = Lineup::new(vec![spec(player), spec(self.top)], LaunchOptions::default());
        let start = Position::new(self.measurement.variant);
        let settings = Settings { games, seed, ..Settings::default() };
        let plan = Match::new(lineup, start, self.openings.clone(), settings);
        let finished = Match { jobs: self.jobs, ..plan }.run(&())?;
        let results = finished.tournament.results();
        let plies: f64 = results.games().map(|game| f64::from(game.result.plies)).sum();
        // Every game is a draw by lot of opening and seeds, so one that comes up twice counts twice.
        let tally = results.cross_table().remove(&[0, 1]).unwrap_or_default();
        Ok(Link { lead: stats::lead(&tally), games, mean_plies: plies / games as f64 })
    }
}
