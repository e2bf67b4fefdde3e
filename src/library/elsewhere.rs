//! Backups on another disk, as `--from` names them.

use std::path::Path;

use super::{LEVELS_FOLDER, Root, RootLayout, absolute};
use crate::base::clock::Clock;
use crate::base::error::{Error, IoContext, Result};

use crate::disk::STATE_FOLDER;
use crate::history::manifest::Manifest;
use crate::history::{BACKUPS_FOLDER, Store};

/// The store that `--from DIR` names.
pub fn store_in(folder: &Path, clock: Clock) -> Result<Store> {
    let folder = absolute(folder).doing("read", folder)?;
    let root = match folder.parent() {
        Some(parent) if folder.ends_with(BACKUPS_FOLDER) => parent,
        _ => &folder,
    };
    match [root.to_owned(), root.join(STATE_FOLDER)].iter().find(|home| home.join(BACKUPS_FOLDER).is_dir()) {
        Some(home) => Ok(Store::new(root, home, clock)),
        None if folder.is_dir() => Err(Error::usage(format!(
            "{} holds no {BACKUPS_FOLDER} folder. Name the folder that backup --to was given",
            folder.display()
        ))),
        None => Err(Error::usage(format!("{} does not exist. Is its disk plugged in?", folder.display()))),
    }
}

/// A root that is not there yet, or is empty, gets the layout that the backups in `from` were made in.
pub fn root_for_rebuilding(path: &Path, from: &Path, clock: Clock) -> Result<Root> {
    let store = store_in(from, clock)?;
    let backups =
        store.backed_up_folders()?.into_iter().filter_map(|folder| store.backups(&folder).ok()?.into_iter().next());
    let was_loose =
        backups.filter_map(|backup| Manifest::of(&backup.path).ok()?).next().is_some_and(|manifest| manifest.loose);
    let path = absolute(path).doing("read", path)?;
    Ok(match path.parent() {
        Some(parent) if path.ends_with(LEVELS_FOLDER) => Root::with_layout(parent, RootLayout::Game),
        _ if was_loose => Root::with_layout(&path, RootLayout::Loose),
        _ => Root::with_layout(&path, RootLayout::Game),
    })
}
