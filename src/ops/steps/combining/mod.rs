//! What a merge, a partial restore or an update makes of a level, and the steps that write it.

mod faults;
mod named;
mod writing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::replace::{self, Replacement};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::codec::archive::Archive;
use crate::codec::json::Index;
use crate::codec::{Content, Format, Style};
use crate::disk::Producer;
use crate::disk::look::Hash;
use crate::level::difference::How;
use crate::level::document::Key;
use crate::level::parts::{self, Combined, Id, Parted};
use crate::level::{Difference, DocumentFile, Role, verdicts};
use crate::library::{Level, Library};
use crate::query::diff;
use crate::query::edition::{Edition, File};

pub use named::{Names, words_in};
pub use writing::Backing;

pub struct Rewrite<'a> {
    library: &'a Library,
    level: &'a Level,
    mine: &'a Edition,
    /// Finishes "Write level.json …".
    origin: String,
    /// The level as it will be.
    pub result: Edition,
    documents: BTreeMap<Role, Replacement>,
    /// What the files that lie in an archive lie in.
    pub archive: Option<Arc<Archive>>,
    pub differences: Vec<Difference>,
}

impl<'a> Rewrite<'a> {
    pub fn new(library: &'a Library, level: &'a Level, mine: &'a Edition, origin: String) -> Self {
        Self {
            library,
            level,
            mine,
            origin,
            result: mine.clone(),
            documents: BTreeMap::new(),
            archive: None,
            differences: Vec::new(),
        }
    }

    pub fn changes_nothing(&self) -> bool {
        self.documents.is_empty() && self.changed_files().is_empty()
    }

    /// Each with what it will be, or `None` if it goes.
    fn changed_files(&self) -> Vec<(&PathBuf, Option<&File>)> {
        let before = &self.mine.files;
        let written =
            self.result.files.iter().filter(|(path, file)| before.get(*path).is_none_or(|old| old.hash != file.hash));
        let removed = before.keys().filter(|path| !self.result.files.contains_key(*path));
        written.map(|(path, file)| (path, Some(file))).chain(removed.map(|path| (path, None))).collect()
    }

    fn tell(&mut self, key: &Key, old: &Parted, new: &Parted) {
        let mut differences = parts::between(self.mine.kind.scheme, old, new);
        diff::lie_in(&mut differences, key);
        self.differences.extend(differences);
    }

    /// The level file or the metadata becomes what was `combined` from `mine`, in the format that it has.
    pub fn set_document(
        &mut self,
        role: Role,
        mine: &Parted,
        combined: &Combined,
        stored: Option<Index>,
    ) -> Result<()> {
        let kind = self.mine.kind;
        let Some(old) = self.mine.documents.get(&role) else { return Ok(()) };
        let format = self.level.reading.file(role).map_or(old.format, |file| file.format);
        let spell = || -> Result<_> {
            let json =
                stored.as_ref().map_or_else(|| combined.result.json().to_vec(), |stored| combined.spelled_like(stored));
            if memchr::memmem::find(&json, Parted::ABRIDGED.as_bytes()).is_some() {
                return Err(Error::refused(
                    "its layout is beyond a merge. Switch it to blob and back, then merge again",
                ));
            }
            let content = kind.read(role, Format::Json, json[..].into());
            Ok((content.map_err(|fault| Error::refused(format!("the result would not load: {fault}")))?, json))
        };
        let (spelled, ()) = rayon::join(spell, || self.tell(&role.into(), mine, &combined.result));
        let (content, json) = spelled?;
        let had_obstacle = old.content.as_deref().and_then(Content::obstacle).is_some();
        if let Some(obstacle) = content.obstacle().filter(|_| format == Format::Blob || !had_obstacle) {
            return Err(Error::refused(format!("the result would not fit its format: {obstacle}")));
        }
        let content = Arc::new(content);
        self.result.documents.insert(role, DocumentFile { content: Some(content.clone()), ..old.clone() });
        let producer = match format {
            // These very bytes have just been parsed.
            Format::Json => {
                if role == Role::Level {
                    verdicts::note(kind, Hash::of(&json), kind.facts(&content).objects);
                }
                Producer::bytes(json)
            }
            Format::Blob => replace::encoded(kind, role, format, Style::Compact, Box::new(move || Ok(content.clone()))),
        };
        self.documents.insert(role, Replacement::new(format, producer, &self.origin));
        Ok(())
    }

    /// Another copy of a document takes the place of the level's, byte for byte.
    pub fn take_document(&mut self, role: Role, copy: &DocumentFile) {
        let kind = self.mine.kind;
        let Some((document, new)) = self.level.reading.document(role).zip(copy.content.as_ref()) else { return };
        match self.mine.documents.get(&role) {
            Some(old) if old.same_as(copy) => return,
            Some(DocumentFile { content: Some(old), .. }) => {
                let (old, new) = rayon::join(|| kind.parted(role, old), || kind.parted(role, new));
                self.tell(&role.into(), &old, &new);
            }
            _ => self.differences.push(Difference::new(How::Changed, "document", role.name().into(), "replaced")),
        }
        self.result.documents.insert(role, copy.clone());
        self.documents.insert(role, Replacement::from_snapshot(kind, document, copy, self.origin.clone()));
    }

    pub fn put(&mut self, path: &Path, file: File) {
        let old = self.result.files.get(path);
        if old.is_some_and(|old| old.hash == file.hash) {
            return;
        }
        match old.and_then(|old| self.mine.parted_file(path, old).zip(self.mine.parted_file(path, &file))) {
            Some((old, new)) => self.tell(&Key::data(path), &old, &new),
            None => self.differences.push(diff::of_file(path, old.map(|old| old.stamp.size), Some(file.stamp.size))),
        }
        self.result.files.insert(path.to_owned(), file);
    }

    pub fn remove(&mut self, path: &Path) {
        if let Some(old) = self.result.files.remove(path) {
            self.differences.push(diff::of_file(path, Some(old.stamp.size), None));
        }
    }
}

/// The JSON that a change to this document is made in. `None` where its parts are those of its own text.
pub fn stored_json(document: &DocumentFile, role: Role) -> Result<Option<Index>> {
    Ok(match (document.format, document.content.as_deref()) {
        (_, Some(Content::Indexed(..)) | None) => None,
        (Format::Json, _) => Some(Index::of(replace::bytes_of(document, role)?)),
        (Format::Blob, Some(content)) => Some(Index::of(content.json().into_owned())),
    })
}

/// What to know of the ids that have just changed.
pub fn notes_on_ids<'i>(
    edition: &Edition,
    whose: &str,
    fresh: impl Iterator<Item = (&'i Id<'static>, &'i str)>,
) -> Vec<String> {
    let pairs: Vec<_> = fresh.map(|(id, name)| format!("{} {} is now {name}", id.group, id.name)).collect();
    if pairs.is_empty() {
        return Vec::new();
    }
    let count = text::count(pairs.len(), "id");
    let mut notes = vec![format!("{count} of {whose} had been taken here: {}.", text::some_of(&pairs, 3))];
    if !edition.kind.scheme.knows_all_links() {
        notes
            .push("References under keys such as parent, target and doorId follow. Check any under other keys.".into());
    }
    notes
}
