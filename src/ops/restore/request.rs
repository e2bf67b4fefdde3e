//! What to restore.

use std::path::PathBuf;

use crate::history::Snapshot;
use crate::library::Target;

#[derive(Clone, Debug, Default)]
pub struct Restore {
    pub targets: Vec<Target>,
    /// By default, the newest sound one that differs.
    pub snapshot: Option<Snapshot>,
    pub from: Option<PathBuf>,
    /// A level that equals its newest snapshot stays as it is, so that a rebuild can be run again.
    pub only_newest: bool,
    /// Of every level: one that the root lacks keeps its files' times.
    pub is_of_all: bool,
    /// As a new level, beside what is there.
    pub as_copy: bool,
    /// With any, only these parts of the snapshot.
    pub only: Vec<super::only::Only>,
}

impl Restore {
    pub fn of_snapshot(level: PathBuf, snapshot: Snapshot) -> Self {
        Self { targets: vec![Target::Level(level)], snapshot: Some(snapshot), ..Self::default() }
    }
}
