//! Files in a level's folder that are no part of the work.

use std::path::Path;

/// Files that a system or an unzipper leaves behind, and that nobody misses.
pub const CLUTTER: [&str; 5] = ["__MACOSX", ".DS_Store", "Icon\r", "Thumbs.db", "desktop.ini"];

pub fn is_clutter(path: &Path) -> bool {
    path.file_name().is_some_and(|own| CLUTTER.iter().any(|name| own == *name))
}

/// `name.bak`, `name.bak.2` and so on.
pub fn is_bak(name: &str) -> bool {
    name.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('.').ends_with(".bak")
}
