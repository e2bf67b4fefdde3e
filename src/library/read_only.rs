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
        // This runs for every level of a scan. One search for the "eam" of both names saves splitting most paths.
        if !path.as_os_str().as_encoded_bytes().windows(3).any(|letters| letters.eq_ignore_ascii_case(b"eam")) {
            return None;
        }
        let is = |part: &std::ffi::OsStr, name| part.eq_ignore_ascii_case(name);
        if path.iter().any(|part| is(part, "StreamingAssets")) {
            return Some(Self::BuiltIn);
        }
        path.iter()
            .zip(path.iter().skip(1))
            .any(|(a, b)| is(a, "steamapps") && is(b, "workshop"))
            .then_some(Self::Workshop)
    }

    /// Also looks behind links, and at permissions.
    pub fn of(folder: &Path) -> Option<Self> {
        let behind_links = || Self::by_path(&folder.canonicalize().ok()?);
        Self::by_path(folder)
            .or_else(behind_links)
            .or_else(|| (!platform::may_write_in(folder)).then_some(Self::NotWritable))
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
