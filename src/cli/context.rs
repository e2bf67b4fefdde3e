//! From a command's flags and the settings to its root.

use std::ffi::OsStr;
use std::path::Path;

use super::args::{Elsewhere, Globals};
use super::console::Console;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::password::Keyring;
use crate::history::Store;
use crate::library::{self, Library, NoRoot, Root, Start};

pub struct Context {
    pub globals: Globals,
    pub console: Console,
    pub config: super::config::Config,
    pub clock: Clock,
    pub keyring: Keyring,
    pub start: Start,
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
        Ok(Root::find(self.globals.root.as_deref(), usual, self.start)?.map(|root| self.equip(root)))
    }

    /// With what the flags and the settings have said about it.
    pub fn equip(&self, root: Root) -> Root {
        Root {
            keyring: self.keyring.clone(),
            is_mine: self.globals.mine,
            versions_budget: self.config.versions_budget(),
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
