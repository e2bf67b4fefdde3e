//! What has been saved between two scans, and what to warn of.

use std::path::{Path, PathBuf};

use crate::level::{Called, Finding};
use crate::library::{Level, Library};

#[derive(Default)]
pub struct Saves {
    /// The levels that an autosave would find changed.
    pub changed: Vec<PathBuf>,
    /// Those, and the levels whose metadata was saved.
    pub edited: Vec<PathBuf>,
    pub warnings: Vec<(PathBuf, Warning)>,
}

pub enum Warning {
    /// The fault, the last good copy and the way out.
    Damaged(String),
    Shrank {
        called: Called,
        finding: Finding,
    },
}

impl Warning {
    /// With the commands that put it right.
    pub fn message(self) -> String {
        match self {
            Self::Damaged(message) => message,
            Self::Shrank { called, finding } => finding.message(&called),
        }
    }
}

impl Saves {
    pub fn between(before: &Library, after: &Library) -> Self {
        let mut saves = Self::default();
        // The documents that only a version holds.
        let metadata = |level: &Level| {
            let documents = level.reading.documents.iter().filter(|one| !level.kind().layout.autosaves(one.role));
            documents.filter_map(|one| one.file()).map(|file| (file.path.clone(), file.stamp)).collect::<Vec<_>>()
        };
        for level in &after.levels {
            let old = before.level_at(&level.path);
            let is_saved = old.map(|old| old.reading.autosaved()).unwrap_or_default() != level.reading.autosaved();
            // Under another id, it has another ring.
            if is_saved || old.is_some_and(|old| old.id != level.id) {
                saves.changed.push(level.path.clone());
            }
            if is_saved || old.is_some_and(|old| metadata(old) != metadata(level)) {
                saves.edited.push(level.path.clone());
            }
            // A level that is still being copied in lacks a document for a moment.
            if old.is_some_and(|old| is_saved || metadata(old) != metadata(level))
                && let Some(warning) = warning(after, &level.path)
            {
                saves.warnings.push((level.path.clone(), warning));
            }
        }
        saves
    }
}

/// For a level that has shrunk, or has a document that is damaged or gone.
pub fn warning(library: &Library, path: &Path) -> Option<Warning> {
    let level = library.open(path);
    if level.nested.is_some() || !path.exists() {
        return None;
    }
    let called = level.called();
    let Some(lost) = level.lost_documents().next() else {
        let finding = library.finding_if_shrunk(&level)?;
        return Some(Warning::Shrank { called, finding });
    };
    let finding = lost.findings().into_iter().next()?;
    let key = lost.key();
    let mut snapshots = library.all_history_of(&library.owner_of(&level)).unwrap_or_default();
    snapshots.extend(library.game_copies(&level));
    crate::history::newest_first(&mut snapshots);
    snapshots.retain(|snapshot| snapshot.doubt.is_none());
    let good = snapshots.iter().find(|snapshot| snapshot.read(&key, level.kind()).is_some_and(|copy| copy.is_sound()));
    let good = match good {
        Some(good) => format!("The last good copy is {} ({})", good.id(), library.clock.age(good.time)),
        None => "There is no good copy".into(),
    };
    let place = finding.place(&called);
    let word = called.word;
    Some(Warning::Damaged(format!("{place}: {}. {good}. Run: levelkeep repair {word}", finding.cause)))
}
