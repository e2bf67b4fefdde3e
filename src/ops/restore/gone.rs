//! Bringing back a level that survives only as snapshots.

use std::path::{Path, PathBuf};

use super::opening::{Contents, newest_sound, open, open_named};
use crate::base::error::Result;
use crate::disk::tree::{Item, Shape, Tree};
use crate::disk::{Action, Change, Expectation, Producer, StoredPath};
use crate::history::{Snapshot, SnapshotType};
use crate::kinds;
use crate::level::{Depth, DocumentFile, Holds, Kind, LevelId, Role, Seed, Site};
use crate::library::{Gone, Library};
use crate::ops::Planner;
use crate::ops::steps::folders::{self, Names};

/// Its old place, or else a name that is free among `names`.
pub fn place_for(library: &Library, gone: &Gone, names: &mut Names) -> PathBuf {
    let is_safe_name =
        StoredPath::new(gone.owner.folder.clone().into()).is_some_and(|name| name.as_path().iter().count() == 1);
    if is_safe_name && names.claim(&gone.owner.folder) {
        return library.root.levels.join(&gone.owner.folder);
    }
    let name = crate::base::names::to_file_name(&gone.folder());
    library.root.levels.join(match name.rsplit_once('.') {
        Some((stem, ending)) if kinds::kind_by_ending(name.as_ref()).is_some() => names.take(stem, Some(ending)),
        _ => names.take(&name, None),
    })
}

pub fn bring_back(planner: &Planner, named: Option<&Snapshot>, gone: &Gone, path: PathBuf) -> Result<Change> {
    let library = planner.library;
    let kind = gone.snapshots.iter().find_map(Snapshot::kind).unwrap_or(kinds::fallback());
    let mut change = Change::new(&path, "");
    // One from the future is taken only where there is no other.
    let (sure, doubtful): (Vec<_>, Vec<_>) = gone.snapshots.iter().partition(|snapshot| snapshot.doubt.is_none());
    let found = match named {
        Some(_) => None,
        None => newest_sound(planner, sure.into_iter().chain(doubtful), kind, &mut change.notes, |_| Ok(true))?,
    };
    // A level that was broken in every snapshot still comes back as it was.
    let fallback = named
        .or(gone.snapshots.iter().find(|snapshot| snapshot.snapshot_type == SnapshotType::Backup))
        .unwrap_or(&gone.snapshots[0]);
    let (snapshot, contents) = match found {
        Some(found) => found,
        None => (fallback, open_named(planner, fallback, kind)?),
    };
    change.summary = format!("Bring back \"{}\" from {}", gone.name, snapshot.describe(library.clock));
    let items = match contents {
        Contents::Folder(folder) => {
            if let Some(fault) = &folder.fault {
                change.notes.push(format!("Take care: this backup's level is not sound ({fault})."));
            }
            folder.items(&gone.snapshots, &path, &mut change).0
        }
        Contents::Texts(texts) => around_texts(planner, gone, kind, &texts, &mut change),
        Contents::Document(_, copy) if kind.layout.backup_holds() == Holds::LevelFile => {
            vec![Item::made(StoredPath::top(), Producer::Copy { from: copy.path, hash: copy.hash })]
        }
        Contents::Document(_, copy) => around_autosave(planner, gone, kind, &copy, &path, &mut change)?,
    };
    if let Some(other) = library.others_with(gone.owner.id.as_ref(), &path).first() {
        change.notes.push(format!("{} has the same id; repair can then give one of them a new one.", other.folder()));
    }
    if let Some(doubt) = snapshot.doubt {
        change.notes.push(format!("Take care: {}.", doubt.reason()));
    }
    if path.ends_with(&gone.owner.folder) {
        folders::note_return(&mut change, library, &gone.owner, snapshot.time, gone.other_root.as_deref())?;
    }
    change.expects.push(Expectation::Absent(path.clone()));
    let shown = path.strip_prefix(&library.root.path).unwrap_or(&path).display().to_string();
    change.step(format!("Copy {} to {shown}", snapshot.id()), Action::Place { path, items });
    Ok(change)
}

/// An autosave is only the level file. The rest comes from the newest intact backup, or from defaults.
fn around_autosave(
    planner: &Planner,
    gone: &Gone,
    kind: &'static Kind,
    copy: &DocumentFile,
    path: &Path,
    change: &mut Change,
) -> Result<Vec<Item>> {
    let mut backups = gone.snapshots.iter().filter(|snapshot| snapshot.snapshot_type == SnapshotType::Backup);
    let base = backups.find_map(|backup| match open(planner, backup, kind) {
        Ok(Contents::Folder(folder)) => Some((backup, folder, backup.reading(Depth::Card, kind).ok()?)),
        _ => None,
    });
    let mut items = vec![Item::folder(StoredPath::top())];
    let mut has_metadata = false;
    if let Some((backup, folder, reading)) = base {
        let old_level = reading.document(Role::Level).map(|document| &document.files[..]).unwrap_or_default();
        items = folder.items(&gone.snapshots, path, change).0;
        let is = |item: &Item, file: &DocumentFile| file.path == item.entry.path.under(&backup.path);
        items.retain(|item| !old_level.iter().any(|file| is(item, file)));
        has_metadata = reading.file(Role::Metadata).is_some_and(|file| items.iter().any(|item| is(item, file)));
        change.notes.push(format!("Its other files come from {}.", backup.id()));
    }
    let site = Site::empty(path);
    for document in kinds::documents(kind, &site) {
        let (home, producer) = match document.role {
            Role::Level => (
                document.home(copy.format, copy.is_encrypted),
                Producer::Copy { from: copy.path.clone(), hash: copy.hash },
            ),
            Role::Data => continue,
            Role::Metadata if has_metadata => continue,
            Role::Metadata => {
                let id = gone.shown_id().as_deref().and_then(LevelId::new).unwrap_or_else(LevelId::random);
                change.notes.push("Only its level file survives, so it gets default metadata with its old id.".into());
                let seed =
                    Seed { name: &gone.name, id: &id, id_is_known: true, site: &site, remains: None, neighbours: &[] };
                (
                    document.homes.first().map(|(_, home)| home.clone()),
                    Producer::bytes(kind.codec.default_document(Role::Metadata, &seed)),
                )
            }
        };
        if let Some(home) = home {
            items.push(Item::made(StoredPath::within(path, &home)?, producer));
        }
    }
    Ok(items)
}

/// A project's autosave is only its text files. The others come from the newest intact backup.
fn around_texts(planner: &Planner, gone: &Gone, kind: &'static Kind, texts: &Tree, change: &mut Change) -> Vec<Item> {
    let is_text = |file: &Path| kind.layout.project().is_some_and(|project| project.is_text(file));
    let mut items = texts.copies();
    for backup in gone.snapshots.iter().filter(|snapshot| snapshot.snapshot_type == SnapshotType::Backup) {
        if let Ok(Contents::Folder(folder)) = open(planner, backup, kind) {
            let is_other = |item: &Item| {
                !item.entry.path.under(&texts.top).exists()
                    && (item.entry.shape == Shape::Folder || !is_text(item.entry.path.as_path()))
            };
            let path = change.level.clone();
            items.extend(folder.items(&gone.snapshots, &path, change).0.into_iter().filter(is_other));
            change.notes.push(format!("Its other files come from {}.", backup.id()));
            return items;
        }
    }
    change.notes.push("Only its text files survive: no backup holds its pictures and sounds.".into());
    items
}
