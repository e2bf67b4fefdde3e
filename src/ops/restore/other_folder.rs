//! Restoring a folder that lies beside the levels.

use std::path::Path;

use super::Restore;
use crate::base::error::Result;
use crate::disk::tree::Tree;
use crate::disk::{Action, Change, Expectation};
use crate::history::backup_folders::BEFORE_RESTORE;
use crate::history::{Owner, Store, manifest};
use crate::level::OtherFolder;
use crate::library::Level;
use crate::ops::Planner;
use crate::ops::steps::folders;

/// Like a level's folder, it comes from the newest intact backup that differs.
pub(super) fn restore(
    planner: &Planner,
    request: &Restore,
    store: &Store,
    other: &OtherFolder,
    path: &Path,
) -> Result<Change> {
    let library = planner.library;
    let mut change = Change::new(path, format!("Nothing to restore: no intact backup differs from {}", other.what));
    let now = if path.exists() { Some(Tree::walk(path, &[])?) } else { None };
    let mut backups = library.history_in(&Owner::of_other_folder(other), store)?;
    // On a machine that has none, asking for them is picking.
    backups.retain(|backup| backup.doubt.is_none() || now.is_none());
    for backup in backups {
        let (tree, mismatches) = manifest::read_backup(&backup.path, planner.progress)?;
        if let Some((file, problem)) = mismatches.first() {
            change.notes.push(format!("Skipped {} ({file}: {problem}).", backup.id()));
            continue;
        }
        let says = format!("Copy {} ({}) into its place", backup.id(), folders::describe(&tree));
        match &now {
            Some(now) if now.same_as(&tree)? && request.only_newest => break,
            Some(now) if now.same_as(&tree)? => continue,
            Some(_) => {
                folders::swap(&mut change, library, &Level::absent(path), tree.copies(), &[], BEFORE_RESTORE, says)?
            }
            None => {
                let provenance = backup.provenance();
                let owner = Owner::of_other_folder(other);
                if backup.doubt.is_some() {
                    folders::note_return(&mut change, library, &owner, backup.time, provenance.origin())?;
                }
                change.expects.push(Expectation::Absent(path.to_owned()));
                change.step(says, Action::Place { path: path.to_owned(), items: tree.copies() });
            }
        }
        change.summary = format!("Restore {} from {}", other.what, backup.describe(library.clock));
        break;
    }
    Ok(change)
}
