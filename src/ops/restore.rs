//! `restore`: a snapshot takes the place of a level file or a whole level, or brings a level back.

use std::path::{Path, PathBuf};

use super::folders;
use super::planner::Planner;
use super::replace::{self, Replacement};
use crate::base::clock::Clock;
use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::disk::tree::{Item, Tree};
use crate::disk::{Action, Change, Expectation, Plan, Producer, StoredPath, look};
use crate::history::backups::BEFORE_RESTORE;
use crate::history::manifest::Manifest;
use crate::history::{Owner, Snapshot, SnapshotType, Store};
use crate::kinds::{self, Code, Depth, DocumentFile, KINDS, Kind, Role, Seed, Site};
use crate::library::{Gone, Layout, Level, Library, Root, absolute};

#[derive(Clone, Debug)]
pub enum Target {
    Level(PathBuf),
    Gone(Gone),
    /// The device's libraries, at this path.
    Resources(PathBuf),
}

impl Target {
    /// Where the level is, or was.
    pub fn path(&self, library: &Library) -> PathBuf {
        match self {
            Self::Level(path) | Self::Resources(path) => path.clone(),
            Self::Gone(gone) => library.root.levels.join(&gone.owner.folder),
        }
    }

    /// The name that its backups are filed under.
    pub fn folder(&self) -> std::ffi::OsString {
        match self {
            Self::Level(path) => path.file_name().unwrap_or_default().to_owned(),
            Self::Gone(gone) => gone.owner.folder.clone(),
            Self::Resources(_) => Owner::of_resources().folder,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Restore {
    pub targets: Vec<Target>,
    /// By default, the newest sound one that differs.
    pub snapshot: Option<Snapshot>,
    pub from: Option<PathBuf>,
    /// A level that equals its newest snapshot stays as it is, so that a rebuild can be run again.
    pub only_newest: bool,
}

/// A root that is not there yet, or is empty, gets the layout that the backups in `from` were made in.
pub fn root_for_rebuilding(path: &Path, from: &Path, clock: Clock) -> Result<Root> {
    let store = folders::store_in(from, clock)?;
    let backups =
        store.backed_up_folders()?.into_iter().filter_map(|folder| store.backups(&folder).ok()?.into_iter().next());
    let was_loose =
        backups.filter_map(|backup| Manifest::of(&backup.path).ok()?).next().is_some_and(|manifest| manifest.loose);
    let path = absolute(path).doing("read", path)?;
    Ok(match path.parent().filter(|_| path.ends_with(crate::library::LEVELS_FOLDER)) {
        Some(parent) => Root::with_layout(parent, Layout::Game),
        None => Root::with_layout(&path, if was_loose { Layout::Loose } else { Layout::Game }),
    })
}

/// What restoring many levels at once takes: those with a snapshot, and lost ones only when a root is rebuilt.
pub fn all_worth_restoring(library: &Library, store: &Store, targets: Vec<Target>) -> Result<Vec<Target>> {
    let is_rebuilding = store.root != library.root.path || library.levels.is_empty();
    let mut worth = Vec::new();
    for target in targets {
        let is_worth = match &target {
            Target::Level(path) => !library.snapshots(&library.listed(path), store)?.is_empty(),
            Target::Resources(_) => true,
            Target::Gone(gone) => is_rebuilding && !gone.was_put_away(),
        };
        worth.extend(is_worth.then_some(target));
    }
    Ok(worth)
}

pub fn plan(planner: &Planner, request: &Restore) -> Result<Plan> {
    let library = planner.library;
    let elsewhere = request.from.as_deref().map(|folder| folders::store_in(folder, library.clock)).transpose()?;
    let store = elsewhere.as_ref().unwrap_or(&library.store);
    let path = |target: &Target| target.path(library);
    let changes = planner.each(&request.targets, path, |target| match target {
        Target::Level(path) => in_place(planner, request, store, &library.open(path)),
        Target::Resources(path) => super::resources::restore(planner, request, store, path),
        Target::Gone(gone) => bring_back(planner, request.snapshot.as_ref(), gone),
    })?;
    Ok(planner.plan("restore", changes))
}

/// A snapshot that has been read and found fit to restore.
enum Contents {
    Document(Role, DocumentFile),
    /// With the fault of its level file, if that is not sound.
    Folder(Tree, Option<String>),
}

enum Unfit {
    Damaged(String),
    /// It may be fine, so it is not passed over.
    Unavailable(Error),
}

fn open(planner: &Planner, snapshot: &Snapshot, kind: &'static dyn Kind) -> std::result::Result<Contents, Unfit> {
    let role = snapshot.role.unwrap_or(Role::Level);
    let file = snapshot.read(role, kind);
    let fault = match &file {
        Some(file) if file.is_unavailable() => {
            let cause = file.fault().map(ToString::to_string).unwrap_or_default();
            return Err(Unfit::Unavailable(Error::refused(format!(
                "{} is unavailable: {cause}. Make it readable, or name another snapshot",
                file.path.display()
            ))));
        }
        Some(file) => file.fault().filter(|_| file.is_damaged()).map(ToString::to_string),
        None => Some("it has no level file".to_owned()),
    };
    match (snapshot.role, file, fault) {
        (None, file, fault) => {
            match folders::read_backup(&snapshot.path, planner.progress).map_err(Unfit::Unavailable)? {
                (tree, mismatches) if mismatches.is_empty() => match file.filter(|_| kind.is_one_file()) {
                    Some(file) => Ok(Contents::Document(role, file)),
                    None if kind.is_one_file() => Err(Unfit::Damaged(fault.unwrap_or_default())),
                    None => Ok(Contents::Folder(tree, fault)),
                },
                (_, mismatches) => {
                    let files: Vec<_> = mismatches.iter().map(|(path, problem)| format!("{path}: {problem}")).collect();
                    Err(Unfit::Damaged(text::some_of(&files, 5)))
                }
            }
        }
        (Some(role), Some(file), None) => Ok(Contents::Document(role, file)),
        (Some(_), _, fault) => Err(Unfit::Damaged(fault.unwrap_or_default())),
    }
}

fn open_named(planner: &Planner, snapshot: &Snapshot, kind: &'static dyn Kind) -> Result<Contents> {
    open(planner, snapshot, kind).map_err(|unfit| match unfit {
        Unfit::Unavailable(error) => error,
        Unfit::Damaged(cause) => Error::refused(format!(
            "{} is damaged ({cause}). Name another snapshot, or copy what you need from it by hand",
            snapshot.path.display()
        )),
    })
}

/// The newest of `snapshots` with a sound level that `is_wanted`. Damaged ones are named in `notes`.
fn newest_sound<'a>(
    planner: &Planner,
    snapshots: impl IntoIterator<Item = &'a Snapshot>,
    kind: &'static dyn Kind,
    notes: &mut Vec<String>,
    mut is_wanted: impl FnMut(&Contents) -> Result<bool>,
) -> Result<Option<(&'a Snapshot, Contents)>> {
    for snapshot in snapshots {
        match open(planner, snapshot, kind) {
            Err(Unfit::Unavailable(error)) => return Err(error),
            Err(Unfit::Damaged(cause)) | Ok(Contents::Folder(_, Some(cause))) => {
                notes.push(format!("Skipped {} ({cause}).", snapshot.id()))
            }
            Ok(Contents::Document(_, file)) if file.is_damaged() => {
                notes.extend(file.fault().map(|cause| format!("Skipped {} ({cause}).", snapshot.id())));
            }
            Ok(contents) if is_wanted(&contents)? => return Ok(Some((snapshot, contents))),
            Ok(_) => {}
        }
    }
    Ok(None)
}

fn is_current(level: &Level, contents: &Contents) -> Result<bool> {
    match contents {
        Contents::Document(role, copy) => Ok(level.reading.file(*role).is_some_and(|file| file.same_as(copy))),
        Contents::Folder(tree, _) => tree.same_as(&folders::tree_of(level)?),
    }
}

fn in_place(planner: &Planner, request: &Restore, store: &Store, level: &Level) -> Result<Change> {
    level.refuse_if(&[Code::ReadOnly])?;
    let (library, kind, mut change) = (planner.library, level.kind(), Change::new(&level.path, ""));
    let (all, id) = (library.snapshots(level, store)?, library.owner_of(level).id);
    let is_foreign = |snapshot: &Snapshot| match snapshot.sort {
        SnapshotType::Backup => id.is_some() && snapshot.identity().id.is_some_and(|own| Some(own) != id),
        SnapshotType::Autosave => !library.others_with(id.as_ref(), &level.path).is_empty(),
        SnapshotType::ConflictCopy => false,
    };
    let (snapshot, contents) = match &request.snapshot {
        Some(snapshot) => (snapshot, open_named(planner, snapshot, kind)?),
        None => {
            let (own, mut has_equal) =
                (all.iter().filter(|one| one.sort != SnapshotType::ConflictCopy && !is_foreign(one)), false);
            let found = newest_sound(planner, own, kind, &mut change.notes, |contents| {
                let is_equal = is_current(level, contents)?;
                has_equal |= is_equal;
                Ok(!is_equal || request.only_newest)
            })?;
            // A level that was broken in every backup was rebuilt as it was.
            if let Some(newest) =
                all.first().filter(|newest| found.is_none() && request.only_newest && newest.role.is_none())
            {
                has_equal |= Tree::walk(&newest.path, &[])?.same_as(&folders::tree_of(level)?)?;
            }
            match found {
                Some(found) => found,
                None if has_equal => {
                    return Ok(Change {
                        summary: "Nothing to restore: no sound snapshot differs from the level".into(),
                        ..change
                    });
                }
                None => {
                    let (folder, skipped) =
                        (level.folder(), change.notes.iter().map(|note| format!(" {note}")).collect::<String>());
                    return Err(Error::refused(format!(
                        "{folder} has no sound snapshot that is certainly its own.{skipped} Run: levelkeep history {}",
                        text::level_word(&folder)
                    )));
                }
            }
        }
    };
    let is_identical = match &contents {
        Contents::Document(role, copy) => {
            level.reading.document(*role).is_some_and(|own| matches!(&own.files[..], [file] if file.hash == copy.hash))
        }
        folder => is_current(level, folder)?,
    };
    if is_identical {
        return Ok(Change { summary: format!("Nothing to restore: it already equals {}", snapshot.id()), ..change });
    }
    change.summary = format!("Restore {}", snapshot.describe(library.clock));
    change.notes.extend(
        is_foreign(snapshot).then(|| "Take care: this snapshot may be another level's; the ids say so.".to_owned()),
    );
    let is_protected = |file: Option<&DocumentFile>| file.is_some_and(|file| file.is_encrypted);
    let restored_level = snapshot.read(Role::Level, kind);
    if is_protected(level.reading.file(Role::Level))
        && restored_level.is_some()
        && snapshot.role.is_none()
        && !is_protected(restored_level.as_ref())
    {
        return Err(Error::refused(format!(
            "{} is protected, and {} is not encrypted. Name an encrypted snapshot",
            level.folder(),
            snapshot.id()
        )));
    }
    if let Some(content) = restored_level.and_then(|file| file.content) {
        change.summary += &format!(" ({})", text::count(kind.facts(&content).objects, "object"));
    }
    match contents {
        Contents::Document(role, copy) => {
            level.refuse_if(&[Code::NestedFolder])?;
            if snapshot.sort == SnapshotType::Backup {
                folders::back_up(&mut change, library, level, BEFORE_RESTORE)?;
            }
            let document = level
                .reading
                .document(role)
                .ok_or_else(|| Error::refused(format!("this kind of level has no {}", role.name())))?;
            let replacement = Replacement::from_snapshot(kind, document, &copy, format!("from {}", snapshot.id()));
            replace::replace(&mut change, library, level, document, replacement)?;
        }
        Contents::Folder(tree, fault) => {
            change.notes.extend(fault.map(|fault| format!("Take care: this backup's level is not sound ({fault}).")));
            replace::keep_in_ring(&mut change, library, level)?;
            let says = format!("Copy {} ({}) into its place", snapshot.id(), folders::describe(&tree));
            folders::swap(&mut change, library, level, tree.copies(), BEFORE_RESTORE, says)?;
        }
    }
    planner.warn_if_open(level, &mut change);
    Ok(change)
}

fn bring_back(planner: &Planner, named: Option<&Snapshot>, gone: &Gone) -> Result<Change> {
    let library = planner.library;
    let kind = gone.snapshots.iter().find_map(Snapshot::kind).unwrap_or(KINDS[0]);
    let wanted = library.root.levels.join(&gone.owner.folder);
    let is_safe_name =
        StoredPath::new(gone.owner.folder.clone().into()).is_some_and(|name| name.as_path().iter().count() == 1);
    let path = match is_safe_name && !look::is_taken(&wanted).doing("read", &wanted)? {
        true => wanted,
        false => {
            let name = crate::base::names::tame(&gone.folder());
            let split = name.rsplit_once('.').filter(|_| kind.is_one_file());
            folders::free_name(
                &library.root.levels,
                split.map_or(&name, |(stem, _)| stem),
                split.map(|(_, ending)| ending),
            )?
        }
    };
    let mut change = Change::new(&path, "");
    let found = match named {
        Some(_) => None,
        None => newest_sound(planner, &gone.snapshots, kind, &mut change.notes, |_| Ok(true))?,
    };
    // A level that was broken in every snapshot still comes back as it was.
    let fallback =
        named.or(gone.snapshots.iter().find(|snapshot| snapshot.role.is_none())).unwrap_or(&gone.snapshots[0]);
    let (snapshot, contents) =
        found.map_or_else(|| open_named(planner, fallback, kind).map(|contents| (fallback, contents)), Ok)?;
    change.summary = format!("Bring back \"{}\" from {}", gone.name, snapshot.describe(library.clock));
    let items = match contents {
        Contents::Folder(tree, fault) => {
            change.notes.extend(fault.map(|fault| format!("Take care: this backup's level is not sound ({fault}).")));
            tree.copies()
        }
        Contents::Document(_, copy) if kind.is_one_file() => {
            vec![Item::made(StoredPath::top(), Producer::Copy { from: copy.path, hash: copy.hash })]
        }
        Contents::Document(_, copy) => around_autosave(planner, gone, kind, &copy, &path, &mut change.notes)?,
    };
    if let Some(other) = library.others_with(gone.owner.id.as_ref(), &path).first() {
        change.notes.push(format!("{} has the same id; repair can then give one of them a new one.", other.folder()));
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
    kind: &'static dyn Kind,
    copy: &DocumentFile,
    path: &Path,
    notes: &mut Vec<String>,
) -> Result<Vec<Item>> {
    let mut backups = gone.snapshots.iter().filter(|snapshot| snapshot.role.is_none());
    let base = backups.find_map(|backup| match open(planner, backup, kind) {
        Ok(Contents::Folder(tree, _)) => Some((backup, tree, backup.reading(Depth::Card, kind).ok()?)),
        _ => None,
    });
    let (mut items, mut has_metadata) = (vec![Item::folder(StoredPath::top())], false);
    if let Some((backup, tree, reading)) = base {
        let old_level = reading.document(Role::Level).map(|document| &document.files[..]).unwrap_or_default();
        items = tree.copies();
        items.retain(|item| old_level.iter().all(|file| file.path != item.entry.path.under(&tree.top)));
        has_metadata = reading.file(Role::Metadata).is_some();
        notes.push(format!("Its other files come from {}.", backup.id()));
    }
    let site = Site::empty(path);
    for document in kind.documents(&site) {
        let (home, producer) = match document.role {
            Role::Level => (
                document.home(copy.format, copy.is_encrypted),
                Producer::Copy { from: copy.path.clone(), hash: copy.hash },
            ),
            Role::Metadata if has_metadata => continue,
            Role::Metadata => {
                let id = gone.owner.id.clone().unwrap_or_else(kinds::LevelId::random);
                notes.push("Only its level file survives, so it gets default metadata with its old id.".into());
                let seed = Seed { name: &gone.name, id: &id, id_is_known: true, site: &site, neighbours: &[] };
                (
                    document.homes.first().map(|(_, home)| home.clone()),
                    Producer::bytes(kind.default_document(Role::Metadata, &seed)),
                )
            }
        };
        items.extend(
            home.map(|home| StoredPath::within(path, &home)).transpose()?.map(|home| Item::made(home, producer)),
        );
    }
    Ok(items)
}
