//! Going through the visible files of a project.

use std::path::{Path, PathBuf};

use crate::base::names;
use crate::level::spare::CLUTTER;

pub enum Found {
    File,
    Folder,
    Closed(std::io::Error),
}

/// Tells `visit` of what is visible under `top`, in order, until it says to stop. No link to a
/// folder is followed, and a folder that holds one of the `markers` is not entered: it is a project of its own.
pub fn walk(top: &Path, markers: &[&str], visit: &mut dyn FnMut(&Path, Found) -> bool) {
    walk_without(&|_| false, top, markers, visit)
}

/// Like [`walk`], without what `is_left_out`.
pub fn walk_without(
    is_left_out: &dyn Fn(&Path) -> bool,
    top: &Path,
    markers: &[&str],
    visit: &mut dyn FnMut(&Path, Found) -> bool,
) {
    let mut pending = vec![PathBuf::new()];
    while let Some(folder) = pending.pop() {
        let entry = |entry: std::io::Result<std::fs::DirEntry>| {
            entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?.is_dir())))
        };
        let listed = std::fs::read_dir(top.join(&folder))
            .and_then(|entries| entries.map(entry).collect::<std::io::Result<Vec<_>>>());
        let mut entries = match listed {
            Ok(entries) => entries,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
            Err(error) => {
                visit(&folder, Found::Closed(error));
                continue;
            }
        };
        let is_top = folder.as_os_str().is_empty();
        if !is_top && entries.iter().any(|(name, _)| markers.iter().any(|marker| name.eq_ignore_ascii_case(marker))) {
            continue;
        }
        entries.retain(|(name, _)| !names::is_hidden(name) && !CLUTTER.iter().any(|clutter| name == clutter));
        entries.retain(|(name, _)| !is_left_out(&folder.join(name)));
        entries.sort_unstable();
        for (name, is_folder) in &entries {
            if !visit(&folder.join(name), if *is_folder { Found::Folder } else { Found::File }) {
                return;
            }
        }
        pending.extend(entries.iter().rev().filter(|(_, is_folder)| *is_folder).map(|(name, _)| folder.join(name)));
    }
}
