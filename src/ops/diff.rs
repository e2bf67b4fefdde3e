//! `diff`: what differs between two states of a level, by meaning and across formats.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::tree::{Entry, Shape, Tree};
use crate::disk::{Progress, StoredPath};
use crate::history::Snapshot;
use crate::kinds::{self, Difference, DocumentFile, How, Kind, Role, Site};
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
        Site::at(self.path()).map(|site| kind.documents(&site)).unwrap_or_default()
    }

    fn read(self, role: Role, kind: &'static dyn Kind) -> Option<DocumentFile> {
        if let Self::Snapshot(snapshot) = self {
            return snapshot.read(role, kind);
        }
        let document = self.documents(kind).into_iter().find(|document| document.role == role)?;
        Some(kinds::read_file(&document.file()?.path, role, Some(kind)).0)
    }
}

/// "3 objects added, 1 setting changed".
pub fn headline(differences: &[Difference]) -> String {
    let mut counts: Vec<((&str, How), usize)> = Vec::new();
    for (key, amount) in differences.iter().map(|one| ((one.group, one.change), one.count)) {
        match counts.iter_mut().find(|(known, _)| *known == key) {
            Some((_, count)) => *count += amount,
            None => counts.push((key, amount)),
        }
    }
    let describe = |((group, how), count): &((&str, How), usize)| {
        format!(
            "{} {}",
            text::count(*count, if *group == "metadata" { "metadata field" } else { group }),
            how.verb(group)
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
    if roles.len() > 1 && !kind.is_one_file() {
        differences.extend(media(kind, old, new)?);
    }
    Ok(differences)
}

fn documents(kind: &dyn Kind, role: Role, old: Option<DocumentFile>, new: Option<DocumentFile>) -> Vec<Difference> {
    let content = |file: &Option<DocumentFile>| file.as_ref()?.content.clone();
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
            count: 1,
        }]
    };
    let is_same = match (&old, &new) {
        (Some(old), Some(new)) => old.same_as(new),
        _ => old.is_none() && new.is_none(),
    };
    match (is_same, content(&old), content(&new)) {
        (true, ..) => Vec::new(),
        (_, Some(before), Some(after)) => match kind.compare(role, &before, &after) {
            // The outline has no place for a key that the schema does not know.
            none if none.is_empty()
                && [&old, &new]
                    .into_iter()
                    .flatten()
                    .any(|file| file.content.as_ref().is_some_and(|content| content.obstacle().is_some())) =>
            {
                whole("its text differs, perhaps in keys that its format does not have".into())
            }
            differences => differences,
        },
        _ => whole(format!("{} → {}", state(&old), state(&new))),
    }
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
        count: 1,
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
