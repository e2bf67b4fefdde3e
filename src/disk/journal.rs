//! The undo journal: a folder for each change, with its record and the files that it replaced.
//!
//! The record is written as the change's intent. Moving its folder into the journal is the commit.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::look::{self, Hash};
use super::own_files::{RECORD, kept_in};
use super::workspace::Workspace;
use super::{Effect, STATE_FOLDER, StoredPath, Verb, sys};
use crate::base::clock::Time;
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::text;

pub const VERSION: u32 = 1;
const DRAFT: &str = "record.part";
const RECORD_LIMIT: u64 = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    /// The changes of one command share a number, and are undone together. `None` changes no level.
    pub batch: Option<u64>,
    pub time: Time,
    pub verb: Verb,
    pub level: StoredPath,
    /// What the level was called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub summary: String,
    /// The name of the entry that this one took back.
    pub undoes: Option<String>,
    /// The name of the entry that this one carries on. One undo takes both back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<String>,
    /// This entry keeps no file, and these entries go with its commit: they held a level in the clear.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forgets: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likeness: Option<Likeness>,
    pub effects: Vec<Effect>,
}

/// What tells a level from another that takes its name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Likeness {
    pub id: Option<String>,
    /// When its folder or file was created, where the disk knows that.
    pub created: Option<Time>,
    /// Of its main file.
    pub hash: Option<Hash>,
}

impl Record {
    pub fn folder(&self) -> String {
        text::file_name(self.level.as_path()).into_owned()
    }

    pub(super) fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RECORD);
        match if_found(look::read_record(&path, RECORD_LIMIT)).doing("read", &path)? {
            None => Ok(None),
            Some(bytes) => Self::parse(&bytes, &path).map(Some),
        }
    }

    /// A workspace's intent. One that was not synced may be blank after a power cut, and then counts as none.
    pub(super) fn read_intent(folder: &Path) -> Result<Option<Self>> {
        let is_blank = |bytes: Vec<u8>| bytes.iter().all(|&byte| byte == 0);
        if look::read_record(&folder.join(RECORD), RECORD_LIMIT).is_ok_and(is_blank) {
            Ok(None)
        } else {
            Self::read(folder)
        }
    }

    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged =
            |error| Error::refused(format!("{} is damaged: {error}. Move its folder away to go on", path.display()));
        if serde_json::from_slice::<Versioned>(bytes).map_err(damaged)?.version > VERSION {
            return Err(Error::refused(format!("{} is from a newer levelkeep. Update levelkeep", path.display())));
        }
        serde_json::from_slice(bytes).map_err(damaged)
    }

    /// From here on, a crash is finished or rolled back.
    pub(super) fn declare(&self, workspace: &Workspace) -> Result<()> {
        let folder = workspace.folder();
        // Losing this intent costs at most a manifest with no backup, and every other change waits for these syncs.
        if self.batch.is_none() && self.effects.iter().all(|effect| matches!(effect, Effect::Snapshot { .. })) {
            let draft = folder.join(DRAFT);
            sys::create(&draft, &self.to_bytes())?;
            return sys::rename(&draft, &folder.join(RECORD));
        }
        self.write_into(&folder)?;
        folder.ancestors().take(2).try_for_each(sys::sync_folder)
    }

    fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec_pretty(self).expect("a record is plain data")
    }

    pub fn write_into(&self, folder: &Path) -> Result<()> {
        let draft = folder.join(DRAFT);
        sys::sync(&sys::create(&draft, &self.to_bytes())?, &draft)?;
        sys::rename(&draft, &folder.join(RECORD))
    }
}

#[derive(Clone)]
pub struct JournalEntry {
    pub name: String,
    pub batch: u64,
    pub folder: PathBuf,
}

impl JournalEntry {
    /// The entry of this name in the same journal.
    pub fn sibling(&self, name: &str) -> Option<Self> {
        Some(Self {
            batch: name.split_once('-')?.0.parse().ok()?,
            folder: self.folder.with_file_name(name),
            name: name.to_owned(),
        })
    }
    /// `None` for an entry that expiry was removing when it was cut off.
    pub fn record(&self) -> Result<Option<Record>> {
        Record::read(&self.folder)
    }

    pub fn kept(&self, slot: usize) -> PathBuf {
        kept_in(&self.folder, slot)
    }

    pub fn remove(&self) -> Result<()> {
        sys::remove(&self.folder.join(RECORD))?;
        sys::remove(&self.folder)
    }
}

pub fn folder_of(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join("journal")
}

/// Oldest first.
pub fn entries(root: &Path) -> Result<Vec<JournalEntry>> {
    let journal = folder_of(root);
    let entry = |name: std::ffi::OsString| {
        let name = name.into_string().ok()?;
        Some(JournalEntry { batch: name.split_once('-')?.0.parse().ok()?, folder: journal.join(&name), name })
    };
    Ok(look::names_in(&journal).doing("read", &journal)?.into_iter().filter_map(entry).collect())
}

pub(super) fn next_batch(root: &Path) -> Result<u64> {
    Ok(entries(root)?.iter().map(|entry| entry.batch).max().unwrap_or(0).saturating_add(1))
}

/// Ends a change whose effects all stand.
pub(super) fn commit(record: &Record, workspace: &Workspace) -> Result<()> {
    let Some(batch) = record.batch else { return sys::remove(&workspace.folder().join(RECORD)) };
    let journal = folder_of(&workspace.root);
    sys::create_folders_in(&workspace.root, &journal)?;
    if let Some(forgotten) = &record.forgets {
        let slots = record
            .effects
            .iter()
            .filter_map(|effect| if let Effect::File { slot, .. } = effect { Some(*slot) } else { None });
        let entries = entries(&workspace.root)?.into_iter().filter(|entry| forgotten.contains(&entry.name));
        // The clear file's own copy goes last: until then, the change can still be rolled back.
        let copies = entries.map(|entry| entry.folder).chain(slots.map(|slot| workspace.kept(slot)));
        for copy in copies {
            sys::remove(&copy)?;
        }
    }
    // No sync: if a power cut loses this rename, the intent is found complete and committed again.
    sys::rename(&workspace.folder(), &journal.join(entry_name(batch, workspace)))
}

pub(super) fn entry_name(batch: u64, workspace: &Workspace) -> String {
    format!("{batch:08}-{}", workspace.name)
}
