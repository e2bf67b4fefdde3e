//! The layout of a level that is a folder of many documents, and listing its files.

mod walk;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::conflict::{self, Mark};
use super::described::Described;
use super::{Document, DocumentFile, Role, Site, State, single};
use crate::base::position::Position;
use crate::base::{names, text};
use crate::codec::json::{self, Index};
use crate::codec::{Cause, Content, Fault, Format};
use crate::disk::look::{self, Stamp};

pub use walk::{Found, walk};

#[derive(Debug)]
pub enum Project {
    Coded(Coded),
    Described(&'static Described),
}

/// The project of a kind that is built in.
#[derive(Debug)]
pub struct Coded {
    /// The file that makes a folder a project.
    pub metadata: &'static str,
    /// By its path in the project, in lower case and with `/`.
    pub is_data: fn(&str) -> bool,
    /// Whether a folder with such a file is one of these, and not another program's that uses the name.
    pub is_own: fn(&Site) -> bool,
    /// Whether a folder is a project that has lost its metadata.
    pub is_orphan: fn(&Site, Evidence) -> bool,
    /// The data files that a new project cannot do without.
    pub first_files: &'static [&'static str],
    /// Folders of build output.
    pub generated: &'static [&'static str],
    /// The name of the folder in which its game keeps them, if it has one.
    pub home: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Enough to tell a project from a folder of projects.
    Strong,
    /// Enough for a folder among the levels.
    Any,
}

/// A file that is no document.
#[derive(Clone, Debug)]
pub struct Other {
    /// In the project.
    pub path: PathBuf,
    /// Only a text file has one.
    pub text: Option<Stamp>,
}

pub fn document(role: Role, within: Option<PathBuf>, file: DocumentFile) -> Document {
    Document { role, within, homes: vec![(Format::Json, file.path.clone())], files: vec![file], conflicts: Vec::new() }
}

/// One that should be at this path in the level, and is not.
pub fn missing(role: Role, top: &Path, within: PathBuf) -> Document {
    let file = DocumentFile::new(top.join(&within), Format::Json, false);
    Document { files: Vec::new(), ..document(role, Some(within), file) }
}

impl Coded {
    fn metadata_at(&self, site: &Site) -> Document {
        let spelled = site
            .names
            .iter()
            .filter(|name| name.eq_ignore_ascii_case(self.metadata))
            .max_by_key(|name| *name == self.metadata);
        let path = site.path.join(spelled.map_or(self.metadata.as_ref(), |name| name.as_os_str()));
        let mut metadata = document(Role::Metadata, None, DocumentFile::new(path, Format::Json, false));
        if spelled.is_none() {
            metadata.files.clear();
        }
        metadata
    }
}

impl Project {
    pub fn coded(&self) -> Option<&Coded> {
        if let Self::Coded(coded) = self { Some(coded) } else { None }
    }

    /// Whether the ring takes the file at this path in a project.
    pub fn is_text(&self, file: &Path) -> bool {
        const ENDINGS: [&str; 15] =
            ["json", "hpp", "cpp", "h", "c", "inl", "txt", "md", "csv", "glsl", "vert", "frag", "cmake", "toml", "ini"];
        let is_text = match (self, file.extension()) {
            (Self::Described(described), _) => described.is_document(file),
            (Self::Coded(coded), Some(own)) => {
                let mut endings = ENDINGS.into_iter().map(OsStr::new).chain(Path::new(coded.metadata).extension());
                endings.any(|ending| own.eq_ignore_ascii_case(ending))
            }
            (Self::Coded(_), None) => false,
        };
        is_text && !file.iter().any(names::is_hidden)
    }

    pub fn is_data(&self, file: &Path) -> bool {
        match self {
            Self::Coded(coded) => (coded.is_data)(&text::slashed(file).to_ascii_lowercase()),
            Self::Described(described) => described.is_document(file),
        }
    }

    /// The one of these files that is the metadata.
    pub fn metadata_among<'a>(&self, mut files: impl Iterator<Item = &'a Path> + Clone) -> Option<&'a Path> {
        match self {
            Self::Coded(coded) => files.find(|file| file.as_os_str().eq_ignore_ascii_case(coded.metadata)),
            Self::Described(described) => described.metadata_among(files),
        }
    }

    /// The metadata alone, where it is found without listing the project.
    pub fn metadata_at(&self, site: &Site) -> Option<Document> {
        self.coded().filter(|coded| site.has(coded.metadata)).map(|coded| coded.metadata_at(site))
    }

    /// The metadata and then the data files; and all the others.
    pub fn list(&self, site: &Site, markers: &[&str]) -> (Vec<Document>, Vec<Other>) {
        let file = |path: &Path| DocumentFile::new(look::inside(&site.path, path), Format::Json, false);
        let mut documents = Vec::from_iter(self.coded().map(|coded| coded.metadata_at(site)));
        let mut others = Vec::new();
        let mut conflicts = Vec::new();
        let metadata = documents.first().and_then(|own| own.homes[0].1.file_name()).unwrap_or_default().to_owned();
        let is_left_out = |path: &Path| matches!(self, Self::Described(described) if described.is_own_copy(path));
        walk::walk_without(&is_left_out, &site.path, markers, &mut |path, found| {
            match found {
                Found::Closed(error) => {
                    let state = State::Faulty(Fault::Unavailable(format!("the folder cannot be read: {error}").into()));
                    documents.push(document(Role::Data, Some(path.to_owned()), DocumentFile { state, ..file(path) }));
                }
                Found::File if path.as_os_str() != metadata => {
                    let counts = |(original, mark): &(PathBuf, Mark)| match mark {
                        Mark::Certain => true,
                        Mark::Numbered => self.is_data(original) || original.as_os_str() == metadata,
                        Mark::Possible => original.as_os_str() == metadata,
                    };
                    match conflict::original_of(&site.path, path).filter(counts) {
                        Some((original, _)) => conflicts.push((site.path.join(original), file(path))),
                        None if self.is_data(path) => {
                            documents.push(document(Role::Data, Some(path.to_owned()), file(path)))
                        }
                        None => {
                            let text =
                                if self.is_text(path) { look::regular_file(&site.path.join(path)).ok() } else { None };
                            others.push(Other { path: path.to_owned(), text: text.as_ref().map(Stamp::of) });
                        }
                    }
                }
                Found::File | Found::Folder => {}
            }
            true
        });
        for (original, copy) in conflicts {
            if let Some(document) = documents.iter_mut().find(|document| document.homes[0].1 == original) {
                document.conflicts.push(copy);
            }
        }
        if let Self::Described(described) = self {
            put_metadata_first(described, &site.path, &mut documents);
        }
        (documents, others)
    }
}

/// Which file that is can differ between two copies of a level, so it goes by its path like the others.
fn put_metadata_first(described: &Described, top: &Path, documents: &mut Vec<Document>) {
    if !documents.iter().filter_map(|document| document.within.as_deref()).any(|path| described.is_marker(path)) {
        documents.push(missing(Role::Data, top, described.usual_marker()));
    }
    let metadata = described.metadata_among(documents.iter().filter_map(|document| document.within.as_deref()));
    let at =
        documents.iter().position(|document| document.within.as_deref() == metadata).unwrap_or(documents.len() - 1);
    documents[..=at].rotate_right(1);
    documents[0].role = Role::Metadata;
}

/// Leaves as data files only those that are `named`, and adds the named ones that are missing.
pub fn keep_named(named: Vec<PathBuf>, top: &Path, documents: &mut Vec<Document>, others: &mut Vec<Other>) {
    let spelling = |path: &Path| names::canonical(path.as_os_str());
    let mut named: Vec<_> = named.into_iter().map(|path| (spelling(&path), path, false)).collect();
    for document in documents.split_off(1) {
        let path = document.within.clone().unwrap_or_default();
        let own = spelling(&path);
        let mut is_named = false;
        for (_, _, is_there) in named.iter_mut().filter(|(wanted, ..)| *wanted == own) {
            *is_there = true;
            is_named = true;
        }
        if is_named || document.file().is_some_and(DocumentFile::is_unavailable) {
            documents.push(document);
        } else {
            let text = look::regular_file(&top.join(&path)).ok();
            others.push(Other { path, text: text.as_ref().map(Stamp::of) });
        }
    }
    for (_, path, is_there) in named {
        if !is_there && top.join(&path).symlink_metadata().is_err() {
            documents.push(missing(Role::Data, top, path));
        }
    }
}

pub fn read(role: Role, bytes: Cow<[u8]>) -> Result<Content, Fault> {
    match single::index(bytes)? {
        index if role == Role::Metadata && !index.is_object(Index::TOP) => {
            Err(Fault::Damaged(Cause::at("it should be an object,", Position::START)))
        }
        index => Ok(Content::Indexed(index, Box::new(()))),
    }
}

/// The metadata with a top-level member set to this text.
pub fn with_text(json: &[u8], key: &str, text: &str) -> Option<Vec<u8>> {
    json::splice(json, &[key], &json::quoted(text))
}
