//! Users' text inside messages.

/// The longest stretch of a user's text that a message repeats, in characters.
const EXCERPT_CHARS: usize = 80;

/// The start of `text`, with control characters escaped, so that a message stays one short line.
pub fn excerpt(text: &str) -> String {
    let mut shown = String::new();
    for (count, c) in text.chars().enumerate() {
        if count == EXCERPT_CHARS {
            shown.push('…');
            break;
        } else if c.is_control() {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
