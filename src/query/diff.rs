//! `diff`: what differs between two states of a level, by meaning and across formats.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::disk::look::{Hash, Stamp};
use crate::disk::tree::{Shape, Tree, TreeEntry};
use crate::disk::{Progress, StoredPath};
use crate::history::versions::{Bundle, Version};
use crate::history::{Snapshot, SnapshotType};
use crate::kinds;
use crate::level::difference::How;
use crate::level::document::Key;
use crate::level::{Depth, Difference, Document, DocumentFile, Holds, Kind, Role, Site};
use crate::library::Library;

#[derive(Clone, Copy)]
pub enum Side<'a> {
    Level(&'a Path),
    Snapshot(&'a Snapshot),
}

impl Side<'_> {
    /// The one document that it holds, if it is not a whole folder.
    fn only(self) -> Option<Key> {
        if let Self::Snapshot(snapshot) = self { snapshot.only.clone() } else { None }
    }

    fn version(&self) -> Option<&Version> {
        if let Self::Snapshot(snapshot) = self { snapshot.version.as_ref() } else { None }
    }

    fn holds_media(self) -> bool {
        !matches!(self, Self::Snapshot(snapshot) if snapshot.snapshot_type != SnapshotType::Backup)
    }

    fn holds(self, role: Role, kind: &Kind) -> bool {
        self.version().is_none_or(|version| version.holds(role, kind))
    }

    fn path(&self) -> &Path {
        match self {
            Self::Level(path) => path,
            Self::Snapshot(snapshot) => &snapshot.path,
        }
    }

    fn documents(self, kind: &'static Kind) -> Vec<Document> {
        kinds::site_at(self.path()).map(|site| kinds::documents(kind, &site)).unwrap_or_default()
    }

    fn read(self, key: &Key, kind: &'static Kind) -> Option<DocumentFile> {
        if let Self::Snapshot(snapshot) = self {
            return snapshot.read(key, kind);
        }
        let in_its_role =
            || Some(self.documents(kind).into_iter().find(|document| document.role == key.role)?.file()?.path.clone());
        let path = key.file.as_ref().map_or_else(in_its_role, |file| Some(self.path().join(file)))?;
        Some(kinds::read_file(&path, key.role, Some(kind)).0)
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
pub fn compare(library: &Library, kind: &'static Kind, old: Side, new: Side) -> Result<Vec<Difference>> {
    for side in [old, new] {
        side.version().map(Version::check).transpose()?;
    }
    let mut keys = match (old.only(), new.only()) {
        (Some(a), Some(b)) if a != b => {
            return Err(Error::usage("one snapshot is a level file and the other is metadata. Name two of a kind"));
        }
        (Some(key), _) | (_, Some(key)) => vec![key],
        (None, None) if kind.layout.has(Role::Data) => return projects(kind, old, new),
        (None, None) => vec![Role::Level.into(), Role::Metadata.into()],
    };
    keys.retain(|key| old.holds(key.role, kind) && new.holds(key.role, kind));
    let mut differences = Vec::new();
    for key @ &Key { role, .. } in &keys {
        let (mut before, mut after) = rayon::join(|| old.read(key, kind), || new.read(key, kind));
        let is_same = before.as_ref().zip(after.as_ref()).is_some_and(|(before, after)| before.same_as(after));
        if is_same {
            continue;
        }
        for file in [&mut before, &mut after].into_iter().flatten() {
            file.unlock(kind, role, &library.root.keyring.all());
            library.require_unlocked(file)?;
        }
        differences.extend(documents(kind, role, before, after));
    }
    if old.holds_media() && new.holds_media() && kind.layout.has_media() {
        differences.extend(media(kind, old, new)?);
    }
    Ok(differences)
}

fn documents(kind: &Kind, role: Role, old: Option<DocumentFile>, new: Option<DocumentFile>) -> Vec<Difference> {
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
    if is_same {
        return Vec::new();
    }
    let (Some(before), Some(after)) = (content(&old), content(&new)) else {
        return whole(format!("{} → {}", state(&old), state(&new)));
    };
    let differences = kind.compare(role, &before, &after);
    // The outline has no place for a key that the schema does not know.
    if differences.is_empty() && (before.obstacle().is_some() || after.obstacle().is_some()) {
        return whole("its text differs, perhaps in keys that its format does not have".into());
    }
    differences
}

pub(super) type Files = BTreeMap<StoredPath, TreeEntry>;

fn files_in(mut tree: Tree, is_wanted: impl Fn(&Path) -> bool) -> Result<Files> {
    tree.entries.retain(|entry| entry.shape != Shape::Folder && is_wanted(entry.path.as_path()));
    Ok(tree.hashed(&Progress::default())?.entries.into_iter().map(|entry| (entry.path.clone(), entry)).collect())
}

fn media(kind: &'static Kind, old: Side, new: Side) -> Result<Vec<Difference>> {
    let list = |side: Side| {
        let documents: Vec<_> =
            side.documents(kind).into_iter().flat_map(|document| document.files).map(|file| file.path).collect();
        files_in(Tree::walk(side.path(), &[])?, |file| !documents.contains(&side.path().join(file)))
    };
    Ok(files(&list(old)?, &list(new)?))
}

pub fn project_files(kind: &'static Kind, folder: &Path, which: Holds) -> Result<Files> {
    let reading = kinds::read(&Site::folder(folder).doing("read", folder)?, Depth::Card, || kind).reading;
    let texts: Vec<_> = reading.autosaved().into_iter().map(|(path, _)| path).collect();
    let tree = Tree::without(&kind.layout.staying(), folder, &texts)?;
    let texts = texts.iter().collect::<HashSet<_>>();
    files_in(tree, |file| which == Holds::Folder || texts.contains(&folder.join(file)))
}

pub fn files_of(version: &Bundle) -> Files {
    let entry = |(path, bytes): (&StoredPath, &[u8])| {
        let stamp = Stamp { size: bytes.len() as u64, modified: std::time::UNIX_EPOCH };
        (
            path.clone(),
            TreeEntry { path: path.clone(), shape: Shape::File, stamp, permissions: None, hash: Some(Hash::of(bytes)) },
        )
    };
    version.files().map(entry).collect()
}

/// File by file, and where both sides of a document load, field by field.
fn projects(kind: &'static Kind, old: Side, new: Side) -> Result<Vec<Difference>> {
    let which = if old.holds_media() && new.holds_media() { Holds::Folder } else { Holds::TextFiles };
    let list = |side: Side| match side.version() {
        Some(version) => version.bundle().map(|bundle| (files_of(&bundle), Some(bundle))).map_err(Error::from),
        None => project_files(kind, side.path(), which).map(|files| (files, None)),
    };
    let (before, old_bundle) = list(old)?;
    let (after, new_bundle) = list(new)?;
    let mut differences = Vec::new();
    for file in files(&before, &after) {
        let key = Key::data(&file.id);
        let read = |side: Side, bundle: &Option<Bundle>| match side.version().zip(bundle.as_ref()) {
            Some((version, bundle)) => version.read_in(bundle, &key, kind)?.content,
            None => side.read(&key, kind)?.content,
        };
        if file.change == How::Changed
            && kinds::is_document_name(file.id.as_ref())
            && let (Some(before), Some(after)) = (read(old, &old_bundle), read(new, &new_bundle))
        {
            for field in kind.compare(Role::Data, &before, &after) {
                differences.push(Difference { id: format!("{}: {}", file.id, field.id), ..field });
            }
        } else {
            differences.push(file);
        }
    }
    Ok(differences)
}

pub fn files(old: &Files, new: &Files) -> Vec<Difference> {
    let size = |entry: &TreeEntry| text::size(entry.stamp.size);
    let difference = |change, path: &StoredPath, detail| Difference {
        change,
        group: "file",
        id: text::slashed(path.as_path()),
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
    added_or_changed.chain(removed).collect()
}
