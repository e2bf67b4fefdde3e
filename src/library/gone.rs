//! Levels that survive only as snapshots.

use std::ffi::OsStr;

use super::naming::{self, Names};
use super::{Library, strays};
use crate::base::error::Result;
use crate::history::backups::DELETED;
use crate::history::{self, Owner, Snapshot, SnapshotType, Store};

#[derive(Clone, Debug)]
pub struct Gone {
    pub owner: Owner,
    /// From a backup. An autosave holds no name, so a level with only those goes by its ring's.
    pub name: String,
    /// Newest first, and never none.
    pub snapshots: Vec<Snapshot>,
}

impl Gone {
    pub fn folder(&self) -> String {
        self.owner.folder.to_string_lossy().into_owned()
    }

    /// The user removed it on purpose, so restoring everything leaves it out.
    pub fn was_put_away(&self) -> bool {
        self.snapshots[0].was_put_away()
    }

    pub fn pick<'a>(typed: &OsStr, all: &'a [Self]) -> Result<Option<&'a Self>> {
        naming::pick(typed, all, |gone| Names {
            folder: &gone.owner.folder,
            id: gone.owner.id.as_ref(),
            name: &gone.name,
        })
    }
}

impl Library {
    /// The levels in `store` that are not in this library, most recently seen first.
    pub fn gone(&self, store: &Store) -> Result<Vec<Gone>> {
        let mut all = self.gone_from(store)?;
        let usual_disk = self.root.usual_disk(self.clock).filter(|_| store.root == self.root.path);
        for mut there in usual_disk.and_then(|disk| self.gone_from(&disk).ok()).unwrap_or_default() {
            there.snapshots.retain(|backup| backup.identity().is_from(&self.root.path));
            let (folder, id) = (&there.owner.folder, &there.owner.id);
            let is_same =
                |here: &&mut Gone| if id.is_some() { here.owner.id == *id } else { here.owner.folder == *folder };
            match all.iter_mut().find(is_same) {
                _ if there.snapshots.is_empty() => {}
                Some(here) => {
                    // A ring knows neither the level's name nor its folder's.
                    if here.snapshots.iter().all(|snapshot| snapshot.sort == SnapshotType::Autosave) {
                        (here.owner, here.name) = (there.owner, there.name);
                    }
                    strays::add_new(&mut here.snapshots, there.snapshots);
                }
                None if id.as_ref().is_some_and(|id| self.holders(id).next().is_some()) => {}
                None => all.push(there),
            }
        }
        all.sort_by_key(|gone| std::cmp::Reverse(gone.snapshots[0].time));
        Ok(all)
    }

    fn gone_from(&self, store: &Store) -> Result<Vec<Gone>> {
        let is_own = store.root == self.root.path;
        let is_here = |owner: &Owner| owner.id.as_ref().is_some_and(|id| self.holders(id).next().is_some());
        let mut all: Vec<Gone> = Vec::new();
        for folder in store.backed_up_folders()? {
            let (live, backups) = (self.level_at(&self.root.levels.join(&folder)), store.backups(&folder)?);
            // A folder's name may have passed to another level since the one before was deleted.
            if live.is_some_and(|live| {
                live.id.is_none() || !backups.iter().any(|backup| backup.label.as_deref() == Some(DELETED))
            }) {
                continue;
            }
            let first = all.len();
            for backup in backups {
                let identity = backup.identity();
                let owner = Owner { folder: folder.clone(), id: identity.id };
                let is_same =
                    |gone: &&mut Gone| owner.id.is_none() || gone.owner.id.is_none() || gone.owner.id == owner.id;
                // With its id on another folder it was renamed, unless the two were twins all along.
                let is_twin = live.is_none() && (!is_own || backup.label.as_deref() == Some(DELETED));
                if let Some(gone) = all[first..].iter_mut().find(is_same) {
                    gone.owner.id = gone.owner.id.take().or(owner.id);
                    gone.snapshots.push(backup);
                } else if (is_twin || !is_here(&owner)) && (live.is_none() || owner.id.is_some()) {
                    let name = Some(identity.name).filter(|name| !name.is_empty());
                    all.push(Gone {
                        name: name.unwrap_or_else(|| folder.to_string_lossy().into_owned()),
                        owner,
                        snapshots: vec![backup],
                    });
                }
            }
        }
        let mut in_use: std::collections::HashSet<_> =
            self.levels.iter().map(|level| store.ring_path(&self.owner_of(level))).collect();
        for gone in &mut all {
            if in_use.insert(store.ring_path(&gone.owner)) {
                gone.snapshots.extend(store.autosaves(&gone.owner)?);
                history::newest_first(&mut gone.snapshots);
            }
        }
        for owner in store.ring_owners()?.into_iter().filter(|owner| !in_use.contains(&store.ring_path(owner))) {
            let snapshots = store.autosaves(&owner)?;
            if !snapshots.is_empty() && self.level_at(&self.root.levels.join(&owner.folder)).is_none() {
                all.push(Gone { name: owner.folder.to_string_lossy().into_owned(), owner, snapshots });
            }
        }
        Ok(all)
    }
}
