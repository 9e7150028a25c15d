//! Finds the games that an interrupted match has left in its PDN file.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, Read},
    ops::Range,
};

use damier_core::{Color, Outcome, Reason, Variant};

use super::results::Record;

/// How every game of a match starts.
pub(super) const FIRST_LINE: &str = "[Event \"Damier match\"]";
/// No line of ours is longer; those of other programs are read in pieces.
const MAX_LINE: u64 = 1 << 20;

/// What a file holds of one match.
#[derive(Debug, Default)]
pub(super) struct Saved {
    /// The match's seed, if any of its games is there.
    pub(super) seed: Option<u64>,
    /// By index, each game's result and place in the file.
    pub(super) games: BTreeMap<u64, (Record, Range<u64>)>,
    /// Whether there are games of a match with other settings.
    pub(super) has_others: bool,
    /// Where a last game starts that was cut off as it was written.
    pub(super) torn: Option<u64>,
}

/// The tags of one game that matter here.
#[derive(Default)]
struct Tags(Vec<(String, String)>);

impl Tags {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn record(&self, variant: Variant) -> Option<(u64, Record)> {
        let reason =
            *Reason::ALL.iter().find(|reason| Some(reason.name()) == self.get("Termination"))?;
        let first: Color = self
            .get("FEN")
            .map_or(Some(variant.first_mover()), |fen| fen.get(..1)?.parse().ok())?;
        let outcomes =
            [Outcome::loss(first, reason), Outcome::draw(reason), Outcome::loss(!first, reason)];
        let is_result = |&outcome: &Outcome| {
            Some(damier_pdn::tags::result(variant, Some(outcome))) == self.get("Result")
        };
        let half_points = outcomes.iter().position(is_result)? as u8;
        let index = self.get("Round")?.parse::<u64>().ok()?.checked_sub(1)?;
        Some((index, Record { half_points, reason, plies: self.get("PlyCount")?.parse().ok()? }))
    }
}

/// Reads the last run of the match with this key and, if one is given, this seed.
pub(super) fn scan(
    mut file: impl BufRead,
    variant: Variant,
    key: &str,
    seed: Option<u64>,
) -> io::Result<Saved> {
    let mut saved = Saved::default();
    let (mut offset, mut bytes) = (0, Vec::new());
    let mut open: Option<(u64, Tags)> = None;
    let mut latest = None;
    loop {
        bytes.clear();
        let start = offset;
        offset += file.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes)? as u64;
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim_start_matches('\u{feff}').trim();
        if bytes.is_empty() {
            saved.torn = open.map(|(start, _)| start);
            return Ok(saved);
        } else if line.is_empty() {
            // The blank line after a game is part of it.
            if let Some((_, range)) = latest
                .and_then(|index| saved.games.get_mut(&index))
                .filter(|(_, range)| range.end == start)
            {
                range.end = offset;
            }
        } else if line == FIRST_LINE
            || !bytes.ends_with(b"\n") && open.is_none() && FIRST_LINE.starts_with(line)
        {
            open = Some((start, Tags::default()));
        } else if let Some((name, value)) =
            line.strip_prefix('[').and_then(|tag| tag.split_once(" \""))
        {
            open = open.filter(|_| name != "Event");
            open.iter_mut().for_each(|(_, tags)| {
                tags.0.push((name.into(), value.trim_end_matches("\"]").into()))
            });
        } else if let Some((start, tags)) = open.take_if(|_| line.ends_with('*')) {
            let own_seed = tags.get("Seed").and_then(|text| text.parse().ok());
            let ours =
                tags.get("MatchKey") == Some(key) && seed.is_none_or(|seed| own_seed == Some(seed));
            let Some((index, record)) = tags.record(variant).filter(|_| ours) else {
                saved.has_others = true;
                continue;
            };
            if saved.seed != own_seed || saved.games.contains_key(&index) {
                (saved.seed, saved.games) = (own_seed, BTreeMap::new());
            }
            saved.games.insert(index, (record, start..offset));
            latest = Some(index);
        }
    }
}
