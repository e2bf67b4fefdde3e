//! One piece of a watcher's work: versions and autosaves of some levels.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::duty::Duty;
use crate::base::error::Result;
use crate::codec::delta::Effort;
use crate::disk::{self, Change, Outcome, Progress};
use crate::level::Code;
use crate::library::Library;
use crate::ops::ChangeReport;
use crate::session::saves::Saves;
use crate::session::watch::Status;
use crate::session::{Request, propose, run, versions};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    First,
    Saves,
    Last,
}

pub struct Round {
    pub(super) pass: Pass,
    /// These get an autosave.
    pub(super) levels: Vec<PathBuf>,
    /// These get a version, whether or not their autosave is due.
    pub(super) unversioned: Vec<PathBuf>,
    pub(super) only: Option<PathBuf>,
    /// With none, it goes ahead whoever else watches.
    pub(super) duty: Option<Duty>,
}

#[derive(Default)]
pub struct Copies {
    pub(super) tried: Vec<PathBuf>,
    /// Without the levels that needed no copy, and the broken ones, which get a warning instead.
    pub(super) changes: Vec<ChangeReport>,
    pub(super) versions: Vec<ChangeReport>,
    /// Saves that only the last round has found.
    pub(super) unheard: Vec<PathBuf>,
    /// What is left, for want of time or because another watcher is at work.
    pub(super) left: Option<Round>,
    pub(super) stood_by: bool,
}

impl Round {
    /// `library` is the newest scan.
    pub fn run(mut self, library: &Library) -> Copies {
        let is_idle = self.pass == Pass::Last && library.levels.is_empty();
        if !is_idle && self.duty.as_ref().is_some_and(|duty| !duty.claim(&library.root.path)) {
            return Copies { left: Some(self), stood_by: true, ..Copies::default() };
        }
        let mut copies = Copies::default();
        // The last save may be so recent that nobody has heard of it.
        let fresh = if self.pass == Pass::Last { Library::scan(&library.root, library.clock).ok() } else { None };
        if let Some(fresh) = &fresh {
            let Saves { changed, edited, .. } = Saves::between(library, fresh);
            let is_covered = |level: &PathBuf| self.only.as_ref().is_none_or(|only| only == level);
            copies.unheard = edited.into_iter().filter(is_covered).collect();
            self.levels.extend(changed.into_iter().filter(is_covered));
            self.unversioned.extend(copies.unheard.iter().cloned());
            for levels in [&mut self.levels, &mut self.unversioned] {
                levels.sort();
                levels.dedup();
            }
        }
        let library = fresh.as_ref().unwrap_or(library);
        copies.versions = keep_versions(library, &std::mem::take(&mut self.unversioned));
        let start = Instant::now();
        // First copies must not keep a save waiting for its version.
        while !self.levels.is_empty() && (self.pass != Pass::First || start.elapsed() < Duration::from_millis(300)) {
            let levels: Vec<_> = self.levels.drain(..a_moments_worth(library, &self.levels)).collect();
            copies.changes.extend(autosave(library, &levels).unwrap_or_else(|error| {
                levels.iter().map(|level| ChangeReport::of(&Change::refused(level, &error), library)).collect()
            }));
            copies.tried.extend(levels);
        }
        Copies { left: Some(self), ..copies }
    }
}

/// How many of the first `levels` are copied together.
fn a_moments_worth(library: &Library, levels: &[PathBuf]) -> usize {
    const MOST_BYTES: u64 = 2 << 20;
    let mut bytes = 0;
    let fits = |level: &&PathBuf| {
        let has_room = bytes < MOST_BYTES;
        bytes += library.level_at(level).map_or(0, |level| level.documents_size());
        has_room
    };
    levels.iter().take_while(fits).count()
}

/// A report for each level that got a version, or should have.
fn keep_versions(library: &Library, levels: &[PathBuf]) -> Vec<ChangeReport> {
    let kept = disk::side_by_side(levels, |level| {
        let mut outcome = Outcome::default();
        let result = versions::keep(library, level, Effort::Thorough, &mut outcome);
        let report = ChangeReport {
            applied: outcome.applied,
            versions: outcome.versions,
            was_overtaken: matches!(result, Err(crate::base::error::Error::Overtaken(_))),
            error: result.err().map(|error| error.to_string()),
            ..ChangeReport::of(&Change::new(level, "Keep a version"), library)
        };
        (report, outcome.version_bytes)
    });
    let added = kept.iter().map(|(_, bytes)| bytes).sum();
    let mut reports: Vec<_> =
        kept.into_iter().map(|(report, _)| report).filter(|one| one.applied || one.error.is_some()).collect();
    if let Some(last) = reports.last_mut() {
        last.notes.extend(versions::mind_the_budget(library, added));
    }
    reports
}

fn autosave(library: &Library, levels: &[PathBuf]) -> Result<Vec<ChangeReport>> {
    let levels = levels.iter().filter(|level| library.level_at(level).is_some() && level.exists()).cloned().collect();
    let request = Request::Autosave(levels);
    let progress = Progress::default();
    let mut plan = propose(library, &request, &progress)?.plan;
    // What is broken is copied at its next save. What cannot be read just now may never be saved again.
    let is_broken = |level: &Path| {
        let level = library.open(level);
        level.status() == Status::Broken && level.finding(Code::Unavailable).is_none()
    };
    plan.changes.retain(|change| change.has_work() || (change.refusal.is_some() && !is_broken(&change.level)));
    // That a level has shrunk is said when it is saved.
    for change in &mut plan.changes {
        change.notes.clear();
    }
    Ok(run(library, &request, &plan, &progress).changes)
}
