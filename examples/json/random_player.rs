//! A random player for the JSON protocol. It needs nothing but the Rust compiler.
//!
//!     rustc -O --edition 2021 -o bot random_player.rs
//!     damier match json:./bot random
//!
//! Each line of input is a view of the game; answer with one line when it is your turn. Print
//! anything else with `eprintln!`, where `--log DIR` keeps it.

use std::hash::{BuildHasher, RandomState};

/// Picks one of the legal moves. Your AI goes here.
fn choose<'a>(view: &'a Json) -> &'a Json<'a> {
    let cells = view.get("board").items.iter().flat_map(|row| &row.items);
    let mine: Vec<_> =
        cells.filter(|cell| cell.get("player").text == view.get("you").text).collect();
    let kings = mine.iter().filter(|cell| cell.get("king").text == "true").count();
    let milliseconds: Option<u64> = view.get("clock").get("you").text.parse().ok();
    eprintln!("{} pieces, {kings} kings, {milliseconds:?} ms", mine.len());

    let moves = &view.get("legalMoves").items;
    &moves[RandomState::new().hash_one(0) as usize % moves.len()]
}

fn main() {
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let view = Json::read(&mut line.as_str());
        if view.get("isYourTurn").text == "true" {
            let chosen = choose(&view);
            let captures: Vec<_> = chosen.get("captures").items.iter().map(|it| it.text).collect();
            println!(
                r#"{{"type":"move","from":{},"to":{},"captures":[{}]}}"#,
                chosen.get("from").text,
                chosen.get("to").text,
                captures.join(",")
            );
        }
    }
}

/// A JSON value. An object has `keys` and `items`, an array `items`, and any other has `text`.
#[derive(Default)]
struct Json<'a> {
    text: &'a str,
    keys: Vec<&'a str>,
    items: Vec<Json<'a>>,
}

impl<'a> Json<'a> {
    /// A field of an object, or null.
    fn get(&self, key: &str) -> &Json<'a> {
        static NULL: Json = Json { text: "null", keys: Vec::new(), items: Vec::new() };
        self.keys.iter().position(|own| *own == key).map_or(&NULL, |index| &self.items[index])
    }

    /// Reads one value and moves `rest` past it. Strings keep their escapes.
    fn read(rest: &mut &'a str) -> Json<'a> {
        let skip = |text: &'a str| text.trim_start_matches([' ', ',', ':']);
        let text = skip(rest);
        let mut value = Json::default();
        if let Some(inner) = text.strip_prefix(['{', '[']) {
            *rest = skip(inner);
            while !rest.starts_with(['}', ']']) {
                if text.starts_with('{') {
                    value.keys.push(Json::read(rest).text);
                }
                value.items.push(Json::read(rest));
                *rest = skip(rest);
            }
            *rest = &rest[1..];
        } else if let Some(inner) = text.strip_prefix('"') {
            let mut end = 0;
            while inner.as_bytes()[end] != b'"' {
                end += if inner.as_bytes()[end] == b'\\' { 2 } else { 1 };
            }
            value.text = &inner[..end];
            *rest = &inner[end + 1..];
        } else {
            let end = text.find([',', '}', ']', ' ']).unwrap_or(text.len());
            (value.text, *rest) = text.split_at(end);
        }
        value
    }
}
