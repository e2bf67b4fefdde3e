//! The author's notes travel in an export if their manifest loads and lets them, within the game's limits.

use std::path::{Path, PathBuf};

use crate::base::error::{IoContext, Result};
use crate::codec::json;
use crate::disk::look;

const MOST_EACH: u64 = 256 << 10;
const MOST_IN_ALL: u64 = 1 << 20;

pub fn shared(folder: &Path) -> Result<Vec<PathBuf>> {
    let manifest = folder.join("manifest.json");
    if !allows_sharing(&manifest) {
        return Ok(Vec::new());
    }
    let mut files: Vec<_> =
        look::names_in(folder).doing("read", folder)?.iter().map(|name| folder.join(name)).collect();
    files.sort_by_key(|file| *file != manifest);
    let mut room = MOST_IN_ALL;
    let mut shared = Vec::new();
    for file in files {
        let is_a_note =
            file.extension().is_some_and(|ending| ["md", "json"].iter().any(|own| ending.eq_ignore_ascii_case(own)));
        if let Ok(attributes) = file.symlink_metadata()
            && attributes.is_file()
            && is_a_note
            && attributes.len() <= MOST_EACH.min(room)
        {
            room -= attributes.len();
            shared.push(file);
        }
    }
    Ok(shared)
}

fn allows_sharing(manifest: &Path) -> bool {
    let Ok(text) = look::read(manifest, MOST_EACH) else { return false };
    let is_false = |path: &[&str]| json::find(&text, path).is_some_and(|span| &text[span] == b"false");
    json::well_formed(&text).is_ok() && !is_false(&["share"]) && !is_false(&["v", "share"])
}
