//! The standings as CSV, for a spreadsheet.

use std::io;

use super::overview::{Overview, Row, rounded};
use crate::Listed;

/// Without it, Excel reads UTF-8 as the system's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A heading, and how to fill the cells below it.
struct Column(&'static str, fn(&Row) -> String);
/// The same for what a contest knows of a hand-in.
struct EntryColumn(&'static str, fn(&Listed) -> Option<String>);

const STUDENT: &[EntryColumn] = &[
    EntryColumn("number", |listed| listed.number.clone()),
    EntryColumn("hand_in", |listed| Some(as_text(&listed.hand_in))),
    EntryColumn("alias", |listed| listed.alias.clone()),
    EntryColumn("rating", |listed| listed.rating.map(|rating| rating.to_string())),
    EntryColumn("rating_error", |listed| listed.rating_error.map(|error| error.to_string())),
];
const REMARKS: &[EntryColumn] = &[
    EntryColumn("same_source", |listed| Some(as_text(&listed.same_source.join(", ")))),
    EntryColumn("message", |listed| listed.message.as_deref().map(as_text)),
];
const PLACE: &[Column] = &[
    Column("place", |row| row.standing.place.to_string()),
    Column("points", |row| row.standing.points.to_string()),
    Column("elo", elo),
    Column("elo_error", elo_error),
    Column("sonneborn_berger", |row| row.standing.sonneborn_berger.to_string()),
];
const SWISS: &[Column] = &[
    Column("buchholz", |row| row.standing.buchholz.to_string()),
    Column("byes", |row| row.standing.byes.to_string()),
];
const RATING: &[Column] = &[
    Column("rating", elo),
    Column("rating_error", elo_error),
    Column("points", |row| row.standing.points.to_string()),
];
const GAMES: &[Column] = &[
    Column("games", |row| row.standing.games().to_string()),
    Column("wins", |row| row.standing.wins.to_string()),
    Column("draws", |row| row.standing.draws.to_string()),
    Column("losses", |row| row.standing.losses.to_string()),
    Column("percent", |row| rounded(row.score(), 1).to_string()),
    Column("faults", |row| row.faults.to_string()),
    Column("moves", |row| row.standing.effort.moves.to_string()),
    Column("refused", |row| row.standing.effort.refused.to_string()),
    Column("seconds", |row| rounded(row.standing.effort.time.as_secs_f64(), 2).to_string()),
];
const MODEL: &[Column] = &[
    Column("illegal", |row| row.standing.effort.refusals.illegal.to_string()),
    Column("unreadable", |row| row.standing.effort.refusals.unreadable.to_string()),
    Column("ambiguous", |row| row.standing.effort.refusals.ambiguous.to_string()),
    Column("cut_off", |row| row.standing.effort.refusals.cut_off.to_string()),
    Column("empty", |row| row.standing.effort.refusals.empty.to_string()),
    Column("filtered", |row| row.standing.effort.refusals.filtered.to_string()),
    Column("prompt_tokens", |row| row.standing.effort.prompt_tokens.to_string()),
    Column("completion_tokens", |row| row.standing.effort.completion_tokens.to_string()),
    Column("seconds_per_move", |row| {
        rounded(row.standing.effort.time_per_move().as_secs_f64(), 3).to_string()
    }),
    Column("mean_loss", |row| row.mean_loss.map(|loss| loss.to_string()).unwrap_or_default()),
];

fn elo(row: &Row) -> String {
    rounded(row.standing.rating.elo, 0).to_string()
}

fn elo_error(row: &Row) -> String {
    rounded(row.standing.rating.error, 0).to_string()
}

/// Puts an apostrophe wherever a spreadsheet could start a formula: at the start, and after what
/// parts cells in some languages, where the quotes around the field go unseen.
fn as_text(name: &str) -> String {
    let guarded = |cell: &str| {
        let start = cell.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let mark = if start.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
        format!("{mark}{cell}")
    };
    name.split_inclusive([';', '\t', '\r', '\n']).map(guarded).collect()
}

/// The whole file.
pub(super) fn table(overview: &Overview) -> io::Result<Vec<u8>> {
    let mut columns: Vec<&Column> = Vec::new();
    columns.extend(if overview.is_ranking { PLACE } else { RATING });
    if overview.is_swiss() {
        columns.extend(SWISS);
    }
    columns.extend(GAMES);
    if overview.rows.iter().any(|row| row.is_model) {
        columns.extend(MODEL);
    }
    let mut file = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::from(BYTE_ORDER_MARK));
    let is_contest = !overview.roster.is_empty();
    let [student, remarks] = [STUDENT, REMARKS].map(|own| if is_contest { own } else { &[] });
    let headings = |own: &[EntryColumn]| own.iter().map(|column| column.0).collect::<Vec<_>>();
    let results = columns.iter().map(|column| column.0).collect();
    file.write_record(
        [vec!["name"], headings(student), results, vec!["status"], headings(remarks)].concat(),
    )?;
    let mut write = |name: &str, status: &str, row: Option<&Row>, listed: Option<&Listed>| {
        let cells = |own: &[EntryColumn]| {
            own.iter().map(|column| listed.and_then(column.1).unwrap_or_default()).collect()
        };
        let results = columns.iter().map(|column| row.map(column.1).unwrap_or_default()).collect();
        let name = as_text(listed.map_or(name, |listed| &listed.name));
        file.write_record(
            [vec![name], cells(student), results, vec![status.into()], cells(remarks)].concat(),
        )
    };
    for row in overview.subjects() {
        let status = if is_contest && row.listed.is_none() { "benchmark" } else { row.status() };
        write(row.name, status, Some(row), row.listed)?;
    }
    for listed in overview.roster.iter().filter(|listed| listed.player.is_none()) {
        write(&listed.name, listed.status.name(), None, Some(listed))?;
    }
    file.into_inner().map_err(csv::IntoInnerError::into_error)
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_starts_a_formula() {
        for (name, cell) in [
            ("Zoë-Ann +1", "Zoë-Ann +1"),
            ("=1+1", "'=1+1"),
            ("  @SUM(A1)", "'  @SUM(A1)"),
            ("-2", "'-2"),
            ("a;+1;b", "a;'+1;b"),
            ("a;\"=1", "a;'\"=1"),
            ("\t=1", "\t'=1"),
        ] {
            assert_eq!(super::as_text(name), cell);
        }
    }
}
