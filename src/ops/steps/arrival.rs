//! The levels in an archive, a folder or a file, read so that they can be combined with one that is here.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::{Files, Incoming, Survey, maps, spelling};
use crate::base::error::{Error, IoContext, Result};
use crate::base::text;
use crate::codec::archive::Archive;
use crate::disk::look::{self, Hash};
use crate::disk::tree::Origin;
use crate::disk::{Progress, changed_meanwhile};
use crate::kinds;
use crate::level::project::Project;
use crate::level::{Card, Depth, Kind, Role, pair, single};
use crate::library::Library;
use crate::query::edition::{self, Edition, File, Reach, Whereabouts, held_document};

pub struct Arrival {
    pub source: PathBuf,
    pub archive: Option<Arc<Archive>>,
    pub levels: Vec<Candidate>,
}

/// One level in it, not yet read.
pub struct Candidate {
    /// Its folder's name, or a map's file's.
    pub name: String,
    pub kind: &'static Kind,
    pub card: Card,
    files: Files,
}

pub fn is_archive(path: &Path) -> bool {
    let start = look::start_of(path, 512).unwrap_or_default();
    let is_packed = matches!(start[..], [b'P', b'K', 3 | 5 | 7, ..] | [0x1f, 0x8b, ..] | [b'7', b'z', ..]);
    let name = text::file_name(path).to_lowercase();
    is_packed || [".zip", ".tar", ".zip.gpg", ".tar.gz.gpg"].iter().any(|ending| name.ends_with(ending))
}

impl Arrival {
    pub fn of(source: &Path, library: &Library, progress: &Progress) -> Result<Self> {
        let mut arrival = Self { source: source.to_owned(), archive: None, levels: Vec::new() };
        let start =
            if source.is_dir() { Vec::new() } else { look::start_of(source, single::GLANCE).doing("read", source)? };
        if let Some(kind) = maps::kind_at(source, &start) {
            let on_disk = |path: &Path| -> Result<Incoming> {
                let stamp = look::Stamp::of(&look::regular_file(path).doing("read", path)?);
                Ok(Incoming::plain(stamp, Hash::of_file(path).doing("read", path)?, Origin::Copy(path.to_owned())))
            };
            let mut map = Candidate::of_map(kind, source, on_disk(source)?);
            if kind.layout.described().is_some() {
                let reading = kinds::read_as(&kinds::site_at(source).doing("read", source)?, Depth::Card, kind).reading;
                for (name, file) in reading.companions().filter_map(|(name, document)| Some((name, document.file()?))) {
                    map.files.insert(name.to_owned(), on_disk(&file.path)?);
                }
                map.card.id = reading.card.id;
            }
            arrival.levels.push(map);
            return Ok(arrival);
        }
        let survey = Survey::of(source, library, progress)?;
        let folders = survey.level_folders();
        let Survey { archive, mut files, .. } = survey;
        arrival.archive = archive.map(Arc::new);
        for folder in folders {
            let mut files = super::survey::take_folder(&mut files, &folder);
            let (kind, card) = super::survey::kind_and_card(&files);
            spelling::respell(
                &mut files,
                card.cover.iter().filter_map(|cover| Some(cover.inside()?.to_owned())).collect(),
            );
            arrival.levels.push(Candidate { name: super::survey::name_of(source, &folder), kind, card, files });
        }
        let maps: Vec<_> = files.extract_if(.., |path, file| super::survey::is_a_map(path, file)).collect();
        for (path, file) in maps {
            let Some((kind, _)) = file.map else { continue };
            let mut belongings = maps::belongings(&files, &path, &file);
            belongings.retain(|(name, _)| kind.layout.is_document(name));
            let belongings: Vec<_> = belongings.into_iter().map(|(name, path)| (name, path.to_owned())).collect();
            let id = file.map_id.clone();
            let mut map = Candidate::of_map(kind, &path, file);
            map.card.id = id;
            map.files.extend(belongings.into_iter().filter_map(|(name, path)| Some((name, files.remove(&path)?))));
            arrival.levels.push(map);
        }
        if arrival.levels.is_empty() {
            return Err(Error::refused(format!("{} holds no level. {}", source.display(), kinds::WHAT_A_LEVEL_IS)));
        }
        Ok(arrival)
    }

    /// Its documents and its other text are read. Its media stay where they are.
    pub fn read(&self, library: &Library, level: &Candidate) -> Result<Edition> {
        let kind = level.kind;
        let mut edition = Edition::empty(text::file_name(&self.source), kind, Reach::Everything);
        let role_of = |path: &Path| match kind.layout.has_media() {
            true => pair::role_of(path).filter(|_| kind.layout.has(Role::Level) && path.iter().count() == 1),
            false => Some(Role::Level).filter(|_| path.as_os_str() == level.name.as_str()),
        };
        let is_read = |path: &Path| role_of(path).is_some() || edition.is_text(path);
        let wanted = level.files.iter().filter(|(path, _)| is_read(path)).map(|(_, file)| file);
        let mut unpacked = self.unpack(wanted.filter_map(Incoming::number_in_archive).collect())?;
        // With both formats there, the JSON comes last and is the one that counts.
        for (path, Incoming { stamp, hash, origin, .. }) in &level.files {
            let whereabouts = match origin {
                Origin::Spooled(number) => unpacked
                    .remove(number)
                    .map_or(Whereabouts::Archive(*number), |bytes| Whereabouts::Held(Arc::new(bytes))),
                Origin::Copy(from) => Whereabouts::Disk(from.clone()),
                _ => continue,
            };
            let file = File { stamp: *stamp, hash: *hash, whereabouts };
            if matches!(&file.whereabouts, Whereabouts::Held(bytes) if Hash::of(bytes) != *hash) {
                return Err(changed_meanwhile(&self.source));
            }
            if let Some(role) = role_of(path) {
                edition.add_document(
                    library,
                    role,
                    Some(held_document(kind, role, path, file.bytes()?.into_owned())),
                )?;
            } else if edition::is_other_work(kind, path) {
                edition.files.insert(path.clone(), file);
            }
        }
        let lacks_metadata =
            |project: &Project| project.metadata_among(edition.files.keys().map(PathBuf::as_path)).is_none();
        if kind.layout.project().is_some_and(lacks_metadata) || kind.layout.has_companions() {
            edition.reach = Reach::OwnFiles;
        }
        Ok(edition)
    }

    fn unpack(&self, numbers: foldhash::HashSet<usize>) -> Result<HashMap<usize, Vec<u8>>> {
        match &self.archive {
            Some(archive) => unpack(archive, &self.source, &numbers),
            None => Ok(HashMap::new()),
        }
    }
}

/// The entries with these numbers.
pub fn unpack(archive: &Archive, path: &Path, numbers: &foldhash::HashSet<usize>) -> Result<HashMap<usize, Vec<u8>>> {
    let mut unpacked = HashMap::new();
    let mut number = 0;
    archive.walk(&mut |_, entry| {
        number += 1;
        if numbers.contains(&number) {
            let limit = Role::Level.size_limit();
            let mut bytes = Vec::new();
            entry.take(limit + 1).read_to_end(&mut bytes).doing("read", path)?;
            look::within_limit(bytes.len() as u64, limit).doing("read", path)?;
            unpacked.insert(number, bytes);
        }
        Ok(())
    })?;
    Ok(unpacked)
}

impl Candidate {
    fn of_map(kind: &'static Kind, path: &Path, file: Incoming) -> Self {
        let name = text::file_name(path).into_owned();
        Self { files: [(PathBuf::from(&name), file)].into(), name, kind, card: Card::default() }
    }

    /// The levels here that it is a copy of: by its id, or with none by its folder's name, or else by its own.
    pub fn originals<'a>(&self, library: &'a Library) -> Vec<&'a crate::library::Level> {
        if let Some(id) = &self.card.id {
            return library.holders(id).filter(|level| level.kind() == self.kind).collect();
        }
        let alike = || library.levels.iter().filter(|level| level.id.is_none() && level.kind() == self.kind);
        let namesakes: Vec<_> = alike().filter(|level| level.last_name().eq_ignore_ascii_case(&self.name)).collect();
        if !namesakes.is_empty() {
            return namesakes;
        }
        alike().filter(|level| !self.card.name.is_empty() && level.card().name == self.card.name).collect()
    }
}

/// In their order.
pub fn bytes_of(files: Vec<&Incoming>, archive: Option<&Archive>, source: &Path) -> Result<Vec<Vec<u8>>> {
    let numbers = files.iter().filter_map(|file| file.number_in_archive()).collect();
    let mut unpacked = archive.map(|archive| unpack(archive, source, &numbers)).transpose()?.unwrap_or_default();
    let bytes = |file: &Incoming| {
        let bytes = match &file.origin {
            Origin::Spooled(number) => unpacked.remove(number),
            Origin::Copy(path) => Some(look::read(path, Role::Data.size_limit()).doing("read", path)?),
            _ => None,
        };
        bytes.filter(|bytes| Hash::of(bytes) == file.hash).ok_or_else(|| changed_meanwhile(source))
    };
    files.into_iter().map(bytes).collect()
}
