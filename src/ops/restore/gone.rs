//! Bringing back a level that survives only as snapshots.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};

use super::opening::{newest_sound, open_named};
use super::request::Restore;
use super::whole::Remains;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::{Action, Change, Expectation, StoredPath};
use crate::history::versions::Scope;
use crate::history::{Snapshot, SnapshotType};
use crate::kinds;
use crate::level::LevelId;
use crate::library::{Gone, Library};
use crate::ops::Planner;
use crate::ops::steps::folders::{self, Names};

/// Its old place, or else a name that is free there. `names` has those of each folder that has been asked for.
pub fn place_for(library: &Library, gone: &Gone, names: &mut HashMap<PathBuf, Names>) -> Result<PathBuf> {
    let levels = &library.root.levels;
    let old = StoredPath::new(gone.owner.folder.clone().into()).filter(|old| !old.is_top());
    let old = old.map(|old| levels.join(old.as_path().iter().collect::<PathBuf>()));
    let can_hold_it = |folder: &&Path| library.root.reaches(folder) && !folder.ancestors().any(Path::is_file);
    let folder = old.as_deref().and_then(Path::parent).filter(can_hold_it).unwrap_or(levels);
    let names = match names.entry(folder.to_owned()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(vacant) => vacant.insert(Names::in_folder(folder)?),
    };
    let own_name = old.as_deref().and_then(Path::file_name);
    if let Some(name) = own_name.filter(|name| names.claim(name)) {
        return Ok(folder.join(name));
    }
    let name = crate::base::names::to_file_name(&own_name.unwrap_or(&gone.owner.folder).to_string_lossy());
    Ok(folder.join(match (name.rsplit_once('.'), kinds::kind_by_ending(name.as_ref())) {
        (Some((stem, ending)), Some(kind)) => names.take_for(kind, stem, Some(ending)),
        _ => names.take(&name, None),
    }))
}

pub fn bring_back(planner: &Planner, request: &Restore, gone: &Gone, path: PathBuf) -> Result<Change> {
    let named = request.snapshot.as_ref();
    let library = planner.library;
    let kind = gone.kind().unwrap_or(kinds::fallback());
    let mut change = Change::new(&path, "").named(&gone.name);
    let found = match named {
        Some(_) => None,
        None => newest_sound(planner, candidates(gone, request), kind, &mut change.notes, |_| Ok(true))?,
    };
    // A level that was broken in every snapshot still comes back as it was.
    let fallback = named
        .or(gone.snapshots.iter().find(|snapshot| snapshot.snapshot_type == SnapshotType::Backup))
        .or(gone.snapshots.first())
        .or(gone.versions.first())
        .expect("a level is gone only if something is left of it");
    let (snapshot, contents) = match found {
        Some(found) => found,
        None => (fallback, open_named(planner, fallback, kind)?),
    };
    change.summary = format!("Bring back \"{}\" from {}", gone.name, snapshot.describe(library.clock));
    let Gone { name, snapshots, versions, .. } = gone;
    let id = gone.owner.id.clone().or_else(|| LevelId::new(&text::file_name(gone.shown_id()?.as_ref())));
    let remains = Remains { planner, kind, name, id, snapshots, versions, live: None };
    let items = remains.items(snapshot, contents, &mut change)?;
    if let Some(other) = library.others_with(gone.owner.id.as_ref(), &path).first() {
        change.notes.push(format!("{} has the same id; repair can then give one of them a new one.", other.title()));
    }
    if let Some(doubt) = snapshot.doubt {
        change.notes.push(format!("Take care: {}.", doubt.reason()));
    }
    if library.root.folder_of(&path) == gone.owner.folder {
        folders::note_return(&mut change, library, &gone.owner, snapshot.filed_at(), gone.other_root.as_deref())?;
    }
    let says =
        format!("Copy {} to {}", snapshot.id(), path.strip_prefix(&library.root.path).unwrap_or(&path).display());
    if kind.layout.has_companions() {
        remains.place_file(snapshot, items, (gone.owner.folder.as_ref(), None), &mut change, says)?;
        return Ok(change);
    }
    change.expects.push(Expectation::Absent(path.clone()));
    change.step(says, Action::Place { path, items });
    Ok(change)
}

/// What it may come back from, the best first.
fn candidates<'a>(gone: &'a Gone, request: &Restore) -> Vec<&'a Snapshot> {
    // One from the future is taken only where there is no other.
    let (sure, doubtful): (Vec<_>, Vec<_>) = gone.snapshots.iter().partition(|snapshot| snapshot.doubt.is_none());
    let newest_copy = sure.first().map(|copy| copy.time);
    let mut all: Vec<_> = gone.versions.iter().take_while(|version| Some(version.time) > newest_copy).collect();
    // Like the ring, versions offer no empty level.
    all.retain(|version| version.doubt.is_none() && version.count() != Some(0));
    // A root is rebuilt as it was: not from work that was never saved, and with a broken level still broken.
    let is_rebuild = request.is_of_all && request.from.is_some();
    if is_rebuild {
        all.retain(|snapshot| snapshot.version.as_ref().is_some_and(|version| version.name().scope == Scope::Whole));
    }
    all.extend(sure);
    all.extend(doubtful);
    if !is_rebuild {
        all.extend(&gone.versions);
    }
    all
}
