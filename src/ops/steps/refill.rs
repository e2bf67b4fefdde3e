//! Making a level's folder hold other files. The folder itself stays, since a shell or an editor may be in it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::folders;
use crate::base::error::Result;
use crate::base::names;
use crate::disk::tree::{Item, Origin, Shape, Tree, TreeEntry};
use crate::disk::{Action, Change, Expectation, Progress, StoredPath};
use crate::history::backup_folders::BEFORE_RESTORE;
use crate::library::{Level, Library};

/// What a level's folder holds, and what it is to hold.
pub struct Refill {
    now: BTreeMap<StoredPath, TreeEntry>,
    /// Their files have hashes, unless they are made anew.
    items: Vec<Item>,
    staying: Vec<&'static str>,
    /// Paths that are neither written nor removed.
    untouched: Vec<StoredPath>,
}

impl Refill {
    pub fn of(level: &Level, mut items: Vec<Item>, untouched: Vec<StoredPath>) -> Result<Self> {
        let staying = folders::staying_in(level);
        items.retain(|item| !staying.iter().any(|name| item.entry.path.as_path().starts_with(name)));
        let tree = Tree::without(&staying, &level.path, &level.document_paths())?.hashed(&Progress::default())?;
        let now = tree.entries.into_iter().map(|entry| (entry.path.clone(), entry)).collect();
        Ok(Self { now, items, staying, untouched })
    }

    fn is_there(&self, item: &Item) -> bool {
        self.now.get(&item.entry.path).is_some_and(|own| own.shape == item.entry.shape && own.hash == item.entry.hash)
    }

    /// Children before their parents.
    fn surplus(&self) -> Vec<&TreeEntry> {
        let wanted: HashSet<_> = self.items.iter().map(|item| &item.entry.path).chain(&self.untouched).collect();
        self.now.values().rev().filter(|entry| !wanted.contains(&entry.path)).collect()
    }

    pub fn changes_nothing(&self) -> bool {
        self.surplus().is_empty() && self.items.iter().all(|item| self.is_there(item))
    }

    /// Links, and a name that turns into a folder or into another letter case, have no step of their own.
    fn goes_file_by_file(&self, folder: &Path) -> bool {
        let spelling = |path: &StoredPath| names::canonical(path.as_path().as_os_str());
        let going: HashSet<_> = self.surplus().iter().map(|entry| spelling(&entry.path)).collect();
        let is_simple = |Item { entry, .. }: &Item| match self.now.get(&entry.path) {
            Some(own) => own.shape == Shape::File && entry.shape == Shape::File,
            None => !matches!(entry.shape, Shape::Link(_)) && !going.contains(&spelling(&entry.path)),
        };
        self.items.iter().all(|item| self.is_there(item) || is_simple(item))
            && self.surplus().iter().all(|entry| !entry.path.under(folder).is_symlink())
    }

    /// Adds the steps, starting with a backup of what the folder holds now.
    pub fn add_to(mut self, change: &mut Change, library: &Library, level: &Level, source: &str) -> Result<()> {
        change.notes.extend(self.staying.iter().map(|name| format!("{name} stays as it is.")));
        if !self.goes_file_by_file(&level.path) {
            for entry in self.untouched.iter().filter_map(|path| self.now.get(path)) {
                self.items.push(Item { entry: entry.clone(), origin: Origin::Copy(entry.path.under(&level.path)) });
            }
            let says = format!("Copy {source} into its place");
            return folders::swap(change, library, level, self.items, &self.staying, BEFORE_RESTORE, says);
        }
        folders::back_up(change, library, level, BEFORE_RESTORE)?;
        let surplus: Vec<_> = self.surplus().into_iter().cloned().collect();
        let mut new_folders = BTreeMap::<PathBuf, Vec<Item>>::new();
        for mut item in std::mem::take(&mut self.items) {
            if self.is_there(&item) {
                continue;
            }
            let name = item.entry.path.clone();
            let path = item.entry.path.under(&level.path);
            match self.outermost_new_folder(&item) {
                Some(folder) => {
                    item.entry.path = StoredPath::within(&folder, name.as_path())?;
                    new_folders.entry(folder).or_default().push(item);
                }
                None => {
                    self.expect(change, &name, &path);
                    let succeeds = if let Origin::Copy(from) = &item.origin { Some(from.clone()) } else { None };
                    let write = Action::Write { path, producer: item.into_producer(), succeeds };
                    change.step(format!("Write {name} from {source}"), write);
                }
            }
        }
        for (folder, items) in new_folders {
            let says = format!("Copy the folder {} from {source}", folder.display());
            change.step(says, Action::Place { path: level.path.join(folder), items });
        }
        for TreeEntry { path: name, shape, .. } in surplus {
            let path = name.under(&level.path);
            if shape == Shape::Folder {
                change.step(format!("Remove the emptied folder {name}"), Action::RemoveIfEmpty(path));
            } else {
                self.expect(change, &name, &path);
                change.step(format!("Remove {name}, which {source} does not have"), Action::Remove(path));
            }
        }
        Ok(())
    }

    fn outermost_new_folder(&self, item: &Item) -> Option<PathBuf> {
        let folders = item.entry.path.as_path().ancestors().skip(usize::from(item.entry.shape != Shape::Folder));
        let is_new = |folder: &&Path| StoredPath::new(folder.into()).is_some_and(|own| !self.now.contains_key(&own));
        folders.filter(is_new).last().map(Path::to_owned)
    }

    fn expect(&self, change: &mut Change, name: &StoredPath, path: &Path) {
        change.expects.push(Expectation::file(path, self.now.get(name).and_then(|entry| entry.hash)));
    }
}
