//! The figures that all exports share.

use damier_core::Variant;
use damier_referee::tournament::{Format, Participation, Standing, Tournament};

use crate::{Finished, Listed, Match};

/// A player, as the exports know it.
pub(super) struct Entrant<'a> {
    pub name: &'a str,
    /// Whether it is an outside program. What that prints appears on its own page alone.
    pub is_program: bool,
}

/// A player's line.
pub(super) struct Row<'a> {
    pub name: &'a str,
    /// With the rating on the fixed scale, if the games were played for one.
    pub standing: Standing,
    /// Whether another player has the same place.
    pub shares_place: bool,
    /// The games in which it failed.
    pub faults: u64,
    /// Whether it is a language model.
    pub is_model: bool,
    /// For one, what a move gives away, in hundredths of a man.
    pub mean_loss: Option<f64>,
    /// Its hand-in, in a contest.
    pub listed: Option<&'a Listed>,
}

impl Row<'_> {
    /// Its share of the points of its games, in percent.
    pub(super) fn score(&self) -> f64 {
        let Standing { wins, draws, .. } = self.standing;
        50.0 * (2 * wins + draws) as f64 / self.standing.games().max(1) as f64
    }

    /// Its rating from other games than these.
    pub(super) fn fixed_rating(&self) -> Option<String> {
        self.listed?.rating_text()
    }

    /// Whether it took part to the end, in a word.
    pub(super) fn status(&self) -> &'static str {
        match self.standing.participation {
            Participation::Active => "ok",
            Participation::Withdrawn => "withdrawn",
            Participation::Retired => "retired",
        }
    }
}

/// A tournament that has ended.
pub(super) struct Overview<'a> {
    pub tournament: &'a Tournament,
    pub entrants: Vec<Entrant<'a>>,
    pub roster: &'a [Listed],
    pub variant: Variant,
    /// From the first place down; or the rated player, then its opponents from the strongest down.
    pub rows: Vec<Row<'a>>,
    /// Whether the games were played to rank the players, and not to rate one.
    pub is_ranking: bool,
}

impl<'a> Overview<'a> {
    /// That of a tournament of which nothing else is known.
    pub(super) fn of(
        tournament: &'a Tournament,
        variant: Variant,
        entrants: Vec<Entrant<'a>>,
    ) -> Overview<'a> {
        let mut overview = Overview {
            tournament,
            entrants,
            roster: &[],
            variant,
            rows: Vec::new(),
            is_ranking: true,
        };
        overview.rank(&tournament.standings());
        overview
    }

    fn rank(&mut self, standings: &[Standing]) {
        let results = self.tournament.results();
        let mut faults = vec![0; self.entrants.len()];
        for game in results.games() {
            for (player, fault) in game.fixture.players.into_iter().zip(results.faults(game.id)) {
                faults[player] += u64::from(fault.is_some());
            }
        }
        let row = |&standing: &Standing| Row {
            name: self.entrants[standing.player].name,
            standing,
            shares_place: standings.iter().filter(|line| line.place == standing.place).count() > 1,
            faults: faults[standing.player],
            is_model: false,
            mean_loss: None,
            listed: None,
        };
        self.rows = standings.iter().map(row).collect();
    }

    pub(super) fn new(plan: &'a Match, finished: &'a Finished) -> Overview<'a> {
        let tournament = &finished.tournament;
        let players = plan.lineup.names.iter().zip(&plan.lineup.players);
        let entrants =
            players.map(|(name, spec)| Entrant { name, is_program: !spec.is_built_in() });
        let mut overview = Overview::of(tournament, plan.start.variant(), entrants.collect());
        if let Some(ratings) = plan.scale_ratings.as_ref().map(|rate| rate(tournament.results())) {
            let mut standings = tournament.standings();
            standings.retain(|line| line.player == 0 || line.games() > 0);
            standings.iter_mut().for_each(|line| line.rating = ratings[line.player]);
            standings.sort_by(|a, b| b.rating.elo.total_cmp(&a.rating.elo));
            standings.sort_by_key(|line| line.player != 0);
            overview.rank(&standings);
            overview.is_ranking = false;
        }
        overview.roster = &plan.roster;
        for row in &mut overview.rows {
            let player = row.standing.player;
            row.is_model = plan.lineup.players[player].is_model();
            row.mean_loss = finished.mean_losses[player];
            row.listed = plan.roster.iter().find(|listed| listed.player == Some(player));
        }
        overview
    }

    /// The players who get a page and a row in the gradebook: the first of the rows.
    pub(super) fn subjects(&self) -> &[Row<'a>] {
        if self.is_ranking { &self.rows } else { &self.rows[..1] }
    }

    pub(super) fn is_swiss(&self) -> bool {
        self.is_ranking && self.tournament.settings().format == Format::Swiss
    }
}

/// Rounds to so many decimals, without leaving a negative zero.
pub(super) fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale + 0.0
}
