//! What every operation needs while it makes its plan.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::TimeDelta;
use rayon::prelude::*;

use crate::base::clock::{self, Time};
use crate::base::error::Result;
use crate::disk::look::Hash;
use crate::disk::{Change, Effect, Plan, Progress, Verb, journal};
use crate::library::{Level, Library};

/// How much a plan may hold in memory to save its producers from reading everything twice.
const MOST_HELD: usize = 64 << 20;

pub type Recipe<T> = Box<dyn Fn() -> Result<T> + Send + Sync>;

pub struct Planner<'a> {
    pub library: &'a Library,
    pub progress: &'a Progress,
    held: AtomicUsize,
    /// What levelkeep itself wrote lately.
    own_writes: OnceLock<OwnWrites>,
}

#[derive(Default)]
struct OwnWrites {
    hashes: HashSet<Hash>,
    /// A level file gets the time of the change, even of one that does not write it.
    times: HashSet<i64>,
}

impl<'a> Planner<'a> {
    pub fn new(library: &'a Library, progress: &'a Progress) -> Self {
        Self { library, progress, held: AtomicUsize::new(0), own_writes: OnceLock::new() }
    }

    pub fn plan(&self, verb: Verb, changes: Vec<Change>) -> Plan {
        Plan { verb, root: self.library.root.path.clone(), creates_root: false, changes }
    }

    /// One change for each subject, on every core. An error becomes that level's refusal.
    pub fn each<T: Sync>(
        &self,
        subjects: &[T],
        path: impl Fn(&T) -> PathBuf + Sync,
        change: impl Fn(&T) -> Result<Change> + Sync,
    ) -> Result<Vec<Change>> {
        self.progress.start(subjects.len() as u64);
        let changes = subjects.par_iter().map(|subject| {
            self.progress.go_on()?;
            let change = change(subject).unwrap_or_else(|error| Change::refused(&path(subject), &error));
            self.progress.advance(1);
            Ok(change)
        });
        changes.collect()
    }

    /// Like [`Planner::each`], with every level read afresh and whole.
    pub fn each_level(
        &self,
        paths: &[PathBuf],
        change: impl Fn(&Level) -> Result<Change> + Sync,
    ) -> Result<Vec<Change>> {
        self.each(paths, PathBuf::clone, |path| change(&self.library.open(path)))
    }

    /// Gives `value` later: once from memory, if there is room, and else by doing the work again.
    pub fn hold<T: Send + Sync + 'static>(&self, value: T, size: usize, redo: Recipe<T>) -> Recipe<T> {
        let held = self.held.fetch_add(size, Ordering::Relaxed);
        if held > 0 && held + size > MOST_HELD {
            return redo;
        }
        let value = std::sync::Mutex::new(Some(value));
        Box::new(move || value.lock().ok().and_then(|mut value| value.take()).map_or_else(&redo, Ok))
    }

    /// The game keeps an open level in memory, and its next save overwrites whatever is on disk.
    pub fn warn_if_open(&self, level: &Level, change: &mut Change) {
        let clock = self.library.clock;
        let is_ours = |time: Time, hash: Option<Hash>| {
            let own = self.own_writes();
            hash.is_some_and(|hash| own.hashes.contains(&hash)) || own.times.contains(&time.timestamp_micros())
        };
        let saves =
            level.reading.files().filter_map(|file| Some((clock::from_system(file.stamp?.modified), file.hash)));
        let recent =
            saves.filter(|(time, hash)| (clock.now() - *time).abs() < TimeDelta::minutes(5) && !is_ours(*time, *hash));
        if change.has_work()
            && let Some(time) = recent.map(|(time, _)| time).max()
        {
            let age = clock.age(time);
            let program = level.kind().layout.saved_by();
            change.notes.push(format!(
                "It was saved {age}. If it is open in {program}, the next save there overwrites this change."
            ));
        }
    }

    /// Reading may use every core, so it must not be waited for from one of them.
    fn own_writes(&self) -> &OwnWrites {
        self.own_writes.get().unwrap_or_else(|| {
            let writes = self.latest_writes();
            self.own_writes.get_or_init(|| writes)
        })
    }

    fn latest_writes(&self) -> OwnWrites {
        const LATEST: usize = 64;
        // A journal that cannot be read only costs a needless warning.
        let entries = journal::entries(&self.library.root.path).unwrap_or_default();
        let mut own = OwnWrites::default();
        for record in entries.iter().rev().take(LATEST).filter_map(|entry| entry.record().ok()?) {
            own.times.insert(record.time.timestamp_micros());
            for effect in record.effects {
                if let Effect::File { after: Some(hash), .. } = effect {
                    own.hashes.insert(hash);
                }
            }
        }
        own
    }
}
