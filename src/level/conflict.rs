//! Telling a sync tool's or a browser's second copy of a file by its name.

use std::path::{Path, PathBuf};

/// How surely a mark in a name makes a file a second copy, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// `level 2.json`, `level-STUDIO.json`: people name files so too. It counts where only one name is possible.
    Possible,
    /// `level (1).json`.
    Numbered,
    /// Nobody would name a file so.
    Certain,
}

/// What sync tools and browsers put between a file's stem and its ending.
pub fn mark(text: &str) -> Option<Mark> {
    let is_number = |text: &str| (1..4).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    if let Some(inner) = text.trim_start().strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
        // Dropbox and Nextcloud, or a browser.
        return if inner.to_lowercase().contains("conflict") {
            Some(Mark::Certain)
        } else {
            is_number(inner).then_some(Mark::Numbered)
        };
    }
    if text.starts_with(".sync-conflict-") && !text[1..].contains('.') {
        return Some(Mark::Certain);
    }
    if text.strip_prefix(' ').is_some_and(is_number) {
        return Some(Mark::Possible);
    }
    // OneDrive adds the computer's name, which must not be confused with `level-2` or `level-old`.
    let computer = text.strip_prefix('-').filter(|computer| !computer.contains('.'))?;
    let is_windows_name = computer.len() > 3
        && computer.starts_with(|c: char| c.is_ascii_uppercase())
        && computer.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'-');
    let is_made_up_by_windows =
        is_windows_name && ["DESKTOP-", "LAPTOP-"].iter().any(|start| computer.starts_with(start));
    if is_made_up_by_windows
        || computer.ends_with("-PC")
        || ["MacBook", "iMac", "Mac mini"].iter().any(|word| computer.contains(word))
    {
        return Some(Mark::Certain);
    }
    (is_windows_name || computer.contains("PC")).then_some(Mark::Possible)
}

/// The file in `folder` that `file` is a second copy of, if that is there.
pub fn original_of(folder: &Path, file: &Path) -> Option<(PathBuf, Mark)> {
    let name = file.file_name()?.to_str()?;
    let last_dot = name.rfind('.')?;
    for (end, _) in name.match_indices('.') {
        for (start, _) in name[..end].match_indices(['(', ' ', '.', '-']) {
            // Only a certain mark may stand before a double ending, such as `.room.json`.
            let Some(mark) = mark(&name[start..end]).filter(|mark| end == last_dot || *mark == Mark::Certain) else {
                continue;
            };
            let original = file.with_file_name([&name[..start], &name[end..]].concat());
            if folder.join(&original).is_file() {
                return Some((original, mark));
            }
        }
    }
    None
}
