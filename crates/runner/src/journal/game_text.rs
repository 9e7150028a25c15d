//! A report as a game of a PDN file, and back.

use std::time::SystemTime;

use damier_core::{Color, Game, Outcome, Reason};
use damier_pdn::{GameResult, Item, Record};
use damier_referee::{Fixture, Forfeit, GameReport, MoveReport, outcome_of};

use super::{Header, comments, header::time_control};

pub(super) const EVENT: &str = "Damier match";
pub(super) const SITE: &str = "Local";

/// The `Date` tag: today, in UTC.
fn today() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()[..10].replace('-', ".")
}

/// Appends a game, and a blank line.
pub(super) fn write(out: &mut String, header: &Header, report: &GameReport) {
    let [white, black] = report.players_by_color().map(|at| header.entrants[at].shown.as_str());
    // `torn.rs` knows these tags and their order.
    let tags = [
        ("Event", EVENT),
        ("Site", SITE),
        ("Date", &today()),
        ("Round", &(report.id + 1).to_string()),
        ("White", white),
        ("Black", black),
        ("TimeControl", &time_control(header.settings.clock)),
        ("Seed", &header.settings.seed.to_string()),
        ("MatchKey", &header.key),
        ("Entrants", &header.entrants.len().to_string()),
        ("PlayerKeys", &header.player_keys_tag(&report.fixture)),
        ("Pair", &header.pair_tag(report.fixture.pair)),
        ("OpeningPlies", &report.opening_plies.to_string()),
        ("Continues", &header.continues),
    ];
    let tags = &tags[..tags.len() - usize::from(header.continues.is_empty())];
    let comment = |ply: usize, mover: Color, text: &mut String| {
        report.turn(ply).into_iter().for_each(|turn| comments::write(text, turn, mover));
    };
    damier_pdn::write_commented_game(out, tags, &report.game, Some(report.outcome), comment);
}

/// The value of a tag, whatever the case of its name.
pub(super) fn tag<'a>(record: &'a Record, name: &str) -> Option<&'a str> {
    let found = record.tags.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.trim())
}

pub(super) fn number(record: &Record, name: &str) -> Option<u64> {
    tag(record, name)?.parse().ok()
}

/// How a game ended, as its tags say.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ending {
    winner: Option<Color>,
    reason: Reason,
    pub(super) plies: usize,
}

/// The ending of a game that has one, and all its moves.
pub(super) fn ending(record: &Record) -> Option<Ending> {
    record.start?;
    let termination = tag(record, "Termination").unwrap_or_default();
    let named = Reason::ALL.iter().copied().find(|r| r.name().eq_ignore_ascii_case(termination));
    let written = record.main_items().filter(|item| matches!(item, Item::Move(_))).count();
    let on_board = || record.game(usize::MAX)?.outcome();
    let counted = number(record, "PlyCount").map(|plies| plies as usize);
    let plies = counted.or_else(|| on_board().map(|_| written)).filter(|&own| own <= written)?;
    let winner = match record.result() {
        Some(GameResult::Win(winner)) => Some(winner),
        Some(GameResult::Draw) => None,
        None => return (named? == Reason::Void).then_some(Ending::void(plies)),
    };
    let reason = named
        .filter(|&reason| reason != Reason::Void)
        .or_else(|| on_board().map(Outcome::reason))
        .unwrap_or(if winner.is_some() { Reason::Resignation } else { Reason::MaxPlies });
    Some(Ending { winner, reason, plies })
}

impl Ending {
    fn void(plies: usize) -> Ending {
        Ending { winner: None, reason: Reason::Void, plies }
    }
}

/// What the comments say of each move of the main line.
fn turns(record: &Record) -> Vec<MoveReport> {
    let mut turns = Vec::new();
    let mut mover = Color::White;
    for item in record.main_items() {
        match item {
            Item::Move(written) => {
                let Some((position, _)) = written.played else { continue };
                mover = position.turn();
                turns.push(MoveReport::default());
            }
            Item::Comment(text) => {
                turns.last_mut().into_iter().for_each(|turn| comments::read(text, mover, turn));
            }
            _ => {}
        }
    }
    turns
}

fn has_same_moves(a: &Game, b: &Game) -> bool {
    a.start() == b.start() && a.history().map(|(_, mv)| mv).eq(b.history().map(|(_, mv)| mv))
}

/// The report of a game as the file has it. What PDN does not hold comes from the `journalled`
/// report, as far as the game has not been edited since. The id is left to the caller.
pub(super) fn read(
    record: &Record,
    ending: Ending,
    fixture: Fixture,
    opening_plies: usize,
    journalled: Option<GameReport>,
) -> Option<GameReport> {
    let game = record.game(ending.plies)?;
    let plies = game.history().len();
    let opening_plies = opening_plies.min(plies);
    let outcome = outcome_of(&game, ending.winner, ending.reason);
    let journalled = journalled
        .filter(|own| own.opening_plies == opening_plies && has_same_moves(&own.game, &game));
    if let Some(mut report) = journalled {
        if (report.outcome.winner(), report.outcome.reason()) != (ending.winner, ending.reason) {
            report.forfeits = forfeits(ending);
        }
        return Some(GameReport { fixture, outcome, ..report });
    }
    let turns = turns(record).into_iter().take(plies).skip(opening_plies).collect();
    let forfeits = forfeits(ending);
    Some(GameReport {
        id: 0,
        fixture,
        game,
        opening_plies,
        turns,
        outcome,
        forfeits,
        transcript: Vec::new(),
    })
}

/// The faults that an ending implies, so that they count towards retiring a player.
fn forfeits(ending: Ending) -> Vec<Forfeit> {
    let colors = match (ending.reason, ending.winner) {
        (Reason::Void, _) => vec![Color::White, Color::Black],
        (Reason::Time | Reason::IllegalMove | Reason::Crash, Some(winner)) => vec![!winner],
        _ => Vec::new(),
    };
    let detail = "the journal does not have this fault's message";
    let forfeit = |color| Forfeit { color, detail: detail.into() };
    colors.into_iter().map(forfeit).collect()
}
