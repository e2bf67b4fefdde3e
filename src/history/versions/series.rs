//! One folder of versions, and unpacking them.
//!
//! A base is named by its content's hash, so any file with that content will do for it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::bundle::SIZE_LIMIT;
use super::file::{self, Header};
use super::labels;
use super::name::{Name, TIME_PATTERN, parse_time};
use crate::base::clock::Time;
use crate::base::error::{IoContext, Result};
use crate::base::text;
use crate::codec::delta;
use crate::disk::look::{self, Hash};

#[derive(Debug)]
pub struct Series {
    pub folder: PathBuf,
    /// When its first version was kept, whatever time that has.
    pub started: Time,
    /// Oldest first. A thinning that was cut off leaves two files of one version.
    pub names: Vec<Name>,
    /// The names as they are spelled on the disk.
    files: Vec<String>,
    /// By their versions' ids. `None` is a damaged one.
    pub labels: HashMap<String, Option<String>>,
    header: OnceLock<Option<Header>>,
    by_hash: OnceLock<HashMap<Hash, Vec<usize>>>,
}

/// Why a version cannot be had.
#[derive(Clone, Debug)]
pub struct Flaw {
    /// Its own, or one that it builds on.
    pub file: PathBuf,
    pub cause: String,
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {}", self.file.display(), self.cause)
    }
}

fn visible_folders(folder: &Path) -> Result<Vec<String>> {
    let names = look::names_in(folder).doing("read", folder)?.into_iter().filter_map(|name| name.into_string().ok());
    Ok(names.filter(|name| !name.starts_with('.') && folder.join(name).is_dir()).collect())
}

/// What the versions in this folder are filed under.
pub fn keys_in(versions: &Path) -> Result<Vec<String>> {
    visible_folders(versions)
}

impl Series {
    /// One that has no folder yet.
    pub fn new(home: &Path, started: Time) -> Self {
        let random = &uuid::Uuid::new_v4().simple().to_string()[..6];
        Self::empty(home.join(format!("{}_{random}", started.format(TIME_PATTERN))), started)
    }

    pub fn empty(folder: PathBuf, started: Time) -> Self {
        let (names, files, labels) = Default::default();
        Self { folder, started, names, files, labels, header: OnceLock::new(), by_hash: OnceLock::new() }
    }

    /// Those in one key's folder that hold a version, oldest first.
    pub fn all_in(home: &Path) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for name in visible_folders(home)? {
            let started = name.split_once('_').and_then(|(time, _)| parse_time(time));
            if let Some(started) = started {
                all.push(Self::read(home.join(name), started)?);
            }
        }
        all.retain(|series| !series.names.is_empty());
        Ok(all)
    }

    pub fn read(folder: PathBuf, started: Time) -> Result<Self> {
        let mut series = Self::empty(folder, started);
        let listed = look::names_in(&series.folder).doing("read", &series.folder)?;
        for file in listed.into_iter().filter_map(|file| file.into_string().ok()) {
            if let Some(name) = Name::parse(&file) {
                series.names.push(name);
                series.files.push(file);
            } else if let Some(id) = file.strip_suffix(labels::ENDING) {
                series.labels.insert(id.to_owned(), labels::read(&series.folder.join(&file)));
            }
        }
        Ok(series)
    }

    /// Takes note of a file that has been written.
    pub fn insert(&mut self, name: Name) {
        let file = name.to_string();
        if let Err(index) = self.files.binary_search(&file) {
            self.files.insert(index, file);
            self.names.insert(index, name);
            self.by_hash = OnceLock::new();
        }
    }

    /// What it is filed under.
    pub fn key(&self) -> String {
        self.folder.parent().map(text::file_name).unwrap_or_default().into_owned()
    }

    pub fn path(&self, index: usize) -> PathBuf {
        look::inside(&self.folder, &self.files[index])
    }

    /// That of its newest file that has one.
    pub fn header(&self) -> Option<&Header> {
        let newest = || (0..self.names.len()).rev().find_map(|index| Header::of_file(&self.path(index)).ok());
        self.header.get_or_init(newest).as_ref()
    }

    fn with_hash(&self, hash: Hash) -> &[usize] {
        let index = || {
            let mut by_hash = HashMap::<Hash, Vec<usize>>::default();
            by_hash.reserve(self.names.len());
            for (index, name) in self.names.iter().enumerate() {
                by_hash.entry(name.hash).or_default().push(index);
            }
            by_hash
        };
        self.by_hash.get_or_init(index).get(&hash).map_or(&[], Vec::as_slice)
    }

    /// The fewest files that give the content with `hash`, in the order of their unpacking. It goes by names alone.
    pub fn route(&self, hash: Hash, is_usable: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let mut needed_by = HashMap::<Hash, usize>::default();
        let mut wanted = VecDeque::from([hash]);
        while let Some(next) = wanted.pop_front() {
            for &index in self.with_hash(next).iter().filter(|&&index| is_usable(index)) {
                match self.names[index].base {
                    None => {
                        let later = |index: &usize| needed_by.get(&self.names[*index].hash).copied();
                        return Some(std::iter::successors(Some(index), later).collect());
                    }
                    Some(base) if base != hash && !needed_by.contains_key(&base) => {
                        needed_by.insert(base, index);
                        wanted.push_back(base);
                    }
                    Some(_) => {}
                }
            }
        }
        None
    }

    /// Tries `follow` on each route to `hash`, avoiding the files at which it fails, until one leads there.
    fn by_any_route<T>(
        &self,
        hash: Hash,
        mut avoided: HashSet<usize>,
        follow: impl Fn(&[usize]) -> std::result::Result<T, (usize, String)>,
    ) -> std::result::Result<T, Flaw> {
        let mut first_flaw = None;
        while let Some(route) = self.route(hash, |index| !avoided.contains(&index)) {
            match follow(&route) {
                Ok(found) => return Ok(found),
                Err((index, cause)) => {
                    avoided.insert(index);
                    first_flaw.get_or_insert(Flaw { file: self.path(index), cause });
                }
            }
        }
        Err(first_flaw.unwrap_or_else(|| Flaw {
            file: self.with_hash(hash).first().map_or(self.folder.clone(), |&index| self.path(index)),
            cause: "a file that it builds on is missing".into(),
        }))
    }

    /// One file's bytes, if none of them has changed.
    pub fn intact_file(&self, index: usize) -> std::result::Result<Vec<u8>, String> {
        let bytes = self.file(index)?;
        file::split(&bytes)?;
        Ok(bytes)
    }

    fn file(&self, index: usize) -> std::result::Result<Vec<u8>, String> {
        look::read_record(&self.path(index), 2 * SIZE_LIMIT).map_err(|error| error.to_string())
    }

    /// Whether the content with `hash` can be had without the `avoided` files. Nothing is unpacked.
    pub fn check(&self, hash: Hash, avoided: HashSet<usize>) -> std::result::Result<(), Flaw> {
        self.by_any_route(hash, avoided, |route| {
            route.iter().try_for_each(|&index| self.intact_file(index).map(drop).map_err(|cause| (index, cause)))
        })
    }

    fn unpack_onto(&self, index: usize, base: &[u8], out: &mut Vec<u8>) -> std::result::Result<(), String> {
        let name = &self.names[index];
        let bytes = self.file(index)?;
        let (frame, _) = file::split(&bytes)?;
        delta::unpack(frame, name.base.map(|_| base), SIZE_LIMIT, out).map_err(|error| error.to_string())?;
        if Hash::of(out) == name.hash { Ok(()) } else { Err("it does not hold what its name says".into()) }
    }

    /// The tar with this hash.
    pub fn unpack(&self, hash: Hash) -> std::result::Result<Vec<u8>, Flaw> {
        self.by_any_route(hash, HashSet::default(), |route| {
            let mut tar = Vec::new();
            let mut next = Vec::new();
            for &index in route {
                self.unpack_onto(index, &tar, &mut next).map_err(|cause| (index, cause))?;
                std::mem::swap(&mut tar, &mut next);
            }
            Ok(tar)
        })
    }

    /// Unpacks each file, mostly once, and tells what is wrong with it, until `tell` says to stop.
    pub fn verify(&self, mut tell: impl FnMut(usize, Option<Flaw>) -> bool) {
        const LOOK_AHEAD: usize = 16;
        let mut held = Vec::<(Hash, std::result::Result<Vec<u8>, Flaw>)>::new();
        for (index, name) in self.names.iter().enumerate() {
            let own_flaw = |cause| Flaw { file: self.path(index), cause };
            if let Some(base) = name.base
                && !held.iter().any(|(hash, tar)| *hash == base && tar.is_ok())
            {
                held.insert(0, (base, self.unpack(base)));
            }
            let mut tar = Vec::new();
            let result = match held.iter().find(|(hash, _)| Some(*hash) == name.base) {
                Some((_, Ok(base))) => self.unpack_onto(index, base, &mut tar).map_err(own_flaw),
                Some((_, Err(flaw))) => match self.intact_file(index) {
                    Ok(_) if flaw.file == self.folder => Err(own_flaw(flaw.cause.clone())),
                    Ok(_) => Err(flaw.clone()),
                    Err(cause) => Err(own_flaw(cause)),
                },
                None => self.unpack_onto(index, &[], &mut tar).map_err(own_flaw),
            };
            if result.is_ok() {
                held.insert(0, (name.hash, Ok(tar)));
            }
            let coming = &self.names[index + 1..self.names.len().min(index + LOOK_AHEAD)];
            held.retain(|(hash, tar)| tar.is_ok() && coming.iter().any(|later| later.base == Some(*hash)));
            if !tell(index, result.err()) {
                return;
            }
        }
    }
}
