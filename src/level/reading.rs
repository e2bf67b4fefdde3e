//! A level's or a backup's own files, as they were read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::Key;
use super::{Card, Document, DocumentFile, Facts, Finding, Layout, Resource, Role, project};
use crate::codec::json::Index;
use crate::codec::{self, picture};
use crate::disk::look::{self, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Like `Card`, without listing a project's files: for a scan whose levels are about to be read whole.
    Name,
    /// Names, sizes and the metadata. No level file is opened.
    Card,
    Whole,
}

/// A level's or a backup's own files, as they are now.
#[derive(Clone, Debug)]
pub struct Reading {
    pub layout: &'static Layout,
    pub documents: Vec<Document>,
    pub card: Card,
    pub facts: Option<Facts>,
    pub path: PathBuf,
    /// A project's other files.
    pub others: Vec<project::Other>,
    pub needs: Vec<Resource>,
    pub is_synced: bool,
}

impl Reading {
    pub fn document(&self, key: impl Into<Key>) -> Option<&Document> {
        let Key { role, file } = key.into();
        self.documents.iter().find(|document| match file {
            Some(_) => document.within == file,
            None => document.role == role,
        })
    }

    pub fn file(&self, key: impl Into<Key>) -> Option<&DocumentFile> {
        self.document(key)?.file()
    }

    /// The file that stands or falls with the level: its level file; or in a project one that is not sound, else its
    /// metadata.
    pub fn main_file(&self) -> Option<&DocumentFile> {
        if self.layout.has(Role::Level) {
            return self.file(Role::Level);
        }
        self.files().find(|file| file.is_damaged() || file.is_unavailable()).or(self.file(Role::Metadata))
    }

    /// The folder that its documents' paths start from.
    pub fn top(&self) -> &Path {
        self.layout.top(&self.path)
    }

    /// The documents that lie beside a level that is one file.
    pub fn companions(&self) -> impl Iterator<Item = (&Path, &Document)> {
        let documents = if self.layout.has_companions() { &self.documents[..] } else { &[] };
        documents.iter().filter_map(|document| Some((document.within.as_deref()?, document)))
    }

    /// What an autosave holds: the level file, or a project's text files.
    pub fn autosaved(&self) -> Vec<(PathBuf, Option<Stamp>)> {
        let documents = self.documents.iter().filter(|document| self.layout.autosaves(document.role));
        let texts = self
            .others
            .iter()
            .filter(|other| other.text.is_some())
            .map(|other| (self.path.join(&other.path), other.text));
        documents.filter_map(Document::file).map(|file| (file.path.clone(), file.stamp)).chain(texts).collect()
    }

    /// Its level file, if its kind has made a `T` of it.
    pub fn model<T: 'static>(&self) -> Option<(&codec::json::Index, &T)> {
        self.content(Role::Level)?.model()
    }

    pub fn content(&self, role: Role) -> Option<&Arc<codec::Content>> {
        self.document(role)?.content()
    }

    pub fn files(&self) -> impl Iterator<Item = &DocumentFile> {
        self.documents.iter().flat_map(|document| &document.files)
    }

    /// Lets go of the parsed documents, and keeps what was learned from them.
    pub fn release(&mut self) {
        for file in self.documents.iter_mut().flat_map(|document| &mut document.files) {
            file.content = None;
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.documents.iter().flat_map(Document::findings).collect()
    }
}

impl Reading {
    /// Each data file's path in the project, with its values if it loads.
    pub fn data(&self) -> impl Iterator<Item = (&Path, Option<&Index>)> {
        self.documents.iter().filter_map(|document| {
            Some((document.within.as_deref()?, document.content().and_then(|content| content.index())))
        })
    }

    pub fn settings(&self) -> Option<(String, &Index)> {
        Some((self.file(Role::Metadata)?.name(), self.content(Role::Metadata)?.index()?))
    }

    /// The format and size of the picture at this path in the project.
    pub fn picture(&self, file: &Path) -> Option<(image::ImageFormat, [u32; 2])> {
        // A JPEG's size may come after its thumbnail.
        [32, 1 << 20].iter().find_map(|&size| picture::glance(&look::start_of(&self.path.join(file), size).ok()?))
    }
}
