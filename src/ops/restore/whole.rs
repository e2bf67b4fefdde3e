//! A whole level from a snapshot. Only a backup is one; what the others lack comes from what else there is.

use std::path::Path;

use super::opening::{Contents, open};
use crate::base::error::Result;
use crate::base::platform;
use crate::disk::tree::{Item, Shape};
use crate::disk::{Change, Expectation, Producer, StoredPath};
use crate::history::{Snapshot, SnapshotType};
use crate::kinds;
use crate::level::{Holds, Kind, LevelId, Role, Seed, Site, pair};
use crate::library::Level;
use crate::ops::Planner;
use crate::ops::steps::folders;

/// All that there is of one level.
pub struct Remains<'a> {
    pub planner: &'a Planner<'a>,
    pub kind: &'static Kind,
    pub name: &'a str,
    pub id: Option<LevelId>,
    pub snapshots: &'a [Snapshot],
    pub versions: &'a [Snapshot],
    pub live: Option<&'a Level>,
}

/// The document of a pair that an item stands for.
fn role_of(item: &Item) -> Option<Role> {
    let path = item.entry.path.as_path();
    if path.iter().count() == 1 { pair::role_of(path) } else { None }
}

impl Remains<'_> {
    /// The items of the level that `change` places.
    pub fn items(&self, snapshot: &Snapshot, contents: Contents, change: &mut Change) -> Result<Vec<Item>> {
        let layout = &self.kind.layout;
        let path = change.level.clone();
        let mut items = match contents {
            Contents::Folder(folder) => {
                if let Some(fault) = &folder.fault {
                    change.notes.push(format!("Take care: this backup's level is not sound ({fault})."));
                }
                return Ok(folder.items(self.snapshots, &path, change).0);
            }
            Contents::Texts(texts) => {
                texts.copies().into_iter().filter(|item| item.entry.shape == Shape::File).collect()
            }
            Contents::Version(unpacked) => unpacked.items(),
            Contents::Document(key, copy) => {
                let ending = if copy.is_encrypted { ".gpg" } else { "" };
                let name = key.file.unwrap_or_else(|| format!("{}.{}{ending}", key.role.name(), copy.format).into());
                vec![Item::made(StoredPath::within(&path, &path.join(name))?, copy.producer())]
            }
        };
        if layout.backup_holds() == Holds::LevelFile {
            return Ok(items.into_iter().map(|item| Item::made(StoredPath::top(), item.into_producer())).collect());
        }
        let has = |items: &[Item], role| items.iter().any(|item| role_of(item) == Some(role));
        let is_a_pair = layout.project().is_none();
        if is_a_pair && !has(&items, Role::Metadata) {
            items.extend(self.metadata_in_versions(snapshot));
        }
        let holds_every_text = snapshot.only.is_none();
        let is_superseded = |other: &Item, items: &[Item]| match layout.project() {
            Some(project) if holds_every_text => {
                other.entry.shape != Shape::Folder && project.is_text(other.entry.path.as_path())
            }
            Some(_) => false,
            None => role_of(other).is_some_and(|role| has(items, role)),
        };
        let mut others = self.other_files(snapshot, change)?;
        others.retain(|other| !is_superseded(other, &items));
        items.extend(others);
        if is_a_pair && !has(&items, Role::Metadata) {
            items.extend(self.default_metadata(&path)?);
            change.notes.push("Only its level file survives, so it gets default metadata with its old id.".into());
        }
        let folders = items.iter().flat_map(|item| item.entry.path.as_path().ancestors().skip(1));
        let folders: std::collections::BTreeSet<_> =
            folders.filter_map(|folder| StoredPath::new(folder.to_owned())).collect();
        items.extend(folders.into_iter().map(Item::folder));
        // Of two with one path, the first is from the snapshot.
        items.sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
        items.dedup_by(|a, b| a.entry.path == b.entry.path);
        Ok(items)
    }

    /// That of the last save up to the snapshot's time, or else of the first after it.
    fn metadata_in_versions(&self, snapshot: &Snapshot) -> Option<Item> {
        let (after, before) = self.versions.split_at(self.versions.partition_point(|one| one.time > snapshot.time));
        let nearest = before.iter().chain(after.iter().rev()).filter(|one| one.doubt.is_none());
        let file = nearest.filter_map(|one| one.read(Role::Metadata, self.kind)).find(|file| file.is_sound())?;
        Some(Item::made(StoredPath::new(file.path.file_name()?.into())?, file.producer()))
    }

    /// The level's own, or else those of the intact backup that is nearest in time.
    fn other_files(&self, snapshot: &Snapshot, change: &mut Change) -> Result<Vec<Item>> {
        if let Some(level) = self.live {
            let tree = folders::tree_of(level)?;
            let mut items = tree.copies();
            for item in &mut items {
                item.entry.permissions = item.entry.permissions.take().map(platform::writable);
            }
            if !self.kind.layout.has(Role::Data) || tree.files().count() > level.reading.autosaved().len() {
                change.notes.push("Its songs, pictures and other files are copied as they are now.".into());
            }
            change.expects.push(Expectation::Tree(tree));
            return Ok(items);
        }
        let backups: Vec<_> = self.snapshots.iter().filter(|one| one.snapshot_type == SnapshotType::Backup).collect();
        // The first backup after a save has what was added for it.
        let later =
            if snapshot.version.is_some() { backups.partition_point(|one| one.time >= snapshot.time) } else { 0 };
        for backup in backups[..later].iter().rev().chain(&backups[later..]) {
            if let Ok(Contents::Folder(folder)) = open(self.planner, backup, self.kind) {
                change.notes.push(format!("Its other files come from {}.", backup.id()));
                return Ok(folder.items(self.snapshots, &change.level.clone(), change).0);
            }
        }
        let what = if self.kind.layout.has(Role::Data) { "text files" } else { "documents" };
        change.notes.push(format!("Only its {what} survive: no backup holds its pictures and sounds."));
        Ok(Vec::new())
    }

    fn default_metadata(&self, path: &Path) -> Result<Option<Item>> {
        let site = Site::empty(path);
        let documents = kinds::documents(self.kind, &site);
        let Some((_, home)) = documents.iter().find(|one| one.role == Role::Metadata).and_then(|one| one.homes.first())
        else {
            return Ok(None);
        };
        let id = self.id.clone().unwrap_or_else(LevelId::random);
        let seed = Seed { name: self.name, id: &id, id_is_known: true, site: &site, remains: None, neighbours: &[] };
        let bytes = self.kind.codec.default_document(Role::Metadata, &seed);
        Ok(Some(Item::made(StoredPath::within(path, home)?, Producer::bytes(bytes))))
    }
}
