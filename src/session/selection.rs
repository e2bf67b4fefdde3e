//! Which levels a user has chosen, and what follows from how they were chosen.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::platform;
use crate::history::{Owner, Store};
use crate::kinds;
use crate::library::{Filter, Library, Target};
use crate::ops::{Backup, Repair};

pub struct Chosen {
    pub levels: Vec<PathBuf>,
    /// Not all at once, or by a filter. Only this picks between two levels that share an id.
    pub is_one_by_one: bool,
    /// The folders beside the levels are meant too.
    pub is_whole_root: bool,
}

impl Chosen {
    pub fn repair(self) -> Repair {
        Repair { levels: self.levels, named: self.is_one_by_one, ..Repair::default() }
    }

    pub fn backup(self) -> Backup {
        Backup { levels: self.levels, with_other_folders: self.is_whole_root, ..Backup::default() }
    }
}

// Levels as words name them. A doc comment here would become the help of each command.
#[derive(clap::Args, Default)]
pub struct Selection {
    /// A folder's name, a path, an id or its start, or a level's name
    #[arg(value_name = "LEVEL")]
    pub levels: Vec<OsString>,
    /// Every level
    #[arg(long, conflicts_with_all = ["levels", "filter"])]
    pub all: bool,
    /// The levels that match, as in `list`
    #[arg(long, conflicts_with = "levels", allow_hyphen_values = true)]
    pub filter: Option<String>,
}

/// What to do when no level is named or selected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Otherwise {
    All,
    Refuse,
}

impl Selection {
    pub fn of(level: Option<&OsStr>) -> Self {
        Self { levels: Vec::from_iter(level.map(OsStr::to_owned)), ..Self::default() }
    }

    pub fn first(&self) -> Option<&OsStr> {
        self.levels.first().map(OsString::as_os_str)
    }

    pub fn is_one_by_one(&self, library: &Library) -> bool {
        !self.all && self.filter.is_none() && (!self.levels.is_empty() || library.root.selected.is_some())
    }

    pub fn choose(&self, library: &Library, otherwise: Otherwise) -> Result<Chosen> {
        let levels = self.paths(library, otherwise)?;
        Ok(Chosen { levels, is_one_by_one: self.is_one_by_one(library), is_whole_root: self.all })
    }

    /// Backing up all of nothing must not look like success.
    pub fn backup(&self, library: &Library) -> Result<Backup> {
        let chosen = self.choose(library, Otherwise::Refuse)?;
        if chosen.is_whole_root && chosen.levels.is_empty() {
            return Err(Error::usage(format!("nothing was backed up. {}", library.why_empty())));
        }
        Ok(chosen.backup())
    }

    pub fn paths(&self, library: &Library, otherwise: Otherwise) -> Result<Vec<PathBuf>> {
        if let Some(filter) = &self.filter {
            return matching(library, &Filter::parse(filter, library.clock.now()));
        }
        if !self.levels.is_empty() {
            let mut paths = Vec::new();
            for typed in self.levels.iter().flat_map(|typed| expanded(typed)) {
                let path = &library.level(typed.as_os_str())?.path;
                if !paths.contains(path) {
                    paths.push(path.clone());
                }
            }
            return Ok(paths);
        }
        match &library.root.selected {
            Some(selected) if !self.all => Ok(vec![selected.clone()]),
            _ if self.all || otherwise == Otherwise::All => Ok(library.paths()),
            _ => Err(Error::usage("name a level, or use --all or --filter")),
        }
    }

    /// Like [`Selection::paths`], with what survives only as snapshots in `store`.
    pub fn targets(&self, library: &Library, store: &Store, otherwise: Otherwise) -> Result<Vec<Target>> {
        if !self.levels.is_empty() {
            return self.levels.iter().map(|typed| library.target(Some(typed), None, store)).collect();
        }
        let mut targets: Vec<_> = self.paths(library, otherwise)?.into_iter().map(Target::Level).collect();
        if self.filter.is_none() && !self.is_one_by_one(library) {
            targets.extend(library.gone(store)?.into_iter().map(Target::Gone));
            for other in kinds::other_folders().filter(|other| library.path_of(other).is_some()) {
                if !store.backups(&Owner::of_other_folder(other).folder)?.is_empty() {
                    targets.push(Target::OtherFolder(other));
                }
            }
        }
        Ok(targets)
    }

    pub fn targets_to_prune(&self, library: &Library, store: &Store) -> Result<Vec<Target>> {
        let mut targets = self.targets(library, store, Otherwise::Refuse)?;
        if self.is_one_by_one(library) {
            let mut seen = HashSet::new();
            targets.retain(|target| seen.insert(target.path(library)));
        } else {
            // Another root that shares the disk prunes its own levels.
            targets.retain(|target| !matches!(target, Target::Gone(gone) if gone.other_root.is_some()));
        }
        Ok(targets)
    }
}

/// Only a path can have wildcards: a level may be called "Why?".
fn expanded(typed: &OsStr) -> Vec<PathBuf> {
    let path = Path::new(typed);
    if path.iter().count() > 1 { platform::expand_wildcards(path) } else { vec![path.to_owned()] }
}

fn matching(library: &Library, filter: &Filter) -> Result<Vec<PathBuf>> {
    if let Some(mistake) = filter.mistakes.iter().find(|mistake| mistake.is_grave) {
        return Err(Error::usage(format!(
            "nothing was done, since the filter would not spare what it names. {}",
            mistake.says
        )));
    }
    let levels = library.informed(filter, true);
    Ok(levels
        .iter()
        .filter(|level| library.root.covers(&level.path) && filter.score(level).is_some())
        .map(|level| level.path.clone())
        .collect())
}

/// The level that the log or an undo is limited to, which may be gone.
pub fn logged_level(library: &Library, typed: Option<&OsStr>) -> Result<Option<PathBuf>> {
    if typed.is_none() {
        return Ok(library.root.selected.clone());
    }
    Ok(Some(library.target(typed, None, &library.store)?.path(library)))
}
