//! The first page. It holds nothing that a program printed.

use damier_core::Reason;
use damier_referee::{
    stats::{Sprt, Verdict},
    tournament::{Participation, SequentialTest, Standing},
};
use maud::{Markup, html};

use super::{
    conditions, count, cross_table, document, figures, interval, page_name, place, points,
    rating_plot, scrolling, time_per_move, unpaired,
};
use crate::export::overview::{Overview, Row};

pub(super) fn render(overview: &Overview) -> Markup {
    let title = match &overview.rows[..] {
        [rated, ..] if !overview.is_ranking => format!("The rating of {}", rated.name),
        [first, second] => format!("{} against {}", first.name, second.name),
        _ => "Tournament results".to_owned(),
    };
    let has_cross_table = overview.is_ranking && overview.rows.len() > 2;
    let heading = if overview.is_ranking { "Standings" } else { "Results" };
    let links = html! {
        a href="#standings" { (heading) }
        a href="#ratings" { "Ratings" }
        @if has_cross_table { a href="#cross-table" { "Cross table" } }
        a href="#pairs" { "Pairs" }
    };
    let content = html! {
        div { h1 { (title) } p.quiet { (conditions(overview)) } }
        (summary(overview))
        section #standings .card.stack { h2 { (heading) } (standings(overview)) }
        (unpaired::list(&unpaired::pages(overview.roster, overview.entrants.len())))
        section #ratings .card.stack { h2 { "Ratings" } (rating_plot::render(overview)) }
        @if has_cross_table {
            section #cross-table .card.stack.broad {
                h2 { "Cross table" } (cross_table::render(overview))
            }
        }
        section #pairs .card.stack { h2 { "Pairs of games" } (pentanomial(overview)) }
    };
    document(&title, links, content)
}

/// The figures of all games, and what a reader must know to judge them.
fn summary(overview: &Overview) -> Markup {
    let results = overview.tournament.results();
    let games = results.ended();
    let distinct = results.distinct_games().count() as u64;
    let plies: u64 = results.games().map(|game| u64::from(game.result.plies)).sum();
    let ended_by = |reason| results.games().filter(|game| game.result.reason == reason).count();
    let endings = Reason::ALL.iter().filter_map(|&reason| {
        Some(ended_by(reason)).filter(|&games| games > 0).map(|games| format!("{games} {reason}"))
    });
    let void = ended_by(Reason::Void) as u64;
    let mut all = vec![
        ("Games", games.to_string()),
        ("Distinct games", distinct.to_string()),
        ("Faults", overview.rows.iter().map(|row| row.faults).sum::<u64>().to_string()),
        ("Average length", format!("{:.0} plies", plies as f64 / games.max(1) as f64)),
    ];
    if !overview.is_ranking {
        all.insert(0, ("Rating", interval(overview, overview.rows[0].standing.rating)));
    }
    html! {
        (figures(&all))
        @if distinct < games {
            p.card.warning {
                "Only " (distinct) " of the " (games) " games are distinct. A game that repeats "
                "another move for move scores its points, but is no evidence: ratings, intervals "
                "and pairs count it once."
                @if overview.is_ranking { " Vary the games with " code { "--openings" } "." }
            }
        }
        @if void > 0 {
            p.card.warning { "Void, and counted for nobody: " (count(void, "game")) "." }
        }
        @if let Some(test) = overview.tournament.test() {
            p.card { (finding(test, overview.entrants[0].name)) }
        }
        p.quiet { "Endings: " (endings.collect::<Vec<_>>().join(", ")) "." }
    }
}

fn finding(test: &SequentialTest, name: &str) -> String {
    let Sprt { elo0, elo1 } = test.sprt;
    let lead = |is, not| format!("the lead of {name} is {is} Elo rather than {not}");
    let finding = match test.verdict() {
        Some(Verdict::H1) => format!("H1 accepted, {}", lead(elo1, elo0)),
        Some(Verdict::H0) => format!("H0 accepted, {}", lead(elo0, elo1)),
        None if test.has_given_up() => "no verdict, as further games told nothing new".into(),
        None => "no verdict within these games".into(),
    };
    format!("SPRT: {finding} (LLR {:+.2}, bounds ±{:.2}).", test.llr(), Sprt::bound())
}

/// A player's name, as a link if it has a page.
pub(super) fn name(overview: &Overview, row: &Row) -> Markup {
    let player = row.standing.player;
    html! {
        @if overview.is_ranking || player == overview.rows[0].standing.player {
            a href=(page_name(player, row.name)) title=(row.name) { bdi { (row.name) } }
        } @else {
            bdi { (row.name) }
        }
    }
}

fn standings(overview: &Overview) -> Markup {
    let is_ranking = overview.is_ranking;
    let is_swiss = overview.is_swiss();
    let is_rated = overview.roster.iter().any(|listed| listed.rating.is_some());
    let table = html! {
        table {
            thead { tr {
                @if is_ranking { th.place { "Place" } }
                th.text { "Player" } th { "Points" }
                th { "Wins" } th { "Draws" } th { "Losses" }
                @if is_swiss { th { "Byes" } }
                th { "Score" } th { "Elo ± 95%" }
                @if is_rated { th { "Rating" } }
                @if is_swiss { th { "Buchholz" } }
                @if is_ranking { th { abbr title="Sonneborn-Berger" { "SB" } } }
                th { "Faults" } th { "Refused" } th { "A move" }
            } }
            tbody {
                @for row in &overview.rows {
                    @let Standing { wins, draws, losses, rating, effort, .. } = row.standing;
                    tr {
                        @if is_ranking { td.place { (place(row)) } }
                        th.text scope="row" {
                            (name(overview, row))
                            @if row.standing.participation != Participation::Active {
                                " " span.tag { (row.status()) }
                            }
                        }
                        td { b { (points(row.standing.points)) } }
                        td { (wins) } td { (draws) } td { (losses) }
                        @if is_swiss { td { (row.standing.byes) } }
                        td { (format!("{:.1}%", row.score())) }
                        td { (interval(overview, rating)) }
                        @if is_rated { td { (row.fixed_rating().unwrap_or_default()) } }
                        @if is_swiss { td { (row.standing.buchholz) } }
                        @if is_ranking { td { (row.standing.sonneborn_berger) } }
                        td.bad[row.faults > 0] { (row.faults) }
                        td.bad[effort.refused > 0] { (effort.refused) }
                        td { (time_per_move(row)) }
                    }
                }
            }
        }
    };
    let is_retired = |row: &Row| row.standing.participation == Participation::Retired;
    html! {
        (scrolling("Table of results", table))
        p.quiet {
            @if is_ranking {
                "Places go by points, then by "
                (overview.tournament.settings().format.tie_breaks().join(", then "))
                ". Players who are level on all of these share a place (=). "
                @if is_swiss {
                    "Buchholz is the sum of the opponents' points. A bye counts as a meeting won. "
                }
                "Sonneborn-Berger (SB) is the sum of the opponents' points, each times the points "
                "scored against that opponent. "
            }
            @if is_rated {
                "Elo is the lead over the average player here. The rating is from further games "
                "against the engine's levels, on a fixed scale with a random mover at 0. "
            }
            "A fault is a failure that ends a game, such as a crash; refused answers were not legal."
            @if overview.rows.iter().any(is_retired) {
                " A retired player failed too often in a row, and loses all its games."
            }
        }
    }
}

fn pentanomial(overview: &Overview) -> Markup {
    let table = html! {
        table {
            thead { tr {
                th.text { "Player" }
                @for half_points in 0..5 { th { (points(f64::from(half_points) / 2.0)) } }
            } }
            tbody {
                @for row in overview.subjects() {
                    tr {
                        th.text scope="row" { (name(overview, row)) }
                        @for pairs in row.standing.pentanomial { td { (pairs) } }
                    }
                }
            }
        }
    };
    html! {
        p.quiet {
            "Pentanomial counts. Two players play each opening twice, with colours swapped: in how "
            "many such pairs of distinct games did a player score 0, ½, 1, 1½ and 2 points?"
        }
        (scrolling("Pentanomial counts", table))
    }
}
