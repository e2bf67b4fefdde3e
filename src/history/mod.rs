//! Snapshots: the autosave ring that we share with the game, and dated folder backups.

pub mod backups;
pub mod ledger;
pub mod lives;
pub mod manifest;
pub mod provenance;
pub mod ring;
mod settings;
pub mod shrink;
pub mod times;
pub mod whose;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::clock::{self, Clock, Time};
use crate::base::error::Result;
use crate::base::names;
use crate::kinds::{self, Depth, DocumentFile, Key, Kind, LevelId, Reading, Role, Site};
pub use settings::Settings;
use whose::Doubt;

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
    /// Why it is not taken unasked, once it has been judged for a level.
    pub doubt: Option<Doubt>,
}

impl Snapshot {
    /// A file or folder that is no part of a store, dated by its own time.
    pub fn at(path: PathBuf, sort: SnapshotType, only: Option<Key>) -> Self {
        let time = path.metadata().and_then(|file| file.modified()).map(clock::from_system).unwrap_or_default();
        Self { sort, path, time, label: None, only, doubt: None }
    }

    /// Whether it is certainly of the level that it was judged for.
    pub fn is_own(&self) -> bool {
        self.doubt.is_none_or(Doubt::leaves_it_own)
    }

    /// Whether rotation or `prune` may take it.
    pub fn may_be_removed(&self) -> bool {
        matches!(self.doubt, None | Some(Doubt::Undone))
    }

    pub fn id(&self) -> String {
        crate::base::text::file_name(&self.path).into_owned()
    }

    /// "the autosave of 5 min ago".
    pub fn describe(&self, clock: Clock) -> String {
        let label = self.label.as_ref().map(|label| format!(" \"{label}\"")).unwrap_or_default();
        if times::is_future(self.time, clock) {
            return format!("the {}{label} dated {}", self.sort.name(), self.time.format("%Y-%m-%d"));
        }
        format!("the {}{label} of {}", self.sort.name(), clock.age(self.time))
    }

    /// A folder's documents.
    pub fn reading(&self, depth: Depth, kind: &'static dyn Kind) -> std::io::Result<Reading> {
        Ok(Reading::of(&Site::of_backup(&self.path)?, depth, || kind))
    }

    /// Where its copy of one document is. `None` if it has none.
    fn path_of(&self, key: &Key, kind: &'static dyn Kind) -> Option<PathBuf> {
        match (&self.only, &key.file) {
            (Some(own), _) => (own == key).then(|| self.path.clone()),
            (None, Some(file)) => Some(self.path.join(file)).filter(|path| path.symlink_metadata().is_ok()),
            (None, None) => {
                let documents = kind.documents(&Site::of_backup(&self.path).ok()?);
                Some(documents.into_iter().find(|document| document.role == key.role)?.file()?.path.clone())
            }
        }
    }

    /// Its copy of one document, read as `kind`. `None` if it has none.
    pub fn read(&self, key: impl Into<Key>, kind: &'static dyn Kind) -> Option<DocumentFile> {
        let key = key.into();
        if let (None, Err(error)) = (&self.only, self.path.read_dir()) {
            let state = kinds::State::Faulty(crate::codec::Fault::Unavailable(error.to_string()));
            return Some(DocumentFile { state, ..DocumentFile::by_ending(&self.path) });
        }
        Some(kinds::read_file(&self.path_of(&key, kind)?, key.role, Some(kind)).0)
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

/// A file that several backups share counts once.
pub fn space_on_disk(snapshots: &[Snapshot]) -> u64 {
    let mut counted = std::collections::HashMap::<_, Vec<PathBuf>>::new();
    for entry in snapshots.iter().flat_map(|snapshot| walkdir::WalkDir::new(&snapshot.path)).flatten() {
        let Some(file) = entry.metadata().ok().filter(std::fs::Metadata::is_file) else { continue };
        let alike = counted.entry((file.len(), file.modified().ok(), entry.file_name().to_owned())).or_default();
        if !alike.last().is_some_and(|other| same_file::is_same_file(other, entry.path()).unwrap_or(false)) {
            alike.push(entry.into_path());
        }
    }
    counted.iter().map(|((size, ..), files)| size * files.len() as u64).sum()
}

/// What a level's snapshots are filed under.
#[derive(Clone, Debug)]
pub struct Owner {
    pub folder: OsString,
    /// The declared one. A folder's name is none.
    pub id: Option<LevelId>,
    /// Where it is more than a guess.
    pub kind: Option<&'static dyn Kind>,
}

impl Owner {
    /// The device's libraries are backed up like a level, under this name.
    pub fn of_resources() -> Self {
        Self { folder: "_resources".into(), id: None, kind: None }
    }

    fn guid(&self) -> Option<uuid::Uuid> {
        match &self.id {
            Some(id) => id.guid(),
            None => uuid::Uuid::try_parse_ascii(self.folder.as_encoded_bytes()).ok(),
        }
    }

    /// The same for two that would share a ring.
    pub fn key(&self) -> String {
        match (self.guid(), &self.id) {
            (Some(guid), _) => guid.to_string(),
            (None, Some(id)) => names::escape(id.as_str().as_ref()),
            (None, None) => names::escape(&self.folder),
        }
    }
}

/// Where a root, or another disk, keeps its snapshots.
#[derive(Debug)]
pub struct Store {
    /// The folder whose lock guards this store.
    pub root: PathBuf,
    rings: PathBuf,
    backups: PathBuf,
    /// Where the root's levels are, for a root's own store.
    levels: Option<PathBuf>,
    ring_index: std::sync::OnceLock<ring::Index>,
    /// Its backups that are filed under other names than their levels have now, once a library has looked.
    pub by_id: std::sync::OnceLock<ById>,
    pub clock: Clock,
}

pub type ById = foldhash::HashMap<LevelId, Vec<Snapshot>>;

impl Store {
    /// `home` is `root` itself, or a folder under it.
    pub fn new(root: &Path, home: &Path, clock: Clock) -> Self {
        let (rings, backups) = (home.join(RINGS_FOLDER), home.join(BACKUPS_FOLDER));
        let (ring_index, by_id) = Default::default();
        Self { root: root.to_owned(), rings, backups, levels: None, ring_index, by_id, clock }
    }

    pub fn beside_levels(self, levels: &Path) -> Self {
        Self { levels: Some(levels.to_owned()), ..self }
    }

    /// However their paths are spelled.
    pub fn is_same(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|store| store.backups.parent().unwrap_or(&store.root));
        own == other || same_file::is_same_file(own, other).unwrap_or(false)
    }

    pub fn holds(&self, backup: &Snapshot) -> bool {
        let Some(home) = backup.path.ancestors().nth(2) else { return false };
        home == self.backups || same_file::is_same_file(home, &self.backups).unwrap_or(false)
    }

    pub fn has_backups(&self) -> bool {
        self.backups.is_dir()
    }

    pub fn backups_folder(&self, folder: &OsStr) -> PathBuf {
        self.backups.join(folder)
    }

    /// The autosaves and backups that are filed under a level's id and name, whoever's they are. Newest first.
    pub fn filed_under(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        let mut all = self.autosaves(owner)?;
        all.extend(self.backups(&owner.folder)?);
        newest_first(&mut all);
        Ok(all)
    }
}
