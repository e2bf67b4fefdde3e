//! The real program, on real files in temporary folders.

#[path = "../support/mod.rs"]
mod support;

mod backups;
mod commands;
mod contents;
mod convert;
mod curation;
mod edit;
mod finding_levels;
mod history;
mod repair;
mod ring;
mod terminal;
mod undo;
mod versions;
#[cfg(unix)]
mod watch;
