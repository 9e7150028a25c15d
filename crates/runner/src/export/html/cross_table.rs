//! Each player's points against each other one.

use maud::{Markup, html};

use super::{index::name, points, scrolling};
use crate::export::overview::{Overview, Row};

/// The most rows and columns, as the cells grow with their square.
const MAX_PLAYERS: usize = 150;
/// With more players than this, the cells are small.
const ROOMY_PLAYERS: usize = 24;

/// The class that colours a cell, by the share of the points.
fn shade(share: f64) -> &'static str {
    match share {
        0.5 => "level",
        ..0.25 => "far-behind",
        ..0.5 => "behind",
        ..=0.75 => "ahead",
        _ => "far-ahead",
    }
}

pub(super) fn render(overview: &Overview) -> Markup {
    let tallies = overview.tournament.results().cross_table();
    let rows = &overview.rows[..overview.rows.len().min(MAX_PLAYERS)];
    let cell = |row: &Row, column: &Row| {
        let own = row.standing.player;
        let other = column.standing.player;
        let tally = tallies.get(&[own.min(other), own.max(other)]);
        let Some(tally) = tally.filter(|tally| tally.games() > 0.0) else {
            return html! { td.own[own == other] {} };
        };
        let games = tally.games();
        let scored = if own < other { tally.points() } else { games - tally.points() };
        let title = format!("{} of {games} against {}", points(scored), column.name);
        html! { td class=(shade(scored / games)) title=(title) { (points(scored)) } }
    };
    let table = html! {
        table.cross.dense[rows.len() > ROOMY_PLAYERS] {
            thead { tr {
                th.text { "Player" }
                @for (number, row) in (1..).zip(rows) { th title=(row.name) { (number) } }
            } }
            tbody {
                @for (number, row) in (1..).zip(rows) {
                    tr {
                        th.text scope="row" {
                            div.name { span.number { (number) } (name(overview, row)) }
                        }
                        @for column in rows { (cell(row, column)) }
                    }
                }
            }
        }
    };
    html! {
        p.quiet {
            "The points of each row's player against each column's: green for more than half, "
            "orange for less."
            @if rows.len() < overview.rows.len() {
                " Only the first " (rows.len()) " of " (overview.rows.len()) " players are shown."
            }
        }
        (scrolling("Points against each player", table))
    }
}
