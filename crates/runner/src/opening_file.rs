//! Openings from a file.

use std::{fs::File, io::Read, path::Path};

use damier_core::{Game, Position, Variant, rules};
use damier_pdn::{Decoded, Item, Options, Reader, parse_encoding};

use super::Openings;

/// The largest file of openings, in bytes.
const MAX_FILE: usize = 16 << 20;

/// Each opening with its line, or a line and what is wrong there.
type Found = Result<(u64, Game), (u64, String)>;

fn games(text: &[u8], variant: Variant) -> Vec<Found> {
    let options = Options {
        variant: Some(variant),
        encoding: parse_encoding("utf-8").ok(),
        ..Options::default()
    };
    let read = |record: damier_pdn::Record| {
        if let Some(note) = record.error {
            let has_moves = record.body.iter().any(|item| matches!(item, Item::Move(_)));
            let game = if has_moves { format!("game {}: ", record.number) } else { String::new() };
            return Err((note.line, game + &note.message));
        }
        // `checkers` and `english` have the same moves and the same GameType.
        let fitting = record
            .start
            .filter(|start| rules::of(start.variant()).game_type == rules::of(variant).game_type);
        let other = || {
            (
                record.line,
                format!(
                    "game {} is of {}, not {variant}: see --variant",
                    record.number,
                    record.variant.unwrap_or(variant)
                ),
            )
        };
        let mut game = Game::from(
            Position::from_fen(variant, &fitting.ok_or_else(other)?.fen()).map_err(|_| other())?,
        );
        for (position, mv) in record.main_line() {
            let mv = game
                .parse_move(&position.notation(mv))
                .map_err(|error| (record.line, error.to_string()))?;
            game.play_unchecked(mv);
        }
        Ok((record.line, game))
    };
    Reader::new(text, options).map_while(Result::ok).map(read).collect()
}

impl Openings {
    /// Reads a PDN file or a list of FENs, whose every game or position is an opening.
    pub fn read(path: &Path, variant: Variant) -> Result<Openings, String> {
        let name = path.display();
        let unreadable = |error| {
            format!("cannot read the openings {name}: {error}; use a file, ballots or random:N")
        };
        let mut source =
            Decoded::new(File::open(path).map_err(unreadable)?.take(2 * MAX_FILE as u64 + 4), None);
        let mut bytes = Vec::new();
        while source.append_to(&mut bytes).map_err(unreadable)? {}
        if bytes.len() > MAX_FILE {
            return Err(format!("{name} is larger than 16 MiB, the limit for openings"));
        }
        let found = games(&bytes, variant);
        let playable = |found: Found| {
            let (line, game) = found?;
            game.outcome()
                .map_or(Ok(game), |outcome| Err((line, format!("the game is over ({outcome})"))))
        };
        match found.into_iter().map(playable).collect::<Result<Vec<_>, _>>() {
            Err((line, message)) => Err(format!("{name}:{line}: {message}")),
            Ok(games) if games.is_empty() => {
                Err(format!("{name} holds no opening: write one FEN a line, or PDN"))
            }
            Ok(games) => Ok(Openings::Listed(games)),
        }
    }
}
