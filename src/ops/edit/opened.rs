//! A document as an editor opened it, and what has been done to it since.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::Details;
use crate::base::error::{Error, Result};
use crate::codec::json::{self, Index, ValueId};
use crate::codec::{Fault, Format};
use crate::disk::look::Hash;
use crate::level::document::Key;
use crate::level::{Card, Code, DocumentFile, Kind, Role, Setting};
use crate::library::{Level, Library};
use crate::ops::steps::replace;

pub struct Opened {
    /// As it was then, with its parsed documents let go.
    pub level: Level,
    pub key: Key,
    pub format: Format,
    /// No draft is kept of it.
    pub is_encrypted: bool,
    /// The file's very bytes, or what they decrypt to.
    pub bytes: Vec<u8>,
    pub hash: Hash,
    /// Why it does not load. Only JSON is opened then.
    pub fault: Option<Fault>,
    pub card: Option<Card>,
    pub settings: Vec<Setting>,
    /// Why it can be looked at but not changed.
    pub locked: Option<String>,
    index: OnceLock<Index>,
}

/// What an editor has changed, always from the bytes that it opened. Stored in drafts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Amendment {
    Details(Details),
    /// Each value's route in the tree, and its new JSON.
    Values(Vec<(Vec<usize>, String)>),
    /// In the order that they were made.
    Text(Vec<Splice>),
    /// The whole document as JSON, from an outside editor.
    #[serde(skip)]
    Whole(Arc<Vec<u8>>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splice {
    pub at: usize,
    pub removed: usize,
    pub inserted: String,
}

impl Splice {
    pub fn apply(&self, text: &mut Vec<u8>) {
        let start = self.at.min(text.len());
        text.splice(start..start.saturating_add(self.removed).min(text.len()), self.inserted.bytes());
    }
}

impl std::fmt::Debug for Opened {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.level.folder(), self.file_name())
    }
}

impl Opened {
    pub fn read(library: &Library, path: &Path, key: impl Into<Key>) -> Result<Arc<Self>> {
        let level = library.open(path);
        let key = key.into();
        level.refuse_if(&[Code::NestedFolder])?;
        let document = level.reading.document(&key).ok_or_else(|| {
            Error::refused(format!(
                "{} has no document \"{key}\". Name its metadata, or a project's file by its path",
                level.title()
            ))
        })?;
        if let Some(file) = document.file() {
            library.require_unlocked(file)?;
        }
        let can_open = |file: &&DocumentFile| {
            file.content.is_some()
                || (file.format == Format::Json && file.hash.is_some() && file.is_encrypted == file.password.is_some())
        };
        let Some(file) = document.file().filter(can_open) else {
            let why = document.findings().into_iter().find(|finding| finding.code != Code::WrongName);
            return Err(Error::refused(why.map(|finding| finding.message(&level.called())).unwrap_or_default()));
        };
        let bytes = replace::bytes_of(file, key.role)?;
        Ok(Self::of(level, key, bytes))
    }

    pub(super) fn of(mut level: Level, key: Key, bytes: Vec<u8>) -> Arc<Self> {
        let role = key.role;
        let frozen = level.kind().frozen(&level.reading);
        level.reading.release();
        let kind = level.kind();
        let format = Format::of(&bytes).unwrap_or(Format::Json);
        let read = kind.read(role, format, bytes[..].into());
        let (card, settings) = match &read {
            Ok(content) if role == Role::Metadata => (Some(kind.card(content)), kind.settings(content, &level.reading)),
            _ => (None, Vec::new()),
        };
        let locked = match (&read, level.read_only) {
            (_, Some(reason)) => Some(format!("{}; a copy can be edited", reason.cause())),
            _ if frozen.is_some() => frozen.map(|finding| finding.cause),
            (Err(Fault::Newer(cause)), _) => Some(cause.to_string()),
            (Ok(content), _) if format == Format::Blob => content.obstacle().map(ToString::to_string),
            _ => None,
        };
        let is_encrypted = level.reading.file(&key).is_some_and(|file| file.is_encrypted);
        Arc::new(Self {
            level,
            key,
            is_encrypted,
            format,
            hash: Hash::of(&bytes),
            bytes,
            fault: read.err(),
            card,
            settings,
            locked,
            index: OnceLock::new(),
        })
    }

    pub fn kind(&self) -> &'static Kind {
        self.level.kind()
    }

    pub fn path(&self) -> PathBuf {
        self.level.path.clone()
    }

    pub fn file_name(&self) -> String {
        self.level
            .reading
            .document(&self.key)
            .and_then(|document| Some(document.name_of(document.file()?)))
            .unwrap_or_else(|| self.key.to_string())
    }

    /// Its own text, or a blob's content as JSON.
    pub fn json(&self) -> Vec<u8> {
        if self.format == Format::Blob
            && let Ok(content) = self.kind().read(self.key.role, self.format, self.bytes[..].into())
        {
            return content.json().into_owned();
        }
        self.bytes.clone()
    }

    /// Built at the first call. `None` for a file that has to be put right as text first.
    pub fn index(&self) -> Option<&Index> {
        match self.fault {
            None | Some(Fault::Newer(_) | Fault::DamagedPicture(_)) => {
                Some(self.index.get_or_init(|| Index::of(self.json())))
            }
            Some(_) => None,
        }
    }

    /// What the user `typed` as the JSON of the value at `value_id`, if it fits there. Otherwise why not.
    pub fn fitting_value(&self, value_id: ValueId, typed: &str) -> std::result::Result<String, String> {
        let index = self.index().ok_or("the file does not load")?;
        let old = index.value(value_id);
        let quoted = json::quoted(typed);
        let bare = typed.trim();
        let read =
            |value: &[u8]| self.kind().read(self.key.role, Format::Json, index.excerpt(value_id, value)[..].into());
        let check = |new: &str| match (type_of(old), type_of(new.as_bytes())) {
            (was, is) if !self.kind().has_schema && was != is && was != "null" => Err(format!("this value is {was}")),
            _ if !self.kind().has_schema => Ok(new.to_owned()),
            // The places in an excerpt are not the document's.
            _ => match read(new.as_bytes()).map(|content| content.obstacle().cloned()) {
                Ok(Some(obstacle)) if read(old).is_ok_and(|content| content.obstacle().is_none()) => {
                    Err(obstacle.without_place().to_owned())
                }
                Ok(_) => Ok(new.to_owned()),
                Err(fault) => Err(fault.cause().without_place().to_owned()),
            },
        };
        let is_json = json::well_formed(bare.as_bytes()).is_ok() && !bare.starts_with(['{', '[']);
        match (old.starts_with(b"\""), is_json) {
            (true, true) => check(&quoted).or_else(|cause| check(bare).map_err(|_| cause)),
            (false, true) => check(bare),
            (_, false) => check(&quoted),
        }
    }
}

fn type_of(value: &[u8]) -> &'static str {
    match value.first() {
        Some(b'"') => "text",
        Some(b't' | b'f') => "true or false",
        Some(b'n') => "null",
        _ => "a number",
    }
}
