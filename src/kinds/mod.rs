//! The registry, and a folder for each kind with all that is its own. A new kind is one folder and a line in `registry.rs`.

mod brasa;
pub mod bullet_hero;
pub mod next_run;
mod plain;
mod recognise;
mod registry;
mod tile_map;
mod uvtt;

pub use recognise::{
    Recognised, by_metadata, documents, has_documents, is_document_name, is_home_of_projects, is_recognised,
    kind_by_bytes, kind_by_ending, kind_of_bytes, kind_of_metadata, project_at, read, read_file, sample_of, site_at,
    site_of_backup, walk,
};
pub use registry::{BUILT_IN, WHAT_A_LEVEL_IS, all, fallback, game_folders, games, install, named, other_folders};
