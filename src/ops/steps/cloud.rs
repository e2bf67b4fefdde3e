//! Living with a game's cloud, which matches levels by id and keeps the copy whose level file was written last.

use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::disk::{self, Outcome};
use crate::kinds;
use crate::level::{Depth, Kind, Role, pair};
use crate::library::Level;

pub fn note_on_deleting(kind: &Kind) -> Option<String> {
    Some(kind.cloud.as_ref()?.note_on_deleting.to_owned())
}

pub fn note_on_new_id(kind: &Kind) -> Option<String> {
    Some(kind.cloud.as_ref()?.note_on_new_id.to_owned())
}

/// With an old time, the level would lose to the very state that a change of its documents has replaced.
pub fn make_level_file_newest(level: &Path, outcome: &Outcome) -> Result<()> {
    let Some(time) = outcome.time else { return Ok(()) };
    let is_a_document = |path: &PathBuf| path.parent() == Some(level) && pair::role_of(path).is_some();
    if !outcome.written.iter().any(|path| path == level || is_a_document(path)) {
        return Ok(());
    }
    let level = Level::examine(level, Depth::Card, &[], kinds::fallback);
    match level.reading.file(Role::Level) {
        Some(file) if level.kind().cloud.is_some() => disk::touch(&file.path, time),
        _ => Ok(()),
    }
}
