//! Keeping the journal small: a sitting's saves become one entry, and the oldest entries expire.

use std::path::Path;

use super::journal::entries;
use super::{Effect, late, sys};
use crate::base::error::Result;

const MOST_BATCHES: usize = 200;
const MOST_BYTES: u64 = 1 << 30;

/// Makes one entry of the entry `name` and the one that it continues, so that a sitting never outgrows the journal.
/// Until the earlier one is removed, undo reads the two as one anyway.
pub(super) fn fold(root: &Path, name: &str) -> Result<()> {
    let entries = entries(root)?;
    let named = |name: &str| entries.iter().find(|entry| entry.name == name);
    let Some(entry) = named(name) else { return Ok(()) };
    let Some(mut record) = entry.record()? else { return Ok(()) };
    let Some(earlier) = record.continues.as_deref().and_then(named) else { return Ok(()) };
    let Some(first) = earlier.record()? else { return Ok(()) };
    // A chain of several, or one that holds a save, is left as it is.
    if first.continues.as_deref().and_then(named).is_some() || !late::in_entry(root, earlier).is_empty() {
        return Ok(());
    }
    let own_slots = record.effects.iter().filter_map(|effect| match effect {
        Effect::File { slot, .. } => Some(*slot),
        _ => None,
    });
    let mut free_slot = own_slots.max().map_or(0, |last| last + 1);
    let mut superseded = Vec::new();
    for effect in first.effects {
        let Effect::File { path, slot, before, mut after } = effect else { continue };
        let is_same_file = |later: &mut Effect| matches!(later, Effect::File { path: own, .. } if *own == path);
        if let Some(Effect::File { slot, after: last, .. }) = record.effects.extract_if(.., is_same_file).next() {
            after = last;
            superseded.push(entry.kept(slot));
        }
        if before.is_some() {
            sys::duplicate(&earlier.kept(slot), &entry.kept(free_slot))?;
        }
        record.effects.insert(0, Effect::File { path, slot: free_slot, before, after });
        free_slot += 1;
    }
    record.write_into(&entry.folder)?;
    sys::sync_folder(&entry.folder)?;
    for kept in superseded.iter() {
        sys::remove(kept)?;
    }
    earlier.remove()
}

/// Drops the oldest batches past either bound. The newest always stays.
pub(super) fn expire(root: &Path, notes: &mut Vec<String>) -> Result<()> {
    let entries = entries(root)?;
    let mut bytes = 0;
    let mut expired = Vec::new();
    for (age, batch) in entries.chunk_by(|a, b| a.batch == b.batch).rev().enumerate() {
        // An entry that cannot be measured counts as nothing, which only keeps more.
        bytes += batch.iter().filter_map(|entry| fs_extra::dir::get_size(&entry.folder).ok()).sum::<u64>();
        if age >= MOST_BATCHES || (age > 0 && bytes > MOST_BYTES) {
            expired.extend(batch);
        }
    }
    // Oldest first, so that an undo never leaves the journal before the change that it took back.
    for entry in expired.into_iter().rev() {
        if late::rescue_from(root, entry, notes)? {
            entry.remove()?;
        }
    }
    Ok(())
}
