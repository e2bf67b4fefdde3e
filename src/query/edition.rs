//! One state of a level, from wherever it comes, read so that it can be combined with another.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::diff;
use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::codec::Content;
use crate::codec::json::Index;
use crate::disk::look::{self, Hash, Stamp};
use crate::disk::tree::{Shape, Tree};
use crate::disk::{Progress, STATE_FOLDER, changed_meanwhile};
use crate::history::{Snapshot, SnapshotType};
use crate::level::parts::{Parted, Prints, prints};
use crate::level::{self, DocumentFile, Kind, Packed, Role, conflict, load, pair};
use crate::library::{Level, Library};

#[derive(Clone)]
pub struct Edition {
    /// As a plan calls it.
    pub name: String,
    pub kind: &'static Kind,
    /// The level file and the metadata, each with its content. A project's documents are among its files.
    pub documents: BTreeMap<Role, DocumentFile>,
    pub files: BTreeMap<PathBuf, File>,
    pub reach: Reach,
}

/// Which files an edition would have if its level did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It says nothing of any but those that it has.
    OwnFiles,
    /// The documents, and a project's other text.
    Texts,
    Everything,
}

#[derive(Clone)]
pub struct File {
    pub stamp: Stamp,
    pub hash: Hash,
    pub whereabouts: Whereabouts,
}

#[derive(Clone)]
pub enum Whereabouts {
    Disk(PathBuf),
    Held(Arc<Vec<u8>>),
    /// This entry of the archive that the edition came in.
    Archive(usize),
    /// Only its hash was kept.
    Gone,
}

impl File {
    pub fn held(bytes: Vec<u8>) -> Self {
        let stamp = Stamp { size: bytes.len() as u64, modified: SystemTime::UNIX_EPOCH };
        Self { stamp, hash: Hash::of(&bytes), whereabouts: Whereabouts::Held(Arc::new(bytes)) }
    }

    pub fn known_by(hash: Hash) -> Self {
        Self { stamp: Stamp { size: 0, modified: SystemTime::UNIX_EPOCH }, hash, whereabouts: Whereabouts::Gone }
    }

    pub fn at(path: &Path) -> Option<Self> {
        let stamp = Stamp::of(&look::regular_file(path).ok()?);
        Some(Self { stamp, hash: Hash::of_file(path).ok()?, whereabouts: Whereabouts::Disk(path.to_owned()) })
    }

    /// Of a text file, which is always at hand.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match &self.whereabouts {
            Whereabouts::Held(bytes) => Ok(bytes[..].into()),
            Whereabouts::Disk(path) => {
                let bytes = look::read(path, Role::Data.size_limit()).doing("read", path)?;
                if Hash::of(&bytes) == self.hash { Ok(bytes.into()) } else { Err(changed_meanwhile(path)) }
            }
            Whereabouts::Archive(_) | Whereabouts::Gone => Err(Error::refused("only a text file can be merged")),
        }
    }
}

/// A document whose bytes lie in no file of their own.
pub fn held_document(kind: &Kind, role: Role, name: &Path, bytes: Vec<u8>) -> DocumentFile {
    let file = load::from_bytes(kind, role, name, &bytes);
    DocumentFile { packed: Some(Packed(Arc::new(move || Ok(bytes.clone())))), ..file }
}

/// Whether a file at this path in a level is part of the work, and none of its [`Edition::documents`].
pub fn is_other_work(kind: &Kind, file: &Path) -> bool {
    let name = text::file_name(file);
    let staying = kind.layout.staying();
    let is_aside = file.iter().any(|part| part == STATE_FOLDER || staying.iter().any(|own| part == *own));
    let is_document = kind.layout.has(Role::Level) && file.iter().count() == 1 && pair::is_any_copy(&name);
    !is_aside && !is_document && !kind.layout.is_own_copy(file) && !level::is_bak(&name) && !level::is_clutter(file)
}

impl Edition {
    pub fn empty(name: impl Into<String>, kind: &'static Kind, reach: Reach) -> Self {
        Self { name: name.into(), kind, documents: BTreeMap::new(), files: BTreeMap::new(), reach }
    }

    /// Of a level that has been read whole.
    pub fn of_level(library: &Library, level: &Level, reach: Reach) -> Result<Self> {
        let mut edition = Self::empty(level.title(), level.kind(), reach);
        for role in edition.roles() {
            edition.add_document(library, role, level.reading.file(role).cloned())?;
        }
        edition.add_folder(&level.path, &level.document_paths())?;
        for (path, file) in level.reading.companions().filter_map(|(path, document)| Some((path, document.file()?))) {
            edition.files.extend(File::at(&file.path).map(|file| (path.to_owned(), file)));
        }
        Ok(edition)
    }

    /// With as much of `reach` as the snapshot has.
    pub fn of_snapshot(library: &Library, snapshot: &Snapshot, kind: &'static Kind, reach: Reach) -> Result<Self> {
        let own_reach = match (&snapshot.only, snapshot.snapshot_type) {
            (Some(_), _) => Reach::OwnFiles,
            (None, SnapshotType::Backup) => Reach::Everything,
            (None, _) if !snapshot.holds_every_text(kind) => Reach::OwnFiles,
            (None, _) => Reach::Texts,
        };
        let mut edition = Self::empty(snapshot.id(), kind, reach.min(own_reach));
        if let Some(version) = &snapshot.version {
            let bundle = version.bundle()?;
            for role in edition.roles() {
                edition.add_document(library, role, version.read_in(&bundle, &role.into(), kind))?;
            }
            for (path, bytes) in bundle.files().filter(|_| kind.layout.has(Role::Data)) {
                edition.files.insert(path.as_path().to_owned(), File::held(bytes.to_vec()));
            }
        } else if let (Some(key), Some(project)) = (&snapshot.only, kind.layout.project()) {
            let bytes = look::read(&snapshot.path, Role::Data.size_limit()).doing("read", &snapshot.path)?;
            let metadata = project.coded().map(|coded| PathBuf::from(coded.metadata));
            edition.files.extend(key.file.clone().or(metadata).map(|path| (path, File::held(bytes))));
        } else if snapshot.snapshot_type == SnapshotType::GameCopy && kind.layout.has(Role::Data) {
            edition.reach = Reach::Texts;
            edition.add_folder(&snapshot.path, &[])?;
            edition.reach = Reach::OwnFiles;
        } else {
            for role in edition.roles() {
                edition.add_document(library, role, snapshot.read(role, kind))?;
            }
            if snapshot.only.is_none() {
                edition.add_folder(&snapshot.path, &[])?;
            }
        }
        for (path, copy) in snapshot.companions(kind) {
            edition.files.insert(path, File::held(copy.bytes()?));
        }
        Ok(edition)
    }

    /// Those that its kind has one document of.
    pub fn roles(&self) -> Vec<Role> {
        let layout = &self.kind.layout;
        [Role::Level, Role::Metadata].into_iter().filter(|role| layout.has(Role::Level) && layout.has(*role)).collect()
    }

    /// A level file that does not load is an error. Metadata that does not is left out.
    pub fn add_document(&mut self, library: &Library, role: Role, file: Option<DocumentFile>) -> Result<()> {
        let Some(mut file) = file else { return Ok(()) };
        file.unlock(self.kind, role, &library.root.keyring.all());
        library.require_unlocked(&file)?;
        match file.fault() {
            Some(fault) if role == Role::Level || self.reach == Reach::OwnFiles => {
                let name =
                    if file.name() == self.name { file.name() } else { format!("{}: {}", self.name, file.name()) };
                Err(Error::refused(format!("{name}: {fault}. It has to be repaired first")))
            }
            _ if file.content.is_none() => Ok(()),
            _ => {
                self.documents.insert(role, file);
                Ok(())
            }
        }
    }

    pub fn add_folder(&mut self, folder: &Path, linked: &[PathBuf]) -> Result<()> {
        if !self.kind.layout.has_media() || (self.reach < Reach::Everything && self.kind.layout.has(Role::Level)) {
            return Ok(());
        }
        let mut tree = Tree::without(&self.kind.layout.staying(), folder, linked)?;
        tree.entries.retain(|entry| {
            let file = entry.path.as_path();
            let is_second_copy =
                || conflict::original_of(folder, file).is_some_and(|(_, mark)| mark == conflict::Mark::Certain);
            entry.shape == Shape::File && self.covers(file) && is_other_work(self.kind, file) && !is_second_copy()
        });
        for entry in tree.hashed(&Progress::default())?.entries {
            if let Some(hash) = entry.hash {
                let file = File { stamp: entry.stamp, hash, whereabouts: Whereabouts::Disk(entry.path.under(folder)) };
                self.files.insert(entry.path.as_path().to_owned(), file);
            }
        }
        Ok(())
    }

    pub fn is_text(&self, file: &Path) -> bool {
        let layout = &self.kind.layout;
        layout
            .project()
            .map_or_else(|| layout.has_companions() && layout.is_document(file), |project| project.is_text(file))
    }

    /// Whether a file that it lacks was lacking in its level.
    pub fn covers(&self, file: &Path) -> bool {
        self.reach == Reach::Everything || (self.reach == Reach::Texts && self.is_text(file))
    }

    pub fn content(&self, role: Role) -> Option<&Arc<Content>> {
        self.documents.get(&role)?.content.as_ref()
    }

    pub fn parted(&self, role: Role) -> Option<Parted> {
        Some(self.kind.parted(role, self.content(role)?))
    }

    /// A project's file, if it is a document that loads.
    pub fn parted_file(&self, path: &Path, file: &File) -> Option<Parted> {
        if !self.is_text(path) || !self.kind.layout.is_document(path) {
            return None;
        }
        let role = diff::role_of(self.kind, path);
        let content = self.kind.read(role, crate::codec::Format::Json, file.bytes().ok()?).ok()?;
        Some(self.kind.parted(role, &Arc::new(content)))
    }

    /// Of the documents and the text that `like` has, or would have.
    pub fn prints(&self, like: &Self) -> Prints {
        let mut all = Prints::default();
        for (role, content) in like.documents.keys().filter_map(|role| Some((*role, self.content(*role)?))) {
            all.add(role.name(), self.kind.scheme.prints(role, content));
        }
        let counts = |path: &Path| self.is_text(path) && (like.covers(path) || like.files.contains_key(path));
        for (path, file) in self.files.iter().filter(|(path, _)| counts(path)) {
            all.add(&text::slashed(path), prints_of_text(file.bytes().unwrap_or_default().into_owned()));
        }
        all
    }

    /// The hash of each file that is no text.
    pub fn media(&self) -> BTreeMap<String, Hash> {
        let media = self.files.iter().filter(|(path, _)| !self.is_text(path));
        media.map(|(path, file)| (text::slashed(path), file.hash)).collect()
    }

    /// Takes in what [`Edition::media`] once gave.
    pub fn know_media(&mut self, media: &BTreeMap<String, Hash>) {
        self.files.extend(media.iter().map(|(path, hash)| (path.split('/').collect(), File::known_by(*hash))));
        self.reach = Reach::Everything;
    }
}

pub fn prints_of_text(bytes: Vec<u8>) -> Prints {
    let index = Index::of(bytes);
    let top = level::parts::Value { index: &index, id: Index::TOP };
    if top.children().next().is_some() { prints::of(top) } else { Prints::of_text(index.text()) }
}
