//! The collections that can be searched: the arena's own games, the host's files, and uploads.
//! All are kept in memory alone.

use std::{
    collections::{BTreeSet, VecDeque},
    fs::File,
    io,
    path::PathBuf,
    sync::Arc,
};

use damier_core::Variant;
use damier_pdn::{Options, Reader, collection::Collection};
use parking_lot::Mutex;
use rusqlite::Connection;
use sha2::{Digest, Sha256};

use crate::{
    StartError,
    config::{
        EXPLORED_GAMES, MAX_BULK_WORK, MAX_COLLECTION_GAMES, MAX_COLLECTIONS,
        MAX_COLLECTIONS_MEMORY,
    },
    error::{ApiError, Result},
    messages::public,
    pool::Progress,
    store::matches,
};

pub(crate) const ARENA: &str = "arena";
pub(crate) const HOST_FILES: &str = "files";
/// The games at the start of a file that tell whether it is of the variant that its sender has chosen.
const SAMPLED_GAMES: usize = 20;

/// The arena's finished games, as far as they have been asked for.
struct ArenaGames {
    games: Collection,
    /// All matches up to this number have been dealt with, and these after it.
    done_up_to: Option<i64>,
    done: BTreeSet<i64>,
}

struct Upload {
    id: String,
    games: Arc<Collection>,
    bytes: usize,
}

pub(crate) struct Collections {
    arena: Mutex<ArenaGames>,
    /// The names of the host's files, and their games.
    pub(crate) host_files: Option<(String, Collection)>,
    /// The least recently used first.
    uploads: Mutex<VecDeque<Upload>>,
}

impl ArenaGames {
    fn catch_up(&mut self, reader: &Mutex<Connection>, progress: &Progress) -> Result<()> {
        let after = match self.done_up_to {
            Some(number) => number,
            None => matches::last_number(&reader.lock())? - EXPLORED_GAMES,
        };
        self.done_up_to = Some(after);
        let later = matches::endings_after(&reader.lock(), after)?;
        for &(number, _) in later.iter().filter(|(_, has_ended)| *has_ended) {
            if self.done.contains(&number) {
                continue;
            }
            progress.check(MAX_BULK_WORK)?;
            let stored = matches::played_out(&reader.lock(), number)?;
            if let Some(game) = stored {
                let text = public::pdn(&game.replay()?, None);
                let record = Reader::new(text.as_bytes(), Options::default()).next();
                record.into_iter().flatten().for_each(|record| self.games.add(&record));
            }
            self.done.insert(number);
        }
        let ended = later.iter().take_while(|(_, has_ended)| *has_ended).last();
        let up_to = ended.map_or(after, |&(number, _)| number);
        (self.done_up_to, self.done) = (Some(up_to), self.done.split_off(&(up_to + 1)));
        self.games.sort();
        Ok(())
    }
}

impl Collections {
    /// Reads the host's files.
    pub(crate) fn open(paths: &[PathBuf]) -> std::result::Result<Collections, StartError> {
        let mut games = Collection::with_texts();
        for path in paths {
            let (known, failed) = (games.len(), |error| StartError::Games(path.clone(), error));
            for record in Reader::new(File::open(path).map_err(failed)?, Options::default()) {
                games.add(&record.map_err(failed)?);
            }
            if games.len() == known {
                return Err(failed(io::Error::other("the file holds no game")));
            }
        }
        games.sort();
        let names: Vec<_> = paths.iter().filter_map(|path| path.file_name()?.to_str()).collect();
        let arena =
            ArenaGames { games: Collection::with_texts(), done_up_to: None, done: BTreeSet::new() };
        Ok(Collections {
            arena: Mutex::new(arena),
            host_files: (!paths.is_empty()).then(|| (names.join(", "), games)),
            uploads: Mutex::default(),
        })
    }

    fn upload(&self, id: &str) -> Option<Arc<Collection>> {
        let mut uploads = self.uploads.lock();
        let place = uploads.iter().position(|upload| upload.id == id)?;
        let upload = uploads.remove(place)?;
        uploads.push_back(upload);
        uploads.back().map(|upload| upload.games.clone())
    }

    /// Does some work on the collection with an id.
    pub(crate) fn with<T>(
        &self,
        id: &str,
        reader: &Mutex<Connection>,
        progress: &Progress,
        work: impl FnOnce(&Collection) -> Result<T>,
    ) -> Result<T> {
        if id == ARENA {
            let mut arena = self.arena.lock();
            arena.catch_up(reader, progress)?;
            return work(&arena.games);
        }
        let missing = || {
            ApiError::missing(
                "collection_not_found",
                "there is no such collection: send its file again",
            )
        };
        match &self.host_files {
            Some((_, games)) if id == HOST_FILES => work(games),
            _ => work(&*self.upload(id).ok_or_else(missing)?),
        }
    }

    /// Reads a file, and gives its id and its number of games. Games that name no variant are of the
    /// chosen one, unless they fit another better.
    pub(crate) fn add(
        &self,
        file: &[u8],
        chosen: Option<Variant>,
        progress: &Progress,
    ) -> Result<(String, usize)> {
        let digest =
            Sha256::new().chain_update(chosen.map_or("", Variant::name)).chain_update(file);
        let id = hex::encode(&digest.finalize()[..16]);
        if let Some(known) = self.upload(&id) {
            return Ok((id, known.len()));
        }
        let records = |variant| {
            let mut reader = Reader::new(file, Options { variant, ..Options::default() });
            std::iter::from_fn(move || {
                reader.next_unless(&|| progress.check(MAX_BULK_WORK).is_err())
            })
        };
        let errors = |variant| {
            let sample = records(variant).take(SAMPLED_GAMES).map_while(io::Result::ok);
            sample.filter(|record| record.error.is_some()).count()
        };
        let mut games = Collection::with_texts();
        for record in records(chosen.filter(|_| errors(chosen) <= errors(None))) {
            progress.check(MAX_BULK_WORK)?;
            if games.len() == MAX_COLLECTION_GAMES {
                let details = format!(
                    "a file may hold up to {MAX_COLLECTION_GAMES} games: the host can serve a larger one with --games"
                );
                return Err(ApiError::invalid(details));
            }
            games.add(&record.map_err(ApiError::invalid)?);
        }
        if games.is_empty() {
            return Err(ApiError::invalid(
                "this text holds no moves like 1. 11-15, and no FEN like W:W21:B3",
            ));
        }
        games.sort();
        let (count, mut uploads) = (games.len(), self.uploads.lock());
        let upload = Upload { id: id.clone(), bytes: games.bytes(), games: games.into() };
        let mut bytes = upload.bytes + uploads.iter().map(|own| own.bytes).sum::<usize>();
        while (bytes > MAX_COLLECTIONS_MEMORY || uploads.len() >= MAX_COLLECTIONS)
            && let Some(oldest) = uploads.pop_front()
        {
            bytes -= oldest.bytes;
        }
        uploads.push_back(upload);
        Ok((id, count))
    }
}
