//! Saves that arrive after a commit, from a program that had the old file open all along.
//!
//! Where it can, the journal keeps the very file that was replaced, so such a save lands there. It becomes a
//! conflict copy beside its document at the next change.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::journal::{self, JournalEntry, Record};
use super::look::{self, Hash};
use super::own_files::{self, RECORD};
use super::{Effect, swap};
use crate::base::error::Result;

/// Older entries are looked at once more before they expire.
pub(super) const RECENT_ENTRIES: usize = 32;

#[derive(Clone, Debug)]
pub struct LateSave {
    pub level: PathBuf,
    /// Where the program thought that it saved.
    pub document: PathBuf,
    pub kept: PathBuf,
}

/// Those in the journal's newest entries. Only looks.
pub fn late_saves(root: &Path) -> Vec<LateSave> {
    let entries = journal::entries(root).unwrap_or_default();
    entries.iter().rev().take(RECENT_ENTRIES).flat_map(|entry| in_entry(root, entry)).collect()
}

pub(super) fn in_entry(root: &Path, entry: &JournalEntry) -> Vec<LateSave> {
    match entry.record() {
        Ok(Some(record)) => in_folder(root, &record, &entry.folder),
        _ => Vec::new(),
    }
}

/// `folder` holds `record` and the files that it keeps.
pub(super) fn in_folder(root: &Path, record: &Record, folder: &Path) -> Vec<LateSave> {
    let modified = |path: &Path| -> Option<SystemTime> { path.metadata().ok()?.modified().ok() };
    let Some(declared) = modified(&folder.join(RECORD)) else { return Vec::new() };
    let mut saves = Vec::new();
    for effect in &record.effects {
        let Effect::File { path, slot, before: Some(before), .. } = effect else { continue };
        let kept = own_files::kept_in(folder, *slot);
        if modified(&kept) >= Some(declared) && Hash::of_file(&kept).is_ok_and(|now| now != *before) {
            saves.push(LateSave { level: record.level.under(root), document: path.under(root), kept });
        }
    }
    saves
}

/// Rescues those in the `newest` entries.
pub(super) fn rescue(root: &Path, newest: usize, notes: &mut Vec<String>) -> Result<()> {
    for entry in journal::entries(root)?.iter().rev().take(newest) {
        rescue_from(root, entry, notes)?;
    }
    Ok(())
}

/// Says whether the entry is now free of them. One whose level is gone has nowhere to go, and stays.
pub(super) fn rescue_from(root: &Path, entry: &JournalEntry, notes: &mut Vec<String>) -> Result<bool> {
    let mut is_free = true;
    for save in in_entry(root, entry) {
        let document = look::through_links(&save.document);
        if document.parent().is_some_and(Path::is_dir) {
            notes.push(swap::keep_beside(&save.kept, &document)?);
        } else {
            is_free = false;
        }
    }
    Ok(is_free)
}
