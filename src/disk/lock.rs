//! The root's lock. Whoever takes it first settles each workspace that has no process.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use super::effect::{self, Settled};
use super::journal::{self, Record};
use super::own_files::{self, lock_path, work_folder};
use super::refusals::root_is_gone;
use super::workspace::{Workspace, abandoned};
use super::{Progress, StoredPath, sys};
use crate::base::error::{Error, IoContext, Result};

/// The right to change a root. It ends with this value, or with the process.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Only under the lock, so that nobody sees the workspace before its list is locked.
    pub fn open_workspace(&self, root: &Path, slots: Vec<StoredPath>) -> Result<Workspace> {
        Workspace::create(root, slots)
    }

    /// Waits for its turn, then settles what any crashed process left. Says what that was in `notes`.
    pub fn take(root: &Path, progress: &Progress, notes: &mut Vec<String>) -> Result<Self> {
        if !root.is_dir() {
            return Err(root_is_gone(root));
        }
        sys::create_folders_in(root, &work_folder(root))?;
        let file = wait_for(&lock_path(root), progress)?;
        for workspace in abandoned(root)? {
            workspace.settle(notes)?;
        }
        Ok(Self { _file: file })
    }
}

/// The file at `path`, locked.
pub(super) fn wait_for(path: &Path, progress: &Progress) -> Result<File> {
    let file = sys::open_lock(path)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).doing("lock", path),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
        progress.go_on()?;
    }
}

/// What a crashed process left behind.
pub enum Leftover {
    /// Staging files at most. No level was touched.
    Litter,
    /// A level may be halfway through this change.
    Interrupted(Box<Record>),
}

/// Only looks.
pub fn leftovers(root: &Path) -> std::result::Result<Vec<Leftover>, Error> {
    // A new workspace looks abandoned until its list is locked, which happens under the root's lock. And whoever
    // holds that settles what there is.
    let lock = File::open(lock_path(root));
    if lock.as_ref().is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))) {
        return Ok(Vec::new());
    }
    let describe = |workspace: &Workspace| {
        Ok(Record::read_intent(&workspace.folder())?
            .map_or(Leftover::Litter, |record| Leftover::Interrupted(Box::new(record))))
    };
    abandoned(root)?.iter().map(describe).collect()
}

impl Workspace {
    fn settle(self, notes: &mut Vec<String>) -> Result<()> {
        if let Some(record) = Record::read_intent(&self.folder())? {
            let how = match effect::settle(&record.effects, &self, notes)? {
                Settled::Finished => journal::commit(&record, &self).map(|()| "finished")?,
                Settled::RolledBack => self.withdraw().map(|()| "rolled back")?,
            };
            notes.push(format!("The {} of {} that a crash cut off was {how}.", record.verb, record.folder()));
        } else {
            sys::remove(&self.folder().join(own_files::RECORD))?;
        }
        // It is only litter by now, and must not keep every later change from being made.
        if let Err(error) = self.close() {
            let note = format!("What an earlier change left over is still there: {error}.");
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::files::Files;

    #[test]
    fn an_intent_that_a_power_cut_left_blank_is_cleared() {
        let files = Files::with_levels(&["a"]);
        files.write(".levelkeep/work/abc/record.json", [0; 300]);
        assert!(matches!(leftovers(&files.root).unwrap()[..], [Leftover::Litter]));
        Lock::take(&files.root, &Progress::default(), &mut Vec::new()).unwrap();
        assert!(files.names(".levelkeep/work").is_empty());
    }

    #[test]
    fn a_workspace_that_opens_or_closes_is_never_taken_for_a_crash() {
        let files = Files::with_levels(&["a"]);
        let open_and_close = || {
            for _ in 0..300 {
                let lock = Lock::take(&files.root, &Progress::default(), &mut Vec::new()).unwrap();
                let workspace = lock.open_workspace(&files.root, Vec::new()).unwrap();
                drop(lock);
                workspace.close().unwrap();
            }
        };
        open_and_close();
        std::thread::scope(|scope| {
            let worker = scope.spawn(open_and_close);
            while !worker.is_finished() {
                assert!(leftovers(&files.root).unwrap().is_empty());
                std::thread::yield_now();
            }
        });
    }
}
