//! What a name may be, so that nobody can pass for another.

use unicode_normalization::UnicodeNormalization;
use unicode_security::{GeneralSecurityProfile, general_security_profile::IdentifierType};

use crate::{
    agents::HOST_NAME,
    config::MAX_NAME,
    error::{ApiError, Result},
};

/// Invisible, but part of the spelling of Persian, Indic scripts and emoji.
const JOINERS: [char; 3] = ['\u{200c}', '\u{200d}', '\u{fe0f}'];
/// A Braille cell without dots, which Unicode does not count as a space.
const BRAILLE_BLANK: char = '\u{2800}';
/// The built-in players, alone or before their options.
const BUILT_IN: [&str; 4] = ["random", "greedy", "engine", "mcts"];
/// What the pages call guests and levels, before a number.
const NUMBERED: [&str; 2] = ["guest ", "damier level "];

fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{206a}'..='\u{206f}' | '\u{fff9}'..='\u{fffb}')
        || matches!(c, BRAILLE_BLANK | '\u{e0001}')
        || c.identifier_type() == Some(IdentifierType::Default_Ignorable)
}

/// Text without blanks around it, or why it cannot be shown as a name.
pub(crate) fn checked(field: &str, text: &str) -> Result<String> {
    let text = text.trim();
    if !(1..=MAX_NAME).contains(&text.chars().count()) {
        return Err(ApiError::invalid(format!("{field} is 1 to {MAX_NAME} characters")));
    }
    let mut previous = ' ';
    for c in text.chars() {
        if is_invisible(c) && (previous.is_ascii() || !JOINERS.contains(&c)) {
            let code = u32::from(c);
            let details = format!("{field} may hold no invisible character, such as U+{code:04X}");
            return Err(ApiError::invalid(details));
        }
        previous = c;
    }
    Ok(text.into())
}

/// The same for a player, who may not take the name of the host, of a guest or of a built-in player.
pub(crate) fn checked_player(text: &str) -> Result<String> {
    let name = checked("name", text)?;
    if is_reserved(&name) {
        let details =
            format!("the name '{name}' looks like the host's, a guest's or a built-in player's");
        return Err(ApiError::bad("name_reserved", details));
    }
    Ok(name)
}

fn is_reserved(name: &str) -> bool {
    let shapes = [skeleton(name), skeleton(&name.to_lowercase())];
    let is_built_in = |shape: &str| {
        let kind = shape.split(':').next().unwrap_or_default().trim();
        BUILT_IN.iter().any(|word| skeleton(word) == kind)
    };
    // In a skeleton, 0 is written o and 1 is written l.
    let is_number = |rest: &str| {
        rest.strip_prefix(' ').is_some_and(|digits| {
            digits.len() <= 4 && digits.chars().all(|c| c.is_ascii_hexdigit() || "ol".contains(c))
        })
    };
    let is_numbered = |shape: &str| {
        NUMBERED.iter().any(|word| shape.strip_prefix(&skeleton(word)).is_some_and(is_number))
    };
    shapes
        .iter()
        .any(|shape| is_built_in(shape) || is_numbered(shape) || *shape == skeleton(HOST_NAME))
}

/// Equal for names that look alike (Unicode Technical Standard 39), in any case and spacing.
pub(crate) fn skeleton(name: &str) -> String {
    let visible: String = name.nfkc().filter(|&c| c.is_whitespace() || !is_invisible(c)).collect();
    let spaced = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    let lower = unicode_security::skeleton(&spaced).collect::<String>().to_lowercase();
    unicode_security::skeleton(&lower).collect()
}
