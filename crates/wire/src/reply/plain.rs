//! Turns a reply's Markdown, LaTeX, tags and JSON into plain lower-case text.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Deserializer, Value};

/// Only so many bytes at the end of an answer are searched for its move.
const MAX_SEARCHED: usize = 16 << 10;
/// What each explicit way to give the move is turned into.
const FINAL: &str = "\nfinal move: ";
const THINKING: [(&str, &str); 5] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static REWRITES: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
    [
        (r"\\boxed|<(?:move|answer|final_answer)>", FINAL),
        (r"\\times|[×✕]", "x"),
        (r"-+>|=>|\\to\b|\\rightarrow|[‐‑‒–—―−→⟶➔➜➡⇒]\x{fe0f}?|--", "-"),
        (r#"\\[a-z]+|</?[a-z_]+>|[*`$"“”{}\[\]\\#\r]"#, ""),
        (r"[_\t\x{a0}\x{2009}\x{202f}]", " "),
        (r"’", "'"),
        (r"\bfrom\W{1,4}(?:square )?([a-l]?\d+)\W{1,4}to\W{1,4}(?:square )?", "$1-"),
    ]
    .map(|(pattern, with)| (regex(pattern), with))
});

/// A reply without its thinking. Some chat templates open the block themselves.
pub fn without_thinking(reply: &str) -> &str {
    let answer = THINKING.iter().fold(reply, |text, (open, close)| {
        let after = text.rsplit_once(close).map_or(text, |(_, after)| after);
        after.split_once(open).map_or(after, |(before, _)| before)
    });
    answer.trim()
}

/// The last `bytes` of a text, or a little less.
pub fn tail(text: &str, bytes: usize) -> &str {
    let start = text.ceil_char_boundary(text.len().saturating_sub(bytes));
    // The end of a move would read as another move.
    text[start..].trim_start_matches(|c: char| start > 0 && (c.is_alphanumeric() || c == '-'))
}

/// The move that a JSON value gives.
fn json_move(value: &Value) -> Option<String> {
    let joined = |parts: Vec<&Value>| {
        let parts = parts.into_iter().map(json_move).collect::<Option<Vec<_>>>()?;
        let are_squares = parts.iter().all(|part| part.len() <= 3);
        Some(parts.join(if are_squares { "-" } else { " or " }))
    };
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Array(parts) => joined(parts.iter().collect()),
        Value::Object(fields) => {
            let keys = ["final_move", "final_answer", "move", "best_move", "answer", "arguments"];
            let named = keys.iter().find_map(|&key| json_move(fields.get(key)?));
            named.or_else(|| joined(vec![fields.get("from")?, fields.get("to")?]))
        }
        _ => None,
    }
}

/// Puts its move in the place of each JSON object that has one.
fn without_json(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some(start) = text.find('{') {
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let found = values.next().and_then(|value| json_move(&value.ok()?));
        plain += &text[..start];
        plain.extend(found.iter().map(|mv| format!("{FINAL}{mv}\n")));
        text = &text[start + if found.is_some() { values.byte_offset() } else { 1 }..];
    }
    plain + text
}

pub(super) fn plain(answer: &str) -> String {
    let text = without_json(&tail(answer, MAX_SEARCHED).to_lowercase());
    REWRITES.iter().fold(text, |text, (pattern, with)| pattern.replace_all(&text, *with).into())
}
