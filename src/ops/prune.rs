//! `prune`: removes old backups for good. The ring looks after itself.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Planner;
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::tree::Tree;
use crate::disk::{Action, Change, Expectation, Plan, Undo, Verb};
use crate::history::shrink::{Extent, Shrinkage};
use crate::history::{Owner, Snapshot, SnapshotType, Store, manifest};
use crate::kinds::{self, Recognised};
use crate::level::Depth;
use crate::library::{self, Library, Target};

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
    /// A deleted level has backups too.
    pub targets: Vec<Target>,
    pub keep: Keep,
    pub labelled_too: bool,
    /// Only what a watcher has made.
    pub only_automatic: bool,
    pub from: Option<PathBuf>,
}

pub fn plan(planner: &Planner, request: &Prune) -> Result<Plan> {
    let library = planner.library;
    let elsewhere = request.from.as_deref().map(|folder| library::store_in(folder, library.clock)).transpose()?;
    let store = elsewhere.as_ref().unwrap_or(&library.store);
    let path = |target: &Target| target.path(library);
    let changes = planner.each(&request.targets, path, |target| change(planner, request, store, target))?;
    Ok(Plan { root: store.root.clone(), ..planner.plan(Verb::Prune, changes) })
}

/// The target's backups in `store`, judged, newest first.
fn backups_of(library: &Library, target: &Target, store: &Store) -> Result<(Owner, Vec<Snapshot>)> {
    let (owner, mut backups) = match target {
        Target::Gone(gone) => (gone.owner.clone(), gone.snapshots.clone()),
        Target::Level(_) | Target::OtherFolder(_) => {
            let owner = library.owner_of(&library.listed(&target.path(library)));
            (owner.clone(), library.history_in(&owner, store)?)
        }
    };
    backups.retain(|backup| backup.snapshot_type == SnapshotType::Backup && store.holds(backup));
    // One from when a map's whole folder was taken for the level holds more than the map.
    backups.retain(|backup| {
        backup.filed_under().is_none_or(|folder| Path::new(&owner.folder).parent() != Some(folder.as_ref()))
    });
    Ok((owner, backups))
}

fn change(planner: &Planner, request: &Prune, store: &Store, target: &Target) -> Result<Change> {
    let library = planner.library;
    let (owner, mut all) = backups_of(library, target, store)?;
    if request.only_automatic {
        all.retain(|backup| backup.provenance().is_automatic);
        if by_calendar(&all, request.keep, library.clock).len() == all.len() {
            return Ok(Change::new(&target.path(library), "Nothing to thin"));
        }
    }
    let (backups, doubtful): (Vec<_>, Vec<_>) = all.into_iter().partition(Snapshot::may_be_removed);
    let mut change = Change { undo: Undo::NotNeeded, ..Change::new(&target.path(library), "") };
    let mut kept = by_calendar(&backups, request.keep, library.clock);
    let mut roots = HashSet::new();
    for (index, backup) in backups.iter().enumerate() {
        // Another root's copy of the level may hold work that never came here.
        let provenance = backup.provenance();
        let is_from_here = provenance.is_from(backup, &library.store, library.ledger());
        let is_newest_of_its_root =
            roots.insert(if is_from_here { None } else { provenance.origin().map(str::to_owned) });
        if is_newest_of_its_root || (backup.label.is_some() && !request.labelled_too) {
            kept.insert(index);
        }
    }
    let newest_sound = keep_newest_sound(planner, &backups, &mut kept, &mut change)?;
    let mut extents = Vec::new();
    if let Target::Level(path) = target {
        let live = library.open(path);
        extents.extend(Extent::of(live.kind(), &live.reading));
    }
    extents.extend(newest_sound.and_then(|backup| Extent::of(backup.kind, &backup.reading)));
    let recent = library.recent(&owner, &backups);
    for now in extents {
        let Some(shrinkage) = Shrinkage::between(&recent, now) else { continue };
        for (index, backup) in backups.iter().enumerate() {
            if shrinkage.spares(backup) && kept.insert(index) {
                change.notes.push(format!("{} stays: the level has shrunk since, and it is a full copy.", backup.id()));
            }
        }
    }
    for (backup, doubt) in doubtful.iter().filter_map(|backup| Some((backup, backup.doubt?))).take(5) {
        change.notes.push(format!("{} stays: {}.", backup.id(), doubt.reason()));
    }
    for backup in (0..backups.len()).filter(|index| !kept.contains(index)).map(|index| &backups[index]) {
        let paths = [backup.path.clone(), manifest::path_for(&backup.path)].into_iter().filter(|path| path.exists());
        if backup.path.is_symlink() {
            change.notes.push(format!("{} is a link, and stays.", backup.id()));
        } else {
            change.step(format!("Remove {} for good", backup.id()), Action::Discard(paths.collect()));
        }
    }
    let count = backups.len() + doubtful.len();
    change.summary = match change.steps.len() {
        0 => format!("Nothing to prune among {}", text::count(count, "backup")),
        removed => format!("Remove {} and keep {}", text::count(removed, "backup"), count - removed),
    };
    if change.has_work() {
        change.notes.push("Pruning cannot be undone.".into());
    }
    Ok(change)
}

/// The newest with a sound level stays; if any of its files has rotted, so does the newest that is whole.
/// Gives the documents of the first.
fn keep_newest_sound(
    planner: &Planner,
    backups: &[Snapshot],
    kept: &mut HashSet<usize>,
    change: &mut Change,
) -> Result<Option<Recognised>> {
    let mut newest = None;
    for (index, backup) in backups.iter().enumerate() {
        let Ok(site) = kinds::site_of_backup(&backup.path) else { continue };
        let recognised = match backup.provenance().kind.as_deref().and_then(kinds::named) {
            Some(kind) => kinds::read_known(&site, Depth::Whole, kind, kinds::fallback),
            None => kinds::read(&site, Depth::Whole, kinds::fallback),
        };
        let reading = &recognised.reading;
        if !reading.main_file().is_some_and(|file| file.is_sound()) {
            continue;
        }
        let is_intact =
            manifest::read_backup(&backup.path, planner.progress).is_ok_and(|(_, rotted)| rotted.is_empty());
        let is_whole = is_intact && !reading.files().any(|file| file.is_damaged());
        if newest.is_none() || is_whole {
            kept.insert(index);
            change.expects.push(Expectation::Tree(Tree::walk(&backup.path, &[])?));
        }
        newest.get_or_insert(recognised);
        if is_whole {
            break;
        }
    }
    Ok(newest)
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
