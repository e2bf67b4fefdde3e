//! What became of one change.

use std::path::PathBuf;

use crate::base::clock::Time;

/// What became of one change.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub applied: bool,
    pub error: Option<String>,
    pub notes: Vec<String>,
    /// The autosaves and backups that it added.
    pub snapshots: Vec<PathBuf>,
    /// The ids of the versions that it added.
    pub versions: Vec<String>,
    /// What the root's versions have grown by.
    pub version_bytes: u64,
    /// Its name in the journal, if it is applied.
    pub entry: Option<String>,
    /// The time in that entry.
    pub time: Option<Time>,
    /// The files and folders that it created, replaced or renamed something to.
    pub written: Vec<PathBuf>,
    /// It failed because another program saved.
    pub was_overtaken: bool,
}
