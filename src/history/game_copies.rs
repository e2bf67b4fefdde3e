//! The copies that a game or its editor keeps of a level. They are only ever read.

use std::path::{Path, PathBuf};

use chrono::NaiveDateTime;

use super::doubt::Doubt;
use super::{Snapshot, SnapshotType, newest_first};
use crate::base::clock::{self, Clock, Time};
use crate::base::text;
use crate::disk::look;
use crate::level::described::Described;
use crate::level::document::Key;
use crate::level::{Depth, Document, Kind, Reading, Role, single};

/// Judged, newest first.
pub fn of(kind: &'static Kind, level: &Reading, clock: Clock) -> Vec<Snapshot> {
    let Some(described) = kind.layout.described() else { return Vec::new() };
    let own_file = if kind.layout.has_ending() { Some(&*level.path) } else { None };
    let mut all = Vec::new();
    for (path, copies) in described.copies_of(level.top(), own_file) {
        let mut copy = Snapshot::at(path, SnapshotType::GameCopy, None);
        if copy.path.is_file() {
            let Some((key, doubt)) = document_for(&copy.path, described, level) else { continue };
            copy.only = Some(key);
            copy.doubt = doubt;
        } else {
            let Ok(reading) = copy.reading(Depth::Card, kind) else { continue };
            if level.card.id.as_ref().zip(reading.card.id.as_ref()).is_some_and(|(own, id)| own != id) {
                continue;
            }
            let saved = reading.files().filter_map(|file| file.stamp).map(|stamp| stamp.modified).max();
            copy.time = saved.map_or(copy.time, clock::from_system);
        }
        // Copying a level's folder loses its files' times.
        if let Some(time) = copies.dated.as_ref().and_then(|pattern| time_in(&copy.id(), pattern, clock)) {
            copy.time = time;
        }
        if super::times::is_future(copy.time, clock) {
            copy.doubt = Some(Doubt::InTheFuture);
        }
        all.push(copy);
    }
    newest_first(&mut all);
    all
}

fn time_in(name: &str, pattern: &str, clock: Clock) -> Option<Time> {
    let starts = name.char_indices().filter(|(at, _)| !name[..*at].ends_with(|c: char| c.is_ascii_digit()));
    let mut times = starts.filter_map(|(at, _)| NaiveDateTime::parse_and_remainder(&name[at..], pattern).ok());
    Some(clock.moment_of(times.next()?.0))
}

/// The document that a single file is a copy of: the one that it is named after, or else the likeliest.
fn document_for(copy: &Path, described: &Described, level: &Reading) -> Option<(Key, Option<Doubt>)> {
    if level.layout.has_ending() {
        return Some((Role::Level.into(), None));
    }
    let name = text::file_name(copy).to_lowercase();
    let home = |document: &Document| -> PathBuf { document.within.clone().unwrap_or_default() };
    let is_its_namesake = |document: &&Document| name.starts_with(&text::file_name(&home(document)).to_lowercase());
    if let Some(document) = level.documents.iter().find(is_its_namesake) {
        return Some((document.key(), None));
    }
    let has_its_ending =
        |path: &Path| path.extension().zip(copy.extension()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    let mut likely: Vec<_> = level.documents.iter().filter(|document| has_its_ending(&home(document))).collect();
    likely.retain(|document| described.is_marker(&home(document)));
    if let [only] = likely[..] {
        return Some((only.key(), None));
    }
    let start = |path: &Path| look::start_of(path, single::GLANCE).unwrap_or_default();
    let own = start(copy);
    let shared =
        |document: &&Document| start(&document.homes[0].1).iter().zip(&own).take_while(|(a, b)| a == b).count();
    Some((likely.into_iter().max_by_key(shared)?.key(), Some(Doubt::WhichFile)))
}
