//! Proving that a level is as its backup has it, mostly without reading either.
//!
//! A file's size and modification time prove nothing: programs set them. Its identity and its change time do.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::manifest::{self, EntryType, Manifest, ManifestEntry};
use crate::base::platform;
use crate::disk::look::Hash;
use crate::disk::tree::{Shape, Tree};

/// `None` on a disk whose times are too coarse to trust, such as FAT, where this one is also the modification time.
fn identity_and_change_time(path: &Path, file: &Metadata) -> Option<(u64, SystemTime)> {
    let (identity, changed) = platform::identity_and_change_time(path, file)?;
    let nanoseconds = changed.duration_since(SystemTime::UNIX_EPOCH).ok()?.subsec_nanos();
    if nanoseconds.is_multiple_of(10_000_000) { None } else { Some((identity, changed)) }
}

/// Text that any later change of the file changes.
pub fn mark_of(path: &Path) -> Option<String> {
    /// A file that has just changed may change again within one tick of the system's clock.
    const A_TICK: Duration = Duration::from_millis(20);
    let now = SystemTime::now();
    let (identity, changed) = identity_and_change_time(path, &path.metadata().ok()?)?;
    let since_epoch = changed.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    (changed + A_TICK < now).then(|| format!("{identity}:{}", since_epoch.as_nanos()))
}

/// Whether the level with this `tree` and the `backup` both hold just what its `manifest` says.
pub fn is_as_backed_up(tree: &Tree, backup: &Path, manifest: &Manifest) -> bool {
    let Ok(finished) = manifest::path_for(backup).metadata().and_then(|file| file.modified()) else { return false };
    let has_its_hash = |path: &Path, then: &ManifestEntry| then.hash.is_some() && Hash::of_file(path).ok() == then.hash;
    let original_is_unchanged = |path: &Path, then: &ManifestEntry| {
        (then.mark.is_some() && mark_of(path) == then.mark) || has_its_hash(path, then)
    };
    let copy_is_unchanged = |path: &Path, then: &ManifestEntry| {
        let Some(file) = path.symlink_metadata().ok().filter(|file| file.len() == then.size) else { return false };
        // Where it merely follows the modification time, it says nothing of a copy that was given an old one.
        let is_untouched = |(_, changed)| changed <= finished && file.modified().ok() != Some(changed);
        identity_and_change_time(path, &file).is_some_and(is_untouched) || has_its_hash(path, then)
    };
    let known = manifest.by_path();
    known.len() == tree.entries.len()
        && tree.entries.iter().all(|entry| match (&entry.shape, known.get(&entry.path)) {
            (Shape::Folder, Some(then)) => then.entry_type == EntryType::Folder,
            (Shape::File, Some(then)) => {
                then.entry_type == EntryType::File
                    && then.size == entry.stamp.size
                    && then.time == crate::base::clock::from_system(entry.stamp.modified)
                    && original_is_unchanged(&entry.path.under(&tree.top), then)
                    && copy_is_unchanged(&entry.path.under(backup), then)
            }
            _ => false,
        })
}
