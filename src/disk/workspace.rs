//! A workspace for each transaction under way.
//!
//! It is a file that its process keeps locked and that lists its staging names, and a folder that receives the intent
//! and the files that the change replaces.
//!
//! tempfile is of no use here: a staging name is recorded before its file exists, and has to outlive a crash.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::own_files::{self, STAGING_PREFIX, work_folder};
use super::{StoredPath, look, sys};
use crate::base::error::{IoContext, Result, if_found};
use crate::base::platform;

const LIST_EXTENSION: &str = "staging";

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
    pub(super) fn create(root: &Path, slots: Vec<StoredPath>) -> Result<Self> {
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

    /// Creates the folders that the staging names lie in, and adds them to `created`.
    pub fn make_room(&self, created: &mut Vec<PathBuf>) -> Result<()> {
        for slot in 0..self.slots.len() {
            if let Some(folder) = self.staged(slot).parent() {
                created.extend(sys::create_folders_in(&self.root, folder)?);
            }
        }
        Ok(())
    }

    /// Where the file that a slot replaces is kept.
    pub fn kept(&self, slot: usize) -> PathBuf {
        own_files::kept_in(&self.folder(), slot)
    }

    /// Takes the intent back, once nothing of it stands.
    pub fn withdraw(&self) -> Result<()> {
        sys::remove(&self.folder().join(own_files::RECORD))?;
        sys::sync_folder(&self.folder())
    }

    /// Removes the workspace and what it staged. While an intent stands, all of that is still needed.
    pub fn close(mut self) -> Result<()> {
        let intent = self.folder().join(own_files::RECORD);
        if look::is_taken(&intent).doing("read", &intent)? {
            return Ok(());
        }
        for slot in 0..self.slots.len() {
            sys::remove(&self.staged(slot))?;
        }
        sys::remove(&self.folder())?;
        let removed = sys::remove(&self.list_path());
        self.list = None;
        removed
    }
}

pub fn abandoned(root: &Path) -> Result<Vec<Workspace>> {
    let work = work_folder(root);
    let names = look::names_in(&work).doing("read", &work)?;
    let mut names: Vec<_> = names.iter().filter_map(|name| Path::new(name).file_stem()?.to_str()).collect();
    names.retain(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()));
    names.dedup();
    let mut found = Vec::new();
    for name in names {
        let mut workspace = Workspace { root: root.to_owned(), name: name.to_owned(), list: None, slots: Vec::new() };
        let path = workspace.list_path();
        // On Windows, a list cannot be opened between its removal and its closing.
        let opened = platform::patiently(Duration::from_secs(1), platform::may_be_held, || File::open(&path));
        if let Some(list) = if_found(opened).doing("read", &path)? {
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
