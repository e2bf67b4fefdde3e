//! The one watch loop, for `watch` and the browser: a first copy of each level, one after each save, a failed one
//! again, and a last one on the way out. A face passes on what it hears, and runs each [`Round`] where it likes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::TimeDelta;

use super::Request;
use super::saves::Saves;
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::disk::{Change, Progress};
use crate::level::Code;
use crate::level::finding::Status;
use crate::library::Library;
use crate::ops::ChangeReport;

pub const USUAL_INTERVAL: TimeDelta = TimeDelta::seconds(60);
const FIRST_RETRY: TimeDelta = TimeDelta::seconds(2);
const LONGEST_RETRY: TimeDelta = TimeDelta::seconds(15);
/// First copies are taken a few at a time, so that a save or the end never waits long behind them.
const FIRST_COPIES_A_ROUND: usize = 32;

/// Whether saves are being copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    On,
    /// Some levels are still to get their first copy.
    Starting,
    /// The copies of this many levels have failed, and are tried again.
    Failing(usize),
    /// The folder of levels cannot be read.
    Blind,
}

struct Failure {
    next_try: Time,
    pause: TimeDelta,
}

pub struct Watch {
    interval: TimeDelta,
    /// The one level to copy, if not all.
    only: Option<PathBuf>,
    last_copied: HashMap<PathBuf, Time>,
    /// Saved since their last copy.
    saved: BTreeSet<PathBuf>,
    /// Not looked at yet. `None`: all that the next scan finds.
    unseen: Option<Vec<PathBuf>>,
    failed: BTreeMap<PathBuf, Failure>,
    is_blind: bool,
    under_way: Option<Pass>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    First,
    Saves,
    Last,
}

impl Watch {
    pub fn new(interval: TimeDelta, only: Option<PathBuf>) -> Self {
        Self {
            interval,
            only,
            last_copied: HashMap::new(),
            saved: BTreeSet::new(),
            unseen: None,
            failed: BTreeMap::new(),
            is_blind: false,
            under_way: None,
        }
    }

    pub fn health(&self) -> Health {
        if self.is_blind {
            Health::Blind
        } else if !self.failed.is_empty() {
            Health::Failing(self.failed.len())
        } else if self.under_way == Some(Pass::First) || self.unseen.as_ref().is_none_or(|unseen| !unseen.is_empty()) {
            Health::Starting
        } else {
            Health::On
        }
    }

    fn covers(&self, level: &Path) -> bool {
        self.only.as_deref().is_none_or(|only| only == level)
    }

    /// A scan has found `library`, in which these levels have been saved.
    pub fn take_scan(&mut self, library: &Library, changed: Vec<PathBuf>) {
        if library.root.levels.is_dir() {
            self.is_blind = false;
        }
        if self.unseen.is_none() {
            self.unseen = Some(library.paths().into_iter().rev().filter(|level| self.covers(level)).collect());
        }
        self.saved.extend(changed.into_iter().filter(|level| self.covers(level)).collect::<Vec<_>>());
    }

    /// The folder is gone, or cannot be read. The one that comes back may be a copy, with other rings.
    pub fn lose_sight(&mut self) {
        self.is_blind = true;
        self.unseen = None;
    }

    /// Starts a level's interval now: it was just changed by levelkeep, which copies first.
    pub fn rest(&mut self, level: PathBuf, now: Time) {
        self.last_copied.insert(level, now);
    }

    fn wait_for(&self, level: &Path, now: Time) -> TimeDelta {
        // A clock that was set back must not hold copies up.
        let wait = match (self.failed.get(level), self.last_copied.get(level)) {
            (Some(failure), _) if failure.next_try - now <= failure.pause => failure.next_try - now,
            (None, Some(last)) if *last <= now => *last + self.interval - now,
            _ => TimeDelta::zero(),
        };
        wait.max(TimeDelta::zero())
    }

    /// Until [`Watch::due`] has something.
    pub fn next_in(&self, now: Time) -> Option<Duration> {
        if self.under_way.is_some() || self.is_blind {
            return None;
        }
        if self.unseen.as_ref().is_some_and(|unseen| !unseen.is_empty()) {
            return Some(Duration::ZERO);
        }
        self.saved.iter().map(|level| self.wait_for(level, now)).min()?.to_std().ok()
    }

    /// What to copy now. There is no other round until this one's copies are given to [`Watch::take_copies`].
    pub fn due(&mut self, now: Time) -> Option<Round> {
        if self.under_way.is_some() || self.is_blind {
            return None;
        }
        let due: Vec<_> = self.saved.iter().filter(|level| self.wait_for(level, now).is_zero()).cloned().collect();
        if !due.is_empty() {
            self.saved.retain(|level| due.binary_search(level).is_err());
            // Every level of a folder that has come back looks saved, but this is its first copy.
            let unseen = self.unseen.iter().flatten().filter(|level| due.binary_search(level).is_ok());
            let pass = if unseen.count() == due.len() { Pass::First } else { Pass::Saves };
            return Some(self.begin(pass, due));
        }
        let unseen = self.unseen.as_mut().filter(|unseen| !unseen.is_empty())?;
        let first = unseen.drain(unseen.len().saturating_sub(FIRST_COPIES_A_ROUND)..).rev().collect();
        Some(self.begin(Pass::First, first))
    }

    /// On the way out: every save that has no copy yet. `None` while another round is under way.
    pub fn last(&mut self) -> Option<Round> {
        if self.under_way.is_some() {
            return None;
        }
        let waiting = std::mem::take(&mut self.saved).into_iter().collect();
        Some(self.begin(Pass::Last, waiting))
    }

    fn begin(&mut self, pass: Pass, levels: Vec<PathBuf>) -> Round {
        self.under_way = Some(pass);
        Round { levels, is_last: pass == Pass::Last, only: self.only.clone() }
    }

    /// Gives what the user should hear of: each copy, and each failure unless it was only tried again.
    pub fn take_copies(&mut self, Copies { tried, changes }: Copies, now: Time) -> Vec<ChangeReport> {
        let pass = self.under_way.take();
        let mut failed_before: BTreeMap<_, _> =
            tried.iter().filter_map(|level| self.failed.remove_entry(level)).collect();
        let mut news = Vec::new();
        for change in changes {
            let level = change.level.clone();
            if change.error.is_none() {
                // A first copy is of an old state, so the next save must not wait for it.
                if pass != Some(Pass::First) {
                    self.last_copied.insert(level, now);
                }
                news.push(change);
                continue;
            }
            self.saved.insert(level.clone());
            let earlier = failed_before.remove(&level);
            if !change.was_overtaken {
                let longest = self.interval.clamp(FIRST_RETRY, LONGEST_RETRY);
                let pause = earlier.as_ref().map_or(FIRST_RETRY, |earlier| longest.min(earlier.pause * 2));
                self.failed.insert(level, Failure { next_try: now + pause, pause });
            }
            if pass == Some(Pass::Last) || (earlier.is_none() && !change.was_overtaken) {
                news.push(change);
            }
        }
        news
    }
}

/// Copies to take.
pub struct Round {
    levels: Vec<PathBuf>,
    is_last: bool,
    only: Option<PathBuf>,
}

pub struct Copies {
    tried: Vec<PathBuf>,
    /// Without the levels that needed no copy, and the broken ones, which get a warning instead.
    changes: Vec<ChangeReport>,
}

impl Round {
    /// `library` is the newest scan.
    pub fn run(self, library: &Library) -> Copies {
        let Self { mut levels, is_last, only } = self;
        // The last save may be so recent that nobody has heard of it.
        let fresh = if is_last { Library::scan(&library.root, library.clock).ok() } else { None };
        if let Some(fresh) = &fresh {
            levels.extend(Saves::between(library, fresh).changed);
            levels.retain(|level| only.as_ref().is_none_or(|only| only == level));
            levels.sort();
            levels.dedup();
        }
        let changes = copy(fresh.as_ref().unwrap_or(library), &levels).unwrap_or_else(|error| {
            levels.iter().map(|level| ChangeReport::from(&Change::refused(level, &error))).collect()
        });
        Copies { tried: levels, changes }
    }
}

fn copy(library: &Library, levels: &[PathBuf]) -> Result<Vec<ChangeReport>> {
    let levels = levels.iter().filter(|level| library.level_at(level).is_some() && level.exists()).cloned().collect();
    let request = Request::Autosave(levels);
    let progress = Progress::default();
    let mut plan = super::propose(library, &request, &progress)?.plan;
    // What is broken is copied at its next save. What cannot be read just now may never be saved again.
    let is_broken = |level: &Path| {
        let level = library.open(level);
        level.status() == Status::Broken && level.finding(Code::Unavailable).is_none()
    };
    plan.changes.retain(|change| change.has_work() || (change.refusal.is_some() && !is_broken(&change.level)));
    for change in // That a level has shrunk is said when it is saved.
        plan.changes.iter_mut()
    {
        change.notes.clear();
    }
    Ok(super::run(library, &request, &plan, &progress).changes)
}
