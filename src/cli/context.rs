//! From a command's arguments to its root and its levels.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::args::{Elsewhere, Globals, Selection};
use super::console::Console;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::password::Keyring;
use crate::history::{Owner, Store};
use crate::kinds;
use crate::library::{self, Filter, Gone, Level, Library, Named, NoRoot, Root, Target};

pub struct Context {
    pub globals: Globals,
    pub console: Console,
    pub config: super::config::Config,
    pub clock: Clock,
    pub keyring: Keyring,
}

/// What a command does when no level is named or selected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Otherwise {
    All,
    Refuse,
}

impl Context {
    /// Without `-C`, a `level` that is given as a path brings its own root.
    pub fn root(&self, level: Option<&OsStr>) -> Result<Root> {
        let is_path = |typed: &&Path| typed.iter().count() > 1 && self.globals.root.is_none();
        let own = level.map(Path::new).filter(is_path).and_then(|path| Root::at(path).ok());
        match own.filter(|root| root.selected.is_some()) {
            Some(root) => Ok(self.equip(root)),
            None => self.find_root()?.map_err(|none| Error::usage(none.to_string())),
        }
    }

    pub fn find_root(&self) -> Result<std::result::Result<Root, NoRoot>> {
        let usual = self.config.root.as_ref().map(|folder| folder.0.as_path());
        Ok(Root::find(self.globals.root.as_deref(), usual)?.map(|root| self.equip(root)))
    }

    /// With what the flags and the settings have said about it.
    pub fn equip(&self, root: Root) -> Root {
        Root {
            keyring: self.keyring.clone(),
            is_mine: self.globals.mine,
            backup_to: self.config.backup_to.as_ref().map(|folder| folder.0.clone()),
            ..root
        }
    }

    pub fn library(&self, level: Option<&OsStr>) -> Result<Library> {
        Library::scan(&self.root(level)?, self.clock)
    }

    pub fn store(&self, elsewhere: &Elsewhere) -> Result<Option<Store>> {
        elsewhere.from.as_deref().map(|folder| library::store_in(folder, self.clock)).transpose()
    }
}

impl Selection {
    pub fn first(&self) -> Option<&OsStr> {
        self.levels.first().map(|level| level.as_os_str())
    }

    /// Whether the user chose the levels one by one.
    pub fn is_by_name(&self, library: &Library) -> bool {
        !self.all && self.filter.is_none() && (!self.levels.is_empty() || library.root.selected.is_some())
    }

    pub fn paths(&self, library: &Library, otherwise: Otherwise) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        if let Some(filter) = &self.filter {
            let filter = Filter::parse(filter);
            let checked = filter
                .asks_about_health()
                .then(|| library.check_all(&library.paths(), &Default::default()))
                .transpose()?;
            let levels = checked.as_ref().unwrap_or(&library.levels);
            paths.extend(levels.iter().filter(|level| filter.score(level).is_some()).map(|level| level.path.clone()));
        } else if !self.levels.is_empty() {
            for typed in &self.levels {
                let path = &library.level(typed)?.path;
                paths.extend((!paths.contains(path)).then(|| path.clone()));
            }
        } else if self.all || (otherwise == Otherwise::All && library.root.selected.is_none()) {
            paths = library.paths();
        } else {
            paths.push(
                library.root.selected.clone().ok_or_else(|| Error::usage("name a level, or use --all or --filter"))?,
            );
        }
        Ok(paths)
    }

    /// Like [`Selection::paths`], for commands that also take levels which survive only in `store`.
    pub fn targets(&self, library: &Library, store: &Store, otherwise: Otherwise) -> Result<Vec<Target>> {
        if !self.levels.is_empty() {
            return self.levels.iter().map(|typed| target(library, store, Some(typed), None)).collect();
        }
        let mut targets: Vec<_> = self.paths(library, otherwise)?.into_iter().map(Target::Level).collect();
        if self.filter.is_none() && !self.is_by_name(library) {
            targets.extend(library.gone(store)?.into_iter().map(Target::Gone));
            for other in kinds::other_folders().filter(|other| library.path_of(other).is_some()) {
                if !store.backups(&Owner::of_other_folder(other).folder)?.is_empty() {
                    targets.push(Target::OtherFolder(other));
                }
            }
        }
        Ok(targets)
    }
}

/// The level that was named, or else the one that the root's path selected.
pub fn level<'a>(library: &'a Library, typed: Option<&OsStr>) -> Result<&'a Level> {
    let selected = library.root.selected.as_deref().and_then(|path| library.level_at(path));
    match typed {
        Some(typed) => library.level(typed),
        None => selected.ok_or_else(|| Error::usage("name a level. To see them all, run: levelkeep list")),
    }
}

/// Like [`level`], but it may be one that survives only as snapshots in `store`.
pub fn target(library: &Library, store: &Store, typed: Option<&OsStr>, snapshot: Option<&OsStr>) -> Result<Target> {
    let Some(typed) = typed else { return Ok(Target::Level(level(library, None)?.path.clone())) };
    Ok(match library.live_or_gone(typed, snapshot, store)? {
        Named::Live(level) => Target::Level(level.path.clone()),
        Named::Gone(gone) => Target::Gone(gone),
    })
}

/// A level that survives only as snapshots, even if one that is here has its name.
pub fn deleted(library: &Library, store: &Store, typed: &OsStr, snapshot: Option<&OsStr>) -> Result<Target> {
    let none =
        || Error::usage(format!("there is no deleted level \"{}\". Run: levelkeep history --deleted", typed.display()));
    Gone::pick(typed, snapshot, &library.gone(store)?)?.map(Target::Gone).ok_or_else(none)
}
