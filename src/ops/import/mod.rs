//! `import`: the levels in a folder or an archive, all of them or none, and never over anything.

mod map;
mod profile;
mod request;
mod update;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::steps::arrival::{self, Arrival};
use super::steps::folders::{self, Names};
use super::steps::survey::{self, Files, Incoming, Survey, role_of, spelling};
use super::steps::{cloud, replace};
use super::{Combination, Offered, Planner, Proposal};
use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, text};
use crate::disk::tree::Item;
use crate::disk::{Action, Change, Expectation, Producer, StoredPath, Verb};
use crate::kinds;
use crate::level::{Card, CardEdit, Kind, LevelId, Site};
use crate::library::{Level, Library, absolute};

pub use request::{IfHere, Import};

/// The changes that bring in whatever a source holds in place of levels.
pub type Otherwise = fn(&Library, &Path, Survey) -> Result<Vec<Change>>;

pub fn propose(planner: &Planner, request: &Import, otherwise: Otherwise) -> Result<Proposal> {
    let library = planner.library;
    let sources = &request.sources;
    folders::refuse_if_read_only(&library.root)?;
    let mut taken = Taken {
        folders: Names::in_folder(library.root.place_for_new())?,
        ids: library.ids().into_iter().cloned().collect(),
        originals: Vec::new(),
        offered: Vec::new(),
        unmet: request.only.clone(),
        otherwise,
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
    if let Some(word) = taken.unmet.first().filter(|_| changes.iter().all(|change| change.refusal.is_none())) {
        return Err(Error::usage(format!(
            "it holds no level called \"{word}\". To list them, leave out --only and add --dry-run"
        )));
    }
    let original = taken.originals.pop().filter(|_| changes.len() == 1 && taken.offered.is_empty());
    let combination = Combination { original, offered: taken.offered, ..Combination::default() };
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
    offered: Vec<Offered>,
    /// The words of `--only` that have named no level yet.
    unmet: Vec<String>,
    otherwise: Otherwise,
}

fn one_source(planner: &Planner, request: &Import, source: &Path, taken: &mut Taken) -> Result<Vec<Change>> {
    let mut updates = Vec::new();
    let mut updated = Vec::new();
    if request.if_here != IfHere::Beside {
        let arrival = Arrival::of(source, planner.library, planner.progress)?;
        for level in arrival.levels.iter().filter(|level| request.wants(&level.name, &level.card)) {
            taken.unmet.retain(|word| !request::names(word, &level.name, &level.card));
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
    if folders.is_empty() && !survey.files.iter().any(|(file, one)| survey::is_a_map(file, one)) {
        let others = (taken.otherwise)(planner.library, source, survey)?;
        if others.is_empty() {
            return Err(Error::refused(format!("{} holds no level. {}", source.display(), kinds::WHAT_A_LEVEL_IS)));
        }
        return Ok(others);
    }
    let Survey { archive, mut files, renamings, .. } = survey;
    let is_profile = profile::is_profile(&files);
    for folder in folders {
        let own = survey::take_folder(&mut files, &folder);
        let name = survey::name_of(source, &folder);
        let (_, card) = survey::kind_and_card(&own);
        taken.unmet.retain(|word| !request::names(word, &name, &card));
        let mut autosaves = Files::new();
        let mut twin = None;
        if is_profile {
            autosaves = card.id.as_ref().map(|id| profile::take_autosaves(&mut files, id)).unwrap_or_default();
            twin = planner.library.levels.iter().find(|level| {
                level.id == card.id && own.iter().all(|(file, one)| one.is_same_as(&level.path.join(file)))
            });
            let same_as = twin.map(|level| level.folder().into_owned());
            taken.offered.push(Offered {
                folder: name.clone(),
                name: card.name.clone(),
                autosaves: autosaves.len(),
                same_as,
            });
        }
        if updated.contains(&name) || !request.wants(&name, &card) {
            continue;
        }
        if let Some(twin) = twin {
            changes.insert(0, Change::new(&twin.path, "Nothing to import: it is here already, and the same"));
            continue;
        }
        wanted.extend(own.values().chain(autosaves.values()).filter_map(Incoming::number_in_archive));
        let mut change = one_level(planner.library, &name, own, taken)?;
        if let Some(id) = taken.ids.last().filter(|_| !autosaves.is_empty()) {
            profile::add_autosaves(planner.library, id.clone(), autosaves, &mut change)?;
        }
        changes.push(Change { is_joined: changes.iter().any(Change::has_work), ..change });
    }
    let maps: Vec<_> = files.extract_if(.., |file, one| survey::is_a_map(file, one)).collect();
    let mut brought = HashSet::new();
    for (file, one) in maps {
        let name = text::file_name(&file).into_owned();
        taken.unmet.retain(|word| *word != name);
        if updated.contains(&name) || !request.wants(&name, &Card::default()) {
            continue;
        }
        let change = match one.map.as_ref().map(|(kind, _)| *kind).filter(|kind| !kind.has_defaults()) {
            Some(kind) => {
                // Maps that share a tileset bring it once.
                let mut belongings = survey::maps::belongings(&files, &file, &one);
                belongings.retain(|(_, path)| brought.insert(path.to_path_buf()));
                let incoming = belongings.iter().map(|(_, path)| &files[*path]).chain([&one]);
                let mut bytes = arrival::bytes_of(incoming.collect(), archive.as_ref(), source)?;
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
            changes.push(Change { is_joined: changes.iter().any(Change::has_work), ..change });
        }
    }
    files.retain(|file, _| !brought.contains(file));
    if changes.is_empty() {
        return Ok(changes);
    }
    if !renamings.is_empty() {
        changes[0].notes.extend(renamings);
        changes[0].notes.push("A level that uses such a file by its old name must be given the new one.".into());
    }
    let strays: Vec<_> = files.keys().map(|file| text::slashed(file)).collect();
    if is_profile {
        changes[0].notes.push("The profile's settings and libraries stay out. For its collections, there is: levelkeep collections import".into());
    } else if !strays.is_empty() {
        changes[0].notes.push(format!("Left out, as part of no level: {}", text::some_of(&strays, 10)));
    }
    if let Some(archive) = archive {
        survey::unpack_first(&mut changes, archive, wanted);
    }
    Ok(changes)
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
                        original.title()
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
    let items = Item::with_folders(survey::items_of(files).chain(made).collect());
    let name = if card.name.trim().is_empty() { &folder } else { &card.name };
    let mut change = Change {
        notes,
        ..Change::new(&path, format!("Import \"{name}\" ({}, {})", text::count(count, "file"), text::size(size)))
            .named(name)
    };
    change.expects.push(Expectation::Absent(path.clone()));
    change.step(format!("Create the folder {folder}"), Action::Place { path, items });
    Ok(change)
}

/// A level here of the same name that has each of these files with the same bytes. Metadata holds the id, and may differ.
fn identical(library: &Library, card: &Card, files: &Files) -> Option<String> {
    let has_all = |level: &&crate::library::Level| {
        files
            .iter()
            .filter(|(_, file)| file.metadata.is_none())
            .all(|(name, file)| file.is_same_as(&level.path.join(name)))
    };
    library.levels.iter().filter(|level| level.card().name == card.name).find(has_all).map(Level::title)
}
