//! `watch`: autosave for any editor. What changed, when its copy is due, and what to warn of.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::Progress;
use crate::kinds::Role;
use crate::library::{Level, Library};
use crate::ops::{self, Report, Request};

pub const USUAL_INTERVAL: TimeDelta = TimeDelta::seconds(60);

/// At most one copy of a level in each interval, and the last change is never left without one.
pub struct Schedule {
    interval: TimeDelta,
    last: HashMap<PathBuf, Time>,
    waiting: BTreeSet<PathBuf>,
}

impl Schedule {
    pub fn every(interval: TimeDelta) -> Self {
        Self { interval, last: HashMap::new(), waiting: BTreeSet::new() }
    }

    pub fn add(&mut self, changed: impl IntoIterator<Item = PathBuf>) {
        self.waiting.extend(changed);
    }

    /// Starts a level's interval now: it was just copied, or changed by levelkeep, which copies first.
    pub fn rest(&mut self, level: PathBuf, now: Time) {
        self.last.insert(level, now);
    }

    fn wait_for(&self, level: &Path, now: Time) -> TimeDelta {
        // A clock that was set back must not hold copies up.
        let last = self.last.get(level).filter(|last| **last <= now);
        last.map_or(TimeDelta::zero(), |last| (*last + self.interval - now).max(TimeDelta::zero()))
    }

    pub fn next_in(&self, now: Time) -> Option<std::time::Duration> {
        self.waiting.iter().map(|level| self.wait_for(level, now)).min()?.to_std().ok()
    }

    pub fn take_due(&mut self, now: Time) -> Vec<PathBuf> {
        let due: Vec<_> = self.waiting.iter().filter(|level| self.wait_for(level, now).is_zero()).cloned().collect();
        due.iter().for_each(|level| _ = self.waiting.remove(level));
        due
    }
}

/// What has happened between two scans.
#[derive(Default)]
pub struct Saves {
    /// The levels that an autosave would find changed.
    pub changed: Vec<PathBuf>,
    pub warnings: Vec<(PathBuf, String)>,
}

impl Saves {
    pub fn between(before: &Library, after: &Library) -> Self {
        let mut saves = Self::default();
        for level in &after.levels {
            let old = before.level_at(&level.path);
            let is_saved = old.map(|old| old.reading.autosaved()).unwrap_or_default() != level.reading.autosaved();
            let metadata =
                |level: &Level| level.reading.file(Role::Metadata).map(|file| (file.path.clone(), file.stamp));
            saves.changed.extend(is_saved.then(|| level.path.clone()));
            // A level that is still being copied in lacks a document for a moment.
            if old.is_some_and(|old| is_saved || metadata(old) != metadata(level)) {
                saves.warnings.extend(warning(after, &level.path).map(|text| (level.path.clone(), text)));
            }
        }
        saves
    }
}

/// For a level with a document that is damaged or gone: the fault, and the last good copy.
pub fn warning(library: &Library, path: &Path) -> Option<String> {
    let level = library.open(path);
    let lost = level
        .reading
        .documents
        .iter()
        .find(|document| document.is_lost() && level.nested.is_none() && path.exists())?;
    let (finding, key) = (lost.findings().into_iter().next()?, lost.key());
    let snapshots = library.history_of(&library.owner_of(&level)).unwrap_or_default();
    let good = snapshots.iter().find(|snapshot| snapshot.read(&key, level.kind()).is_some_and(|copy| copy.is_sound()));
    let good = good.map_or("There is no good copy".into(), |good| {
        format!("The last good copy is {} ({})", good.id(), library.clock.age(good.time))
    });
    let folder = level.folder();
    Some(format!(
        "{}: {}. {good}. Run: levelkeep repair {}",
        finding.place(&folder),
        finding.cause,
        text::level_word(&folder)
    ))
}

/// Takes the copies. The report leaves out the levels that needed none, and the broken ones, which get a [`warning`].
pub fn copy(library: &Library, mut levels: Vec<PathBuf>, progress: &Progress) -> Result<Report> {
    levels.retain(|level| library.level_at(level).is_some());
    let request = Request::Autosave(levels);
    let mut plan = ops::propose(library, &request, progress)?.plan;
    plan.changes
        .retain(|change| change.has_work() || (change.refusal.is_some() && warning(library, &change.level).is_none()));
    Ok(ops::run(library, &request, &plan, progress))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_within_the_interval_is_copied_when_it_ends() {
        let (mut schedule, level) = (Schedule::every(USUAL_INTERVAL), PathBuf::from("a"));
        let at = |seconds| Time::UNIX_EPOCH + TimeDelta::seconds(seconds);
        schedule.rest(level.clone(), at(0));
        schedule.add([level.clone(), "b".into()]);
        assert_eq!(schedule.take_due(at(10)), [Path::new("b")]);
        assert_eq!(schedule.next_in(at(10)).unwrap().as_secs(), 50);
        assert!(schedule.take_due(at(59)).is_empty());
        assert_eq!(schedule.take_due(at(60)), [level]);
        assert_eq!(schedule.next_in(at(60)), None);
    }
}
