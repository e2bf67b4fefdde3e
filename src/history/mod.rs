//! Snapshots: the autosave ring that we share with the game, and dated folder backups.

pub mod backups;
pub mod manifest;
pub mod ring;
mod settings;
pub mod times;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::clock::{Clock, Time};
use crate::base::error::Result;
use crate::kinds::{self, Depth, DocumentFile, Key, Kind, LevelId, Reading, Role, Site};
pub use settings::Settings;

pub const RINGS_FOLDER: &str = "backups";
pub const BACKUPS_FOLDER: &str = "folder-backups";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SnapshotType {
    ConflictCopy,
    Autosave,
    Backup,
}

impl SnapshotType {
    pub fn name(self) -> &'static str {
        match self {
            Self::ConflictCopy => "conflict copy",
            Self::Autosave => "autosave",
            Self::Backup => "backup",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub sort: SnapshotType,
    pub path: PathBuf,
    pub time: Time,
    pub label: Option<String>,
    /// The one document that it holds, unless it is a folder.
    pub only: Option<Key>,
}

impl Snapshot {
    pub fn id(&self) -> String {
        crate::base::text::file_name(&self.path).into_owned()
    }

    /// "the autosave of 5 min ago".
    pub fn describe(&self, clock: Clock) -> String {
        let label = self.label.as_ref().map(|label| format!(" \"{label}\"")).unwrap_or_default();
        format!("the {}{label} of {}", self.sort.name(), clock.age(self.time))
    }

    /// A folder's documents.
    pub fn reading(&self, depth: Depth, kind: &'static dyn Kind) -> std::io::Result<Reading> {
        Ok(Reading::of(&Site::of_backup(&self.path)?, depth, || kind))
    }

    /// Its copy of one document, read as `kind`. `None` if it has none.
    pub fn read(&self, key: impl Into<Key>, kind: &'static dyn Kind) -> Option<DocumentFile> {
        let key @ Key { role, .. } = key.into();
        let path = match (&self.only, Site::of_backup(&self.path)) {
            (Some(own), _) => Some(self.path.clone()).filter(|_| *own == key)?,
            (None, Ok(_)) if key.file.is_some() => {
                Some(self.path.join(key.file?)).filter(|path| path.symlink_metadata().is_ok())?
            }
            (None, Ok(site)) => {
                kind.documents(&site).into_iter().find(|document| document.role == role)?.file()?.path.clone()
            }
            (None, Err(error)) => {
                let state = kinds::State::Faulty(crate::codec::Fault::Unavailable(error.to_string()));
                return Some(DocumentFile { state, ..DocumentFile::by_ending(&self.path) });
            }
        };
        Some(kinds::read_file(&path, role, Some(kind)).0)
    }

    /// The file that it stands or falls with.
    pub fn main_file(&self, kind: &'static dyn Kind) -> Option<DocumentFile> {
        match (&self.only, kind.is_project().then(|| self.reading(Depth::Whole, kind))) {
            (Some(key), _) => self.read(key, kind),
            (None, Some(Ok(reading))) => reading.main_file().cloned(),
            (None, _) => self.read(Role::Level, kind),
        }
    }

    /// The kind that its bytes point to.
    pub fn kind(&self) -> Option<&'static dyn Kind> {
        // A map's ring is named after its file.
        let start = || crate::disk::look::start_of(&self.path, kinds::single::GLANCE).ok();
        let map = self
            .path
            .parent()
            .and_then(kinds::single::kind_by_ending)
            .filter(|kind| kinds::single::is_recognised(*kind, start));
        match self.only.as_ref().map(|key| key.role) {
            Some(_) if map.is_some() => map,
            Some(role) => Some(kinds::read_file(&self.path, role, None))
                .filter(|(file, _)| file.content.is_some())
                .map(|(_, kind)| kind),
            None => self
                .reading(Depth::Card, kinds::KINDS[0])
                .ok()
                .filter(|reading| reading.kind_is_known)
                .map(|reading| reading.kind),
        }
    }

    pub fn size(&self) -> u64 {
        fs_extra::dir::get_size(&self.path).unwrap_or(0)
    }
}

pub fn newest_first(snapshots: &mut [Snapshot]) {
    snapshots.sort_by(|a, b| (b.time, b.sort, &b.path).cmp(&(a.time, a.sort, &a.path)));
}

/// What a level's snapshots are filed under.
#[derive(Clone, Debug)]
pub struct Owner {
    pub folder: OsString,
    pub id: Option<LevelId>,
}

impl Owner {
    /// The device's libraries are backed up like a level, under this name.
    pub fn of_resources() -> Self {
        Self { folder: "_resources".into(), id: None }
    }
}

/// Where a root, or another disk, keeps its snapshots.
#[derive(Debug)]
pub struct Store {
    /// The folder whose lock guards this store.
    pub root: PathBuf,
    rings: PathBuf,
    backups: PathBuf,
    ring_index: ring::Index,
    pub clock: Clock,
}

impl Store {
    /// `home` is `root` itself, or a folder under it.
    pub fn new(root: &Path, home: &Path, clock: Clock) -> Self {
        let (rings, backups) = (home.join(RINGS_FOLDER), home.join(BACKUPS_FOLDER));
        Self { root: root.to_owned(), rings, backups, ring_index: ring::Index::default(), clock }
    }

    pub fn backups_folder(&self, folder: &OsStr) -> PathBuf {
        self.backups.join(folder)
    }

    /// A level's autosaves and backups, newest first.
    pub fn snapshots(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        let mut all = self.autosaves(owner)?;
        all.extend(self.backups(&owner.folder)?);
        newest_first(&mut all);
        Ok(all)
    }
}
