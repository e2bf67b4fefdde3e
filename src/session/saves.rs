//! What has been saved between two scans, and what to warn of.

use std::path::{Path, PathBuf};

use crate::base::text;
use crate::kinds::Role;
use crate::library::{Level, Library};

#[derive(Default)]
pub struct Saves {
    /// The levels that an autosave would find changed.
    pub changed: Vec<PathBuf>,
    pub warnings: Vec<(PathBuf, String)>,
}

impl Saves {
    pub fn between(before: &Library, after: &Library) -> Self {
        let mut saves = Self::default();
        let metadata = |level: &Level| level.reading.file(Role::Metadata).map(|file| (file.path.clone(), file.stamp));
        for level in &after.levels {
            let old = before.level_at(&level.path);
            let is_saved = old.map(|old| old.reading.autosaved()).unwrap_or_default() != level.reading.autosaved();
            // Under another id, it has another ring.
            if is_saved || old.is_some_and(|old| old.id != level.id) {
                saves.changed.push(level.path.clone());
            }
            // A level that is still being copied in lacks a document for a moment.
            if old.is_some_and(|old| is_saved || metadata(old) != metadata(level))
                && let Some(text) = warning(after, &level.path)
            {
                saves.warnings.push((level.path.clone(), text));
            }
        }
        saves
    }
}

/// For a level with a document that is damaged or gone, the fault and the last good copy; or that it has shrunk.
pub fn warning(library: &Library, path: &Path) -> Option<String> {
    let level = library.open(path);
    if level.nested.is_some() || !path.exists() {
        return None;
    }
    let folder = level.folder();
    let Some(lost) = level.reading.documents.iter().find(|document| document.is_lost()) else {
        return library.finding_if_shrunk(&level).map(|finding| finding.message(&folder));
    };
    let (finding, key) = (lost.findings().into_iter().next()?, lost.key());
    let mut snapshots = library.history_of(&library.owner_of(&level)).unwrap_or_default();
    snapshots.retain(|snapshot| snapshot.doubt.is_none());
    let good = snapshots.iter().find(|snapshot| snapshot.read(&key, level.kind()).is_some_and(|copy| copy.is_sound()));
    let good = match good {
        Some(good) => format!("The last good copy is {} ({})", good.id(), library.clock.age(good.time)),
        None => "There is no good copy".into(),
    };
    let (place, word) = (finding.place(&folder), text::level_word(&folder));
    Some(format!("{place}: {}. {good}. Run: levelkeep repair {word}", finding.cause))
}
