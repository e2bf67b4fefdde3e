//! Reading a snapshot, and finding it fit to restore or not.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::tree::Tree;
use crate::history::{Snapshot, SnapshotType};
use crate::kinds::{DocumentFile, Key, Kind, Role};
use crate::ops::folders;
use crate::ops::planner::Planner;

/// A snapshot that has been read and found fit to restore.
pub enum Contents {
    Document(Key, DocumentFile),
    /// A project's autosave.
    Texts(Tree),
    /// With the fault of its level file, if that is not sound.
    Folder(Tree, Option<String>),
}

pub enum Unfit {
    Damaged(String),
    /// It may be fine, so it is not passed over.
    Unavailable(Error),
}

pub fn open(planner: &Planner, snapshot: &Snapshot, kind: &'static dyn Kind) -> std::result::Result<Contents, Unfit> {
    let file = snapshot.main_file(kind);
    let fault = match &file {
        Some(file) if file.is_unavailable() => {
            let cause = file.fault().map(ToString::to_string).unwrap_or_default();
            return Err(Unfit::Unavailable(Error::refused(format!(
                "{} is unavailable: {cause}. Make it readable, or name another snapshot",
                file.path.display()
            ))));
        }
        Some(file) => file.fault().filter(|_| file.is_damaged()).map(ToString::to_string),
        None => Some("it has no level file".to_owned()),
    };
    match (snapshot.only.clone(), file, fault) {
        (None, _, None) if snapshot.sort == SnapshotType::Autosave => {
            Tree::walk(&snapshot.path, &[]).map(Contents::Texts).map_err(Unfit::Unavailable)
        }
        (None, file, fault) if snapshot.sort == SnapshotType::Backup => {
            match folders::read_backup(&snapshot.path, planner.progress).map_err(Unfit::Unavailable)? {
                (tree, mismatches) if mismatches.is_empty() => match file.filter(|_| kind.is_one_file()) {
                    Some(file) => Ok(Contents::Document(Role::Level.into(), file)),
                    None if kind.is_one_file() => Err(Unfit::Damaged(fault.unwrap_or_default())),
                    None => Ok(Contents::Folder(tree, fault)),
                },
                (_, mismatches) => {
                    let files: Vec<_> = mismatches.iter().map(|(path, problem)| format!("{path}: {problem}")).collect();
                    Err(Unfit::Damaged(text::some_of(&files, 5)))
                }
            }
        }
        (Some(key), Some(file), None) => Ok(Contents::Document(key, file)),
        (_, _, fault) => Err(Unfit::Damaged(fault.unwrap_or_default())),
    }
}

pub fn open_named(planner: &Planner, snapshot: &Snapshot, kind: &'static dyn Kind) -> Result<Contents> {
    open(planner, snapshot, kind).map_err(|unfit| match unfit {
        Unfit::Unavailable(error) => error,
        Unfit::Damaged(cause) => Error::refused(format!(
            "{} is damaged ({cause}). Name another snapshot, or copy what you need from it by hand",
            snapshot.path.display()
        )),
    })
}

/// The newest of `snapshots` with a sound level that `is_wanted`. Damaged ones are named in `notes`.
pub fn newest_sound<'a>(
    planner: &Planner,
    snapshots: impl IntoIterator<Item = &'a Snapshot>,
    kind: &'static dyn Kind,
    notes: &mut Vec<String>,
    mut is_wanted: impl FnMut(&Contents) -> Result<bool>,
) -> Result<Option<(&'a Snapshot, Contents)>> {
    for snapshot in snapshots {
        match open(planner, snapshot, kind) {
            Err(Unfit::Unavailable(error)) => return Err(error),
            Err(Unfit::Damaged(cause)) | Ok(Contents::Folder(_, Some(cause))) => {
                notes.push(format!("Skipped {} ({cause}).", snapshot.id()))
            }
            Ok(Contents::Document(_, file)) if file.is_damaged() => {
                notes.extend(file.fault().map(|cause| format!("Skipped {} ({cause}).", snapshot.id())));
            }
            Ok(contents) if is_wanted(&contents)? => return Ok(Some((snapshot, contents))),
            Ok(_) => {}
        }
    }
    Ok(None)
}
