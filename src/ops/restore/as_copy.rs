//! `restore --as-copy`: a snapshot as a new level, with the level itself left alone.

use std::path::Path;

use super::opening::{Contents, open_named};
use super::request::Restore;
use super::whole::Remains;
use crate::base::error::{Error, Result};
use crate::base::{names, text};
use crate::disk::tree::{Item, Shape};
use crate::disk::{Action, Change, Expectation, Producer};
use crate::history::Store;
use crate::kinds;
use crate::level::{CardEdit, Kind, LevelId, Role, pair};
use crate::library::Target;
use crate::ops::Planner;
use crate::ops::steps::{cloud, copying, folders, replace};
use crate::query::Subject;

pub fn change(planner: &Planner, request: &Restore, store: &Store, target: &Target) -> Result<Change> {
    let library = planner.library;
    folders::refuse_if_read_only(&library.root)?;
    let subject = Subject::of(library, target, store)?;
    let snapshot = match &request.snapshot {
        Some(snapshot) => snapshot.clone(),
        None => subject.pick("latest".as_ref(), library.clock)?,
    };
    let original = target.path(library);
    let (live, name, old_id) = match target {
        Target::Level(path) => {
            let level = library.open(path);
            let (name, id) = (level.name().into_owned(), level.id.clone());
            (Some(level), name, id)
        }
        Target::Gone(gone) => (None, gone.name.clone(), gone.owner.id.clone()),
        Target::OtherFolder(other) => {
            return Err(Error::refused(format!("{} is no level. Leave out --as-copy", other.what)));
        }
    };
    let kind = subject.likely_kind();
    let id = kind.fresh_id(old_id.as_ref(), &library.ids());
    let when = library.clock.local(snapshot.time).format("%Y-%m-%d %H.%M").to_string();
    let title = copying::free_title(library, &name, &when);
    let path = match copying::folder_by_id(library, kind, &id) {
        Some(folder) => folders::free_name(&library.root.levels, &folder, None)?,
        None => {
            let ending = original.extension().and_then(|ending| ending.to_str()).filter(|_| kind.layout.has_ending());
            folders::free_name(&library.root.levels, &names::to_file_name(&format!("{name} {when}")), ending)?
        }
    };
    let mut change = Change::new(&path, format!("Copy {} as \"{title}\"", snapshot.describe(library.clock)));
    let contents = open_named(planner, &snapshot, kind)?;
    if matches!(&contents, Contents::Document(_, file) if !file.is_encrypted)
        && live.as_ref().is_some_and(|level| level.is_protected())
    {
        change.notes.push("The level is protected, and this copy is not.".into());
    }
    let Subject { snapshots, versions, .. } = &subject;
    let remains = Remains { planner, kind, name: &name, id: old_id, snapshots, versions, live: live.as_ref() };
    let mut items = remains.items(&snapshot, contents, &mut change)?;
    if kind.layout.has(Role::Metadata) {
        give_own_identity(&mut items, kind, id, title)?;
    }
    change.notes.extend(snapshot.doubt.map(|doubt| format!("Take care: {}.", doubt.reason())));
    change.notes.extend(cloud::note_on_new_id(kind));
    change.expects.push(Expectation::Absent(path.clone()));
    let says = format!("Write it to {}; {} stays as it is", text::file_name(&path), subject.folder);
    change.step(says, Action::Place { path, items });
    Ok(change)
}

fn give_own_identity(items: &mut Vec<Item>, kind: &'static Kind, id: LevelId, title: String) -> Result<()> {
    let is_metadata_name = |name: &Path| match kind.layout.project() {
        Some(_) => kinds::kind_of_metadata(name) == Some(kind),
        None => pair::role_of(name) == Some(Role::Metadata),
    };
    let is_metadata = |item: &mut Item| {
        let path = item.entry.path.as_path();
        item.entry.shape == Shape::File && path.iter().count() == 1 && is_metadata_name(path)
    };
    let found: Vec<_> = items.extract_if(.., is_metadata).collect();
    if found.is_empty() {
        return Err(Error::refused("that snapshot has no metadata for a copy to take. Name another"));
    }
    let identity = if kind.ids.is_some() { CardEdit::Id(id) } else { CardEdit::Disown };
    let edits = [identity, CardEdit::Name(title)];
    for item in found {
        let path = item.entry.path.clone();
        let bytes = replace::edited_metadata(kind, &item.into_producer().product()?.bytes, &edits)?;
        items.push(Item::made(path, Producer::bytes(bytes)));
    }
    Ok(())
}
