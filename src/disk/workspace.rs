//! `.levelkeep/`: the lock, and a workspace for each transaction under way.
//!
//! A workspace is a file that its process keeps locked and that lists its staging names, and a
//! folder that receives the intent and the files that the change replaces. Whoever holds the lock
//! and finds a workspace with no process settles it.

use std::ffi::OsStr;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::effect::{self, Settled};
use super::journal::{self, Record};
use super::{Progress, StoredPath, look, sys};
use crate::base::error::{Error, IoContext, Result, if_found};

pub const STATE_FOLDER: &str = ".levelkeep";
pub const STAGING_PREFIX: &str = ".levelkeep-";
const LIST_EXTENSION: &str = "staging";

pub fn is_staging_name(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(STAGING_PREFIX.as_bytes())
}

fn work_folder(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("work")
}

fn lock_path(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("lock")
}

/// The right to change a root. It ends with this value, or with the process.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for its turn, then settles what any crashed process left. Says what that was in `notes`.
    pub fn take(root: &Path, progress: &Progress, notes: &mut Vec<String>) -> Result<Self> {
        if !root.is_dir() {
            return Err(root_is_gone(root));
        }
        sys::create_folders_in(root, &work_folder(root))?;
        let path = lock_path(root);
        let file = sys::open_lock(&path)?;
        loop {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(error).doing("lock", &path),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            }
            progress.go_on()?;
        }
        for workspace in abandoned(root)? {
            workspace.settle(notes)?;
        }
        Ok(Self { _file: file })
    }
}

pub struct Workspace {
    pub root: PathBuf,
    pub name: String,
    /// Open and locked while this process works here.
    list: Option<File>,
    /// The path that each staging slot lies beside.
    slots: Vec<StoredPath>,
}

impl Workspace {
    /// Opens a workspace, and records where it will stage before anything is there.
    pub fn open(root: &Path, slots: Vec<StoredPath>, _lock: &Lock) -> Result<Self> {
        let name = uuid::Uuid::new_v4().simple().to_string()[..12].to_owned();
        let mut workspace = Self { root: root.to_owned(), name, list: None, slots };
        let path = workspace.list_path();
        let list = sys::create(&path, &serde_json::to_vec(&workspace.slots).expect("paths are strings"))?;
        list.lock().doing("lock", &path)?;
        workspace.list = Some(list);
        Ok(workspace)
    }

    pub fn folder(&self) -> PathBuf {
        work_folder(&self.root).join(&self.name)
    }

    fn list_path(&self) -> PathBuf {
        self.folder().with_extension(LIST_EXTENSION)
    }

    /// A staging name next to where `path` really is, and so on its file system.
    pub fn beside(&self, path: &StoredPath, slot: usize) -> PathBuf {
        look::through_links(&path.under(&self.root)).with_file_name(format!("{STAGING_PREFIX}{}-{slot}", self.name))
    }

    pub fn staged(&self, slot: usize) -> PathBuf {
        self.beside(&self.slots[slot], slot)
    }

    /// Where the file that a slot replaces is kept.
    pub fn kept(&self, slot: usize) -> PathBuf {
        journal::kept_in(&self.folder(), slot)
    }

    /// Takes the intent back, once nothing of it stands.
    pub fn withdraw(&self) -> Result<()> {
        sys::remove(&self.folder().join(journal::RECORD))?;
        sys::sync_folder(&self.folder())
    }

    /// Removes the workspace and what it staged. While an intent stands, all of that is still needed.
    pub fn close(mut self) -> Result<()> {
        let intent = self.folder().join(journal::RECORD);
        if look::is_taken(&intent).doing("read", &intent)? {
            return Ok(());
        }
        (0..self.slots.len()).try_for_each(|slot| sys::remove(&self.staged(slot)))?;
        sys::remove(&self.folder())?;
        let removed = sys::remove(&self.list_path());
        self.list = None;
        removed
    }

    fn settle(self, notes: &mut Vec<String>) -> Result<()> {
        if let Some(record) = Record::read_intent(&self.folder())? {
            let how = match effect::settle(&record.effects, &self, notes)? {
                Settled::Finished => journal::commit(&record, &self).map(|()| "finished")?,
                Settled::RolledBack => self.withdraw().map(|()| "rolled back")?,
            };
            notes.push(format!("The {} of {} that a crash cut off was {how}.", record.verb, record.folder()));
        } else {
            sys::remove(&self.folder().join(journal::RECORD))?;
        }
        self.close()
    }
}

pub fn root_is_gone(root: &Path) -> Error {
    Error::refused(format!("{} is no longer there. Is its disk plugged in?", root.display()))
}

fn abandoned(root: &Path) -> Result<Vec<Workspace>> {
    let work = work_folder(root);
    let names = look::names_in(&work).doing("read", &work)?;
    let mut names: Vec<_> = names.iter().filter_map(|name| Path::new(name).file_stem()?.to_str()).collect();
    names.retain(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()));
    names.dedup();
    let mut found = Vec::new();
    for name in names {
        let mut workspace = Workspace { root: root.to_owned(), name: name.to_owned(), list: None, slots: Vec::new() };
        let path = workspace.list_path();
        if let Some(list) = if_found(File::open(&path)).doing("read", &path)? {
            match list.try_lock_shared() {
                // A list that is not whole was cut off before anything was staged.
                Ok(()) => workspace.slots = serde_json::from_reader(std::io::BufReader::new(list)).unwrap_or_default(),
                Err(TryLockError::WouldBlock) => continue,
                Err(TryLockError::Error(error)) => return Err(error).doing("lock", &path),
            }
        }
        // It may have been closed in good order since the folder was listed.
        if path.exists() || workspace.folder().exists() {
            found.push(workspace);
        }
    }
    Ok(found)
}

/// What a crashed process left behind.
pub enum Leftover {
    /// Staging files at most. No level was touched.
    Litter,
    /// A level may be halfway through this change.
    Interrupted(Box<Record>),
}

/// Only looks.
pub fn leftovers(root: &Path) -> std::result::Result<Vec<Leftover>, Error> {
    // A new workspace looks abandoned until its list is locked, which happens under the root's lock. And whoever
    // holds that settles what there is.
    let lock = File::open(lock_path(root));
    if lock.as_ref().is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))) {
        return Ok(Vec::new());
    }
    let describe = |workspace: &Workspace| {
        Ok(Record::read_intent(&workspace.folder())?
            .map_or(Leftover::Litter, |record| Leftover::Interrupted(Box::new(record))))
    };
    abandoned(root)?.iter().map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::files::Files;

    #[test]
    fn an_intent_that_a_power_cut_left_blank_is_cleared() {
        let files = Files::with_levels(&["a"]);
        files.write(".levelkeep/work/abc/record.json", [0; 300]);
        assert!(matches!(leftovers(&files.root).unwrap()[..], [Leftover::Litter]));
        Lock::take(&files.root, &Progress::default(), &mut Vec::new()).unwrap();
        assert!(files.names(".levelkeep/work").is_empty());
    }

    #[test]
    fn a_workspace_that_opens_or_closes_is_never_taken_for_a_crash() {
        let files = Files::with_levels(&["a"]);
        let open_and_close = || {
            for _ in 0..300 {
                let lock = Lock::take(&files.root, &Progress::default(), &mut Vec::new()).unwrap();
                let workspace = Workspace::open(&files.root, Vec::new(), &lock).unwrap();
                drop(lock);
                workspace.close().unwrap();
            }
        };
        open_and_close();
        std::thread::scope(|scope| {
            let worker = scope.spawn(open_and_close);
            while !worker.is_finished() {
                assert!(leftovers(&files.root).unwrap().is_empty());
                std::thread::yield_now();
            }
        });
    }
}
