//! What a plan would do, or did.

use std::path::PathBuf;

use serde::Serialize;

use crate::disk::{Change, LeftOut};
use crate::library::{Level, Library};

/// Serialised as the `--json` output of every command that changes something.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub applied: bool,
    pub changes: Vec<ChangeReport>,
    pub root: String,
    /// What lies among the levels, and that backing up all of them passes over.
    pub skipped: Vec<LeftOut>,
    #[serde(flatten)]
    pub combination: super::Combination,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChangeReport {
    pub folder: String,
    pub name: String,
    #[serde(skip)]
    pub level: PathBuf,
    pub summary: String,
    pub steps: Vec<String>,
    pub notes: Vec<String>,
    pub applied: bool,
    /// The ids of the autosaves and backups that it added.
    pub snapshots: Vec<String>,
    /// The ids of the versions that it added.
    pub versions: Vec<String>,
    pub error: Option<String>,
    /// What a backup or a restore could not take.
    pub left_out: Vec<LeftOut>,
    /// Why a level that was backed up does not load.
    pub damaged: Option<String>,
    /// What `service install` writes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<TextFile>,
    #[serde(skip)]
    pub entry: Option<String>,
    /// It failed because another program saved.
    #[serde(skip)]
    pub was_overtaken: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct TextFile {
    pub path: String,
    pub text: String,
}

impl ChangeReport {
    pub fn of(change: &Change, library: &Library) -> Self {
        let root = &library.root;
        let name = change.name.clone().or_else(|| library.level_at(&change.level).map(Level::title));
        Self {
            folder: root.shown(&change.level),
            name: name.unwrap_or_else(|| root.shown(&change.level)),
            level: change.level.clone(),
            summary: change.summary.clone(),
            steps: change.steps.iter().map(|step| step.says.clone()).collect(),
            notes: change.notes.clone(),
            applied: false,
            snapshots: Vec::new(),
            versions: Vec::new(),
            error: change.refusal.clone(),
            left_out: change.left_out.clone(),
            damaged: change.damage.clone(),
            files: change
                .texts
                .iter()
                .map(|(path, text)| TextFile { path: path.display().to_string(), text: text.clone() })
                .collect(),
            entry: None,
            was_overtaken: false,
        }
    }
}

impl Report {
    pub fn has_failures(&self) -> bool {
        self.changes.iter().any(|change| change.error.is_some())
    }
}
