//! `diff`: what differs between two states of a level, by meaning and across formats.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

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

    fn holds_every_text(self, kind: &Kind) -> bool {
        !matches!(self, Self::Snapshot(snapshot) if !snapshot.holds_every_text(kind))
    }

    fn companions(self, kind: &'static Kind) -> Vec<(PathBuf, DocumentFile)> {
        if let Self::Snapshot(snapshot) = self {
            return snapshot.companions(kind);
        }
        let Ok(site) = kinds::site_at(self.path()) else { return Vec::new() };
        let reading = kinds::read_as(&site, Depth::Whole, kind).reading;
        reading.companions().filter_map(|(path, document)| Some((path.to_owned(), document.file()?.clone()))).collect()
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

/// Those that are worth a line. A counter only follows from the others.
pub fn telling(differences: &[Difference]) -> impl Iterator<Item = &Difference> {
    let has_others = differences.iter().any(|one| !one.is_bookkeeping);
    differences.iter().filter(move |one| !has_others || !one.is_bookkeeping)
}

/// "3 objects added, 1 setting changed".
pub fn headline(differences: &[Difference]) -> String {
    let mut counts: Vec<((&str, How), usize)> = Vec::new();
    for (key, amount) in telling(differences).map(|one| ((one.group, one.change), one.count)) {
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
        let is_same = before.as_ref().zip(after.as_ref()).is_some_and(|(before, after)| has_same_bytes(before, after));
        if is_same {
            continue;
        }
        for file in [&mut before, &mut after].into_iter().flatten() {
            file.unlock(kind, role, &library.root.keyring.all());
            library.require_unlocked(file)?;
        }
        differences.extend(documents(kind, key, before, after));
    }
    if kind.layout.has_companions() && old.only().is_none() && new.only().is_none() {
        differences.extend(companions(kind, old, new));
    }
    if old.holds_media() && new.holds_media() && kind.layout.has_media() {
        differences.extend(media(kind, old, new)?);
    }
    Ok(differences)
}

fn companions(kind: &'static Kind, old: Side, new: Side) -> Vec<Difference> {
    let [old, new] = [old, new].map(|side| BTreeMap::from_iter(side.companions(kind)));
    let size = |file: &DocumentFile| file.bytes().map_or(0, |bytes| bytes.len() as u64);
    let mut differences = Vec::new();
    for path in old.keys().chain(new.keys().filter(|path| !old.contains_key(*path))) {
        match (old.get(path), new.get(path)) {
            (Some(before), Some(after)) if has_same_bytes(before, after) => {}
            (Some(DocumentFile { content: Some(before), .. }), Some(DocumentFile { content: Some(after), .. })) => {
                let mut fields = kind.compare(Role::Data, before, after);
                lie_in(&mut fields, &Key::data(path));
                differences.extend(fields);
            }
            (before, after) => differences.push(of_file(path, before.map(size), after.map(size))),
        }
    }
    differences
}

fn has_same_bytes(one: &DocumentFile, other: &DocumentFile) -> bool {
    one.hash.is_some() && one.hash == other.hash
}

fn documents(kind: &Kind, key: &Key, old: Option<DocumentFile>, new: Option<DocumentFile>) -> Vec<Difference> {
    let role = key.role;
    let content = |file: &Option<DocumentFile>| file.as_ref()?.content.clone();
    let state = |file: &Option<DocumentFile>| match file {
        None => "missing".to_owned(),
        Some(DocumentFile { content: Some(content), .. }) if role == Role::Level => {
            text::count(kind.facts(content).objects, "object")
        }
        Some(DocumentFile { content: Some(_), .. }) => "sound".to_owned(),
        Some(file) => file.fault().map_or("encrypted".to_owned(), |fault| format!("not readable ({fault})")),
    };
    let whole = |detail: String| vec![Difference::new(How::Changed, "document", key.to_string(), detail)];
    let is_same = match (&old, &new) {
        (Some(old), Some(new)) => has_same_bytes(old, new),
        _ => old.is_none() && new.is_none(),
    };
    if is_same {
        return Vec::new();
    }
    let (Some(before), Some(after)) = (content(&old), content(&new)) else {
        return whole(format!("{} → {}", state(&old), state(&new)));
    };
    let mut differences = kind.compare(role, &before, &after);
    lie_in(&mut differences, key);
    // Its parts have no place for a key that the schema does not know.
    if differences.is_empty()
        && (before.obstacle().is_some() || after.obstacle().is_some())
        && !before.same_as(&after)
        && kind.has_defaults()
    {
        return whole("its text differs, perhaps in keys that its format does not have".into());
    }
    differences
}

/// Tells each difference which document it is of.
pub fn lie_in(differences: &mut [Difference], document: &Key) {
    for difference in differences {
        if document.file.is_some() {
            difference.id = format!("{document}: {}", difference.id);
        }
        difference.document = Some(document.clone());
    }
}

/// Of a project's document. Those of a described kind all go by their paths.
pub fn role_of(kind: &Kind, file: impl AsRef<Path>) -> Role {
    let coded = kind.layout.project().and_then(|project| project.coded());
    let is_metadata = coded.is_some_and(|own| file.as_ref().as_os_str().eq_ignore_ascii_case(own.metadata));
    if is_metadata { Role::Metadata } else { Role::Data }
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
    let reading = kinds::read_known(&Site::folder(folder).doing("read", folder)?, Depth::Card, kind, || kind).reading;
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
        let lacking_side = if file.change == How::Added { old } else { new };
        if file.change != How::Changed && !lacking_side.holds_every_text(kind) {
            continue;
        }
        let key = Key::data(&file.id);
        let read = |side: Side, bundle: &Option<Bundle>| match side.version().zip(bundle.as_ref()) {
            Some((version, bundle)) => version.read_in(bundle, &key, kind)?.content,
            None => side.read(&key, kind)?.content,
        };
        if file.change == How::Changed
            && kind.layout.is_document(file.id.as_ref())
            && let (Some(before), Some(after)) = (read(old, &old_bundle), read(new, &new_bundle))
        {
            let mut fields = kind.compare(role_of(kind, &file.id), &before, &after);
            lie_in(&mut fields, &key);
            differences.extend(fields);
        } else {
            differences.push(file);
        }
    }
    Ok(differences)
}

/// By its size on each side that has it.
pub fn of_file(path: &Path, old: Option<u64>, new: Option<u64>) -> Difference {
    let (change, detail) = match (old.map(text::size), new.map(text::size)) {
        (Some(old), Some(new)) => (How::Changed, format!("{old} → {new}")),
        (Some(old), None) => (How::Removed, old),
        (None, new) => (How::Added, new.unwrap_or_default()),
    };
    Difference::new(change, Difference::FILE, text::slashed(path), detail)
}

pub fn files(old: &Files, new: &Files) -> Vec<Difference> {
    let size = |entry: &TreeEntry| entry.stamp.size;
    let mut differences = Vec::new();
    for (path, after) in new {
        let before = old.get(path);
        if before.is_none_or(|before| before.hash != after.hash || before.shape != after.shape) {
            differences.push(of_file(path.as_path(), before.map(size), Some(size(after))));
        }
    }
    for (path, before) in old.iter().filter(|(path, _)| !new.contains_key(path)) {
        differences.push(of_file(path.as_path(), Some(size(before)), None));
    }
    differences
}
