//! `copy`: a level of the user's own, with a new id and whole metadata.

use std::path::PathBuf;

use super::steps::companions::{self, Placing};
use super::steps::copying::{folder_by_id, free_title, is_called, is_named_after_its_id, is_retitled};
use super::steps::{cloud, folders, replace};
use super::{Planner, repair};
use crate::base::error::{Error, Result};
use crate::base::{names, platform, text};
use crate::codec::Format;
use crate::disk::tree::Item;
use crate::disk::{Action, Change, Expectation, Plan, Producer, StoredPath, Verb};
use crate::kinds;
use crate::level::{CardEdit, Code, Role, single};
use crate::library::{Level, Library, Root};

#[derive(Clone, Debug)]
pub struct Copy {
    pub level: PathBuf,
    pub name: Option<String>,
    pub to: Option<PathBuf>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Copy,
    /// The level keeps its title: `name` is only its folder's.
    Fork,
}

/// Refuses a level that must not be copied into this root.
type Objection<'a> = &'a (dyn Fn(&Level, &Root) -> Result<()> + Sync);

pub fn plan(planner: &Planner, request: &Copy) -> Result<Plan> {
    plan_unless(planner, request, Verb::Copy, &|_, _| Ok(()))
}

pub fn plan_unless(planner: &Planner, request: &Copy, verb: Verb, objection: Objection) -> Result<Plan> {
    let root = destination(planner.library, request)?;
    let changes = planner.each_level(std::slice::from_ref(&request.level), |level| {
        level.refuse_if(&[Code::NestedFolder, Code::Unavailable, Code::LevelMissing])?;
        objection(level, &root)?;
        change(planner, request, &root, level)
    })?;
    Ok(Plan { root: root.path, ..planner.plan(verb, changes) })
}

fn destination(library: &Library, request: &Copy) -> Result<Root> {
    let root = match &request.to {
        Some(path) => Root::at(path)?,
        None if library.root.is_read_only() => Root::of_the_game().ok_or_else(no_game_folder)?,
        None => library.root.clone(),
    };
    folders::refuse_if_read_only(&root)?;
    Ok(root)
}

fn no_game_folder() -> Error {
    let usual = kinds::game_folders().first().map(|folder| format!(" ({})", folder.display())).unwrap_or_default();
    Error::refused(format!(
        "this root is read-only, and the game's own folder{usual} is not there. Name a folder for the copy with --to"
    ))
}

fn change(planner: &Planner, request: &Copy, root: &Root, level: &Level) -> Result<Change> {
    let library = planner.library;
    let kind = level.kind();
    let is_fork = request.purpose == Purpose::Fork;
    let is_beside_original = root.levels == library.root.levels;
    let place = match level.path.parent() {
        Some(parent) if is_beside_original && request.to.is_none() => parent,
        _ => root.place_for_new(),
    };
    let given_name = request.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
    if !kind.layout.has(Role::Metadata)
        && let Some(file) = level.reading.file(Role::Level)
    {
        let usual = || format!("{}{}", single::stem(&level.path), if is_beside_original { "-copy" } else { "" });
        let stem = given_name.map(names::to_file_name).filter(|stem| !stem.is_empty()).unwrap_or_else(usual);
        let ending = level.path.extension().and_then(|ending| ending.to_str());
        let stem = ending.and_then(|ending| stem.strip_suffix(ending)?.strip_suffix('.')).unwrap_or(&stem);
        let name = folders::Names::in_folder(place)?.take_for(kind, stem, ending);
        let mut change = Change::new(&place.join(&name), format!("Copy {}", level.title()));
        let says = format!("Write {name}");
        if kind.has_defaults() {
            folders::place_file(&mut change, says, Producer::Copy { from: file.path.clone(), hash: file.hash });
            return Ok(change);
        }
        let placing = Placing {
            kind,
            former_name: &level.path,
            bytes: replace::bytes_of(file, Role::Level)?,
            new_id: level.id.as_ref().map(|id| kind.fresh_id(Some(id), &library.ids())),
            others: Placing::bytes_of(&companions::of(level))?,
        };
        placing.add_to(&mut change, says)?;
        return Ok(change);
    }
    let there = if is_beside_original { None } else { Some(Library::scan(root, library.clock)?) };
    let neighbours = there.as_ref().unwrap_or(library);
    let id = kind.fresh_id(level.id.as_ref(), &neighbours.ids());
    let by_id = if is_fork { None } else { folder_by_id(neighbours, kind, &id) };
    let folder = match (by_id, given_name.map(names::to_file_name).filter(|folder| !folder.is_empty())) {
        (Some(folder), _) => folder,
        (None, Some(folder)) if !is_beside_original || is_fork || !is_called(level, &folder) => folder,
        // A folder named after the old id would claim that id.
        (None, _) if is_named_after_its_id(level) && !is_beside_original => names::to_file_name(&level.name()),
        (None, _) if is_named_after_its_id(level) => format!("{}-copy", names::to_file_name(&level.name())),
        (None, _) => format!("{}{}", level.last_name(), if is_beside_original { "-copy" } else { "" }),
    };
    let path = folders::free_name(place, if folder.is_empty() { "copy" } else { &folder }, None)?;
    // With no metadata to read, and no way to make any, the folder is copied as it is.
    if level.does_without_metadata() || (!kind.has_defaults() && level.reading.content(Role::Metadata).is_none()) {
        let tree = folders::tree_of(level)?;
        let mut change = Change::new(&path, format!("Copy {}", level.title()));
        let says = format!("Copy {} to {}", folders::describe(&tree), text::file_name(&path));
        change.step(says, Action::Place { path: path.clone(), items: tree.copies() });
        change.expects.extend([Expectation::Absent(path), Expectation::Tree(tree)]);
        return Ok(change);
    }

    let mut edits = vec![if kind.ids.is_some() { CardEdit::Id(id) } else { CardEdit::Disown }];
    let metadata =
        level.reading.document(Role::Metadata).ok_or_else(|| Error::refused("this kind of level has no metadata"))?;
    let bytes = match metadata.file().filter(|file| !file.is_damaged()) {
        Some(file) => replace::bytes_of(file, Role::Metadata)?,
        None => repair::best_metadata(planner, level, metadata)?,
    };
    let format = Format::of(&bytes).unwrap_or(Format::Json);
    let read = kind.read(Role::Metadata, format, bytes[..].into()).ok();
    let old_name = read.as_ref().map(|content| kind.card(content).name).filter(|name| !name.is_empty());
    let keeps_its_title = !is_retitled(kind, old_name.as_deref().unwrap_or_default());
    let old_name = old_name.unwrap_or_else(|| level.last_name().into_owned());
    let name = match given_name {
        _ if keeps_its_title => None,
        _ if is_fork || level.refuse_if_frozen().is_err() => None,
        Some(name) if !is_beside_original || !is_called(level, name) => Some(name.to_owned()),
        _ if is_beside_original => Some(free_title(library, &old_name, "copy")),
        _ => None,
    };

    // Of metadata that is beyond us, only the id is touched.
    if read.is_some()
        && let Some(name) = &name
    {
        edits.push(CardEdit::Name(name.clone()));
    }
    let bytes = replace::edited_metadata(kind, &bytes, &edits)?;

    let tree = folders::tree_of(level)?;
    let stored = |path: &std::path::Path| StoredPath::within(&level.path, path);
    let mut items = tree.copies();
    for item in &mut items {
        item.entry.permissions = item.entry.permissions.take().map(platform::writable);
    }
    for (index, file) in metadata.files.iter().enumerate() {
        let old = stored(&file.path)?;
        let bak = stored(&replace::free_bak_name(&file.path)?)?;
        items.retain(|item| item.entry.path != old || index > 0 || file.is_damaged());
        if let Some(kept) = items.iter_mut().find(|item| item.entry.path == old) {
            kept.entry.path = bak;
        }
    }
    let home = metadata.home(format, false).unwrap_or_else(|| metadata.homes[0].1.clone());
    items.push(Item::made(stored(&home)?, Producer::bytes(bytes)));

    let how = if kind.sync.is_some() {
        ", which the game's sync leaves alone"
    } else if kind.ids.is_some() {
        ", with a new id"
    } else {
        ""
    };
    let new_name = name.unwrap_or(old_name);
    let summary = format!("Copy {} as \"{new_name}\"{how}", level.title());
    let mut change = Change::new(&path, summary).named(&new_name);
    let shown = path.strip_prefix(&library.root.path).unwrap_or(&path).display();
    change.step(format!("Copy {} to {shown}", folders::describe(&tree)), Action::Place { path: path.clone(), items });
    if level.finding(Code::LevelUnreadable).is_some() {
        change.notes.push("The level file is damaged, and is copied as it is; the copy can be repaired.".into());
    }
    folders::note_skipped(&tree, &mut change);
    change.notes.extend(cloud::note_on_new_id(kind));
    change.expects.extend([Expectation::Absent(path), Expectation::Tree(tree)]);
    Ok(change)
}
