//! A level's backups that are not filed under its name in the root: those from before its folder was renamed by
//! hand, and those on the disk that the settings send backups to.

use std::path::Path;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::{Library, Root};
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::history::{self, Owner, Snapshot, Store};
use crate::kinds::LevelId;

/// The backups under names that no level here has, by the id in the newest under each.
pub(super) type UnderOtherNames = OnceLock<HashMap<LevelId, Vec<Snapshot>>>;

impl Root {
    pub(super) fn usual_disk(&self, clock: Clock) -> Option<Store> {
        self.backup_to.as_ref().map(|folder| Store::new(folder, folder, clock))
    }

    /// Other roots may send their backups to the same disk, and a name alone does not tell them apart.
    pub(super) fn backups_on_usual_disk(&self, owner: &Owner, clock: Clock) -> Vec<Snapshot> {
        let mut backups = self.usual_disk(clock).and_then(|disk| disk.backups(&owner.folder).ok()).unwrap_or_default();
        backups.retain(|backup| {
            let identity = backup.identity();
            identity.is_from(&self.path) || (owner.id.is_some() && identity.id == owner.id)
        });
        backups
    }

    /// The disk that backups go to, while it cannot be read. Work goes on without it.
    pub fn missing_disk(&self) -> Option<&Path> {
        self.backup_to.as_deref().filter(|folder| folder.read_dir().is_err())
    }
}

impl Library {
    /// Every autosave and backup of `owner` that is read without `--from`, newest first.
    pub fn history_of(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        let mut all = self.store.snapshots(owner)?;
        let has_its_id = |backup: &&Snapshot| backup.identity().id == owner.id;
        // Of two levels with one id, neither can claim what is filed under a third name.
        let id = owner.id.as_ref().filter(|id| self.holders(id).count() <= 1);
        let renamed = id.and_then(|id| self.under_other_names().get(id)).into_iter().flatten().filter(has_its_id);
        add_new(&mut all, self.root.backups_on_usual_disk(owner, self.clock).into_iter().chain(renamed.cloned()));
        Ok(all)
    }

    fn under_other_names(&self) -> &HashMap<LevelId, Vec<Snapshot>> {
        self.under_other_names.get_or_init(|| {
            let mut by_id = HashMap::<_, Vec<_>>::default();
            for store in [&self.store].into_iter().chain(&self.root.usual_disk(self.clock)) {
                let folders = store.backed_up_folders().unwrap_or_default();
                for folder in folders.iter().filter(|folder| self.level_at(&self.root.levels.join(folder)).is_none()) {
                    let backups = store.backups(folder).unwrap_or_default();
                    if let Some(id) =
                        backups.first().filter(|one| !one.was_put_away()).and_then(|one| one.identity().id)
                    {
                        by_id.entry(id).or_default().extend(backups);
                    }
                }
            }
            by_id
        })
    }
}

/// A snapshot is named by its id, so one that was copied to the other disk by hand is listed once.
pub(super) fn add_new(all: &mut Vec<Snapshot>, others: impl IntoIterator<Item = Snapshot>) {
    for other in others {
        if !all.iter().any(|known| known.path.file_name() == other.path.file_name()) {
            all.push(other);
        }
    }
    history::newest_first(all);
}
