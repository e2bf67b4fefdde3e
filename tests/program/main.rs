//! The real program, on real files in temporary folders.

#[path = "../support/mod.rs"]
mod support;

mod backups;
mod commands;
mod contents;
mod convert;
mod curation;
mod edit;
mod export;
mod finding_levels;
mod history;
mod import;
mod installing;
mod mods;
#[cfg(unix)]
mod other_tools;
mod projects;
mod protected;
mod repair;
mod resources;
mod ring;
#[cfg(target_os = "linux")]
mod stress;
mod terminal;
mod tile_maps;
mod undo;
mod versions;
mod vtt_maps;
#[cfg(unix)]
mod watch;
