//! `resource-missing`: finds a renamed file again, or copies it from a backup.

use std::path::{Path, PathBuf};

use super::{Repairing, Role};
use crate::base::error::Result;
use crate::base::{names, text};
use crate::disk::look::Hash;
use crate::disk::tree::{Tree, TreeEntry};
use crate::disk::{Action, Expectation, Producer};
use crate::history::Snapshot;
use crate::history::manifest::Manifest;
use crate::level::{Resource, Source, missing_resources};
use crate::ops::steps::folders;

/// A backup's intact copy of a file.
struct Saved {
    backup: Snapshot,
    path: PathBuf,
    hash: Hash,
    size: u64,
}

impl Repairing<'_> {
    pub(super) fn bring_back(&mut self, resources: &[Resource]) -> Result<()> {
        let level = self.level;
        let missing = missing_resources(&level.path, resources);
        if missing.is_empty() || !level.kind().layout.has_media() {
            return Ok(());
        }
        let tree = Tree::without(&folders::staying_in(level), &level.path, &[])?;
        let named = resources
            .iter()
            .flat_map(|resource| &resource.sources)
            .filter_map(Source::inside)
            .map(|file| level.path.join(file));
        let in_use: std::collections::HashSet<_> = named
            .chain(level.document_paths())
            .chain(if level.card().needs_cover { None } else { level.find_cover() })
            .collect();
        let mut spare: Vec<&TreeEntry> =
            tree.files().filter(|file| !in_use.contains(&file.path.under(&level.path))).collect();
        let unused = level.unused_files().and_then(Result::ok).unwrap_or_default();
        for (name, first) in missing.clone() {
            // Of the places where it may lie, the one that a backup knows.
            let places = resources
                .iter()
                .filter(|resource| resource.name == name)
                .flat_map(|resource| &resource.sources)
                .filter_map(Source::inside);
            let (wanted, saved) = match self.first_in_a_backup(places)? {
                Some((place, saved)) => (place, Some(saved)),
                None => (first, None),
            };
            let home = level.path.join(&wanted);
            let has_its_bytes = |file: &&TreeEntry| {
                saved.as_ref().is_some_and(|saved| {
                    file.stamp.size == saved.size
                        && Hash::of_file(&file.path.under(&level.path)).is_ok_and(|hash| hash == saved.hash)
                })
            };
            let alike: Vec<_> =
                (0..spare.len()).filter(|&index| spelled_alike(spare[index].path.as_path(), &wanted)).collect();

            let renamed = if let [only] = alike[..] {
                Some(only)
            } else if level.kind().layout.may_use_any_file() {
                None
            } else if saved.is_some() {
                spare.iter().position(has_its_bytes)
            } else {
                // With nothing to compare, it takes one missing and one unused file of the type.
                let is_alike = |file: &&PathBuf| has_same_ending(file, &wanted);
                let missing_alike = missing.iter().map(|(_, file)| file).filter(is_alike).count();
                match (missing_alike, &unused.iter().filter(is_alike).collect::<Vec<_>>()[..]) {
                    (1, [only]) => spare.iter().position(|file| file.path.as_path() == *only),
                    _ => None,
                }
            };
            let is_behind_a_link = home.ancestors().take_while(|part| *part != level.path).any(Path::is_symlink);
            match (renamed, saved) {
                _ if is_behind_a_link => self
                    .change
                    .notes
                    .push(format!("{} lies behind a link that leads nowhere. Put the link right.", wanted.display())),
                (Some(index), _) => {
                    let file = spare.swap_remove(index);
                    self.done.push(format!("Rename {} back to {}", file.path, wanted.display()));
                    self.rename(&file.path.under(&level.path), &home);
                }
                (None, Some(saved)) => {
                    let age = saved.backup.describe(self.planner.library.clock);
                    self.done.push(format!("Copy {} back from {age}", wanted.display()));
                    self.change.expects.push(Expectation::Absent(home.clone()));
                    let producer = Producer::Copy { from: saved.path, hash: Some(saved.hash) };
                    self.change.step(
                        format!("Write {} from {}", wanted.display(), saved.backup.id()),
                        Action::Write { path: home, producer, succeeds: None },
                    );
                }
                (None, None) => self.change.notes.push(format!(
                    "{} is in no backup, and no file here is it. Put it back by hand.",
                    wanted.display()
                )),
            }
        }
        Ok(())
    }

    /// A file that a project names and lacks comes back alone, and the rest stays as it is.
    pub(super) fn bring_back_wanted_files(&mut self) -> Result<()> {
        let library = self.planner.library;
        let level = self.level;
        if !level.kind().layout.has(Role::Data) {
            return Ok(());
        }
        for (snapshot, file) in library.wanted_files(&library.check(&level.path)) {
            level.refuse_if_frozen()?;
            let name = text::slashed(&file);
            let path = level.path.join(&file);
            self.done.push(format!("Copy {name} back from {}", snapshot.describe(library.clock)));
            self.change.expects.push(Expectation::Absent(path.clone()));
            let producer = Producer::Copy { from: snapshot.path.join(&file), hash: None };
            self.change
                .step(format!("Write {name} from {}", snapshot.id()), Action::Write { path, producer, succeeds: None });
        }
        Ok(())
    }

    fn first_in_a_backup<'a>(&self, places: impl Iterator<Item = &'a Path>) -> Result<Option<(PathBuf, Saved)>> {
        for place in places {
            if let Some(saved) = self.in_a_backup(place)? {
                return Ok(Some((place.to_owned(), saved)));
            }
        }
        Ok(None)
    }

    fn in_a_backup(&self, wanted: &Path) -> Result<Option<Saved>> {
        let owner = self.planner.library.owner_of(self.level);
        let intact = |backup: Snapshot| {
            let path = backup.path.join(wanted);
            let size = path.symlink_metadata().ok().filter(|file| file.is_file())?.len();
            let hash = Hash::of_file(&path).ok()?;
            let manifest = Manifest::of(&backup.path).ok().flatten();
            let recorded = manifest
                .and_then(|manifest| manifest.entries.into_iter().find(|entry| entry.path.as_path() == wanted)?.hash);
            if backup.doubt.is_some() || recorded.is_some_and(|recorded| recorded != hash) {
                return None;
            }
            Some(Saved { backup, path, hash, size })
        };
        Ok(self.planner.library.history_of(&owner)?.into_iter().find_map(intact))
    }
}

fn has_same_ending(a: &Path, b: &Path) -> bool {
    a.extension().zip(b.extension()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// The same name but for letter case or Unicode form.
fn spelled_alike(a: &Path, b: &Path) -> bool {
    names::canonical(a.as_os_str()) == names::canonical(b.as_os_str())
}
