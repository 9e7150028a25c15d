//! A digest of what a player is, by which a match that is resumed notices a changed one.

mod files;

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use damier_core::{Game, Variant};
use damier_engine::{Engine, Level, Limits, eval::Weights};
use damier_referee::{Referee, clock::TimeControl};
use sha2::{Digest, Sha256};

use crate::{EngineOptions, Kind, LaunchOptions, Player, PlayerSpec, Seat, engine::EnginePlayer};

/// The engine's version is what it finds in so many plies of a game against itself,
const PROBE_PLIES: usize = 24;
/// at this depth, which is enough for all of its pruning to take part,
const PROBE_DEPTH: u32 = 10;
/// and with no more nodes than this for each.
const PROBE_NODES: u64 = 10_000;

impl PlayerSpec {
    /// 32 hex digits that change with the player's options, its program and its weights. They do
    /// not depend on its name, on an interpreter, or on the files' times.
    pub fn fingerprint(&self, variant: Variant, launch: &LaunchOptions) -> String {
        if let Some(digest) = &self.digest {
            return digest.clone();
        }
        let mut digest = Sha256::new();
        digest.update(self.text_without_name());
        let files = match &self.kind {
            Kind::Random | Kind::Greedy | Kind::Human | Kind::Mcts(_) | Kind::Dxp(_) => Vec::new(),
            Kind::Engine(options) => {
                match options.level.filter(|level| level.number() < Level::HIGHEST) {
                    Some(level) => add_level(&mut digest, level, variant),
                    None => add_engine(&mut digest, variant),
                }
                if let Some(Ok(Some(book))) = options.book.as_ref().map(|book| book.open(variant)) {
                    digest.update(book.to_bytes());
                }
                options.weights.iter().cloned().collect()
            }
            Kind::Json(program) | Kind::Course(program, _) => files::of_command(program, &[]),
            Kind::Hub(program, options) => files::of_command(program, &options.params),
            Kind::Llm(options) => options.files(),
            Kind::Python(agent) => {
                if agent.module.split('.').next() == Some("draughts") && agent.class != "OnnxAgent"
                {
                    add_engine(&mut digest, variant);
                }
                files::of_agent(agent, launch)
            }
        };
        // A file that cannot be read counts as absent: the player will say more when it starts.
        files.iter().filter_map(|path| content(path).ok()).for_each(|file| digest.update(file));
        digest.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

fn content(path: &Path) -> io::Result<impl AsRef<[u8]>> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut digest = Sha256::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        digest.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(digest.finalize())
}

/// The built-in weights, and the search by its results, so that no version needs raising by hand.
fn add_engine(digest: &mut Sha256, variant: Variant) {
    digest.update(Weights::built_in(variant).to_bytes());
    let mut engine = Engine::with_memory(1, 1 << 19);
    let mut game = Game::new(variant);
    let limits = Limits { nodes: Some(PROBE_NODES), ..Limits::depth(PROBE_DEPTH) };
    for _ in 0..PROBE_PLIES {
        let Some(found) = engine.search(&game, limits, &mut ()) else { break };
        digest.update(format!(
            "{} {} {} {}\n",
            found.best(),
            found.score,
            found.depth,
            found.nodes
        ));
        game.play_unchecked(found.best());
    }
}

/// A level by its own moves, as it stays the same when the engine improves.
fn add_level(digest: &mut Sha256, level: Level, variant: Variant) {
    let mut player = EnginePlayer::new(&EngineOptions { level: Some(level), ..Default::default() });
    let max_plies = Some(2 * PROBE_PLIES as u32);
    let mut referee = Referee::new(Game::new(variant), TimeControl::Unlimited, max_plies);
    let color = variant.first_mover();
    let seat = Seat { color, seed: 0, names: [""; 2], game: 0, match_id: None };
    let _ = player.begin(&seat, &referee);
    while let Ok(action) = player.act(&referee)
        && referee.act(referee.position().turn(), action).is_ok()
    {
        digest.update(referee.position().fen());
    }
}
