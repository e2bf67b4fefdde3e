//! What the operations on whole folders share: listing a level, shelving it, and checking a backup.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::clock::{self, Time};
use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, text};
use crate::disk::tree::{Item, Shape, Tree};
use crate::disk::{Action, Change, Expectation, Producer, StoredPath, look};
use crate::history::Owner;
use crate::history::ledger::{Event, Return};
use crate::history::manifest::{self, Manifest};
use crate::level::described::Origin;
use crate::level::{Holds, Kind, pair};
use crate::library::{Level, Library, Link, Root, RootLayout};

/// What a backup of it holds.
pub fn tree_of(level: &Level) -> Result<Tree> {
    level.kind().layout.files_to_back_up(&level.path, &level.document_paths())
}

/// The names that a restore leaves in the level's folder as they are.
pub fn staying_in(level: &Level) -> Vec<&'static str> {
    let mut names = level.kind().layout.staying();
    names.retain(|name| level.path.join(name).symlink_metadata().is_ok());
    names
}

/// Whether a backup holds just what the level does, but for what a restore would leave.
pub fn equals(level: &Level, backup: &Path) -> Result<bool> {
    let staying = staying_in(level);
    let own = if staying.is_empty() {
        tree_of(level)?
    } else {
        Tree::without(&staying, &level.path, &level.document_paths())?
    };
    Tree::without(&staying, backup, &[])?.same_as(&own)
}

/// "4 files, 1.2 MB".
pub fn describe(tree: &Tree) -> String {
    format!("{}, {}", text::count(tree.files().count(), "file"), text::size(tree.size()))
}

pub fn note_skipped(tree: &Tree, change: &mut Change) {
    change.notes.extend(tree.skipped.iter().map(|path| format!("{path} is a pipe or a device, and is left out.")));
}

/// Where the level surely lay before it was moved.
fn former_folders(library: &Library, owner: &Owner) -> Vec<String> {
    let mut places = library.former_places(owner);
    places.retain(|place| matches!(place.link, Link::Recorded(_) | Link::Proven) && place.owner.folder != owner.folder);
    places.iter().map(|place| names::to_text(&place.owner.folder)).collect()
}

/// A manifest that still lacks its entries.
pub fn manifest_for(library: &Library, level: &Level) -> Manifest {
    let owner = library.owner_of(level);
    Manifest {
        version: manifest::VERSION,
        level_id: owner.id.as_ref().map(ToString::to_string),
        root_id: None,
        shared: Some(library.shares_ring(&owner)),
        former_folders: former_folders(library, &owner),
        description: level
            .kind()
            .layout
            .described()
            .filter(|one| one.origin != Origin::Shipped)
            .map(|one| one.text.clone()),
        damage: level.damage(),
        left_out: Vec::new(),
        hard_links: None,
        name: level.name().into_owned(),
        kind: level.kind().name.to_owned(),
        root: Some(crate::base::names::to_text(library.root.path.as_os_str())),
        loose: library.root.layout == RootLayout::Loose,
        moved: false,
        time: library.clock.now(),
        automatic: false,
        entries: Vec::new(),
        marks: Default::default(),
    }
}

/// Adds the step that copies the level to a labelled backup, and gives the files that it holds.
pub fn back_up(change: &mut Change, library: &Library, level: &Level, label: &str) -> Result<Tree> {
    let mut manifest = manifest_for(library, level);
    let tree = tree_of(level)?;
    let owner = library.owner_of(level);
    manifest.left_out = super::left_out::of(level, &tree);
    let items = library.store.share_media(&owner, &tree, &level.document_paths())?.items;
    change.step(
        format!("Back up {} with the label {label}", describe(&tree)),
        library.store.backup(&owner, items, Some(label), manifest),
    );
    change.expects.push(Expectation::Tree(tree.clone()));
    Ok(tree)
}

/// Adds the step that makes a level of one file.
pub fn place_file(change: &mut Change, says: String, producer: Producer) {
    change.expects.push(Expectation::Absent(change.level.clone()));
    change
        .step(says, Action::Place { path: change.level.clone(), items: vec![Item::made(StoredPath::top(), producer)] });
}

/// Adds the step that turns the level's folder into a labelled backup.
pub fn shelve(change: &mut Change, library: &Library, level: &Level, label: &str) -> Result<()> {
    if level.kind().layout.backup_holds() == Holds::LevelFile {
        back_up(change, library, level, label)?;
        change.step(format!("Remove {}", level.folder()), Action::Remove(level.path.clone()));
        super::companions::remove(change, level);
        return Ok(());
    }
    shelve_without(&[], change, library, level, label)
}

fn shelve_without(
    staying: &[&'static str],
    change: &mut Change,
    library: &Library,
    level: &Level,
    label: &str,
) -> Result<()> {
    let tree = Tree::without(staying, &level.path, &level.document_paths())?;
    let says = format!("Move the folder {} ({}) to a backup labelled {label}", level.folder(), describe(&tree));
    change.expects.push(Expectation::Tree(tree.clone()));
    change.step(says, library.store.shelve(&library.owner_of(level), tree, label, manifest_for(library, level)));
    Ok(())
}

/// Adds the steps that put a new folder with `items` and what is `staying` in the place of the level's, which is shelved.
/// A document that is a link stays one, and the file behind it gets the new bytes.
pub fn swap(
    change: &mut Change,
    library: &Library,
    level: &Level,
    mut items: Vec<Item>,
    staying: &[&'static str],
    label: &str,
    says: String,
) -> Result<()> {
    items.retain(|item| !staying.iter().any(|name| item.entry.path.as_path().starts_with(name)));
    let links = Tree::without(staying, &level.path, &[])?
        .copies()
        .into_iter()
        .filter(|item| matches!(item.entry.shape, Shape::Link(_)));
    for link in links {
        let path = link.entry.path.under(&level.path);
        if !level.document_paths().contains(&path) {
            continue;
        }
        match items.iter_mut().find(|item| item.entry.path == link.entry.path && item.entry.shape == Shape::File) {
            Some(item) => {
                let says = format!("Write {} through its link", link.entry.path);
                let producer = std::mem::replace(item, link).into_producer();
                change.step(says, Action::Write { path, producer, succeeds: None });
            }
            None => change.notes.push(format!("The link {} goes; the file behind it stays as it is.", link.entry.path)),
        }
    }
    shelve_without(staying, change, library, level, label)?;
    change.step(says, Action::Place { path: level.path.clone(), items });
    Ok(())
}

/// Has the ledger record that the level which had its name at `time` has it again.
pub fn note_return(
    change: &mut Change,
    library: &Library,
    owner: &Owner,
    time: Time,
    root: Option<&str>,
) -> Result<()> {
    let known = Return { root: root.map(str::to_owned), ..library.lives_of(owner)?.return_from(time, owner) };
    if known.after.is_some() || known.root.is_some() {
        change.remarks.push(library.ledger().note(Event::Returned(known)));
    }
    Ok(())
}

/// Has the ledger record which autosaves may be a twin's, for when the id is no longer shared: those that were made
/// since there have been two folders.
pub fn note_shared_ring(change: &mut Change, library: &Library, level: &Level) -> Result<()> {
    let owner = level.owner();
    let twins = library.others_with(level.id.as_ref(), &level.path);
    let created =
        |level: &Level| level.path.metadata().and_then(|folder| folder.created()).map(clock::from_system).ok();
    let Some(oldest_twin) = twins.into_iter().map(created).min() else { return Ok(()) };
    let since = oldest_twin.zip(created(level)).map(|(twin, own)| twin.max(own));
    let mut events = Vec::new();
    for copy in library.store.autosaves(&owner)?.iter().filter(|copy| Some(copy.time) > since) {
        events.push(Event::Shared { level: owner.key(), snapshot: copy.id() });
    }
    change.remarks.push(library.ledger().remark(move |_| events.clone()));
    Ok(())
}

/// The names in a folder of levels. Letter case tells no two apart, as on Windows and macOS.
pub struct Names(HashSet<String>);

impl Names {
    pub fn in_folder(parent: &Path) -> Result<Self> {
        Ok(Self(look::names_in(parent).doing("read", parent)?.iter().map(|name| names::canonical(name)).collect()))
    }

    /// Whether `name` was free.
    pub fn claim(&mut self, name: &std::ffi::OsStr) -> bool {
        self.0.insert(names::canonical(name))
    }

    /// Like [`Names::take`], for a level of this kind. Its companions need their place free too.
    pub fn take_for(&mut self, kind: &Kind, stem: &str, ending: Option<&str>) -> String {
        loop {
            let name = self.take(stem, ending);
            if !kind.layout.has_companions() || self.claim(Path::new(&name).file_stem().unwrap_or_default()) {
                return name;
            }
        }
    }

    /// `stem`, or else `stem-2` and so on, with an `ending` for a file.
    pub fn take(&mut self, stem: &str, ending: Option<&str>) -> String {
        let ending = ending.map(|ending| format!(".{ending}")).unwrap_or_default();
        let numbered = (1..)
            .map(|number| if number == 1 { format!("{stem}{ending}") } else { format!("{stem}-{number}{ending}") });
        // A file called level.json would make its whole folder one level.
        let mut usable = numbered.filter(|name| pair::role_of(name.as_ref()).is_none());
        usable.find(|name| self.0.insert(names::canonical(name.as_ref()))).expect("the numbers never run out")
    }
}

pub fn free_name(parent: &Path, stem: &str, ending: Option<&str>) -> Result<PathBuf> {
    Ok(parent.join(Names::in_folder(parent)?.take(stem, ending)))
}

pub fn refuse_if_read_only(root: &Root) -> Result<()> {
    if root.is_read_only() {
        return Err(Error::refused(format!("{} is read-only. Name another folder", root.path.display())));
    }
    Ok(())
}
