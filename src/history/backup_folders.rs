//! The folders that hold backups: which are one, and what their labels mean.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::manifest::{self, Manifest};
use super::{Snapshot, SnapshotType, folder_of, newest_first, times};
use crate::base::clock::Clock;
use crate::base::error::{IoContext, Result};
use crate::base::names;
use crate::disk::{MANIFEST_ENDING, look};
use crate::kinds;

pub const BACKUPS_FOLDER: &str = "folder-backups";

/// How many folders may lie between the folder of levels and a level.
pub const DEEPEST: usize = 8;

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
    /// The [`super::Owner::folder`] that a backup is filed under.
    pub fn filed_under(&self) -> Option<OsString> {
        let filed = self.path.parent()?;
        let home = filed.ancestors().skip(1).find(|above| above.ends_with(BACKUPS_FOLDER))?;
        Some(folder_of(filed.strip_prefix(home).ok()?))
    }
    /// It is a level that the user removed on purpose.
    pub fn was_put_away(&self) -> bool {
        // A map is copied and then removed. A folder that was only copied has the label by the user's choice.
        let is_a_map = || self.path.parent().and_then(kinds::kind_by_ending).is_some();
        matches!(self.label.as_deref(), Some(DELETED | UNDONE))
            && (is_a_map() || Manifest::of(&self.path).ok().flatten().is_none_or(|manifest| manifest.moved))
    }
}

/// Whether the folder `name`, among the `names` in `folder`, is a backup. A level or a folder of levels may have a date
/// in its name too, and has its own backups further down.
fn is_a_backup(folder: &Path, name: &OsStr, names: &[OsString]) -> bool {
    let holds_backups = || {
        let found = walkdir::WalkDir::new(folder.join(name)).min_depth(1).max_depth(DEEPEST).sort_by_file_name();
        let mut entries = found.into_iter().flatten().take(4 * DEEPEST);
        entries.any(|entry| {
            times::parse_loose(&entry.file_name().to_string_lossy()).is_some()
                && manifest::path_for(entry.path()).is_file()
        })
    };
    let mut manifest = name.to_owned();
    manifest.push(MANIFEST_ENDING);
    times::parse_loose(&name.to_string_lossy()).is_some()
        && (names.binary_search(&manifest).is_ok() || !holds_backups())
}

/// The levels that have backups under `home`, by their folders. One that `is_known` is passed over unread.
pub(super) fn filed_in(home: &Path, is_known: &dyn Fn(&Path) -> bool) -> Result<Vec<OsString>> {
    let mut found = Vec::new();
    let mut pending = vec![std::path::PathBuf::new()];
    while let Some(within) = pending.pop() {
        let folder = home.join(&within);
        let is_top = within.as_os_str().is_empty();
        let names = match look::names_in(&folder) {
            Err(_) if !is_top => {
                // Whoever reads its backups will hear why not.
                found.push(folder_of(&within));
                continue;
            }
            names => names.doing("read", &folder)?,
        };
        let mut has_backups = false;
        for name in names.iter().filter(|name| !names::is_hidden(name)) {
            if !is_top && is_a_backup(&folder, name, &names) {
                has_backups = true;
            } else if within.iter().count() <= DEEPEST && !is_known(&within.join(name)) && folder.join(name).is_dir() {
                pending.push(within.join(name));
            }
        }
        if has_backups {
            found.push(folder_of(&within));
        }
    }
    found.sort();
    Ok(found)
}

pub(super) fn backups_in(folder: &Path, clock: Clock) -> Result<Vec<Snapshot>> {
    let mut found = Vec::new();
    let names = look::names_in(folder).doing("read", folder)?;
    for name in &names {
        let path = folder.join(name);
        if let Some((named, words)) = times::parse_loose(&name.to_string_lossy())
            && !names::is_hidden(name)
            && path.is_dir()
            && is_a_backup(folder, name, &names)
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
