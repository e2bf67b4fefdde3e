//! Dated backups: `folder-backups/<folder>/<time>[_label]/`, each a plain copy of the level.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::backup_folders::{backups_in, filed_in};
use super::manifest::Manifest;
use super::{Owner, Snapshot, Store, new_name, ring_folders};
use crate::base::clock::{self, Time};
use crate::base::error::{IoContext, Result};
use crate::base::{names, platform};
use crate::disk::tree::{Item, Origin, Shape, Tree};
use crate::disk::{Action, Dated, look};
use crate::kinds;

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

    /// The folders of the levels that have backups here.
    pub fn backed_up_folders(&self) -> Result<Vec<OsString>> {
        self.backed_up_folders_but(&|_| false)
    }

    pub fn backed_up_folders_but(&self, is_known: &dyn Fn(&Path) -> bool) -> Result<Vec<OsString>> {
        let mut names = filed_in(&self.backups, is_known)?;
        names.retain(|name| kinds::other_folders().all(|other| *name != Owner::of_other_folder(other).folder));
        Ok(names)
    }

    fn dated(&self, owner: &Owner, label: Option<&str>) -> Dated {
        let folder = self.backups_folder(&owner.folder);
        let clock = self.clock;
        let ring = self.ring_folders(owner).unwrap_or_default();
        let label = label
            .map(names::to_file_name)
            .filter(|label| !label.is_empty())
            .map(|label| format!("_{label}"))
            .unwrap_or_default();
        let listed = folder.clone();
        let choose = move || {
            let names = look::names_in(&listed).doing("read", &listed)?;
            let is_taken = |time: &str| names.iter().any(|name| name.as_encoded_bytes().starts_with(time.as_bytes()));
            let autosaves = ring_folders::copies_in(&ring, clock).unwrap_or_default();
            let (name, time) = new_name::next(&backups_in(&listed, clock)?, &autosaves, clock, is_taken);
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
        let known = manifest.by_path();
        let documents = documents.iter().collect::<std::collections::HashSet<_>>();
        for Item { entry, origin } in items.iter_mut().filter(|item| item.entry.shape == Shape::File) {
            let source = entry.path.under(&tree.top);
            let twin = entry.path.under(&previous);
            let time = clock::from_system(entry.stamp.modified);
            // A file written as that backup was made may have changed again within the same tick.
            // Windows tells a time to 100 ns, and Linux the same one to 1 ns.
            let is_at = |then: Time| (then - time).abs() < TimeDelta::microseconds(1);
            let unchanged = known
                .get(&entry.path)
                .filter(|then| then.size == entry.stamp.size && is_at(then.time) && time < manifest.time);
            let is_same_sort = || {
                let (Ok(twin), Some(permissions)) = (twin.symlink_metadata(), &entry.permissions) else { return false };
                twin.is_file() && platform::are_alike(&twin.permissions(), permissions)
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
