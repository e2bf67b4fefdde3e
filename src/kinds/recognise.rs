//! Telling which kind something is: by its name, by the names in it, and by its bytes.

use std::cell::LazyCell;
use std::io;
use std::path::Path;

use super::registry::project_markers;
use super::{all, fallback};
use crate::codec::Format;
use crate::disk::look;
use crate::level::load::{self, Unparsed};
use crate::level::project::{self, Evidence, Found, Project};
use crate::level::{Claim, Depth, Document, DocumentFile, Kind, Layout, Reading, Role, Site, pair, single};

/// A level's or a backup's files, read as the kind that they seem to be.
pub struct Recognised {
    pub kind: &'static Kind,
    /// Names or bytes told the kind; it is not a guess.
    pub is_sure: bool,
    pub reading: Reading,
}

/// `guess` gives the kind when nothing at `site` does.
pub fn read(site: &Site, depth: Depth, guess: impl FnOnce() -> &'static Kind) -> Recognised {
    let guess = LazyCell::new(guess);
    let mut by_names = if site.is_file { kind_by_ending(&site.path) } else { project_at(site, Evidence::Any) };
    if by_names.is_none() && !pair::is_at(site) && guess.layout.project().is_some() {
        by_names = Some(*guess);
    }
    let layout = by_names.map_or(&Layout::Pair, |kind| &kind.layout);
    let unparsed = Unparsed::at(site, layout, project_markers(), depth);
    let known = by_names.or_else(|| kind_of_bytes(&unparsed.bytes()));
    let kind = match known {
        Some(kind) => kind,
        None if matches!(guess.layout, Layout::Pair) => *guess,
        None => fallback(),
    };
    Recognised { kind, is_sure: known.is_some(), reading: unparsed.parse_as(kind) }
}

/// Reads one file on its own, such as an autosave. With no `kind`, its bytes tell.
pub fn read_file(path: &Path, role: Role, kind: Option<&'static Kind>) -> (DocumentFile, &'static Kind) {
    let mut file = DocumentFile::by_ending(path);
    let Some(bytes) = load::fetch(&mut file, role, Depth::Whole) else { return (file, kind.unwrap_or(fallback())) };
    let kind = kind.or_else(|| kind_of_bytes(&[&bytes])).unwrap_or(fallback());
    load::parse(kind, role, &mut file, bytes.into());
    (file, kind)
}

/// The documents that a level of this kind has at `site`, present or missing.
pub fn documents(kind: &Kind, site: &Site) -> Vec<Document> {
    kind.layout.documents(site, project_markers())
}

/// Like [`project::walk`], and no project of any kind inside is entered.
pub fn walk(top: &Path, visit: &mut dyn FnMut(&Path, Found) -> bool) {
    project::walk(top, project_markers(), visit)
}

/// A folder, or else a file with the ending of some kind.
pub fn site_at(path: &Path) -> io::Result<Site> {
    if kind_by_ending(path).is_none() || path.is_dir() {
        return Site::folder(path);
    }
    path.symlink_metadata()?;
    Ok(Site { is_file: true, ..Site::empty(path) })
}

/// The backup of a level that is one file is a folder with just that file in it.
pub fn site_of_backup(path: &Path) -> io::Result<Site> {
    let folder = Site::folder(path)?;
    let mut visible = folder.names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    let is_of_a_file = path.parent().and_then(kind_by_ending).is_some();
    match (visible.next(), visible.next()) {
        (Some(only), None) if is_of_a_file && pair::role_of(only.as_ref()).is_none() => {
            site_at(&path.join(only)).or(Ok(folder))
        }
        _ => Ok(folder),
    }
}

/// Enough of a folder to tell whether it is a level. Of one with many entries, only its documents are sure to be there.
pub fn sample_of(path: &Path) -> io::Result<Site> {
    const MANY: usize = 200;
    let mut site = Site::empty(path);
    for entry in std::fs::read_dir(path)?.take(MANY) {
        site.names.push(entry?.file_name());
    }
    if site.names.len() == MANY {
        let of_a_pair = pair::documents(&Site::empty(path)).into_iter().flat_map(|document| document.homes);
        let of_projects = project_markers().iter().map(|marker| path.join(marker));
        for home in of_a_pair.map(|(_, home)| home).chain(of_projects).filter(|home| home.exists()) {
            site.names.extend(home.file_name().map(ToOwned::to_owned));
        }
    }
    Ok(site)
}

/// Whether the names at `site`, or a file's start, show a level.
pub fn has_documents(site: &Site) -> bool {
    if !site.is_file {
        return pair::is_at(site) || project_at(site, Evidence::Strong).is_some();
    }
    let start = || look::start_of(&site.path, single::GLANCE).ok();
    kind_by_ending(&site.path).is_some_and(|kind| is_recognised(kind, start))
}

/// Of the kinds that are pairs, the one with the strongest claim to any of these documents.
pub fn kind_of_bytes(documents: &[&[u8]]) -> Option<&'static Kind> {
    let mut strongest = Claim::None;
    let mut best = None;
    for kind in all().filter(|kind| matches!(kind.layout, Layout::Pair)) {
        for bytes in documents {
            let claim = kind.codec.claim(bytes);
            if claim == Claim::Certain {
                return Some(kind);
            }
            if claim > strongest {
                strongest = claim;
                best = Some(kind);
            }
        }
    }
    best
}

pub fn kind_by_ending(path: &Path) -> Option<&'static Kind> {
    let ending = path.extension()?;
    all().find(|kind| kind.layout.endings().iter().any(|own| ending.eq_ignore_ascii_case(own)))
}

/// Of the kinds whose level is one file.
pub fn kind_by_bytes(start: &[u8]) -> Option<&'static Kind> {
    all().find(|kind| kind.layout.has_ending() && kind.codec.claim(start) > Claim::None)
}

/// Whether a file with the ending of `kind` is one. Any program's files end in `.json`, so there its start must say so.
pub fn is_recognised(kind: &Kind, start: impl FnOnce() -> Option<Vec<u8>>) -> bool {
    kind.layout.endings() != [Format::Json.extension()]
        || start().is_some_and(|start| kind.codec.claim(&start) > Claim::None)
}

fn projects() -> impl Iterator<Item = (&'static Kind, &'static Project)> {
    all().filter_map(|kind| Some((kind, kind.layout.project()?)))
}

/// The kind whose metadata has this name.
pub fn kind_of_metadata(file: &Path) -> Option<&'static Kind> {
    let name = file.file_name()?;
    projects().find(|(_, project)| name.eq_ignore_ascii_case(project.metadata)).map(|(kind, _)| kind)
}

/// Whether a project's file of this name may be a document.
pub fn is_document_name(file: &Path) -> bool {
    kind_of_metadata(file).is_some() || file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// The kind of project that the name of a file at `site` points to.
pub fn by_metadata(site: &Site) -> Option<&'static Kind> {
    let is_a_marker =
        |name: &&std::ffi::OsString| project_markers().iter().any(|marker| name.eq_ignore_ascii_case(marker));
    kind_of_metadata(site.names.iter().find(is_a_marker)?.as_ref())
}

pub fn project_at(site: &Site, evidence: Evidence) -> Option<&'static Kind> {
    if let Some(kind) = by_metadata(site) {
        let is_own = kind.layout.project().is_some_and(|project| (project.is_own)(site));
        return if is_own { Some(kind) } else { None };
    }
    if site.is_file || site.names.is_empty() || pair::is_at(site) {
        return None;
    }
    projects().find(|(_, project)| (project.is_orphan)(site, evidence)).map(|(kind, _)| kind)
}

/// Whether some game keeps its projects in a folder of this name.
pub fn is_home_of_projects(folder: &Path) -> bool {
    let Some(name) = folder.file_name() else { return false };
    projects().filter_map(|(_, project)| project.home).any(|home| name.eq_ignore_ascii_case(home))
}
