//! A plan with all that it takes to show it and to run it. What a crash cut off is always settled first.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Request, execution, propose};
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::line::{Line, Tone};
use crate::disk::{Plan, Progress};
use crate::library::{Library, Root, Target};
use crate::ops::{Choice, Proposal, Repair, Report, Restore};
use crate::present::{self, plans};
use crate::query::diff::{self, Side};

pub struct Prepared {
    library: Arc<Library>,
    pub request: Request,
    pub plan: Plan,
    /// The plan, not yet run.
    pub report: Report,
    pub choices: Vec<Choice>,
}

impl Prepared {
    pub fn new(library: Arc<Library>, request: Request, progress: &Progress) -> Result<Self> {
        let Proposal { plan, choices, combination } = propose(&library, &request, progress)?;
        let report = Report { combination, ..Report::of(&library, &request, &plan) };
        Ok(Self { library, request, plan, report, choices })
    }

    /// On a fresh scan, the plan for `request`; or else for the settling that it has to wait for.
    pub fn next_step(root: &Root, clock: Clock, request: Request, progress: &Progress) -> Result<Self> {
        let library = Library::scan(root, clock)?;
        let request = if request.must_wait_for_settling(&library) { Request::Settle } else { request };
        Self::new(Arc::new(library), request, progress)
    }

    pub fn run(&self, progress: &Progress) -> Report {
        let done = execution::run(&self.library, &self.request, &self.plan, progress);
        Report { combination: self.report.combination.clone(), ..done }
    }

    /// By this root's journal. A copy into another root is in that one's.
    pub fn can_be_undone(&self) -> bool {
        self.request.can_be_undone() && self.plan.root == self.library.root.path
    }

    /// The plan; and for the restore of one snapshot, what that changes in the level.
    pub fn in_detail(&self) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        if present::batches::is_batch(&self.report) {
            lines = present::batches::plan(&self.report, "each is listed below");
            lines.push(Line::blank());
        }
        lines.extend(plans::plan_with(&self.report, usize::MAX));
        if let Request::Restore(Restore { targets, snapshot: Some(snapshot), only, .. }) = &self.request
            && only.is_empty()
            && let [Target::Level(path)] = &targets[..]
            && self.plan.has_work()
        {
            lines.extend([Line::blank(), Line::new(Tone::Faint, "What the restore changes in the level:")]);
            let kind = self.library.listed(path).kind();
            match diff::compare(&self.library, kind, Side::Level(path), Side::Snapshot(snapshot)) {
                Ok(differences) => lines.extend(present::differences(&differences)),
                Err(Error::Locked(_)) => {
                    lines.push(Line::new(
                        Tone::Plain,
                        "It is encrypted; with the password (p), the difference shows here.",
                    ));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(lines)
    }
}

/// The root as it is now, with whatever a crash cut off settled unasked.
pub fn settled(root: &Root, clock: Clock) -> Result<Library> {
    let library = Library::scan(root, clock)?;
    if library.interrupted.is_empty() {
        return Ok(library);
    }
    let progress = Progress::default();
    Prepared::new(Arc::new(library), Request::Settle, &progress)?.run(&progress);
    Library::scan(root, clock)
}

/// What a repair of one level would do, in a clause.
pub fn repair_in_short(library: &Library, level: PathBuf, progress: &Progress) -> Option<String> {
    let request = Request::Repair(Repair::of_named(vec![level]));
    let change = propose(library, &request, progress).ok()?.plan.changes.pop()?;
    if !change.has_work() {
        return None;
    }
    change.summary.split("; ").next().map(str::to_owned)
}
