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

pub const DELETED: &str = "deleted";
pub const BEFORE_RESTORE: &str = "before-restore";
pub const UNDONE: &str = "undone";

pub(super) fn is_put_away_name(name: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(_, label)| label == DELETED || label == UNDONE)
}

impl Snapshot {
    /// It is a level that the user removed on purpose.
    pub fn was_put_away(&self) -> bool {
        // A map is copied and then removed. A folder that was only copied has the label by the user's choice.
        let is_a_map = || self.path.parent().and_then(crate::kinds::single::kind_by_ending).is_some();
        matches!(self.label.as_deref(), Some(DELETED | UNDONE))
            && (is_a_map() || Manifest::of(&self.path).ok().flatten().is_none_or(|manifest| manifest.moved))
    }
}

/// The items of a new backup.
pub struct Copies {
    pub items: Vec<Item>,
    /// Why unchanged files are copied all the same.
    pub lacks_hard_links: bool,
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
            manifest: Box::new(move |entries, hard_links| header.with_entries(entries, hard_links)),
        }
    }

    /// The step that moves a level here.
    pub fn shelve(&self, owner: &Owner, tree: Tree, label: &str, header: Manifest) -> Action {
        let header = Manifest { moved: true, ..header };
        Action::Shelve {
            dated: self.dated(owner, Some(label)),
            tree,
            manifest: Box::new(move |entries, hard_links| header.with_entries(entries, hard_links)),
        }
    }

    /// The newest backup under this name that levelkeep made by copying.
    pub fn last_copied(&self, folder: &OsStr) -> Result<Option<(Manifest, PathBuf)>> {
        for backup in self.backups(folder)? {
            if let Ok(Some(manifest)) = Manifest::of(&backup.path)
                && !manifest.moved
            {
                return Ok(Some((manifest, backup.path)));
            }
        }
        Ok(None)
    }

    /// Items for `tree` in which media that looks unchanged is linked to the previous backup's, once both have
    /// been read and found equal. `documents` are always copied.
    pub fn share_media(&self, owner: &Owner, tree: &Tree, documents: &[PathBuf]) -> Result<Copies> {
        let mut items = tree.copies();
        let Some((manifest, previous)) = self.last_copied(&owner.folder)? else {
            return Ok(Copies { items, lacks_hard_links: false });
        };
        if manifest.hard_links == Some(false) {
            return Ok(Copies { items, lacks_hard_links: true });
        }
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
        Ok(Copies { items, lacks_hard_links: false })
    }
}

pub(super) fn backups_in(folder: &Path, clock: Clock) -> Result<Vec<Snapshot>> {
    let mut found = Vec::new();
    for name in look::names_in(folder).doing("read", folder)? {
        let (path, name) = (folder.join(&name), name.to_string_lossy());
        if let Some((named, words)) = times::parse_loose(&name).filter(|_| !name.starts_with('.') && path.is_dir()) {
            let label = Some(words).filter(|words| !words.is_empty());
            found.push((named, manifest::path_for(&path), path, label));
        }
    }
    let times = times::resolve(
        &found.iter().map(|(named, manifest, ..)| (*named, manifest.as_path())).collect::<Vec<_>>(),
        clock,
    );
    let snapshot = |((_, _, path, label), time)| Snapshot {
        sort: SnapshotType::Backup,
        path,
        time,
        label,
        only: None,
        doubt: None,
    };
    let mut backups: Vec<_> = found.into_iter().zip(times).map(snapshot).collect();
    newest_first(&mut backups);
    Ok(backups)
}
