//! What to merge.

use std::path::PathBuf;

use crate::history::Snapshot;
use crate::level::parts::Choices;

#[derive(Clone, Debug)]
pub struct Merge {
    pub level: PathBuf,
    /// With none, the level's conflict copies, or the sides of its files with conflict markers.
    pub other: Option<Other>,
    pub base: Ancestor,
    pub choices: Choices,
}

#[derive(Clone, Debug)]
pub enum Other {
    /// One of the root's.
    Level(PathBuf),
    Snapshot(Snapshot),
    /// A folder, an archive or one document.
    Path(PathBuf),
}

/// What both sides started from.
#[derive(Clone, Debug)]
pub enum Ancestor {
    FromHistory,
    /// Nothing is then removed, and whatever differs conflicts.
    None,
    Given(Other),
}

impl Merge {
    pub fn of(level: PathBuf, other: Option<Other>) -> Self {
        Self { level, other, base: Ancestor::FromHistory, choices: Choices::default() }
    }
}
