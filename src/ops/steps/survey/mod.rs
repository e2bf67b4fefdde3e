//! One pass over a folder or an archive: its files with their hashes, and the levels among them.

pub mod described;
mod incoming;
pub mod maps;
pub mod spelling;

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, IoContext, Result};
use crate::base::{names, text};
use crate::codec::Format;
use crate::codec::archive::{Archive, Form};
use crate::disk::look::{Hash, Stamp};
use crate::disk::tree::{Item, Origin, Shape, Tree};
use crate::disk::{Change, Progress, STATE_FOLDER, Step, StoredPath, is_staging_name};
use crate::history::{BACKUPS_FOLDER, RINGS_FOLDER};
use crate::kinds;
use crate::level::{self, Card, Kind, Role, pair, single};
use crate::library::Library;

pub use incoming::{Files, Incoming};

pub struct Survey {
    pub archive: Option<Archive>,
    pub files: BTreeMap<PathBuf, Incoming>,
    /// A sentence for each file that comes in under another name.
    pub renamings: Vec<String>,
    spellings: HashSet<String>,
}

pub fn is_snapshot(path: &Path) -> bool {
    path.ancestors().skip(1).any(|above| above.ends_with(BACKUPS_FOLDER) || above.ends_with(RINGS_FOLDER))
}

/// Of a file that makes its folder a level.
pub fn role_of(file: &Path) -> Option<Role> {
    pair::role_of(file).or(kinds::kind_of_metadata(file).map(|_| Role::Metadata))
}

fn is_litter(path: &Path) -> bool {
    let is_resource_fork = text::file_name(path).starts_with("._");
    is_resource_fork
        || path.iter().any(|part| level::is_clutter(part.as_ref()) || is_staging_name(part) || part == STATE_FOLDER)
}

impl Survey {
    pub fn of(source: &Path, library: &Library, progress: &Progress) -> Result<Self> {
        let mut survey =
            Self { archive: None, files: BTreeMap::new(), renamings: Vec::new(), spellings: HashSet::new() };
        if source.is_dir() {
            for entry in Tree::walk(source, &[])?.entries.into_iter().filter(|entry| !is_litter(entry.path.as_path())) {
                let path = entry.path.under(source);
                progress.go_on()?;
                match entry.shape {
                    Shape::Folder => {}
                    Shape::Link(_) => {
                        return Err(Error::refused(format!(
                            "{} is a link, which could lead outside the level. Put the file itself there",
                            path.display()
                        )));
                    }
                    Shape::File => {
                        let mut file = std::fs::File::open(&path).doing("read", &path)?;
                        survey.add(
                            source,
                            entry.path.as_path(),
                            entry.stamp.modified,
                            Origin::Copy(path),
                            &mut file,
                        )?;
                    }
                }
            }
            return Ok(survey);
        }
        crate::disk::look::regular_file(source).doing("read", source)?;
        let archive = Archive::open(source, library.root.keyring.all(), library.clock)?;
        let mut number = 0;
        let mut legacy_names = Vec::new();
        archive.walk(&mut |entry, bytes| {
            number += 1;
            progress.go_on()?;
            let modified = entry.modified.unwrap_or(library.clock.now()).min(library.clock.now()).into();
            let is_refused_litter = entry.refused_name.as_ref().is_some_and(|name| is_litter(Path::new(name)));
            if is_litter(&entry.path) || is_refused_litter {
                return Ok(());
            }
            if let Some(name) = &entry.refused_name {
                let stand_in = text::slashed(&entry.path);
                survey.renamings.push(format!("Windows cannot have the name {name}, so it comes in as {stand_in}."));
            }
            if let Some(name) = &entry.legacy_name {
                legacy_names.push((entry.path.clone(), name.clone()));
            }
            survey.add(source, &entry.path, modified, Origin::Spooled(number), bytes)
        })?;
        spelling::read_legacy_names(&mut survey.files, legacy_names);
        Ok(Self { archive: Some(archive), ..survey })
    }

    fn add(
        &mut self,
        source: &Path,
        path: &Path,
        modified: std::time::SystemTime,
        origin: Origin,
        bytes: &mut dyn Read,
    ) -> Result<()> {
        if !self.spellings.insert(names::canonical(path.as_os_str())) {
            let source = source.display();
            let path = path.display();
            return Err(Error::refused(format!(
                "{source} has two files called {path}, letter case aside. Unpack it yourself, and keep one"
            )));
        }
        let role = role_of(path);
        let mut document = Vec::new();
        let mut rest = bytes.take(u64::MAX);
        rest.by_ref().take(role.map_or(0, Role::size_limit)).read_to_end(&mut document).doing("read", source)?;
        let may_be_described = described::may_matter(path);
        if may_be_described {
            rest.by_ref().take(Role::Level.size_limit()).read_to_end(&mut document).doing("read", source)?;
        }
        let mut map = None;
        let mut named = Vec::new();
        if (role.is_none() || may_be_described) && kinds::kind_by_ending(path).is_some() {
            rest.by_ref().take(single::GLANCE).read_to_end(&mut document).doing("read", source)?;
            if let Some(kind) = maps::kind_of(path, &document).filter(|kind| role.is_none() || !kind.has_defaults()) {
                rest.by_ref().take(Role::Level.size_limit()).read_to_end(&mut document).doing("read", source)?;
                named = maps::named_by(kind, &document);
                map = Some((kind, maps::upgraded(kind, &document)));
            }
        }
        let has_id = |(kind, _): &&(&Kind, _)| kind.ids.is_some();
        let map_id = map.as_ref().filter(has_id).and_then(|(kind, _)| described::card_in(kind, &document).id);
        let described = if may_be_described { described::look_into(path, &document) } else { None };
        let hash = Hash::of_stream(&mut document.chain(&mut rest)).doing("read", source)?;
        let stamp = Stamp { size: u64::MAX - rest.limit(), modified };
        let kind = if role == Some(Role::Level) { kinds::kind_of_bytes(&[&document]) } else { None };
        let facts = kind.and_then(|kind| {
            Some(kind.facts(&kind.read(Role::Level, Format::of(&document)?, document[..].into()).ok()?))
        });
        let words = spelling::words_in(&document);
        let sources = facts
            .into_iter()
            .flat_map(|facts| facts.resources.unwrap_or_default())
            .flat_map(|resource| resource.sources);
        let mut uses: Vec<_> = sources.filter_map(|source| Some(source.inside()?.to_owned())).collect();
        uses.extend(named);
        let metadata = Some(document).filter(|whole| role == Some(Role::Metadata) && whole.len() as u64 == stamp.size);
        self.files.insert(
            path.to_owned(),
            Incoming { stamp, hash, origin, metadata, kind, uses, words, map, map_id, described },
        );
        Ok(())
    }

    /// The outermost folders that hold a document. A whole game folder's snapshots are not levels.
    pub fn level_folders(&self) -> Vec<PathBuf> {
        let holders =
            self.files.iter().filter_map(|(path, file)| match file.described.as_ref().and_then(|one| one.marks_at) {
                Some(depth) => path.ancestors().nth(depth),
                // A map that is called like a level file makes its folder none. Metadata beside it would.
                None if role_of(path).is_some() && file.map.is_none() => path.parent(),
                None => None,
            });
        let mut folders: Vec<_> = holders.filter(|folder| !is_snapshot(folder)).map(Path::to_owned).collect();
        folders.sort();
        folders.dedup_by(|inner, outer| inner.starts_with(outer));
        folders
    }
}

/// Takes those in `folder` out of `files`, with their paths from there.
pub fn take_folder(files: &mut Files, folder: &Path) -> Files {
    let own = files.extract_if(.., |file, _| file.starts_with(folder));
    own.map(|(file, incoming)| (file.strip_prefix(folder).unwrap_or(&file).to_owned(), incoming)).collect()
}

/// Of the level in this `folder` of `source`.
pub fn name_of(source: &Path, folder: &Path) -> String {
    if !folder.as_os_str().is_empty() {
        return text::file_name(folder).into_owned();
    }
    let name = text::file_name(source);
    let ending = Form::by_name(&name).map(Form::ending).filter(|ending| name.to_lowercase().ends_with(ending));
    match ending.and_then(|ending| name.get(..name.len() - ending.len())) {
        _ if source.is_dir() => name.into_owned(),
        Some(stem) => stem.to_owned(),
        None => source.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    }
}

/// Each of a level's metadata files, with its bytes.
pub fn metadata_in(files: &Files) -> Vec<(PathBuf, Vec<u8>)> {
    let at_top = files.iter().filter(|(file, _)| file.iter().count() == 1);
    at_top.filter_map(|(file, one)| Some((file.clone(), one.metadata.clone()?))).collect()
}

/// Those of a level that no built-in kind has a better claim to.
fn by_description(files: &Files) -> Option<(&'static Kind, Card)> {
    let has = |role| files.keys().any(|file| file.iter().count() == 1 && role_of(file) == Some(role));
    let is_a_project = files.keys().any(|file| file.iter().count() == 1 && kinds::kind_of_metadata(file).is_some());
    if is_a_project || (has(Role::Level) && has(Role::Metadata)) {
        return None;
    }
    let mut marked = files.iter().filter_map(|(path, file)| Some((path, file.described.as_ref()?)));
    let (_, marker) = marked.find(|(path, one)| one.marks_at == Some(path.iter().count()))?;
    let metadata = marker.kind.layout.project()?.metadata_among(files.keys().map(PathBuf::as_path))?;
    Some((marker.kind, files[metadata].described.as_ref().map(|one| one.card.clone()).unwrap_or_default()))
}

/// Whether a file that is on its way in is a level by itself.
pub fn is_a_map(path: &Path, file: &Incoming) -> bool {
    let is_a_copy = |kind: &Kind| kind.layout.described().is_some_and(|described| described.lies_among_copies(path));
    file.map.as_ref().is_some_and(|(kind, _)| !is_a_copy(kind)) && !is_snapshot(path)
}

pub fn kind_and_card(files: &Files) -> (&'static Kind, Card) {
    if let Some(described) = by_description(files) {
        return described;
    }
    let metadata = metadata_in(files);
    let by_bytes = || kinds::kind_of_bytes(&metadata.iter().map(|(_, bytes)| &bytes[..]).collect::<Vec<_>>());
    let by_name = metadata.iter().find_map(|(file, _)| kinds::kind_of_metadata(file));
    let by_level_file = || files.values().find_map(|file| file.kind);
    let kind = by_name.or_else(by_bytes).or_else(by_level_file).unwrap_or(kinds::fallback());
    // With both formats there, the JSON comes last in order and is the one that counts.
    let Some((_, bytes)) = metadata.last() else { return (kind, Card::default()) };
    match kind.read(Role::Metadata, Format::of(bytes).unwrap_or(Format::Json), bytes.into()) {
        Ok(content) => (kind, kind.card(&content)),
        Err(_) => (kind, Card { id: kind.id_in_unread(bytes), ..Card::default() }),
    }
}

/// The step's action that unpacks the entries with these numbers.
pub fn spool(archive: std::sync::Arc<Archive>, wanted: HashSet<usize>, beside: PathBuf) -> crate::disk::Action {
    let feed = move |take: &mut dyn FnMut(usize, &mut dyn Read) -> Result<()>| {
        let mut number = 0;
        archive.walk(&mut |_, bytes| {
            number += 1;
            if wanted.contains(&number) { take(number, bytes) } else { Ok(()) }
        })
    };
    crate::disk::Action::Spool { beside, feed: Box::new(feed) }
}

/// Puts the step that unpacks the `wanted` entries before those of `changes`, which are one transaction.
pub fn unpack_first(changes: &mut [Change], archive: Archive, wanted: HashSet<usize>) {
    if let Some(first) = changes.iter_mut().find(|change| change.has_work()) {
        let says = format!("Unpack {}", text::file_name(archive.path()));
        first.steps.insert(0, Step { says, action: spool(archive.into(), wanted, first.level.clone()) });
    }
}

pub fn items_of(files: Files) -> impl Iterator<Item = Item> {
    files
        .into_iter()
        .filter_map(|(file, one)| Some(Item::file(StoredPath::new(file)?, one.stamp, Some(one.hash), one.origin)))
}
