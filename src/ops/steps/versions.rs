//! The steps that keep a version, and that take a level's versions to another disk and back.

use crate::base::error::Result;
use crate::base::text;
use crate::codec::delta::Effort;
use crate::disk::{Change, Outcome, Progress};
use crate::history::versions::transfer::Transfer;
use crate::history::versions::{Keeping, Sender, Series};
use crate::history::{Owner, Snapshot, Store};
use crate::library::{Level, Library, Root};

/// What it takes to keep a version, and the step's words. `None` if there is nothing new to keep.
fn wanted(library: &Library, level: &Level, effort: Effort) -> Result<Option<(Keeping, &'static str)>> {
    let Some(keeping) = library.keeping(level, effort)? else { return Ok(None) };
    Ok(if keeping.lacks_the_present()? {
        Some((keeping, "Keep a version of its documents"))
    } else if keeping.lacks_a_ring_copy()? {
        Some((keeping, "Keep its autosaves as versions"))
    } else {
        None
    })
}

/// Adds the step that keeps a version, if one is needed. Its failure fails the change.
pub fn keep(change: &mut Change, library: &Library, level: &Level) -> Result<()> {
    if let Some((keeping, says)) = wanted(library, level, Effort::Thorough)? {
        change.task(says, move |progress, outcome| keeping.run(progress, outcome));
    }
    Ok(())
}

/// Like [`keep`], for a change that is worth making without.
pub fn keep_if_possible(change: &mut Change, library: &Library, level: &Level) {
    match wanted(library, level, Effort::Quick) {
        Ok(Some((keeping, says))) => change.task(says, move |progress, outcome| {
            if let Err(error) = keeping.run(progress, outcome) {
                outcome.notes.push(failure(&error));
            }
            Ok(())
        }),
        Ok(None) => {}
        Err(error) => change.notes.push(failure(&error)),
    }
}

pub fn failure(error: &crate::base::error::Error) -> String {
    format!("No version was kept: {error}.")
}

/// Adds the step that copies what `disk` lacks of the level's versions, with one that `change` may be about to keep.
pub fn send(change: &mut Change, library: &Library, owner: &Owner, disk: &Store, sender: Sender) -> Result<()> {
    let own = library.own_series(owner, &library.store)?;
    let mut is_needed = change.steps.iter().any(|step| matches!(step.action, crate::disk::Action::Task(_)));
    let mut transfers = Vec::new();
    for series in &own {
        let transfer = Transfer::out(series, &disk.root, &sender);
        is_needed = is_needed || transfer.count(series)? > 0;
        transfers.push(transfer);
    }
    if !is_needed {
        return Ok(());
    }
    let home = library.store.versions.join(owner.key());
    let known: Vec<_> = library.store.series(&owner.key())?.into_iter().map(|series| series.folder).collect();
    let disk = disk.root.clone();
    change.task("Copy its versions there", move |progress, outcome| {
        let new = Series::all_in(&home)?.into_iter().filter(|series| !known.contains(&series.folder));
        let new: Vec<_> = new.map(|series| Transfer::out(&series, &disk, &sender)).collect();
        run_all(transfers.iter().chain(&new), progress, outcome)
    });
    Ok(())
}

/// Adds the step that copies the series of `versions` from another disk, for the level that `change` is of.
pub fn fetch(change: &mut Change, root: &Root, owner: &Owner, versions: &[Snapshot]) -> Result<()> {
    let mut all: Vec<&Series> = Vec::new();
    for version in versions.iter().filter_map(|snapshot| snapshot.version.as_ref()) {
        if all.iter().all(|series| series.folder != version.series.folder) {
            all.push(&version.series);
        }
    }
    let mut count = 0;
    let mut transfers = Vec::new();
    for series in all {
        // With no id it goes by its name, which may be another here.
        let has_id = series.header().is_some_and(|header| header.id.is_some());
        let by_name = Owner { folder: root.folder_of(&change.level), id: None, ..owner.clone() };
        let transfer = Transfer::back(series, &root.path, if has_id { series.key() } else { by_name.key() });
        count += transfer.count(series)?;
        transfers.push(transfer);
    }
    if count > 0 {
        let says = format!("Copy its history here ({})", text::count(versions.len(), "version"));
        change.task(says, move |progress, outcome| run_all(&transfers, progress, outcome));
    }
    Ok(())
}

fn run_all<'a>(
    transfers: impl IntoIterator<Item = &'a Transfer>,
    progress: &Progress,
    outcome: &mut Outcome,
) -> Result<()> {
    transfers.into_iter().try_for_each(|transfer| transfer.run(progress, outcome))
}
