//! Running a plan, and telling what it would do or did.

use std::path::PathBuf;

use serde::Serialize;

use super::{Request, Save};
use crate::base::text;
use crate::disk::{self, Change, Plan, Progress};

use crate::library::Library;

/// Serialised as the `--json` output of every command that changes something.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub applied: bool,
    pub changes: Vec<ChangeReport>,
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
    #[serde(skip)]
    pub entry: Option<String>,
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
            entry: None,
        }
    }
}

impl Report {
    /// The plan, not yet run.
    pub fn of(plan: &Plan) -> Self {
        Self { applied: false, changes: plan.changes.iter().map(ChangeReport::from).collect() }
    }

    pub fn has_failures(&self) -> bool {
        self.changes.iter().any(|change| change.error.is_some())
    }
}

pub fn run(library: &Library, request: &Request, plan: &Plan, progress: &Progress) -> Report {
    let mut report = Report::of(plan);
    for (change, outcome) in report.changes.iter_mut().zip(disk::execute(plan, library.clock, progress)) {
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
    if matches!(request, Request::Import(_)) && report.applied {
        add_findings(&mut report, library);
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
