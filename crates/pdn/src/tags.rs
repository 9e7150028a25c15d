//! The tags whose values depend on the variant.

use damier_core::{Color, Outcome, Reason, Variant, rules, text::excerpt};

use crate::{GameResult, Record, lex};

/// The value of the `Result` tag. The first number is the first mover's, so in English draughts
/// `1-0` is a win for Black. A void game has no result.
pub fn result(variant: Variant, outcome: Option<Outcome>) -> &'static str {
    outcome.filter(|outcome| outcome.reason() != Reason::Void).map_or("*", |outcome| {
        spell_result(variant, outcome.winner().map_or(GameResult::Draw, GameResult::Win))
    })
}

/// A result as the variant's `GameType` has it.
pub(crate) fn spell_result(variant: Variant, result: GameResult) -> &'static str {
    let two_points = variant.size() == 10 && variant != Variant::Frisian;
    let [win, draw, loss] =
        if two_points { ["2-0", "1-1", "0-2"] } else { ["1-0", "1/2-1/2", "0-1"] };
    match result {
        GameResult::Draw => draw,
        GameResult::Win(winner) if winner == variant.first_mover() => win,
        GameResult::Win(_) => loss,
    }
}

/// The side that starts a game without a FEN, and whose points come first in its result. In the
/// American games of py-draughts, which have `GameType` 23, that is White.
pub(crate) fn first_mover(record: &Record, variant: Variant) -> Color {
    let is_american = variant.first_mover() == Color::Black && declared_type(record) == Some("23");
    if is_american { Color::White } else { variant.first_mover() }
}

/// The first field of the `GameType` tag.
fn declared_type(record: &Record) -> Option<&str> {
    record.tag("GameType")?.split(',').next().map(str::trim).filter(|text| !text.is_empty())
}

/// The value of the `GameType` tag.
pub fn game_type(variant: Variant) -> u8 {
    rules::of(variant).game_type
}

/// The tag that names the player of a side.
pub fn player(color: Color) -> &'static str {
    match color {
        Color::White => "White",
        Color::Black => "Black",
    }
}

/// The half points of the first mover in a result, however it is spelled.
pub fn first_movers_points(result: &str) -> Option<u8> {
    match standard_result(result)? {
        "1-0" | "2-0" => Some(2),
        "1/2-1/2" | "1-1" => Some(1),
        "0-1" | "0-2" => Some(0),
        _ => None,
    }
}

/// A result such as `1:0` or `½-½` as the standard spells it.
pub(crate) fn standard_result(result: &str) -> Option<&'static str> {
    lex::result(result.trim().as_bytes())
        .filter(|&(_, length)| length == result.trim().len())
        .map(|(result, _)| result)
}

/// A tag's name with the usual capitals.
pub(crate) fn usual_name(mut name: String) -> String {
    const NAMES: [&str; 13] = [
        "Event",
        "Site",
        "Date",
        "Round",
        "White",
        "Black",
        "Result",
        "GameType",
        "FEN",
        "SetUp",
        "Variant",
        "PlyCount",
        "Termination",
    ];
    if let Some(usual) = NAMES.iter().find(|usual| usual.eq_ignore_ascii_case(&name)) {
        name.replace_range(.., usual);
    } else if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    name
}

/// The variant that the words of a `Variant` tag name.
pub(crate) fn named_variant(text: &str) -> Option<Variant> {
    text.split(|c: char| !c.is_alphabetic()).find_map(|word| word.parse().ok())
}

/// The variant that the `GameType` tag declares, or what to say of one that Damier lacks.
pub(crate) fn declared_variant(record: &Record) -> Option<Result<Variant, String>> {
    let text = declared_type(record)?;
    let Ok(number) = text.parse::<u8>() else {
        return Some(
            named_variant(text).ok_or_else(|| {
                format!("GameType '{}' is no variant that Damier has", excerpt(text))
            }),
        );
    };
    // py-draughts gives 20, 23 or 40 to several variants, and tells them apart by another tag.
    let name = match (number, record.tag("Variant").and_then(named_variant)) {
        (20, Some(variant @ (Variant::Antidraughts | Variant::Breakthrough)))
        | (21, Some(variant @ Variant::Checkers))
        | (23, Some(variant @ Variant::English))
        | (40, Some(variant @ Variant::Frysk)) => return Some(Ok(variant)),
        (21, _) => return Some(Ok(Variant::English)),
        (99, _) => return Some(Ok(Variant::International)),
        (22, _) => "Italian draughts",
        (23, _) => "pool checkers",
        (24, _) => "Spanish draughts",
        (27, _) => "Canadian draughts",
        (28, _) => "Portuguese draughts",
        (29, _) => "Czech draughts",
        (30, _) => "Turkish draughts",
        (31, _) => "Thai draughts",
        (41, _) => "Spantsiretti",
        _ => "unknown",
    };
    let variant = Variant::ALL.iter().copied().find(|&variant| game_type(variant) == number);
    Some(
        variant.ok_or_else(|| format!("GameType {number} ({name}) is a variant that Damier lacks")),
    )
}
