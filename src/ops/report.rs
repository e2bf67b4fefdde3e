//! Running a plan, and telling what it would do or did.

use std::path::PathBuf;

use serde::Serialize;

use super::{Backup, Request, Restore, Save, cloud};
use crate::base::text;
use crate::disk::{self, Change, LeftOut, Plan, Progress};
use crate::library::Library;

/// Serialised as the `--json` output of every command that changes something.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub applied: bool,
    pub changes: Vec<ChangeReport>,
    pub root: String,
    /// What lies among the levels, and that backing up all of them passes over.
    pub skipped: Vec<LeftOut>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChangeReport {
    pub folder: String,
    #[serde(skip)]
    pub level: PathBuf,
    pub summary: String,
    pub steps: Vec<String>,
    pub notes: Vec<String>,
    pub applied: bool,
    /// The ids of the autosaves and backups that it added.
    pub snapshots: Vec<String>,
    pub error: Option<String>,
    /// What a backup or a restore could not take.
    pub left_out: Vec<LeftOut>,
    /// Why a level that was backed up does not load.
    pub damaged: Option<String>,
    #[serde(skip)]
    pub entry: Option<String>,
    /// It failed because another program saved.
    #[serde(skip)]
    pub was_overtaken: bool,
}

impl From<&Change> for ChangeReport {
    fn from(change: &Change) -> Self {
        Self {
            folder: change.folder(),
            level: change.level.clone(),
            summary: change.summary.clone(),
            steps: change.steps.iter().map(|step| step.says.clone()).collect(),
            notes: change.notes.clone(),
            applied: false,
            snapshots: Vec::new(),
            error: change.refusal.clone(),
            left_out: change.left_out.clone(),
            damaged: change.damage.clone(),
            entry: None,
            was_overtaken: false,
        }
    }
}

impl Report {
    /// The plan, not yet run.
    pub fn of(library: &Library, request: &Request, plan: &Plan) -> Self {
        let mut skipped = Vec::new();
        if let Request::Backup(Backup { with_resources: true, .. }) = request {
            for one in library.skipped.iter().filter(|one| Some(&one.path) != library.resources().as_ref()) {
                skipped.push(LeftOut { file: text::file_name(&one.path).into_owned(), reason: one.reason.clone() });
            }
        }
        let changes = plan.changes.iter().map(ChangeReport::from).collect();
        Self { applied: false, changes, root: library.root.path.display().to_string(), skipped }
    }

    pub fn has_failures(&self) -> bool {
        self.changes.iter().any(|change| change.error.is_some())
    }
}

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
            let request =
                Request::Backup(Backup { levels: vec![change.level.clone()], with_resources: false, ..backup.clone() });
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
        change.entry = outcome.entry.filter(|_| outcome.applied);
        if let (true, Request::Save(Save { scratch: Some(scratch), .. })) = (outcome.applied, request) {
            change.notes.extend(disk::drafts::discard(scratch).err().map(|error| text::sentence(&error.to_string())));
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
        change.notes.extend(findings.iter().map(|finding| super::words::finding(finding, &change.folder).text));
    }
}
