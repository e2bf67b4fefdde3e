//! Running a plan, and what follows it.

use super::Request;
use crate::base::text;
use crate::disk::{self, LeftOut, Plan, Progress};
use crate::library::Library;
use crate::ops::steps::cloud;
use crate::ops::{Backup, ChangeReport, Report, Restore, Save};
use crate::present;

pub fn run(library: &Library, request: &Request, plan: &Plan, progress: &Progress) -> Report {
    let mut report = run_once(library, request, plan, progress);
    if let Request::Backup(backup) = request {
        back_up_again(library, backup, &mut report, progress);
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
    for (change, outcome) in report.changes.iter_mut().zip(disk::execute(plan, library.clock, progress)) {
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
            change.error =
                standing.map(|finding| format!("one error still stands: {}", finding.message(&change.folder)));
        }
    }
    report
}

/// What came in is checked at once.
fn add_findings(report: &mut Report, before: &Library) {
    let now = Library::scan(&before.root, before.clock);
    for change in report.changes.iter_mut().filter(|change| change.applied) {
        let findings = now.as_ref().unwrap_or(before).check(&change.level).findings;
        change.notes.extend(findings.iter().map(|finding| present::finding(finding, &change.folder).text));
    }
}

impl Report {
    /// The plan, not yet run.
    pub fn of(library: &Library, request: &Request, plan: &Plan) -> Self {
        let mut skipped = Vec::new();
        if let Request::Backup(Backup { with_other_folders: true, .. }) = request {
            for one in library.skipped.iter().filter(|one| library.other_folder_at(&one.path).is_none()) {
                skipped.push(LeftOut { file: text::file_name(&one.path).into_owned(), reason: one.reason.clone() });
            }
        }
        let changes = plan.changes.iter().map(ChangeReport::from).collect();
        Self { applied: false, changes, root: library.root.path.display().to_string(), skipped }
    }
}
