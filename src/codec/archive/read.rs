//! Walking an archive's files. The form is told by its bytes, and nothing that it claims is believed.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};

use chrono::{Datelike, NaiveDateTime};
use flate2::read::MultiGzDecoder;
use zip::CompressionMethod;
use zip::result::ZipError;

use super::rewind::Rewinding;
use super::{MOST_EACH, MOST_ENTRIES, MOST_IN_ALL};
use crate::base::clock::{Clock, Time};
use crate::base::error::{Error, IoContext, Result};
use crate::base::password::Password;
use crate::base::{names, platform};
use crate::codec::pgp;

pub struct Archive {
    pub path: PathBuf,
    passwords: Vec<Password>,
    /// For one inside a password message.
    key: Option<pgp::Key>,
    packing: Packing,
    clock: Clock,
}

#[derive(Clone, Copy)]
enum Packing {
    Zip,
    Tar,
    TarGz,
}

pub struct ArchiveEntry {
    /// Relative, and never leading out.
    pub path: PathBuf,
    /// Its name as it was packed, if that is not UTF-8 but in the code page of its sender's system.
    pub legacy_name: Option<Vec<u8>>,
    pub modified: Option<Time>,
    /// Its name in the archive, if this system refuses that and `path` stands in for it.
    pub refused_name: Option<String>,
}

/// Gets each file in turn. It need not read its bytes to the end.
pub type Visit<'a> = &'a mut dyn FnMut(&ArchiveEntry, &mut dyn Read) -> Result<()>;

impl Archive {
    pub fn open(path: &Path, passwords: Vec<Password>, clock: Clock) -> Result<Self> {
        let mut archive = Self { path: path.to_owned(), passwords, key: None, packing: Packing::Tar, clock };
        let mut start = archive.start().doing("read", path)?;
        if pgp::begins_like_a_message(&start) {
            let found = archive
                .file()
                .and_then(|file| pgp::find_key(file, &archive.passwords))
                .map_err(|error| archive.damaged(error))?;
            archive.key = Some(found.ok_or_else(|| archive.locked())?.1);
            start = archive.start().map_err(|error| archive.damaged(error))?;
        }
        let unknown = |what: &str| {
            Error::refused(format!("{} is {what}. Unpack it yourself, and import the folder", path.display()))
        };
        match start[..] {
            [b'P', b'K', 3 | 5 | 7, ..] => archive.packing = Packing::Zip,
            [0x1f, 0x8b, ..] => archive.packing = Packing::TarGz,
            [b'7', b'z', 0xbc, 0xaf, ..] => {
                return Err(unknown("a 7z archive, which neither levelkeep nor the game reads"));
            }
            [b'R', b'a', b'r', b'!', ..] => {
                return Err(unknown("a RAR archive, which neither levelkeep nor the game reads"));
            }
            _ if start.get(257..262) == Some(b"ustar") => {}
            _ => return Err(unknown("not a zip or tar.gz archive")),
        }
        Ok(archive)
    }

    fn file(&self) -> io::Result<BufReader<File>> {
        let file = platform::open_patiently(&self.path)?;
        Ok(BufReader::with_capacity(1 << 16, file))
    }

    fn stream(&self) -> io::Result<Box<dyn Read>> {
        // What is around the files is bounded too: a password message can be compressed.
        Ok(match &self.key {
            Some(key) => Box::new(Bounded::around(pgp::open(self.file()?, key)?)),
            None => Box::new(self.file()?),
        })
    }

    fn start(&self) -> io::Result<Vec<u8>> {
        let mut start = Vec::new();
        self.stream()?.take(512).read_to_end(&mut start).map(|_| start)
    }

    fn locked(&self) -> Error {
        Error::locked(self.path.display(), &self.passwords)
    }

    fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        Error::refused(format!("{}: {cause}. Nothing was imported", self.path.display()))
    }

    fn damaged(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::FileTooLarge => self.refuse(error),
            _ => Error::refused(format!("{} is damaged ({error}). Download it again", self.path.display())),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads to the very end, since that is where damage and tampering show.
    pub fn walk(&self, visit: Visit) -> Result<()> {
        let mut walk = Walk { archive: self, visit, entries: 0, bytes: 0, limits: USUAL };
        let (damaged, start) = (|error| self.damaged(error), || self.stream());
        match (self.packing, &self.key) {
            (Packing::Zip, None) => walk.zip(self.file().map_err(damaged)?),
            (Packing::Zip, Some(_)) => walk.zip(Rewinding::new(&start).map_err(damaged)?),
            (Packing::TarGz, _) => walk.tar(Bounded::around(MultiGzDecoder::new(start().map_err(damaged)?))),
            (Packing::Tar, _) => walk.tar(start().map_err(damaged)?),
        }
    }
}

/// Fails once more than `left` bytes have come, and remembers any failure.
struct Bounded<R> {
    source: R,
    left: u64,
    limit: &'static str,
    failure: Cell<Option<io::Error>>,
}

impl<R> Bounded<R> {
    fn around(source: R) -> Self {
        Self { source, left: MOST_IN_ALL + (64 << 20), limit: "1 GiB in all", failure: Cell::new(None) }
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let too_large = || {
            io::Error::new(io::ErrorKind::FileTooLarge, format!("it unpacks to more than the limit of {}", self.limit))
        };
        let read = self
            .source
            .read(buffer)
            .and_then(|length| Ok((length, self.left.checked_sub(length as u64).ok_or_else(too_large)?)));
        let (length, left) =
            read.inspect_err(|error| self.failure.set(Some(io::Error::new(error.kind(), error.to_string()))))?;
        self.left = left;
        Ok(length)
    }
}

/// How many entries, and how many bytes in all; each with its words.
struct Limits((usize, &'static str), (u64, &'static str));

const USUAL: Limits =
    Limits((MOST_ENTRIES, "it has more than the limit of 4,096 entries"), (MOST_IN_ALL, "1 GiB in all"));
const OF_A_PROFILE: Limits =
    Limits((1_000_000, "it has more than the limit of a million entries"), (32 << 30, "32 GiB in all"));

struct Walk<'a> {
    limits: Limits,
    archive: &'a Archive,
    visit: Visit<'a>,
    entries: usize,
    bytes: u64,
}

#[derive(PartialEq)]
enum EntryType {
    File,
    Folder,
    Link,
    Device,
}

impl Walk<'_> {
    /// `name` is what the bytes that were `packed` are taken to say.
    fn entry(
        &mut self,
        [name, packed]: [&[u8]; 2],
        entry_type: EntryType,
        modified: Option<Time>,
        source: &mut dyn Read,
    ) -> Result<()> {
        let legacy_name = if str::from_utf8(packed).is_err() { Some(packed.to_vec()) } else { None };
        // The game dates every entry 1980-01-01, the first day that a zip can say. That is no date.
        let modified = modified.filter(|time| time.year() > 1980);
        let archive = self.archive;
        let shown = String::from_utf8_lossy(name);
        self.entries += 1;
        let Limits((most_entries, too_many), (most_bytes, in_all)) = self.limits;
        if self.entries > most_entries {
            return Err(archive.refuse(too_many));
        }
        let path =
            safe_path(name).ok_or_else(|| archive.refuse(format!("the entry {shown} would land outside the level")))?;
        let each = (MOST_EACH, "512 MiB for one file");
        let all = (most_bytes - self.bytes, in_all);
        let (allowed, limit) = each.min(all);
        let mut source = Bounded { source, left: allowed, limit, failure: Cell::new(None) };
        let visited = match entry_type {
            EntryType::Link => {
                return Err(archive.refuse(format!("the entry {shown} is a link, which could lead outside the level")));
            }
            EntryType::Device => return Err(archive.refuse(format!("the entry {shown} is a device or a pipe"))),
            EntryType::File if path != Path::new("") => {
                let refused_name =
                    if parts_of(name).any(|part| stand_in(part).is_some()) { Some(shown.to_string()) } else { None };
                (self.visit)(&ArchiveEntry { path, legacy_name, modified, refused_name }, &mut source)
            }
            EntryType::File | EntryType::Folder => Ok(()),
        };
        let drained = visited.and_then(|()| io::copy(&mut source, &mut io::sink()).doing("read", &archive.path));
        self.bytes += allowed - source.left;
        // The visitor knows only that a read failed, not that the archive is to blame.
        match source.failure.take() {
            Some(error) => Err(archive.damaged(io::Error::new(error.kind(), format!("{shown}: {error}")))),
            None => drained.map(drop),
        }
    }

    fn zip(&mut self, source: impl Read + Seek) -> Result<()> {
        let archive = self.archive;
        let failed = |error| match error {
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                archive.refuse(format!("it uses a zip feature that is not read here ({error}); unpack it yourself"))
            }
            other => archive.damaged(other.into()),
        };
        let mut zip = zip::ZipArchive::new(source).map_err(failed)?;
        if zip.by_index_raw(0).is_ok_and(|first| first.name_raw() == super::PROFILE_MARK.as_bytes()) {
            self.limits = OF_A_PROFILE;
        }
        let Limits((most_entries, too_many), _) = self.limits;
        if zip.len() > most_entries {
            return Err(archive.refuse(too_many));
        }
        let mut password = None;
        for index in 0..zip.len() {
            if let Some(method) = unread_method(zip.by_index_raw(index).map_err(failed)?.compression()) {
                return Err(archive.refuse(format!(
                    "it is packed with {method}, which is not read here. Unpack it yourself, and import the folder"
                )));
            }
            if password.is_none() && zip.by_index_raw(index).map_err(failed)?.encrypted() {
                let fits = |password: &&Password| {
                    !matches!(zip.by_index_decrypt(index, password.reveal().as_bytes()), Err(ZipError::InvalidPassword))
                };
                password = Some(archive.passwords.iter().find(fits).ok_or_else(|| archive.locked())?);
            }
            let mut file = match password {
                Some(password) => zip.by_index_decrypt(index, password.reveal().as_bytes()),
                None => zip.by_index(index),
            }
            .map_err(failed)?;
            // Many tools write UTF-8 without saying so; anything else is in the old DOS code page.
            let name = match str::from_utf8(file.name_raw()) {
                Ok(name) => name.to_owned(),
                Err(_) => file.name().map_err(failed)?.into_owned(),
            };
            let entry_type = if file.is_symlink() {
                EntryType::Link
            } else if name.ends_with(['/', '\\']) {
                EntryType::Folder
            } else {
                EntryType::File
            };
            let wall = file
                .last_modified()
                .and_then(|time| NaiveDateTime::parse_from_str(&time.to_string(), "%Y-%m-%d %H:%M:%S").ok());
            let packed = file.name_raw().to_vec();
            self.entry(
                [name.as_bytes(), &packed],
                entry_type,
                wall.map(|wall| archive.clock.moment_of(wall)),
                &mut file,
            )?;
        }
        Ok(())
    }

    fn tar(&mut self, source: impl Read) -> Result<()> {
        use tar::EntryType::*;
        let archive = self.archive;
        let mut tar = tar::Archive::new(source);
        for entry in tar.entries().map_err(|error| archive.damaged(error))? {
            let mut entry = entry.map_err(|error| archive.damaged(error))?;
            let name = entry.path_bytes().into_owned();
            let entry_type = match entry.header().entry_type() {
                Symlink | Link => EntryType::Link,
                Directory | XGlobalHeader => EntryType::Folder,
                Regular | Continuous | GNUSparse if name.ends_with(b"/") => EntryType::Folder,
                Regular | Continuous | GNUSparse => EntryType::File,
                _ => EntryType::Device,
            };
            let modified =
                entry.header().mtime().ok().and_then(|seconds| Time::from_timestamp(seconds.try_into().ok()?, 0));
            self.entry([&name, &name], entry_type, modified, &mut entry)?;
        }
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop).map_err(|error| archive.damaged(error))
    }
}

fn unread_method(method: CompressionMethod) -> Option<&'static str> {
    const NAMED: [(CompressionMethod, &str); 4] = [
        (CompressionMethod::LZMA, "LZMA"),
        (CompressionMethod::ZSTD, "Zstandard"),
        (CompressionMethod::XZ, "XZ"),
        (CompressionMethod::PPMD, "PPMd"),
    ];
    if method == CompressionMethod::AES || zip::SUPPORTED_COMPRESSION_METHODS.contains(&method) {
        return None;
    }
    Some(NAMED.iter().find(|(known, _)| *known == method).map_or("an old or rare method", |(_, name)| name))
}

/// An entry's name, with either slash, as a relative path. `None` if it could lead anywhere else.
pub fn safe_path(name: &[u8]) -> Option<PathBuf> {
    let is_absolute = matches!(name, [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..]);
    if is_absolute || name.contains(&0) || parts_of(name).any(|part| part == b"..") {
        return None;
    }
    let mut path = PathBuf::new();
    for part in parts_of(name) {
        match stand_in(part) {
            Some(stand_in) => path.push(stand_in),
            None => path.push(platform::name_from_bytes(part.to_vec())),
        }
    }
    if path.components().all(|part| matches!(part, Component::Normal(_))) { Some(path) } else { None }
}

fn parts_of(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(|byte| matches!(byte, b'/' | b'\\')).filter(|part| !matches!(part, [] | [b'.']))
}

/// Elsewhere a file keeps its name, since the level may use it by that.
fn stand_in(part: &[u8]) -> Option<String> {
    if platform::IS_WINDOWS { names::stand_in_on_windows(&String::from_utf8_lossy(part)) } else { None }
}
