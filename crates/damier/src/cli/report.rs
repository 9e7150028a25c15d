//! The results of a match, for people and for programs.

use std::io;

use damier_core::{Reason, Variant};
use damier_players::PlayerSpec;
use damier_referee::{
    Refusals,
    stats::{Sprt, Verdict},
    tournament::{Format, Participation, Played, Repetition, SequentialTest, Standing, Tournament},
};
use damier_runner::{Finished, Match};
use serde::{Serialize, Serializer};

use super::{
    args::Broken,
    output::{complain, print_json, print_table, say},
};

/// A cross table of more players is too wide for a terminal.
const MAX_CROSS_TABLE: usize = 30;

/// A match that is over.
pub(super) struct Report<'a> {
    names: &'a [String],
    players: &'a [PlayerSpec],
    variant: Variant,
    tournament: &'a Tournament,
    finished: &'a Finished,
    standings: Vec<Standing>,
    repetition: Repetition,
    skipped: &'a [Broken],
}

#[derive(Serialize)]
pub(super) struct Json<'a> {
    players: Vec<PlayerEntry<'a>>,
    #[serde(serialize_with = "stream_games")]
    games: &'a Report<'a>,
    distinct_games: u64,
    format: &'static str,
    tie_breaks: &'static [&'static str],
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtEntry>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    skipped: &'a [Broken],
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<String>,
}

#[derive(Serialize)]
struct SprtEntry {
    elo0: f64,
    elo1: f64,
    llr: f64,
    bound: f64,
    accepted: Option<&'static str>,
}

#[derive(Serialize)]
struct PlayerEntry<'a> {
    name: &'a str,
    wins: u64,
    draws: u64,
    losses: u64,
    elo: f64,
    elo_error: f64,
    points: f64,
    place: usize,
    byes: u64,
    pentanomial: [u64; 5],
    moves: u64,
    refused: u64,
    refusals: Refusals,
    prompt_tokens: u64,
    completion_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_loss: Option<f64>,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds_per_move: Option<f64>,
    retired: bool,
}

#[derive(Serialize)]
struct GameEntry {
    first: usize,
    second: usize,
    winner: Option<usize>,
    reason: &'static str,
    plies: u32,
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    round: Option<usize>,
}

/// Writes the games one by one, so that a million of them need no memory.
fn stream_games<S: Serializer>(report: &&Report, serializer: S) -> Result<S::Ok, S::Error> {
    let results = report.tournament.results();
    serializer.collect_seq(results.games().map(|game| GameEntry {
        first: game.fixture.players[0],
        second: game.fixture.players[1],
        winner: game.result.winner(&game.fixture),
        reason: game.result.reason.name(),
        plies: game.result.plies,
        message: report.message(&game),
        round: report.is_swiss().then(|| results.schedule().stage_of(game.id) + 1),
    }))
}

/// Rounds to a multiple of `1 / scale`, without leaving a negative zero.
fn rounded(value: f64, scale: f64) -> f64 {
    (value * scale).round() / scale + 0.0
}

fn is_retired(standing: &Standing) -> bool {
    standing.participation == Participation::Retired
}

impl<'a> Report<'a> {
    pub(super) fn new(plan: &'a Match, finished: &'a Finished, skipped: &'a [Broken]) -> Self {
        let tournament = &finished.tournament;
        Report {
            names: &plan.lineup.names,
            variant: plan.start.variant(),
            tournament,
            finished,
            players: &plan.lineup.players,
            standings: tournament.standings(),
            repetition: tournament.results().repetition(),
            skipped,
        }
    }

    fn is_swiss(&self) -> bool {
        self.tournament.settings().format == Format::Swiss
    }

    fn retirement(&self, player: usize) -> String {
        let faults = self.tournament.settings().retire_after.unwrap_or_default();
        let plural = if faults == 1 { "" } else { "s in a row" };
        format!("{} was retired after {faults} fault{plural}", self.names[player])
    }

    /// The fault that decided a game.
    fn message(&self, game: &Played) -> Option<String> {
        let results = self.tournament.results();
        let players = game.fixture.players;
        let retired = players.into_iter().find(|&player| results.is_withdrawn(player));
        let is_awarded = matches!(game.result.reason, Reason::Abandoned | Reason::Void);
        match results.faults(game.id) {
            [Some(first), Some(second)] => {
                let [a, b] = players.map(|player| &self.names[player]);
                Some(format!("{a}: {first}; {b}: {second}"))
            }
            _ if is_awarded && retired.is_some() => retired.map(|player| self.retirement(player)),
            [first, second] => first.or(second).map(String::from),
        }
    }

    fn note_on_repeats(&self) -> Option<String> {
        let Repetition { distinct, repeats } = self.repetition;
        let games = self.tournament.results().ended();
        let test = if self.tournament.test().is_some() { " and the test" } else { "" };
        (repeats > 0).then(|| {
            format!(
                "Only {distinct} of the {games} games are distinct; the ratings{test} count a repeated game once. --openings varies them, as in --openings random:4."
            )
        })
    }

    pub(super) fn json(&self) -> Json<'_> {
        let mut standings = self.standings.clone();
        standings.sort_by_key(|standing| standing.player);
        let players = standings.iter().map(|standing| PlayerEntry {
            name: &self.names[standing.player],
            wins: standing.wins,
            draws: standing.draws,
            losses: standing.losses,
            elo: rounded(standing.rating.elo, 100.0),
            elo_error: rounded(standing.rating.error, 100.0),
            points: standing.points,
            place: standing.place,
            byes: standing.byes,
            pentanomial: standing.pentanomial,
            moves: standing.effort.moves,
            refused: standing.effort.refused,
            seconds: rounded(standing.effort.time.as_secs_f64(), 1e6),
            refusals: standing.effort.refusals,
            prompt_tokens: standing.effort.prompt_tokens,
            completion_tokens: standing.effort.completion_tokens,
            mean_loss: self.finished.mean_losses[standing.player],
            seconds_per_move: self.players[standing.player]
                .is_model()
                .then(|| rounded(standing.effort.time_per_move().as_secs_f64(), 1e6)),
            retired: is_retired(standing),
        });
        let sprt = self.tournament.test().map(|test| SprtEntry {
            elo0: test.sprt.elo0,
            elo1: test.sprt.elo1,
            llr: test.llr(),
            bound: Sprt::bound(),
            accepted: test
                .verdict()
                .map(|verdict| if verdict == Verdict::H0 { "H0" } else { "H1" }),
        });
        let settings = self.tournament.settings();
        Json {
            players: players.collect(),
            games: self,
            distinct_games: self.repetition.distinct,
            format: settings.format.name(),
            tie_breaks: settings.format.tie_breaks(),
            seed: settings.seed,
            sprt,
            skipped: self.skipped,
            stopped: self.finished.stop.as_ref().map(ToString::to_string),
        }
    }

    pub(super) fn print_as_json(&self) -> io::Result<()> {
        self.note_on_repeats().inspect(|note| complain("note", note));
        print_json(&self.json())
    }

    pub(super) fn print_as_table(&self) -> io::Result<()> {
        let results = self.tournament.results();
        let settings = self.tournament.settings();
        let games = results.ended();
        let plural = if games == 1 { "" } else { "s" };
        let format = match settings.format {
            Format::RoundRobin => String::new(),
            Format::Gauntlet => " in a gauntlet".into(),
            Format::Swiss => {
                format!(" in a Swiss of {} rounds", results.schedule().stages().count())
            }
        };
        say!("{games} game{plural} of {}{format}, seed {}\n", self.variant, settings.seed)?;
        self.print_standings()?;
        self.print_models()?;
        if (3..=MAX_CROSS_TABLE).contains(&self.standings.len()) {
            self.print_cross_table()?;
        }
        say!("")?;
        for remark in self.remarks() {
            say!("{remark}")?;
        }
        let mut counts = vec![0; Reason::ALL.len()];
        let mut plies = 0;
        for Played { result, .. } in results.games() {
            let known = Reason::ALL.iter().position(|&reason| reason == result.reason);
            known.into_iter().for_each(|index| counts[index] += 1);
            plies += u64::from(result.plies);
        }
        let endings = counts.iter().zip(Reason::ALL).filter(|(count, _)| **count > 0);
        let endings: Vec<_> = endings.map(|(count, reason)| format!("{count} {reason}")).collect();
        let average = plies as f64 / games.max(1) as f64;
        say!("Endings: {}. Average length: {average:.0} plies.", endings.join(", "))
    }

    fn print_standings(&self) -> io::Result<()> {
        type Column = (&'static str, bool, fn(&Standing) -> String);
        let is_field = self.standings.len() > 2;
        let has_refusals = self.standings.iter().any(|standing| standing.effort.refused > 0);
        let has_ties = is_field && self.has_ties();
        let columns: [Column; 12] = [
            ("Place", is_field, |own| own.place.to_string()),
            ("Points", is_field, |own| own.points.to_string()),
            ("Buchholz", has_ties && self.is_swiss(), |own| own.buchholz.to_string()),
            ("SB", has_ties, |own| own.sonneborn_berger.to_string()),
            ("Wins", true, |own| own.wins.to_string()),
            ("Draws", true, |own| own.draws.to_string()),
            ("Losses", true, |own| own.losses.to_string()),
            ("Byes", self.standings.iter().any(|own| own.byes > 0), |own| own.byes.to_string()),
            ("Score", true, |own| {
                let points = own.wins as f64 + own.draws as f64 / 2.0;
                format!("{:.1}%", 100.0 * points / own.games().max(1) as f64)
            }),
            ("Elo", true, |own| format!("{:+}", rounded(own.rating.elo, 1.0))),
            ("± 95%", true, |own| format!("{:.0}", own.rating.error)),
            ("Refused", has_refusals, |own| own.effort.refused.to_string()),
        ];
        let shown = || columns.iter().filter(|(_, is_shown, _)| *is_shown);
        let head = ["Player"].into_iter().chain(shown().map(|column| column.0)).map(String::from);
        let row = |own: &Standing| {
            let cells = shown().map(|(_, _, cell)| cell(own));
            [self.names[own.player].clone()].into_iter().chain(cells).collect()
        };
        let rows: Vec<_> =
            [head.collect()].into_iter().chain(self.standings.iter().map(row)).collect();
        print_table(&rows)
    }

    /// What each language model has used, and how well it has moved.
    fn print_models(&self) -> io::Result<()> {
        let head = ["Model", "Moves", "Tokens read", "Written", "Time a move", "Mean loss"];
        let mut rows = vec![head.map(String::from).to_vec()];
        let models = self.standings.iter().filter(|own| self.players[own.player].is_model());
        for &Standing { player, effort, .. } in models {
            let loss = self.finished.mean_losses[player];
            rows.push(vec![
                self.names[player].clone(),
                effort.moves.to_string(),
                effort.prompt_tokens.to_string(),
                effort.completion_tokens.to_string(),
                format!("{:.1?}", effort.time_per_move()),
                loss.map_or("-".into(), |loss| format!("{:.2} men", loss / 100.0)),
            ]);
        }
        if rows.len() == 1 {
            return Ok(());
        }
        say!("")?;
        print_table(&rows)
    }

    fn has_ties(&self) -> bool {
        self.standings.windows(2).any(|two| two[0].points == two[1].points)
    }

    /// The points of each row's player against each column's, the best first.
    fn print_cross_table(&self) -> io::Result<()> {
        let count = self.standings.len();
        let mut points = vec![vec!["-".to_owned(); count]; count];
        for ([a, b], tally) in self.tournament.results().cross_table() {
            points[a][b] = tally.points().to_string();
            points[b][a] = (tally.games() - tally.points()).to_string();
        }
        let numbers = (1..=count).map(|number| number.to_string());
        let mut rows =
            vec![["Points against".to_owned()].into_iter().chain(numbers).collect::<Vec<_>>()];
        for (number, own) in (1..).zip(&self.standings) {
            let cells = self.standings.iter().map(|other| points[own.player][other.player].clone());
            let name = format!("{number:>2} {}", self.names[own.player]);
            rows.push([name].into_iter().chain(cells).collect());
        }
        say!("")?;
        print_table(&rows)
    }

    /// The lines under the tables.
    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.standings.len() > 2 && self.has_ties() {
            let order = self.tournament.settings().format.tie_breaks().join(", then ");
            remarks.push(format!("Ties are broken by {order}; players still level share a place."));
        }
        let first = self.standings.iter().find(|own| own.player == 0);
        if let Some(own) = first.filter(|own| self.standings.len() == 2 && own.games() > 2) {
            let counts = own.pentanomial;
            remarks.push(format!(
                "Pentanomial (pairs in which {} scored 0, ½, 1, 1½, 2): {counts:?}.",
                self.names[0]
            ));
        }
        remarks.extend(self.tournament.test().map(|test| self.describe_test(test)));
        remarks.extend(self.note_on_repeats());
        for own in self.standings.iter().filter(|own| own.effort.refusals.total() > 0) {
            let name = &self.names[own.player];
            remarks.push(format!("Refused answers of {name}: {}.", own.effort.refusals));
        }
        let retired = self.standings.iter().filter(|own| is_retired(own));
        remarks.extend(
            retired.map(|own| format!("{}, and loses all its games.", self.retirement(own.player))),
        );
        remarks.extend(
            self.skipped
                .iter()
                .map(|broken| format!("{} was left out: it cannot start.", broken.name)),
        );
        remarks
    }

    fn describe_test(&self, test: &SequentialTest) -> String {
        let Sprt { elo0, elo1 } = test.sprt;
        let name = &self.names[0];
        let finding = match test.verdict() {
            Some(Verdict::H1) => {
                format!("H1 accepted, the lead of {name} is {elo1} Elo rather than {elo0}")
            }
            Some(Verdict::H0) => {
                format!("H0 accepted, the lead of {name} is {elo0} Elo rather than {elo1}")
            }
            None if test.has_given_up() => "no verdict, stopped as no new games came".into(),
            None => "no verdict within these games".into(),
        };
        format!("SPRT: {finding} (LLR {:+.2}, bounds ±{:.2}).", test.llr(), Sprt::bound())
    }
}
