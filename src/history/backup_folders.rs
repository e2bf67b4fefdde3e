//! The folders that hold backups: which are one, and what their labels mean.

use std::path::Path;

use super::manifest::{self, Manifest};
use super::{Snapshot, SnapshotType, newest_first, times};
use crate::base::clock::Clock;
use crate::base::error::{IoContext, Result};
use crate::disk::look;
use crate::kinds;

pub const DELETED: &str = "deleted";
pub const BEFORE_RESTORE: &str = "before-restore";
pub const BEFORE_MERGE: &str = "before-merge";
pub const BEFORE_UPDATE: &str = "before-update";
pub const BEFORE_TIDY: &str = "before-tidy";
pub const UNDONE: &str = "undone";

pub(super) fn is_put_away_name(name: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(_, label)| label == DELETED || label == UNDONE)
}

impl Snapshot {
    /// It is a level that the user removed on purpose.
    pub fn was_put_away(&self) -> bool {
        // A map is copied and then removed. A folder that was only copied has the label by the user's choice.
        let is_a_map = || self.path.parent().and_then(kinds::kind_by_ending).is_some();
        matches!(self.label.as_deref(), Some(DELETED | UNDONE))
            && (is_a_map() || Manifest::of(&self.path).ok().flatten().is_none_or(|manifest| manifest.moved))
    }
}

pub(super) fn backups_in(folder: &Path, clock: Clock) -> Result<Vec<Snapshot>> {
    let mut found = Vec::new();
    for name in look::names_in(folder).doing("read", folder)? {
        let path = folder.join(&name);
        let name = name.to_string_lossy();
        if let Some((named, words)) = times::parse_loose(&name)
            && !name.starts_with('.')
            && path.is_dir()
        {
            let label = Some(words).filter(|words| !words.is_empty());
            found.push((named, manifest::path_for(&path), path, label));
        }
    }
    let times = times::resolve(
        &found.iter().map(|(named, manifest, ..)| (*named, manifest.as_path())).collect::<Vec<_>>(),
        clock,
    );
    let snapshot = |((_, _, path, label), time)| Snapshot {
        snapshot_type: SnapshotType::Backup,
        path,
        time,
        label,
        only: None,
        doubt: None,
        version: None,
    };
    let mut backups: Vec<_> = found.into_iter().zip(times).map(snapshot).collect();
    newest_first(&mut backups);
    Ok(backups)
}
