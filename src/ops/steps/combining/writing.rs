//! The steps that write a [`Rewrite`].

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::super::{arrival, folders, replace, survey};
use super::Rewrite;
use crate::base::error::{Error, Result};
use crate::base::{names, platform, text};
use crate::disk::look::Hash;
use crate::disk::tree::{Item, Origin};
use crate::disk::{Action, Change, Expectation, Producer, Step, StoredPath, changed_meanwhile};
use crate::level::Role;
use crate::query::edition::{File, Whereabouts};

/// When the level gets a backup first, and with which label.
#[derive(Clone, Copy)]
pub enum Backing {
    Always(&'static str),
    /// Versions and the ring keep only its documents and its text.
    IfMediaGo(&'static str),
}

impl Rewrite<'_> {
    pub fn add_to(mut self, change: &mut Change, backing: Backing) -> Result<()> {
        let (library, level) = (self.library, self.level);
        level.refuse_if_frozen()?;
        let files: Vec<_> =
            self.changed_files().into_iter().map(|(path, file)| (path.clone(), file.cloned())).collect();
        let loses_media = files.iter().any(|(path, _)| self.mine.files.contains_key(path) && !self.mine.is_text(path));
        match backing {
            Backing::IfMediaGo(_) if !loses_media && level.damage().is_none() => {}
            Backing::Always(label) | Backing::IfMediaGo(label) => _ = folders::back_up(change, library, level, label)?,
        }
        if files.iter().any(|(path, _)| self.mine.is_text(path)) {
            replace::note_rewriting(change, level);
        }
        if level.kind().layout.has(Role::Data) {
            replace::keep_in_ring(change, library, level)?;
        }
        for document in level.reading.documents.iter().filter(|document| document.within.is_none()) {
            match self.documents.remove(&document.role) {
                Some(replacement) => replace::replace(change, library, level, document, replacement)?,
                None => replace::expect_unchanged(change, document),
            }
        }
        self.add_files(change, files)
    }

    fn add_files(&self, change: &mut Change, files: Vec<(PathBuf, Option<File>)>) -> Result<()> {
        let top = self.level.top();
        let mut new_folders = BTreeMap::<PathBuf, Vec<Item>>::new();
        let mut spooled = HashSet::new();
        for (name, file) in files {
            let path = top.join(&name);
            let old = self.mine.files.get(&name).map(|old| old.hash);
            let shown = text::slashed(&name);
            self.refuse_if_in_the_way(&name, old.is_some())?;
            change.expects.push(Expectation::file(&path, old));
            let Some(file) = file else {
                change.step(format!("Remove {shown}; undo brings it back"), Action::Remove(path));
                continue;
            };
            if old.is_some() {
                let write = Action::Write { path, producer: self.producer(&file)?, succeeds: None };
                change.step(format!("Write {shown} {}", self.origin), write);
                continue;
            }
            let outermost = name.ancestors().filter(|above| !top.join(above).exists()).last().unwrap_or(&name);
            let within = StoredPath::within(outermost, &name)?;
            let item = match file.whereabouts {
                Whereabouts::Archive(number) => {
                    spooled.insert(number);
                    Item::file(within, file.stamp, Some(file.hash), Origin::Spooled(number))
                }
                Whereabouts::Disk(from) => Item::file(within, file.stamp, Some(file.hash), Origin::Copy(from)),
                _ => Item::made(within, self.producer(&file)?),
            };
            new_folders.entry(outermost.to_owned()).or_default().push(item);
        }
        for (name, items) in new_folders {
            let is_a_file = items[0].entry.path.is_top();
            let says = match is_a_file {
                true => format!("Add {}", text::slashed(&name)),
                false => format!("Add the folder {}, with {}", text::slashed(&name), text::count(items.len(), "file")),
            };
            let items = if is_a_file { items } else { Item::with_folders(items) };
            change.step(says, Action::Place { path: top.join(name), items });
        }
        if let Some(archive) = self.archive.clone().filter(|_| !spooled.is_empty()) {
            let action = survey::spool(archive, spooled, self.level.path.clone());
            change.steps.insert(0, Step { says: "Unpack the files that are new".into(), action });
        }
        Ok(())
    }

    /// A link on the way could lead out of the level.
    fn refuse_if_in_the_way(&self, name: &Path, is_known: bool) -> Result<()> {
        let is_in_the_way = |above: &&Path| {
            let Ok(found) = self.level.top().join(above).symlink_metadata() else { return false };
            if *above == name { !is_known } else { !found.is_dir() }
        };
        let shown = text::slashed(name);
        if let Some(obstacle) = name.ancestors().filter(|above| !above.as_os_str().is_empty()).find(is_in_the_way) {
            let obstacle = text::slashed(obstacle);
            return Err(Error::refused(format!(
                "{shown} has to come, but {obstacle} is in its way. Rename that first"
            )));
        }
        if platform::IS_WINDOWS && !names::suits_windows(name) {
            return Err(Error::refused(format!(
                "{shown} has to come, but Windows cannot have that name. Have it renamed"
            )));
        }
        Ok(())
    }

    fn producer(&self, file: &File) -> Result<Producer> {
        let hash = file.hash;
        match (&file.whereabouts, self.archive.clone()) {
            (Whereabouts::Disk(from), _) => Ok(Producer::Copy { from: from.clone(), hash: Some(hash) }),
            (&Whereabouts::Archive(number), Some(archive)) => Ok(Producer::later(move || {
                let path = archive.path();
                let bytes = arrival::unpack(&archive, path, &[number].into_iter().collect())?.remove(&number);
                bytes.filter(|bytes| Hash::of(bytes) == hash).ok_or_else(|| changed_meanwhile(path))
            })),
            _ => Ok(Producer::bytes(file.bytes()?)),
        }
    }
}
