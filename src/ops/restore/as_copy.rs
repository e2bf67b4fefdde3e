//! `restore --as-copy`: a snapshot as a new level, with the level itself left alone.

use std::path::Path;

use super::opening::{Contents, open_named};
use super::request::Restore;
use super::whole::Remains;
use crate::base::error::{Error, Result};
use crate::base::{names, text};
use crate::codec::Format;
use crate::disk::tree::{Item, Shape};
use crate::disk::{Action, Change, Expectation, Producer};
use crate::history::Store;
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
    let place = original.parent().filter(|folder| folder.is_dir() && library.root.reaches(folder));
    let place = place.unwrap_or(&library.root.levels);
    let path = match copying::folder_by_id(library, kind, &id) {
        Some(folder) => folders::free_name(place, &folder, None)?,
        None => {
            let ending = original.extension().and_then(|ending| ending.to_str()).filter(|_| kind.layout.has_ending());
            let stem = names::to_file_name(&format!("{name} {when}"));
            place.join(folders::Names::in_folder(place)?.take_for(kind, &stem, ending))
        }
    };
    let mut change =
        Change::new(&path, format!("Copy {} as \"{title}\"", snapshot.describe(library.clock))).named(&title);
    let contents = open_named(planner, &snapshot, kind)?;
    if matches!(&contents, Contents::Document(_, file, _) if !file.is_encrypted)
        && live.as_ref().is_some_and(|level| level.is_protected())
    {
        change.notes.push("The level is protected, and this copy is not.".into());
    }
    let Subject { snapshots, versions, .. } = &subject;
    let new_id = old_id.as_ref().map(|_| id.clone());
    let remains = Remains { planner, kind, name: &name, id: old_id, snapshots, versions, live: live.as_ref() };
    let mut items = remains.items(&snapshot, contents, &mut change)?;
    if kind.layout.has(Role::Metadata) && !live.as_ref().is_some_and(|level| level.does_without_metadata()) {
        give_own_identity(&mut items, kind, id, title)?;
    }
    change.notes.extend(snapshot.doubt.map(|doubt| format!("Take care: {}.", doubt.reason())));
    change.notes.extend(cloud::note_on_new_id(kind));
    let says = format!("Write it to {}; {} stays as it is", text::file_name(&path), subject.called);
    if kind.layout.has_ending() && !kind.has_defaults() {
        remains.place_file(&snapshot, items, (&original, new_id), &mut change, says)?;
        return Ok(change);
    }
    change.expects.push(Expectation::Absent(path.clone()));
    change.step(says, Action::Place { path, items });
    Ok(change)
}

fn give_own_identity(items: &mut Vec<Item>, kind: &'static Kind, id: LevelId, title: String) -> Result<()> {
    let files = items.iter().filter(|item| item.entry.shape == Shape::File).map(|item| item.entry.path.as_path());
    let of_a_project = kind.layout.project().and_then(|project| project.metadata_among(files)).map(Path::to_owned);
    let is_metadata = |item: &mut Item| {
        let path = item.entry.path.as_path();
        let is_of_a_pair = || path.iter().count() == 1 && pair::role_of(path) == Some(Role::Metadata);
        item.entry.shape == Shape::File && of_a_project.as_ref().map_or_else(is_of_a_pair, |own| own == path)
    };
    let found: Vec<_> = items.extract_if(.., is_metadata).collect();
    if found.is_empty() {
        return Err(Error::refused("that snapshot has no metadata for a copy to take. Name another"));
    }
    let identity = if kind.ids.is_some() { CardEdit::Id(id) } else { CardEdit::Disown };

    for item in found {
        let path = item.entry.path.clone();
        let bytes = item.into_producer().product()?.bytes;
        let old_title =
            kind.read(Role::Metadata, Format::Json, bytes[..].into()).map(|content| kind.card(&content).name);
        let mut edits = vec![identity.clone()];
        if copying::is_retitled(kind, &old_title.unwrap_or_default()) {
            edits.push(CardEdit::Name(title.clone()));
        }
        let bytes = replace::edited_metadata(kind, &bytes, &edits)?;
        items.push(Item::made(path, Producer::bytes(bytes)));
    }
    Ok(())
}
