//! Telling a map among files that are on their way in.

use std::path::{Path, PathBuf};

use super::{Files, Incoming};

use crate::base::names;
use crate::codec::Format;
use crate::kinds;
use crate::level::{Kind, PutRight, Role, single};

/// The kind of map that a file is, by its name and its `bytes`. Its start is enough for a kind that is built in.
pub fn kind_of(file: &Path, bytes: &[u8]) -> Option<&'static Kind> {
    or_by_start(kinds::kind_of_content(file, bytes), bytes)
}

/// Like [`kind_of`], for a file on the disk.
pub fn kind_at(file: &Path, start: &[u8]) -> Option<&'static Kind> {
    or_by_start(if file.is_dir() { None } else { kinds::kind_of_file(file) }, start)
}

fn or_by_start(by_name: Option<&'static Kind>, bytes: &[u8]) -> Option<&'static Kind> {
    let start = &bytes[..bytes.len().min(single::GLANCE as usize)];
    match by_name {
        Some(kind) if !kind.has_defaults() => Some(kind),
        _ if start.iter().find(|byte| byte.is_ascii_graphic()) != Some(&b'{') => None,
        _ => by_name.or_else(|| kinds::kind_by_bytes(start)),
    }
}

/// The paths, from its own folder, of the companions and the media that a described map names.
pub fn named_by(kind: &Kind, bytes: &[u8]) -> Vec<PathBuf> {
    let Some(described) = kind.layout.described() else { return Vec::new() };
    let Ok(content) = kind.read(Role::Level, Format::Json, bytes.into()) else { return Vec::new() };
    let media = kind.needed_files.map(|needed| needed.named_in(&content)).unwrap_or_default();
    let media = media.iter().flat_map(|one| &one.sources).filter_map(|source| Some(source.inside()?.to_owned()));
    let is_visible = |path: &PathBuf| !path.iter().any(names::is_hidden);
    let companions = content.index().map(|index| described.named_in(index)).unwrap_or_default();
    companions.into_iter().chain(media.filter(is_visible)).collect()
}

/// Those of `files` that go with the map at `path`, each with its path from the map's folder.
pub fn belongings<'a>(files: &'a Files, path: &Path, map: &Incoming) -> Vec<(PathBuf, &'a Path)> {
    let Some(described) = map.map.as_ref().and_then(|(kind, _)| kind.layout.described()) else { return Vec::new() };
    let folder = path.parent().unwrap_or(path);
    let beside = files.iter().filter(|(_, file)| file.map.is_none());
    let beside = beside.filter_map(|(other, _)| Some((other.strip_prefix(folder).ok()?.to_owned(), other.as_path())));
    let is_its =
        |name: &PathBuf| map.uses.contains(name) || (described.belongs_to(path, name) && !described.is_own_copy(name));
    beside.filter(|(name, _)| is_its(name) && !name.ends_with(kinds::DESCRIPTIONS_FILE)).collect()
}

/// A map in an old form, as it comes in.
pub fn upgraded(kind: &Kind, bytes: &[u8]) -> Option<(Vec<u8>, Vec<String>)> {
    kind.put_right(&kind.read(Role::Level, Format::Json, bytes.into()).ok()?, PutRight::Form)
}
