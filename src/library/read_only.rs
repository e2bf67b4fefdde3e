//! Why a level must not be changed in place.

use std::path::Path;

use crate::base::platform;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadOnly {
    BuiltIn,
    Workshop,
    NotWritable,
    Synced,
}

impl ReadOnly {
    pub fn by_path(path: &Path) -> Option<Self> {
        let mut is_in_steamapps = false;
        let mut found = None;
        for part in path {
            if part.eq_ignore_ascii_case("StreamingAssets") {
                return Some(Self::BuiltIn);
            }
            if is_in_steamapps && part.eq_ignore_ascii_case("workshop") {
                found = Some(Self::Workshop);
            }
            is_in_steamapps = part.eq_ignore_ascii_case("steamapps");
        }
        found
    }

    /// Also looks behind links, and at permissions.
    pub fn of(folder: &Path) -> Option<Self> {
        let behind_links = || Self::by_path(&folder.canonicalize().ok()?);
        match Self::by_path(folder).or_else(behind_links) {
            None if !platform::may_write_in(folder) => Some(Self::NotWritable),
            reason => reason,
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::BuiltIn => "it is built into the game, and so is read-only",
            Self::Workshop => "it comes from the Workshop, and so is read-only",
            Self::Synced => "it is named after its steam_id, so the game's sync overwrites it at each start",
            Self::NotWritable => "its folder or a document in it is read-only",
        }
    }
}
