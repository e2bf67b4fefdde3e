//! One autosave, version, backup or conflict copy, and reading what it holds.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::doubt::Doubt;
use super::times;
use super::versions::{Series, Version};
use crate::base::clock::{self, Clock, Time};

use crate::kinds::{self, Recognised};
use crate::level::document::Key;
use crate::level::{Depth, DocumentFile, Kind, Reading, Role, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SnapshotType {
    ConflictCopy,
    /// One that the game or its editor has made.
    GameCopy,
    Version,
    Autosave,
    Backup,
}

impl SnapshotType {
    pub fn name(self) -> &'static str {
        match self {
            Self::ConflictCopy => "conflict copy",
            Self::GameCopy => "game's copy",
            Self::Version => "version",
            Self::Autosave => "autosave",
            Self::Backup => "backup",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub snapshot_type: SnapshotType,
    pub path: PathBuf,
    pub time: Time,
    pub label: Option<String>,
    /// The one document that it holds, unless it is a folder.
    pub only: Option<Key>,
    /// Why it is not taken unasked, once it has been judged for a level.
    pub doubt: Option<Doubt>,
    /// Its files are then packed, and `path` is no folder.
    pub version: Option<Version>,
}

impl Snapshot {
    /// A file or folder that is no part of a store, dated by its own time.
    pub fn at(path: PathBuf, snapshot_type: SnapshotType, only: Option<Key>) -> Self {
        let time = path.metadata().and_then(|file| file.modified()).map(clock::from_system).unwrap_or_default();
        Self { snapshot_type, path, time, label: None, only, doubt: None, version: None }
    }

    /// Newest first.
    pub fn all_in(series: &Arc<Series>) -> Vec<Self> {
        let mut all = Vec::with_capacity(series.names.len());
        for (index, name) in series.names.iter().enumerate().rev() {
            if series.names.get(index + 1).is_some_and(|next| next.is_same_version(name)) {
                continue;
            }
            let label = if series.labels.is_empty() { None } else { series.labels.get(&name.id()) };
            all.push(Self {
                snapshot_type: SnapshotType::Version,
                path: series.path(index),
                time: name.time,
                label: label.map(|label| label.clone().unwrap_or_else(|| "(damaged label)".into())),
                only: None,
                doubt: None,
                version: Some(Version { series: series.clone(), index }),
            });
        }
        all
    }

    /// A moment at which its level had the name that it is filed under.
    pub fn filed_at(&self) -> Time {
        self.version.as_ref().map_or(self.time, |version| version.series.started)
    }

    /// What a version says that it holds: objects, or a project's text files.
    pub fn count(&self) -> Option<usize> {
        self.version.as_ref()?.name().count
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
        match &self.version {
            Some(version) => version.name().id(),
            None => crate::base::text::file_name(&self.path).into_owned(),
        }
    }

    /// "the autosave of 5 min ago".
    pub fn describe(&self, clock: Clock) -> String {
        let label = self.label.as_ref().map(|label| format!(" \"{label}\"")).unwrap_or_default();
        if times::is_future(self.time, clock) {
            return format!("the {}{label} dated {}", self.snapshot_type.name(), self.time.format("%Y-%m-%d"));
        }
        // One sitting has many versions of the same age.
        let when = if self.version.is_some() { clock.date_and_time(self.time) } else { clock.age(self.time) };
        format!("the {}{label} of {when}", self.snapshot_type.name())
    }

    /// A folder's documents.
    pub fn reading(&self, depth: Depth, kind: &'static Kind) -> std::io::Result<Reading> {
        Ok(kinds::read_known(&kinds::site_in(&self.path, kind)?, depth, kind, || kind).reading)
    }

    /// Whether a project's text file that it lacks was lacking in the project.
    pub fn holds_every_text(&self, kind: &Kind) -> bool {
        // A folder that was taken for a pair has only its level file in a version.
        let is_of_a_pair =
            |version: &Version| version.kind().is_some_and(|own| own != kind && own.layout.has(Role::Level));
        self.only.is_none()
            && self.snapshot_type != SnapshotType::GameCopy
            && !self.version.as_ref().is_some_and(is_of_a_pair)
    }

    /// Its copies of the documents that lie beside a level which is one file, by their paths from there.
    pub fn companions(&self, kind: &'static Kind) -> Vec<(PathBuf, DocumentFile)> {
        if !kind.layout.has_companions() || self.only.is_some() {
            return Vec::new();
        }
        if let Some(version) = &self.version {
            return version.companions(kind);
        }
        let Ok(reading) = self.reading(Depth::Whole, kind) else { return Vec::new() };
        reading.companions().filter_map(|(path, document)| Some((path.to_owned(), document.file()?.clone()))).collect()
    }

    /// A folder's card, and the kind that it seems to be.
    pub fn recognised(&self) -> Option<Recognised> {
        Some(kinds::read(&kinds::site_of_backup(&self.path).ok()?, Depth::Card, kinds::fallback))
    }

    /// Where its copy of one document is. `None` if it has none.
    pub fn path_of(&self, key: &Key, kind: &'static Kind) -> Option<PathBuf> {
        match (&self.only, &key.file) {
            _ if self.version.is_some() => None,
            (Some(own), _) if own == key => Some(self.path.clone()),
            (Some(_), _) => None,
            (None, Some(file)) => Some(self.path.join(file)).filter(|path| path.symlink_metadata().is_ok()),
            (None, None) => {
                let documents = kinds::documents(kind, &kinds::site_in(&self.path, kind).ok()?);
                Some(documents.into_iter().find(|document| document.role == key.role)?.file()?.path.clone())
            }
        }
    }

    /// Its copy of one document, read as `kind`. `None` if it has none.
    pub fn read(&self, key: impl Into<Key>, kind: &'static Kind) -> Option<DocumentFile> {
        let key = key.into();
        if let Some(version) = &self.version {
            return version.read(&key, kind);
        }
        if let (None, Err(error)) = (&self.only, self.path.read_dir()) {
            let state = State::Faulty(crate::codec::Fault::Unavailable(error.to_string().into()));
            return Some(DocumentFile { state, ..DocumentFile::by_ending(&self.path) });
        }
        Some(kinds::read_file(&self.path_of(&key, kind)?, key.role, Some(kind)).0)
    }

    /// The file that it stands or falls with.
    pub fn main_file(&self, kind: &'static Kind) -> Option<DocumentFile> {
        if let Some(key) = &self.only {
            return self.read(key, kind);
        }
        if self.version.is_some() && !kind.layout.has(Role::Level) {
            return self.read(Role::Metadata, kind);
        }
        if kind.layout.has(Role::Data)
            && let Ok(reading) = self.reading(Depth::Whole, kind)
        {
            return reading.main_file().cloned();
        }
        self.read(Role::Level, kind)
    }

    /// The kind that its bytes point to.
    pub fn kind(&self) -> Option<&'static Kind> {
        if let Some(version) = &self.version {
            return version.kind();
        }
        let Some(key) = &self.only else { return self.recognised().filter(|one| one.is_sure).map(|one| one.kind) };
        // A map's ring is named after its file.
        let name =
            crate::base::names::unescape(&self.path.parent().map(crate::base::text::file_name).unwrap_or_default());
        if let Some(map) = kinds::kind_of_copy(name.as_ref(), &self.path) {
            return Some(map);
        }
        let (file, kind) = kinds::read_file(&self.path, key.role, None);
        if file.content.is_some() { Some(kind) } else { None }
    }

    /// Why the level did not load when this backup was made.
    pub fn recorded_damage(&self) -> Option<String> {
        if self.snapshot_type == SnapshotType::Backup { self.provenance().damage } else { None }
    }

    pub fn size(&self) -> u64 {
        match &self.version {
            Some(version) => version.name().bytes,
            None => fs_extra::dir::get_size(&self.path).unwrap_or(0),
        }
    }
}

pub fn newest_first(snapshots: &mut [Snapshot]) {
    snapshots.sort_by(|a, b| (b.time, b.snapshot_type, &b.path).cmp(&(a.time, a.snapshot_type, &a.path)));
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
