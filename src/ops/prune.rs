//! `prune`: removes old backups for good. The ring looks after itself.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;

use super::folders;
use super::planner::Planner;
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::{Action, Change, Expectation, Plan, Undo, tree::Tree};
use crate::history::{Snapshot, Store, manifest};
use crate::kinds::{Depth, KINDS};

/// The newest backups to keep, and the newest of each of the latest days, weeks and months that have one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Keep {
    pub last: usize,
    pub daily: usize,
    pub weekly: usize,
    pub monthly: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Prune {
    /// Folder names, since a deleted level has backups too.
    pub folders: Vec<OsString>,
    pub keep: Keep,
    pub labelled_too: bool,
    pub from: Option<PathBuf>,
}

pub fn plan(planner: &Planner, request: &Prune) -> Result<Plan> {
    let library = planner.library;
    let elsewhere = request.from.as_deref().map(|folder| folders::store_in(folder, library.clock)).transpose()?;
    let store = elsewhere.as_ref().unwrap_or(&library.store);
    let path = |folder: &OsString| library.root.levels.join(folder);
    let changes = planner.each(&request.folders, path, |folder| change(planner, request, store, path(folder)))?;
    Ok(Plan { root: store.root.clone(), ..planner.plan("prune", changes) })
}

fn change(planner: &Planner, request: &Prune, store: &Store, level: PathBuf) -> Result<Change> {
    let backups = store.backups(level.file_name().unwrap_or_default())?;
    let mut change = Change { undo: Undo::NotNeeded, ..Change::new(&level, "") };
    let mut kept = by_calendar(&backups, request.keep, planner.library.clock);
    kept.extend((0..backups.len()).filter(|&index| backups[index].label.is_some() && !request.labelled_too));
    // The newest with a sound level stays; if any of its files has rotted, so does the newest that is whole.
    let mut is_first = true;
    for (index, backup) in backups.iter().enumerate().filter(|(_, backup)| has_sound_level(backup)) {
        let whole =
            folders::read_backup(&backup.path, planner.progress).ok().filter(|(_, mismatches)| mismatches.is_empty());
        if std::mem::take(&mut is_first) || whole.is_some() {
            kept.insert(index);
            change.expects.push(Expectation::Tree(Tree::walk(&backup.path, &[])?));
        }
        if whole.is_some() {
            break;
        }
    }
    for backup in (0..backups.len()).filter(|index| !kept.contains(index)).map(|index| &backups[index]) {
        let paths = [backup.path.clone(), manifest::path_for(&backup.path)].into_iter().filter(|path| path.exists());
        match backup.path.is_symlink() {
            true => change.notes.push(format!("{} is a link, and stays.", backup.id())),
            false => change.step(format!("Remove {} for good", backup.id()), Action::Discard(paths.collect())),
        }
    }
    change.summary = match change.steps.len() {
        0 => format!("Nothing to prune among {}", text::count(backups.len(), "backup")),
        removed => format!("Remove {} and keep {}", text::count(removed, "backup"), backups.len() - removed),
    };
    change.notes.extend(change.has_work().then(|| "Pruning cannot be undone.".to_owned()));
    Ok(change)
}

fn has_sound_level(backup: &Snapshot) -> bool {
    backup.reading(Depth::Whole, KINDS[0]).is_ok_and(|reading| reading.main_file().is_some_and(|file| file.is_sound()))
}

/// Indexes into `backups`, which are newest first. The newest is always among them.
fn by_calendar(backups: &[Snapshot], keep: Keep, clock: Clock) -> HashSet<usize> {
    let mut kept: HashSet<_> = (0..backups.len()).take(keep.last.max(1)).collect();
    for (periods, pattern) in [(keep.daily, "%Y-%j"), (keep.weekly, "%G-%V"), (keep.monthly, "%Y-%m")] {
        let mut seen = HashSet::new();
        let newest_of_each = (0..backups.len())
            .filter(|&index| seen.insert(clock.local(backups[index].time).format(pattern).to_string()));
        kept.extend(newest_of_each.take(periods));
    }
    kept
}
