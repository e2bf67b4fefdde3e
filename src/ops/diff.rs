//! `diff`: what differs between two states of a level, by meaning and across formats.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::tree::{Entry, Shape, Tree};
use crate::disk::{Progress, StoredPath};
use crate::history::Snapshot;
use crate::kinds::{self, DocumentFile, Kind, Part, Role, Site};
use crate::library::Library;

#[derive(Clone, Copy)]
pub enum Side<'a> {
    Level(&'a Path),
    Snapshot(&'a Snapshot),
}

impl Side<'_> {
    /// The one document that it holds, if it is not a whole folder.
    fn only_role(self) -> Option<Role> {
        if let Self::Snapshot(snapshot) = self { snapshot.role } else { None }
    }

    fn path(&self) -> &Path {
        match self {
            Self::Level(path) => path,
            Self::Snapshot(snapshot) => &snapshot.path,
        }
    }

    fn documents(self, kind: &'static dyn Kind) -> Vec<kinds::Document> {
        Site::folder(self.path()).map(|site| kind.documents(&site)).unwrap_or_default()
    }

    fn read(self, role: Role, kind: &'static dyn Kind) -> Option<DocumentFile> {
        if let Self::Snapshot(snapshot) = self {
            return snapshot.read(role, kind);
        }
        let document = self.documents(kind).into_iter().find(|document| document.role == role)?;
        Some(kinds::read_file(&document.file()?.path, role, Some(kind)).0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Added,
    Removed,
    Changed,
}

impl How {
    pub fn sign(self) -> char {
        match self {
            Self::Added => '+',
            Self::Removed => '-',
            Self::Changed => '~',
        }
    }
}

/// Serialised as an item of `diff --json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    pub change: How,
    /// "object", "setting", "metadata", "file", "document", or another sort of thing with an id.
    pub group: &'static str,
    pub id: String,
    pub name: String,
    /// The members that changed, or the old and the new value.
    pub detail: String,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.group, self.id)?;
        if !self.name.is_empty() {
            write!(f, " \"{}\"", self.name)?;
        }
        if self.detail.is_empty() { Ok(()) } else { write!(f, ": {}", self.detail) }
    }
}

/// "3 objects added, 1 setting changed".
pub fn headline(differences: &[Difference]) -> String {
    let mut counts: Vec<((&str, How), usize)> = Vec::new();
    for key in differences.iter().map(|difference| (difference.group, difference.change)) {
        match counts.iter_mut().find(|(known, _)| *known == key) {
            Some((_, count)) => *count += 1,
            None => counts.push((key, 1)),
        }
    }
    let describe = |((group, how), count): &((&str, How), usize)| {
        format!(
            "{} {}",
            text::count(*count, if *group == "metadata" { "metadata field" } else { group }),
            format!("{how:?}").to_lowercase()
        )
    };
    if counts.is_empty() { "no differences".into() } else { counts.iter().map(describe).collect::<Vec<_>>().join(", ") }
}

/// What turns `old` into `new`. Only what both hold is compared: an autosave has no metadata and no media.
pub fn compare(library: &Library, kind: &'static dyn Kind, old: Side, new: Side) -> Result<Vec<Difference>> {
    let roles = match (old.only_role(), new.only_role()) {
        (Some(a), Some(b)) if a != b => {
            return Err(Error::usage("one snapshot is a level file and the other is metadata. Name two of a kind"));
        }
        (Some(role), _) | (_, Some(role)) => vec![role],
        (None, None) => vec![Role::Level, Role::Metadata],
    };
    let mut differences = Vec::new();
    for &role in &roles {
        let (mut before, mut after) = rayon::join(|| old.read(role, kind), || new.read(role, kind));
        let is_same = before.as_ref().zip(after.as_ref()).is_some_and(|(before, after)| before.same_as(after));
        for file in [&mut before, &mut after].into_iter().flatten().filter(|_| !is_same) {
            file.unlock(kind, role, &library.root.keyring.all());
            library.require_unlocked(file)?;
        }
        differences.extend(documents(kind, role, before, after));
    }
    if roles.len() > 1 {
        differences.extend(media(kind, old, new)?);
    }
    Ok(differences)
}

fn documents(kind: &dyn Kind, role: Role, old: Option<DocumentFile>, new: Option<DocumentFile>) -> Vec<Difference> {
    let outline = |file: &Option<DocumentFile>| Some(kind.outline(role, file.as_ref()?.content.as_ref()?));
    let state = |file: &Option<DocumentFile>| match file {
        None => "missing".to_owned(),
        Some(DocumentFile { content: Some(content), .. }) if role == Role::Level => {
            text::count(kind.facts(content).objects, "object")
        }
        Some(DocumentFile { content: Some(_), .. }) => "sound".to_owned(),
        Some(file) => file.fault().map_or("encrypted".to_owned(), |fault| format!("not readable ({fault})")),
    };
    let whole = |detail| {
        vec![Difference {
            change: How::Changed,
            group: "document",
            id: role.name().to_owned(),
            name: String::new(),
            detail,
        }]
    };
    let is_same = match (&old, &new) {
        (Some(old), Some(new)) => old.same_as(new),
        _ => old.is_none() && new.is_none(),
    };
    match (is_same, outline(&old), outline(&new)) {
        (true, ..) => Vec::new(),
        (_, Some(before), Some(after)) => match parts(&before, &after) {
            // The outline has no place for a key that the schema does not know.
            none if none.is_empty()
                && [&old, &new]
                    .into_iter()
                    .flatten()
                    .any(|file| file.content.as_ref().is_some_and(|content| content.obstacle().is_some())) =>
            {
                whole("its text differs, perhaps in keys that are not in the game's format".into())
            }
            differences => differences,
        },
        _ => whole(format!("{} → {}", state(&old), state(&new))),
    }
}

/// Compares two outlines.
pub fn parts(old: &[Part], new: &[Part]) -> Vec<Difference> {
    // Things that share an id are matched in their order.
    let keyed = |parts| {
        let mut seen = HashMap::<(&str, &str), usize>::new();
        let numbered = |part| {
            let (part, count): (&Part, &mut usize) = (part, seen.entry(key_of(part)).or_default());
            *count += 1;
            ((key_of(part), *count), part)
        };
        <[Part]>::iter(parts).map(numbered).collect::<Vec<_>>()
    };
    let (old, new) = (keyed(old), keyed(new));
    let mut unmatched: HashMap<_, _> = old.iter().copied().collect();
    let value = |part: &Part| text::clip(&part.shown, 60);
    let difference = |change, part: &Part, detail| Difference {
        change,
        group: part.group,
        id: part.key.clone(),
        name: if part.is_setting() { String::new() } else { part.shown.clone() },
        detail,
    };
    let alone =
        |change, part: &Part| difference(change, part, if part.is_setting() { value(part) } else { String::new() });
    let mut differences = Vec::new();
    for (key, after) in new {
        match unmatched.remove(&key) {
            None => differences.push(alone(How::Added, after)),
            Some(before) if before.members == after.members => {}
            Some(before) if after.is_setting() => {
                let detail = if value(before) == value(after) {
                    format!("{}, edited", value(after))
                } else {
                    format!("{} → {}", value(before), value(after))
                };
                differences.push(difference(How::Changed, after, detail));
            }
            Some(before) => {
                let added_or_changed = after.members.iter().filter(|member| !before.members.contains(member));
                let removed =
                    before.members.iter().filter(|(name, _)| after.members.iter().all(|(other, _)| other != name));
                let names: Vec<_> = added_or_changed.chain(removed).map(|(name, _)| name).collect();
                differences
                    .extend((!names.is_empty()).then(|| difference(How::Changed, after, text::some_of(&names, 8))));
            }
        }
    }
    differences
        .extend(old.iter().filter(|(key, _)| unmatched.contains_key(key)).map(|(_, part)| alone(How::Removed, part)));
    differences
}

fn key_of(part: &Part) -> (&str, &str) {
    (part.group, &part.key)
}

fn media(kind: &'static dyn Kind, old: Side, new: Side) -> Result<Vec<Difference>> {
    let list = |side: Side| -> Result<BTreeMap<StoredPath, Entry>> {
        let documents: Vec<_> =
            side.documents(kind).into_iter().flat_map(|document| document.files).map(|file| file.path).collect();
        let mut tree = Tree::walk(side.path(), &[])?;
        tree.entries.retain(|entry| entry.shape != Shape::Folder && !documents.contains(&entry.path.under(&tree.top)));
        Ok(tree.hashed(&Progress::default())?.entries.into_iter().map(|entry| (entry.path.clone(), entry)).collect())
    };
    let (old, new) = (list(old)?, list(new)?);
    let size = |entry: &Entry| text::size(entry.stamp.size);
    let difference = |change, path: &StoredPath, detail| Difference {
        change,
        group: "file",
        id: path.to_string(),
        name: String::new(),
        detail,
    };
    let added_or_changed = new.iter().filter_map(|(path, after)| match old.get(path) {
        None => Some(difference(How::Added, path, size(after))),
        Some(before) if before.hash == after.hash && before.shape == after.shape => None,
        Some(before) => Some(difference(How::Changed, path, format!("{} → {}", size(before), size(after)))),
    });
    let removed = old
        .iter()
        .filter(|(path, _)| !new.contains_key(path))
        .map(|(path, before)| difference(How::Removed, path, size(before)));
    Ok(added_or_changed.chain(removed).collect())
}
