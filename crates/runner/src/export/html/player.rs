//! A player's page. It can be handed out alone: it needs no other file, and holds nothing that
//! another player's program printed.

use std::collections::{HashMap, HashSet};

use damier_core::Color;
use damier_engine::score::describe;
use damier_referee::{
    Fixture, GameReport,
    tournament::{Participation, Played, Standing},
};
use maud::{Markup, PreEscaped, html};

use super::{
    INDEX, conditions, document, figures, interval, place, points,
    replay::{self, Replay},
    scrolling, time_per_move, transcripts,
};
use crate::export::{
    overview::{Overview, Row},
    selection::Selection,
    turning_point::{self, TurningPoint},
};

const SCRIPT: &str = include_str!("../web/viewer.js");

/// A game, as one of its players may see it.
pub(super) struct Shown<'a> {
    pub report: &'a GameReport,
    /// As it is scored.
    pub played: Played,
    pub player: usize,
    pub color: Color,
    pub opponent: usize,
    pub turning_point: Option<TurningPoint>,
}

impl Shown<'_> {
    /// The message of the player's own fault.
    pub(super) fn fault(&self) -> Option<&str> {
        let own = self.report.forfeits.iter().find(|forfeit| forfeit.color == self.color);
        own.map(|forfeit| forfeit.detail.as_str())
    }

    fn result(&self) -> &'static str {
        match self.played.result.winner(&self.played.fixture) {
            Some(winner) if winner == self.player => "win",
            Some(_) => "loss",
            None if self.played.result.half_points().is_some() => "draw",
            None => "void",
        }
    }

    /// Where the game turned, in a sentence or two.
    fn review(&self) -> Option<String> {
        let game = &self.report.game;
        let Some(TurningPoint { ply, better, before, after }) = self.turning_point else {
            let is_reviewed = turning_point::applies_to(self.report);
            return is_reviewed.then(|| "The review found no one move that lost it.".into());
        };
        let (position, played) = game.history().nth(ply)?;
        Some(format!(
            "It turned at {} {}, where {} went from {} to {}. The engine prefers {}.",
            replay::move_number(game, ply),
            position.notation(played),
            position.turn(),
            describe(before),
            if after == -damier_engine::score::WIN { "a loss".into() } else { describe(after) },
            position.notation(better),
        ))
    }
}

/// What the players' pages share.
pub(super) struct Pages<'a> {
    overview: &'a Overview<'a>,
    selection: &'a Selection,
    turning_points: &'a HashMap<Fixture, TurningPoint>,
    /// Each player's games, the void ones too.
    games: Vec<usize>,
    /// The ids of the games on the pages that repeat an earlier one.
    repeats: HashSet<u64>,
}

impl<'a> Pages<'a> {
    pub(super) fn new(
        overview: &'a Overview<'a>,
        selection: &'a Selection,
        turning_points: &'a HashMap<Fixture, TurningPoint>,
    ) -> Pages<'a> {
        let results = overview.tournament.results();
        let mut games = vec![0; results.players()];
        results.games().flat_map(|game| game.fixture.players).for_each(|at| games[at] += 1);
        let kept = (0..results.players()).flat_map(|player| selection.games_of(player));
        let mut repeats: HashSet<_> =
            kept.filter_map(|game| results.schedule().id(&game.fixture)).collect();
        results.distinct_games().for_each(|game| _ = repeats.remove(&game.id));
        Pages { overview, selection, turning_points, games, repeats }
    }

    /// The games on a player's page, in the order scheduled.
    fn games_of(&self, player: usize) -> Vec<Shown<'a>> {
        let results = self.overview.tournament.results();
        let shown = |report: &'a GameReport| {
            let played = results.get(results.schedule().id(&report.fixture)?)?;
            let [white, black] = report.players_by_color();
            let color = if white == player { Color::White } else { Color::Black };
            let opponent = if white == player { black } else { white };
            let turning_point = self.turning_points.get(&report.fixture).copied();
            Some(Shown { report, played, player, color, opponent, turning_point })
        };
        let mut games: Vec<_> = self.selection.games_of(player).filter_map(shown).collect();
        games.sort_by_key(|game| game.played.id);
        games
    }

    pub(super) fn render(&self, row: &Row) -> Markup {
        let games = self.games_of(row.standing.player);
        let all = self.games[row.standing.player];
        let links = html! { a href=(INDEX) { "All results" } a href="#games" { "Games" } };
        let content = html! {
            div { h1 { bdi { (row.name) } } p.quiet { (conditions(self.overview)) } }
            (self.summary(row))
            @if row.standing.participation == Participation::Retired {
                p.card.warning { "Retired after too many faults in a row: it loses all its games." }
            }
            @if !games.is_empty() { (viewer(self.overview)) }
            section #games .card.stack {
                h2 { "Games" }
                @if games.len() < all {
                    p.warning {
                        "This page shows " (games.len()) " of " (all) " games"
                        @if games.len() == self.selection.limit {
                            ": the first faults, losses, draws and wins, in equal shares as far as "
                            "there are any. The figures above count them all."
                        } @else {
                            ". The others were scored without being played, or left no moves."
                        }
                    }
                }
                @if !games.is_empty() { (self.list(&games)) }
            }
            @if row.is_model { (transcripts::render(&games)) }
            @if !games.is_empty() {
                script #replay type="application/json" {
                    (Replay::new(self.overview, &games).json())
                }
                script type="module" { (PreEscaped(SCRIPT)) }
            }
        };
        document(row.name, links, content)
    }

    fn summary(&self, row: &Row) -> Markup {
        let overview = self.overview;
        let Standing { wins, draws, losses, rating, effort, .. } = row.standing;
        let mut all = vec![
            ("Points", points(row.standing.points)),
            ("Wins, draws, losses", format!("{wins} / {draws} / {losses}")),
            (if overview.is_ranking { "Elo" } else { "Rating" }, interval(overview, rating)),
            ("Faults", row.faults.to_string()),
            ("Refused answers", effort.refused.to_string()),
            ("Time for a move", time_per_move(row)),
        ];
        if overview.is_ranking {
            all.insert(0, ("Place", format!("{} of {}", place(row), overview.rows.len())));
        }
        if effort.refusals.total() > 0 {
            all.push(("Refused, by kind", effort.refusals.to_string()));
        }
        if row.is_model {
            let tokens = format!("{} / {}", effort.prompt_tokens, effort.completion_tokens);
            all.push(("Tokens read, written", tokens));
        }
        let in_men = |loss: f64| ("Mean loss a move", format!("{:.2} men", loss / 100.0));
        all.extend(row.mean_loss.map(in_men));
        all.extend(row.fixed_rating().map(|rating| ("Rating on the fixed scale", rating)));
        figures(&all)
    }

    /// The table of games. The viewer shows a copy of a row's `story`.
    fn list(&self, games: &[Shown]) -> Markup {
        let table = html! {
            table.games {
                thead { tr {
                    th.text { "Game" } th.text { "Opponent" } th.text { "Result" }
                    th.text.wide { "Played as" } th.wide { "Plies" } th.text { "What happened" }
                } }
                tbody {
                    @for game in games {
                        @let number = game.played.id + 1;
                        tr {
                            th.text scope="row" {
                                a href={ "#game-" (number) } { "Game " (number) }
                            }
                            td.text { bdi { (self.overview.entrants[game.opponent].name) } }
                            td.text { span.tag.(game.result()) { (game.result()) } }
                            td.text.wide { (game.color) }
                            td.wide { (game.report.game.history().len()) }
                            td.text.story { (self.story(game)) }
                        }
                    }
                }
            }
        };
        scrolling("List of games", table)
    }

    fn story(&self, game: &Shown) -> Markup {
        let as_played = game.report.summary().result;
        html! {
            b { (game.report.outcome) "." }
            @if as_played.half_points() != game.played.result.half_points() {
                " It is scored otherwise, as a player was retired."
            }
            @if self.repeats.contains(&game.played.id) { " It repeats an earlier game." }
            @if let Some(review) = game.review() { " " (review) }
            @if let Some(fault) = game.fault() { pre { (fault) } }
        }
    }
}

/// The board and its controls, which `viewer.js` fills.
fn viewer(overview: &Overview) -> Markup {
    let button = |id: &str, label: &str, key: &str, sign: &str| {
        html! { button #(id) aria-label=(label) title={ (label) " (" (key) ")" } { (sign) } }
    };
    html! {
        noscript { p.card.warning { "The board needs JavaScript." } }
        section #viewer aria-label="Game viewer" tabindex="-1" hidden {
            div.table {
                p #top .player { span.disc {} bdi.name {} }
                (replay::board(overview.variant))
                p #bottom .player { span.disc {} bdi.name {} }
                div.row {
                    (button("first", "Start", "Home", "«"))
                    (button("back", "Previous move", "←", "‹"))
                    (button("forward", "Next move", "→", "›"))
                    (button("last", "End", "End", "»"))
                }
            }
            div.card.stack.panel {
                div.row {
                    h2 #title {}
                    (button("earlier", "Previous game", "P", "‹"))
                    (button("later", "Next game", "N", "›"))
                }
                div #story tabindex="0" role="group" aria-label="What happened" {}
                button #turn title="Turning point (T)" { "Turning point" }
                p #spoken role="status" {}
                (scrolling("Moves", html! {
                    table.moves {
                        thead { tr {
                            th.text { "Move" } th { "Time" } th { "Score" } th { "Depth" }
                        } }
                        tbody #moves {}
                    }
                }))
                p.quiet {
                    "Scores are the mover's own, in men; another program's are on its own page. "
                    span.wide { "Keys: ← → Home End; P and N for games; T for the turning point." }
                }
            }
        }
    }
}
