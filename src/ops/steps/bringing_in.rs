//! Copying media into a level: under a free name, and never a second time.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::error::{IoContext, Result};
use crate::base::{names, text};
use crate::disk::look::{self, Stamp};
use crate::disk::tree::Tree;
use crate::disk::{Action, Change, Expectation, Producer};
use crate::level::pair;
use crate::library::{Level, is_never_unused};

/// Where the game keeps a level's media, in the levels that have this folder.
const MEDIA_FOLDER: &str = "resources";

pub struct Intake<'a> {
    level: &'a Level,
    /// Each file that the level has or is about to get: its path there, where it can be read now, and its size.
    files: Vec<(String, PathBuf, u64)>,
    /// In canonical form: the names that are there, and those that the level has for something that is missing.
    taken: HashSet<String>,
    folder: &'static str,
}

impl<'a> Intake<'a> {
    pub fn of(level: &'a Level) -> Result<Self> {
        let tree = Tree::walk(&level.path, &[])?;
        let mut taken: HashSet<_> =
            tree.entries.iter().map(|entry| names::canonical(entry.path.to_string().as_ref())).collect();
        for source in level.resources().iter().flat_map(|resource| &resource.sources).chain(&level.card().cover) {
            taken.extend(source.inside().map(|file| names::canonical(text::slashed(file).as_ref())));
        }
        let mut files = Vec::new();
        for file in tree.files().filter(|file| !is_never_unused(&level.path, file.path.as_path())) {
            files.push((text::slashed(file.path.as_path()), file.path.under(&level.path), file.stamp.size));
        }
        let folder = if level.path.join(MEDIA_FOLDER).is_dir() { MEDIA_FOLDER } else { "" };
        Ok(Self { level, files, taken, folder })
    }

    /// Gives the path that the file has in the level, and adds the step that puts it there if it needs one.
    pub fn bring(&mut self, source: &Path, change: &mut Change) -> Result<String> {
        let stamp = Stamp::of(&look::regular_file(source).doing("read", source)?);
        let sha256 = |path: &Path| look::sha256(path).doing("read", path);
        // The game tells a file's format by its ending.
        let ending = |path: &Path| path.extension().map(std::ffi::OsStr::to_ascii_lowercase);
        for (name, path, size) in &self.files {
            if *size == stamp.size && ending(path) == ending(source) && sha256(path)? == sha256(source)? {
                change.expects.push(Expectation::Stamp(path.clone(), Stamp::of(&path.metadata().doing("read", path)?)));
                return Ok(name.clone());
            }
        }
        let name = self.free_name(source);
        let path = name.split('/').fold(self.level.path.clone(), |path, part| path.join(part));
        change.expects.extend([Expectation::Absent(path.clone()), Expectation::Stamp(source.to_owned(), stamp)]);
        let producer = Producer::Copy { from: source.to_owned(), hash: None };
        let says = format!("Copy {} to {name} ({})", source.display(), text::size(stamp.size));
        change.step(says, Action::Write { path, producer, succeeds: None });
        self.files.push((name.clone(), source.to_owned(), stamp.size));
        Ok(name)
    }

    fn free_name(&mut self, source: &Path) -> String {
        let wanted = names::to_file_name(&text::file_name(source));
        let (stem, ending) = wanted.split_at(wanted.rfind('.').unwrap_or(wanted.len()));
        for number in 1.. {
            let name = if number == 1 { wanted.clone() } else { format!("{stem}-{number}{ending}") };
            let path = Path::new(self.folder).join(&name);
            let is_special = name.is_empty() || pair::role_of(&path).is_some();
            if !is_special && self.taken.insert(names::canonical(text::slashed(&path).as_ref())) {
                return text::slashed(&path);
            }
        }
        unreachable!("the numbers never run out")
    }
}
