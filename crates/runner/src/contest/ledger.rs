//! What a contest keeps from run to run besides its games: its seed, and an alias for each hand-in.

use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::HandIn;
use crate::export::files;

const VERSION: u32 = 1;
const COLOURS: &str = "Amber Azure Bronze Coral Crimson Golden Green Indigo Ivory Jade Lilac Olive \
    Pearl Ruby Silver Teal";
const BIRDS: &str = "Albatross Bittern Crane Curlew Dove Egret Falcon Finch Gannet Heron Ibis Jay \
    Kestrel Kite Lark Magpie Merlin Oriole Osprey Owl Pelican Petrel Plover Puffin Quail Raven Robin \
    Sparrow Stork Swift Tern Wren";

#[derive(Serialize, Deserialize)]
struct Known {
    /// It stands for the hand-in in the keys of games, whatever name they show.
    alias: String,
    /// The name that its games show.
    shown: String,
}

/// The file `contest.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Ledger {
    version: u32,
    pub(super) seed: u64,
    /// By the hand-in's name and number; also those that are gone.
    hand_ins: BTreeMap<String, Known>,
    #[serde(skip)]
    path: PathBuf,
}

fn key(hand_in: &HandIn) -> String {
    format!("{}/{}", hand_in.name, hand_in.number.as_deref().unwrap_or_default())
}

impl Ledger {
    /// Reads the file, or begins one with this seed.
    pub(super) fn open(path: PathBuf, seed: u64) -> io::Result<Ledger> {
        if !path.exists() {
            return Ok(Ledger { version: VERSION, seed, hand_ins: BTreeMap::new(), path });
        }
        let ledger: Ledger = serde_json::from_slice(&fs::read(&path)?)?;
        match ledger.version {
            VERSION => Ok(Ledger { path, ..ledger }),
            newer => Err(io::Error::other(format!("it has version {newer}: upgrade Damier"))),
        }
    }

    /// Its alias, which is drawn by lot so that it tells nothing.
    pub(super) fn alias(&mut self, hand_in: &HandIn) -> String {
        let draw = |words: &'static str| {
            fastrand::choice(words.split_whitespace().collect::<Vec<_>>()).unwrap_or_default()
        };
        let mut tries = 0;
        while !self.hand_ins.contains_key(&key(hand_in)) {
            tries += 1;
            let number = if tries > 20 { format!(" {tries}") } else { String::new() };
            let alias = format!("{} {}{number}", draw(COLOURS), draw(BIRDS));
            if self.hand_ins.values().all(|known| known.alias != alias) {
                self.hand_ins.insert(key(hand_in), Known { shown: alias.clone(), alias });
            }
        }
        self.hand_ins[&key(hand_in)].alias.clone()
    }

    /// Has the games in `pdn` show these names, by alias, and saves. If `anonymous`, the hand-ins
    /// that are gone get their aliases too.
    pub(super) fn show(
        &mut self,
        names: &HashMap<&str, &str>,
        anonymous: bool,
        pdn: &Path,
    ) -> io::Result<()> {
        let mut changes = HashMap::new();
        for Known { alias, shown } in self.hand_ins.values_mut() {
            let name = names.get(alias.as_str()).copied().or(anonymous.then_some(alias));
            let Some(name) = name else { continue };
            for side in ["White", "Black"].into_iter().filter(|_| name != shown) {
                let [old, new] = [shown.as_str(), name].map(|name| {
                    let mut tag = String::new();
                    damier_pdn::write_tag(&mut tag, side, name);
                    tag.trim_end().as_bytes().to_vec()
                });
                changes.insert(old, new);
            }
            *shown = name.into();
        }
        if !changes.is_empty() && pdn.is_file() {
            let text = fs::read(pdn)?;
            let renamed = text.split_inclusive(|&byte| byte == b'\n').flat_map(|line| {
                let (tag, end) = line.split_at(line.trim_ascii_end().len());
                [changes.get(tag).map_or(tag, Vec::as_slice), end]
            });
            files::replace(pdn, &renamed.collect::<Vec<_>>().concat())?;
        }
        files::replace(&self.path, &serde_json::to_vec_pretty(self)?)
    }
}
