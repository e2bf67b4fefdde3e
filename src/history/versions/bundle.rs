//! What a version holds: a tar of documents, whose bytes depend on nothing but their names and bytes.

use std::io::{self, Read};
use std::ops::Range;

use crate::disk::StoredPath;
use crate::disk::look::Hash;
use crate::level::document::Key;
use crate::level::{Layout, Role, pair};

/// Twice the largest level file.
pub const SIZE_LIMIT: u64 = 1 << 30;

pub struct Bundle {
    tar: Vec<u8>,
    files: Vec<(StoredPath, Range<usize>)>,
}

/// Makes a bundle, file by file.
pub struct Packer(tar::Builder<Vec<u8>>);

impl Packer {
    pub fn new() -> Self {
        Self(tar::Builder::new(Vec::new()))
    }

    /// Whether `bytes` had `size`. If not, the bundle is of no use.
    pub fn add(&mut self, name: &StoredPath, size: u64, mut bytes: impl Read) -> io::Result<bool> {
        const BLOCK: usize = 512;
        // Room for the metadata too, so that a large level file is never moved.
        const HEADER_AND_REST: u64 = 64 << 10;
        if self.0.get_ref().len() as u64 + size + HEADER_AND_REST > SIZE_LIMIT {
            return Err(io::Error::other("the level's documents are larger than a version's limit of 1 GiB"));
        }
        let tar = self.0.get_mut();
        if ((tar.capacity() - tar.len()) as u64) < size + 4096 {
            tar.try_reserve((size + HEADER_AND_REST) as usize)?;
        }
        let mut header = tar::Header::new_gnu();
        header.set_size(size);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        // The crate would copy them in small pieces.
        self.0.append_data(&mut header, name.as_path(), io::empty())?;
        let tar = self.0.get_mut();
        let start = tar.len();
        tar.resize(start + size as usize, 0);

        let is_whole = match bytes.read_exact(&mut tar[start..]) {
            Ok(()) => bytes.read(&mut [0])? == 0,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => false,
            Err(error) => return Err(error),
        };
        tar.resize(tar.len().next_multiple_of(BLOCK), 0);
        Ok(is_whole)
    }

    pub fn finish(self) -> io::Result<Bundle> {
        Bundle::parse(self.0.into_inner()?)
    }
}

impl Bundle {
    pub fn parse(tar: Vec<u8>) -> io::Result<Self> {
        let mut files = Vec::new();
        for entry in tar::Archive::new(io::Cursor::new(&tar)).entries_with_seek()? {
            let entry = entry?;
            let start = entry.raw_file_position() as usize;
            let range = start..start.saturating_add(entry.size() as usize);
            match StoredPath::new(entry.path()?.into_owned()) {
                Some(path) if !path.is_top() && entry.header().entry_type().is_file() && range.end <= tar.len() => {
                    files.push((path, range));
                }
                _ => return Err(io::Error::other("it holds something that is no file of a level")),
            }
        }
        Ok(Self { tar, files })
    }

    pub fn tar(&self) -> &[u8] {
        &self.tar
    }

    pub fn files(&self) -> impl Iterator<Item = (&StoredPath, &[u8])> {
        self.files.iter().map(|(path, range)| (path, &self.tar[range.clone()]))
    }

    /// By its place among the files.
    pub fn file(&self, index: usize) -> &[u8] {
        &self.tar[self.files[index].1.clone()]
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|(_, range)| range.len() as u64).sum()
    }

    pub fn document(&self, key: &Key, layout: &Layout) -> Option<(&StoredPath, &[u8])> {
        let paths = self.files.iter().map(|(path, _)| path.as_path());
        let wanted = match (&key.file, layout) {
            (Some(file), _) => file,
            (None, Layout::Pair) => paths.clone().find(|path| pair::role_of(path) == Some(key.role))?,
            (None, Layout::File { .. }) if key.role == Role::Level => {
                paths.clone().find(|path| path.with_extension("").as_os_str() == Role::Level.name())?
            }
            (None, Layout::Project(project)) if key.role == Role::Metadata => project.metadata_among(paths)?,
            _ => return None,
        };
        self.files().find(|(path, _)| path.as_path() == wanted)
    }

    /// Of the part that an autosave holds too.
    pub fn autosaved_hash(&self, layout: &Layout) -> Hash {
        Hash::of(self.document(&Role::Level.into(), layout).map_or(&self.tar, |(_, bytes)| bytes))
    }
}
