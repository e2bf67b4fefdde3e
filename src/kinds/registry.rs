//! Which kinds there are. This is the one file that names them all.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::{brasa, bullet_hero, next_run, plain, tile_map, uvtt};
use crate::level::{Game, Kind, OtherFolder};

/// Where two fit equally well, the earlier wins.
pub static BUILT_IN: [&Kind; 6] =
    [&bullet_hero::KIND, &plain::KIND, &tile_map::KIND, &uvtt::KIND, &brasa::KIND, &next_run::KIND];

pub const WHAT_A_LEVEL_IS: &str = "A level is a folder with a level.json (or level.blob) and a metadata.json (or metadata.blob) in it, or with a project.brasa or a modinfo.json; or a map: a tile map's .json, or a .uvtt, .dd2vtt or .df2vtt file.";

struct Registry {
    kinds: Vec<&'static Kind>,
    project_markers: Vec<&'static str>,
}

static REGISTRY: OnceLock<Registry> = OnceLock::new();

impl Registry {
    fn with(others: &[&'static Kind]) -> Self {
        let kinds = [&BUILT_IN, others].concat();
        let project_markers = kinds.iter().filter_map(|kind| Some(kind.layout.project()?.metadata)).collect();
        Self { kinds, project_markers }
    }

    /// Where none was installed, as in a test, it is the built-in kinds.
    fn get() -> &'static Self {
        REGISTRY.get_or_init(|| Self::with(&[]))
    }
}

/// Makes the built-in kinds and `others` the ones that there are. It comes before any level is read.
pub fn install(others: &[&'static Kind]) {
    assert!(REGISTRY.set(Registry::with(others)).is_ok(), "the kinds were asked for before they were installed");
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

/// The names of the files that make a folder a project.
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
