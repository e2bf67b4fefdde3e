//! A file that is on its way in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::disk::look::{Hash, Stamp};
use crate::disk::tree::Origin;
use crate::level::{Card, Kind, LevelId};

pub type Files = BTreeMap<PathBuf, Incoming>;

pub struct Incoming {
    pub stamp: Stamp,
    pub hash: Hash,
    pub origin: Origin,
    /// Of a file that is named like metadata, its bytes.
    pub metadata: Option<Vec<u8>>,
    /// Of one that is named like a level file, the kind that its bytes point to, and the files that it uses.
    pub kind: Option<&'static Kind>,
    pub uses: Vec<PathBuf>,
    /// Of JSON, its short texts that are not all ASCII. Any of them may be a file's name.
    pub words: Vec<String>,
    /// Of a map, its kind; and if it has an old form, the new one.
    pub map: Option<(&'static Kind, Option<Upgrade>)>,
    /// What a map declares.
    pub map_id: Option<LevelId>,
    pub described: Option<DescribedFile>,
}

/// A file that may hold the card of a described kind's level.
pub struct DescribedFile {
    pub kind: &'static Kind,
    /// If it makes a folder a level, how many names its path in that has.
    pub marks_at: Option<usize>,
    pub card: Card,
}

type Upgrade = (Vec<u8>, Vec<String>);

impl Incoming {
    /// One that has not been looked into.
    pub fn plain(stamp: Stamp, hash: Hash, origin: Origin) -> Self {
        Self {
            stamp,
            hash,
            origin,
            metadata: None,
            kind: None,
            uses: Vec::new(),
            words: Vec::new(),
            map: None,
            map_id: None,
            described: None,
        }
    }
    pub fn is_same_as(&self, file: &Path) -> bool {
        file.metadata().is_ok_and(|own| own.len() == self.stamp.size)
            && Hash::of_file(file).is_ok_and(|hash| hash == self.hash)
    }

    pub fn number_in_archive(&self) -> Option<usize> {
        if let Origin::Spooled(number) = self.origin { Some(number) } else { None }
    }
}
