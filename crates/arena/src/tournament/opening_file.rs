//! Openings from a file.

use std::{fs::File, io::Read, path::Path};

use damier_core::{Game, Position, Variant};

use super::Openings;

/// The largest file of openings, in bytes.
const MAX_FILE: u64 = 64 << 20;

/// Whether a line is meant as a FEN, good or bad, and is no title.
fn looks_like_fen(line: &str) -> bool {
    let mut fields = line.trim_start_matches(['"', ' ']).split(':');
    fields.next().is_some_and(|side| side.trim().len() == 1) && fields.next().is_some()
        || line.to_ascii_uppercase().starts_with("[FEN")
}

impl Openings {
    /// Reads one FEN a line. Blank lines, `#` comments and a title above the first are skipped.
    pub fn read(path: &Path, variant: Variant) -> Result<Openings, String> {
        let name = path.display();
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes)).map_err(
            |error| {
                format!("cannot read the openings {name}: {error}; use a file, ballots or random:N")
            },
        )?;
        if bytes.len() as u64 > MAX_FILE {
            return Err(format!("{name} is larger than 64 MiB, the limit for openings"));
        }
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        let lines = (1..).zip(
            text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or_default().trim()),
        );
        let games = lines
            .skip_while(|(_, line)| !looks_like_fen(line))
            .filter(|(_, line)| !line.is_empty())
            .map(|(number, line)| {
                let game = Game::from(
                    Position::from_fen(variant, line)
                        .map_err(|error| format!("{name}:{number}: {error}"))?,
                );
                game.outcome().map_or(Ok(game), |outcome| {
                    Err(format!("{name}:{number}: the game is over ({outcome})"))
                })
            });
        match games.collect::<Result<Vec<_>, _>>()? {
            games if games.is_empty() => {
                Err(format!("{name} holds no opening: write one FEN a line"))
            }
            games => Ok(Openings::Listed(games)),
        }
    }
}
