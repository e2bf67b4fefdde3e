//! Making a project's text files those of an autosave or a version. Its pictures and sounds stay.

use std::collections::HashSet;

use crate::base::error::Result;
use crate::disk::tree::Item;
use crate::disk::{Action, Change, Expectation};
use crate::history::Snapshot;
use crate::history::backup_folders::BEFORE_RESTORE;
use crate::level::{DocumentFile, Holds};
use crate::library::{Level, Library};
use crate::ops::steps::{folders, replace};
use crate::query::diff;

/// Each of the `files` has its hash, and is one of the `snapshot`'s.
pub fn restore(
    change: &mut Change,
    library: &Library,
    level: &Level,
    snapshot: &Snapshot,
    files: Vec<Item>,
) -> Result<()> {
    let now = diff::project_files(level.kind(), &level.path, Holds::TextFiles)?;
    let mut newer = Vec::new();
    if snapshot.holds_every_text(level.kind()) {
        let then: HashSet<_> = files.iter().map(|file| file.entry.path.clone()).collect();
        newer.extend(now.values().filter(|entry| !then.contains(&entry.path)));
    }
    // The ring takes no project that is damaged, and files that go must outlive it.
    if !newer.is_empty() || !level.reading.main_file().is_some_and(DocumentFile::is_sound) {
        folders::back_up(change, library, level, BEFORE_RESTORE)?;
    }
    replace::keep_in_ring(change, library, level)?;
    for file in files {
        let path = file.entry.path.under(&level.path);
        let old = now.get(&file.entry.path).and_then(|entry| entry.hash);
        if old != file.entry.hash {
            change.expects.push(Expectation::file(&path, old));
            let says = format!("Write {}", file.entry.path);
            change.step(says, Action::Write { path, producer: file.into_producer(), succeeds: None });
        }
    }
    for entry in newer.into_iter().filter(|entry| entry.hash.is_some()) {
        let path = entry.path.under(&level.path);
        change.expects.push(Expectation::file(&path, entry.hash));
        if path.is_symlink() {
            change.notes.push(format!("{} is a link, and stays.", entry.path));
        } else {
            change.step(format!("Remove {}, which the snapshot does not have", entry.path), Action::Remove(path));
        }
    }
    Ok(())
}
