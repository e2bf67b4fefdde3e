//! Which files make a level.

use super::project::Project;
use super::{Document, Site, pair, single};

#[derive(Debug)]
pub enum Layout {
    /// A folder with a level file and a metadata file. Only their bytes tell which kind it is.
    Pair,
    /// One JSON file with one of these endings, the usual one first.
    File { endings: &'static [&'static str] },
    /// A folder of many documents.
    Project(Project),
}

impl Layout {
    pub fn is_pair(&self) -> bool {
        matches!(self, Self::Pair)
    }

    pub fn is_one_file(&self) -> bool {
        matches!(self, Self::File { .. })
    }

    pub fn is_project(&self) -> bool {
        matches!(self, Self::Project(_))
    }

    pub fn project(&self) -> Option<&Project> {
        if let Self::Project(project) = self { Some(project) } else { None }
    }

    /// None, for a level that is a folder.
    pub fn endings(&self) -> &'static [&'static str] {
        if let Self::File { endings } = self { endings } else { &[] }
    }

    /// The documents that a level has at `site`, present or missing. A folder inside it that holds one of the
    /// `markers` is a project of its own.
    pub fn documents(&self, site: &Site, markers: &[&str]) -> Vec<Document> {
        match self {
            Self::Pair => pair::documents(site),
            Self::File { .. } => single::documents(site),
            Self::Project(project) => project.list(site, markers).0,
        }
    }

    /// The data files that a new level cannot do without.
    pub fn first_files(&self) -> &'static [&'static str] {
        self.project().map_or(&[], |project| project.first_files)
    }

    /// Folders of build output, which no backup holds.
    pub fn generated(&self) -> &'static [&'static str] {
        self.project().map_or(&[], |project| project.generated)
    }

    /// What is no part of the work itself: it stays out of exports, and a restore leaves it in place.
    pub fn staying(&self) -> Vec<&'static str> {
        [&[".git"], self.generated()].concat()
    }
}
