//! The course of a level's size over its versions, with all that a timeline draws worked out beforehand.

use super::sittings::{self, Sitting};
use crate::history::Snapshot;
use crate::level::{Holds, Kind};

pub struct Course {
    pub kind: &'static Kind,
    /// Newest first.
    pub versions: Vec<Snapshot>,
    pub sittings: Vec<Sitting>,
    /// Indexes of the versions that lost much, in order.
    pub drops: Vec<usize>,
    /// The size is in objects. Otherwise it is in bytes.
    pub counts_objects: bool,
    pub largest: u64,
}

impl Course {
    pub fn of(kind: &'static Kind, versions: Vec<Snapshot>) -> Self {
        let counts_objects =
            kind.layout.autosave_holds() == Holds::LevelFile && versions.iter().all(|one| one.count().is_some());
        let mut course = Self {
            kind,
            sittings: sittings::of(&versions),
            drops: (0..versions.len()).filter(|&index| sittings::is_drop(&versions, index)).collect(),
            versions,
            counts_objects,
            largest: 0,
        };
        course.largest = (0..course.versions.len()).map(|index| course.size(index)).max().unwrap_or(0);
        course
    }

    pub fn size(&self, index: usize) -> u64 {
        let version = &self.versions[index];
        version.count().filter(|_| self.counts_objects).map_or_else(|| version.size(), |count| count as u64)
    }

    pub fn first_drop_in(&self, versions: std::ops::Range<usize>) -> Option<usize> {
        self.drops
            .get(self.drops.partition_point(|&drop| drop < versions.start))
            .copied()
            .filter(|drop| versions.contains(drop))
    }
}
