//! Which level a path lies in, however the path gets there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Level, Library};

/// A root's levels by where they really are.
pub struct RealPlaces<'a>(HashMap<PathBuf, &'a Level>);

impl Library {
    pub fn real_places(&self) -> RealPlaces<'_> {
        RealPlaces(self.levels.iter().filter_map(|level| Some((level.path.canonicalize().ok()?, level))).collect())
    }
}

impl<'a> RealPlaces<'a> {
    /// The level that `path` is, or would lie in.
    pub fn level_holding(&self, path: &Path) -> Option<&'a Level> {
        let real = path.ancestors().find_map(|there| there.canonicalize().ok())?;
        real.ancestors().find_map(|folder| self.0.get(folder).copied())
    }
}
