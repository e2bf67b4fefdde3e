//! Deleting snapshots for good. It writes no bytes, since it is how a full disk is freed.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::lock::Lock;
use super::own_files::STAGING_PREFIX;
use super::{Expectation, Outcome, Progress, look, sys};
use crate::base::error::{Error, IoContext, Result};

fn is_out_of_space(error: &Error) -> bool {
    matches!(error, Error::Io { source, .. } if matches!(source.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}

/// Each snapshot is its paths, the snapshot itself first. The outcome is applied once one is gone.
pub fn discard_all(
    root: &Path,
    snapshots: &[&[PathBuf]],
    expects: &[Expectation],
    progress: &Progress,
    outcome: &mut Outcome,
) -> Result<()> {
    let _lock = match Lock::take(root, progress, &mut outcome.notes) {
        // Where there is no room for the lock, nobody else can be writing either.
        Err(error) if is_out_of_space(&error) => None,
        lock => Some(lock?),
    };
    expects.iter().try_for_each(Expectation::confirm)?;
    for paths in snapshots {
        progress.go_on()?;
        for path in paths.iter() {
            discard(path, &mut outcome.notes)?;
        }
        outcome.applied = true;
    }
    Ok(())
}

/// A folder loses its name first, so that no half of one is ever taken for a snapshot. Needs the lock.
pub fn discard(snapshot: &Path, notes: &mut Vec<String>) -> Result<()> {
    if !snapshot.is_dir() {
        return sys::remove(snapshot);
    }
    let prefix = format!("{STAGING_PREFIX}discarded");
    let doomed = snapshot.with_file_name(format!("{prefix}-{}", uuid::Uuid::new_v4().simple()));
    match sys::rename(snapshot, &doomed) {
        Err(error) if is_out_of_space(&error) => return sys::remove(snapshot),
        renamed => renamed?,
    }
    // What an earlier try had to leave goes too.
    let folder = snapshot.parent().unwrap_or(snapshot);
    for name in look::names_in(folder).doing("read", folder)? {
        if name.to_string_lossy().starts_with(&prefix)
            && let Err(error) = sys::remove(&folder.join(name))
        {
            notes
                .push(format!("A removed snapshot still takes up space, until the next one here is removed: {error}."));
        }
    }
    Ok(())
}

/// Deletes files from a backup for good. Its `manifest` is replaced first, so that it never lacks what that lists.
pub fn discard_from_backup(
    root: &Path,
    manifest: Option<(&Path, &[u8])>,
    files: &[PathBuf],
    progress: &Progress,
    outcome: &mut Outcome,
) -> Result<()> {
    let _lock = Lock::take(root, progress, &mut outcome.notes)?;
    if let Some((path, bytes)) = manifest {
        // A manifest's time is its backup's.
        let time = path.metadata().and_then(|file| file.modified()).doing("read", path)?;
        let staged = path.with_file_name(format!("{STAGING_PREFIX}manifest"));
        sys::remove(&staged)?;
        sys::create(&staged, bytes)?;
        sys::finish(&staged, Some(time), None)?;
        sys::rename(&staged, path)?;
        path.parent().map_or(Ok(()), sys::sync_folder)?;
    }
    outcome.applied = true;
    files.iter().try_for_each(|file| sys::remove(file))
}

pub fn remove_if_empty(folders: &[PathBuf]) -> Result<()> {
    folders.iter().try_for_each(|folder| sys::remove_if_empty(folder))
}
