//! `status`: whether the levels are safe, as far as that can be seen without reading every copy.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::platform;
use crate::codec::delta::Effort;
use crate::disk::look::Hash;
use crate::disk::{Progress, journal, own_notes};
use crate::history::versions::thinning;
use crate::history::{self, Snapshot, SnapshotType, Store};
use crate::level::{Called, DocumentFile};
use crate::library::{Level, Library};

pub struct Safety {
    pub levels: usize,
    pub is_watched: bool,
    pub starts_at_login: bool,
    /// The folders with no good copy.
    pub unprotected: Vec<Called>,
    /// Those with one, but not of what they hold now.
    pub behind: Vec<Called>,
    /// Those with a good copy and with other files, but with no backup to hold these.
    pub without_backup: Vec<Called>,
    pub elsewhere: Option<Elsewhere>,
    pub space: Space,
}

/// The folder outside the root that has the newest copy.
pub struct Elsewhere {
    pub folder: PathBuf,
    /// `None`: it has none yet.
    pub newest: Option<Time>,
    /// The folders that it has no backup of. `None` while it cannot be read.
    pub lacks: Option<Vec<Called>>,
    pub is_on_same_disk: bool,
}

/// In bytes. A file that backups share counts once.
#[derive(Serialize)]
pub struct Space {
    pub total: u64,
    pub versions: u64,
    pub versions_budget: u64,
    pub backups: u64,
    pub autosaves: u64,
    pub journal: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cover {
    None,
    Behind,
    Current,
}

pub fn of(library: &Library, progress: &Progress) -> Result<Safety> {
    progress.start(library.levels.len() as u64);
    let judge = |level| {
        progress.go_on()?;
        progress.advance(1);
        Ok((level, judge(library, level)))
    };
    let judged: Vec<(&Level, (Cover, bool))> = library.levels.par_iter().map(judge).collect::<Result<_>>()?;
    let folders = |test: fn(Cover, bool) -> bool| {
        let matching = judged.iter().filter(|(_, (cover, lacks_backup))| test(*cover, *lacks_backup));
        matching.map(|(level, _)| level.called()).collect()
    };
    Ok(Safety {
        levels: library.levels.len(),
        is_watched: own_notes::is_watched(&library.root.path),
        starts_at_login: library.root.login().is_some_and(|login| login.is_installed()),
        unprotected: folders(|cover, _| cover == Cover::None),
        behind: folders(|cover, _| cover == Cover::Behind),
        without_backup: folders(|cover, lacks_backup| cover != Cover::None && lacks_backup),
        elsewhere: elsewhere(library),
        space: space(library),
    })
}

/// How well its documents are covered, and whether it has other files that no backup holds.
fn judge(library: &Library, level: &Level) -> (Cover, bool) {
    let owner = library.owner_of(level);
    let mut copies = library.history_of(&owner).unwrap_or_default();
    copies.retain(Snapshot::is_own);
    let has_backup = copies.iter().any(|copy| copy.snapshot_type == SnapshotType::Backup);
    let lacks_backup = !has_backup && has_other_files(level);
    let versions = library.versions_of(&owner).unwrap_or_default();
    let has_version = versions
        .iter()
        .filter(|one| one.is_own())
        .filter_map(|one| one.version.as_ref())
        .any(|one| one.check().is_ok());
    if has_version
        && let Ok(Some(keeping)) = library.keeping(level, Effort::Quick)
        && keeping.source.is_some()
        && matches!(keeping.lacks_the_present(), Ok(false))
    {
        return (Cover::Current, lacks_backup);
    }
    let is_good =
        |copy: &&Snapshot| copy.main_file(level.kind()).is_some_and(|file| file.is_sound() && !file.has_wrong_value());
    let has_same = |copy: &Snapshot, document: &crate::level::Document| {
        let hashes =
            [copy.path_of(&document.key(), level.kind()), document.file().map(|file: &DocumentFile| file.path.clone())];
        matches!(hashes.map(|path| Hash::of_file(&path?).ok()), [Some(then), Some(now)] if then == now)
    };
    let cover = match copies.iter().find(is_good) {
        Some(copy) if level.reading.documents.iter().all(|document| has_same(copy, document)) => Cover::Current,
        None if !has_version => Cover::None,
        _ => Cover::Behind,
    };
    (cover, lacks_backup)
}

fn has_other_files(level: &Level) -> bool {
    let documents = level.document_paths();
    let is_other = |path: PathBuf| !documents.contains(&path) && !crate::level::is_clutter(&path);
    match level.kind().layout.project() {
        Some(_) => level.reading.others.iter().any(|other| other.text.is_none()),
        None => level.path.read_dir().into_iter().flatten().flatten().any(|entry| is_other(entry.path())),
    }
}

fn elsewhere(library: &Library) -> Option<Elsewhere> {
    let last_sent = own_notes::last_sent(&library.root.path);
    let known = library.ledger().destinations().chain(last_sent.clone().map(|(folder, _)| folder));
    let found = known.chain(library.root.backup_to.clone()).map(|folder| {
        if folder.read_dir().is_ok() && !library.is_unplugged(&folder) {
            return read_disk(library, folder);
        }
        let newest = last_sent.as_ref().filter(|(sent_to, _)| *sent_to == folder).map(|(_, time)| *time);
        Elsewhere { folder, newest, lacks: None, is_on_same_disk: false }
    });
    found.max_by_key(|one| (one.newest.is_some(), !one.is_on_same_disk, one.newest))
}

fn read_disk(library: &Library, folder: PathBuf) -> Elsewhere {
    let disk = Store::new(&folder, &folder, library.clock);
    let newest_of = |level: &Level| {
        let backups = library.history_in(&library.owner_of(level), &disk).unwrap_or_default();
        backups.iter().find(|backup| backup.doubt.is_none()).map(|backup| backup.time)
    };
    let times: Vec<_> = library.levels.par_iter().map(newest_of).collect();
    let lacks = library.levels.iter().zip(&times).filter(|(_, time)| time.is_none());
    let [own_disk, its_disk] = [&library.root.path, &folder].map(|path| platform::top_of_disk(path).ok());
    Elsewhere {
        lacks: Some(lacks.map(|(level, _)| level.called()).collect()),
        newest: times.into_iter().flatten().max(),
        is_on_same_disk: own_disk == its_disk,
        folder,
    }
}

fn space(library: &Library) -> Space {
    let size = |folder: &Path| history::space_on_disk(&[Snapshot::at(folder.to_owned(), SnapshotType::Backup, None)]);
    let versions = thinning::space_in(&library.root.path);
    let [backups, autosaves, journal] =
        [&library.store.backups, &library.store.rings, &journal::folder_of(&library.root.path)]
            .map(|folder| size(folder));
    let versions_budget = library.root.versions_budget;
    Space { total: versions + backups + autosaves + journal, versions, versions_budget, backups, autosaves, journal }
}
