//! Which files make a level, and what follows from that. Callers ask for the consequence, never for the shape.

use std::path::{Path, PathBuf};

use super::described::Described;
use super::project::Project;
use super::{Document, Role, Site, pair, single};
use crate::base::error::Result;
use crate::codec::archive::Form;
use crate::disk::tree::Tree;

#[derive(Debug)]
pub enum Layout {
    /// A folder with a level file and a metadata file. Only their bytes tell which kind it is.
    Pair,
    /// One JSON file with one of these endings, the usual one first. A described one may have companions beside it.
    File { endings: &'static [&'static str], described: Option<&'static Described> },
    /// A folder of many documents.
    Project(Project),
}

/// How much of a level a snapshot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    LevelFile,
    /// Every document, with the code and the other text.
    TextFiles,
    Folder,
}

/// Its files.
impl Layout {
    /// The documents that a level has at `site`, present or missing. A folder inside it that holds one of the
    /// `markers` is a project of its own.
    pub fn documents(&self, site: &Site, markers: &[&str]) -> Vec<Document> {
        match self {
            Self::Pair => pair::documents(site),
            Self::File { .. } => single::documents(site),
            Self::Project(project) => project.list(site, markers).0,
        }
    }

    pub fn has(&self, role: Role) -> bool {
        match self {
            Self::Pair => role != Role::Data,
            Self::File { .. } => role == Role::Level,
            Self::Project(_) => role != Role::Level,
        }
    }

    /// Whether a level can hold files beside its documents.
    pub fn has_media(&self) -> bool {
        !matches!(self, Self::File { .. })
    }

    /// Whether the level's name on disk ends in one of [`Layout::endings`].
    pub fn has_ending(&self) -> bool {
        !self.endings().is_empty()
    }

    pub fn endings(&self) -> &'static [&'static str] {
        match self {
            Self::File { endings, .. } => endings,
            Self::Pair | Self::Project(_) => &[],
        }
    }

    /// Whether a document may be JSON or a blob, and its bytes tell which.
    pub fn has_two_formats(&self) -> bool {
        matches!(self, Self::Pair)
    }

    /// Whether the level file may be an encrypted one.
    pub fn can_be_encrypted(&self) -> bool {
        matches!(self, Self::Pair)
    }

    /// Whether code may use a file that no document names.
    pub fn may_use_any_file(&self) -> bool {
        matches!(self, Self::Project(_))
    }

    pub fn described(&self) -> Option<&'static Described> {
        match self {
            Self::File { described, .. } => *described,
            Self::Project(Project::Described(described)) => Some(described),
            Self::Pair | Self::Project(Project::Coded(_)) => None,
        }
    }

    /// Whether a level that is one file may have more documents beside it.
    pub fn has_companions(&self) -> bool {
        self.has_ending() && self.described().is_some_and(|described| !described.documents.is_empty())
    }

    /// The folder that paths in the level at `path` start from.
    pub fn top<'a>(&self, path: &'a Path) -> &'a Path {
        if self.has_ending() { path.parent().unwrap_or(path) } else { path }
    }

    /// The document that gives a level its name and its id.
    pub fn card_role(&self) -> Role {
        if self.has_ending() { Role::Level } else { Role::Metadata }
    }

    pub fn size_limit(&self, role: Role) -> u64 {
        // A described level's card may lie in the file that holds all of it.
        if self.described().is_some() { Role::Level.size_limit() } else { role.size_limit() }
    }

    /// Whether the text file at this path in a level is one that comes apart as JSON.
    pub fn is_document(&self, file: &Path) -> bool {
        match (self.described(), self.project()) {
            (Some(described), _) => described.is_document(file),
            (None, Some(project)) => {
                let is_json = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
                is_json || project.metadata_among(std::iter::once(file)).is_some()
            }
            (None, None) => false,
        }
    }

    /// Whether the file at this path in a level is among the game's own copies of it.
    pub fn is_own_copy(&self, file: &Path) -> bool {
        self.described().is_some_and(|described| described.is_own_copy(file))
    }

    /// Why no file in it is ever known to be unused.
    pub fn why_nothing_is_unused(&self) -> Option<&'static str> {
        match self {
            Self::Pair => None,
            Self::File { .. } => Some("it is one file"),
            Self::Project(Project::Coded(_)) => Some("code or the game may use any file of a project"),
            Self::Project(Project::Described(_)) => Some("its game may use any file in it"),
        }
    }

    /// As a message calls the program that saves it.
    pub fn saved_by(&self) -> &'static str {
        match self {
            Self::Pair => "the game",
            Self::File { .. } | Self::Project(_) => "an editor",
        }
    }

    pub fn project(&self) -> Option<&Project> {
        match self {
            Self::Project(project) => Some(project),
            Self::Pair | Self::File { .. } => None,
        }
    }

    /// The data files that a new level cannot do without.
    pub fn first_files(&self) -> &'static [&'static str] {
        self.project().and_then(Project::coded).map_or(&[], |project| project.first_files)
    }
}

/// Its copies.
impl Layout {
    pub fn autosave_holds(&self) -> Holds {
        match self {
            Self::Pair | Self::File { .. } => Holds::LevelFile,
            Self::Project(_) => Holds::TextFiles,
        }
    }

    /// Whether an autosave holds the documents with this role.
    pub fn autosaves(&self, role: Role) -> bool {
        role == Role::Level || self.autosave_holds() == Holds::TextFiles
    }

    pub fn backup_holds(&self) -> Holds {
        match self {
            Self::File { .. } => Holds::LevelFile,
            Self::Pair | Self::Project(_) => Holds::Folder,
        }
    }

    /// What a backup holds of the level at `path`. One of its `documents` that is a link counts as the file behind it,
    /// since that is the work.
    pub fn files_to_back_up(&self, path: &Path, documents: &[PathBuf]) -> Result<Tree> {
        match self {
            Self::File { .. } => Tree::around(path, documents),
            Self::Pair | Self::Project(_) => Tree::without(self.generated(), path, documents),
        }
    }

    /// Folders of build output, which no backup holds.
    fn generated(&self) -> &'static [&'static str] {
        self.project().and_then(Project::coded).map_or(&[], |project| project.generated)
    }

    /// What is no part of the work itself: it stays out of exports, and a restore leaves it in place.
    pub fn staying(&self) -> Vec<&'static str> {
        let own_copies = self.described().into_iter().flat_map(|described| &described.own_copies);
        let at_top = own_copies.filter_map(|copies| copies.pattern.literal()).filter(|name| !name.contains('/'));
        [".git"].iter().chain(self.generated()).copied().chain(at_top).collect()
    }

    /// What an export is, unless the user says otherwise.
    pub fn usual_form(&self) -> Form {
        match self {
            Self::File { .. } => Form::File,
            Self::Pair | Self::Project(_) => Form::Zip,
        }
    }
}
