//! Games as data for `viewer.js`, which knows no rule and computes no geometry.

use damier_core::{
    Color, Game, Piece, Position, Variant,
    geometry::{Board, Grid},
    notation::Style,
    rules,
};
use damier_engine::score::describe;
use damier_referee::MoveReport;
use maud::{Markup, PreEscaped, html};
use serde::Serialize;

use super::{player::Shown, time};
use crate::export::overview::Overview;

/// The side of a square, in the units of the picture.
const CELL: u32 = 100;
const CROWN: &str = "M-19 13-22-11-10-1 0-18 10-1 22-11 19 13z";

/// The empty board, and a picture of each piece. A cell has its place for either side below.
pub(super) fn board(variant: Variant) -> Markup {
    let &Board { width, height, grid, .. } = rules::of(variant).board;
    let centre = |index: u8| CELL * u32::from(index) + CELL / 2;
    let at = |x, y| format!("translate({}px,{}px)", centre(x), centre(y));
    let view_box = format!("0 0 {} {}", CELL * u32::from(width), CELL * u32::from(height));
    html! {
        svg #board .board.full[grid == Grid::Orthogonal] viewBox=(view_box) role="group" aria-label="Board" {
            defs {
                @for (letter, shade) in [('w', "light"), ('W', "light"), ('b', "dark"), ('B', "dark")] {
                    g #{ "piece-" (letter) } .piece.(shade) {
                        circle.shadow cy="4" r="37" {}
                        circle.body r="36" {}
                        @if letter.is_uppercase() { path.crown d=(CROWN) {} }
                        @else { circle.ring r="23" {} }
                    }
                }
            }
            @for square in variant.squares() {
                @let (x, y) = variant.coordinates(square);
                @let places = format!("--light:{};--dark:{}", at(x, y), at(width - 1 - x, height - 1 - y));
                g.square role="img" data-square=(square) style=(places) {
                    rect x="-50" y="-50" width=(CELL) height=(CELL) {}
                    text x="-48" y="-34" { (Style::usual(variant).path(variant, &[square], false)) }
                    use {}
                }
            }
        }
    }
}

/// One letter for each cell of [`board`].
fn letters(position: &Position) -> Vec<char> {
    let letter = |square| match position.piece_at(square) {
        None => '.',
        Some(Piece { color: Color::White, king: false }) => 'w',
        Some(Piece { color: Color::White, king: true }) => 'W',
        Some(Piece { color: Color::Black, king: false }) => 'b',
        Some(Piece { color: Color::Black, king: true }) => 'B',
    };
    position.variant().squares().map(letter).collect()
}

/// `12.` for a move of the variant's first mover, and `12…` for the reply.
pub(super) fn move_number(game: &Game, ply: usize) -> String {
    let start = game.start();
    let ply = ply + usize::from(start.turn() != start.variant().first_mover());
    format!("{}{}", ply / 2 + 1, if ply.is_multiple_of(2) { "." } else { "…" })
}

/// A move. It is an array in JSON, as field names would double the size of a page.
#[derive(Serialize)]
struct Step(
    /// The move with its number.
    String,
    /// Each cell that it changes, with its new letter.
    Vec<(usize, char)>,
    /// Its time, score, depth and refused answers, as far as they are known and may be shown.
    Vec<String>,
);

#[derive(Serialize)]
struct Side<'a> {
    name: &'a str,
    shade: &'static str,
}

#[derive(Serialize)]
struct ReplayedGame<'a> {
    number: u64,
    own: Side<'a>,
    opponent: Side<'a>,
    start: String,
    steps: Vec<Step>,
    /// The index of the step at which it turned.
    turn: Option<usize>,
    /// The number of steps after which the board is first shown.
    focus: usize,
}

/// The games of one page.
pub(super) struct Replay<'a>(Vec<ReplayedGame<'a>>);

impl<'a> Replay<'a> {
    pub(super) fn new(overview: &Overview<'a>, games: &[Shown]) -> Replay<'a> {
        Replay(games.iter().map(|game| replayed(overview, game)).collect())
    }

    /// As JSON in which no name can end the `script` element.
    pub(super) fn json(&self) -> Markup {
        let json = serde_json::to_string(&self.0).expect("strings and numbers are valid JSON");
        PreEscaped(json.replace('<', "\\u003c"))
    }
}

fn remarks(turn: &MoveReport) -> Vec<String> {
    let mut remarks = vec![
        time(turn.time),
        turn.score.map(describe).unwrap_or_default(),
        turn.depth.map(|depth| depth.to_string()).unwrap_or_default(),
        if turn.refused > 0 { format!("{} refused", turn.refused) } else { String::new() },
    ];
    while remarks.pop_if(|remark| remark.is_empty()).is_some() {}
    remarks
}

fn replayed<'a>(overview: &Overview<'a>, shown: &Shown) -> ReplayedGame<'a> {
    let Shown { report, color, .. } = *shown;
    let game = &report.game;
    let entrants = &overview.entrants;
    let mut cells = letters(game.start());
    let start = cells.iter().collect();
    let mut steps = Vec::with_capacity(game.history().len());
    for (ply, (position, mv)) in game.history().enumerate() {
        let mut next = *position;
        next.play_unchecked(mv);
        let before = std::mem::replace(&mut cells, letters(&next));
        let changes = cells.iter().copied().enumerate().filter(|&(at, now)| before[at] != now);
        let is_private = position.turn() != color && entrants[shown.opponent].is_program;
        let remarks = match report.turn(ply) {
            Some(turn) if is_private => vec![time(turn.time)],
            Some(turn) => remarks(turn),
            None if ply < report.opening_plies => vec!["opening".into()],
            None => Vec::new(),
        };
        let text = format!("{} {}", move_number(game, ply), position.notation(mv));
        steps.push(Step(text, changes.collect(), remarks));
    }
    let side = |player: usize, color| Side {
        name: entrants[player].name,
        shade: if color == Color::White { "light" } else { "dark" },
    };
    let turn = shown.turning_point.map(|point| point.ply);
    ReplayedGame {
        number: shown.played.id + 1,
        own: side(shown.player, color),
        opponent: side(shown.opponent, !color),
        start,
        focus: if shown.fault().is_some() { steps.len() } else { 0 },
        steps,
        turn,
    }
}
