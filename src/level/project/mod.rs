//! The layout of a level that is a folder of many documents, and listing its files.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::conflict::{self, Mark};
use super::spare::CLUTTER;
use super::{Document, DocumentFile, Role, Site, State, single};
use crate::base::position::Position;
use crate::base::text;
use crate::codec::json::{self, Index};
use crate::codec::{Cause, Content, Fault, Format};
use crate::disk::look::{self, Stamp};

#[derive(Debug)]
pub struct Project {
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

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub enum Found {
    File,
    Folder,
    Closed(std::io::Error),
}

/// Tells `visit` of what is visible under `top`, in order, until it says to stop. No link to a
/// folder is followed, and a folder that holds one of the `markers` is not entered: it is a project of its own.
pub fn walk(top: &Path, markers: &[&str], visit: &mut dyn FnMut(&Path, Found) -> bool) {
    let mut pending = vec![PathBuf::new()];
    while let Some(folder) = pending.pop() {
        let entry = |entry: std::io::Result<std::fs::DirEntry>| {
            entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?.is_dir())))
        };
        let listed = std::fs::read_dir(top.join(&folder))
            .and_then(|entries| entries.map(entry).collect::<std::io::Result<Vec<_>>>());
        let mut entries = match listed {
            Ok(entries) => entries,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
            Err(error) => {
                visit(&folder, Found::Closed(error));
                continue;
            }
        };
        let is_top = folder.as_os_str().is_empty();
        if !is_top && entries.iter().any(|(name, _)| markers.iter().any(|marker| name.eq_ignore_ascii_case(marker))) {
            continue;
        }
        entries.retain(|(name, _)| !is_hidden(name) && !CLUTTER.iter().any(|clutter| name == clutter));
        entries.sort_unstable();
        for (name, is_folder) in &entries {
            if !visit(&folder.join(name), if *is_folder { Found::Folder } else { Found::File }) {
                return;
            }
        }
        pending.extend(entries.iter().rev().filter(|(_, is_folder)| *is_folder).map(|(name, _)| folder.join(name)));
    }
}

pub fn document(role: Role, within: Option<PathBuf>, file: DocumentFile) -> Document {
    Document { role, within, homes: vec![(Format::Json, file.path.clone())], files: vec![file], conflicts: Vec::new() }
}

impl Project {
    /// Whether the ring takes the file at this path in a project.
    pub fn is_text(&self, file: &Path) -> bool {
        const ENDINGS: [&str; 15] =
            ["json", "hpp", "cpp", "h", "c", "inl", "txt", "md", "csv", "glsl", "vert", "frag", "cmake", "toml", "ini"];
        let Some(own) = file.extension() else { return false };
        let mut endings = ENDINGS.into_iter().map(OsStr::new).chain(Path::new(self.metadata).extension());
        endings.any(|ending| own.eq_ignore_ascii_case(ending)) && !file.iter().any(is_hidden)
    }

    pub fn metadata_at(&self, site: &Site) -> Document {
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

    /// The metadata and then the data files; and all the others.
    pub fn list(&self, site: &Site, markers: &[&str]) -> (Vec<Document>, Vec<Other>) {
        let file = |path: &Path| DocumentFile::new(look::inside(&site.path, path), Format::Json, false);
        let mut documents = vec![self.metadata_at(site)];
        let mut others = Vec::new();
        let mut conflicts = Vec::new();
        let metadata = documents[0].homes[0].1.file_name().unwrap_or_default().to_owned();
        walk(&site.path, markers, &mut |path, found| {
            match found {
                Found::Closed(error) => {
                    let state = State::Faulty(Fault::Unavailable(format!("the folder cannot be read: {error}").into()));
                    documents.push(document(Role::Data, Some(path.to_owned()), DocumentFile { state, ..file(path) }));
                }
                Found::File if path.as_os_str() != metadata => {
                    let is_data = |path: &Path| (self.is_data)(&text::slashed(path).to_ascii_lowercase());
                    let counts = |(original, mark): &(PathBuf, Mark)| match mark {
                        Mark::Certain => true,
                        Mark::Numbered => is_data(original) || original.as_os_str() == metadata,
                        Mark::Possible => original.as_os_str() == metadata,
                    };
                    match conflict::original_of(&site.path, path).filter(counts) {
                        Some((original, _)) => conflicts.push((site.path.join(original), file(path))),
                        None if is_data(path) => {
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
        (documents, others)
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
