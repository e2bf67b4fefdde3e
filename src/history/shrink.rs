//! Whether a level has lost most of what its recent history holds.

use std::cmp::Reverse;

use chrono::TimeDelta;

use super::{Snapshot, SnapshotType};
use crate::base::clock::Time;
use crate::codec::Format;
use crate::disk::look::Hash;
use crate::level::{Depth, DocumentFile, Holds, Kind, Reading, Role, verdicts};

/// A backup or a version is recent for this long after the next snapshot took its place.
const RECENT: TimeDelta = TimeDelta::days(90);

/// How much a level holds.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    kind: &'static Kind,
    pub count: usize,
    /// Of its level file.
    file: Option<(Format, u64)>,
}

impl Extent {
    /// `None` for a level that does not load.
    pub fn of(kind: &'static Kind, level: &Reading) -> Option<Self> {
        if kind.layout.autosave_holds() == Holds::TextFiles {
            return Some(Self { kind, count: level.autosaved().len(), file: None });
        }
        let file = level.file(Role::Level)?;
        Some(Self { kind, count: level.facts.as_ref()?.objects, file: Some((file.format, file.stamp?.size)) })
    }

    pub fn noun(self) -> &'static str {
        if self.kind.layout.autosave_holds() == Holds::TextFiles { "text file" } else { "object" }
    }

    fn has_shrunk_from(self, then: usize) -> bool {
        super::extent::has_shrunk(then, self.count)
    }

    /// A version among the `others` that has the same level file saves parsing it.
    fn count_in(self, snapshot: &Snapshot, others: &[Snapshot]) -> Option<usize> {
        if let Some(version) = &snapshot.version {
            // Another kind counted other things.
            return version.name().count.filter(|_| version.kind().is_none_or(|kind| kind == self.kind));
        }
        if self.kind.layout.autosave_holds() == Holds::TextFiles {
            return Some(snapshot.reading(Depth::Card, self.kind).ok()?.autosaved().len());
        }
        let hash = Hash::of_file(&snapshot.path_of(&Role::Level.into(), self.kind)?).ok()?;
        if let Some(count) = verdicts::objects_in(self.kind, hash) {
            return Some(count);
        }
        let mut names = others.iter().filter_map(|other| Some(other.version.as_ref()?.name()));
        let (hash, count) = match names.find(|name| name.autosaved_hash == hash) {
            Some(name) => (hash, name.count?),
            None => {
                let file = snapshot.read(Role::Level, self.kind)?;
                (file.hash?, self.kind.facts(&*file.content?).objects)
            }
        };
        verdicts::note(self.kind, hash, count);
        Some(count)
    }

    /// The snapshots that could hold the most. Their sizes rule out the rest, which saves parsing them all.
    fn likely_fullest(self, recent: &[Snapshot]) -> Vec<&Snapshot> {
        const LARGEST: usize = 3;
        const QUICK_TO_READ: u64 = 1 << 20;
        let Some((own_format, own_size)) = self.file else { return recent.iter().collect() };
        let mut sized = Vec::new();
        for snapshot in recent {
            if let Some(path) = snapshot.path_of(&Role::Level.into(), self.kind)
                && let Ok(file) = path.metadata()
            {
                sized.push((DocumentFile::by_ending(&path).format, file.len(), snapshot));
            }
        }
        sized.sort_by_key(|(_, size, _)| Reverse(*size));
        // A version's name has its count.
        let mut likely: Vec<_> = recent.iter().filter(|snapshot| snapshot.version.is_some()).collect();
        for format in Format::ALL {
            let largest = sized.iter().filter(|(own, ..)| *own == format).take(LARGEST);
            for (rank, (_, size, snapshot)) in largest.enumerate() {
                let is_larger = format == own_format && *size > own_size;
                // Another format or other spacing can hold more in less.
                if is_larger || (rank == 0 && (format != own_format || *size <= QUICK_TO_READ)) {
                    likely.push(*snapshot);
                }
            }
        }
        likely
    }
}

#[derive(Clone, Debug)]
pub struct Shrinkage {
    pub now: Extent,
    /// What `last_full` holds.
    pub then: usize,
    /// The newest snapshot from which the level has shrunk.
    pub last_full: Snapshot,
    pub fullest: Snapshot,
}

impl Shrinkage {
    /// `recent` is newest first.
    pub fn between(recent: &[Snapshot], now: Extent) -> Option<Self> {
        let counted =
            now.likely_fullest(recent).into_iter().filter_map(|one| Some((now.count_in(one, recent)?, one.time, one)));
        let (most, _, fullest) = counted.max_by_key(|(count, time, _)| (*count, *time))?;
        if !now.has_shrunk_from(most) {
            return None;
        }
        for snapshot in recent {
            if let Some(then) = now.count_in(snapshot, recent)
                && now.has_shrunk_from(then)
                && snapshot.version.as_ref().is_none_or(|version| version.check().is_ok())
            {
                return Some(Self { now, then, last_full: snapshot.clone(), fullest: fullest.clone() });
            }
        }
        None
    }

    pub fn spares(&self, snapshot: &Snapshot) -> bool {
        [&self.last_full, &self.fullest].iter().any(|full| full.path == snapshot.path)
    }
}

/// What a level is measured against, of its `history`: what is surely its own, from after it was last `accepted`.
pub fn recent(history: &[Snapshot], accepted: Option<Time>, now: Time) -> Vec<Snapshot> {
    let mut recent = Vec::new();
    let mut replaced = now;
    for snapshot in history.iter().filter(|one| one.doubt.is_none() && Some(one.time) > accepted) {
        if snapshot.snapshot_type == SnapshotType::Autosave
            || (snapshot.snapshot_type != SnapshotType::ConflictCopy && now - replaced < RECENT)
        {
            recent.push(snapshot.clone());
        }
        replaced = snapshot.time;
    }
    recent
}
