//! A folder's contents as a list: what is there, and how to make a copy of it.

use std::fs::{Metadata, Permissions};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::look::{self, Hash, Stamp};
use super::{Producer, Progress, StoredPath, is_staging_name};
use crate::base::error::{Error, IoContext, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    File,
    Folder,
    Link(PathBuf),
}

#[derive(Clone, Debug)]
pub struct TreeEntry {
    pub path: StoredPath,
    pub shape: Shape,
    pub stamp: Stamp,
    /// `None`: as for any new file.
    pub permissions: Option<Permissions>,
    /// A file's, once it is known.
    pub hash: Option<Hash>,
}

impl TreeEntry {
    fn new(path: StoredPath, shape: Shape, attributes: &Metadata) -> Self {
        let size = if shape == Shape::File { attributes.len() } else { 0 };
        let stamp = Stamp { size, ..Stamp::of(attributes) };
        Self { path, shape, stamp, permissions: Some(attributes.permissions()), hash: None }
    }

    fn not_yet_made(path: StoredPath, shape: Shape) -> Self {
        Self { path, shape, stamp: Stamp { size: 0, modified: std::time::UNIX_EPOCH }, permissions: None, hash: None }
    }
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub top: PathBuf,
    /// Parents before their children, starting with the top itself.
    pub entries: Vec<TreeEntry>,
    /// Pipes, sockets and devices, which hold nothing to copy.
    pub skipped: Vec<StoredPath>,
    /// It stands for these files under `top`, and not for their neighbours.
    only: Option<Vec<PathBuf>>,
    /// Names directly in `top` that it does not stand for.
    pub left_out: Vec<&'static str>,
}

impl Tree {
    /// Lists a file or a folder. Links inside stay links, except those at the paths in `follow`.
    pub fn walk(top: &Path, follow: &[PathBuf]) -> Result<Self> {
        Self::without(&[], top, follow)
    }

    pub fn without(left_out: &[&'static str], top: &Path, follow: &[PathBuf]) -> Result<Self> {
        let follow: std::collections::HashSet<_> = follow.iter().collect();
        let is_left_out =
            |found: &walkdir::DirEntry| found.depth() == 1 && left_out.iter().any(|name| found.file_name() == *name);
        let mut tree = Self {
            top: top.to_owned(),
            entries: Vec::new(),
            skipped: Vec::new(),
            only: None,
            left_out: left_out.to_vec(),
        };
        let walk = walkdir::WalkDir::new(top).sort_by_file_name().into_iter();
        for found in
            walk.filter_entry(|found| found.depth() == 0 || !(is_staging_name(found.file_name()) || is_left_out(found)))
        {
            let path = found.map_err(|error| walk_error(top, error))?.into_path();
            let stored = StoredPath::within(top, &path)?;
            let followed = stored.is_top() || (follow.contains(&path) && path.is_file());
            let attributes = if followed { path.metadata() } else { path.symlink_metadata() }.doing("read", &path)?;
            let shape = match attributes.file_type() {
                kind if kind.is_file() => Shape::File,
                kind if kind.is_dir() => Shape::Folder,
                kind if kind.is_symlink() => Shape::Link(path.read_link().doing("read", &path)?),
                _ => {
                    tree.skipped.push(stored);
                    continue;
                }
            };
            tree.entries.push(TreeEntry::new(stored, shape, &attributes));
        }
        Ok(tree)
    }

    /// A folder that would hold just this file and `others` beside it, as its backup does.
    pub fn around(file: &Path, others: &[PathBuf]) -> Result<Self> {
        let top = file.parent().unwrap_or(file).to_owned();
        let mut only = vec![file.to_owned()];
        only.extend(others.iter().filter(|other| *other != file).cloned());
        let mut entries = std::collections::BTreeMap::new();
        for file in &only {
            let path = StoredPath::within(&top, file)?;
            let entry = TreeEntry::new(path.clone(), Shape::File, &look::regular_file(file).doing("read", file)?);
            for folder in path.as_path().ancestors().skip(1).filter_map(|folder| StoredPath::new(folder.to_owned())) {
                let stamp = Stamp { size: 0, ..entry.stamp };
                entries
                    .entry(folder.clone())
                    .or_insert(TreeEntry { stamp, ..TreeEntry::not_yet_made(folder, Shape::Folder) });
            }
            entries.insert(path, entry);
        }
        let entries = entries.into_values().collect();
        Ok(Self { top, entries, skipped: Vec::new(), only: Some(only), left_out: Vec::new() })
    }

    pub fn files(&self) -> impl Iterator<Item = &TreeEntry> {
        self.entries.iter().filter(|entry| entry.shape == Shape::File)
    }

    pub fn size(&self) -> u64 {
        self.files().map(|entry| entry.stamp.size).sum()
    }

    /// Takes over the hashes of files that have been read already.
    pub fn know_hashes<'a>(&mut self, files: impl Iterator<Item = (&'a Path, Hash)>) {
        let known: std::collections::HashMap<_, _> = files.collect();
        for entry in self.entries.iter_mut().filter(|entry| entry.shape == Shape::File) {
            entry.hash = known.get(entry.path.under(&self.top).as_path()).copied();
        }
    }

    /// Reads every file whose hash is not yet known.
    pub fn hashed(mut self, progress: &Progress) -> Result<Self> {
        self.entries.par_iter_mut().filter(|entry| entry.shape == Shape::File && entry.hash.is_none()).try_for_each(
            |entry| {
                progress.go_on()?;
                let path = entry.path.under(&self.top);
                entry.hash = Some(Hash::of_file(&path).doing("read", &path)?);
                progress.advance(entry.stamp.size);
                Result::Ok(())
            },
        )?;
        Ok(self)
    }

    /// Whether both hold the same names and bytes.
    pub fn same_as(&self, other: &Self) -> Result<bool> {
        let outline =
            |tree: &Self| tree.entries.iter().map(|entry| (entry.path.clone(), entry.stamp.size)).collect::<Vec<_>>();
        let content = |tree: &Self| Ok::<_, Error>(digest(&tree.clone().hashed(&Progress::default())?.entries));
        Ok(outline(self) == outline(other) && content(self)? == content(other)?)
    }

    /// Whether a fresh walk finds the same names, and files of the same size and time.
    pub(super) fn is_current(&self) -> Result<bool> {
        for path in self.only.as_deref().unwrap_or(std::slice::from_ref(&self.top)) {
            if !look::is_taken(path).doing("read", &self.top)? {
                return Ok(false);
            }
        }
        let links = self.files().map(|entry| entry.path.under(&self.top)).filter(|path| path.is_symlink());
        let now = match &self.only {
            Some(files) => Self::around(&files[0], files)?,
            None => Self::without(&self.left_out, &self.top, &links.collect::<Vec<_>>())?,
        };
        let same = |(a, b): (&TreeEntry, &TreeEntry)| {
            a.path == b.path && a.shape == b.shape && (a.shape != Shape::File || a.stamp == b.stamp)
        };
        Ok(now.entries.len() == self.entries.len() && now.entries.iter().zip(&self.entries).all(same))
    }

    /// An item for each entry that copies it. An entry with a hash must still have it.
    pub fn copies(&self) -> Vec<Item> {
        let copy = |entry: &TreeEntry| Item { entry: entry.clone(), origin: Origin::Copy(entry.path.under(&self.top)) };
        self.entries.iter().map(copy).collect()
    }
}

fn walk_error(top: &Path, error: walkdir::Error) -> Error {
    let path = error.path().unwrap_or(top).to_owned();
    let source = error.into_io_error().unwrap_or_else(|| std::io::Error::other("links form a loop"));
    Error::Io { action: "read", path, source }
}

/// One hash for the names, shapes and bytes of hashed entries. Times play no part.
pub fn digest(entries: &[TreeEntry]) -> Hash {
    let describe = |entry: &TreeEntry| {
        let content = match &entry.shape {
            Shape::File => entry.hash.map(String::from).unwrap_or_default(),
            Shape::Folder => "/".into(),
            Shape::Link(target) => format!(">{}", crate::base::names::to_text(target.as_os_str())),
        };
        format!("{}\0{content}\0", String::from(entry.path.clone()))
    };
    let mut lines: Vec<String> = entries.iter().map(describe).collect();
    lines.sort();
    Hash::of(lines.concat().as_bytes())
}

/// One entry of a tree that a plan will make.
pub struct Item {
    pub entry: TreeEntry,
    pub origin: Origin,
}

impl Item {
    /// A file that is made rather than copied.
    pub fn made(path: StoredPath, producer: Producer) -> Self {
        Self { entry: TreeEntry::not_yet_made(path, Shape::File), origin: Origin::Made(producer) }
    }

    /// What would write this file on its own.
    pub fn into_producer(self) -> Producer {
        match self.origin {
            Origin::Copy(from) | Origin::Shared { source: from, .. } => Producer::Copy { from, hash: self.entry.hash },
            Origin::Made(producer) => producer,
            Origin::Fresh | Origin::Spooled(_) => unreachable!("only a copied or a made file is written on its own"),
        }
    }

    pub fn file(path: StoredPath, stamp: Stamp, hash: Option<Hash>, origin: Origin) -> Self {
        Self { entry: TreeEntry { path, shape: Shape::File, stamp, permissions: None, hash }, origin }
    }

    /// `files` after the folders that they need.
    pub fn with_folders(files: Vec<Self>) -> Vec<Self> {
        let folders = files.iter().flat_map(|file| file.entry.path.as_path().ancestors().skip(1));
        let folders: std::collections::BTreeSet<_> =
            folders.filter_map(|folder| StoredPath::new(folder.to_owned())).collect();
        folders.into_iter().map(Self::folder).chain(files).collect()
    }

    pub fn folder(path: StoredPath) -> Self {
        Self { entry: TreeEntry::not_yet_made(path, Shape::Folder), origin: Origin::Fresh }
    }
}

pub enum Origin {
    Copy(PathBuf),
    /// A hard link to `twin` if both it and `source` have `hash`; otherwise a copy of `source`.
    Shared {
        source: PathBuf,
        twin: PathBuf,
        hash: Hash,
    },
    Made(Producer),
    /// The file of this number from the transaction's spool. The entry has its hash.
    Spooled(usize),
    /// A folder with nothing to take after.
    Fresh,
}
