//! Running a plan, and what follows it.

use super::Request;
use super::versions;
use crate::base::text;
use crate::codec::delta::Effort;
use crate::disk::{self, LeftOut, Outcome, Plan, Progress};
use crate::history::ledger::Way;
use crate::library::Library;
use crate::ops::steps;
use crate::ops::steps::cloud;
use crate::ops::{Backup, ChangeReport, Report, Restore, Save};
use crate::present;

pub fn run(library: &Library, request: &Request, plan: &Plan, progress: &Progress) -> Report {
    match request {
        Request::Rename(rename) => versions::note_moves(library, [&*rename.level].into_iter()),
        _ => versions::note_moves(library, plan.changes.iter().filter(|one| one.has_work()).map(|one| &*one.level)),
    }
    let mut report = run_once(library, request, plan, progress);
    if let Request::Backup(backup) = request {
        back_up_again(library, backup, &mut report, progress);
        if plan.root != library.root.path && report.applied && !library.root.is_read_only() {
            // It only lets `status` tell the age of a disk that is unplugged.
            let _ = disk::own_notes::note_last_sent(&library.root.path, &plan.root, library.clock.now());
        }
    }
    if matches!(request, Request::Import(_)) && report.applied {
        add_findings(&mut report, library);
    }
    report
}

/// A level that was saved while it was copied is read anew.
fn back_up_again(library: &Library, backup: &Backup, report: &mut Report, progress: &Progress) {
    const TRIES: usize = 3;
    for change in &mut report.changes {
        for _ in 0..TRIES {
            if !change.was_overtaken {
                break;
            }
            let request = Request::Backup(Backup {
                levels: vec![change.level.clone()],
                with_other_folders: false,
                ..backup.clone()
            });
            let Ok(proposal) = super::propose(library, &request, progress) else { break };
            *change = run_once(library, &request, &proposal.plan, progress).changes.remove(0);
            report.applied |= change.applied;
        }
    }
}

fn run_once(library: &Library, request: &Request, plan: &Plan, progress: &Progress) -> Report {
    let mut report = Report::of(library, request, plan);
    let mut added = 0;
    let is_versioned = request.is_versioned() && plan.root == library.root.path;
    if is_versioned && !progress.is_cancelled() {
        // What is being protected must gain no clear copy.
        let mut wanted = plan.changes.iter().map(|change| change.has_work() && change.forgets.is_none());
        added += keep_versions(library, report.changes.iter_mut().filter(|_| wanted.next() == Some(true)));
    }
    for (change, outcome) in report.changes.iter_mut().zip(disk::execute(plan, library.clock, progress)) {
        added += outcome.version_bytes;
        change.versions.extend(outcome.versions.iter().cloned());
        let keeps_times = match request {
            Request::Restore(Restore { is_of_all: true, .. }) => library.level_at(&change.level).is_none(),
            request => matches!(request, Request::Rename(_)),
        };
        if !keeps_times && let Err(error) = cloud::make_level_file_newest(&change.level, &outcome) {
            change.notes.push(format!("Save it once in the game, or the cloud may bring the old copy back: {error}."));
        }
        change.was_overtaken = outcome.was_overtaken;
        report.applied |= outcome.applied;
        change.applied = outcome.applied;
        change.error = outcome.error;
        if outcome.applied {
            change.entry = outcome.entry;
            if let Request::Save(Save { scratch: Some(scratch), .. }) = request
                && let Err(error) = disk::drafts::discard(scratch)
            {
                change.notes.push(text::sentence(&error.to_string()));
            }
        }
        change.notes.extend(outcome.notes);
        change.snapshots = outcome.snapshots.iter().map(|path| text::file_name(path).into_owned()).collect();
        if outcome.applied && matches!(request, Request::Repair(_)) {
            let standing = library.errors_in(&change.level).next();
            change.error = standing.map(|finding| {
                format!("one error still stands: {}", finding.message(&library.listed(&change.level).called()))
            });
        }
    }
    let mut fresh = None;
    if is_versioned && report.applied && request.writes_levels() {
        // The change may have given a level its name or its id.
        let is_stale = request.brings_a_level() || matches!(request, Request::Repair(_));
        fresh = if is_stale { Library::scan(&library.root, library.clock).ok() } else { None };
        added +=
            keep_versions(fresh.as_ref().unwrap_or(library), report.changes.iter_mut().filter(|change| change.applied));
    }
    let way = match request {
        // What comes back from a copy that lacks parts did not start from this level as it is.
        Request::Export(export) if export.without.is_empty() => Some(Way::Exported),
        Request::Import(_) => Some(Way::Imported),
        _ => None,
    };
    if let Some(way) = way.filter(|_| report.applied && !library.root.is_read_only()) {
        let levels: Vec<_> =
            report.changes.iter().filter(|change| change.applied).map(|change| &*change.level).collect();
        versions::note_handovers(fresh.as_ref().unwrap_or(library), &levels, way);
    }
    // Only now, so that a version that is being restored is still there.
    if let Some(last) = report.changes.iter_mut().rfind(|change| !change.steps.is_empty()) {
        last.notes.extend(versions::mind_the_budget(library, added));
    }
    report
}

/// Gives what the root's versions have grown by. A change is worth making without.
fn keep_versions<'a>(library: &Library, changes: impl Iterator<Item = &'a mut ChangeReport>) -> u64 {
    let changes: Vec<_> = changes.collect();
    let outcomes = disk::side_by_side(&changes, |change| {
        let mut outcome = Outcome::default();
        if let Err(error) = versions::keep(library, &change.level, Effort::Quick, &mut outcome) {
            outcome.notes.push(steps::versions::failure(&error));
        }
        outcome
    });
    let mut added = 0;
    for (change, outcome) in changes.into_iter().zip(outcomes) {
        added += outcome.version_bytes;
        change.versions.extend(outcome.versions);
        if !outcome.notes.iter().all(|note| change.notes.contains(note)) {
            change.notes.extend(outcome.notes);
        }
    }
    added
}

/// What came in is checked at once.
fn add_findings(report: &mut Report, before: &Library) {
    let now = Library::scan(&before.root, before.clock);
    for change in report
        .changes
        .iter_mut()
        .filter(|change| change.applied && now.as_ref().is_ok_and(|now| now.level_at(&change.level).is_some()))
    {
        let level = now.as_ref().unwrap_or(before).check(&change.level);
        change.notes.extend(level.findings.iter().map(|finding| present::finding(finding, &level.called()).text));
    }
}

impl Report {
    /// The plan, not yet run.
    pub fn of(library: &Library, request: &Request, plan: &Plan) -> Self {
        let mut skipped = Vec::new();
        if matches!(request, Request::Backup(Backup { with_other_folders: true, levels, .. }) if !levels.is_empty() || library.levels.is_empty())
        {
            for one in library
                .skipped
                .iter()
                .filter(|one| library.root.covers(&one.path) && library.other_folder_at(&one.path).is_none())
            {
                skipped.push(LeftOut { file: library.root.shown(&one.path), reason: one.reason.clone() });
            }
        }
        let changes = plan.changes.iter().map(|change| ChangeReport::of(change, library)).collect();
        Self { changes, root: library.root.path.display().to_string(), skipped, ..Self::default() }
    }
}
