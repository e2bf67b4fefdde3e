//! Reading a snapshot, and finding it fit to restore or not.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::Fault;
use crate::disk::look::{Hash, Stamp};
use crate::disk::tree::{Item, Origin, Tree};
use crate::disk::{Change, LeftOut, StoredPath};
use crate::history::manifest::{self, Manifest};
use crate::history::versions::{Bundle, Version};
use crate::history::{Snapshot, SnapshotType};
use crate::level::document::Key;
use crate::level::{DocumentFile, Holds, Kind, Role, State};
use crate::ops::Planner;
use crate::ops::restore::Producer;
use crate::ops::steps::companions::Companions;

/// A snapshot that has been read and found fit to restore.
pub enum Contents {
    Document(Key, DocumentFile, Companions),
    /// A project's autosave, or the game's own copy of it.
    Texts(Tree),
    Folder(Folder),
    Version(Unpacked),
}

/// A version's documents.
pub struct Unpacked {
    pub version: Version,
    pub bundle: Arc<Bundle>,
}

impl Unpacked {
    pub fn companions(&self, kind: &'static Kind) -> Companions {
        if kind.layout.has_companions() { self.version.companions(kind) } else { Vec::new() }
    }

    /// Each of its files, with what writes it.
    pub fn items(&self) -> Vec<Item> {
        let item = |(index, (path, bytes)): (usize, (&StoredPath, &[u8]))| {
            let bundle = self.bundle.clone();
            let again = move || Ok(bundle.file(index).to_vec());
            let stamp = Stamp { size: bytes.len() as u64, modified: std::time::UNIX_EPOCH };
            Item::file(path.clone(), stamp, Some(Hash::of(bytes)), Origin::Made(Producer::later(again)))
        };
        self.bundle.files().enumerate().map(item).collect()
    }
}

pub struct Folder {
    /// Without the files that have rotted.
    pub tree: Tree,
    /// Of its level file, if that is not sound.
    pub fault: Option<String>,
    /// What has changed or gone since the backup was made, with what is wrong and the hash that it had.
    rotted: Vec<(StoredPath, &'static str, Option<Hash>)>,
}

impl Folder {
    /// What to restore, and the paths for which there is nothing. A rotted file is taken from any of `others` that
    /// holds it as it was, and otherwise named in `change`, unless the level at `path` has it as it was.
    pub fn items(&self, others: &[Snapshot], path: &Path, change: &mut Change) -> (Vec<Item>, Vec<StoredPath>) {
        let mut items = self.tree.copies();
        let mut lacking = Vec::new();
        for (file, problem, hash) in &self.rotted {
            let is_intact = |copy: &PathBuf| hash.is_some() && Hash::of_file(copy).ok() == *hash;
            let own = file.under(path);
            let mut copies = others.iter().map(|other| file.under(&other.path));
            if is_intact(&own) {
                lacking.push(file.clone());
            } else if let Some(copy) = copies.find(is_intact)
                && let Ok(attributes) = copy.metadata()
            {
                change
                    .notes
                    .push(format!("In this backup {file} is damaged, so it comes from another that holds the same."));
                items.push(Item::file(file.clone(), Stamp::of(&attributes), *hash, Origin::Copy(copy)));
            } else {
                let reason = format!("in the backup, {problem}");
                change.left_out.push(LeftOut { file: text::slashed(file.as_path()), reason });
                lacking.push(file.clone());
            }
        }
        // A rotted file may have gone with its folder.
        let folders = self.rotted.iter().flat_map(|(file, ..)| file.as_path().ancestors().skip(1));
        for folder in folders.filter_map(|folder| StoredPath::new(folder.to_owned())) {
            if items.iter().all(|item| item.entry.path != folder) {
                items.push(Item::folder(folder));
            }
        }
        items.sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
        (items, lacking)
    }
}

pub enum Unfit {
    Damaged(String),
    /// It may be fine, so it is not passed over.
    Unavailable(Error),
}

pub fn open(planner: &Planner, snapshot: &Snapshot, kind: &'static Kind) -> std::result::Result<Contents, Unfit> {
    if let Some(version) = snapshot.version.clone() {
        let bundle = version.bundle().map_err(|flaw| Unfit::Damaged(flaw.to_string()))?;
        return Ok(Contents::Version(Unpacked { version, bundle: Arc::new(bundle) }));
    }
    let file = snapshot.main_file(kind);
    let fault = match &file {
        Some(file) if file.is_unavailable() => {
            let cause = file.fault().map(ToString::to_string).unwrap_or_default();
            return Err(Unfit::Unavailable(Error::refused(format!(
                "{} is unavailable: {cause}. Make it readable, or name another snapshot",
                file.path.display()
            ))));
        }
        Some(file) if file.is_damaged() => file.fault().map(ToString::to_string),
        Some(_) => None,
        None => Some("it has no level file".to_owned()),
    };
    match (snapshot.only.clone(), file, fault) {
        (None, Some(file), None) if snapshot.snapshot_type == SnapshotType::GameCopy && kind.layout.has_ending() => {
            Ok(Contents::Document(Role::Level.into(), file, snapshot.companions(kind)))
        }
        (None, _, None) if matches!(snapshot.snapshot_type, SnapshotType::Autosave | SnapshotType::GameCopy) => {
            Tree::walk(&snapshot.path, &[]).map(Contents::Texts).map_err(Unfit::Unavailable)
        }
        (None, file, fault) if snapshot.snapshot_type == SnapshotType::Backup => {
            open_backup(planner, snapshot, kind, file, fault)
        }
        (Some(key), Some(file), None) => Ok(Contents::Document(key, file, Vec::new())),
        (_, _, fault) => Err(Unfit::Damaged(fault.unwrap_or_default())),
    }
}

/// `main` is the file that it stands or falls with.
fn open_backup(
    planner: &Planner,
    backup: &Snapshot,
    kind: &'static Kind,
    main: Option<DocumentFile>,
    fault: Option<String>,
) -> std::result::Result<Contents, Unfit> {
    let (mut tree, mut mismatches) =
        manifest::read_backup(&backup.path, planner.progress).map_err(Unfit::Unavailable)?;
    let manifest = if mismatches.is_empty() { None } else { Manifest::of(&backup.path).map_err(Unfit::Unavailable)? };
    let is_main = |path: &StoredPath| main.as_ref().is_some_and(|main| main.path == path.under(&backup.path));
    // A program that had the level open can still save into a folder that was moved here.
    if manifest.as_ref().is_some_and(|manifest| manifest.moved) && fault.is_none() {
        mismatches.retain(|(path, _)| !is_main(path));
    }
    if mismatches.iter().any(|(path, _)| is_main(path) || main.is_none()) {
        let files: Vec<_> = mismatches.iter().map(|(path, problem)| format!("{path}: {problem}")).collect();
        return Err(Unfit::Damaged(text::some_of(&files, 5)));
    }
    if kind.layout.backup_holds() == Holds::LevelFile {
        let file = main.ok_or_else(|| Unfit::Damaged(fault.unwrap_or_default()))?;
        let mut companions = backup.companions(kind);
        for (path, copy) in &mut companions {
            if mismatches.iter().any(|(rotted, _)| rotted.as_path() == path) {
                copy.state = State::Faulty(Fault::Damaged("it does not match its hash".into()));
            }
        }
        return Ok(Contents::Document(Role::Level.into(), file, companions));
    }
    tree.entries.retain(|entry| mismatches.iter().all(|(path, _)| !entry.path.as_path().starts_with(path.as_path())));
    let recorded = manifest.as_ref().map(Manifest::by_path).unwrap_or_default();
    let with_hash = |(path, problem)| {
        let hash = recorded.get(&path).and_then(|entry| entry.hash);
        (path, problem, hash)
    };
    Ok(Contents::Folder(Folder { tree, fault, rotted: mismatches.into_iter().map(with_hash).collect() }))
}

pub fn open_named(planner: &Planner, snapshot: &Snapshot, kind: &'static Kind) -> Result<Contents> {
    open(planner, snapshot, kind).map_err(|unfit| match unfit {
        Unfit::Unavailable(error) => error,
        Unfit::Damaged(cause) if snapshot.version.is_some() => {
            Error::refused(format!("{} is damaged ({cause}). Name another snapshot", snapshot.id()))
        }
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
    kind: &'static Kind,
    notes: &mut Vec<String>,
    mut is_wanted: impl FnMut(&Contents) -> Result<bool>,
) -> Result<Option<(&'a Snapshot, Contents)>> {
    for snapshot in snapshots {
        match open(planner, snapshot, kind) {
            Err(Unfit::Unavailable(error)) => return Err(error),
            Err(Unfit::Damaged(cause)) | Ok(Contents::Folder(Folder { fault: Some(cause), .. })) => {
                notes.push(format!("Skipped {} ({cause}).", snapshot.id()))
            }
            Ok(Contents::Document(_, file, _)) if file.is_damaged() || file.has_wrong_value() => {
                notes.extend(file.fault().map(|cause| format!("Skipped {} ({cause}).", snapshot.id())));
            }
            Ok(contents) if is_wanted(&contents)? => return Ok(Some((snapshot, contents))),
            Ok(_) => {}
        }
    }
    Ok(None)
}
