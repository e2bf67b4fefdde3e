//! A whole level from a snapshot. Only a backup is one; what the others lack comes from what else there is.

use std::path::Path;

use super::opening::{Contents, open};
use crate::base::error::Result;
use crate::base::platform;
use crate::disk::tree::{Item, Shape};
use crate::disk::{Change, Expectation, Producer, StoredPath};
use crate::history::versions::Scope;
use crate::history::{Snapshot, SnapshotType};
use crate::kinds;
use crate::level::{Holds, Kind, LevelId, Role, Seed, Site, pair};
use crate::library::Level;
use crate::ops::Planner;
use crate::ops::steps::companions::Placing;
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
            Contents::Document(key, copy, _) => {
                let ending = if copy.is_encrypted { ".gpg" } else { "" };
                let name = key.file.unwrap_or_else(|| format!("{}.{}{ending}", key.role.name(), copy.format).into());
                vec![Item::made(StoredPath::within(&path, &path.join(name))?, copy.producer())]
            }
        };
        if layout.backup_holds() == Holds::LevelFile {
            items.retain(|item| item.entry.path.as_path().file_stem().is_some_and(|stem| stem == Role::Level.name()));
            items.sort_by_key(|item| item.entry.path.as_path().iter().count());
            items.truncate(1);
            return Ok(items.into_iter().map(|item| Item::made(StoredPath::top(), item.into_producer())).collect());
        }
        let has = |items: &[Item], role| items.iter().any(|item| role_of(item) == Some(role));
        let is_a_pair = layout.project().is_none();
        if is_a_pair && !has(&items, Role::Metadata) {
            items.extend(self.metadata_in_versions(snapshot));
        }
        let holds_every_text = snapshot.holds_every_text(self.kind);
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
        let needs_metadata = !self.has_done_without_metadata();
        if is_a_pair && needs_metadata && !has(&items, Role::Metadata) {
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

    fn has_done_without_metadata(&self) -> bool {
        let mut saves = self.versions.iter().filter_map(|one| Some(one.version.as_ref()?.name().scope));
        self.kind.goes_by_folder()
            && saves.clone().any(|scope| scope == Scope::Partial)
            && !saves.any(|scope| scope == Scope::Whole)
    }

    /// Adds the steps that place the level as `snapshot` has it. Under a `new_id` it is a level of its own.
    pub fn place_file(
        &self,
        snapshot: &Snapshot,
        mut items: Vec<Item>,
        (former_name, new_id): (&Path, Option<LevelId>),
        change: &mut Change,
        says: String,
    ) -> Result<()> {
        let kind = self.kind;
        let bytes = items.swap_remove(0).into_producer().product()?.bytes;
        // An autosave has none, and the save that is nearest in time stands in.
        let mut others: Vec<_> = self.versions.iter().chain(self.snapshots).filter(|one| one.doubt.is_none()).collect();
        others
            .retain(|one| one.only.is_none() && one.version.as_ref().is_none_or(|own| own.name().scope != Scope::Ring));
        others.sort_by_key(|one| (one.time - snapshot.time).abs());
        let source = if snapshot.only.is_none() { Some(snapshot) } else { others.first().copied() };
        let others = Placing::bytes_of(&source.map(|source| source.companions(kind)).unwrap_or_default())?;
        Placing { kind, former_name, bytes, new_id, others }.add_to(change, says)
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
