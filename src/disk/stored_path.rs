//! A path in one of our records. It is relative, so a root can be moved, and never leads out.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::names;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct StoredPath(PathBuf);

impl StoredPath {
    pub fn within(root: &Path, path: &Path) -> Result<Self> {
        let inside = path.strip_prefix(root).ok().and_then(|relative| Self::new(relative.to_owned()));
        inside.ok_or_else(|| Error::refused(format!("{} lies outside {}", path.display(), root.display())))
    }

    pub fn top() -> Self {
        Self(PathBuf::new())
    }

    pub fn new(relative: PathBuf) -> Option<Self> {
        relative.components().all(|part| matches!(part, Component::Normal(_))).then_some(Self(relative))
    }

    pub fn under(&self, root: &Path) -> PathBuf {
        if self.is_top() { root.to_owned() } else { root.join(&self.0) }
    }

    /// Whether this is the root itself.
    pub fn is_top(&self) -> bool {
        self.0.as_os_str().is_empty()
    }

    pub fn as_path(&self) -> &Path {
        &self.0
    }
}

impl std::fmt::Display for StoredPath {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.display().fmt(f)
    }
}

impl From<StoredPath> for String {
    fn from(path: StoredPath) -> Self {
        path.0.iter().map(names::to_text).collect::<Vec<_>>().join("/")
    }
}

impl TryFrom<String> for StoredPath {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        Self::new(text.split('/').map(names::unescape).collect())
            .ok_or_else(|| format!("the path {text} leads outside its folder"))
    }
}
