//! What to restore.

use std::path::PathBuf;

use crate::base::error::Result;
use crate::history::{Snapshot, Store};
use crate::library::{Library, Target};

#[derive(Clone, Debug, Default)]
pub struct Restore {
    pub targets: Vec<Target>,
    /// By default, the newest sound one that differs.
    pub snapshot: Option<Snapshot>,
    pub from: Option<PathBuf>,
    /// A level that equals its newest snapshot stays as it is, so that a rebuild can be run again.
    pub only_newest: bool,
    /// Of every level: one that the root lacks keeps its files' times.
    pub is_of_all: bool,
}

/// What restoring many levels at once takes: those with a snapshot, and lost ones only when a root is rebuilt.
pub fn all_worth_restoring(library: &Library, store: &Store, targets: Vec<Target>) -> Result<Vec<Target>> {
    let is_rebuilding = !store.is_same(&library.store) || library.levels.is_empty();
    let mut worth = Vec::new();
    for target in targets {
        let is_worth = match &target {
            Target::Level(path) => !library.snapshots(&library.listed(path), store)?.is_empty(),
            Target::OtherFolder(_) => true,
            // With no id, it cannot be told from the level that has its name here.
            Target::Gone(gone) if gone.owner.id.is_none() && library.level_at(&target.path(library)).is_some() => false,
            Target::Gone(gone) => is_rebuilding && !gone.was_put_away(),
        };
        worth.extend(is_worth.then_some(target));
    }
    Ok(worth)
}
