//! `backup`: a dated copy of the whole level, here or on another disk.

use std::path::{Path, PathBuf};

use super::folders;
use super::planner::Planner;
use crate::base::error::{Error, IoContext, Result};
use crate::disk::tree::{Origin, Tree};
use crate::disk::{Change, Expectation, Plan, Undo};
use crate::history::Store;
use crate::library::{Level, Library, ReadOnly, absolute};

#[derive(Clone, Debug, Default)]
pub struct Backup {
    pub levels: Vec<PathBuf>,
    pub label: Option<String>,
    pub to: Option<PathBuf>,
    /// In the root, though the root's backups usually go elsewhere.
    pub here: bool,
    /// Link nothing to the previous backup.
    pub full: bool,
    pub if_changed: bool,
    /// The device's libraries too.
    pub with_resources: bool,
}

pub fn plan(planner: &Planner, request: &Backup) -> Result<Plan> {
    let library = planner.library;
    let elsewhere = request
        .to
        .as_deref()
        .or(library.root.backup_to.as_deref().filter(|_| !request.here))
        .map(|folder| destination(library, folder))
        .transpose()?;
    let store = elsewhere.as_ref().unwrap_or(&library.store);
    let resources = library.resources().filter(|path| request.with_resources && path.is_dir());
    let paths: Vec<_> = request.levels.iter().cloned().chain(resources).collect();
    let changes =
        planner.each(&paths, PathBuf::clone, |path| change(library, request, store, &library.listed(path)))?;
    Ok(Plan { root: store.root.clone(), ..planner.plan("backup", changes) })
}

fn destination(library: &Library, folder: &Path) -> Result<Store> {
    if !folder.is_dir() {
        return Err(Error::refused(format!(
            "{} is not a folder that exists. Is its disk plugged in?",
            folder.display()
        )));
    }
    let real = folder.canonicalize().doing("read", folder)?;
    let is_inside = |level: &&Level| level.path.canonicalize().is_ok_and(|level| real.starts_with(level));
    if let Some(level) = library.levels.iter().find(is_inside) {
        return Err(Error::refused(format!(
            "{} lies inside the level {}. Choose a folder outside every level",
            folder.display(),
            level.folder()
        )));
    }
    if library.root.levels.canonicalize().is_ok_and(|levels| levels == real) {
        return Err(Error::refused(format!(
            "{} is where the levels are. Leave out --to, or choose another folder",
            folder.display()
        )));
    }
    let folder = absolute(folder).doing("read", folder)?;
    Ok(Store::new(&folder, &folder, library.clock))
}

fn change(library: &Library, request: &Backup, store: &Store, level: &Level) -> Result<Change> {
    // The manifest's time must not be later than the listing.
    let manifest = folders::manifest_for(library, level);
    let (tree, owner) = (folders::tree_of(level)?, library.owner_of(level));
    let mut change =
        Change { undo: Undo::NotNeeded, ..Change::new(&level.path, format!("Back up {}", folders::describe(&tree))) };
    if let Some(newest) = store.backups(&owner.folder)?.first().filter(|_| request.if_changed)
        && Tree::without(&tree.left_out, &newest.path, &[])?.same_as(&tree)?
    {
        change.summary = format!("No backup is needed: nothing has changed since {}", newest.id());
        return Ok(change);
    }
    let items = if request.full { tree.copies() } else { store.share_media(&owner, &tree, &level.document_paths())? };
    let shared = match items.iter().filter(|item| matches!(item.origin, Origin::Shared { .. })).count() {
        0 => String::new(),
        files => format!(", sharing {} with the previous one", crate::base::text::count(files, "unchanged file")),
    };
    let folder = store.backups_folder(&owner.folder);
    let shown = folder.strip_prefix(&library.root.path).unwrap_or(&folder).display();
    change.step(
        format!("Copy it to a dated folder in {shown}{shared}"),
        store.backup(&owner, items, request.label.as_deref(), manifest),
    );
    folders::note_skipped(&tree, &mut change);
    if request.to.is_none() && store.root != library.root.path {
        change.notes.push("The settings file sends backups there.".into());
    }
    if ReadOnly::by_path(&store.root).is_some() {
        change
            .notes
            .push("An update of the game may clear this folder; backup --to DIR keeps a backup elsewhere.".into());
    }
    change.expects.push(Expectation::Tree(tree));
    Ok(change)
}
