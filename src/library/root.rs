//! Finding the root from a path, or from nothing.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::identity::{self, absolute};
use super::{LEVELS_FOLDER, RootLayout, UserKinds};
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::password::Keyring;
use crate::base::platform::login::Login;
use crate::base::text;
use crate::disk::look::Hash;
use crate::disk::{STATE_FOLDER, look};
use crate::history::{self, BACKUPS_FOLDER, DEEPEST, Store};
use crate::kinds::{self, WHAT_A_LEVEL_IS, has_documents};
use crate::level::{Site, pair};

#[derive(Clone, Debug)]
pub struct Root {
    pub path: PathBuf,
    pub levels: PathBuf,
    pub layout: RootLayout,
    /// The level that the path named, if it named one.
    pub selected: Option<PathBuf>,
    /// The folder inside the root that the path named, if it named one. Only its levels are meant.
    pub part: Option<PathBuf>,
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
    /// With none, the kinds that come with levelkeep are all that there are.
    pub user_kinds: Option<Arc<UserKinds>>,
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
    let Ok(site) = (if path.is_dir() { kinds::sample_of(path) } else { kinds::site_at(path) }) else { return false };
    let is_built_in = pair::is_whole_at(&site) || kinds::by_metadata(&site).is_some();
    let is_in_use_as_a_root =
        || [STATE_FOLDER, kinds::DESCRIPTIONS_FILE, LEVELS_FOLDER].iter().any(|name| site.has(name));
    // One stray file of some game does not make a folder of levels into one level.
    if !is_built_in && kinds::described_at(&site).is_some() {
        let holds_a_pair = || {
            site.names.iter().any(|name| kinds::sample_of(&path.join(name)).is_ok_and(|one| pair::is_whole_at(&one)))
        };
        return !is_in_use_as_a_root() && !holds_a_pair();
    }
    let has_only_copies = |kind: &crate::level::Kind| {
        site.names.iter().all(|name| kind.layout.is_own_copy(name.as_ref()) || !path.join(name).is_dir())
    };
    has_documents(&site) || kinds::by_own_copies(&site).is_some_and(has_only_copies)
}

/// Whether a level's own documents say that it is one, and not merely the look of its folders.
fn is_surely_a_level(path: &Path) -> bool {
    let has_documents =
        |site: Site| pair::is_at(&site) || kinds::by_metadata(&site).is_some() || kinds::described_at(&site).is_some();
    is_level(path) && (!path.is_dir() || kinds::sample_of(path).is_ok_and(has_documents))
}

/// The level that `path` lies somewhere inside of, unless it is a level or holds some itself.
fn level_above(path: &Path) -> Option<PathBuf> {
    // One stray metadata.json in a home folder must not make all below it one level.
    let is_whole = |folder: &&Path| {
        kinds::sample_of(folder).is_ok_and(|site| {
            let is_near = path.parent() == Some(*folder) || path.parent().and_then(Path::parent) == Some(*folder);
            pair::is_whole_at(&site)
                || (kinds::by_metadata(&site).is_some() && has_documents(&site))
                || (is_near
                    && path.is_file()
                    && kinds::described_at(&site).is_some_and(|kind| {
                        path.strip_prefix(folder).is_ok_and(|file| kind.layout.is_document(file)) && is_level(folder)
                    }))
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

fn visible_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let names = look::names_in(folder).unwrap_or_default();
    let folder = folder.to_owned();
    names.into_iter().filter(|name| !names::is_hidden(name)).map(move |name| folder.join(name))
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
            part: None,
            looked: Vec::new(),
            is_assumed: false,
            keyring: Keyring::default(),
            is_mine: false,
            backup_to: None,
            versions_budget: crate::history::versions::thinning::USUAL_BUDGET,
            user_kinds: None,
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
        if is_level(&path) {
            return Ok(Self::around(path));
        }
        let own = Self::holding(&path);
        Ok(match own.above() {
            Some(root) => Self { part: Some(path), ..root },
            None => own,
        })
    }

    /// The root further up that keeps the history of this one's levels, or describes their kinds.
    fn above(&self) -> Option<Self> {
        let folder = &self.path;
        let is_a_root =
            |folder: &Path| [STATE_FOLDER, kinds::DESCRIPTIONS_FILE].iter().any(|name| folder.join(name).exists());
        if self.layout == RootLayout::Game || is_a_root(folder) {
            return None;
        }
        let root = Self::holding(folder.ancestors().skip(1).take(DEEPEST + 1).find(|above| is_a_root(above))?);
        let store = Store::new(&root.path, &root.snapshots_home(), crate::base::clock::Clock::default());
        let is_its =
            || root.path.join(kinds::DESCRIPTIONS_FILE).exists() || store.knows_folder(&root.folder_of(folder));
        if root.reaches(folder) && (root.layout == RootLayout::Game || is_its()) { Some(root) } else { None }
    }

    /// Whether a scan would look inside this folder.
    pub fn reaches(&self, folder: &Path) -> bool {
        let Ok(within) = folder.strip_prefix(&self.levels) else { return false };
        let is_closed = |name: &std::ffi::OsStr| names::is_hidden(name) || name == BACKUPS_FOLDER;
        within.iter().count() <= DEEPEST
            && !within.iter().any(is_closed)
            && !folder.ancestors().take_while(|above| *above != self.levels).any(is_surely_a_level)
    }

    /// Whether the level at `path` is among those that the user means.
    pub fn covers(&self, path: &Path) -> bool {
        self.part.as_ref().is_none_or(|part| path.starts_with(part))
    }

    /// Where a level that is made or imported goes.
    pub fn place_for_new(&self) -> &Path {
        self.part.as_ref().unwrap_or(&self.levels)
    }

    /// What a level at `path` is filed under.
    pub fn folder_of(&self, path: &Path) -> std::ffi::OsString {
        match path.strip_prefix(&self.levels) {
            Ok(within) if !within.as_os_str().is_empty() => history::folder_of(within),
            _ => path.file_name().unwrap_or(path.as_os_str()).to_owned(),
        }
    }

    /// Like [`Root::folder_of`], as text.
    pub fn shown(&self, path: &Path) -> String {
        self.folder_of(path).to_string_lossy().into_owned()
    }

    /// The root of one level, with that level selected.
    fn around(level: PathBuf) -> Self {
        match level.parent() {
            Some(parent) if is_levels_folder(parent) => {
                Self { selected: Some(level.clone()), ..Self::above_levels(parent) }
            }
            Some(parent) => {
                let own = Self::holding(parent);
                Self { selected: Some(level.clone()), ..own.above().unwrap_or(own) }
            }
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
        let mut looked: Vec<_> = here.iter().map(|root| root.levels.clone()).collect();
        Ok(match preferred()? {
            Some(root) => Ok(Self { looked, is_assumed: true, ..root }),
            None if let Some(root) = here.filter(Self::holds_a_folder_of_levels) => {
                Ok(Self { is_assumed: true, ..root })
            }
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
        self.selected.is_some()
            || self.part.is_some()
            || self.path.join(kinds::DESCRIPTIONS_FILE).is_file()
            || self.snapshots_home().join(BACKUPS_FOLDER).is_dir()
            || crate::disk::version_files::folder_in(&self.path).is_dir()
            || visible_in(&self.levels).any(|path| is_level(&path))
    }

    /// Any folder may be the current one, a home folder too, so the search is short.
    fn holds_a_folder_of_levels(&self) -> bool {
        const MOST_ENTRIES: usize = 2000;
        visible_in(&self.levels)
            .flat_map(|folder| visible_in(&folder))
            .take(MOST_ENTRIES)
            .any(|path| is_surely_a_level(&path))
    }

    pub fn is_read_only(&self) -> bool {
        super::ReadOnly::of(if self.levels.is_dir() { &self.levels } else { &self.path }).is_some()
    }

    /// Where this root's watcher is registered to start at login.
    pub fn login(&self) -> Option<Login> {
        let real = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        Login::named(&format!("levelkeep-{}", &Hash::of(real.as_os_str().as_encoded_bytes()).to_string()[..8]))
    }

    /// Where it describes kinds of its own, or would.
    pub fn descriptions_file(&self) -> PathBuf {
        let among_levels = self.levels.join(kinds::DESCRIPTIONS_FILE);
        let usual = self.path.join(kinds::DESCRIPTIONS_FILE);
        if among_levels.exists() && !usual.exists() { among_levels } else { usual }
    }

    pub fn read_kinds(&self) -> Result<()> {
        self.user_kinds.as_ref().map_or(Ok(()), |kinds| kinds.install(Some(&self.descriptions_file())))
    }

    pub fn snapshots_home(&self) -> PathBuf {
        if self.layout == RootLayout::Game { self.path.clone() } else { self.path.join(STATE_FOLDER) }
    }
}
