//! The results of a match, for people and for programs.

use std::io;

use damier_core::Reason;
use damier_referee::stats::{Sprt, Verdict};
use damier_runner::{Results, Standing, Tournament};
use serde::{Serialize, Serializer};

use super::output::{print_json, print_table, say};

#[derive(Serialize)]
struct Report<'a> {
    players: Vec<PlayerEntry<'a>>,
    #[serde(serialize_with = "stream_games")]
    games: &'a Results,
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtEntry>,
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
}

#[derive(Serialize)]
struct GameEntry {
    first: usize,
    second: usize,
    winner: Option<usize>,
    reason: &'static str,
    plies: u32,
}

/// Writes the games one by one, so that a million of them need no memory.
fn stream_games<S: Serializer>(results: &&Results, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(results.games().map(|(fixture, record)| GameEntry {
        first: fixture.players[0],
        second: fixture.players[1],
        winner: record.winner(&fixture),
        reason: record.reason.name(),
        plies: record.plies,
    }))
}

/// Rounds to a multiple of `1 / scale`, without leaving a negative zero.
fn rounded(value: f64, scale: f64) -> f64 {
    (value * scale).round() / scale + 0.0
}

pub(super) fn print_as_json(tournament: &Tournament, results: &Results) -> io::Result<()> {
    let players = tournament.names.iter().zip(results.standings()).map(|(name, standing)| {
        let Standing { wins, draws, losses, rating } = standing;
        let (elo, elo_error) = (rounded(rating.elo, 100.0), rounded(rating.error, 100.0));
        PlayerEntry { name, wins, draws, losses, elo, elo_error }
    });
    let sprt = results.sprt().map(|(Sprt { elo0, elo1 }, llr, verdict)| {
        let accepted = verdict.map(|verdict| if verdict == Verdict::H0 { "H0" } else { "H1" });
        SprtEntry { elo0, elo1, llr, bound: Sprt::bound(), accepted }
    });
    print_json(&Report { players: players.collect(), games: results, seed: tournament.seed, sprt })
}

pub(super) fn print_as_table(tournament: &Tournament, results: &Results) -> io::Result<()> {
    let games = results.games().count();
    let plural = if games == 1 { "" } else { "s" };
    say!("{games} game{plural} of {}, seed {}\n", tournament.start.variant(), tournament.seed)?;

    let mut ranking: Vec<_> = results.standings().into_iter().enumerate().collect();
    ranking.sort_by_key(|(_, standing)| std::cmp::Reverse(2 * standing.wins + standing.draws));
    let mut rows = vec![
        ["Player", "Wins", "Draws", "Losses", "Score", "Elo", "± 95%"].map(String::from).to_vec(),
    ];
    for &(player, Standing { wins, draws, losses, rating }) in &ranking {
        let score =
            100.0 * (wins as f64 + draws as f64 / 2.0) / (wins + draws + losses).max(1) as f64;
        rows.push(vec![
            tournament.names[player].clone(),
            wins.to_string(),
            draws.to_string(),
            losses.to_string(),
            format!("{score:.1}%"),
            format!("{:+}", rounded(rating.elo, 1.0)),
            format!("{:.0}", rating.error),
        ]);
    }
    print_table(&rows)?;
    if ranking.len() > 2 {
        print_cross_table(
            tournament,
            results,
            &ranking.iter().map(|&(player, _)| player).collect::<Vec<_>>(),
        )?;
    }
    if let Some((Sprt { elo0, elo1 }, llr, verdict)) = results.sprt() {
        let name = &tournament.names[0];
        let finding = match verdict {
            Some(Verdict::H1) => {
                format!("H1 accepted, the lead of {name} is {elo1} Elo rather than {elo0}")
            }
            Some(Verdict::H0) => {
                format!("H0 accepted, the lead of {name} is {elo0} Elo rather than {elo1}")
            }
            None => "no verdict within these games".into(),
        };
        say!("\nSPRT: {finding} (LLR {llr:+.2}, bounds ±{:.2}).", Sprt::bound())?;
    }

    let endings = Reason::ALL.iter().filter_map(|&reason| {
        let count = results.games().filter(|(_, record)| record.reason == reason).count();
        (count > 0).then(|| format!("{count} {reason}"))
    });
    let plies: u64 = results.games().map(|(_, record)| u64::from(record.plies)).sum();
    let average = plies as f64 / games.max(1) as f64;
    say!(
        "\nEndings: {}. Average length: {average:.0} plies.",
        endings.collect::<Vec<_>>().join(", ")
    )
}

/// The points of each row's player against each column's, the best first.
fn print_cross_table(
    tournament: &Tournament,
    results: &Results,
    ranking: &[usize],
) -> io::Result<()> {
    let mut points = vec![vec!["-".to_owned(); ranking.len()]; ranking.len()];
    for (a, b, tally) in results.tallies() {
        points[a][b] = tally.points().to_string();
        points[b][a] = (tally.games() - tally.points()).to_string();
    }
    let ranks = (1..=ranking.len()).map(|rank| rank.to_string());
    let mut rows = vec![["Points against".to_owned()].into_iter().chain(ranks).collect::<Vec<_>>()];
    for (rank, &player) in (1..).zip(ranking) {
        let cells = ranking.iter().map(|&other| points[player][other].clone());
        rows.push(
            [format!("{rank:>2} {}", tournament.names[player])].into_iter().chain(cells).collect(),
        );
    }
    say!("")?;
    print_table(&rows)
}
