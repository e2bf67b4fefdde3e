//! From the words for a level and a snapshot to what a restore takes.

use std::ffi::OsString;
use std::path::PathBuf;

use super::selection::{Otherwise, Selection};
use crate::base::error::{Error, Result};
use crate::history::Store;
use crate::library::{Library, Target};
use crate::ops::Restore;
use crate::ops::restore::Only;
use crate::query::Subject;

pub struct RestoreWords {
    /// With at most one level.
    pub selection: Selection,
    pub snapshot: Option<OsString>,
    /// The deleted level of that name is meant, even if one that is here has it now.
    pub is_of_deleted: bool,
    pub from: Option<PathBuf>,
    pub as_copy: bool,
    pub only: Vec<Only>,
}

impl RestoreWords {
    /// `store` is the one that `from` names, or else the root's own.
    pub fn resolve(&self, library: &Library, store: &Store) -> Result<Restore> {
        let mut targets = match self.selection.first() {
            Some(typed) if self.is_of_deleted => vec![library.deleted(typed, self.snapshot.as_deref(), store)?],
            Some(typed) => vec![library.target(Some(typed), self.snapshot.as_deref(), store)?],
            None => self.selection.targets(library, store, Otherwise::Refuse)?,
        };
        let is_one_by_one = self.selection.is_one_by_one(library);
        if !is_one_by_one {
            targets = worth_restoring(library, store, targets)?;
        }
        let snapshot = match (&self.snapshot, &targets[..]) {
            (None, _) => None,
            (Some(typed), [target]) => Some(Subject::of(library, target, store)?.pick(typed, library.clock)?),
            (Some(_), _) => return Err(Error::usage("a snapshot belongs to one level. Name that level")),
        };
        let is_one_live_level = is_one_by_one && matches!(targets[..], [Target::Level(_)]);
        Ok(Restore {
            targets,
            snapshot,
            from: self.from.clone(),
            only_newest: self.from.is_some() && !is_one_live_level,
            is_of_all: self.selection.all,
            as_copy: self.as_copy,
            only: self.only.clone(),
        })
    }
}

/// What restoring many levels at once takes: those with a snapshot, and lost ones only when a root is rebuilt.
fn worth_restoring(library: &Library, store: &Store, targets: Vec<Target>) -> Result<Vec<Target>> {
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
        if is_worth {
            worth.push(target);
        }
    }
    Ok(worth)
}
