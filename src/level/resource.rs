//! The files that a level uses.

use std::path::{Component, Path, PathBuf};

use crate::base::text;

/// A file that a level uses. One of its sources is enough.
#[derive(Clone, Debug)]
pub struct Resource {
    /// Such as "the song".
    pub name: String,
    /// Its type and its id, in a game that numbers both.
    pub number: Option<(i64, i64)>,
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Relative to the level's folder, and never leading out of it.
    Inside(PathBuf),
    /// An absolute path, or a relative one that leaves the folder.
    Outside(String),
    Url(String),
    /// It comes with the game.
    Shipped,
    /// Of a sort that we do not know, so it may mean this file in the level's folder.
    Unclear(String),
}

impl Resource {
    pub fn new(name: impl Into<String>, sources: Vec<Source>) -> Self {
        Self { name: name.into(), number: None, sources }
    }
    /// The first of its sources that is a file on this computer.
    pub fn file_in(&self, folder: &Path) -> Option<PathBuf> {
        let path = |source: &Source| match source {
            Source::Inside(path) => Some(folder.join(path)),
            Source::Outside(path) => Some(folder.join(path)),
            _ => None,
        };
        self.sources.iter().filter_map(path).find(|path| path.is_file())
    }

    pub fn file_name(&self) -> Option<String> {
        self.sources.iter().find_map(Source::file_name)
    }

    /// Its file's name, if it has one.
    pub fn label(&self) -> String {
        self.file_name().unwrap_or_else(|| self.name.clone())
    }
}

impl Source {
    /// The last part of a path, whichever system it was written on.
    pub fn file_name(&self) -> Option<String> {
        match self {
            Self::Inside(path) => Some(text::file_name(path).into_owned()),
            Self::Outside(path) => path.rsplit(['/', '\\']).next().map(String::from),
            _ => None,
        }
    }
    /// A path from a document, with either kind of slash.
    pub fn relative(uri: &str) -> Self {
        let path: PathBuf = uri.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        if stays_inside && !uri.starts_with(['/', '\\']) && path != Path::new("") {
            Self::Inside(path)
        } else {
            Self::Outside(uri.to_owned())
        }
    }

    pub fn inside(&self) -> Option<&Path> {
        if let Self::Inside(path) = self { Some(path) } else { None }
    }
}

/// For each resource with no source to be had: its name, and the file that it wants in the folder.
pub fn missing_resources(folder: &Path, resources: &[Resource]) -> Vec<(String, PathBuf)> {
    let is_there = |source: &Source| match source {
        Source::Inside(path) => folder.join(path).exists(),
        Source::Outside(path) => folder.join(path).exists(),
        Source::Url(_) | Source::Shipped | Source::Unclear(_) => true,
    };
    let mut missing: Vec<(String, PathBuf)> = Vec::new();
    let mut known = std::collections::HashSet::new();
    for resource in resources.iter().filter(|resource| !resource.sources.iter().any(is_there)) {
        let wanted = resource.sources.iter().find_map(Source::inside).filter(|file| known.insert(*file));
        missing.extend(wanted.map(|file| (resource.name.clone(), file.to_owned())));
    }
    missing
}
