//! The moves that are found in language models' replies.

use damier_core::Position;
use damier_wire::{
    chat::Completion,
    reply::{ReplyError, find_move},
};
use serde_json::json;

#[test]
fn each_reply_of_the_table_gives_its_move_or_its_kind_of_refusal() {
    let mut position = None;
    let mut wrong = Vec::new();
    for line in include_str!("replies.txt").lines().skip(1) {
        if let Some((variant, fen)) = line.strip_prefix("@ ").and_then(|l| l.split_once(' ')) {
            position = Some(Position::from_fen(variant.parse().unwrap(), fen).unwrap());
            continue;
        }
        let position = position.as_ref().unwrap();
        let (expected, content) = line.split_once(" | ").unwrap();
        let body = json!({"choices": [{"message": {"content": content.replace('¶', "\n")}}]});
        let found = match find_move(position, &Completion::read(&body.to_string()).unwrap()) {
            Ok(mv) => position.notation(mv),
            Err(ReplyError::Ambiguous(_)) => "ambiguous".into(),
            Err(ReplyError::Illegal(..)) => "illegal".into(),
            Err(other) => format!("{other:?}").to_lowercase(),
        };
        if found != expected {
            wrong.push(format!("{line}: found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
