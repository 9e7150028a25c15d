//! The comment after a move: `{[%eval 0.35] [%depth 12] [%emt 0:00:01.250]}`.

use std::{fmt::Write, time::Duration};

use damier_core::Color;
use damier_engine::score::{MAX_EVALUATION, WIN, plies_to_end};
use damier_referee::MoveReport;

/// Turns the mover's score into White's, and back.
fn signed(score: i32, mover: Color) -> i32 {
    if mover == Color::White { score } else { score.saturating_neg() }
}

fn eval_value(score: i32, mover: Color) -> String {
    let score = signed(score.clamp(-WIN, WIN), mover);
    match plies_to_end(score) {
        Some(plies) => format!("#{}{}", if score < 0 { "-" } else { "" }, plies.div_ceil(2)),
        None => format!("{:.2}", f64::from(score) / 100.0),
    }
}

/// The mover's score as a comment gives it for White: `[%eval 0.35]` or `[%eval #-4]`.
pub fn eval_command(score: i32, mover: Color) -> String {
    format!("[%eval {}]", eval_value(score, mover))
}

/// Appends the text between the braces, which is empty if nothing is known of the turn.
pub(super) fn write(out: &mut String, turn: &MoveReport, mover: Color) {
    let start = out.len();
    let mut command = |text: std::fmt::Arguments| {
        let gap = if out.len() > start { " " } else { "" };
        let _ = write!(out, "{gap}[%{text}]");
    };
    if let Some(score) = turn.score {
        command(format_args!("eval {}", eval_value(score, mover)));
    }
    if let Some(depth) = turn.depth {
        command(format_args!("depth {depth}"));
    }
    if !turn.time.is_zero() {
        let millis = (turn.time.as_micros() + 500) / 1000;
        let seconds = millis / 1000;
        let minutes = seconds / 60;
        let hours = minutes / 60;
        command(format_args!(
            "emt {hours}:{:02}:{:02}.{:03}",
            minutes % 60,
            seconds % 60,
            millis % 1000
        ));
    }
}

fn score(text: &str, mover: Color) -> Option<i32> {
    let Some(moves) = text.strip_prefix('#') else {
        let hundredths = (text.parse::<f64>().ok()? * 100.0).round() as i32;
        return Some(signed(hundredths.clamp(-MAX_EVALUATION, MAX_EVALUATION), mover));
    };
    let sign = signed(if moves.starts_with('-') { -1 } else { 1 }, mover);
    let moves = i32::from(moves.trim_start_matches('-').parse::<u16>().ok()?);
    // The winner makes the last move.
    let plies = (2 * moves - i32::from(sign > 0)).clamp(0, WIN - MAX_EVALUATION - 1);
    Some(sign * (WIN - plies))
}

fn time(text: &str) -> Option<Duration> {
    let add = |sum: f64, part: &str| Some(60.0 * sum + part.parse::<f64>().ok()?);
    let millis = (text.split(':').try_fold(0.0, add)? * 1000.0).round();
    Some(Duration::from_millis(millis as u64))
}

/// Enters what a comment says of a turn.
pub(super) fn read(comment: &str, mover: Color, turn: &mut MoveReport) {
    let commands = comment.split("[%").skip(1).filter_map(|rest| rest.split_once(']'));
    for (command, _) in commands {
        match command.split_once(char::is_whitespace).map(|(name, text)| (name, text.trim())) {
            Some(("eval", text)) => turn.score = score(text, mover),
            Some(("depth", text)) => turn.depth = text.parse().ok(),
            Some(("emt", text)) => turn.time = time(text).unwrap_or_default(),
            _ => {}
        }
    }
}

/// Whether text is a comment as [`write`] makes it, with its braces, or the beginning of one.
pub(super) fn begins_ours(text: &str) -> bool {
    let mut shape = String::new();
    for c in text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }) {
        if c != '0' || !shape.ends_with('0') {
            shape.push(c);
        }
    }
    let commands: [&[&str]; 3] = [
        &["[%eval 0.0]", "[%eval -0.0]", "[%eval #0]", "[%eval #-0]"],
        &["[%depth 0]"],
        &["[%emt 0:0:0.0]"],
    ];
    let Some(mut rest) = shape.strip_prefix('{') else { return false };
    for form in commands.into_iter().flatten() {
        match rest.strip_prefix(form) {
            Some("" | "}") => return true,
            Some(after) if after.starts_with(' ') => rest = &after[1..],
            _ if form.starts_with(rest) => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_has_whites_score_and_reads_back() {
        let table = [
            (Color::White, Some(35), Some(12), 1250, "[%eval 0.35] [%depth 12] [%emt 0:00:01.250]"),
            (Color::Black, Some(5), None, 3_723_004, "[%eval -0.05] [%emt 1:02:03.004]"),
            (Color::Black, Some(0), None, 0, "[%eval 0.00]"),
            (Color::Black, Some(WIN - 7), None, 0, "[%eval #-4]"),
            (Color::Black, Some(6 - WIN), Some(9), 0, "[%eval #3] [%depth 9]"),
            (Color::White, None, None, 0, ""),
        ];
        for (mover, score, depth, millis, expected) in table {
            let time = Duration::from_millis(millis);
            let turn = MoveReport { score, depth, time, ..MoveReport::default() };
            let mut text = String::new();
            write(&mut text, &turn, mover);
            let mut back = MoveReport::default();
            read(&format!("good! {text}"), mover, &mut back);
            assert_eq!((text.as_str(), back), (expected, turn));
            let braced = format!("{{{text}}}");
            assert!(text.is_empty() || (1..=braced.len()).all(|cut| begins_ours(&braced[..cut])));
        }
        for text in ["{}", "{why", "{[%eval 0.35] good}", "{[%clk 0:01:00]}", "{[%depth 3]x"] {
            assert!(!begins_ours(text), "{text}");
        }
    }
}
