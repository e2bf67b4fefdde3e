//! Dated backups: `folder-backups/<folder>/<time>[_label]/`, each a plain copy of the level.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::manifest::{self, Manifest};
use super::{Owner, Snapshot, SnapshotType, Store, newest_first, ring, times};
use crate::base::clock::{self, Clock};
use crate::base::error::{IoContext, Result};
use crate::base::names;
use crate::disk::tree::{Item, Origin, Shape, Tree};
use crate::disk::{Action, Dated, look};
use crate::kinds::{Depth, KINDS, LevelId, Role};

pub const DELETED: &str = "deleted";
pub const BEFORE_RESTORE: &str = "before-restore";
pub const UNDONE: &str = "undone";

/// Whose backup this is, by its manifest or else by its metadata.
pub struct Identity {
    pub id: Option<LevelId>,
    pub name: String,
    root: Option<String>,
}

impl Identity {
    pub fn is_from(&self, root: &Path) -> bool {
        self.root == Some(names::to_text(root.as_os_str()))
    }
}

impl Snapshot {
    /// It is a level that the user removed on purpose.
    pub fn was_put_away(&self) -> bool {
        matches!(self.label.as_deref(), Some(DELETED | UNDONE))
    }

    pub fn identity(&self) -> Identity {
        if let Ok(Some(manifest)) = Manifest::of(&self.path) {
            return Identity {
                id: manifest.level_id.as_deref().and_then(LevelId::new),
                name: manifest.name,
                root: manifest.root,
            };
        }
        let folder = self.path.parent().map(crate::base::text::file_name).unwrap_or_default();
        let card = self.reading(Depth::Card, KINDS[0]).ok().map(|reading| match reading.content(Role::Metadata) {
            // The backup's own name is a date; where a folder's name is the id, that is the level's folder.
            Some(metadata) => reading.kind.card(metadata, &folder),
            None => reading.card,
        });
        let card = card.unwrap_or_default();
        Identity { id: card.id, name: card.name, root: None }
    }
}

impl Store {
    /// Newest first.
    pub fn backups(&self, folder: &OsStr) -> Result<Vec<Snapshot>> {
        backups_in(&self.backups_folder(folder), self.clock)
    }

    /// The names of the level folders that have backups here.
    pub fn backed_up_folders(&self) -> Result<Vec<OsString>> {
        let mut names = look::names_in(&self.backups).doing("read", &self.backups)?;
        names.retain(|name| !name.as_encoded_bytes().starts_with(b".") && self.backups.join(name).is_dir());
        names.retain(|name| *name != Owner::of_resources().folder);
        Ok(names)
    }

    fn dated(&self, owner: &Owner, label: Option<&str>) -> Dated {
        let (folder, clock) = (self.backups_folder(&owner.folder), self.clock);
        let ring = self.ring_folders(owner).unwrap_or_default();
        let label = label
            .map(names::tame)
            .filter(|label| !label.is_empty())
            .map(|label| format!("_{label}"))
            .unwrap_or_default();
        let listed = folder.clone();
        let choose = move || {
            let names = look::names_in(&listed).doing("read", &listed)?;
            let is_taken = |time: &str| names.iter().any(|name| name.as_encoded_bytes().starts_with(time.as_bytes()));
            let autosaves = ring::copies_in(&ring, clock).unwrap_or_default();
            let (name, time) = times::next(&backups_in(&listed, clock)?, &autosaves, clock, is_taken);
            Ok((format!("{name}{label}").into(), time))
        };
        Dated { folder, choose: Box::new(choose) }
    }

    /// The step that copies a level here. `items` come from [`Tree::copies`] or [`Store::share_media`].
    pub fn backup(&self, owner: &Owner, items: Vec<Item>, label: Option<&str>, header: Manifest) -> Action {
        Action::Backup {
            dated: self.dated(owner, label),
            items,
            manifest: Box::new(move |entries| header.with_entries(entries)),
        }
    }

    /// The step that moves a level here.
    pub fn shelve(&self, owner: &Owner, tree: Tree, label: &str, header: Manifest) -> Action {
        let header = Manifest { moved: true, ..header };
        Action::Shelve {
            dated: self.dated(owner, Some(label)),
            tree,
            manifest: Box::new(move |entries| header.with_entries(entries)),
        }
    }

    /// Items for `tree` in which unchanged media is linked to the previous backup's. `documents` are always copied.
    pub fn share_media(&self, owner: &Owner, tree: &Tree, documents: &[PathBuf]) -> Result<Vec<Item>> {
        let mut items = tree.copies();
        let backups = self.backups(&owner.folder)?;
        let with_manifest = |backup: &Snapshot| Some((Manifest::of(&backup.path).ok()??, backup.path.clone()));
        let Some((manifest, previous)) = backups.iter().filter_map(with_manifest).find(|(manifest, _)| !manifest.moved)
        else {
            return Ok(items);
        };
        let (known, documents) = (manifest.by_path(), documents.iter().collect::<std::collections::HashSet<_>>());
        for Item { entry, origin } in items.iter_mut().filter(|item| item.entry.shape == Shape::File) {
            let (source, twin) = (entry.path.under(&tree.top), entry.path.under(&previous));
            let time = clock::from_system(entry.stamp.modified);
            // A file written as that backup was made may have changed again within the same tick.
            let unchanged = known
                .get(&entry.path)
                .filter(|then| then.size == entry.stamp.size && then.time == time && time < manifest.time);
            let is_same_sort = || {
                twin.symlink_metadata()
                    .is_ok_and(|twin| twin.is_file() && Some(twin.permissions()) == entry.permissions)
            };
            if let Some(hash) = unchanged.and_then(|then| then.hash)
                && !documents.contains(&source)
                && is_same_sort()
                && !same_file::is_same_file(&source, &twin).unwrap_or(true)
            {
                *origin = Origin::Shared { source, twin, hash };
            }
        }
        Ok(items)
    }
}

pub(super) fn backups_in(folder: &Path, clock: Clock) -> Result<Vec<Snapshot>> {
    let mut found = Vec::new();
    for name in look::names_in(folder).doing("read", folder)? {
        let (path, name) = (folder.join(&name), name.to_string_lossy());
        if let Some((named, rest)) = times::parse_loose(&name).filter(|_| !name.starts_with('.') && path.is_dir()) {
            let label = Some(rest.trim_start_matches(['_', ' ']).to_owned()).filter(|label| !label.is_empty());
            found.push((named, manifest::path_for(&path), path, label));
        }
    }
    let times = times::resolve(
        &found.iter().map(|(named, manifest, ..)| (*named, manifest.as_path())).collect::<Vec<_>>(),
        clock,
    );
    let snapshot = |((_, _, path, label), time)| Snapshot { sort: SnapshotType::Backup, path, time, label, only: None };
    let mut backups: Vec<_> = found.into_iter().zip(times).map(snapshot).collect();
    newest_first(&mut backups);
    Ok(backups)
}
