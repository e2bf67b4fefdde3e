//! The names of the files that levelkeep keeps for itself in a root.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub const STATE_FOLDER: &str = ".levelkeep";
pub const STAGING_PREFIX: &str = ".levelkeep-";

pub fn is_staging_name(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(STAGING_PREFIX.as_bytes())
}

pub fn work_folder(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("work")
}

pub fn lock_path(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("lock")
}

pub(super) const RECORD: &str = "record.json";

pub(super) fn kept_in(folder: &Path, slot: usize) -> PathBuf {
    folder.join(format!("kept-{slot}"))
}
