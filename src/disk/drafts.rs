//! `.levelkeep/drafts/`: edits that are not saved yet. They are no part of a level, and so need no plan.
//!
//! A draft is `<name>.draft`, which is replaced whole, beside `<name>.base`, the bytes that the editor
//! opened. The base stays locked while its process lives.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::look::Hash;
use super::{STATE_FOLDER, look, sys};
use crate::base::error::{IoContext, Result, if_found};

fn folder(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("drafts")
}

fn fresh_name() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..8].to_owned()
}

pub struct DraftFile {
    pub path: PathBuf,
    /// Locked, with the hash of what it holds.
    base: Option<(File, Hash)>,
}

impl DraftFile {
    /// Nothing is written yet.
    pub fn new(root: &Path) -> Self {
        Self { path: folder(root).join(fresh_name()).with_extension("draft"), base: None }
    }

    /// Takes over a draft and gives its base, unless a running levelkeep has it.
    pub fn adopt(path: &Path) -> Result<Option<(Self, Vec<u8>)>> {
        let base_path = path.with_extension("base");
        let mut base = File::open(&base_path).doing("read", &base_path)?;
        let mut bytes = Vec::new();
        if base.try_lock().is_err() {
            return Ok(None);
        }
        std::io::Read::read_to_end(&mut base, &mut bytes).doing("read", &base_path)?;
        Ok(Some((Self { path: path.to_owned(), base: Some((base, Hash::of(&bytes))) }, bytes)))
    }

    pub fn write(&mut self, base: &[u8], hash: Hash, draft: &[u8]) -> Result<()> {
        let base_path = self.path.with_extension("base");
        let part = self.path.with_extension("part");
        if self.base.as_ref().is_none_or(|(_, held)| *held != hash) {
            self.base = None;
            if let Some(folder) = self.path.parent() {
                sys::create_folders(folder)?;
            }
            sys::remove(&base_path)?;
            let file = sys::create(&base_path, base)?;
            file.lock().doing("lock", &base_path)?;
            sys::sync(&file, &base_path)?;
            self.base = Some((file, hash));
        }
        sys::remove(&part)?;
        sys::sync(&sys::create(&part, draft)?, &part)?;
        sys::rename(&part, &self.path)
    }

    pub fn clear(&mut self) -> Result<()> {
        sys::remove(&self.path)?;
        self.base = None;
        ["base", "part"].iter().try_for_each(|ending| sys::remove(&self.path.with_extension(ending)))
    }
}

/// The drafts that no running levelkeep has. Only looks.
pub fn abandoned(root: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in all_files(root)? {
        let base = path.with_extension("base");
        if path.extension().is_some_and(|ending| ending == "draft")
            && if_found(File::open(&base)).doing("read", &base)?.is_some_and(|base| base.try_lock_shared().is_ok())
        {
            found.push(path);
        }
    }
    Ok(found)
}

/// Every file here, in use or not.
pub fn all_files(root: &Path) -> Result<Vec<PathBuf>> {
    let folder = folder(root);
    Ok(look::names_in(&folder).doing("read", &folder)?.iter().map(|name| folder.join(name)).collect())
}

/// A new JSON file for an outside editor, with a name that starts with `stem`.
pub fn scratch(root: &Path, stem: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path = folder(root).join(format!("{stem}-{}.json", fresh_name()));
    sys::create_folders(&folder(root))?;
    sys::create(&path, bytes).map(|_| path)
}

pub fn discard(scratch: &Path) -> Result<()> {
    sys::remove(scratch)
}
