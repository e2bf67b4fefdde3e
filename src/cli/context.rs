//! From a command's flags and the settings to its root.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use super::args::{Elsewhere, Globals};
use super::console::Console;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::base::password::Keyring;
use crate::disk::STATE_FOLDER;
use crate::history::Store;
use crate::library::{self, Filter, Library, NoRoot, Root, RootLayout, Start, UserKinds, known_roots};

pub struct Context {
    pub globals: Globals,
    pub console: Console,
    pub config: super::config::Config,
    pub clock: Clock,
    pub keyring: Keyring,
    pub start: Start,
    pub kinds: Arc<UserKinds>,
    /// The command's filter, until its mistakes have been named. That waits for the root's kinds.
    pub filter: std::sync::Mutex<String>,
}

impl Context {
    /// Without `-C`, a `level` that is given as a path brings its own root.
    pub fn root(&self, level: Option<&OsStr>) -> Result<Root> {
        let is_path = |typed: &&Path| typed.iter().count() > 1 && self.globals.root.is_none();
        let Some(path) = level.map(Path::new).filter(is_path) else { return self.usual_root() };
        self.kinds.install_near(path);
        let Some(own) = Root::at(path).ok().filter(|root| root.selected.is_some()) else { return self.usual_root() };
        // A level in a sub-folder has no root of its own, even before the one that it lies in has any history.
        let is_unused = own.layout == RootLayout::Loose && !own.path.join(STATE_FOLDER).exists();
        if is_unused
            && let Ok(Ok(usual)) = self.find_root()
            && usual.selected.is_none()
            && usual.reaches(&own.levels)
        {
            return Ok(Root { selected: own.selected, part: None, ..usual });
        }
        self.console.point_hints_at(&own.path);
        self.with_kinds(own)
    }

    fn usual_root(&self) -> Result<Root> {
        self.find_root()?.map_err(|none| Error::usage(none.to_string()))
    }

    pub fn find_root(&self) -> Result<std::result::Result<Root, NoRoot>> {
        let usual = self.config.root.as_ref().map(|folder| folder.0.as_path());
        self.kinds.install_near(&Root::named(self.globals.root.as_deref()).unwrap_or_else(|| ".".into()));
        match Root::find(self.globals.root.as_deref(), usual, self.start)? {
            Ok(root) => self.with_kinds(root).map(Ok),
            Err(none) => self.kinds.install(None).map(|()| Err(none)),
        }
    }

    pub fn root_at(&self, path: &Path) -> Result<Root> {
        self.kinds.install_near(path);
        self.with_kinds(Root::at(path)?)
    }

    /// One that is not there yet, for the backups in `from`.
    pub fn root_for_rebuilding(&self, path: &Path, from: &Path) -> Result<Root> {
        self.with_kinds(library::root_for_rebuilding(path, from, self.clock)?)
    }

    fn with_kinds(&self, root: Root) -> Result<Root> {
        let root = self.equip(root);
        root.read_kinds()?;
        if let Some(named) = &self.globals.root {
            self.console.point_hints_at(if root.selected.is_some() { &root.path } else { named });
        }
        let filter = self.filter.lock().map(|mut filter| std::mem::take(&mut *filter)).unwrap_or_default();
        for mistake in Filter::parse(&filter, self.clock.now()).mistakes {
            self.console.tell(&[Line::led(Tone::Warning, "warning: ", mistake.says)]);
        }
        Ok(root)
    }

    /// For `roots`. A list that cannot be written costs nothing but a shortcut.
    pub fn remember(&self, root: &Root) {
        if !self.globals.dry_run {
            let _ = known_roots::remember(root, self.clock.now());
        }
    }

    /// With what the flags and the settings have said about it.
    fn equip(&self, root: Root) -> Root {
        Root {
            keyring: self.keyring.clone(),
            is_mine: self.globals.mine,
            versions_budget: self.config.versions_budget(),
            backup_to: self.config.backup_to.as_ref().map(|folder| folder.0.clone()),
            user_kinds: Some(self.kinds.clone()),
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
