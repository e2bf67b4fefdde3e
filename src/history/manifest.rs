//! The `.manifest` beside a backup: whose it is, and what each of its entries should be.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::clock::{self, Time};
use crate::base::error::{Error, IoContext, Result, if_found};
use crate::base::names;
use crate::disk::look::{self, Hash};
use crate::disk::tree::{self, Shape, Tree};
use crate::disk::{LeftOut, MANIFEST_ENDING, Progress, StoredPath};

pub const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 512 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    pub level_id: Option<String>,
    pub name: String,
    pub kind: String,
    /// The root that the level lay in.
    pub root: Option<String>,
    /// What that root goes by, in a backup that lies outside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root_id: Option<String>,
    /// Another level had the same id. The first release did not say, and gave a folder's name for an id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared: Option<bool>,
    /// The folders that the level lay in before it was moved, if it has no id to show that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_folders: Vec<String>,
    /// The user's file that describes its kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Why the level did not load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub damage: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    /// Whether the backup's disk can share a file between backups.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hard_links: Option<bool>,
    /// The level lay directly in its root, not in a `levels` folder.
    pub loose: bool,
    /// The backup is the level's own folder, moved here. A program may still hold its files open.
    pub moved: bool,
    /// When the level's files were listed.
    pub time: Time,
    /// A watcher made it, and may thin it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub automatic: bool,
    pub entries: Vec<ManifestEntry>,
    /// For the entries that are still to come.
    #[serde(skip)]
    pub marks: HashMap<StoredPath, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ManifestEntry {
    pub path: StoredPath,
    #[serde(rename = "type")]
    pub entry_type: EntryType,
    pub size: u64,
    pub time: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The original's identity and change time, where its disk has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryType {
    File,
    Folder,
    Link,
}

impl From<&tree::TreeEntry> for ManifestEntry {
    fn from(entry: &tree::TreeEntry) -> Self {
        let (entry_type, target) = match &entry.shape {
            Shape::File => (EntryType::File, None),
            Shape::Folder => (EntryType::Folder, None),
            Shape::Link(target) => (EntryType::Link, Some(names::to_text(target.as_os_str()))),
        };
        let time = clock::from_system(entry.stamp.modified);
        Self {
            path: entry.path.clone(),
            entry_type,
            size: entry.stamp.size,
            time,
            hash: entry.hash,
            target,
            mark: None,
        }
    }
}

pub fn path_for(backup: &Path) -> PathBuf {
    let mut name = backup.as_os_str().to_owned();
    name.push(MANIFEST_ENDING);
    name.into()
}

impl Manifest {
    /// `None` for a backup that has none, such as one that was dropped here by hand.
    pub fn of(backup: &Path) -> Result<Option<Self>> {
        let path = path_for(backup);
        let Some(bytes) = if_found(look::read_record(&path, SIZE_LIMIT)).doing("read", &path)? else { return Ok(None) };
        Self::parse(&bytes, &crate::base::text::file_name(&path)).map(Some)
    }

    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        let json = crate::codec::json::without_bom(bytes);
        let version = crate::codec::json::member(json, "version")
            .and_then(|span| serde_json::from_slice::<u32>(&json[span]).ok());
        if version.is_some_and(|version| version > VERSION) {
            return Err(Error::refused(format!("{name} is from a newer levelkeep. Update levelkeep")));
        }
        serde_json::from_slice(json).map_err(|error| Error::refused(format!("{name} is damaged: {error}")))
    }

    pub fn with_entries(&self, entries: &[tree::TreeEntry], hard_links: Option<bool>) -> Vec<u8> {
        let marked =
            |entry: &tree::TreeEntry| ManifestEntry { mark: self.marks.get(&entry.path).cloned(), ..entry.into() };
        Self { entries: entries.iter().map(marked).collect(), hard_links, ..self.clone() }.to_bytes()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec_pretty(self).expect("a manifest is plain data")
    }

    /// Whether the level loaded, and needed nothing that the backup lacks. The first release did not look.
    pub fn vouches_for_its_level(&self) -> bool {
        self.shared.is_some() && self.damage.is_none() && self.left_out.is_empty()
    }

    pub fn by_path(&self) -> HashMap<&StoredPath, &ManifestEntry> {
        self.entries.iter().map(|entry| (&entry.path, entry)).collect()
    }

    /// Each entry that the hashed `tree` no longer holds as it was, with what is wrong.
    pub fn mismatches(&self, tree: &Tree) -> Vec<(StoredPath, &'static str)> {
        let now: HashMap<_, _> = tree.entries.iter().map(|entry| (&entry.path, ManifestEntry::from(entry))).collect();
        let mismatch = |then: &ManifestEntry| match now.get(&then.path) {
            None => Some("it is missing"),
            Some(now) if now.entry_type != then.entry_type || now.target != then.target => Some("it was replaced"),
            Some(now) if now.hash != then.hash => Some("its bytes do not match their hash"),
            Some(_) => None,
        };
        self.entries.iter().filter_map(|then| Some((then.path.clone(), mismatch(then)?))).collect()
    }
}

/// A backup's files with their hashes, and each one that its manifest disagrees with.
pub fn read_backup(backup: &Path, progress: &Progress) -> Result<(Tree, Vec<(StoredPath, &'static str)>)> {
    progress.go_on()?;
    let tree = Tree::walk(backup, &[])?.hashed(&Progress::default())?;
    let mismatches = Manifest::of(backup)?.map(|manifest| manifest.mismatches(&tree)).unwrap_or_default();
    Ok((tree, mismatches))
}
