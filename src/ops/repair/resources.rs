//! `resource-missing`: finds a renamed file again, or copies it from a backup.

use std::path::{Path, PathBuf};

use super::Job;
use crate::base::error::Result;
use crate::base::names;
use crate::disk::look::Hash;
use crate::disk::tree::{Entry, Tree};
use crate::disk::{Action, Expectation, Producer};
use crate::history::Snapshot;
use crate::history::manifest::Manifest;
use crate::kinds::{Resource, Source};
use crate::library::missing_resources;

/// A backup's intact copy of a file.
struct Saved {
    backup: Snapshot,
    path: PathBuf,
    hash: Hash,
    size: u64,
}

impl Job<'_> {
    pub(super) fn bring_back(&mut self, resources: &[Resource]) -> Result<()> {
        let level = self.level;
        let missing = missing_resources(&level.path, resources);
        if missing.is_empty() {
            return Ok(());
        }
        let tree = Tree::without(&crate::ops::folders::staying_in(level), &level.path, &[])?;
        let named = resources
            .iter()
            .flat_map(|resource| &resource.sources)
            .filter_map(Source::inside)
            .map(|file| level.path.join(file));
        let in_use: std::collections::HashSet<_> = named
            .chain(level.document_paths())
            .chain(level.find_cover().filter(|_| !level.card().needs_cover))
            .collect();
        let mut spare: Vec<&Entry> =
            tree.files().filter(|file| !in_use.contains(&file.path.under(&level.path))).collect();
        for (name, first) in missing {
            // Of the places where it may lie, the one that a backup knows.
            let places = resources
                .iter()
                .filter(|resource| resource.name == name)
                .flat_map(|resource| &resource.sources)
                .filter_map(Source::inside);
            let known = places
                .map(|place| Ok(self.in_a_backup(place)?.map(|saved| (place.to_owned(), saved))))
                .find_map(Result::transpose)
                .transpose()?;
            let (wanted, saved) = known.map_or((first, None), |(place, saved)| (place, Some(saved)));
            let home = level.path.join(&wanted);
            let has_its_bytes = |file: &&Entry| {
                saved.as_ref().is_some_and(|saved| {
                    file.stamp.size == saved.size
                        && Hash::of_file(&file.path.under(&level.path)).is_ok_and(|hash| hash == saved.hash)
                })
            };
            let alike: Vec<_> =
                (0..spare.len()).filter(|&index| spelled_alike(spare[index].path.as_path(), &wanted)).collect();
            // In a project, code may use a file that only looks spare.
            let renamed = if let [only] = alike[..] {
                Some(only)
            } else {
                spare.iter().position(has_its_bytes).filter(|_| !level.kind().is_project())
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

    fn in_a_backup(&self, wanted: &Path) -> Result<Option<Saved>> {
        let owner = self.planner.library.owner_of(self.level);
        let intact = |backup: Snapshot| {
            let path = backup.path.join(wanted);
            let (size, hash) =
                (path.symlink_metadata().ok().filter(|file| file.is_file())?.len(), Hash::of_file(&path).ok()?);
            let manifest = Manifest::of(&backup.path).ok().flatten();
            let recorded = manifest
                .and_then(|manifest| manifest.entries.into_iter().find(|entry| entry.path.as_path() == wanted)?.hash);
            (backup.doubt.is_none() && recorded.is_none_or(|recorded| recorded == hash)).then_some(Saved {
                backup,
                path,
                hash,
                size,
            })
        };
        Ok(self.planner.library.history_of(&owner)?.into_iter().find_map(intact))
    }
}

/// The same name but for letter case or Unicode form.
fn spelled_alike(a: &Path, b: &Path) -> bool {
    names::canonical(a.as_os_str()) == names::canonical(b.as_os_str())
}
