//! The real program, on real files in temporary folders.

#[path = "../support/mod.rs"]
mod support;

mod backups;
mod collections;
mod commands;
mod contents;
mod convert;
mod curation;
mod described;
mod edit;
mod export;
mod filtering;
mod finding_levels;
mod game;
mod game_rules;
mod git;
mod history;
mod import;
mod installing;
mod large_library;
mod layers;
mod manual;
mod mending;
mod merge;
mod mods;
mod names;
mod other_games;
mod other_tools;
mod ownership;
mod parts;
mod profiles;
mod projects;
mod protected;
mod publishing;
mod purge;
mod redo;
mod released;
mod repair;
mod resources;
mod ring;
mod roots;
mod service;
mod shrinking;
mod status;
#[cfg(target_os = "linux")]
mod stress;
mod sub_folders;
mod systems;
mod terminal;
mod tile_maps;
mod undo;
mod version_files;
mod versions;
mod vtt_maps;
mod watch;
#[cfg(windows)]
mod windows;
