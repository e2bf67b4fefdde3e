//! Living with Bullet Hero's cloud, which matches levels by id and keeps the copy whose level file was written last.

use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::disk::{self, Outcome};
use crate::kinds::{self, Depth, Kind, Role};
use crate::library::Level;

pub fn note_on_deleting(kind: &dyn Kind) -> Option<String> {
    kinds::is_bullet_hero(kind).then(|| "With Steam Cloud on, the deletion spreads to every device.".to_owned())
}

pub fn note_on_new_id(kind: &dyn Kind) -> Option<String> {
    kinds::is_bullet_hero(kind).then(|| "Published with a new id, it is a second Workshop item.".to_owned())
}

/// With an old time, the level would lose to the very state that a change of its documents has replaced.
pub fn make_level_file_newest(level: &Path, outcome: &Outcome) -> Result<()> {
    let Some(time) = outcome.time else { return Ok(()) };
    let is_a_document = |path: &PathBuf| path.parent() == Some(level) && kinds::pair::role_of(path).is_some();
    if !outcome.written.iter().any(|path| path == level || is_a_document(path)) {
        return Ok(());
    }
    let level = Level::examine(level, Depth::Card, &[], || kinds::KINDS[0]);
    match level.reading.file(Role::Level) {
        Some(file) if kinds::is_bullet_hero(level.kind()) => disk::touch(&file.path, time),
        _ => Ok(()),
    }
}
