//! The files that `tidy` took out of levels, and that backups and the journal still hold.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;

use crate::base::error::Result;
use crate::base::text;
use crate::disk::look::Hash;
use crate::disk::{self, Action, Change, Undo, Verb};
use crate::history::Snapshot;
use crate::history::backup_folders::BEFORE_TIDY;
use crate::history::manifest::{self, Manifest};
use crate::kinds;
use crate::level::Depth;
use crate::library::{Level, Library};
use crate::ops::Planner;
use crate::query::log;

/// `without_deleted`: the same plan purges those whole.
pub fn changes(planner: &Planner, without_deleted: bool) -> Result<Vec<Change>> {
    let library = planner.library;
    let mut folders = library.store.backed_up_folders()?;
    folders.retain(|folder| !without_deleted || library.level_at(&library.root.levels.join(folder)).is_some());
    let mut changes =
        planner.each(&folders, |folder| library.root.levels.join(folder), |folder| change(library, folder))?;
    changes.retain(|change| change.has_work() || change.refusal.is_some() || !change.notes.is_empty());
    Ok(changes)
}

/// What the level in this backup does not use. `None` if that cannot be known.
fn unused_in(library: &Library, backup: &Snapshot) -> Option<Vec<PathBuf>> {
    let level = Level::examine(&backup.path, Depth::Whole, &library.root.keyring.all(), kinds::fallback);
    if level.damage().is_some() || level.reading.files().any(|file| file.content.is_none()) {
        return None;
    }
    level.unused_files()?.ok()
}

fn change(library: &Library, folder: &OsStr) -> Result<Change> {
    let path = library.root.levels.join(folder);
    let mut change = Change { undo: Undo::NotNeeded, ..Change::new(&path, "No tidied file can go") };
    let mut backups = library.store.backups(folder)?;
    backups.retain(|backup| !backup.path.is_symlink());
    let is_from_tidying = |backup: &Snapshot| backup.label.as_deref() == Some(BEFORE_TIDY);
    let mut tidied = Vec::new();
    for backup in backups.iter().filter(|backup| is_from_tidying(backup)) {
        let Some(unused) = unused_in(library, backup) else {
            change.notes.push(format!("{} stays whole: its level does not load, or takes a password.", backup.id()));
            continue;
        };
        // A file that is in the level again was not tidied after all.
        for file in unused.into_iter().filter(|file| path.join(file).symlink_metadata().is_err()) {
            tidied.extend(Hash::of_file(&backup.path.join(&file)).ok().map(|hash| (file, hash)));
        }
    }
    if tidied.is_empty() {
        return Ok(change);
    }
    let entries = log::log(library, Some(&path))?.collect::<Result<Vec<_>>>()?;
    for logged in entries.into_iter().filter(|logged| logged.record.verb == Verb::Tidy && !logged.is_undone) {
        let says =
            format!("Remove the tidy of {} from the undo journal", library.clock.date_and_time(logged.record.time));
        change.step(says, Action::Discard(vec![logged.entry.folder]));
    }
    // Those that say what was tidied go last, so that a purge that is cut off can be run again.
    backups.sort_by_key(is_from_tidying);
    let mut sizes = BTreeMap::new();
    for backup in &backups {
        let is_held = |(file, hash): &&(PathBuf, Hash)| Hash::of_file(&backup.path.join(file)).ok() == Some(*hash);
        let mut held: Vec<_> = tidied.iter().filter(is_held).map(|(file, _)| file.clone()).collect();
        held.sort();
        held.dedup();
        let unused = if held.is_empty() { Vec::new() } else { unused_in(library, backup).unwrap_or_default() };
        let (going, staying): (Vec<_>, Vec<_>) = held.into_iter().partition(|file| unused.contains(file));
        if !staying.is_empty() {
            change.notes.push(format!("{} keeps {}, which its level may use.", backup.id(), listed(&staying)));
        }
        for file in &going {
            sizes.insert(file.clone(), backup.path.join(file).metadata().map_or(0, |file| file.len()));
        }
        if !going.is_empty() {
            remove_from(&mut change, library, backup, going)?;
        }
    }
    let size = text::size(sizes.values().sum());
    change.summary = format!("Remove {} for good ({size})", text::count(sizes.len(), "tidied file"));
    Ok(change)
}

fn listed(files: &[PathBuf]) -> String {
    text::some_of(&files.iter().map(|file| text::slashed(file)).collect::<Vec<_>>(), 10)
}

fn remove_from(change: &mut Change, library: &Library, backup: &Snapshot, files: Vec<PathBuf>) -> Result<()> {
    let manifest = Manifest::of(&backup.path)?.map(|mut manifest| {
        manifest.entries.retain(|entry| !files.iter().any(|file| file == entry.path.as_path()));
        (manifest::path_for(&backup.path), manifest.to_bytes())
    });
    let root = library.root.path.clone();
    let paths: Vec<_> = files.iter().map(|file| backup.path.join(file)).collect();
    change.task(format!("Remove {} from {}", listed(&files), backup.id()), move |progress, outcome| {
        let manifest = manifest.as_ref().map(|(path, bytes)| (path.as_path(), &bytes[..]));
        disk::discard_from_backup(&root, manifest, &paths, progress, outcome)
    });
    Ok(())
}
