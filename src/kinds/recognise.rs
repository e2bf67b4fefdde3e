//! Telling which kind something is: by its name, by the names in it, and by its bytes.

use std::cell::LazyCell;
use std::io;
use std::path::Path;

use super::registry::project_markers;
use super::{all, described_at, fallback, folder_kinds, is_a_map_alone, kind_of_file};
use crate::base::names;
use crate::level::load::{self, Unparsed};
use crate::level::project::{self, Coded, Evidence, Found};
use crate::level::{Claim, Depth, Document, DocumentFile, Kind, Layout, Reading, Role, Site, pair};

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
    let by_names = if site.is_file {
        let by_guess = || Some(*guess).filter(|kind| has_ending_of(&site.path, kind));
        kind_of_file(&site.path).or_else(by_guess).or_else(|| kind_by_ending(&site.path))
    } else if by_metadata(site).is_some() {
        project_at(site, Evidence::Any).or_else(|| described_at(site))
    } else {
        described_at(site).or_else(|| project_at(site, Evidence::Any))
    };
    match by_names {
        Some(kind) => read_as(site, depth, kind),
        None if !pair::is_at(site) && guess.layout.project().is_some() => read_as(site, depth, *guess),
        None => read_pair(site, depth, || *guess),
    }
}

/// Whatever it looks like.
pub fn read_as(site: &Site, depth: Depth, kind: &'static Kind) -> Recognised {
    let reading = Unparsed::at(site, &kind.layout, project_markers(), depth).parse_as(kind);
    Recognised { kind, is_sure: true, reading }
}

/// For what has been found to be of the `known` kind. A pair's bytes may still tell otherwise, or else `guess` does.
pub fn read_known(
    site: &Site,
    depth: Depth,
    known: &'static Kind,
    guess: impl FnOnce() -> &'static Kind,
) -> Recognised {
    let is_as_it_was = site.is_file == known.layout.has_ending() && by_metadata(site).is_none();
    match known.layout {
        Layout::Pair if is_as_it_was && pair::is_at(site) => read_pair(site, depth, guess),
        Layout::File { .. } if is_as_it_was => read_as(site, depth, known),
        Layout::Project(_) if is_as_it_was && known.layout.described().is_some() => read_as(site, depth, known),
        _ => read(site, depth, guess),
    }
}

fn read_pair(site: &Site, depth: Depth, guess: impl FnOnce() -> &'static Kind) -> Recognised {
    let guess = LazyCell::new(guess);
    let unparsed = Unparsed::at(site, &Layout::Pair, project_markers(), depth);
    let known = kind_of_bytes(&unparsed.bytes());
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
    let limit = kind.map_or(role.size_limit(), |kind| kind.layout.size_limit(role));
    let Some(bytes) = load::fetch(&mut file, role, Depth::Whole, limit) else {
        return (file, kind.unwrap_or(fallback()));
    };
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

/// The backup of a level that is one file is a folder with just that file in it, and its companions.
pub fn site_of_backup(path: &Path) -> io::Result<Site> {
    let folder = Site::folder(path)?;
    let Some((level, kind)) = path.parent().and_then(|level| Some((level, kind_by_ending(level)?))) else {
        return Ok(folder);
    };
    let mut visible: Vec<_> = folder.names.iter().filter(|name| !names::is_hidden(name)).collect();
    if kind.layout.has_companions() {
        visible.retain(|name| has_ending_of(name.as_ref(), kind));
    }
    match visible[..] {
        [only] if pair::role_of(only.as_ref()).is_none() || pair::role_of(level).is_some() => {
            site_at(&path.join(only)).or(Ok(folder))
        }
        _ => Ok(folder),
    }
}

/// Like [`site_of_backup`], for any folder that holds a copy of a level of this kind.
pub fn site_in(folder: &Path, kind: &Kind) -> io::Result<Site> {
    if kind.layout.has_ending() && kind.layout.described().is_some() {
        let mut names = Site::folder(folder)?.names;
        names.retain(|name| has_ending_of(name.as_ref(), kind) && !names::is_hidden(name));
        // The backup may be of the whole folder, from when that was taken for the level.
        if let Some(name) = names.iter().find(|name| name.eq_ignore_ascii_case(pair::LEVEL_FILE)).or(names.first()) {
            return site_at(&folder.join(name));
        }
    }
    site_of_backup(folder)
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
        let described = folder_kinds().flat_map(|(_, described)| &described.markers).filter_map(|one| one.literal());
        let of_projects = project_markers().iter().copied().chain(described).map(|marker| path.join(marker));
        for home in of_a_pair.map(|(_, home)| home).chain(of_projects).filter(|home| home.exists()) {
            site.names.extend(home.file_name().map(ToOwned::to_owned));
        }
    }
    Ok(site)
}

/// Whether the names at `site`, or a file's start, show a level.
pub fn has_documents(site: &Site) -> bool {
    if site.is_file {
        return kind_of_file(&site.path).is_some();
    }
    project_at(site, Evidence::Strong).is_some()
        || described_at(site).is_some()
        || (pair::is_at(site) && !is_a_map_alone(site))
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

fn has_ending_of(path: &Path, kind: &Kind) -> bool {
    path.extension().is_some_and(|ending| kind.layout.endings().iter().any(|own| ending.eq_ignore_ascii_case(own)))
}

pub fn kind_by_ending(path: &Path) -> Option<&'static Kind> {
    path.extension()?;
    all().find(|kind| has_ending_of(path, kind))
}

/// Of the kinds whose level is one file.
pub fn kind_by_bytes(start: &[u8]) -> Option<&'static Kind> {
    all().find(|kind| kind.layout.has_ending() && kind.codec.claim(start) > Claim::None)
}

fn projects() -> impl Iterator<Item = (&'static Kind, &'static Coded)> {
    all().filter_map(|kind| Some((kind, kind.layout.project()?.coded()?)))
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
        let is_own = projects().any(|(own, project)| own == kind && (project.is_own)(site));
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
