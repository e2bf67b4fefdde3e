//! What a mod's files are for, by their places.

use std::path::Path;

use crate::base::text;
use crate::codec::json::Index;
use crate::level::{self, Reading};

pub const PREVIEW: &str = "preview.png";

/// In lower case; none for a file at the top.
pub fn top_folder(path: &Path) -> String {
    path.parent().and_then(|folder| folder.iter().next()).unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_lists(path: &Path) -> bool {
    text::slashed(path).eq_ignore_ascii_case("data/list.json")
}

/// What a repair kept of a bad file.
pub fn is_spare(path: &Path) -> bool {
    level::is_bak(&text::file_name(path))
}

/// The names of a mod's lists.
pub fn lists_of(own: &Reading) -> impl Iterator<Item = String> {
    own.data()
        .filter(|(path, _)| is_lists(path))
        .filter_map(|(_, index)| index)
        .flat_map(|index| index.members(Index::TOP).map(|(name, _)| name.into_owned()))
}
