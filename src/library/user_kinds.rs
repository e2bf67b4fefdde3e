//! The kinds that the user has described, kept in step with their files.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::absolute;
use crate::base::error::Result;
use crate::codec::settings::Settings;
use crate::history::manifest::Manifest;
use crate::history::{DEEPEST, Store};
use crate::kinds::{self, DescriptionFile};
use crate::level::Kind;
use crate::level::described::Origin;

#[derive(Debug)]
pub struct UserKinds {
    settings_folder: Option<PathBuf>,
    installed: Mutex<Installed>,
}

#[derive(Debug, Default)]
struct Installed {
    files: Vec<DescriptionFile>,
    of_files: Vec<&'static Kind>,
    of_backups: Vec<&'static Kind>,
}

impl Installed {
    fn register(&self) {
        kinds::install(&[&self.of_files[..], &self.of_backups].concat());
    }
}

impl UserKinds {
    pub fn new(settings_folder: Option<PathBuf>) -> Self {
        Self { settings_folder, installed: Mutex::default() }
    }

    fn installed(&self) -> MutexGuard<'_, Installed> {
        self.installed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With a mistake in a file, the kinds stay as they were.
    pub fn install(&self, roots_file: Option<&Path>) -> Result<()> {
        let files = kinds::description_files(roots_file, self.settings_folder.as_deref())?;
        let mut installed = self.installed();
        if installed.files != files {
            installed.of_files = kinds::of_the_user(&files)?;
            installed.files = files;
            installed.register();
        }
        Ok(())
    }

    /// It takes the kinds to tell which root a path lies in, so the nearest file stands in until that is known.
    /// It may be another root's, and so its mistakes do not count.
    pub fn install_near(&self, path: &Path) {
        let path = absolute(path).unwrap_or_else(|_| path.to_owned());
        let mut files = path.ancestors().take(DEEPEST + 4).map(|folder| folder.join(kinds::DESCRIPTIONS_FILE));
        let _ = self.install(files.find(|file| file.is_file()).as_deref());
    }

    /// Adds those that only the backups in `store` describe.
    pub fn add_from(&self, store: &Store) {
        let mut installed = self.installed();
        installed.of_backups = kinds_in_backups(store, &Vec::from_iter(kinds::all()));
        installed.register();
    }
}

/// The kinds that the newest backups in `store` describe, and that are not among the `known` ones.
fn kinds_in_backups(store: &Store, known: &[&'static Kind]) -> Vec<&'static Kind> {
    let folders = store.backed_up_folders().unwrap_or_default();
    let newest = folders.iter().filter_map(|folder| Manifest::of(&store.backups(folder).ok()?.first()?.path).ok()?);
    let mut manifests: Vec<_> = newest.filter(|manifest| manifest.description.is_some()).collect();
    manifests.sort_by_key(|manifest| std::cmp::Reverse(manifest.time));
    let mut found: Vec<&'static Kind> = Vec::new();
    for Manifest { kind, description, .. } in manifests {
        let is_known = |name: &str| known.iter().chain(&found).any(|kind| kind.name == name);
        if is_known(&kind) {
            continue;
        }
        let file = Settings { name: kind, text: description.unwrap_or_default() };
        let described = kinds::described_in(&file, &Origin::Backup).unwrap_or_default();
        if !described.iter().any(|kind| is_known(kind.name)) {
            found.extend(described);
        }
    }
    found
}
