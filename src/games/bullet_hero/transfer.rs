//! `resources`: themes, effects, shapes and prefabs between a level and the device's libraries.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use uuid::Uuid;

use super::Catalogue;
use super::belongings::Belongings;
use super::catalogue::Collection;
use crate::base::error::{Error, IoContext, Result};
use crate::base::text::{self, fold};
use crate::disk::{Action, Change, Expectation, Plan, Producer, Verb, look};
use crate::kinds::bullet_hero::assets::Asset;
use crate::kinds::bullet_hero::media::MediaId;
use crate::level::{Code, Role, Severity};
use crate::library::{Level, Library};
use crate::ops::Planner;
use crate::ops::steps::{folders, replace};

#[derive(Clone, Debug)]
pub struct Transfer {
    pub level: PathBuf,
    /// A guid, its unique start, or a unique name. For an import also a collection, or one of its media files.
    pub asset: String,
    pub direction: Direction,
    /// Where the same id has other content: bring it in under a new id, rather than keep what is there.
    pub as_copy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    IntoLevel,
    IntoLibrary,
}

pub fn plan(planner: &Planner, request: &Transfer) -> Result<Plan> {
    let library = planner.library;
    let catalogue = Catalogue::of(planner.library)?;
    let level = library.open(&request.level);
    let change = match request.direction {
        Direction::IntoLevel => import(planner, request, &catalogue, &level),
        Direction::IntoLibrary => export(library, request, &catalogue, &level),
    };
    let change = match change {
        Ok(change) => change,
        Err(error @ Error::Usage(_)) => return Err(error),
        Err(error) => Change::refused(&level.path, &error),
    };
    Ok(planner.plan(Verb::Other("resources".into()), vec![change]))
}

pub fn of_level(library: &Library, level: &Level) -> Result<Vec<Asset>> {
    use Code::*;
    level.refuse_if(&[NestedFolder, Unavailable, LevelMissing, LevelUnreadable, NotUnderstood, NewerGeneration])?;
    for file in level.reading.files() {
        library.require_unlocked(file)?;
    }
    match level.reading.content(Role::Level) {
        Some(content) if level.kind().has_schema => Ok(Asset::in_level(content)),
        _ => Err(Error::refused(format!(
            "{} is a {} level, which has no such resources",
            level.title(),
            level.kind().name
        ))),
    }
}

/// Of several files with one id, the first counts.
fn pick<'a>(typed: &str, all: &[&'a Asset], place: &str) -> Result<&'a Asset> {
    let start = typed.to_lowercase().replace('-', "");
    let mut found: Vec<_> = all
        .iter()
        .filter(|one| fold(&one.name) == fold(typed) || one.id.simple().to_string().starts_with(&start))
        .collect();
    let mut seen = HashSet::new();
    found.retain(|one| !start.is_empty() && seen.insert(one.id));
    let listed = |assets: &[&&Asset]| {
        text::some_of(&assets.iter().map(|one| format!("{} ({})", one.id, one.describe())).collect::<Vec<_>>(), 10)
    };
    match found[..] {
        [only] => Ok(only),
        [] if all.is_empty() => Err(Error::usage(format!("{place} holds no themes, effects, shapes or prefabs"))),
        [] => Err(Error::usage(format!(
            "{place} has nothing called \"{typed}\". It has {}",
            listed(&all.iter().collect::<Vec<_>>())
        ))),
        _ => Err(Error::usage(format!("\"{typed}\" could mean {}. Name one by its id", listed(&found)))),
    }
}

/// `first`, and all that they name. Of one that `is_final`, the names are not followed.
fn with_all_named<'a>(first: &[&'a Asset], source: &[&'a Asset], is_final: impl Fn(&Asset) -> bool) -> Vec<&'a Asset> {
    let mut wanted = first.to_vec();
    let mut seen: HashSet<_> = first.iter().map(|asset| asset.id).collect();
    let mut next = 0;
    while let Some(&asset) = wanted.get(next) {
        if !is_final(asset) {
            let named = asset.names().into_iter().filter_map(|id| source.iter().find(|one| one.id == id));
            wanted.extend(named.filter(|one| seen.insert(one.id)));
        }
        next += 1;
    }
    wanted
}

/// What has to be added for `first` to arrive with all that they name, each with the id that it had.
fn additions(
    first: &[&Asset],
    source: &[&Asset],
    present: &[&Asset],
    as_copy: bool,
    change: &mut Change,
) -> Result<Vec<(Uuid, Asset)>> {
    let clash = |asset: &Asset| present.iter().find(|own| own.id == asset.id).map(|own| own.json != asset.json);
    // What stays as it is there has no need of what ours names.
    let wanted = with_all_named(first, source, |asset| !as_copy && clash(asset) == Some(true));
    // A copy's new id changes whatever names it, which may then clash too.
    let mut new_ids = HashMap::new();
    while let Some(asset) = wanted.iter().find(|one| as_copy && clash(&one.with_ids(&new_ids)) == Some(true)) {
        new_ids.insert(asset.id, Uuid::new_v4());
    }
    let mut additions = Vec::new();
    for (old, asset) in wanted.iter().map(|old| (old.id, old.with_ids(&new_ids))) {
        let name = asset.describe();
        match (clash(&asset), &asset.obstacle) {
            (Some(false), _) => {}
            (Some(true), _) => change.notes.push(format!(
                "The {name} is there with other content, and is kept. With --as-copy this one comes under a new id."
            )),
            (None, Some(obstacle)) => {
                return Err(Error::refused(format!("the {name} cannot be copied whole: {obstacle}")));
            }
            (None, None) => {
                if old != asset.id {
                    change.notes.push(format!("The {name} comes as a copy, with the id {}.", asset.id));
                }
                additions.push((old, asset));
            }
        }
    }
    Ok(additions)
}

/// `asked` is what the user named.
fn summary(asked: &str, added: &[(Uuid, Asset)], media: impl Iterator<Item = String>) -> String {
    let names: Vec<_> = added.iter().map(|(_, one)| format!("the {}", one.describe())).chain(media).collect();
    if names.is_empty() {
        format!("Nothing to copy: the {asked} is there already")
    } else {
        format!("Copy {}", text::some_of(&names, 6))
    }
}

fn note_media_left(asset: &Asset, media: impl IntoIterator<Item = MediaId>, change: &mut Change) {
    let media: Vec<_> = media.into_iter().map(|(media_type, id)| format!("{} {id}", media_type.noun())).collect();
    if !media.is_empty() {
        let (name, media) = (asset.describe(), media.join(", "));
        change.notes.push(format!("The {name} uses {media}, which cannot come along. Set that again in the game."));
    }
}

fn export(library: &Library, request: &Transfer, catalogue: &Catalogue, level: &Level) -> Result<Change> {
    folders::refuse_if_read_only(&library.root)?;
    let top = super::catalogue::top_of(library)?;
    let own = of_level(library, level)?;
    let mut change = Change::new(&level.path, "");
    if level.is_protected() {
        return Err(Error::refused(format!(
            "{} is protected, and the library's files are clear. Unprotect it first",
            level.title()
        )));
    }
    let present: Vec<_> = catalogue
        .files
        .iter()
        .filter(|file| file.collection.is_none())
        .filter_map(|file| file.asset.as_ref().ok())
        .collect();
    let own: Vec<_> = own.iter().collect();
    let first = pick(&request.asset, &own, &level.title())?;
    let added = additions(&[first], &own, &present, request.as_copy, &mut change)?;
    change.summary = summary(&first.describe(), &added, std::iter::empty());
    for (_, asset) in added {
        note_media_left(&asset, asset.media(), &mut change);
        let path = top.join(asset.asset_type.folder()).join(format!("{}.json", asset.id));
        for path in [path.clone(), path.with_extension("blob")] {
            if look::is_taken(&path).doing("read", &path)? {
                return Err(Error::refused(format!(
                    "{} is there and does not load as that. Move it away first",
                    path.display()
                )));
            }
            change.expects.push(Expectation::Absent(path));
        }
        let says = format!("Write resources/{}/{}.json", asset.asset_type.folder(), asset.id);
        change.step(says, Action::Write { path, producer: Producer::bytes(asset.json), succeeds: None });
    }
    Ok(change)
}

/// What the user has named for an import.
struct Asked<'a> {
    name: String,
    collection: Option<usize>,
    assets: Vec<&'a Asset>,
    media: BTreeSet<MediaId>,
}

fn asked<'a>(catalogue: &'a Catalogue, typed: &str) -> Result<Asked<'a>> {
    let loaded: Vec<_> = catalogue.files.iter().filter_map(|file| file.asset.as_ref().ok()).collect();
    let unknown = match pick(typed, &loaded, "the library") {
        Ok(asset) => {
            let file = catalogue.files.iter().find(|file| file.asset.as_ref().is_ok_and(|own| own.id == asset.id));
            let collection = file.and_then(|file| file.collection);
            return Ok(Asked { name: asset.describe(), collection, assets: vec![asset], media: BTreeSet::new() });
        }
        Err(unknown) => unknown,
    };
    if let Ok(index) = catalogue.collection(typed) {
        let Collection { name, contents, .. } = &catalogue.collections[index];
        if let Some(error) = catalogue.findings_of(index).iter().find(|finding| finding.severity == Severity::Error) {
            return Err(Error::refused(format!(
                "{name}/{}: {}. Run: levelkeep collections check",
                error.file, error.cause
            )));
        }
        let assets = catalogue.files_of(index).filter_map(|file| file.asset.as_ref().ok()).collect();
        let media = contents.media.iter().map(|entry| entry.id).collect();
        return Ok(Asked { name: format!("collection \"{name}\""), collection: Some(index), assets, media });
    }
    for (index, collection) in catalogue.collections.iter().enumerate() {
        let is_it = |name: String| name == typed || format!("{}/{name}", collection.folder()) == typed;
        if let Some(entry) =
            collection.contents.media.iter().find(|entry| entry.resource.file_name().is_some_and(is_it))
        {
            return Ok(Asked {
                name: format!("file {typed}"),
                collection: Some(index),
                assets: Vec::new(),
                media: [entry.id].into(),
            });
        }
    }
    match catalogue.files.iter().find(|file| file.id().starts_with(typed)).map(|file| (&file.path, &file.asset)) {
        Some((path, Err(fault))) => {
            Err(Error::refused(format!("{}: {fault}. Restore it from a backup", path.display())))
        }
        _ => Err(unknown),
    }
}

fn import(planner: &Planner, request: &Transfer, catalogue: &Catalogue, level: &Level) -> Result<Change> {
    let own = of_level(planner.library, level)?;
    level.refuse_if(&[Code::ReadOnly])?;
    let asked = asked(catalogue, &request.asset)?;
    let collection = asked.collection.map(|index| &catalogue.collections[index]);
    let mut loaded: Vec<_> =
        catalogue.files.iter().filter_map(|file| Some((file.collection, file.asset.as_ref().ok()?))).collect();
    // A collection's own version of what it names comes first.
    loaded.sort_by_key(|(home, _)| *home != asked.collection);
    let wanted = with_all_named(&asked.assets, &loaded.iter().map(|(_, asset)| *asset).collect::<Vec<_>>(), |_| false);
    let is_from_there =
        |asset: &Asset| loaded.iter().any(|(home, own)| *home == asked.collection && std::ptr::eq(*own, asset));
    let used =
        wanted.iter().filter(|asset| is_from_there(asset)).flat_map(|asset| asset.media()).chain(asked.media.clone());
    let mut belongings = match collection {
        Some(collection) => Belongings::of(collection, &used.collect(), level)?,
        None => Belongings::default(),
    };

    let mut change = Change::new(&level.path, "");
    let mut source = Vec::new();
    for asset in wanted {
        let ids = if is_from_there(asset) { &belongings.ids } else { &HashMap::new() };
        note_media_left(asset, asset.media().into_iter().filter(|id| !ids.contains_key(id)), &mut change);
        source.push(asset.with_media(ids));
    }
    let source: Vec<_> = source.iter().collect();
    let added = additions(
        &source[..asked.assets.len()],
        &source,
        &own.iter().collect::<Vec<_>>(),
        request.as_copy,
        &mut change,
    )?;
    let mut needed: BTreeSet<_> = added.iter().flat_map(|(_, asset)| asset.media()).collect();
    needed.extend(asked.media.iter().map(|id| (id.0, belongings.ids[id])));
    belongings.keep(|id| needed.contains(&id));
    change.summary = summary(&asked.name, &added, belongings.names());

    let named: HashSet<_> = added.iter().flat_map(|(_, asset)| asset.names()).map(|id| id.to_string()).collect();
    for file in catalogue.files.iter().filter(|file| named.contains(&file.id())) {
        if let Err(fault) = &file.asset {
            change.notes.push(format!("It names {}, which does not load and stays out: {fault}.", file.path.display()));
        }
    }
    let files = belongings.bring(level, &mut change)?;
    if let Some(document) = level.reading.document(Role::Level) {
        let add = |json| added.iter().try_fold(belongings.add_to(json, &files)?, |json, (_, asset)| asset.add_to(json));
        replace::amend(&mut change, planner.library, level, document, add)?;
    }
    if let Some(collection) = collection {
        let ids: Vec<_> = added.iter().map(|(old, asset)| (*old, asset.id)).collect();
        belongings.credit(planner.library, collection, &ids, level, &mut change)?;
    }
    planner.warn_if_open(level, &mut change);
    Ok(change)
}
