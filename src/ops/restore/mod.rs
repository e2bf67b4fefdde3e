//! `restore`: a snapshot takes the place of a level file or a whole level, or brings a level back.

mod as_copy;
mod from_version;
mod gone;
mod only;
mod opening;
mod other_folder;
mod partly;
mod request;
mod texts;
mod whole;

use super::steps;
use super::steps::describe;
use super::steps::refill::Refill;
use super::steps::replace::{self, Replacement};
use super::steps::{companions, folders};
use super::{Combination, Planner, Proposal};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::disk::look::Hash;
use crate::disk::tree::{Item, Origin, TreeEntry};
use crate::disk::{Change, Plan, Producer, Undo, Verb};
use crate::history::backup_folders::BEFORE_RESTORE;
use crate::history::{Snapshot, SnapshotType, Store};
use crate::level::{CardEdit, Code, DocumentFile, Holds, LevelId, Role};
use crate::library::{self, Level, Library, Target};
use crate::query::diff;
use gone::bring_back;
use opening::{Contents, newest_sound, open_named};

pub use only::Only;
pub use request::Restore;

pub fn propose(planner: &Planner, request: &Restore) -> Result<Proposal> {
    if request.only.is_empty() {
        return Ok(plan(planner, request)?.into());
    }
    let ([Target::Level(path)], Some(snapshot)) = (&request.targets[..], &request.snapshot) else {
        return Err(Error::usage(
            "parts come back into a level that is here. Bring the level back first: levelkeep restore LEVEL",
        ));
    };
    let planned = partly::change(planner, &request.only, &planner.library.open(path), snapshot);
    let (change, differences) = planned.unwrap_or_else(|error| (Change::refused(path, &error), Vec::new()));
    let combination = Combination { differences, ..Combination::default() };
    Ok(Proposal { combination, ..planner.plan(Verb::Restore, vec![change]).into() })
}

fn plan(planner: &Planner, request: &Restore) -> Result<Plan> {
    let library = planner.library;
    let elsewhere = request.from.as_deref().map(|folder| library::store_in(folder, library.clock)).transpose()?;
    let store = elsewhere.as_ref().unwrap_or(&library.store);
    let mut names = std::collections::HashMap::new();
    let mut placed = Vec::new();
    for target in &request.targets {
        placed.push(match target {
            Target::Gone(gone) => (target, gone::place_for(library, gone, &mut names)?),
            _ => (target, target.path(library)),
        });
    }
    let mut changes = planner.each(
        &placed,
        |(_, path)| path.clone(),
        |(target, path)| {
            let mut change = match target {
                _ if request.as_copy => return as_copy::change(planner, request, store, target),
                Target::Level(_) => in_place(planner, request, store, &library.open(path))?,
                Target::OtherFolder(other) => other_folder::restore(planner, request, store, other, path)?,
                Target::Gone(gone) => bring_back(planner, request, gone, path.clone())?,
            };
            if !store.is_same(&library.store) {
                fetch_versions(&mut change, library, store, target)?;
            }
            Ok(change)
        },
    )?;

    changes.extend(describe::from_backups(&library.root)?);
    Ok(Plan { creates_root: request.from.is_some(), ..planner.plan(Verb::Restore, changes) })
}

/// A level that is restored from another disk gets the versions that are there.
fn fetch_versions(change: &mut Change, library: &Library, disk: &Store, target: &Target) -> Result<()> {
    let (owner, mut versions) = match target {
        Target::Gone(gone) => (gone.owner.clone(), gone.versions.clone()),
        Target::Level(path) => {
            let owner = library.owner_of(&library.listed(path));
            (owner.clone(), library.versions_in(&owner, disk)?)
        }
        Target::OtherFolder(_) => return Ok(()),
    };
    versions.retain(Snapshot::is_own);
    if !change.has_work() {
        change.undo = Undo::NotNeeded;
    }
    steps::versions::fetch(change, &library.root, &owner, &versions)
}

fn is_current(level: &Level, contents: &Contents) -> Result<bool> {
    match contents {
        Contents::Document(key, copy, others) => {
            Ok(level.reading.file(key).is_some_and(|file| file.same_as(copy)) && companions::are_current(level, others))
        }
        Contents::Texts(tree) => {
            let [then, now] =
                [&tree.top, &level.path].map(|folder| diff::project_files(level.kind(), folder, Holds::TextFiles));
            Ok(diff::files(&then?, &now?).is_empty())
        }
        Contents::Folder(folder) => folders::equals(level, &folder.tree.top),
        Contents::Version(unpacked) => from_version::is_current(level, unpacked),
    }
}

/// The snapshot that is restored when none is named. `None`: the level equals those that are sound.
fn newest_that_differs<'a>(
    planner: &Planner,
    request: &Restore,
    level: &Level,
    all: &'a [Snapshot],
    notes: &mut Vec<String>,
) -> Result<Option<(&'a Snapshot, Contents)>> {
    for (snapshot, doubt) in all.iter().map_while(|one| Some((one, one.doubt?))).take(3) {
        notes.push(format!("Skipped {} ({}).", snapshot.id(), doubt.reason()));
    }
    // The game's own copies may be years old, and are taken unasked only for a level that does not load.
    let is_offered = |one: &&Snapshot| match one.snapshot_type {
        SnapshotType::ConflictCopy => false,
        SnapshotType::GameCopy => level.damage().is_some(),
        _ => true,
    };
    let own = all.iter().filter(is_offered).filter(|one| one.doubt.is_none());
    let mut has_equal = false;
    let found = newest_sound(planner, own, level.kind(), notes, |contents| {
        let is_equal = is_current(level, contents)?;
        has_equal |= is_equal;
        Ok(!is_equal || request.only_newest)
    })?;
    if found.is_some() {
        return Ok(found);
    }
    // A level that was broken in every backup was rebuilt as it was.
    if request.only_newest
        && let Some(newest) = all.first()
        && newest.snapshot_type == SnapshotType::Backup
    {
        has_equal |= folders::equals(level, &newest.path)?;
    }
    if has_equal {
        return Ok(None);
    }
    let folder = level.title();
    let skipped: String = notes.iter().map(|note| format!(" {note}")).collect();
    Err(Error::refused(format!(
        "{folder} has no sound snapshot that is certainly its own.{skipped} Run: levelkeep history {}",
        level.called().word
    )))
}

fn in_place(planner: &Planner, request: &Restore, store: &Store, level: &Level) -> Result<Change> {
    level.refuse_if(&[Code::ReadOnly])?;
    let library = planner.library;
    let kind = level.kind();
    let mut change = Change::new(&level.path, "");
    let mut all = library.snapshots(level, store)?;
    // A version is taken unasked only where there is no other copy.
    let is_not_ours = |one: &Snapshot| matches!(one.snapshot_type, SnapshotType::ConflictCopy | SnapshotType::GameCopy);
    if request.snapshot.is_none() && all.iter().all(is_not_ours) {
        all.retain(|one| one.snapshot_type == SnapshotType::GameCopy);
        all.splice(0..0, library.versions(level, store)?);
    }
    let (snapshot, contents) = match &request.snapshot {
        Some(snapshot) => (snapshot, open_named(planner, snapshot, kind)?),
        None => match newest_that_differs(planner, request, level, &all, &mut change.notes)? {
            Some(found) => found,
            None => {
                change.summary = "Nothing to restore: no sound snapshot differs from the level".into();
                return Ok(change);
            }
        },
    };
    let is_identical = match &contents {
        Contents::Document(key, copy, others) => {
            level.reading.document(key).is_some_and(|own| matches!(&own.files[..], [file] if file.hash == copy.hash))
                && companions::are_current(level, others)
        }
        folder => is_current(level, folder)?,
    };
    if is_identical {
        return Ok(Change { summary: format!("Nothing to restore: it already equals {}", snapshot.id()), ..change });
    }
    change.summary = format!("Restore {}", snapshot.describe(library.clock));
    let owner = library.owner_of(level);
    let is_listed = all.iter().any(|one| one.path == snapshot.path);
    let other_id = if snapshot.snapshot_type == SnapshotType::Backup { snapshot.provenance().id } else { None };
    let other_id = other_id.filter(|id| owner.id.as_ref().is_some_and(|own| own != id));
    if let Some(doubt) = snapshot.doubt {
        change.notes.push(format!("Take care: {}.", doubt.reason()));
    } else if other_id.is_some() && !is_listed {
        change.notes.push("Take care: this snapshot may be another level's; the ids say so.".into());
    }

    let restored_level = snapshot.read(Role::Level, kind);
    if level.is_protected()
        && snapshot.only.is_none()
        && snapshot.version.is_none()
        && restored_level.as_ref().is_some_and(|file| !file.is_encrypted)
    {
        return Err(Error::refused(format!(
            "{} is protected, and {} is not encrypted. Name an encrypted snapshot",
            level.title(),
            snapshot.id()
        )));
    }
    if let Some(content) = restored_level.and_then(|file| file.content) {
        change.summary += &format!(" ({})", text::count(kind.facts(&content).objects, "object"));
    }
    match contents {
        Contents::Texts(tree) => {
            level.refuse_if(&[Code::NestedFolder])?;
            let files = diff::project_files(kind, &tree.top, Holds::TextFiles)?
                .into_values()
                .filter(|entry| entry.hash.is_some());
            let copy = |entry: TreeEntry| Item { origin: Origin::Copy(entry.path.under(&tree.top)), entry };
            texts::restore(&mut change, library, level, snapshot, files.map(copy).collect())?;
        }
        Contents::Version(unpacked) => {
            level.refuse_if(&[Code::NestedFolder])?;
            from_version::add_steps(&mut change, library, level, snapshot, &unpacked)?;
        }
        Contents::Document(key, copy, others) => {
            level.refuse_if(&[Code::NestedFolder])?;
            if snapshot.snapshot_type == SnapshotType::Backup {
                folders::back_up(&mut change, library, level, BEFORE_RESTORE)?;
            }
            let document = level
                .reading
                .document(&key)
                .ok_or_else(|| Error::refused(format!("this kind of level has no {key}")))?;
            let origin = format!("from {}", snapshot.id());
            if others.is_empty() || document.file().is_none_or(|file| file.hash != copy.hash) {
                let replacement = Replacement::from_snapshot(kind, document, &copy, origin.clone());
                replace::replace(&mut change, library, level, document, replacement)?;
            }
            companions::restore(&mut change, level, &others, &origin)?;
        }
        Contents::Folder(folder) => {
            if let Some(fault) = &folder.fault {
                change.notes.push(format!("Take care: this backup's level is not sound ({fault})."));
            }
            let (mut items, lacking) = folder.items(&all, &level.path, &mut change);
            if is_listed
                && other_id.is_some()
                && let Some(id) = &owner.id
            {
                keep_id(&mut items, snapshot, level, id)?;
            }
            let refill = Refill::of(level, items, lacking)?;
            if refill.changes_nothing() {
                let summary = format!("Nothing to restore: it has all that is sound in {}", snapshot.id());
                return Ok(Change { summary, ..change });
            }
            replace::keep_in_ring(&mut change, library, level)?;
            refill.add_to(&mut change, library, level, &snapshot.id())?;
        }
    }
    if !change.has_work() {
        change.summary = format!("Nothing to restore: it has all that is in {}", snapshot.id());
    }
    planner.warn_if_open(level, &mut change);
    Ok(change)
}

/// A backup from before the level was given a new id must not bring the old one back.
fn keep_id(items: &mut [Item], backup: &Snapshot, level: &Level, id: &LevelId) -> Result<()> {
    let Some(file) = backup.read(Role::Metadata, level.kind()).filter(DocumentFile::is_sound) else { return Ok(()) };
    let bytes = replace::bytes_of(&file, Role::Metadata)?;
    let edited = replace::edited_metadata(level.kind(), &bytes, &[CardEdit::Id(id.clone())])?;
    if let Some(item) = items.iter_mut().find(|item| item.entry.path.under(&backup.path) == file.path) {
        let hash = Some(Hash::of(&edited));
        *item = Item::made(item.entry.path.clone(), Producer::bytes(edited));
        item.entry.hash = hash;
    }
    Ok(())
}
