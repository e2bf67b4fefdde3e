//! Which files a document may mean. No format is asked: any text in it that is a file's path, or in a project a
//! file's name or stem, counts.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::base::text;
use crate::level::parts::{Parted, Value};
use crate::level::{Role, Source};
use crate::query::edition::Edition;

pub fn words_in(document: &Parted) -> impl Iterator<Item = String> {
    const LONGEST_PATH: usize = 1024;
    let short = document.top().descendants().filter(|value| value.bytes().len() <= LONGEST_PATH);
    short.filter_map(Value::text).collect::<HashSet<_>>().into_iter().map(String::from)
}

pub struct Names {
    paths: HashSet<PathBuf>,
    /// Last parts of those, where files go by their names alone.
    names: Option<HashSet<String>>,
}

impl Names {
    pub fn new(edition: &Edition) -> Self {
        Self { paths: HashSet::default(), names: edition.kind.layout.has(Role::Data).then(HashSet::default) }
    }

    /// Of all of a project's documents.
    pub fn in_files_of(edition: &Edition) -> Self {
        let mut names = Self::new(edition);
        for document in edition.files.iter().filter_map(|(path, file)| edition.parted_file(path, file)) {
            names.extend(words_in(&document));
        }
        names
    }

    pub fn extend(&mut self, words: impl IntoIterator<Item = String>) {
        for word in words.into_iter().filter(|word| self.names.is_some() || word.contains('.')).collect::<Vec<_>>() {
            if let Source::Inside(path) = Source::relative(&word) {
                if let Some(names) = &mut self.names {
                    names.insert(text::file_name(&path).into_owned());
                }
                self.paths.insert(path);
            }
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter()
    }

    pub fn has(&self, file: &Path) -> bool {
        let name = text::file_name(file);
        self.paths.contains(file)
            || self.names.as_ref().is_some_and(|all| all.contains(&*name) || all.contains(Self::stem(&name)))
    }

    /// "Gem" for "Gem.obj.json".
    pub fn stem(name: &str) -> &str {
        name.split('.').next().unwrap_or(name)
    }
}
