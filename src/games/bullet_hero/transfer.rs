//! `resources`: themes, effects, shapes and prefabs between a level and the device's libraries.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use uuid::Uuid;

use super::Catalogue;
use crate::base::error::{Error, IoContext, Result};
use crate::base::text::{self, fold};
use crate::disk::{Action, Change, Expectation, Plan, Producer, Verb, look};
use crate::kinds::bullet_hero::LIBRARIES;
use crate::kinds::bullet_hero::assets::Asset;
use crate::level::{Code, Role};
use crate::library::{Level, Library};
use crate::ops::edit::{Amendment, Opened, save};
use crate::ops::steps::folders;
use crate::ops::{Planner, Save};

#[derive(Clone, Debug)]
pub struct Transfer {
    pub level: PathBuf,
    /// A guid, its unique start, or a unique name.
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
            level.folder(),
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

/// What has to be added for `first` to arrive with all that it names, and says what is not in `change`.
fn additions(
    first: &Asset,
    source: &[&Asset],
    present: &[&Asset],
    as_copy: bool,
    change: &mut Change,
) -> Result<Vec<Asset>> {
    let clash = |asset: &Asset| present.iter().find(|own| own.id == asset.id).map(|own| own.json != asset.json);
    let mut wanted = vec![first];
    let mut next = 0;
    while let Some(asset) = wanted.get(next) {
        // What stays as it is there has no need of what ours names.
        let names = if as_copy || clash(asset) != Some(true) { asset.names() } else { Default::default() };
        for named in names.into_iter().filter_map(|id| source.iter().find(|one| one.id == id)) {
            if wanted.iter().all(|known| known.id != named.id) {
                wanted.push(*named);
            }
        }
        next += 1;
    }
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
                let media = Vec::from_iter(asset.level_media()).join(", ");
                if !media.is_empty() {
                    change.notes.push(format!(
                        "The {name} uses {media}: textures and fonts cannot come along. Set them again in the game."
                    ));
                }
                additions.push(asset);
            }
        }
    }
    change.summary = match additions.len() {
        0 => format!("Nothing to copy: the {} is there already", first.describe()),
        _ => format!(
            "Copy {}",
            text::some_of(&additions.iter().map(|one| format!("the {}", one.describe())).collect::<Vec<_>>(), 6)
        ),
    };
    Ok(additions)
}

fn export(library: &Library, request: &Transfer, catalogue: &Catalogue, level: &Level) -> Result<Change> {
    folders::refuse_if_read_only(&library.root)?;
    let top = library
        .path_of(&LIBRARIES)
        .ok_or_else(|| Error::refused("a level here is called resources, where the libraries belong. Rename it"))?;
    let own = of_level(library, level)?;
    let mut change = Change::new(&level.path, "");
    if level.is_protected() {
        return Err(Error::refused(format!(
            "{} is protected, and the library's files are clear. Unprotect it first",
            level.folder()
        )));
    }
    let present: Vec<_> = catalogue
        .files
        .iter()
        .filter(|file| file.collection.is_none())
        .filter_map(|file| file.asset.as_ref().ok())
        .collect();
    let own: Vec<_> = own.iter().collect();
    for asset in additions(pick(&request.asset, &own, &level.folder())?, &own, &present, request.as_copy, &mut change)?
    {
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

fn import(planner: &Planner, request: &Transfer, catalogue: &Catalogue, level: &Level) -> Result<Change> {
    let own = of_level(planner.library, level)?;
    let mut about = Change::new(&level.path, "");
    let mut loaded: Vec<_> =
        catalogue.files.iter().filter_map(|file| Some((file.collection, file.asset.as_ref().ok()?))).collect();
    let faults = || catalogue.files.iter().filter_map(|file| Some((file, file.asset.as_ref().err()?)));
    let first = pick(&request.asset, &loaded.iter().map(|(_, asset)| *asset).collect::<Vec<_>>(), "the library")
        .map_err(|unknown| {
            let broken = faults().find(|(file, _)| file.id().starts_with(&request.asset));
            broken.map_or(unknown, |(file, fault)| {
                Error::refused(format!("{}: {fault}. Restore it from a backup", file.path.display()))
            })
        })?;
    // A collection's own version of what it names comes first.
    let home = loaded.iter().find(|(_, asset)| asset.id == first.id).and_then(|(home, _)| *home);
    loaded.sort_by_key(|(collection, _)| *collection != home);
    let source: Vec<_> = loaded.iter().map(|(_, asset)| *asset).collect();
    let added = additions(first, &source, &own.iter().collect::<Vec<_>>(), request.as_copy, &mut about)?;
    if added.is_empty() {
        return Ok(about);
    }
    let named: HashSet<_> = added.iter().flat_map(Asset::names).map(|id| id.to_string()).collect();
    let lost = faults().filter(|(file, _)| named.contains(&file.id()));
    about.notes.extend(
        lost.map(|(file, fault)| {
            format!("It names {}, which does not load and stays out: {fault}.", file.path.display())
        }),
    );
    let opened = Opened::read(planner.library, &level.path, Role::Level)?;
    let json = added
        .iter()
        .try_fold(opened.json(), |json, asset| asset.add_to(json))
        .ok_or_else(|| Error::refused("the level has no place for resources"))?;
    let (change, _) = save::change(planner, &Save::new(opened, Amendment::Whole(Arc::new(json))), level)?;
    Ok(Change { summary: about.summary, notes: [about.notes, change.notes.clone()].concat(), ..change })
}
