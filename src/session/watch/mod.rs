//! The one watch loop, for `watch` and the browser: a version of each save; a first autosave of each level, one after a
//! save, a failed one again, and a last one on the way out; and a backup once a level is quiet. A face passes on what it
//! hears, and runs each round where it likes.

mod backups;
mod duty;
mod round;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::TimeDelta;

use crate::base::clock::Time;
use crate::level::finding::Status;
use crate::library::Library;
use crate::ops::ChangeReport;

use backups::Backups;
pub use backups::{BackedUp, BackupRound};
use duty::Duty;
use round::Pass;
pub use round::{Copies, Round};

pub const USUAL_INTERVAL: TimeDelta = TimeDelta::seconds(60);
const FIRST_RETRY: TimeDelta = TimeDelta::seconds(2);
const LONGEST_RETRY: TimeDelta = TimeDelta::seconds(15);
/// How often a watcher that stands by looks whether the other has ended.
const STANDING_BY: TimeDelta = TimeDelta::seconds(1);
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
    /// Another watcher is at work in this root.
    StandingBy,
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
    /// Saved, or autosaved by the game, since their last version.
    unversioned: BTreeSet<PathBuf>,
    backups: Backups,
    /// `None` for a watcher of one level, which neither stands by nor makes another do so.
    duty: Option<Duty>,
    /// When it last found another watcher at work.
    stood_by: Option<Time>,
}

impl Watch {
    pub fn new(interval: TimeDelta, only: Option<PathBuf>) -> Self {
        Self {
            interval,
            duty: only.is_none().then(Duty::default),
            only,
            unversioned: BTreeSet::new(),
            backups: Backups::new(interval),
            stood_by: None,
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
        } else if self.stood_by.is_some() {
            Health::StandingBy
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

    /// Takes the root's duty now, instead of at the first round.
    pub fn report_for_duty(&mut self, root: &Path, now: Time) {
        self.stood_by = self.duty.as_ref().filter(|duty| !duty.claim(root)).map(|_| now);
    }

    /// These levels, or their rings, may hold something that no version does.
    pub fn note_saves(&mut self, levels: impl IntoIterator<Item = PathBuf>) {
        let levels: Vec<_> = levels.into_iter().filter(|level| self.covers(level)).collect();
        self.unversioned.extend(levels);
    }

    /// These levels get a backup once they have been quiet.
    pub fn note_changes(&mut self, levels: impl IntoIterator<Item = PathBuf>, now: Time) {
        for level in levels {
            if self.covers(&level) {
                self.backups.note_change(level, now);
            }
        }
    }

    /// Every level that differs from its newest backup gets one, and not only those that change from now on.
    pub fn back_up_all(&mut self, library: &Library, now: Time) {
        for level in library.paths() {
            if self.covers(&level) {
                self.backups.note_unknown(level, now);
            }
        }
    }

    /// Like [`Watch::due`]. Backups may be under way beside a round.
    pub fn due_backups(&mut self, now: Time) -> Option<BackupRound> {
        if self.may_back_up() { self.backups.due(now) } else { None }
    }

    fn may_back_up(&self) -> bool {
        matches!(self.health(), Health::On | Health::Failing(_))
    }

    pub fn is_backing_up(&self) -> bool {
        self.backups.is_under_way
    }

    /// On the way out, after the last round and once no backup is under way.
    pub fn last_backups(&mut self) -> Option<BackupRound> {
        if self.stood_by.is_none() { self.backups.last() } else { None }
    }

    pub fn take_backups(&mut self, done: BackedUp, now: Time) -> Vec<ChangeReport> {
        self.backups.take(done, now)
    }

    /// From now on it copies even if another watcher is at work.
    pub fn stop_standing_by(&mut self) {
        if self.stood_by.take().is_some() {
            self.duty = None;
        }
    }

    /// The folder is gone, or cannot be read. The one that comes back may be a copy, with other rings.
    pub fn lose_sight(&mut self) {
        self.is_blind = true;
        self.unseen = None;
        self.last_copied.clear();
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

    /// Until [`Watch::due`] or [`Watch::due_backups`] has something.
    pub fn next_in(&self, now: Time) -> Option<Duration> {
        let backups = if self.may_back_up() { self.backups.next_in(now) } else { None };
        self.next_round_in(now).into_iter().chain(backups).min()?.to_std().ok()
    }

    fn next_round_in(&self, now: Time) -> Option<TimeDelta> {
        if self.under_way.is_some() || self.is_blind {
            return None;
        }
        if let Some(then) = self.stood_by {
            return Some(if then <= now {
                (then + STANDING_BY - now).max(TimeDelta::zero())
            } else {
                TimeDelta::zero()
            });
        }
        if !self.unversioned.is_empty() || self.unseen.as_ref().is_some_and(|unseen| !unseen.is_empty()) {
            return Some(TimeDelta::zero());
        }
        self.saved.iter().map(|level| self.wait_for(level, now)).min()
    }

    /// What to copy now. There is no other round until this one's copies are given to [`Watch::take_copies`].
    pub fn due(&mut self, now: Time) -> Option<Round> {
        if !self.next_round_in(now)?.is_zero() {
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
        let Some(unseen) = self.unseen.as_mut().filter(|unseen| !unseen.is_empty()) else {
            return Some(self.begin(Pass::Saves, Vec::new()));
        };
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
        let unversioned = std::mem::take(&mut self.unversioned).into_iter().collect();
        Round { pass, levels, unversioned, only: self.only.clone(), duty: self.duty.clone() }
    }

    fn put_back(&mut self, left: Round) {
        self.unversioned.extend(left.unversioned);
        match (left.pass, &mut self.unseen) {
            (Pass::First, Some(unseen)) => unseen.extend(left.levels.into_iter().rev()),
            _ => self.saved.extend(left.levels),
        }
    }

    /// Gives what the user should hear of: each copy, and each failure unless it was only tried again.
    pub fn take_copies(&mut self, copies: Copies, now: Time) -> Vec<ChangeReport> {
        let Copies { tried, mut changes, versions, unheard, left, stood_by } = copies;
        let pass = self.under_way.take();
        self.stood_by = stood_by.then_some(now);
        if let Some(left) = left {
            self.put_back(left);
        }
        self.note_changes(unheard, now);
        // An autosave keeps a version too, so one that failed is tried again as that.
        let (failed_versions, mut news): (Vec<_>, Vec<_>) = versions.into_iter().partition(|one| one.error.is_some());
        changes.extend(failed_versions.into_iter().filter(|one| !tried.contains(&one.level)));
        let mut failed_before: BTreeMap<_, _> =
            tried.iter().filter_map(|level| self.failed.remove_entry(level)).collect();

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
