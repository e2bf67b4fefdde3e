//! A watcher's folder backups: of a level that has gone quiet, in the root and on the usual disk. They run beside the
//! rounds, since a song takes longer to copy than a save may wait.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use chrono::TimeDelta;

use crate::base::clock::Time;
use crate::disk::{Change, Progress};
use crate::library::{Library, Target};
use crate::ops::{Backup, ChangeReport, Keep, Prune};
use crate::session::{Request, propose, run};

const KEEP: Keep = Keep { last: 3, daily: 7, weekly: 4, monthly: 12 };
/// A level that is never quiet is backed up all the same.
const LONGEST_WAIT: TimeDelta = TimeDelta::minutes(30);
const RETRY: TimeDelta = TimeDelta::minutes(5);
/// So that the end never waits long behind them.
const MOST_AT_ONCE: usize = 32;

struct Waiting {
    since: Time,
    due: Time,
    /// Otherwise it is only not known to have a backup.
    has_changed: bool,
}

pub struct Backups {
    quiet: TimeDelta,
    waiting: BTreeMap<PathBuf, Waiting>,
    /// Backed up in the root, and not yet on the usual disk.
    unsent: BTreeSet<PathBuf>,
    next_look_for_disk: Time,
    /// Those whose failure the user has heard of.
    failing: BTreeSet<PathBuf>,
    pub(super) is_under_way: bool,
}

pub struct BackupRound {
    levels: Vec<PathBuf>,
    unsent: Vec<PathBuf>,
}

#[derive(Default)]
pub struct BackedUp {
    tried: Vec<PathBuf>,
    changes: Vec<ChangeReport>,
    /// The disk was not there for these.
    unsent: Vec<PathBuf>,
}

impl Backups {
    /// `interval` is that between a level's autosaves.
    pub fn new(interval: TimeDelta) -> Self {
        Self {
            quiet: (interval * 2).clamp(TimeDelta::seconds(2), LONGEST_WAIT),
            waiting: BTreeMap::new(),
            unsent: BTreeSet::new(),
            next_look_for_disk: Time::MIN_UTC,
            failing: BTreeSet::new(),
            is_under_way: false,
        }
    }

    pub fn note_change(&mut self, level: PathBuf, now: Time) {
        let waiting = self.waiting.entry(level).or_insert(Waiting { since: now, due: now, has_changed: true });
        waiting.due = (now + self.quiet).min(waiting.since + LONGEST_WAIT);
        waiting.has_changed = true;
    }

    /// For a level that may have changed while nobody watched.
    pub fn note_unknown(&mut self, level: PathBuf, now: Time) {
        self.waiting.entry(level).or_insert(Waiting { since: now, due: now + self.quiet, has_changed: false });
    }

    pub fn next_in(&self, now: Time) -> Option<TimeDelta> {
        let disk = if self.unsent.is_empty() { None } else { Some(self.next_look_for_disk) };
        let next = self.waiting.values().map(|waiting| waiting.due).chain(disk).min().filter(|_| !self.is_under_way)?;
        Some(wait_for(next, now))
    }

    pub fn due(&mut self, now: Time) -> Option<BackupRound> {
        if !self.next_in(now)?.is_zero() {
            return None;
        }
        let due = self.waiting.extract_if(.., |_, waiting| wait_for(waiting.due, now).is_zero());
        let levels = due.take(MOST_AT_ONCE).map(|(level, _)| level).collect();
        let looks_for_disk = wait_for(self.next_look_for_disk, now).is_zero();
        let unsent = self.unsent.extract_if(.., |_| looks_for_disk).take(MOST_AT_ONCE).collect();
        self.is_under_way = true;
        Some(BackupRound { levels, unsent })
    }

    /// On the way out: what has changed.
    pub fn last(&mut self) -> Option<BackupRound> {
        let changed = std::mem::take(&mut self.waiting).into_iter().filter(|(_, waiting)| waiting.has_changed);
        let levels: Vec<_> = changed.map(|(level, _)| level).collect();
        self.is_under_way = !levels.is_empty();
        self.is_under_way.then_some(BackupRound { levels, unsent: Vec::new() })
    }

    /// Gives what the user should hear of: each backup, and each failure once.
    pub fn take(&mut self, BackedUp { tried, mut changes, unsent }: BackedUp, now: Time) -> Vec<ChangeReport> {
        const LOOK_FOR_DISK: TimeDelta = TimeDelta::seconds(20);
        self.is_under_way = false;
        if !unsent.is_empty() {
            self.next_look_for_disk = now + self.quiet.min(LOOK_FOR_DISK);
            self.unsent.extend(unsent);
        }
        let was_failing: BTreeSet<_> = tried.iter().filter_map(|level| self.failing.take(level)).collect();
        for change in changes.iter().filter(|change| change.error.is_some()) {
            let pause = if change.was_overtaken { self.quiet } else { RETRY.min(self.quiet * 5) };
            self.waiting.entry(change.level.clone()).or_insert(Waiting {
                since: now,
                due: now + pause,
                has_changed: true,
            });
            if !change.was_overtaken {
                self.failing.insert(change.level.clone());
            }
        }
        changes
            .retain(|change| change.error.is_none() || !(change.was_overtaken || was_failing.contains(&change.level)));
        changes
    }
}

/// A clock that was set back must not hold backups up.
fn wait_for(due: Time, now: Time) -> TimeDelta {
    if due <= now || due - now > LONGEST_WAIT { TimeDelta::zero() } else { due - now }
}

impl BackupRound {
    /// Like [`BackupRound::run`], for levels that may be newer than the `library`.
    pub fn run_last(self, library: &Library) -> BackedUp {
        let fresh = Library::scan(&library.root, library.clock);
        self.run(fresh.as_ref().unwrap_or(library))
    }
    pub fn run(self, library: &Library) -> BackedUp {
        let Self { mut levels, mut unsent } = self;
        let is_there = |level: &PathBuf| library.level_at(level).is_some() && level.exists();
        levels.retain(is_there);
        let mut changes = back_up(library, &levels, None);
        unsent.extend(levels.iter().cloned());
        unsent.retain(|level| library.root.backup_to.is_some() && is_there(level));
        unsent.sort();
        unsent.dedup();
        if !unsent.is_empty() && library.missing_disk().is_none() {
            changes.extend(back_up(library, &unsent, library.root.backup_to.clone()));
            levels.append(&mut unsent);
        }
        BackedUp { tried: levels, changes, unsent }
    }
}

/// Backs up what has changed, and thins the watcher's earlier backups of that.
fn back_up(library: &Library, levels: &[PathBuf], to: Option<PathBuf>) -> Vec<ChangeReport> {
    let backup = Backup {
        levels: levels.to_vec(),
        here: to.is_none(),
        to: to.clone(),
        if_changed: true,
        is_automatic: true,
        ..Backup::default()
    };
    let mut changes = carry_out(library, &Request::Backup(backup), levels);
    let grown: Vec<_> =
        changes.iter().filter(|change| !change.snapshots.is_empty()).map(|change| change.level.clone()).collect();
    if let Some(disk) = &to {
        for change in &mut changes {
            change.summary = format!("Copy it to {}", disk.display());
        }
    }
    if !grown.is_empty() {
        let targets = grown.iter().cloned().map(Target::Level).collect();
        let prune = Prune { targets, keep: KEEP, only_automatic: true, from: to, ..Prune::default() };
        changes.extend(carry_out(library, &Request::Prune(prune), &grown));
    }
    changes
}

/// Gives the changes that were made, or failed.
fn carry_out(library: &Library, request: &Request, levels: &[PathBuf]) -> Vec<ChangeReport> {
    let progress = Progress::default();
    let mut plan = match propose(library, request, &progress) {
        Ok(proposal) => proposal.plan,
        Err(error) => {
            return levels.iter().map(|level| ChangeReport::of(&Change::refused(level, &error), library)).collect();
        }
    };
    plan.changes.retain(|change| change.has_work() || change.refusal.is_some());
    if matches!(request, Request::Prune(_)) {
        for change in &mut plan.changes {
            change.summary = format!("Thin its automatic backups: {} removed", change.steps.len());
            change.notes.clear();
        }
    }
    run(library, request, &plan, &progress).changes
}
