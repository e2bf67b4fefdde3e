//! `log`: the journal read back.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::disk::Effect;
use crate::disk::journal::{self, JournalEntry, Record};
use crate::library::{Level, Library};

pub struct Logged {
    pub entry: JournalEntry,
    pub record: Record,
    /// An undo or a redo has taken it back.
    pub is_taken_back: bool,
    /// And that still stands.
    pub is_undone: bool,
    /// What its level is called now, or else was called then.
    pub title: String,
    /// Of its level, at that time.
    pub folder: String,
}

/// The journal, newest first, for the whole root or for the level at `level`, under its earlier names too.
/// It is read as it is walked. Of a sitting's saves, the last stands for them all.
pub fn log(library: &Library, level: Option<&Path>) -> Result<impl Iterator<Item = Result<Logged>>> {
    let mut continued = HashSet::new();
    Ok(every_entry(library, level)?.filter(move |logged| {
        let Ok(Logged { entry, record, .. }) = logged else { return true };
        continued.extend(record.continues.clone());
        !continued.contains(&entry.name)
    }))
}

/// The names of the journal's entries that hold files of one level.
pub fn entry_names(library: &Library, level: &Path) -> Result<Vec<String>> {
    let is_shared = |logged: &Logged| {
        let Record { effects, level, .. } = &logged.record;
        effects
            .iter()
            .any(|effect| matches!(effect, Effect::Place { path, .. } if !path.as_path().starts_with(level.as_path())))
    };
    every_entry(library, Some(level))?
        .filter(|logged| !logged.as_ref().is_ok_and(is_shared))
        .map(|logged| Ok(logged?.entry.name))
        .collect()
}

fn every_entry(library: &Library, level: Option<&Path>) -> Result<impl Iterator<Item = Result<Logged>>> {
    let root = &library.root.path;
    let mut undone = HashSet::new();
    let mut taken_back = HashSet::new();
    let mut level = level.map(Path::to_owned);

    Ok(journal::entries(root)?.into_iter().rev().filter_map(move |entry| {
        let record = match entry.record().transpose()? {
            Ok(record) => record,
            Err(error) => return Some(Err(error)),
        };
        let is_undone = undone.contains(&entry.name);
        if !is_undone {
            undone.extend(record.undoes.clone());
        }
        taken_back.extend(record.undoes.clone());
        if let Some(level) = &mut level {
            let earlier_name = name_before(&record, root, level);
            let is_its = earlier_name.is_some() || concerns(&record, root, level);
            if let Some(earlier_name) = earlier_name {
                *level = earlier_name;
            }
            if !is_its {
                return None;
            }
        }
        let folder = library.root.shown(&record.level.under(root));
        let title = library
            .level_at(&record.level.under(root))
            .map(Level::title)
            .or(record.name.clone())
            .unwrap_or(folder.clone());
        Some(Ok(Logged { is_taken_back: taken_back.contains(&entry.name), is_undone, title, entry, record, folder }))
    }))
}

fn concerns(record: &Record, root: &Path, level: &Path) -> bool {
    let places_it = |effect: &Effect| matches!(effect, Effect::Place { path, .. } if path.under(root) == level);
    record.level.under(root) == level || record.effects.iter().any(places_it)
}

/// Where the level was, if `record` gave it its name.
fn name_before(record: &Record, root: &Path, level: &Path) -> Option<PathBuf> {
    record.effects.iter().find_map(|effect| match effect {
        Effect::Rename { from, to, .. } if to.under(root) == level => Some(from.under(root)),
        _ => None,
    })
}
