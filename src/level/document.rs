//! A level's documents: which files stand for each, and what reading them showed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{IoContext, Result};
use crate::base::password::Password;
use crate::codec::{Content, Fault, Format};
use crate::disk::look::{Hash, Stamp};
use crate::disk::{Producer, look};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The content: what goes into the autosave ring.
    Level,
    Metadata,
    /// One of a project's many files.
    #[value(skip)]
    Data,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Level => "level",
            Self::Metadata => "metadata",
            Self::Data => "file",
        }
    }

    pub fn size_limit(self) -> u64 {
        match self {
            Self::Level | Self::Data => 512 << 20,
            Self::Metadata => 16 << 20,
        }
    }
}

/// Tells a level's documents apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub role: Role,
    /// For a data file, its path in the level.
    pub file: Option<PathBuf>,
}

impl From<Role> for Key {
    fn from(role: Role) -> Self {
        Self { role, file: None }
    }
}

impl From<&Key> for Key {
    fn from(key: &Key) -> Self {
        key.clone()
    }
}

impl Key {
    pub fn data(file: impl Into<PathBuf>) -> Self {
        Self { role: Role::Data, file: Some(file.into()) }
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.file.as_deref().map_or(self.role.name().into(), crate::base::text::slashed))
    }
}

#[derive(Clone, Debug)]
pub struct Document {
    pub role: Role,
    /// For a data file, and for a described kind's metadata, its path in the level.
    pub within: Option<PathBuf>,
    /// Its path in each format that it can take, the usual one first.
    pub homes: Vec<(Format, PathBuf)>,
    /// The files that stand for it, starting with the one that the game reads. None: it is missing.
    pub files: Vec<DocumentFile>,
    /// Second copies that a sync tool or a browser left beside it.
    pub conflicts: Vec<DocumentFile>,
}

impl Document {
    pub fn key(&self) -> Key {
        self.within.clone().map_or(self.role.into(), Key::data)
    }

    /// One of its files, as a path in the level.
    pub fn name_of(&self, file: &DocumentFile) -> String {
        self.within
            .as_ref()
            .map_or_else(|| file.name(), |within| crate::base::text::slashed(&within.with_file_name(file.name())))
    }

    pub fn file(&self) -> Option<&DocumentFile> {
        self.files.first()
    }

    pub fn content(&self) -> Option<&Arc<Content>> {
        self.file()?.content.as_ref()
    }

    pub fn home(&self, format: Format, protected: bool) -> Option<PathBuf> {
        let (_, path) = self.homes.iter().find(|(home, _)| *home == format)?;
        Some(if protected { path.with_added_extension(DocumentFile::PROTECTED_EXTENSION) } else { path.clone() })
    }

    /// Where `file` belongs, if its bytes are right but its name is not.
    pub fn right_name_for(&self, file: &DocumentFile) -> Option<PathBuf> {
        let is_intact =
            !matches!(file.state, State::Faulty(Fault::Damaged(_) | Fault::DamagedPicture(_) | Fault::Unavailable(_)));
        let is_home = |(format, home): &(Format, PathBuf)| {
            *format == file.format && !file.is_encrypted && home.as_os_str() == file.path
        };
        if !is_intact || self.homes.iter().any(is_home) {
            return None;
        }
        self.home(file.format, file.is_encrypted).filter(|home| *home != file.path)
    }

    /// Missing or damaged: the only states that call for new content.
    pub fn is_lost(&self) -> bool {
        self.file().is_none_or(DocumentFile::is_damaged)
    }
}

#[derive(Clone, Debug)]
pub struct DocumentFile {
    pub path: PathBuf,
    /// By its name until it is read, then by its bytes.
    pub format: Format,
    pub state: State,
    /// By its name. The `hash` is then of the encrypted bytes.
    pub is_encrypted: bool,
    /// That is then why it does not load.
    pub has_conflict_markers: bool,
    /// The one that opened it.
    pub password: Option<Password>,
    pub stamp: Option<Stamp>,
    /// Known once the bytes were read, whatever they held.
    pub hash: Option<Hash>,
    /// Held while a plan needs it.
    pub content: Option<Arc<Content>>,
    /// For one that lies inside a version, and so not at its `path`.
    pub packed: Option<Packed>,
}

/// Unpacks a file's bytes again, so that a plan need not hold them.
#[derive(Clone)]
pub struct Packed(pub Arc<dyn Fn() -> Result<Vec<u8>> + Send + Sync>);

impl std::fmt::Debug for Packed {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Packed")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Unread,
    Whole,
    /// Encrypted and not opened, and so taken on trust.
    Protected,
    Faulty(Fault),
}

impl DocumentFile {
    pub const PROTECTED_EXTENSION: &str = "gpg";

    pub fn new(path: PathBuf, format: Format, protected: bool) -> Self {
        let state = if protected { State::Protected } else { State::Unread };
        Self {
            path,
            format,
            state,
            is_encrypted: protected,
            has_conflict_markers: false,
            password: None,
            stamp: None,
            hash: None,
            content: None,
            packed: None,
        }
    }

    /// A file such as an autosave, whose name ends in its format.
    pub fn by_ending(path: &Path) -> Self {
        let name = crate::base::text::file_name(path).to_lowercase();
        let clear = name.strip_suffix(".gpg");
        let format = if clear.unwrap_or(&name).ends_with(".blob") { Format::Blob } else { Format::Json };
        Self::new(path.to_owned(), format, clear.is_some())
    }

    pub fn name(&self) -> String {
        crate::base::text::file_name(&self.path).into_owned()
    }

    /// As they are stored, which may be encrypted.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        match &self.packed {
            Some(Packed(unpack)) => unpack(),
            None => look::read(&self.path, Role::Level.size_limit()).doing("read", &self.path),
        }
    }

    /// What writes the bytes that were read, somewhere else.
    pub fn producer(&self) -> Producer {
        match self.packed.clone() {
            Some(Packed(unpack)) => Producer::later(move || unpack()),
            None => Producer::Copy { from: self.path.clone(), hash: self.hash },
        }
    }

    pub fn fault(&self) -> Option<&Fault> {
        if let State::Faulty(fault) = &self.state { Some(fault) } else { None }
    }

    pub fn is_damaged(&self) -> bool {
        matches!(self.fault(), Some(Fault::Damaged(_) | Fault::DamagedPicture(_)))
    }

    pub fn has_wrong_value(&self) -> bool {
        matches!(self.fault(), Some(Fault::WrongValue(_)))
    }

    pub fn is_unavailable(&self) -> bool {
        matches!(self.fault(), Some(Fault::Unavailable(_)))
    }

    /// Worth keeping and restoring: it reads whole, or is intact but beyond us.
    pub fn is_sound(&self) -> bool {
        self.state != State::Unread && !self.is_damaged() && !self.is_unavailable()
    }

    /// Whether both certainly hold the same values.
    pub fn same_as(&self, other: &Self) -> bool {
        let same_content = || matches!((&self.content, &other.content), (Some(a), Some(b)) if a.same_as(b));
        (self.hash.is_some() && self.hash == other.hash) || same_content()
    }
}
