//! Which files make a level of a kind that is described in TOML, and which are the game's own copies of them.

mod content_test;
mod pattern;
mod pointer;

use std::path::{Path, PathBuf};

use super::{Site, Source, single};
use crate::base::names;
use crate::codec::json::Index;
use crate::codec::json::loose::Dialect;
use crate::disk::look;
pub use content_test::{ContentTest, Verdict};
pub use pattern::Pattern;
pub use pointer::Pointer;

#[derive(Debug)]
pub struct Described {
    pub origin: Origin,
    /// Of the file that it was read from.
    pub text: String,
    /// The files that make a folder a level, or that are one.
    pub markers: Vec<Pattern>,
    pub test: ContentTest,
    pub metadata: Vec<Pattern>,
    pub documents: Vec<Pattern>,
    /// If there are any, only the documents that they name are checked, and those must be there.
    pub named_by: Vec<Pointer>,
    pub own_copies: Vec<OwnCopies>,
    pub dialect: Dialect,
    /// A level that is one file has its card in that.
    pub has_card: bool,
    /// Why a sound document is never rewritten unasked.
    pub never_rewrite: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Shipped,
    /// A file in `kinds`, beside the settings.
    Settings(PathBuf),
    /// A root's own file.
    Root(PathBuf),
    /// Only the backups that are being restored have it.
    Backup,
}

#[derive(Debug)]
pub struct OwnCopies {
    pub pattern: Pattern,
    /// How the time is spelled in a copy's name, as for `strftime`.
    pub dated: Option<String>,
}

fn any_matches(patterns: &[Pattern], path: &Path) -> bool {
    patterns.iter().any(|pattern| pattern.matches(path))
}

/// Paths are from the level's folder, or from the one that its file lies in.
impl Described {
    pub fn is_own_copy(&self, path: &Path) -> bool {
        self.own_copies.iter().any(|copies| path.ancestors().any(|above| copies.pattern.matches(above)))
    }

    pub fn is_marker(&self, path: &Path) -> bool {
        any_matches(&self.markers, path) && !self.is_own_copy(path)
    }

    pub fn is_document(&self, path: &Path) -> bool {
        let is_named = [&self.markers, &self.metadata, &self.documents].iter().any(|all| any_matches(all, path));
        is_named && !self.is_own_copy(path)
    }

    /// The one of a folder's documents that holds its card.
    pub fn metadata_among<'a>(&self, paths: impl Iterator<Item = &'a Path> + Clone) -> Option<&'a Path> {
        let first_match =
            |pattern: &Pattern| paths.clone().find(|path| pattern.matches(path) && !self.is_own_copy(path));
        self.metadata.iter().chain(&self.markers).find_map(first_match)
    }

    /// What the file that marks a level is called, as far as that can be told without one.
    pub fn usual_marker(&self) -> PathBuf {
        let mut literals = self.metadata.iter().chain(&self.markers).filter_map(Pattern::literal);
        match literals.find(|name| self.is_marker(name.as_ref())) {
            Some(name) => name.split('/').collect(),
            None => Path::new("level").with_extension(self.markers[0].ending().unwrap_or_default()),
        }
    }

    pub fn markers_at(&self, site: &Site) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for pattern in &self.markers {
            match pattern.depth() {
                Some(1) => found.extend(site.names.iter().map(PathBuf::from).filter(|name| pattern.matches(name))),
                _ => found.extend(pattern.find_in(&site.path, "")),
            }
        }
        let is_hidden = |path: &Path| names::is_hidden(path.as_os_str());
        found.retain(|path| !is_hidden(path) && !self.is_own_copy(path) && !site.path.join(path).is_dir());
        found
    }

    /// The documents that the metadata, or a level's own file, names. None leads out of the folder.
    pub fn named_in(&self, index: &Index) -> Vec<PathBuf> {
        let may_be_one = |path: &PathBuf| {
            let has_its_ending = |pattern: &Pattern| {
                pattern.ending().zip(path.extension()).is_some_and(|(wanted, own)| own.eq_ignore_ascii_case(wanted))
            };
            let is_hidden = path.iter().any(names::is_hidden);
            self.documents.iter().any(has_its_ending) && !is_hidden && !self.is_marker(path)
        };
        let names = self.named_by.iter().flat_map(|pointer| pointer.texts(index));
        let mut named: Vec<_> = names.filter_map(|name| Some(Source::relative(&name).inside()?.to_owned())).collect();
        named.retain(may_be_one);
        named.sort();
        named.dedup();
        named
    }

    pub fn judge_bytes(&self, bytes: &[u8]) -> Verdict {
        if self.test.is_empty() { Verdict::Passes } else { self.test.judge(self.dialect, bytes.to_vec()) }
    }

    /// By the file's content alone.
    pub fn judge(&self, file: &Path) -> Verdict {
        /// A larger file is read only if its two ends give hope.
        const QUICK_TO_READ: u64 = 1 << 20;
        if self.test.is_empty() {
            return Verdict::Passes;
        }
        let Ok(size) = look::regular_file(file).map(|file| file.len()) else { return Verdict::Unknown };
        if size > QUICK_TO_READ {
            let [start, end] =
                [look::start_of, look::end_of].map(|read| read(file, single::GLANCE).unwrap_or_default());
            if !self.test.may_pass(&[&start, &end]) && !self.test.has_signs(&start) {
                return Verdict::Unknown;
            }
        }
        match look::read_sized(file, size, super::Role::Level.size_limit()) {
            Ok(bytes) => self.test.judge(self.dialect, bytes),
            Err(_) => Verdict::Unknown,
        }
    }
}

/// For a kind whose levels are folders.
impl Described {
    pub fn claims_folder(&self, site: &Site) -> bool {
        self.markers_at(site).iter().any(|marker| match self.judge(&site.path.join(marker)) {
            Verdict::Passes => true,
            Verdict::Fails => false,
            // The company that it keeps may tell.
            Verdict::Unknown => {
                let is_another = |name: &Path| !self.is_marker(name) && self.is_document(name);
                site.names.iter().any(|name| is_another(name.as_ref())) || self.has_copies_at(site)
            }
        })
    }

    /// Whether the game has left copies of a level there.
    pub fn has_copies_at(&self, site: &Site) -> bool {
        let is_of_this_kind = |copy: &Path| match Site::folder(copy) {
            Ok(inner) => self.markers_at(&inner).iter().any(|one| self.judge(&copy.join(one)) == Verdict::Passes),
            Err(_) => copy.file_name().is_some_and(|name| any_matches(&self.markers, name.as_ref())),
        };
        site.names.iter().any(|name| self.is_own_copy(name.as_ref()))
            && self.copies_of(&site.path, None).iter().any(|(copy, _)| is_of_this_kind(copy))
    }

    /// The game's copies of the level in the folder `top`, or of its level `file`: files, and folders with documents.
    pub fn copies_of(&self, top: &Path, file: Option<&Path>) -> Vec<(PathBuf, &OwnCopies)> {
        let name = file.map(single::stem).unwrap_or_default();
        let holds_a_copy = |folder: &Path| {
            let Ok(site) = Site::folder(folder) else { return false };
            match file.and_then(Path::file_name) {
                Some(own) => site.names.iter().any(|name| name.eq_ignore_ascii_case(own)),
                None => site.names.iter().any(|name| self.is_document(name.as_ref())),
            }
        };
        let mut found = Vec::new();
        for copies in &self.own_copies {
            for path in copies.pattern.find_in(top, &name).into_iter().map(|path| top.join(path)) {
                let is_its = || {
                    file.is_none()
                        || copies.pattern.follows_the_name()
                        || crate::base::text::file_name(&path).starts_with(&format!("{name}."))
                };
                if holds_a_copy(&path) || (path.is_file() && is_its()) {
                    found.push((path.clone(), copies));
                }
                let inner = look::names_in(&path).unwrap_or_default().into_iter().map(|name| path.join(name));
                found.extend(inner.filter(|folder| holds_a_copy(folder)).map(|folder| (folder, copies)));
            }
        }
        found
    }
}

/// For a kind whose levels are files. Their other documents are their companions.
impl Described {
    /// Whether the end of `path` is one of its names.
    pub fn names_file(&self, path: &Path) -> bool {
        self.markers.iter().any(|pattern| {
            let names: Vec<_> = path.iter().collect();
            let end: PathBuf = names[names.len().saturating_sub(pattern.depth().unwrap_or(1))..].iter().collect();
            pattern.matches(&end)
        })
    }

    /// Whether the file at this path from a root is the game's copy of some level.
    pub fn lies_among_copies(&self, path: &Path) -> bool {
        let names: Vec<_> = path.iter().collect();
        (0..names.len()).any(|start| self.is_own_copy(&names[start..].iter().collect::<PathBuf>()))
    }

    /// Whether it is the companion of the level with this `file` by its place, and so no other level's.
    pub fn belongs_to(&self, file: &Path, companion: &Path) -> bool {
        self.documents.iter().any(|pattern| pattern.matches_for(&single::stem(file), companion))
    }

    /// Those that the level's `content` names; or without that, those that lie in their places.
    pub fn companions(&self, file: &Path, content: Option<&Index>) -> Vec<PathBuf> {
        if let Some(index) = content.filter(|_| !self.named_by.is_empty()) {
            return self.named_in(index);
        }
        let top = file.parent().unwrap_or(file);
        let mut found: Vec<_> = self.documents.iter().flat_map(|one| one.find_in(top, &single::stem(file))).collect();
        found.retain(|path| !self.is_own_copy(path) && top.join(path) != file && !top.join(path).is_dir());
        found.sort();
        found.dedup();
        found
    }
}
