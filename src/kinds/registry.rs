//! Which kinds there are. This is the one file that names them all.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, PoisonError, RwLock};

use super::{brasa, bullet_hero, descriptions, next_run, plain, tile_map, uvtt};
use crate::base::error::{IoContext, Result};
use crate::base::names;
use crate::codec::settings::Settings;
use crate::disk::look;
use crate::level::described::Origin;
use crate::level::{Game, Kind, OtherFolder};

/// Where two fit equally well, the earlier wins.
pub static BUILT_IN: [&Kind; 6] =
    [&bullet_hero::KIND, &plain::KIND, &tile_map::KIND, &uvtt::KIND, &brasa::KIND, &next_run::KIND];

/// In a root, it describes kinds for that root alone.
pub const DESCRIPTIONS_FILE: &str = "levelkeep.toml";

pub const WHAT_A_LEVEL_IS: &str = "A level is a folder with a level.json (or level.blob) in it, a map, or a level of another game that levelkeep knows: levelkeep kinds list shows those, and levelkeep kinds new FOLDER adds one.";

struct Registry {
    kinds: Vec<&'static Kind>,
    project_markers: Vec<&'static str>,
}

/// Where none was installed, as in a test, it has the kinds that come with levelkeep.
static REGISTRY: LazyLock<RwLock<&'static Registry>> = LazyLock::new(|| RwLock::new(Registry::with(&[])));

impl Registry {
    fn with(others: &[&'static Kind]) -> &'static Self {
        let mut kinds = BUILT_IN.to_vec();
        for kind in others.iter().chain(descriptions::SHIPPED.iter()) {
            if !kinds.contains(kind) {
                kinds.push(kind);
            }
        }
        let project_markers = kinds.iter().filter_map(|kind| Some(kind.layout.project()?.coded()?.metadata)).collect();
        Box::leak(Box::new(Self { kinds, project_markers }))
    }

    fn get() -> &'static Self {
        *REGISTRY.read().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Makes `others` the kinds that there are beside levelkeep's own. Of two with one name the first counts, so one of them
/// can take a shipped kind's place. It comes before a root's levels are read.
pub fn install(others: &[&'static Kind]) {
    *REGISTRY.write().unwrap_or_else(PoisonError::into_inner) = Registry::with(others);
}

/// The kinds that a file describes.
pub fn described_in(file: &Settings, origin: &Origin) -> Result<Vec<&'static Kind>> {
    descriptions::kinds_in(file, origin, &BUILT_IN.map(|kind| kind.name))
}

#[derive(Debug, PartialEq)]
pub struct DescriptionFile {
    origin: Origin,
    content: Settings,
}

/// A root's file, and then those in `kinds` in the folder of the settings.
pub fn description_files(roots_file: Option<&Path>, settings_folder: Option<&Path>) -> Result<Vec<DescriptionFile>> {
    let mut files = Vec::new();
    if let Some(path) = roots_file {
        files.push(DescriptionFile { origin: Origin::Root(path.to_owned()), content: Settings::read(path)? });
    }
    if let Some(folder) = settings_folder.map(|folder| folder.join("kinds")).filter(|folder| folder.is_dir()) {
        for name in look::names_in(&folder).doing("read", &folder)? {
            let path = folder.join(&name);
            let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
            if is_toml && !names::is_hidden(&name) {
                files.push(DescriptionFile { content: Settings::read(&path)?, origin: Origin::Settings(path) });
            }
        }
    }
    files.retain(|file| !file.content.text.is_empty());
    Ok(files)
}

/// A root's kind may have the name of one in the settings, and then takes its place there.
pub fn of_the_user(files: &[DescriptionFile]) -> Result<Vec<&'static Kind>> {
    let mut kinds = Vec::new();
    let mut taken = BUILT_IN.map(|kind| kind.name).to_vec();
    for DescriptionFile { origin, content } in files {
        let more = descriptions::kinds_in(content, origin, &taken)?;
        if matches!(origin, Origin::Settings(_)) {
            taken.extend(more.iter().map(|kind| kind.name));
        }
        kinds.extend(more);
    }
    Ok(kinds)
}

/// Guessed from one level, and with a name that no kind has.
pub fn first_description(level: &Path) -> Result<descriptions::first::FirstDescription> {
    descriptions::first::of(level, &Vec::from_iter(all().map(|kind| kind.name)))
}

pub fn all() -> impl DoubleEndedIterator<Item = &'static Kind> {
    Registry::get().kinds.iter().copied()
}

pub fn named(name: &str) -> Option<&'static Kind> {
    all().find(|kind| kind.name == name)
}

/// What a folder is taken for when neither its bytes, its snapshots nor its neighbours tell: most users' game.
pub fn fallback() -> &'static Kind {
    &bullet_hero::KIND
}

/// The names of the files that make a folder a project of a kind that is built in.
pub fn project_markers() -> &'static [&'static str] {
    &Registry::get().project_markers
}

pub fn games() -> impl Iterator<Item = &'static dyn Game> {
    all().filter_map(|kind| kind.game)
}

/// Where the games may keep their data on this system, most likely first.
pub fn game_folders() -> Vec<PathBuf> {
    games().flat_map(Game::data_folders).collect()
}

pub fn other_folders() -> impl Iterator<Item = &'static OtherFolder> {
    games().flat_map(Game::other_folders)
}
/// The kinds of which a new, empty level can be made.
pub fn with_defaults() -> impl Iterator<Item = &'static Kind> {
    all().filter(|kind| kind.has_defaults())
}
