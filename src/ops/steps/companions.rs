//! The documents that lie beside a level which is one file, and go wherever it goes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::replace;
use crate::base::error::{IoContext, Result};
use crate::base::text;
use crate::codec::json::{self, Index};
use crate::disk::look::{self, Hash};
use crate::disk::tree::Item;
use crate::disk::{Action, Change, Expectation, Producer, StoredPath};
use crate::level::{CardEdit, DocumentFile, Kind, LevelId, Source, single};
use crate::library::Level;

/// Each by its path from the folder that the level lies in.
pub type Companions = Vec<(PathBuf, DocumentFile)>;

pub fn of(level: &Level) -> Companions {
    level
        .reading
        .companions()
        .filter_map(|(path, document)| Some((path.to_owned(), document.file()?.clone())))
        .collect()
}

fn differing<'a>(level: &'a Level, copies: &'a Companions) -> impl Iterator<Item = &'a (PathBuf, DocumentFile)> {
    copies.iter().filter(|(path, copy)| copy.is_sound() && Hash::of_file(&level.top().join(path)).ok() != copy.hash)
}

pub fn are_current(level: &Level, copies: &Companions) -> bool {
    differing(level, copies).next().is_none()
}

/// Adds the steps that make the level's companions these. One that it has gained since stays.
pub fn restore(change: &mut Change, level: &Level, copies: &Companions, origin: &str) -> Result<()> {
    for (name, copy) in differing(level, copies) {
        let path = level.top().join(name);
        let old = crate::base::error::if_found(Hash::of_file(&path)).doing("read", &path)?;
        if let Some(damaged) = level.reading.files().find(|file| file.path == path && file.is_damaged()) {
            replace::keep_as_bak(change, damaged)?;
        }
        change.expects.push(Expectation::file(&path, old));
        let write = Action::Write { path, producer: copy.producer(), succeeds: None };
        change.step(format!("Write {} {origin}", text::slashed(name)), write);
    }
    for (name, _) in copies.iter().filter(|(_, copy)| !copy.is_sound()) {
        change.notes.push(format!("That snapshot's {} is damaged, so the level's stays.", text::slashed(name)));
    }
    Ok(())
}

/// Adds the steps that remove those which are the level's alone. A copy of it may name another's.
pub fn remove(change: &mut Change, level: &Level) {
    let Some(described) = level.kind().layout.described() else { return };
    let mut emptied = Vec::new();
    for (name, file) in of(level).into_iter().filter(|(name, _)| described.belongs_to(&level.path, name)) {
        emptied.extend(file.path.parent().filter(|folder| *folder != level.top()).map(Path::to_owned));
        change.step(format!("Remove {}", text::slashed(&name)), Action::Remove(file.path));
    }
    emptied.dedup();
    for folder in emptied {
        change.step(
            format!("Remove {}, if that leaves it empty", text::file_name(&folder)),
            Action::RemoveIfEmpty(folder),
        );
    }
}

/// A level that is one file, on its way to the place of a change's level.
pub struct Placing<'a> {
    pub kind: &'static Kind,
    /// What its file was called.
    pub former_name: &'a Path,
    pub bytes: Vec<u8>,
    pub new_id: Option<LevelId>,
    /// Its companions, and any media that come along.
    pub others: Vec<(PathBuf, Vec<u8>)>,
}

impl Placing<'_> {
    pub fn bytes_of(companions: &Companions) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let bytes = |(path, file): &(PathBuf, DocumentFile)| {
            Ok((path.clone(), replace::bytes_of(file, crate::level::Role::Data)?))
        };
        companions.iter().map(bytes).collect()
    }

    /// Under another name its companions have other places, and it has to name them there.
    fn follow_name(&mut self, new_file: &Path) {
        let [old, new] = [self.former_name, new_file].map(single::stem);
        let Some(described) = self.kind.layout.described().filter(|_| old != new) else { return };
        let mut moved = BTreeMap::new();
        for (path, _) in self.others.iter_mut().filter(|(path, _)| described.belongs_to(self.former_name, path)) {
            if let Some(rest) = text::slashed(path).get(old.len()..) {
                let name = format!("{new}{rest}");
                moved.insert(std::mem::replace(path, name.split('/').collect()), name);
            }
        }
        let index = Index::of(std::mem::take(&mut self.bytes));
        let mut values = BTreeMap::new();
        for value in described.named_by.iter().flat_map(|pointer| pointer.find(&index)) {
            if let Some(Source::Inside(path)) = index.string(value).map(|name| Source::relative(&name))
                && let Some(name) = moved.get(&path)
            {
                values.insert(value, json::quoted(name));
            }
        }
        self.bytes = index.with_values(&values);
    }

    pub fn add_to(mut self, change: &mut Change, says: String) -> Result<()> {
        let path = change.level.clone();
        self.follow_name(&path);
        if let Some(id) = self.new_id
            && let Ok(edited) = self.kind.edit_card(&self.bytes, &CardEdit::Id(id.clone()))
        {
            change.notes.push(format!("It gets an id of its own: {id}"));
            self.bytes = edited;
        }
        change.expects.push(Expectation::Absent(path.clone()));
        let items = vec![Item::made(StoredPath::top(), Producer::bytes(self.bytes))];
        change.step(says, Action::Place { path: path.clone(), items });
        for (name, bytes) in self.others {
            let home = self.kind.layout.top(&path).join(&name);
            let name = text::slashed(&name);
            if !look::is_taken(&home).doing("read", &home)? {
                change.expects.push(Expectation::Absent(home.clone()));
                let write = Action::Write { path: home, producer: Producer::bytes(bytes), succeeds: None };
                change.step(format!("Write {name}"), write);
            } else if Hash::of_file(&home).ok() != Some(Hash::of(&bytes)) {
                change.notes.push(format!("Another {name} is there already, and stays as it is."));
            }
        }
        Ok(())
    }
}
