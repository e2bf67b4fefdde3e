//! `import`: the levels in a folder or an archive, all of them or none, and never over anything.

mod map;
mod request;
mod update;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::Planner;
use super::steps::arrival::{self, Arrival};
use super::steps::folders::{self, Names};
use super::steps::{cloud, replace};
use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, text};

use super::steps::survey::{self, Files, Incoming, Survey, role_of, spelling};
use super::{Combination, Proposal};
use crate::codec::archive::Archive;
use crate::disk::look::{self, Hash};
use crate::disk::tree::{Item, Origin};
use crate::disk::{Action, Change, Expectation, Producer, Step, StoredPath, Verb, changed_meanwhile};
use crate::kinds;
use crate::level::{Card, CardEdit, Kind, LevelId, Role, Site};
use crate::library::{Library, absolute};

pub use request::{IfHere, Import};

pub fn propose(planner: &Planner, request: &Import) -> Result<Proposal> {
    let library = planner.library;
    let sources = &request.sources;
    folders::refuse_if_read_only(&library.root)?;
    let mut taken = Taken {
        folders: Names::in_folder(library.root.place_for_new())?,
        ids: library.ids().into_iter().cloned().collect(),
        originals: Vec::new(),
    };
    let mut changes = Vec::new();
    planner.progress.start(sources.len() as u64);
    for source in sources {
        let source = absolute(source).doing("read", source)?;
        // One of a level's files stands for its folder.
        let source = match source.parent() {
            Some(folder) if source.is_file() && stands_for_its_folder(&source, folder) => folder,
            _ => &source,
        };
        match one_source(planner, request, source, &mut taken) {
            Ok(more) => changes.extend(more),
            Err(error) => changes.push(Change::refused(source, &error)),
        }
        planner.progress.go_on()?;
        planner.progress.advance(1);
    }
    let original = taken.originals.pop().filter(|_| changes.len() == 1);
    let combination = Combination { original, ..Combination::default() };
    Ok(Proposal { combination, ..planner.plan(Verb::Import, changes).into() })
}

fn stands_for_its_folder(file: &Path, folder: &Path) -> bool {
    let Ok(site) = Site::folder(folder) else { return false };
    // One with any name may be alone among downloads.
    let is_its_marker = |kind: &Kind| kind.layout.described().is_some_and(|one| file.ends_with(one.usual_marker()));
    kinds::described_at(&site).is_some_and(is_its_marker) || (role_of(file).is_some() && !kinds::is_a_map_alone(&site))
}

/// By the root, and by what this plan brings in before.
struct Taken {
    folders: Names,
    ids: Vec<LevelId>,
    /// The levels here of which a copy has come.
    originals: Vec<PathBuf>,
}

fn one_source(planner: &Planner, request: &Import, source: &Path, taken: &mut Taken) -> Result<Vec<Change>> {
    let mut updates = Vec::new();
    let mut updated = Vec::new();
    if request.if_here != IfHere::Beside {
        let arrival = Arrival::of(source, planner.library, planner.progress)?;
        for level in &arrival.levels {
            if let Some(change) = update::change(planner, request.if_here, &arrival, level, &mut taken.originals) {
                updates.push(change);
                updated.push(level.name.clone());
            }
        }
        if updates.len() == arrival.levels.len() {
            return Ok(updates);
        }
    }
    updates.extend(new_levels(planner, request, source, &updated, taken)?);
    Ok(updates)
}

/// All but those that are `updated`.
fn new_levels(
    planner: &Planner,
    request: &Import,
    source: &Path,
    updated: &[String],
    taken: &mut Taken,
) -> Result<Vec<Change>> {
    if let Some(change) = map::from_file(planner.library, request, source, &mut taken.folders)? {
        return Ok(vec![change]);
    }
    if source.is_file()
        && let Some((kind, _)) =
            kinds::folder_kinds().find(|(_, one)| one.is_marker(text::file_name(source).as_ref().as_ref()))
    {
        return Err(Error::refused(format!(
            "{} is one file of a {} level. Put it in a folder with its song and pictures, and import that",
            source.display(),
            kind.name
        )));
    }
    let survey = Survey::of(source, planner.library, planner.progress)?;
    let mut changes = Vec::new();
    let mut wanted = HashSet::new();
    let folders = survey.level_folders();
    let Survey { archive, mut files, renamings, .. } = survey;
    for folder in folders {
        let own = survey::take_folder(&mut files, &folder);
        let name = survey::name_of(source, &folder);
        if updated.contains(&name) {
            continue;
        }
        wanted.extend(own.values().filter_map(Incoming::number_in_archive));
        changes.push(Change { is_joined: !changes.is_empty(), ..one_level(planner.library, &name, own, taken)? });
    }
    let maps: Vec<_> = files.extract_if(.., |file, one| survey::is_a_map(file, one)).collect();
    let mut brought = HashSet::new();
    for (file, one) in maps {
        if updated.iter().any(|name| *name == text::file_name(&file)) {
            continue;
        }
        let change = match one.map.as_ref().map(|(kind, _)| *kind).filter(|kind| !kind.has_defaults()) {
            Some(kind) => {
                // Maps that share a tileset bring it once.
                let mut belongings = survey::maps::belongings(&files, &file, &one);
                belongings.retain(|(_, path)| brought.insert(path.to_path_buf()));
                let incoming = belongings.iter().map(|(_, path)| &files[*path]).chain([&one]);
                let mut bytes = bytes_of(incoming.collect(), archive.as_ref(), source)?;
                let own = bytes.pop().unwrap_or_default();
                let mut change = map::arrival(planner.library, kind, &file, &mut taken.folders);
                map::note_twin(planner.library, one.hash, one.stamp.size, &mut change);
                let others = belongings.into_iter().map(|(name, _)| name).zip(bytes).collect();
                map::place(planner.library, kind, &file, own, others, &mut change)?;
                Some(change)
            }
            None => {
                wanted.extend(one.number_in_archive());
                one_map(planner.library, &file, one, taken)
            }
        };
        if let Some(change) = change {
            changes.push(Change { is_joined: !changes.is_empty(), ..change });
        }
    }
    files.retain(|file, _| !brought.contains(file));
    if changes.is_empty() {
        return Err(Error::refused(format!("{} holds no level. {}", source.display(), kinds::WHAT_A_LEVEL_IS)));
    }
    if !renamings.is_empty() {
        changes[0].notes.extend(renamings);
        changes[0].notes.push("A level that uses such a file by its old name must be given the new one.".into());
    }
    let strays: Vec<_> = files.keys().map(|file| text::slashed(file)).collect();
    if !strays.is_empty() {
        changes[0].notes.push(format!("Left out, as part of no level: {}", text::some_of(&strays, 10)));
    }
    if let Some(archive) = archive {
        let action = survey::spool(archive.into(), wanted, changes[0].level.clone());
        changes[0].steps.insert(0, Step { says: format!("Unpack {}", text::file_name(source)), action });
    }
    Ok(changes)
}

/// In their order.
fn bytes_of(files: Vec<&Incoming>, archive: Option<&Archive>, source: &Path) -> Result<Vec<Vec<u8>>> {
    let numbers = files.iter().filter_map(|file| file.number_in_archive()).collect();
    let mut unpacked =
        archive.map(|archive| arrival::unpack(archive, source, &numbers)).transpose()?.unwrap_or_default();
    let bytes = |file: &Incoming| {
        let bytes = match &file.origin {
            Origin::Spooled(number) => unpacked.remove(number),
            Origin::Copy(path) => Some(look::read(path, Role::Data.size_limit()).doing("read", path)?),
            _ => None,
        };
        bytes.filter(|bytes| Hash::of(bytes) == file.hash).ok_or_else(|| changed_meanwhile(source))
    };
    files.into_iter().map(bytes).collect()
}

fn one_map(library: &Library, file: &Path, one: Incoming, taken: &mut Taken) -> Option<Change> {
    let (kind, upgrade) = one.map?;
    let mut change = map::arrival(library, kind, file, &mut taken.folders);
    map::note_twin(library, one.hash, one.stamp.size, &mut change);
    let item = match upgrade {
        Some((bytes, done)) => {
            change.notes.extend(done);
            Item::made(StoredPath::top(), Producer::bytes(bytes))
        }
        None => Item::file(StoredPath::top(), one.stamp, Some(one.hash), one.origin),
    };
    change.expects.push(Expectation::Absent(change.level.clone()));
    change.step(format!("Write {}", change.folder()), Action::Place { path: change.level.clone(), items: vec![item] });
    Some(change)
}

fn one_level(library: &Library, name: &str, mut files: Files, taken: &mut Taken) -> Result<Change> {
    let wanted = Some(names::to_file_name(&name.nfc().collect::<String>()))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "level".into());
    let folder = taken.folders.take(&wanted, None);
    let path = library.root.place_for_new().join(&folder);
    let mut notes = Vec::new();
    let mut made = Vec::new();
    if folder != wanted {
        notes.push(format!("The folder name {wanted} is taken, so it gets a number."));
    }

    let metadata = survey::metadata_in(&files);
    let (kind, card) = survey::kind_and_card(&files);
    let cover = card.cover.iter().filter_map(|cover| Some(cover.inside()?.to_owned()));
    notes.extend(spelling::respell(&mut files, cover.collect()));
    notes.extend(
        identical(library, &card, &files)
            .map(|twin| format!("An identical level is already here, as {twin}. It is imported all the same.")),
    );
    match card.id {
        Some(old) if taken.ids.contains(&old) => {
            let id = kind.fresh_id(Some(&old), &taken.ids.iter().collect::<Vec<_>>());
            for (file, bytes) in metadata {
                // Metadata that cannot be rewritten comes in as it is, and the check names the shared id.
                let Ok(edited) = replace::edited_metadata(kind, &bytes, &[CardEdit::Id(id.clone())]) else { continue };
                files.remove(&file);
                made.extend(StoredPath::new(file).map(|file| Item::made(file, Producer::bytes(edited))));
            }
            if !made.is_empty() {
                notes.push(format!("Its id is taken, so it gets a new one: {id}"));
                if let Some(original) = library.holders(&old).next() {
                    notes.push(format!(
                        "It is a copy of {}, which can be updated from it or merged with it instead.",
                        original.folder()
                    ));
                    taken.originals.push(original.path.clone());
                }
                notes.extend(cloud::note_on_new_id(kind));
            }
            taken.ids.push(id);
        }
        id => taken.ids.extend(id),
    }
    let count = files.len() + made.len();
    let size = files.values().map(|file| file.stamp.size).sum();
    let item = |(file, one): (PathBuf, Incoming)| {
        Some(Item::file(StoredPath::new(file)?, one.stamp, Some(one.hash), one.origin))
    };
    let items = Item::with_folders(files.into_iter().filter_map(item).chain(made).collect());
    let name = if card.name.trim().is_empty() { &folder } else { &card.name };
    let mut change = Change {
        notes,
        ..Change::new(&path, format!("Import \"{name}\" ({}, {})", text::count(count, "file"), text::size(size)))
    };
    change.expects.push(Expectation::Absent(path.clone()));
    change.step(format!("Create the folder {folder}"), Action::Place { path, items });
    Ok(change)
}

/// A level here of the same name that has each of these files with the same bytes. Metadata holds the id, and may differ.
fn identical(library: &Library, card: &Card, files: &Files) -> Option<String> {
    let has_all = |level: &&crate::library::Level| {
        files.iter().filter(|(_, file)| file.metadata.is_none()).all(|(name, file)| {
            let own = level.path.join(name);
            own.metadata().is_ok_and(|own| own.len() == file.stamp.size)
                && Hash::of_file(&own).is_ok_and(|hash| hash == file.hash)
        })
    };
    library
        .levels
        .iter()
        .filter(|level| level.card().name == card.name)
        .find(has_all)
        .map(|level| level.folder().into_owned())
}
