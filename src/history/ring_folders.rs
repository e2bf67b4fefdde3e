//! The folders that hold autosaves: how they are spelled, and which of their files are copies.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use super::{Snapshot, SnapshotType, newest_first, times};
use crate::base::clock::Clock;
use crate::base::error::{IoContext, Result};
use crate::disk::look;
use crate::level::Role;

pub const PREFIX: &str = "backup_level_";
const ENDINGS: [&str; 4] = ["json", "blob", "json.gpg", "blob.gpg"];

/// The ring folders that are named after a guid, however they spell it: the game's spelling is not documented.
#[derive(Debug, Default)]
pub struct Index {
    pub by_guid: HashMap<uuid::Uuid, Vec<OsString>>,
    /// How a new one is spelled.
    pub omits_hyphens: bool,
}

/// Whether most of the guids among `names` have no hyphens. `None` if there are none.
pub fn mostly_omit_hyphens(names: &[OsString]) -> Option<bool> {
    let guids = names.iter().filter(|name| uuid::Uuid::try_parse_ascii(name.as_encoded_bytes()).is_ok());
    let (bare, others): (Vec<_>, Vec<_>) = guids.partition(|name| name.len() == uuid::fmt::Simple::LENGTH);
    if bare.is_empty() && others.is_empty() { None } else { Some(bare.len() > others.len()) }
}

/// Only what matches the game's name pattern.
pub(super) fn copies_in(folders: &[PathBuf], clock: Clock) -> Result<Vec<Snapshot>> {
    let mut found = Vec::new();
    for folder in folders {
        for name in look::names_in(folder).doing("read", folder)? {
            let Some(rest) = name.to_str().and_then(|name| name.strip_prefix(PREFIX)) else { continue };
            let path = folder.join(&name);
            let (time, fits) = match rest.split_once('.') {
                Some((time, ending)) => (time, ENDINGS.contains(&ending) && !path.is_dir()),
                None => (rest, path.is_dir() && !path.is_symlink()),
            };
            if fits && let Some(named) = times::parse_exact(time) {
                found.push((named, path));
            }
        }
    }
    let times = times::resolve(&found.iter().map(|(named, path)| (*named, path.as_path())).collect::<Vec<_>>(), clock);
    let snapshot = |((_, path), time): ((_, PathBuf), _)| Snapshot {
        snapshot_type: SnapshotType::Autosave,
        only: path.extension().map(|_| Role::Level.into()),
        path,
        time,
        label: None,
        doubt: None,
        version: None,
    };
    let mut copies: Vec<_> = found.into_iter().zip(times).map(snapshot).collect();
    newest_first(&mut copies);
    Ok(copies)
}
