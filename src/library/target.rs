//! What has snapshots: a level, a level that is gone, or a folder beside the levels.

use std::path::PathBuf;

use super::{Gone, Library};
use crate::level::OtherFolder;

#[derive(Clone, Debug)]
pub enum Target {
    Level(PathBuf),
    Gone(Gone),
    OtherFolder(&'static OtherFolder),
}

impl Target {
    /// Where the level is, or was.
    pub fn path(&self, library: &Library) -> PathBuf {
        match self {
            Self::Level(path) => path.clone(),
            Self::OtherFolder(other) => library.root.path.join(other.name),
            Self::Gone(gone) => library.root.levels.join(&gone.owner.folder),
        }
    }
}
