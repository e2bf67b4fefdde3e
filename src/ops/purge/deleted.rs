//! All that the root has of a deleted level: backups, autosaves, versions, and its entries in the journal.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::{self, Action, Change, Expectation, Undo, journal};
use crate::history::{self, Snapshot, SnapshotType, manifest, times};
use crate::library::{Gone, Library};
use crate::ops::Planner;
use crate::query::log;

pub fn changes(planner: &Planner) -> Result<Vec<Change>> {
    let library = planner.library;
    let levels = &library.root.levels;
    if !levels.is_dir() {
        return Err(Error::refused(format!(
            "{} is not there, so every level looks deleted. Put it back first",
            levels.display()
        )));
    }
    let mut all = library.gone(&library.store)?;
    for gone in &mut all {
        gone.snapshots.retain(|one| one.snapshot_type != SnapshotType::Backup || library.store.holds(one));
        gone.versions.retain(|one| one.path.starts_with(&library.store.versions));
    }
    all.retain(|gone| !gone.snapshots.is_empty() || !gone.versions.is_empty());
    planner.each(&all, |gone| levels.join(&gone.owner.folder), |gone| change(library, gone))
}

/// Why a level may not be deleted at all, though the scan did not find it.
fn doubt_about(library: &Library, gone: &Gone, path: &Path) -> Option<String> {
    if gone.was_put_away() {
        return None;
    }
    if let Some(holder) = gone.owner.id.as_ref().and_then(|id| library.holders(id).next()) {
        return Some(format!("{} has its id, and may be the same level", holder.title()));
    }
    let is_in_use =
        path.symlink_metadata().is_ok() && library.level_at(path).is_none_or(|level| level.damage().is_some());
    is_in_use.then(|| "something that does not load has its name, and may be what is left of it".into())
}

fn change(library: &Library, gone: &Gone) -> Result<Change> {
    let path = library.root.levels.join(&gone.owner.folder);
    let mut change = Change { undo: Undo::NotNeeded, ..Change::new(&path, "").named(&gone.name) };
    if let Some(doubt) = doubt_about(library, gone, &path) {
        change.summary = format!("\"{}\" stays: {doubt}", gone.name);
        return Ok(change);
    }
    if library.level_at(&path).is_none() && path.symlink_metadata().is_err() {
        change.expects.push(Expectation::Absent(path.clone()));
    }
    let mut size = history::space_on_disk(&gone.snapshots);
    let mut emptied = BTreeSet::new();
    let mut discard = |says: String, paths: Vec<PathBuf>| {
        if !paths.is_empty() {
            emptied.extend(paths.iter().filter_map(|path| path.parent()).map(Path::to_owned));
            change.step(says, Action::Discard(paths));
        }
    };
    let entries = entries_of(library, gone, &path)?;
    let series: BTreeSet<_> = gone.versions.iter().filter_map(|one| one.path.parent()).map(Path::to_owned).collect();
    size += series.iter().chain(&entries).filter_map(|folder| fs_extra::dir::get_size(folder).ok()).sum::<u64>();
    discard(format!("Remove {} from the undo journal", text::count(entries.len(), "entry")), entries);
    discard(format!("Remove {}", text::count(gone.versions.len(), "version")), series.into_iter().collect());
    // The newest backup goes last: it says whose the others are.
    for sort in [SnapshotType::Autosave, SnapshotType::Backup] {
        let copies: Vec<&Snapshot> =
            gone.snapshots.iter().rev().filter(|one| one.snapshot_type == sort && !one.path.is_symlink()).collect();
        let paths = copies.iter().flat_map(|copy| [copy.path.clone(), manifest::path_for(&copy.path)]);
        discard(
            format!("Remove {}", text::count(copies.len(), sort.name())),
            paths.filter(|path| path.exists()).collect(),
        );
    }
    let age = library.clock.age(gone.last_seen());
    change.summary =
        format!("Remove all that is left of \"{}\" for good ({}, last seen {age})", gone.name, text::size(size));
    let emptied = Vec::from_iter(emptied);
    change.task("Remove the folders that are then empty", move |_, _| disk::remove_if_empty(&emptied));
    Ok(change)
}

/// Under a name that has passed to another level, only those from before that.
fn entries_of(library: &Library, gone: &Gone, path: &Path) -> Result<Vec<PathBuf>> {
    let names = log::entry_names(library, path)?;
    let has_successor = library.level_at(path).is_some();
    let end = gone.last_seen() + TimeDelta::seconds(times::SLACK);
    let mut folders = Vec::new();
    let mut has_ended = false;
    for entry in journal::entries(&library.root.path)?.into_iter().filter(|entry| names.contains(&entry.name)) {
        let Some(record) = entry.record()? else { continue };
        let brings_one =
            |effect: &disk::Effect| matches!(effect, disk::Effect::Place { path, .. } if *path == record.level);
        has_ended |= record.time > end || (record.time >= gone.last_seen() && record.effects.iter().any(brings_one));
        if !(has_successor && has_ended) {
            folders.push(entry.folder);
        }
    }
    Ok(folders)
}
