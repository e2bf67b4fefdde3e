//! Finding the root from a path, or from nothing.

use std::fmt;
use std::path::{Path, PathBuf};

use super::identity::{self, absolute};
use super::{LEVELS_FOLDER, RootLayout};
use crate::base::error::{Error, Result};
use crate::base::password::Keyring;
use crate::base::platform::login::Login;
use crate::base::text;
use crate::disk::look::Hash;
use crate::disk::{STATE_FOLDER, look};
use crate::history::BACKUPS_FOLDER;
use crate::kinds::{self, WHAT_A_LEVEL_IS, has_documents};
use crate::level::{Role, Site, pair};

#[derive(Clone, Debug)]
pub struct Root {
    pub path: PathBuf,
    pub levels: PathBuf,
    pub layout: RootLayout,
    /// The level that the path named, if it named one.
    pub selected: Option<PathBuf>,
    /// Where levels were looked for in vain before this root was taken.
    pub looked: Vec<PathBuf>,
    /// Nobody named it: it is the current folder, the usual one or the game's.
    pub is_assumed: bool,
    /// The passwords that were given for its levels.
    pub keyring: Keyring,
    /// The user is the author of its published mods, so the game's sync leaves them alone.
    pub is_mine: bool,
    /// Where `backup` writes unless it is told otherwise.
    pub backup_to: Option<PathBuf>,
    /// How many bytes its versions may take.
    pub versions_budget: u64,
}

/// No root, or no levels in it.
#[derive(Clone, Debug, Default)]
pub struct NoRoot {
    pub looked: Vec<PathBuf>,
    pub skipped: Vec<String>,
}

impl fmt::Display for NoRoot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let looked: Vec<_> = self.looked.iter().map(|path| path.display().to_string()).collect();
        write!(f, "No levels found. Looked in: {}. ", looked.join(", "))?;
        if !self.skipped.is_empty() {
            write!(f, "Skipped: {}. ", text::some_of(&self.skipped, 8))?;
        }
        write!(f, "{WHAT_A_LEVEL_IS} Name your folder with -C PATH, or try: levelkeep demo")
    }
}

/// How the program was started.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    FromAShell,
    /// By a double click or a drop, so the current folder is nobody's choice.
    FromTheDesktop,
}

/// Where a disk ignores letter case, `Levels` is one too, unless it has been in use as a root of its own.
fn is_levels_folder(path: &Path) -> bool {
    let Some(parent) = path.parent() else { return false };
    path.ends_with(LEVELS_FOLDER)
        || (identity::in_folder(parent, LEVELS_FOLDER.as_ref()) == path && !path.join(STATE_FOLDER).is_dir())
}

fn is_level(path: &Path) -> bool {
    if path.is_dir() { kinds::sample_of(path) } else { kinds::site_at(path) }.is_ok_and(|site| has_documents(&site))
}

/// Whether a level's own documents say that it is one, and not merely the look of its folders.
fn is_surely_a_level(path: &Path) -> bool {
    let has_documents = |site: Site| pair::is_at(&site) || kinds::by_metadata(&site).is_some();
    is_level(path) && (!path.is_dir() || kinds::sample_of(path).is_ok_and(has_documents))
}

/// The level that `path` lies somewhere inside of, unless it is a level or holds some itself.
fn level_above(path: &Path) -> Option<PathBuf> {
    // One stray metadata.json in a home folder must not make all below it one level.
    let is_whole = |folder: &&Path| {
        kinds::sample_of(folder).is_ok_and(|site| {
            let has = |role| site.names.iter().any(|name| pair::role_of(name.as_ref()) == Some(role));
            (has(Role::Level) && has(Role::Metadata)) || (kinds::by_metadata(&site).is_some() && has_documents(&site))
        })
    };
    let level = path.ancestors().skip(1).find(is_whole)?;
    let names = look::names_in(path).unwrap_or_default();
    let is_of_its_own = path.ancestors().take_while(|folder| *folder != level).any(is_surely_a_level)
        || names
            .iter()
            .any(|name| name == LEVELS_FOLDER || name == STATE_FOLDER || is_surely_a_level(&path.join(name)));
    if path.exists() && !is_of_its_own { Some(level.to_owned()) } else { None }
}

impl Root {
    pub fn with_layout(path: &Path, layout: RootLayout) -> Self {
        let levels = if layout == RootLayout::Game {
            identity::in_folder(path, LEVELS_FOLDER.as_ref())
        } else {
            path.to_owned()
        };
        Self {
            path: path.to_owned(),
            levels,
            layout,
            selected: None,
            looked: Vec::new(),
            is_assumed: false,
            keyring: Keyring::default(),
            is_mine: false,
            backup_to: None,
            versions_budget: crate::history::versions::thinning::USUAL_BUDGET,
        }
    }

    pub fn at(given: &Path) -> Result<Self> {
        let no_such = |cause: String| {
            Error::usage(format!("{} {cause}. Name a folder of levels, or try: levelkeep demo", given.display()))
        };
        let mut path = absolute(given).map_err(|error| no_such(format!("cannot be opened: {error}")))?;
        if let Some(level) = level_above(&path) {
            return Ok(Self::around(level));
        }
        match path.metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Err(no_such("does not exist".into())),
            Err(error) => return Err(no_such(format!("cannot be opened: {error}"))),
            // A map may be damaged past knowing, and then the scan tells it by its snapshots.
            Ok(file)
                if !file.is_dir() && kinds::kind_by_ending(&path).is_some() && !path.parent().is_some_and(is_level) =>
            {
                return Ok(Self::around(path));
            }
            // One of a level's files stands for the level.
            Ok(file) if !file.is_dir() => {
                path.pop();
                if !is_level(&path) {
                    let file = text::shell_word(&given.to_string_lossy());
                    return Err(Error::usage(format!(
                        "{} is not a folder. Name a folder of levels, or to bring in what it holds, run: levelkeep import {file}",
                        given.display()
                    )));
                }
            }
            Ok(_) => {}
        }
        Ok(if is_level(&path) { Self::around(path) } else { Self::holding(&path) })
    }

    /// The root of one level, with that level selected.
    fn around(level: PathBuf) -> Self {
        match level.parent() {
            Some(parent) if is_levels_folder(parent) => {
                Self { selected: Some(level.clone()), ..Self::above_levels(parent) }
            }
            Some(parent) => Self { selected: Some(level.clone()), ..Self::holding(parent) },
            None => Self::holding(&level),
        }
    }

    fn holding(path: &Path) -> Self {
        // A level can be called "levels" too.
        let has = |name| path.join(name).is_dir() && !is_level(&path.join(name));
        if has(LEVELS_FOLDER) || has(BACKUPS_FOLDER) {
            Self::with_layout(path, RootLayout::Game)
        } else if is_levels_folder(path) {
            Self::above_levels(path)
        } else {
            Self::with_layout(path, RootLayout::Loose)
        }
    }

    fn above_levels(levels: &Path) -> Self {
        Self::with_layout(levels.parent().unwrap_or(levels), RootLayout::Game)
    }

    /// The root when none is named: `LEVELKEEP_ROOT`, else the current folder, else the `usual` one, else the game's.
    pub fn find(given: Option<&Path>, usual: Option<&Path>, start: Start) -> Result<std::result::Result<Self, NoRoot>> {
        if let Some(path) = Self::named(given) {
            return Self::at(&path).map(Ok);
        }
        let preferred = || Ok::<_, Error>(usual.map(Self::at).transpose()?.or_else(Self::of_the_game));
        if start == Start::FromTheDesktop
            && let Some(root) = preferred()?
        {
            return Ok(Ok(Self { is_assumed: true, ..root }));
        }
        let here = Self::at(Path::new(".")).ok();
        if let Some(root) = here.clone().filter(Self::holds_a_level) {
            return Ok(Ok(Self { is_assumed: true, ..root }));
        }
        let mut looked: Vec<_> = here.map(|root| root.levels).into_iter().collect();
        Ok(match preferred()? {
            Some(root) => Ok(Self { looked, is_assumed: true, ..root }),
            None => {
                looked.extend(kinds::game_folders());
                Err(NoRoot { looked, skipped: Vec::new() })
            }
        })
    }

    /// The path that the user gave, as an argument or in the environment.
    pub fn named(given: Option<&Path>) -> Option<PathBuf> {
        let from_environment = || std::env::var_os("LEVELKEEP_ROOT").filter(|path| !path.is_empty()).map(PathBuf::from);
        given.map(Path::to_owned).or_else(from_environment)
    }

    pub fn of_the_game() -> Option<Self> {
        kinds::game_folders()
            .iter()
            .find(|folder| folder.is_dir())
            .map(|folder| Self::with_layout(folder, RootLayout::Game))
    }

    /// A root whose levels are all deleted still counts: that is when its snapshots are needed.
    fn holds_a_level(&self) -> bool {
        let names = look::names_in(&self.levels).unwrap_or_default();
        let is_visible_level =
            |name: &std::ffi::OsString| !name.as_encoded_bytes().starts_with(b".") && is_level(&self.levels.join(name));
        self.selected.is_some()
            || self.snapshots_home().join(BACKUPS_FOLDER).is_dir()
            || crate::disk::version_files::folder_in(&self.path).is_dir()
            || names.iter().any(is_visible_level)
    }

    pub fn is_read_only(&self) -> bool {
        super::ReadOnly::of(if self.levels.is_dir() { &self.levels } else { &self.path }).is_some()
    }

    /// Where this root's watcher is registered to start at login.
    pub fn login(&self) -> Option<Login> {
        let real = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        Login::named(&format!("levelkeep-{}", &Hash::of(real.as_os_str().as_encoded_bytes()).to_string()[..8]))
    }

    pub fn snapshots_home(&self) -> PathBuf {
        if self.layout == RootLayout::Game { self.path.clone() } else { self.path.join(STATE_FOLDER) }
    }
}
