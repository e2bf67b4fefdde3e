//! Which copies a ring gives up for a new one.

use std::path::{Path, PathBuf};

use super::ring_folders::copies_in;
use super::shrink::{Extent, Shrinkage};
use super::{Snapshot, times};
use crate::base::clock::Clock;
use crate::base::error::Result;
use crate::base::text;
use crate::disk::Rotation;
use crate::disk::look::Hash;
use crate::level::{Kind, Role};

/// What is known of a level's snapshots when it gets another.
pub struct Past {
    /// Its ring, judged.
    pub copies: Vec<Snapshot>,
    /// What it is measured against, to tell whether it has shrunk.
    pub recent: Vec<Snapshot>,
    /// Another level has the same ring.
    pub is_shared: bool,
}

/// What a ring gives up for a new copy.
pub struct Rule {
    /// Copies under the id's other spelling are never touched.
    pub folder: PathBuf,
    pub size: usize,
    pub past: Past,
    pub kind: &'static Kind,
    pub extent: Option<Extent>,
    pub clock: Clock,
}

impl Rule {
    fn reads(&self, copy: &Snapshot) -> bool {
        copy.read(Role::Level, self.kind).is_some_and(|file| file.content.is_some())
    }

    /// `added` is sound and always stays, so the ring never loses its only sound copy.
    pub fn rotation(&self, added: &Path) -> Result<Rotation> {
        let all = copies_in(std::slice::from_ref(&self.folder), self.clock)?;
        if all.len() <= self.size {
            return Ok(Rotation::Remove(Vec::new()));
        }
        let held = |reason: &str| {
            Ok(Rotation::Held(format!(
                "It has {}, and none was removed: {reason}.",
                text::count(all.len(), "autosave")
            )))
        };
        if self.past.is_shared {
            return held("another level has the same id");
        }
        if let Some(copy) = all.iter().rfind(|copy| times::is_future(copy.time, self.clock)) {
            return held(&format!("{} is dated in the future. Check the clock", copy.id()));
        }
        let mut own: Vec<_> = self.past.copies.iter().filter(|copy| copy.may_be_removed()).collect();
        own.retain(|copy| copy.path != added && all.iter().any(|there| there.path == copy.path));
        let excess = (own.len() + 1).saturating_sub(self.size);
        if excess > 0
            && let Some(shrinkage) = self.extent.and_then(|now| Shrinkage::between(&self.past.recent, now))
        {
            own.retain(|copy| !shrinkage.spares(copy));
        }
        // While the level is beyond reading, its last copy that reads is the only sure way back.
        if self.extent.is_none()
            && let Some(readable) = own.iter().position(|copy| self.reads(copy))
        {
            own.remove(readable);
        }
        // Oldest first; but a state that the level has gone back to needs no second copy.
        own.reverse();
        let hash = Hash::of_file(added).ok();
        own.sort_by_cached_key(|copy| hash.is_none() || !has_same_bytes(&copy.path, added, hash));
        Ok(Rotation::Remove(own.into_iter().take(excess).map(|copy| copy.path.clone()).collect()))
    }
}

pub fn has_same_bytes(copy: &Path, file: &Path, hash: Option<Hash>) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|file| file.len());
    size(copy) == size(file)
        && Hash::of_file(copy).is_ok_and(|own| Some(own) == hash.or_else(|| Hash::of_file(file).ok()))
}
