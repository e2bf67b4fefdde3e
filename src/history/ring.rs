//! The autosave ring: `backups/<level id>/backup_level_<time>.<ending>`. A project's copies are folders, with no ending.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::backup_folders::backups_in;
use super::ring_folders::{Index, PREFIX, copies_in, mostly_omit_hyphens};
use super::rotation::{Past, Rule, has_same_bytes};
use super::shrink::Extent;
use super::{Owner, Settings, Snapshot, Store, new_name, times};
use crate::base::error::{IoContext, Result};
use crate::base::names;
use crate::disk::look::{self, Hash};
use crate::disk::tree::{Item, Origin, Tree, digest};
use crate::disk::{Action, Dated, Producer, Progress, StoredPath};
use crate::level::{DocumentFile, Kind, LevelId, Reading, Role};

impl Store {
    fn ring_index(&self) -> Result<&Index> {
        if let Some(index) = self.ring_index.get() {
            return Ok(index);
        }
        let rings = look::names_in(&self.rings).doing("read", &self.rings)?;
        let mut index = Index::default();
        let by_levels = || mostly_omit_hyphens(&look::names_in(self.levels.as_ref()?).ok()?);
        index.omits_hyphens = mostly_omit_hyphens(&rings).or_else(by_levels).unwrap_or(false);
        for name in rings {
            if let Ok(guid) = uuid::Uuid::try_parse_ascii(name.as_encoded_bytes()) {
                index.by_guid.entry(guid).or_default().push(name);
            }
        }
        Ok(self.ring_index.get_or_init(|| index))
    }

    /// Every folder that holds this ring, or else the one that a new ring gets.
    pub fn ring_folders(&self, owner: &Owner) -> Result<Vec<PathBuf>> {
        let Some(guid) = owner.guid() else { return Ok(vec![self.rings.join(owner.key())]) };
        let index = self.ring_index()?;
        Ok(match index.by_guid.get(&guid) {
            Some(names) => names.iter().map(|name| self.rings.join(name)).collect(),
            None if index.omits_hyphens => vec![self.rings.join(guid.simple().to_string())],
            None => vec![self.rings.join(guid.to_string())],
        })
    }

    /// The owner of each ring, as far as its folder's name tells.
    pub fn ring_owners(&self) -> Result<Vec<Owner>> {
        let names = look::names_in(&self.rings).doing("read", &self.rings)?;
        let owner = |name: &str| {
            let folder = names::unescape(name);
            Owner { id: folder.to_str().and_then(LevelId::new).filter(|id| id.guid().is_some()), folder, kind: None }
        };
        let mut owners: Vec<_> =
            names.iter().filter_map(|name| name.to_str()).filter(|name| !name.starts_with('.')).map(owner).collect();
        let mut seen = std::collections::HashSet::new();
        owners.retain(|owner| seen.insert(owner.key()));
        Ok(owners)
    }

    /// Newest first.
    pub fn autosaves(&self, owner: &Owner) -> Result<Vec<Snapshot>> {
        copies_in(&self.ring_folders(owner)?, self.clock)
    }

    /// The step that adds a sound level to the ring, or `None` if it holds the same as its newest copy.
    pub fn autosave(&self, owner: &Owner, kind: &'static Kind, level: &Reading, past: Past) -> Result<Option<Action>> {
        let folders = self.ring_folders(owner)?;
        let clock = self.clock;
        // In a shared ring every copy is in doubt, and one more of the same would settle nothing.
        let counts = |copy: &&Snapshot| copy.doubt.is_none() || (past.is_shared && !times::is_future(copy.time, clock));
        let newest = past.copies.iter().find(counts);
        let copy = match level.file(Role::Level) {
            Some(file) => file_copy(file, kind, newest),
            None => folder_copy(level, newest.map(|copy| copy.path.as_path()))?,
        };
        let Some((ending, items)) = copy else { return Ok(None) };
        let folder = newest.and_then(|copy| copy.path.parent()).unwrap_or(&folders[0]).to_owned();

        let rule = Rule {
            folder: folder.clone(),
            size: Settings::of(&self.root).ring_size,
            kind,
            extent: Extent::of(kind, level),
            past,
            clock,
        };
        let backups = self.backups_folder(&owner.folder);
        let choose = move || {
            let copies = copies_in(&folders, clock)?;
            let is_taken = |time: &str| copies.iter().any(|copy| copy.id().contains(time));
            let (name, time) =
                new_name::next(&copies, &backups_in(&backups, clock).unwrap_or_default(), clock, is_taken);
            Ok((format!("{PREFIX}{name}{ending}").into(), time))
        };
        let rotate = move |added: &Path| rule.rotation(added);
        Ok(Some(Action::Autosave {
            dated: Dated { folder, choose: Box::new(choose) },
            items,
            rotate: Box::new(rotate),
        }))
    }
}

/// The name's ending, and what to write.
type NewCopy = (String, Vec<Item>);

fn file_copy(file: &DocumentFile, kind: &'static Kind, newest: Option<&Snapshot>) -> Option<NewCopy> {
    if newest.is_some_and(|newest| holds_the_same(newest, file, kind)) {
        return None;
    }
    let ending = format!(".{}{}", file.format, if file.is_encrypted { ".gpg" } else { "" });
    Some((ending, vec![Item::made(StoredPath::top(), Producer::Copy { from: file.path.clone(), hash: file.hash })]))
}

fn holds_the_same(copy: &Snapshot, file: &DocumentFile, kind: &'static Kind) -> bool {
    if has_same_bytes(&copy.path, &file.path, file.hash) {
        return true;
    }
    // Parsing takes a while, and only another format or other spacing can hide the same values.
    let is_indented = |path: &Path| look::start_of(path, 16).is_ok_and(|start| start.contains(&b'\n'));
    let is_spelled_alike =
        DocumentFile::by_ending(&copy.path).format == file.format && is_indented(&copy.path) == is_indented(&file.path);
    if is_spelled_alike || file.is_encrypted {
        return false;
    }
    let is_all_understood = |file: &DocumentFile| file.content.as_ref().is_some_and(|own| own.obstacle().is_none());
    is_all_understood(file)
        && copy.read(Role::Level, kind).is_some_and(|copy| is_all_understood(&copy) && copy.same_as(file))
}

fn folder_copy(project: &Reading, newest: Option<&Path>) -> Result<Option<NewCopy>> {
    let read: HashMap<_, _> = project.files().filter_map(|file| Some((&file.path, file.hash?))).collect();
    let mut items = Vec::new();
    for (path, stamp) in project.autosaved().into_iter().filter_map(|(path, stamp)| Some((path, stamp?))) {
        let hash = match read.get(&path) {
            Some(hash) => *hash,
            None => Hash::of_file(&path).doing("read", &path)?,
        };
        items.push(Item::file(StoredPath::within(&project.path, &path)?, stamp, Some(hash), Origin::Copy(path)));
    }
    let items = Item::with_folders(items);
    let newest = newest.and_then(|copy| Tree::walk(copy, &[]).ok()?.hashed(&Progress::default()).ok());
    let is_new = newest.is_none_or(|newest| {
        digest(&newest.entries) != digest(&items.iter().map(|item| item.entry.clone()).collect::<Vec<_>>())
    });
    Ok(if is_new { Some((String::new(), items)) } else { None })
}
