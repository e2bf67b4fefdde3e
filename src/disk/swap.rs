//! Replacing or removing one file while another program may save it: take it away, then look at what was taken.
//!
//! Looking first leaves a moment in which a save lands and is overwritten. What has been taken can no longer be
//! saved over by its name, so comparing that is final.

use std::path::{Path, PathBuf};

use super::look::{self, Hash};
use super::{changed_meanwhile, sys};
use crate::base::clock::{self, Clock};
use crate::base::error::{IoContext, Result, if_found};
use crate::base::names;

pub struct Swap {
    pub path: PathBuf,
    /// Holds the new file, and after an exchange the one that was taken.
    pub staged: PathBuf,
    /// The journal's copy of the old file.
    pub kept: PathBuf,
    pub before: Option<Hash>,
    pub after: Option<Hash>,
}

fn hash_at(path: &Path) -> Result<Option<Hash>> {
    if_found(Hash::of_file(path)).doing("read", path)
}

fn is_taken(path: &Path) -> Result<bool> {
    look::is_taken(path).doing("read", path)
}

impl Swap {
    /// Holds what was taken, on a disk that cannot exchange two names.
    fn aside(&self) -> PathBuf {
        self.staged.with_added_extension("aside")
    }

    /// Holds the old file while it is copied out of the journal.
    fn returning(&self) -> PathBuf {
        self.staged.with_added_extension("back")
    }

    pub fn take(&self) -> Result<()> {
        let taken = match (self.before, self.after) {
            (None, _) => self.put(&self.staged),
            (Some(_), None) => sys::rename(&self.path, &self.staged),
            (Some(_), Some(_)) => self.exchange(&self.staged, &self.aside()),
        };
        match taken {
            Err(_) if self.before.is_some() && !is_taken(&self.path)? && !is_taken(&self.aside())? => {
                Err(changed_meanwhile(&self.path))
            }
            taken => taken,
        }
    }

    fn put(&self, from: &Path) -> Result<()> {
        if sys::rename_new(from, &self.path)? { Ok(()) } else { Err(changed_meanwhile(&self.path)) }
    }

    /// Puts `new` in place. What was there is then at `new`, or else at `spare`.
    fn exchange(&self, new: &Path, spare: &Path) -> Result<()> {
        if sys::exchange(new, &self.path)? {
            return Ok(());
        }
        sys::rename(&self.path, spare)?;
        self.put(new)
    }

    /// Fails unless what was taken is what the plan saw.
    pub fn look(&self) -> Result<()> {
        if self.before.is_none() {
            return Ok(());
        }
        let taken = if is_taken(&self.aside())? { self.aside() } else { self.staged.clone() };
        if hash_at(&taken)? != self.before {
            return Err(changed_meanwhile(&self.path));
        }
        sys::remove(&taken)
    }

    /// The name that holds what was taken, if one still does.
    fn holder(&self) -> Result<Option<PathBuf>> {
        for name in [self.aside(), self.staged.clone()] {
            if hash_at(&name)?.is_some_and(|hash| Some(hash) != self.after) {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// After an exchange in two steps was cut off between them, gives the name back to what was taken.
    pub fn fill_vacancy(&self) -> Result<()> {
        if self.before.is_some()
            && self.after.is_some()
            && !is_taken(&self.path)?
            && let Some(holder) = self.holder()?
        {
            sys::rename_new(&holder, &self.path)?;
        }
        Ok(())
    }

    /// Puts back what was taken, unless someone has saved there since.
    pub fn revert(&self) -> Result<()> {
        if hash_at(&self.path)? != self.after {
            return Ok(());
        }
        if self.before.is_none() {
            return sys::rename(&self.path, &self.staged);
        }
        let old = match self.holder()? {
            Some(holder) => holder,
            None => {
                sys::remove(&self.returning())?;
                sys::duplicate(&self.kept, &self.returning())?;
                sys::rename(&self.returning(), &self.staged)?;
                self.staged.clone()
            }
        };
        if self.after.is_none() {
            return sys::rename_new(&old, &self.path).map(drop);
        }
        let spare = if old == self.staged { self.aside() } else { self.staged.clone() };
        if sys::exchange(&old, &self.path)? {
            return Ok(());
        }
        sys::rename(&self.path, &spare)?;
        sys::rename_new(&old, &self.path).map(drop)
    }

    /// Leaves at most the new file under a staging name. A save that is found there is kept, and named in `notes`.
    pub fn clear(&self, notes: &mut Vec<String>) -> Result<()> {
        sys::remove(&self.returning())?;
        for name in [self.aside(), self.staged.clone()] {
            match hash_at(&name)? {
                None => {}
                hash if hash == self.after && name == self.staged => {}
                hash if hash == self.before || hash == self.after => sys::remove(&name)?,
                Some(_) => notes.push(keep_beside(&name, &self.path)?),
            }
        }
        Ok(())
    }
}

/// Moves a save that cannot be `path` any more to a conflict copy beside it, and says so.
pub fn keep_beside(save: &Path, path: &Path) -> Result<String> {
    let saved = save.metadata().and_then(|save| save.modified()).doing("read", save)?;
    let mut time = Clock::default().local(clock::from_system(saved)).naive_local();
    while !sys::rename_new(save, &names::conflict_copy(path, time))? {
        time += chrono::TimeDelta::seconds(1);
    }
    if let Some(folder) = path.parent() {
        sys::sync_folder(folder)?;
    }
    let copy = names::conflict_copy(path, time);
    Ok(format!("Another program saved during the change. That save is kept as {}", copy.display()))
}
