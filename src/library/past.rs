//! A level's snapshots, wherever they are filed: under its id and name, under a name that it had before it was
//! renamed by hand, and on the disk that the settings send backups to.

use std::path::{Path, PathBuf};

use super::{Level, Library, Root};
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::{names, platform, text};
use crate::history::ledger::Ledger;
use crate::history::lives::Lives;
use crate::history::rotation::Past;
use crate::history::shrink::{self, Extent, Shrinkage};
use crate::history::whose::Claimant;
use crate::history::{self, ById, Owner, Snapshot, SnapshotType, Store};
use crate::level::{Code, Finding, LevelId, Remedy, Role};

impl Root {
    pub(super) fn usual_disk(&self, clock: Clock) -> Option<Store> {
        self.backup_to.as_ref().map(|folder| Store::new(folder, folder, clock))
    }
}

impl Library {
    pub fn ledger(&self) -> &Ledger {
        self.memory.ledger.get_or_init(|| Ledger::of(&self.root.path))
    }

    pub(super) fn usual_disk(&self) -> Option<&Store> {
        let disk = || self.root.usual_disk(self.clock).filter(|disk| !disk.is_same(&self.store));
        self.memory.usual_disk.get_or_init(disk).as_ref()
    }

    /// Whether `folder` was on a disk of its own when backups last went there, and is now only that disk's empty place.
    pub fn is_unplugged(&self, folder: &Path) -> bool {
        let then = folder.canonicalize().ok().and_then(|real| self.ledger().disk_of(&real));
        match (then, platform::top_of_disk(folder)) {
            (Some(then), Ok(now)) => then != now && then.starts_with(now),
            _ => false,
        }
    }

    /// The disk that backups go to, while it cannot be read. Work goes on without it.
    pub fn missing_disk(&self) -> Option<&Path> {
        self.root.backup_to.as_deref().filter(|folder| folder.read_dir().is_err() || self.is_unplugged(folder))
    }

    /// Whether another level here writes to the same ring.
    pub fn shares_ring(&self, owner: &Owner) -> bool {
        let path = self.root.levels.join(&owner.folder);
        let Some(id) = &owner.id else {
            return !self.others_with(owner.folder.to_str().and_then(LevelId::new).as_ref(), &path).is_empty();
        };
        let named_after_it = self.level_at(&self.root.levels.join(id.as_str()));
        !self.others_with(Some(id), &path).is_empty()
            || named_after_it.is_some_and(|other| other.id.is_none() && other.path != path)
    }

    /// The levels that write to the ring in this folder.
    pub fn levels_of_ring(&self, ring: &Path) -> Vec<PathBuf> {
        let name = names::unescape(&text::file_name(ring));
        let id = name.to_str().and_then(LevelId::new);
        let by_name = self.level_at(&self.root.levels.join(&name));
        id.iter().flat_map(|id| self.holders(id)).chain(by_name).map(|level| level.path.clone()).collect()
    }

    pub fn lives_of(&self, owner: &Owner) -> Result<Lives> {
        Ok(Lives::of(owner, &self.store.backups(&owner.folder)?, self.ledger()))
    }

    pub fn claimant(&self, owner: &Owner) -> Result<Claimant<'_>> {
        Ok(Claimant {
            owner: owner.clone(),
            has_twin: self.shares_ring(owner),
            lives: self.lives_of(owner)?,
            until: None,
            store: &self.store,
            ledger: self.ledger(),
        })
    }

    /// Every autosave and backup of `owner` that is read without `--from`, judged, newest first.
    pub fn history_of(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        let mut all = self.history_in(owner, &self.store)?;
        if let Some(disk) = self.usual_disk() {
            add_new(&mut all, self.history_in(owner, disk).unwrap_or_default());
        }
        Ok(all)
    }

    /// Those in one store.
    pub fn history_in(&self, owner: &Owner, store: &Store) -> Result<Vec<Snapshot>> {
        let mut all = store.filed_under(owner)?;
        if let Some(id) = &owner.id {
            let elsewhere = self.under_other_names(store, id).into_iter();
            all.extend(elsewhere.filter(|backup| backup.filed_under().as_ref() != Some(&owner.folder)));
            history::newest_first(&mut all);
        }
        if !all.is_empty() {
            all = self.claimant(owner)?.sift(all);
        }
        all.extend(self.in_former_places(owner, |former| Ok(former.sift(store.filed_under(&former.owner)?)))?);
        history::newest_first(&mut all);
        Ok(all)
    }

    /// A level's snapshots in `store`, newest first. Its conflict copies and the game's own count in its own root only.
    pub fn snapshots(&self, level: &Level, store: &Store) -> Result<Vec<Snapshot>> {
        let owner = self.owner_of(level);
        if !store.is_same(&self.store) {
            return self.history_in(&owner, store);
        }
        let mut all = self.history_of(&owner)?;
        for document in &level.reading.documents {
            let is_its = |path: &Path| document.homes.iter().any(|(_, home)| home == path);
            let late = self.late_saves.iter().filter(|save| is_its(&save.document)).map(|save| &save.kept);
            for copy in document.conflicts.iter().map(|copy| &copy.path).chain(late) {
                all.push(Snapshot::at(copy.clone(), SnapshotType::ConflictCopy, Some(document.key())));
            }
        }
        all.extend(self.game_copies(level));
        history::newest_first(&mut all);
        Ok(all)
    }

    pub fn game_copies(&self, level: &Level) -> Vec<Snapshot> {
        history::game_copies::of(level.kind(), &level.reading, self.clock)
    }

    /// The backups with this id that are filed under a name whose level here, if there is one, has another.
    fn under_other_names(&self, store: &Store, id: &LevelId) -> Vec<Snapshot> {
        store.by_id.get_or_init(|| self.index_by_id(store)).get(id).cloned().unwrap_or_default()
    }

    fn index_by_id(&self, store: &Store) -> ById {
        let mut by_id = ById::default();
        for folder in store.backed_up_folders().unwrap_or_default() {
            let live = self.level_at(&self.root.levels.join(&folder));
            let backups = store.backups(&folder).unwrap_or_default();
            let is_its = |backup: Option<&Snapshot>| {
                backup.zip(live).is_some_and(|(backup, live)| backup.provenance().id == live.id)
            };
            // Reading every manifest of a large library would hold up every command.
            if is_its(backups.first()) && is_its(backups.last()) {
                continue;
            }
            for backup in backups {
                let Some(id) = backup.provenance().id else { continue };
                let claims_it =
                    |live: &Level| live.id.as_ref() == Some(&id) || self.ledger().had_id(&live.owner(), &id);
                if !live.is_some_and(claims_it) {
                    by_id.entry(id).or_default().push(backup);
                }
            }
        }
        by_id
    }

    /// What a new autosave of `owner` has to know.
    pub fn past_of(&self, owner: &Owner) -> Result<Past> {
        let mut copies = self.store.autosaves(owner)?;
        if !copies.is_empty() {
            copies = self.claimant(owner)?.sift(copies);
        }
        Ok(Past { recent: self.recent(owner, &copies), copies, is_shared: self.shares_ring(owner) })
    }

    pub fn recent(&self, owner: &Owner, history: &[Snapshot]) -> Vec<Snapshot> {
        shrink::recent(history, self.ledger().accepted(owner), self.clock.now())
    }

    /// For a level that has been read whole.
    pub fn shrinkage(&self, level: &Level) -> Option<Shrinkage> {
        let owner = self.owner_of(level);
        let mut recent = self.recent(&owner, &self.history_of(&owner).ok()?);
        recent.extend(self.recent(&owner, &self.versions_of(&owner).unwrap_or_default()));
        history::newest_first(&mut recent);
        if recent.is_empty() { None } else { Shrinkage::between(&recent, Extent::of(level.kind(), &level.reading)?) }
    }

    pub fn finding_if_shrunk(&self, level: &Level) -> Option<Finding> {
        let Shrinkage { now, then, last_full, .. } = self.shrinkage(level)?;
        let cause = format!(
            "it has shrunk to {}, from {} in {}",
            text::count(now.count, now.noun()),
            text::number(then),
            last_full.describe(self.clock)
        );
        let file = level.reading.file(Role::Level).map(|file| file.name()).unwrap_or_default();
        Some(Finding::new(Code::LevelShrank, file, cause, Remedy::RestoreOrAccept(last_full.id())))
    }
}

/// A snapshot is named by its id, so one that was copied to the other disk by hand is listed once.
pub(super) fn add_new(all: &mut Vec<Snapshot>, others: impl IntoIterator<Item = Snapshot>) {
    for other in others {
        let is_it = |known: &Snapshot| known.path.file_name() == other.path.file_name();
        if !all.iter().any(is_it) {
            all.push(other);
        }
    }
    history::newest_first(all);
}
