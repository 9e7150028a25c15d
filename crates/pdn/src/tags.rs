//! The tags whose values depend on the variant.

use damier_core::{Color, Outcome, Reason, Variant, rules, text::excerpt};

use crate::{GameResult, Record, lex};

/// The `GameType` of pool checkers, which py-draughts gives to English draughts.
const POOL: u8 = 23;

/// The value of the `Result` tag. The first number is the first mover's, so in English draughts
/// `1-0` is a win for Black. A void game has no result.
pub fn result(variant: Variant, outcome: Option<Outcome>) -> &'static str {
    outcome.filter(|outcome| outcome.reason() != Reason::Void).map_or("*", |outcome| {
        spell_result(variant, outcome.winner().map_or(GameResult::Draw, GameResult::Win))
    })
}

/// A result as the variant's `GameType` has it.
pub(crate) fn spell_result(variant: Variant, result: GameResult) -> &'static str {
    let two_points = variant.height() >= 10 && variant != Variant::Frisian;
    let [win, draw, loss] =
        if two_points { ["2-0", "1-1", "0-2"] } else { ["1-0", "1/2-1/2", "0-1"] };
    match result {
        GameResult::Draw => draw,
        GameResult::Win(winner) if winner == variant.first_mover() => win,
        GameResult::Win(_) => loss,
    }
}

/// The side that starts a game without a FEN, and whose points come first in its result. That is
/// White in the American games of py-draughts, and in pool checkers that is declared `23,W`.
pub(crate) fn first_mover(record: &Record, variant: Variant) -> Color {
    let white_starts = declared_type(record).is_some_and(|text| text.parse() == Ok(POOL))
        && (game_type(variant) != POOL || declared_first_mover(record) == Some(Color::White));
    if white_starts { Color::White } else { variant.first_mover() }
}

/// Whether a game calls the sides by each other's names: under `31,B`, Thai's first mover is Black.
pub(crate) fn swaps_colors(record: &Record, variant: Variant) -> bool {
    variant == Variant::Thai && declared_first_mover(record) == Some(Color::Black)
}

fn type_field(record: &Record, index: usize) -> Option<&str> {
    record.tag("GameType")?.split(',').nth(index).map(str::trim).filter(|text| !text.is_empty())
}

fn declared_type(record: &Record) -> Option<&str> {
    type_field(record, 0)
}

fn declared_first_mover(record: &Record) -> Option<Color> {
    match type_field(record, 1)? {
        "W" | "w" => Some(Color::White),
        "B" | "b" => Some(Color::Black),
        _ => None,
    }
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

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn named_variants(text: &str) -> impl Iterator<Item = Variant> {
    words(text).filter_map(|word| word.parse().ok())
}

/// The variant that the words of a `Variant` tag name.
pub(crate) fn named_variant(text: &str) -> Option<Variant> {
    named_variants(text).next()
}

/// Whether a `Variant` tag may name something else, as "Turkish stroke" does.
pub(crate) fn has_other_words(text: &str) -> bool {
    words(text).any(|word| !word.eq_ignore_ascii_case("draughts") && named_variant(word).is_none())
}

/// The variant that a `GameType` means, given the words of the `Variant` tag.
pub(crate) fn variant_of(number: u8, tag: &str) -> Option<Variant> {
    let has_number = |variant: &Variant| game_type(*variant) == number;
    let plain = Variant::ALL.iter().copied().filter(|&variant| variant != Variant::Checkers);
    // py-draughts gives 20, 23 or 40 to several variants, and tells them apart by the other tag.
    match (number, named_variant(tag)) {
        (_, Some(variant)) if has_number(&variant) => Some(variant),
        (20, Some(variant @ (Variant::Antidraughts | Variant::Breakthrough)))
        | (40, Some(variant @ Variant::Frysk)) => Some(variant),
        (POOL, Some(Variant::English)) => {
            named_variants(tag).find(has_number).or(Some(Variant::English))
        }
        // lidraughts has this for a game from a position.
        (99, _) => Some(Variant::International),
        _ => { plain }.find(has_number),
    }
}

/// Whether a variant's `GameType` alone means another one, so that it needs a `Variant` tag.
pub(crate) fn needs_name(variant: Variant) -> bool {
    variant_of(game_type(variant), "") != Some(variant)
}

/// The variant that the `GameType` tag declares, or what to say of one that Damier lacks.
pub(crate) fn declared_variant(record: &Record) -> Option<Result<Variant, String>> {
    let text = declared_type(record)?;
    let variant = match text.parse() {
        Ok(number) => variant_of(number, record.tag("Variant").unwrap_or_default()),
        Err(_) => named_variant(text),
    };
    let lacking = || format!("GameType '{}' is no variant that Damier has", excerpt(text));
    Some(variant.ok_or_else(lacking))
}
