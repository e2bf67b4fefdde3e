//! A target with its snapshots.

use std::ffi::OsStr;

use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::history::{Owner, Snapshot, SnapshotType, Store};
use crate::kinds;
use crate::level::{Called, Kind};
use crate::library::{Library, Past, Target};

/// The snapshots of one level, which may be gone and so of no known kind.
pub struct Subject {
    pub called: Called,
    pub kind: Option<&'static Kind>,
    /// All but its versions.
    pub snapshots: Vec<Snapshot>,
    pub versions: Vec<Snapshot>,
}

impl Subject {
    pub fn of(library: &Library, target: &Target, store: &Store) -> Result<Self> {
        let level = match target {
            Target::Gone(gone) => {
                return Ok(Self {
                    called: library.called(gone),
                    kind: gone.kind().filter(|kind| kind.layout.described().is_some()),
                    snapshots: gone.snapshots.clone(),
                    versions: gone.versions.clone(),
                });
            }
            Target::OtherFolder(other) => {
                let owner = Owner::of_other_folder(other);
                let snapshots = library.history_in(&owner, store)?;
                return Ok(Self {
                    called: Called::of_folder(&owner.folder.to_string_lossy()),
                    kind: None,
                    snapshots,
                    versions: Vec::new(),
                });
            }
            Target::Level(path) => &library.listed(path),
        };
        let kind = level.known_kind();
        Ok(Self {
            called: level.called(),
            kind,
            snapshots: library.snapshots(level, store)?,
            versions: library.versions(level, store)?,
        })
    }

    /// The snapshot that the user means.
    pub fn pick(&self, typed: &OsStr, clock: Clock) -> Result<Snapshot> {
        let Self { called, snapshots, versions, .. } = self;
        Past { called, kind: self.likely_kind(), snapshots, versions, clock }.pick(typed)
    }

    /// The snapshot that the level is compared with when none is named.
    pub fn usual_for_comparing(&self) -> Result<&Snapshot> {
        let is_sure =
            |snapshot: &&Snapshot| snapshot.snapshot_type != SnapshotType::ConflictCopy && snapshot.doubt.is_none();
        self.snapshots.iter().chain(&self.versions).find(is_sure).or(self.snapshots.first()).ok_or_else(|| {
            let Called { title, word, .. } = &self.called;
            Error::refused(format!(
                "{title} has no snapshot to compare with. To take one, run: levelkeep backup {word}"
            ))
        })
    }

    /// The level's kind, or else the one that its snapshots point to.
    pub fn likely_kind(&self) -> &'static Kind {
        self.kind
            .or_else(|| self.snapshots.iter().chain(&self.versions).filter(|one| one.is_own()).find_map(Snapshot::kind))
            .unwrap_or(kinds::fallback())
    }
}
