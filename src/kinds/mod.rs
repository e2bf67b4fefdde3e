//! The registry, and a folder for each kind with all that is its own. A new kind is one folder and a line in `registry.rs`.

mod brasa;
pub mod bullet_hero;
mod by_description;
mod descriptions;

pub mod next_run;
mod plain;
mod recognise;
mod registry;
mod tile_map;
mod uvtt;

pub use by_description::{
    by_own_copies, described_at, file_kinds, folder_kinds, is_a_map_alone, is_called_like_a_pair, kind_of_content,
    kind_of_copy, kind_of_file, takes_over_from,
};
pub use recognise::{
    Recognised, by_metadata, documents, has_documents, is_document_name, is_home_of_projects, kind_by_bytes,
    kind_by_ending, kind_of_bytes, kind_of_metadata, project_at, read, read_as, read_file, read_known, sample_of,
    site_at, site_in, site_of_backup, walk,
};
pub use registry::{
    BUILT_IN, DESCRIPTIONS_FILE, DescriptionFile, WHAT_A_LEVEL_IS, all, described_in, description_files, fallback,
    first_description, game_folders, games, install, named, of_the_user, other_folders, with_defaults,
};
