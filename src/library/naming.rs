//! From what the user typed to one level, or one snapshot.

use std::ffi::OsStr;
use std::path::Path;

use super::{Level, Library, absolute};
use crate::base::clock;
use crate::base::error::{Error, Result};
use crate::base::text::{self, fold};
use crate::history::{Snapshot, SnapshotType};
use crate::kinds::{LevelId, Role};

/// What something can be called by.
pub(super) struct Names<'a> {
    pub folder: &'a OsStr,
    pub id: Option<&'a LevelId>,
    pub name: &'a str,
}

/// The one candidate that `typed` names. Exact names beat prefixes and other letter case.
pub(super) fn pick<'a, T>(
    typed: &OsStr,
    candidates: &'a [T],
    names: impl Fn(&'a T) -> Names<'a>,
) -> Result<Option<&'a T>> {
    let text = typed.to_string_lossy();
    let text = text.trim_end_matches(['/', std::path::MAIN_SEPARATOR]);
    let (id, folded) = (LevelId::new(text), fold(text));
    let bare = |id: &str| id.replace('-', "").to_lowercase();
    let tests: [&dyn Fn(&Names) -> bool; 5] = [
        &|names| names.folder == typed || names.folder == text,
        &|names| id.is_some() && names.id == id.as_ref(),
        &|names| names.name == text,
        &|names| fold(names.name) == folded || fold(&names.folder.to_string_lossy()) == folded,
        // An id that is a name would make every prefix of a name match, and a slip pick a level.
        &|names| {
            !bare(text).is_empty()
                && names.id.is_some_and(|id| names.folder != id.as_str() || id.guid().is_some())
                && names.id.is_some_and(|id| bare(id.as_str()).starts_with(&bare(text)))
        },
    ];
    for test in tests.iter().filter(|_| !text.is_empty()) {
        match candidates.iter().filter(|candidate| test(&names(candidate))).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(Some(only)),
            ref several => {
                let describe = |names: Names| format!("{} ({})", names.folder.display(), names.name);
                let listed: Vec<_> = several.iter().map(|one| describe(names(one))).collect();
                return Err(Error::usage(format!(
                    "\"{text}\" could mean {}. Name one by its folder",
                    text::some_of(&listed, 10)
                )));
            }
        }
    }
    Ok(None)
}

impl Library {
    /// The level that a folder's name, a path, an id or its prefix, or a display name stands for.
    pub fn find(&self, typed: &OsStr) -> Result<Option<&Level>> {
        let by_path = || {
            let path =
                [Path::new(typed).to_owned(), self.root.path.join(typed)].into_iter().find(|path| path.exists())?;
            let (path, is_folder) = (absolute(&path).ok()?, path.is_dir());
            let folder = if is_folder || self.level_at(&path).is_some() { path } else { path.parent()?.to_owned() };
            let is_same = |level: &&Level| same_file::is_same_file(&level.path, &folder).unwrap_or(false);
            self.level_at(&folder).or_else(|| self.levels.iter().find(is_same))
        };
        let by_name = pick(typed, &self.levels, |level| Names {
            folder: level.path.file_name().unwrap_or_default(),
            id: level.id.as_ref(),
            name: &level.card().name,
        });
        Ok(by_name?.or_else(|| by_path().filter(|_| !typed.is_empty())))
    }

    /// Like [`Library::find`], but no match is an error that suggests the nearest.
    pub fn level(&self, typed: &OsStr) -> Result<&Level> {
        self.find(typed)?.ok_or_else(|| self.no_such_level(typed))
    }

    pub fn no_such_level(&self, typed: &OsStr) -> Error {
        let typed = typed.to_string_lossy();
        let likeness = |name: &str| strsim::jaro_winkler(&fold(name), &fold(&typed));
        let scored = self.levels.iter().map(|level| (likeness(&level.folder()).max(likeness(&level.name())), level));
        let hint = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, nearest)) if likeness > 0.7 => {
                format!("Did you mean {}?", text::shell_word(&nearest.folder()))
            }
            Some(_) => "Run: levelkeep list".to_owned(),
            None => self.why_empty().to_string(),
        };
        Error::usage(format!("there is no level \"{typed}\" in {}. {hint}", self.root.levels.display()))
    }
}

/// The snapshot that an id, a unique start of one, a unique label or a path stands for.
pub fn pick_snapshot(typed: &OsStr, snapshots: &[Snapshot], folder: &str) -> Result<Snapshot> {
    let text = typed.to_string_lossy();
    let path = absolute(Path::new(typed)).ok().filter(|path| path.exists());
    let is_exact = |snapshot: &&Snapshot| snapshot.id() == text || Some(&snapshot.path) == path.as_ref();
    let is_near = |snapshot: &&Snapshot| {
        !text.is_empty() && (snapshot.id().contains(&*text) || snapshot.label.as_deref() == Some(&text))
    };
    if let Some(snapshot) = snapshots.iter().find(is_exact) {
        return Ok(snapshot.clone());
    }
    if let Some(path) = path {
        let is_metadata = text::file_name(&path).to_lowercase().starts_with(Role::Metadata.name());
        let (sort, role) = match path.is_dir() {
            true if text::file_name(&path).starts_with(crate::history::ring::PREFIX) => (SnapshotType::Autosave, None),
            true => (SnapshotType::Backup, None),
            false => (SnapshotType::Autosave, Some(if is_metadata { Role::Metadata } else { Role::Level })),
        };
        let time = path.metadata().and_then(|file| file.modified()).map(clock::from_system).unwrap_or_default();
        return Ok(Snapshot { sort, path, time, label: None, only: role.map(Into::into) });
    }
    match snapshots.iter().filter(is_near).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::usage(format!(
            "{folder} has no snapshot \"{text}\". Run: levelkeep history {}",
            text::level_word(folder)
        ))),
        ref several => {
            let ids: Vec<_> = several.iter().map(|snapshot| snapshot.id()).collect();
            Err(Error::usage(format!("\"{text}\" could mean {}. Name one in full", text::some_of(&ids, 10))))
        }
    }
}
