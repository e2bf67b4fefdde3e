//! Where a root, or another disk, keeps its snapshots.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::backup_folders::BACKUPS_FOLDER;
use super::ring_folders::Index;
use super::{Owner, Snapshot, newest_first};
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::history::versions::Series;
use crate::level::LevelId;

pub const RINGS_FOLDER: &str = "backups";

/// Where a root, or another disk, keeps its snapshots.
#[derive(Debug)]
pub struct Store {
    /// The folder whose lock guards this store.
    pub root: PathBuf,
    pub rings: PathBuf,
    pub backups: PathBuf,
    pub versions: PathBuf,
    /// Where the root's levels are, for a root's own store.
    pub levels: Option<PathBuf>,
    pub ring_index: OnceLock<Index>,
    /// Its backups that are filed under other names than their levels have now, once a library has looked.
    pub by_id: OnceLock<ById>,
    pub clock: Clock,
}

impl Store {
    /// `home` is `root` itself, or a folder under it.
    pub fn new(root: &Path, home: &Path, clock: Clock) -> Self {
        let rings = home.join(RINGS_FOLDER);
        let backups = home.join(BACKUPS_FOLDER);
        Self {
            root: root.to_owned(),
            rings,
            backups,
            versions: crate::disk::version_files::folder_in(root),
            levels: None,
            ring_index: OnceLock::new(),
            by_id: OnceLock::new(),
            clock,
        }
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
        let Some(home) = backup.path.ancestors().skip(2).find(|above| above.ends_with(BACKUPS_FOLDER)) else {
            return false;
        };
        home == self.backups || same_file::is_same_file(home, &self.backups).unwrap_or(false)
    }

    pub fn has_backups(&self) -> bool {
        self.backups.is_dir()
    }

    pub fn backups_folder(&self, folder: &OsStr) -> PathBuf {
        self.backups.join(Path::new(folder).iter().collect::<PathBuf>())
    }

    /// Whether anything at all is filed under this folder's name, or under that of a folder inside it.
    pub fn knows_folder(&self, folder: &OsStr) -> bool {
        let key = super::key_of_folder(folder);
        let inside = format!("{key}%2F");
        let is_it = |name: &str| name == key || name.starts_with(&inside);
        let has_it = |home: &Path| {
            crate::disk::look::names_in(home).unwrap_or_default().iter().filter_map(|name| name.to_str()).any(is_it)
        };
        let was_there = |series: &Series| {
            series
                .header()
                .is_some_and(|header| Path::new(&crate::base::names::unescape(&header.folder)).starts_with(folder))
        };
        self.backups_folder(folder).is_dir()
            || has_it(&self.rings)
            || has_it(&self.versions)
            || self.all_series().is_ok_and(|all| all.iter().any(was_there))
    }

    /// The series of versions under one key, whoever's they are.
    pub fn series(&self, key: &str) -> Result<Vec<Series>> {
        Series::all_in(&self.versions.join(key))
    }

    /// Whether `series` lies here, or is a copy of one that does.
    pub fn has(&self, series: &Series) -> bool {
        self.versions.join(series.key()).join(series.folder.file_name().unwrap_or_default()).is_dir()
    }

    pub fn all_series(&self) -> Result<Vec<Series>> {
        let mut all = Vec::new();
        for key in super::versions::keys_in(&self.versions)? {
            all.extend(self.series(&key)?);
        }
        Ok(all)
    }

    /// The autosaves and backups that are filed under a level's id and name, whoever's they are. Newest first.
    pub fn filed_under(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        let mut all = self.autosaves(owner)?;
        all.extend(self.backups(&owner.folder)?);
        newest_first(&mut all);
        Ok(all)
    }
}

pub type ById = foldhash::HashMap<LevelId, Vec<Snapshot>>;
