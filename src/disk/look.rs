//! Reading that cannot hang or exhaust memory, and that tells "absent" from "cannot be had".

use std::fs::{self, File, Metadata};
use std::hash::Hasher;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::base::error::if_found;
use crate::base::platform;

/// XXH3-64 of some bytes. It finds damage and change; it does not stop forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash(u64);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(bytes))
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let size = regular_file(path)?.len();
        Self::in_pieces(&mut platform::open_patiently(path)?, size.clamp(1, 1 << 17) as usize)
    }

    /// The hash of two files that hold the same bytes. `None` if they differ.
    pub fn of_equal_files(one: &Path, other: &Path) -> io::Result<Option<Self>> {
        const PIECE: u64 = 1 << 17;
        let mut left = regular_file(one)?.len();
        if regular_file(other)?.len() != left {
            return Ok(None);
        }
        let mut one = platform::open_patiently(one)?;
        let mut other = platform::open_patiently(other)?;
        let mut hasher = XxHash3_64::new();
        let mut buffer = vec![0; 2 * left.min(PIECE) as usize];
        while left > 0 {
            let length = left.min(PIECE) as usize;
            let (ours, theirs) = buffer[..2 * length].split_at_mut(length);
            one.read_exact(ours)?;
            other.read_exact(theirs)?;
            if ours != theirs {
                return Ok(None);
            }
            hasher.write(ours);
            left -= length as u64;
        }
        Ok(Some(Self(hasher.finish())))
    }

    pub fn of_stream(source: &mut dyn Read) -> io::Result<Self> {
        Self::in_pieces(source, 1 << 17)
    }

    fn in_pieces(source: &mut dyn Read, size: usize) -> io::Result<Self> {
        let mut hasher = XxHash3_64::new();
        let mut buffer = vec![0; size];
        loop {
            match source.read(&mut buffer) {
                Ok(0) => return Ok(Self(hasher.finish())),
                Ok(length) => hasher.write(&buffer[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl std::fmt::Display for Hash {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl std::str::FromStr for Hash {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        hash.to_string()
    }
}

impl TryFrom<String> for Hash {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A cheap sign of whether a file has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub size: u64,
    pub modified: SystemTime,
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self { size: file.len(), modified: file.modified().unwrap_or(SystemTime::UNIX_EPOCH) }
    }
}

/// The attributes of `path`, through any link, if it is a file whose bytes are here.
pub fn regular_file(path: &Path) -> io::Result<Metadata> {
    let file = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && path.is_symlink() => {
            return Err(io::Error::other("it is a link to a file that is not there"));
        }
        other => other?,
    };
    if file.is_dir() {
        Err(io::Error::other("it is a folder, not a file"))
    } else if !file.is_file() {
        Err(io::Error::other("it is a pipe or a device, not a file"))
    } else if platform::is_cloud_placeholder(&file) {
        Err(io::Error::other(
            "it is a cloud placeholder that has not been downloaded; have its folder kept on this device",
        ))
    } else {
        Ok(file)
    }
}

/// Like [`read`], for one of our own records. They are small and needed, so a cloud is made to download one.
pub fn read_record(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    match fs::metadata(path) {
        Ok(file) if file.is_file() => read_sized(path, file.len(), limit),
        _ => read(path, limit),
    }
}

/// A whole file. One over `limit` gives `ErrorKind::FileTooLarge` and is not opened.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_sized(path, regular_file(path)?.len(), limit)
}

/// Like [`read`], for a file that [`regular_file`] has just found to have `size`.
pub fn read_sized(path: &Path, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    const SMALL: u64 = 64 << 10;
    const LARGE: u64 = 8 << 20;
    within_limit(size, limit)?;
    let mut file = platform::open_patiently(path)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize + 1)?;
    if size >= LARGE {
        // The reservation has shown that there is room, which zeroed memory cannot be asked for.
        bytes.shrink_to_fit();
        if let Some(bytes) = read_on_every_core(&file, size as usize) {
            return Ok(bytes);
        }
    }
    if size < SMALL {
        // A read that had room for more and got just the size has found the end, which saves asking again.
        bytes.resize(size as usize + 1, 0);
        let length = file.read(&mut bytes)?;
        bytes.truncate(length);
        if length as u64 == size {
            return Ok(bytes);
        }
    }
    file.take(limit + 1).read_to_end(&mut bytes)?;
    within_limit(bytes.len() as u64, limit)?;
    Ok(bytes)
}

pub fn within_limit(size: u64, limit: u64) -> io::Result<()> {
    if size > limit {
        let cause = format!("it is larger than the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(())
}

/// Filling fresh memory is most of the time that a large file takes. `None` if it does not end at `size`.
fn read_on_every_core(file: &File, size: usize) -> Option<Vec<u8>> {
    const PIECE: usize = 2 << 20;
    let mut bytes = vec![0; size];
    let read = |(at, piece): (usize, &mut [u8])| platform::read_exact_at(file, piece, (at * PIECE) as u64).is_ok();
    let is_whole =
        bytes.par_chunks_mut(PIECE).enumerate().all(read) && file.metadata().is_ok_and(|now| now.len() == size as u64);
    is_whole.then_some(bytes)
}

/// At most the first `size` bytes of a file.
pub fn start_of(path: &Path, size: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(regular_file(path)?.len().min(size) as usize);
    platform::open_patiently(path)?.take(size).read_to_end(&mut start).map(|_| start)
}

/// At most the last `size` bytes of a file.
pub fn end_of(path: &Path, size: u64) -> io::Result<Vec<u8>> {
    let mut file = platform::open_patiently(path)?;
    file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(size)))?;
    let mut end = Vec::new();
    file.take(size).read_to_end(&mut end).map(|_| end)
}

/// `Path::join` in one allocation instead of two, for where it is done for every level.
pub fn inside(folder: &Path, name: impl AsRef<Path>) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.as_ref().as_os_str().len());
    path.extend([folder, name.as_ref()]);
    path
}

/// Whether anything has this name, a dangling link included.
pub fn is_taken(path: &Path) -> io::Result<bool> {
    Ok(if_found(fs::symlink_metadata(path))?.is_some())
}

/// Like [`is_taken`], but in just this spelling, even where the file system ignores case.
pub fn is_taken_exactly(path: &Path) -> io::Result<bool> {
    let names = path.parent().map(names_in).transpose()?.unwrap_or_default();
    Ok(names.iter().any(|name| Some(name.as_os_str()) == path.file_name()))
}

/// The names in a folder, sorted. A folder that is not there has none.
pub fn names_in(folder: &Path) -> io::Result<Vec<std::ffi::OsString>> {
    let entries = if_found(fs::read_dir(folder))?.into_iter().flatten();
    let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort_unstable();
    Ok(names)
}

/// What `path` names once its last part is no link, whether or not that exists.
pub fn through_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}
/// In hexadecimal, as credit records have it.
pub fn sha256(path: &Path) -> io::Result<String> {
    use sha2::Digest;
    regular_file(path)?;
    let mut hasher = sha2::Sha256::new();
    io::copy(&mut platform::open_patiently(path)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}
