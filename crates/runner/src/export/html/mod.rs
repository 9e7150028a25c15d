//! The report: an index, and one page for each player. Every page is one file that loads nothing.

mod cross_table;
mod index;
mod player;
mod rating_plot;
mod replay;
mod transcripts;
mod unpaired;

use std::{collections::HashMap, time::Duration};

use damier_referee::{Fixture, GameReport, stats::Rating};
use maud::{Markup, PreEscaped, html};
use rayon::prelude::*;

use super::{
    ExportError,
    files::Folder,
    overview::{Overview, Row, rounded},
    selection::Selection,
    turning_point::{self, TurningPoint},
};
use crate::Listed;

pub(super) const INDEX: &str = "index.html";
/// The most letters of a name that go into a file's.
const MAX_SLUG: usize = 40;
const STYLE: &str = include_str!("../web/report.css");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// The file of a player's page. Its number keeps like names apart on any file system.
fn page_name(player: usize, name: &str) -> String {
    let name: String = name.to_lowercase().chars().take(MAX_SLUG).collect();
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.flat_map(|word| ["-", word]).collect();
    format!("player-{}{slug}.html", player + 1)
}

/// Every file that a report may have.
pub(super) fn file_names(names: &[String], roster: &[Listed]) -> Vec<String> {
    let unpaired = unpaired::pages(roster, names.len()).into_iter().map(|(page, _)| page);
    let pages = names.iter().enumerate().map(|(player, name)| page_name(player, name));
    pages.chain(unpaired).chain([INDEX.to_owned()]).collect()
}

/// The turning point of each game on the pages that has one.
fn review(
    overview: &Overview,
    selection: &Selection,
    jobs: usize,
) -> HashMap<Fixture, TurningPoint> {
    let shown = overview.subjects().iter().flat_map(|row| selection.games_of(row.standing.player));
    let mut games: Vec<_> = shown.filter(|game| turning_point::applies_to(game)).collect();
    games.sort_by_key(|game| game.fixture);
    games.dedup_by_key(|game| game.fixture);
    let nodes = turning_point::nodes_per_game(games.len());
    let find = |game: &&GameReport| Some((game.fixture, turning_point::find(game, nodes)?));
    let threads = Some(jobs.min(games.len())).filter(|&threads| threads > 1);
    match threads.and_then(|count| rayon::ThreadPoolBuilder::new().num_threads(count).build().ok())
    {
        Some(pool) => pool.install(|| games.par_iter().filter_map(find).collect()),
        None => games.iter().filter_map(find).collect(),
    }
}

/// The player whose page has this file name.
pub(super) fn player_of_page(names: &[String], page: &str) -> Option<usize> {
    names.iter().enumerate().position(|(player, name)| page_name(player, name) == page)
}

/// The `html` element of a player's page, or else of the index.
pub(super) fn render(overview: &Overview, selection: &Selection, player: Option<usize>) -> String {
    let Some(row) = overview.rows.iter().find(|row| Some(row.standing.player) == player) else {
        return index::render(overview).into_string();
    };
    player::Pages::new(overview, selection, &review(overview, selection, 1))
        .render(row)
        .into_string()
}

/// Writes all pages, and removes those of an earlier report.
pub(super) fn write(
    folder: &Folder,
    overview: &Overview,
    selection: &Selection,
    jobs: usize,
) -> Result<(), ExportError> {
    let turning_points = review(overview, selection, jobs);
    let pages = player::Pages::new(overview, selection, &turning_points);
    let mut names = vec![INDEX.to_owned()];
    for row in overview.subjects() {
        let name = page_name(row.standing.player, row.name);
        folder.write(&name, &pages.render(row).into_string())?;
        names.push(name);
    }
    for (name, listed) in unpaired::pages(overview.roster, overview.entrants.len()) {
        folder.write(&name, &unpaired::render(listed).into_string())?;
        names.push(name);
    }
    folder.write(INDEX, &index::render(overview).into_string())?;
    folder.remove_stale(&names.iter().map(String::as_str).collect())
}

/// What all pages have around their content.
fn document(title: &str, links: Markup, content: Markup) -> Markup {
    html! {
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) " · Damier" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    span.brand { span.logo {} "Damier" }
                    nav aria-label="Report" { (links) }
                }
                main.stack { (content) }
            }
        }
    }
}

/// The variant, the format, the clock and the seed, in one line.
fn conditions(overview: &Overview) -> String {
    let settings = overview.tournament.settings();
    let players = overview.rows.len();
    let format = match players {
        _ if !overview.is_ranking => "rating on the fixed scale".to_owned(),
        2 => "match of two".to_owned(),
        _ => format!("{} of {players} players", settings.format),
    };
    format!("{} · {format} · {} · seed {}", overview.variant, settings.clock, settings.seed)
}

/// A card with a few figures, each a label and a value.
fn figures(figures: &[(&str, String)]) -> Markup {
    html! {
        dl.card.figures {
            @for (label, value) in figures { div { dt { (label) } dd { (value) } } }
        }
    }
}

/// A table that scrolls, also by the keys, where it does not fit.
fn scrolling(label: &str, table: Markup) -> Markup {
    html! { div.scroll role="group" aria-label=(label) tabindex="0" { (table) } }
}

/// `1 game`, `2 games`.
fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `½`, `3`, `3½`.
fn points(points: f64) -> String {
    match (points.trunc(), points.fract() > 0.0) {
        (0.0, true) => "½".into(),
        (whole, true) => format!("{whole}½"),
        (whole, false) => whole.to_string(),
    }
}

/// `3`, or `3=` for a shared one.
fn place(row: &Row) -> String {
    format!("{}{}", row.standing.place, if row.shares_place { "=" } else { "" })
}

/// A lead has a sign; a rating on the fixed scale has none.
fn elo(overview: &Overview, elo: f64) -> String {
    let elo = rounded(elo, 0);
    let text = if overview.is_ranking && elo > 0.0 { format!("+{elo}") } else { elo.to_string() };
    text.replace('-', "−")
}

/// A rating with its interval, unless it is fixed.
fn interval(overview: &Overview, rating: Rating) -> String {
    let centre = elo(overview, rating.elo);
    if rating.error > 0.0 { format!("{centre} ± {:.0}", rating.error) } else { centre }
}

/// A time with about three digits.
fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        0.0 => "0 ms".into(),
        seconds @ ..0.01 => format!("{:.2} ms", 1e3 * seconds),
        seconds @ ..1.0 => format!("{:.0} ms", 1e3 * seconds),
        seconds => format!("{seconds:.1} s"),
    }
}

/// The time that a player took for an average move.
fn time_per_move(row: &Row) -> String {
    time(row.standing.effort.time_per_move())
}
