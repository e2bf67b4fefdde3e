//! `backup`: a dated copy of the whole level, here or on another disk.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::TimeDelta;

use super::Planner;
use super::steps::versions;
use super::steps::{folders, left_out};
use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, platform, text};
use crate::disk::look::Hash;
use crate::disk::tree::{Origin, Shape, Tree};
use crate::disk::{Change, Expectation, Plan, Undo, Verb};
use crate::history::backups::Copies;
use crate::history::ledger::Event;
use crate::history::manifest::{EntryType, Manifest};
use crate::history::unchanged;
use crate::history::versions::Sender;
use crate::history::whose::Standing;
use crate::history::{Owner, Snapshot, Store};
use crate::kinds;
use crate::level::Depth;
use crate::library::{Level, Library, ReadOnly, absolute};

#[derive(Clone, Debug, Default)]
pub struct Backup {
    pub levels: Vec<PathBuf>,
    pub label: Option<String>,
    pub to: Option<PathBuf>,
    /// In the root, though the root's backups usually go elsewhere.
    pub here: bool,
    /// Link nothing to the previous backup.
    pub full: bool,
    pub if_changed: bool,
    /// The folders beside the levels too.
    pub with_other_folders: bool,
    /// A watcher makes it, and may thin it later.
    pub is_automatic: bool,
}

/// A folder outside the root that backups go to.
struct Destination {
    store: Store,
    /// With no link in it.
    real: PathBuf,
    /// The topmost folder of its disk.
    disk: PathBuf,
    /// It has had backups, and holds none.
    is_empty_again: bool,
}

pub fn plan(planner: &Planner, request: &Backup) -> Result<Plan> {
    let library = planner.library;
    let usual = if request.here { None } else { library.root.backup_to.as_deref() };
    let elsewhere = match request.to.as_deref().or(usual) {
        Some(folder) => Some(destination(library, folder)?).filter(|there| !there.store.is_same(&library.store)),
        None => None,
    };
    let mut paths = request.levels.clone();
    if request.with_other_folders {
        paths.extend(kinds::other_folders().filter_map(|other| library.path_of(other)).filter(|path| path.is_dir()));
    }
    let changes = planner.each(&paths, PathBuf::clone, |path| change(library, request, elsewhere.as_ref(), path))?;
    let root = elsewhere.as_ref().map_or(&library.store, |there| &there.store).root.clone();
    Ok(Plan { root, ..planner.plan(Verb::Backup, changes) })
}

fn destination(library: &Library, folder: &Path) -> Result<Destination> {
    if !folder.is_dir() {
        return Err(Error::refused(format!(
            "{} is not a folder that exists. Is its disk plugged in?",
            folder.display()
        )));
    }
    if library.is_unplugged(folder) {
        return Err(Error::refused(format!(
            "{} was a disk of its own at the last backup, and is not now. Plug it in, or choose another folder",
            folder.display()
        )));
    }
    let real = folder.canonicalize().doing("read", folder)?;
    if let Some(level) = library.real_places().level_holding(&real) {
        return Err(Error::refused(format!(
            "{} lies inside the level {}. Choose a folder outside every level",
            folder.display(),
            level.title()
        )));
    }
    if library.root.levels.canonicalize().is_ok_and(|levels| levels == real) {
        return Err(Error::refused(format!(
            "{} is where the levels are. Leave out --to, or choose another folder",
            folder.display()
        )));
    }
    let folder = absolute(folder).doing("read", folder)?;
    let store = Store::new(&folder, &folder, library.clock);
    let is_empty_again = !store.has_backups() && library.ledger().disk_of(&real).is_some();
    Ok(Destination { disk: platform::top_of_disk(&real).doing("read", &folder)?, store, real, is_empty_again })
}

impl Destination {
    fn is_in_place(&self) -> Expectation {
        Expectation::Disk { folder: self.store.root.clone(), top: self.disk.clone() }
    }
    /// Ties `change` to this disk, and has the root remember both the disk and what it goes by there.
    fn bind(&self, library: &Library, change: &mut Change, manifest: &mut Manifest) {
        change.expects.push(self.is_in_place());
        if self.is_empty_again {
            change.notes.push(format!(
                "{} had backups from here and now has none. If that is not meant, check that it is the right disk.",
                self.store.root.display()
            ));
        }
        if library.root.is_read_only() {
            return;
        }
        let ledger = library.ledger();
        let id = manifest.root_id.insert(ledger.root_id().to_owned());
        if !ledger.has_root_id(id) {
            change.remarks.push(ledger.note(Event::Root { id: id.clone() }));
        }
        if ledger.disk_of(&self.real).as_ref() != Some(&self.disk) {
            let [folder, disk] = [&self.real, &self.disk].map(|path| names::to_text(path.as_os_str()));
            change.remarks.push(ledger.note(Event::Destination { folder, disk }));
        }
    }
}

/// A level that does not load and was written this moment may be halfway through a save, and is read once more.
fn read_at_rest(library: &Library, path: &Path) -> Level {
    const A_SAVE: Duration = Duration::from_millis(300);
    if library.level_at(path).is_none() {
        return Level::absent(path);
    }
    let level = library.open(path);
    let is_fresh = level.modified().is_some_and(|time| (library.clock.now() - time).abs() < TimeDelta::seconds(2));
    if is_fresh && level.damage().is_some() {
        std::thread::sleep(A_SAVE);
        return library.open(path);
    }
    level
}

/// A level and its files, if its last backup found it sound and complete and nothing that says so has changed.
/// That saves parsing it. Its documents are still read, for their hashes.
fn as_last_time(library: &Library, store: &Store, path: &Path) -> Option<(Level, Tree)> {
    let listed = library.level_at(path)?;
    let (last, _) = store.last_copied(&listed.owner().folder).ok()??;
    if !last.vouches_for_its_level() {
        return None;
    }
    let level = listed.read_again(Depth::Card, &[], || listed.kind());
    let mut tree = folders::tree_of(&level).ok()?;
    let known = last.by_path();
    let documents = level.document_paths();
    if last.kind != level.kind().name || known.len() != tree.entries.len() {
        return None;
    }
    for entry in &mut tree.entries {
        let then = known.get(&entry.path)?;
        let file = entry.path.under(&tree.top);
        match (&entry.shape, then.entry_type) {
            (Shape::File, EntryType::File) if documents.contains(&file) || kinds::is_document_name(&file) => {
                entry.hash = Some(Hash::of_file(&file).ok()?);
                if entry.hash != then.hash {
                    return None;
                }
            }
            (Shape::File, EntryType::File) | (Shape::Folder, EntryType::Folder) => {}
            _ => return None,
        }
    }
    Some((level, tree))
}

/// The backup that `--if-changed` compares with. A watcher's will be thinned, and so cannot stand in for a user's.
fn newest_own(
    library: &Library,
    request: &Backup,
    store: &Store,
    owner: &Owner,
) -> Result<Option<(Snapshot, Option<Manifest>)>> {
    let claimant = library.claimant(owner)?;
    for backup in store.backups(&owner.folder)?.into_iter().filter(|backup| claimant.whose(backup) == Standing::Own) {
        let manifest = Manifest::of(&backup.path).ok().flatten();
        if request.is_automatic || !manifest.as_ref().is_some_and(|manifest| manifest.automatic) {
            return Ok(Some((backup, manifest)));
        }
    }
    Ok(None)
}

/// The newest backup, if it found the level sound and complete, and neither has changed since.
fn provably_current(library: &Library, request: &Backup, store: &Store, level: &Level) -> Option<Snapshot> {
    let (backup, manifest) = newest_own(library, request, store, &library.owner_of(level)).ok()??;
    let manifest = manifest.filter(|manifest| manifest.vouches_for_its_level() && !manifest.moved)?;
    unchanged::is_as_backed_up(&folders::tree_of(level).ok()?, &backup.path, &manifest).then_some(backup)
}

fn not_needed(newest: &Snapshot) -> String {
    format!("No backup is needed: nothing has changed since {}", newest.id())
}

/// The backup that holds the level as it is.
enum BackedUp<'a> {
    Before(&'a Snapshot),
    Now(Sender),
}

/// A version of the level, and the copy of its versions to another disk.
fn add_versions(
    change: &mut Change,
    library: &Library,
    elsewhere: Option<&Destination>,
    level: &Level,
    backed_up: BackedUp,
) -> Result<()> {
    if library.level_at(&level.path).is_none() {
        return Ok(());
    }
    let owner = library.owner_of(level);
    let is_as_backed_up = matches!(backed_up, BackedUp::Before(_));
    let backup = std::mem::take(&mut change.steps);
    // The last backup kept one of this state, unless it is from before there were versions.
    if !is_as_backed_up || !library.store.versions.join(owner.key()).is_dir() {
        versions::keep_if_possible(change, library, level);
    }
    change.steps.extend(backup);
    if let Some(there) = elsewhere {
        let sender = match backed_up {
            BackedUp::Now(sender) => sender,
            BackedUp::Before(backup) => {
                change.expects.push(there.is_in_place());
                backup.provenance().sender()
            }
        };
        versions::send(change, library, &owner, &there.store, sender)?;
    }
    Ok(())
}

fn change(library: &Library, request: &Backup, elsewhere: Option<&Destination>, path: &Path) -> Result<Change> {
    let store = elsewhere.map_or(&library.store, |there| &there.store);
    if request.if_changed
        && let Some(level) = library.level_at(path)
        && let Some(newest) = provably_current(library, request, store, level)
    {
        let mut change = Change { undo: Undo::NotNeeded, ..Change::new(path, not_needed(&newest)) };
        add_versions(&mut change, library, elsewhere, level, BackedUp::Before(&newest))?;
        return Ok(change);
    }
    // The manifest's time must not be later than the listing.
    let time = library.clock.now();
    let (level, tree) = match as_last_time(library, store, path) {
        Some(unchanged) => unchanged,
        None => {
            let level = read_at_rest(library, path);
            let mut tree = folders::tree_of(&level)?;
            // What was judged must be what is copied.
            tree.know_hashes(level.reading.files().filter_map(|file| Some((file.path.as_path(), file.hash?))));
            (level, tree)
        }
    };
    let owner = library.owner_of(&level);
    let marks =
        tree.files().filter_map(|file| Some((file.path.clone(), unchanged::mark_of(&file.path.under(&tree.top))?)));
    let mut manifest = Manifest {
        time,
        automatic: request.is_automatic,
        marks: marks.collect(),
        left_out: left_out::of(&level, &tree),
        ..folders::manifest_for(library, &level)
    };
    let mut change = Change {
        undo: Undo::NotNeeded,
        left_out: manifest.left_out.clone(),
        damage: manifest.damage.clone(),
        ..Change::new(&level.path, format!("Back up {}", folders::describe(&tree)))
    };
    if request.if_changed
        && let Some((newest, _)) = newest_own(library, request, store, &owner)?
        && Tree::without(&tree.left_out, &newest.path, &[])?.same_as(&tree)?
    {
        change.summary = not_needed(&newest);
        add_versions(&mut change, library, elsewhere, &level, BackedUp::Before(&newest))?;
        return Ok(change);
    }
    let Copies { items, lacks_hard_links } = if request.full {
        Copies { items: tree.copies(), lacks_hard_links: false }
    } else {
        store.share_media(&owner, &tree, &level.document_paths())?
    };
    let how = match items.iter().filter(|item| matches!(item.origin, Origin::Shared { .. })).count() {
        _ if lacks_hard_links => ", copying every file, since that disk has no hard links".to_owned(),
        0 => String::new(),
        files => format!(", sharing up to {} with the previous one", text::count(files, "unchanged file")),
    };
    if let Some(there) = elsewhere {
        there.bind(library, &mut change, &mut manifest);
        if request.to.is_none() {
            change.notes.push("The settings file sends backups there.".into());
        }
    }
    let sender = Sender::new(manifest.root.clone(), manifest.root_id.clone());
    let folder = store.backups_folder(&owner.folder);
    let shown = folder.strip_prefix(&library.root.path).unwrap_or(&folder).display();
    change.step(
        format!("Copy it to a dated folder in {shown}{how}"),
        store.backup(&owner, items, request.label.as_deref(), manifest),
    );
    if ReadOnly::by_path(&store.root).is_some() {
        change
            .notes
            .push("An update of the game may clear this folder; backup --to DIR keeps a backup elsewhere.".into());
    }
    change.expects.push(Expectation::Tree(tree));
    add_versions(&mut change, library, elsewhere, &level, BackedUp::Now(sender))?;
    Ok(change)
}
