//! The autosave ring: `backups/<level id>/backup_level_<time>.<ending>`. A project's copies are folders, with no ending.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use chrono::TimeDelta;

use super::backups::backups_in;
use super::{Owner, Settings, Snapshot, SnapshotType, Store, newest_first, times};
use crate::base::clock::Clock;
use crate::base::error::{IoContext, Result};
use crate::base::{names, text};
use crate::disk::look::{self, Hash};
use crate::disk::tree::{Item, Origin, Tree, digest};
use crate::disk::{Action, Dated, Producer, Progress, Rotation, StoredPath};
use crate::kinds::{DocumentFile, LevelId, Reading, Role};

pub const PREFIX: &str = "backup_level_";
const ENDINGS: [&str; 4] = ["json", "blob", "json.gpg", "blob.gpg"];

/// The ring folders that are named after a guid, however they spell it.
#[derive(Debug, Default)]
pub(super) struct Index(OnceLock<HashMap<uuid::Uuid, Vec<OsString>>>);

impl Store {
    /// The name that a new ring of `owner` gets.
    pub fn ring_path(&self, owner: &Owner) -> PathBuf {
        self.rings.join(match (owner.id.as_ref().and_then(LevelId::guid), &owner.id) {
            (Some(guid), _) => guid.to_string(),
            (None, Some(id)) => names::escape(id.as_str().as_ref()),
            (None, None) => names::escape(&owner.folder),
        })
    }

    /// Every folder that holds this ring: the game's spelling of an id is not documented.
    pub fn ring_folders(&self, owner: &Owner) -> Result<Vec<PathBuf>> {
        let Some(guid) = owner.id.as_ref().and_then(LevelId::guid) else { return Ok(vec![self.ring_path(owner)]) };
        if self.ring_index.0.get().is_none() {
            let mut index = HashMap::<_, Vec<_>>::new();
            for name in look::names_in(&self.rings).doing("read", &self.rings)? {
                if let Ok(guid) = uuid::Uuid::try_parse_ascii(name.as_encoded_bytes()) {
                    index.entry(guid).or_default().push(name);
                }
            }
            self.ring_index.0.get_or_init(|| index);
        }
        let spellings = self.ring_index.0.get().and_then(|index| index.get(&guid));
        Ok(spellings.map_or_else(
            || vec![self.ring_path(owner)],
            |names| names.iter().map(|name| self.rings.join(name)).collect(),
        ))
    }

    /// The owner of each ring, as far as its folder's name tells.
    pub fn ring_owners(&self) -> Result<Vec<Owner>> {
        let names = look::names_in(&self.rings).doing("read", &self.rings)?;
        let owner = |name: &str| {
            let folder = names::unescape(name);
            Owner { id: folder.to_str().and_then(LevelId::new), folder }
        };
        let mut owners: Vec<_> =
            names.iter().filter_map(|name| name.to_str()).filter(|name| !name.starts_with('.')).map(owner).collect();
        let mut seen = std::collections::HashSet::new();
        owners.retain(|owner| seen.insert(self.ring_path(owner)));
        Ok(owners)
    }

    /// Newest first.
    pub fn autosaves(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        copies_in(&self.ring_folders(owner)?, self.clock)
    }

    /// The step that adds a sound level to the ring, or `None` if it equals the newest copy.
    /// A ring that `is_shared` by two levels is not rotated.
    pub fn autosave(&self, owner: &Owner, level: &Reading, is_shared: bool) -> Result<Option<Action>> {
        let (folders, clock) = (self.ring_folders(owner)?, self.clock);
        let copies = copies_in(&folders, clock)?;
        let newest = copies.first().map(|copy| copy.path.as_path());
        let copy = match level.file(Role::Level) {
            Some(file) => file_copy(file, newest),
            None => folder_copy(level, newest)?,
        };
        let Some((ending, items)) = copy else { return Ok(None) };
        let folder = copies.first().and_then(|copy| copy.path.parent()).unwrap_or(&folders[0]).to_owned();

        let (ring, ring_size) = (folders.clone(), Settings::of(&self.root).ring_size);
        let backups = self.backups_folder(&owner.folder);
        let choose = move || {
            let copies = copies_in(&folders, clock)?;
            let is_taken = |time: &str| copies.iter().any(|copy| copy.id().contains(time));
            let (name, time) = times::next(&copies, &backups_in(&backups, clock).unwrap_or_default(), clock, is_taken);
            Ok((format!("{PREFIX}{name}{ending}").into(), time))
        };
        let rotate = move |added: &Path| Ok(rotation(copies_in(&ring, clock)?, added, ring_size, is_shared, clock));
        Ok(Some(Action::Autosave {
            dated: Dated { folder, choose: Box::new(choose) },
            items,
            rotate: Box::new(rotate),
        }))
    }
}

/// The name's ending, and what to write.
type NewCopy = (String, Vec<Item>);

fn file_copy(file: &DocumentFile, newest: Option<&Path>) -> Option<NewCopy> {
    let is_as_large = |copy: &&Path| copy.metadata().ok().map(|copy| copy.len()) == file.stamp.map(|stamp| stamp.size);
    let newest_hash = newest.filter(is_as_large).and_then(|copy| Hash::of_file(copy).ok());
    let is_new = newest_hash.is_none() || newest_hash != file.hash.or_else(|| Hash::of_file(&file.path).ok());
    let ending = format!(".{}{}", file.format, if file.is_encrypted { ".gpg" } else { "" });
    is_new.then(|| {
        (ending, vec![Item::made(StoredPath::top(), Producer::Copy { from: file.path.clone(), hash: file.hash })])
    })
}

fn folder_copy(project: &Reading, newest: Option<&Path>) -> Result<Option<NewCopy>> {
    let read: HashMap<_, _> = project.files().filter_map(|file| Some((&file.path, file.hash?))).collect();
    let mut items = Vec::new();
    for (path, stamp) in project.autosaved().into_iter().filter_map(|(path, stamp)| Some((path, stamp?))) {
        let hash = read.get(&path).map_or_else(|| Hash::of_file(&path), |hash| Ok(*hash)).doing("read", &path)?;
        items.push(Item::file(StoredPath::within(&project.path, &path)?, stamp, Some(hash), Origin::Copy(path)));
    }
    let items = Item::with_folders(items);
    let newest = newest.and_then(|copy| Tree::walk(copy, &[]).ok()?.hashed(&Progress::default()).ok());
    let is_new = newest.is_none_or(|newest| {
        digest(&newest.entries) != digest(&items.iter().map(|item| item.entry.clone()).collect::<Vec<_>>())
    });
    Ok(is_new.then(|| (String::new(), items)))
}

/// Only what matches the game's name pattern.
pub(super) fn copies_in(folders: &[PathBuf], clock: Clock) -> Result<Vec<Snapshot>> {
    let mut found = Vec::new();
    for folder in folders {
        for name in look::names_in(folder).doing("read", folder)? {
            let Some(rest) = name.to_str().and_then(|name| name.strip_prefix(PREFIX)) else { continue };
            let (path, (time, ending)) =
                (folder.join(&name), rest.split_once('.').map_or((rest, None), |(time, ending)| (time, Some(ending))));
            let fits = ending
                .map_or(path.is_dir() && !path.is_symlink(), |ending| ENDINGS.contains(&ending) && !path.is_dir());
            found.extend(times::parse_exact(time).filter(|_| fits).map(|named| (named, path)));
        }
    }
    let times = times::resolve(&found.iter().map(|(named, path)| (*named, path.as_path())).collect::<Vec<_>>(), clock);
    let snapshot = |((_, path), time): ((_, PathBuf), _)| Snapshot {
        sort: SnapshotType::Autosave,
        only: path.extension().map(|_| Role::Level.into()),
        path,
        time,
        label: None,
    };
    let mut copies: Vec<_> = found.into_iter().zip(times).map(snapshot).collect();
    newest_first(&mut copies);
    Ok(copies)
}

/// `added` is sound and always stays, so the ring never loses its only sound copy.
fn rotation(copies: Vec<Snapshot>, added: &Path, size: usize, is_shared: bool, clock: Clock) -> Rotation {
    let held = |reason: String| {
        Rotation::Held(format!("The ring holds {} and none was removed: {reason}.", text::count(copies.len(), "copy")))
    };
    let ahead = copies.iter().rfind(|copy| copy.time > clock.now() + TimeDelta::hours(1));
    match ahead {
        _ if copies.len() <= size => Rotation::Remove(Vec::new()),
        _ if is_shared => held("another level has the same id".into()),
        Some(copy) => held(format!("{} is dated over an hour ahead, in the future. Check the clock", copy.id())),
        None => Rotation::Remove(
            copies.into_iter().filter(|copy| copy.path != added).skip(size - 1).map(|copy| copy.path).collect(),
        ),
    }
}
