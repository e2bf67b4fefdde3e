//! Lists the levels of a root on every core, without opening a level file.

use std::io::ErrorKind;
use std::path::PathBuf;

use rayon::prelude::*;

use super::{Level, Root, RootLayout};
use crate::base::clock::Clock;
use crate::base::error::{IoContext, Result};
use crate::disk::look;
use crate::history::ledger::Ledger;
use crate::history::{Snapshot, Store};
use crate::kinds;
use crate::level::Depth;

/// Something among the levels that is not one.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub path: PathBuf,
    pub reason: String,
}

pub fn levels(root: &Root, store: &Store, depth: Depth) -> Result<(Vec<Level>, Vec<Skipped>)> {
    let names = look::names_in(&root.levels).doing("read", &root.levels)?;
    let mut paths: Vec<_> = names
        .iter()
        .filter(|name| !name.as_encoded_bytes().starts_with(b"."))
        .map(|name| look::inside(&root.levels, name))
        .collect();
    if let Some(selected) = &root.selected
        && let Err(index) = paths.binary_search(selected)
    {
        paths.insert(index, selected.clone());
    }
    let found: Vec<_> = paths.par_iter().map(|path| level_at(path, root, store, depth)).collect();
    let mut levels = Vec::with_capacity(found.len());
    let mut skipped = Vec::new();
    for (path, found) in paths.into_iter().zip(found) {
        match found {
            Ok(level) => levels.push(level),
            Err(reason) => skipped.push(Skipped { path, reason }),
        }
    }
    Ok((levels, skipped))
}

/// Some of the levels of a root that has many, to show while the rest is read.
pub fn glimpse(root: &Root, clock: Clock) -> Option<Vec<Level>> {
    const SOME: usize = 24;
    const MANY: usize = 100;
    let entries: Vec<_> = std::fs::read_dir(&root.levels).ok()?.flatten().take(MANY).collect();
    if entries.len() < MANY {
        return None;
    }
    let store = Store::new(&root.path, &root.snapshots_home(), clock);
    let visible = entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    Some(visible.take(SOME).filter_map(|entry| level_at(&entry.path(), root, &store, Depth::Card).ok()).collect())
}

fn level_at(path: &std::path::Path, root: &Root, store: &Store, depth: Depth) -> std::result::Result<Level, String> {
    let site = match kinds::site_at(path) {
        Ok(site) => site,
        Err(error) if error.kind() == ErrorKind::NotADirectory || path.is_file() => {
            return Err("a file that is no map".into());
        }
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Err("it is gone".into()),
        // In `levels`, every folder is meant to be one. Elsewhere a closed folder could be anything.
        Err(error) if root.layout == RootLayout::Game || path.is_symlink() => {
            return Ok(Level::unavailable(path, &error));
        }
        Err(error) => return Err(error.to_string()),
    };
    let mut level = Level::at(&site, depth, &[], kinds::fallback);
    level.reading.release();
    let has_snapshots = || {
        let is_ours = |backup: &Snapshot| backup.provenance().is_from(backup, store, &Ledger::of(&root.path));
        let on_usual_disk = || root.usual_disk(store.clock)?.backups(&level.owner().folder).ok();
        store.filed_under(&level.owner()).is_ok_and(|snapshots| !snapshots.is_empty())
            || store.series(&level.owner().key()).is_ok_and(|series| !series.is_empty())
            || on_usual_disk().unwrap_or_default().iter().any(is_ours)
    };
    if site.is_file {
        // A map that is damaged past knowing is still told by its snapshots.
        let is_map = kinds::has_documents(&site) || has_snapshots();
        if is_map { Ok(level) } else { Err("JSON, but no tile map".into()) }
    } else if level.reading.files().next().is_none() && kinds::by_metadata(&site).is_some() {
        Err("a mod of another game".into())
    } else if level.reading.files().next().is_some() || has_snapshots() {
        Ok(level)
    } else if kinds::is_home_of_projects(path) {
        Err("a folder of mods; open it by itself".into())
    } else {
        Err("no level file or metadata in it".into())
    }
}
