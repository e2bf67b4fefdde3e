//! One folder can be reached by many paths: in other letter case, by a short name, or through a link.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use crate::base::names;

/// `path` from the top, as the disk spells it, so that it can be compared with what a scan lists. Its last link is
/// kept: a linked level belongs to the root that links to it.
pub fn absolute(path: &Path) -> io::Result<PathBuf> {
    let path: PathBuf = std::path::absolute(path)?.components().collect();
    let goes_up = path.components().any(|part| part == Component::ParentDir);
    let path = match (path.parent(), path.file_name()) {
        _ if !goes_up => path,
        (Some(parent), Some(name)) => parent.canonicalize()?.join(name),
        _ => path.canonicalize()?,
    };
    let mut spelled = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => spelled = in_folder(&spelled, name),
            Component::Prefix(prefix) if let Prefix::Disk(letter) = prefix.kind() => {
                spelled.push(format!("{}:", char::from(letter).to_ascii_uppercase()));
            }
            other => spelled.push(other),
        }
    }
    Ok(spelled)
}

/// What `name` stands for in `folder`, in the disk's own spelling.
pub fn in_folder(folder: &Path, name: &OsStr) -> PathBuf {
    folder.join(other_spelling(folder, name).as_deref().unwrap_or(name))
}

fn other_spelling(folder: &Path, name: &OsStr) -> Option<OsString> {
    let typed = folder.join(name);
    typed.symlink_metadata().ok()?;
    let mut others = Vec::new();
    for entry in std::fs::read_dir(folder).ok()?.flatten() {
        if entry.file_name() == name {
            return None;
        }
        others.push(entry.file_name());
    }
    let wanted = names::canonical(name);
    if let Some(respelled) = others.iter().find(|other| names::canonical(other) == wanted) {
        return Some(respelled.clone());
    }
    // Windows also has short names, such as LEVELS~1.
    others.into_iter().find(|other| is_same(&folder.join(other), &typed))
}

/// Whether two paths lead to one file or folder.
pub fn is_same(one: &Path, other: &Path) -> bool {
    one == other || one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
