//! A watcher's lock and log, and when a backup last went elsewhere. Nothing of a level is lost with any of them.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{STATE_FOLDER, look, sys};
use crate::base::clock::Time;
use crate::base::error::{IoContext, Result};
use crate::base::names;

fn path_in(root: &Path, name: &str) -> PathBuf {
    root.join(STATE_FOLDER).join(name)
}

/// Makes the state folder, but never the root.
fn ready(root: &Path, name: &str) -> Result<PathBuf> {
    sys::create_folders_in(root, &root.join(STATE_FOLDER))?;
    Ok(path_in(root, name))
}

const WATCH_LOCK: &str = "watch.lock";

/// Held by the one watcher that is at work in a root.
pub struct WatchLock {
    file: same_file::Handle,
    path: PathBuf,
}

impl WatchLock {
    /// `None`: another has it.
    pub fn try_take(root: &Path) -> Result<Option<Self>> {
        let path = ready(root, WATCH_LOCK)?;
        let file = sys::open_lock(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { file: same_file::Handle::from_file(file).doing("lock", &path)?, path })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).doing("lock", &path),
        }
    }

    /// Not once the folder has been removed or replaced.
    pub fn still_stands(&self) -> bool {
        same_file::Handle::from_path(&self.path).is_ok_and(|now| now == self.file)
    }
}

/// Only looks.
pub fn is_watched(root: &Path) -> bool {
    File::open(path_in(root, WATCH_LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub fn log_path(root: &Path) -> PathBuf {
    path_in(root, "watch.log")
}

/// A log that has reached half a megabyte takes the place of `watch.log.old`.
pub fn log(root: &Path, line: &str) -> Result<()> {
    const LONGEST: u64 = 500_000;
    let path = ready(root, "watch.log")?;
    if path.metadata().is_ok_and(|file| file.len() + line.len() as u64 >= LONGEST) {
        sys::rename(&path, &path.with_added_extension("old"))?;
    }
    sys::append(&mut sys::open_to_append(&path)?, &path, format!("{line}\n").as_bytes())
}

const LAST_SENT: &str = "last-sent.json";

#[derive(Serialize, Deserialize)]
struct LastSent {
    version: u32,
    folder: String,
    time: Time,
}

pub fn note_last_sent(root: &Path, folder: &Path, time: Time) -> Result<()> {
    let note = LastSent { version: 1, folder: names::to_text(folder.as_os_str()), time };
    replace(&ready(root, LAST_SENT)?, &serde_json::to_vec(&note).expect("a note is plain data"))
}

pub fn last_sent(root: &Path) -> Option<(PathBuf, Time)> {
    let note: LastSent = serde_json::from_slice(&look::read_record(&path_in(root, LAST_SENT), 1 << 20).ok()?).ok()?;
    Some((names::unescape(&note.folder).into(), note.time))
}

/// Writes a file of our own, with the folders that it needs.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    if let Some(folder) = path.parent() {
        sys::create_folders(folder)?;
    }
    let part = path.with_added_extension("part");
    sys::remove(&part)?;
    sys::sync(&sys::create(&part, bytes)?, &part)?;
    sys::rename(&part, path)
}

pub fn remove(path: &Path) -> Result<()> {
    sys::remove(path)
}
