//! Writing in `.levelkeep/versions`. A file there gets its name once it is whole, so it needs no transaction.
//!
//! `.levelkeep/keeping` holds the locks, and notes that only save time: any of them may be lost.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::look::{self, Hash};
use super::{Progress, STATE_FOLDER, lock, refusals, sys};
use crate::base::error::{Error, IoContext, Result};

pub fn folder_in(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("versions")
}

fn keeping_folder(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("keeping")
}

/// The same for two keys that are one folder where letter case is ignored.
fn short_name(key: &str) -> String {
    Hash::of(key.to_lowercase().as_bytes()).to_string()
}

fn locked(root: &Path, name: &str, progress: &Progress) -> Result<File> {
    if !root.is_dir() {
        return Err(refusals::root_is_gone(root));
    }
    let folder = keeping_folder(root);
    sys::create_folders_in(root, &folder)?;
    lock::wait_for(&folder.join(name).with_extension("lock"), progress)
}

fn jot(path: &Path, note: &[u8]) -> Result<()> {
    sys::remove(path)?;
    sys::create(path, note).map(drop)
}

fn read_note(path: &Path) -> Vec<u8> {
    look::read_record(path, 1 << 20).unwrap_or_default()
}

/// What [`Writer::remember`] was last given for this key.
pub fn remembered(root: &Path, key: &str) -> Vec<u8> {
    read_note(&keeping_folder(root).join(short_name(key)))
}

/// The right to change what is filed under one key.
pub struct Writer {
    root: PathBuf,
    key: String,
    _lock: File,
}

impl Writer {
    pub fn wait(root: &Path, key: &str, progress: &Progress) -> Result<Self> {
        // Keys share 256 locks, so that their files stay few.
        let lock = locked(root, &short_name(key)[..2], progress)?;
        Ok(Self { root: root.to_owned(), key: key.to_owned(), _lock: lock })
    }

    /// Replaces a file of that name.
    pub fn put(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let home = folder_in(&self.root).join(&self.key);
        sys::create_folders_in(&self.root, &home)?;
        let part = home.join(".part");
        let result = self.stage_and_name(&part, path, bytes);
        if result.is_err() {
            sys::remove(&part)?;
        }
        result
    }

    fn stage_and_name(&self, part: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
        sys::remove(part)?;
        sys::sync(&sys::create(part, bytes)?, part)?;
        if Hash::of_file(part).doing("read", part)? != Hash::of(bytes) {
            return Err(Error::refused(format!(
                "{} did not read back as it was written. Check the disk",
                part.display()
            )));
        }
        let folder = path.parent().unwrap_or(path);
        sys::create_folders_in(&self.root, folder)?;
        sys::rename(part, path)?;
        sys::sync_folder(folder)
    }

    pub fn remove(&self, path: &Path) -> Result<()> {
        sys::remove(path)
    }

    pub fn remember(&self, note: &[u8]) -> Result<()> {
        jot(&keeping_folder(&self.root).join(short_name(&self.key)), note)
    }
}

/// The right to count the space that a root's versions take, and to thin them. It is taken before any [`Writer`].
pub struct Tally {
    path: PathBuf,
    _lock: File,
}

impl Tally {
    pub fn wait(root: &Path, progress: &Progress) -> Result<Self> {
        Ok(Self { path: keeping_folder(root).join("space"), _lock: locked(root, "space", progress)? })
    }

    pub fn read(&self) -> Vec<u8> {
        read_note(&self.path)
    }

    pub fn write(&self, note: &[u8]) -> Result<()> {
        jot(&self.path, note)
    }
}
