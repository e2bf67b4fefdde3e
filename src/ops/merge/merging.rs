//! A merge that is being worked out.

use super::request::Merge;
use super::sides::Sides;
use crate::base::text;
use crate::level::parts::{self, Conflict, Parted, Renumbering};
use crate::ops::steps::combining::Rewrite;

pub struct Merging<'a> {
    pub request: &'a Merge,
    pub sides: &'a Sides,
    pub rewrite: Rewrite<'a>,
    pub ids: Renumbering,
    pub conflicts: Vec<Conflict>,
    pub notes: Vec<String>,
    /// Their documents as they were merged.
    pub merged: Vec<(crate::level::Role, Vec<u8>)>,
}

impl Merging<'_> {
    pub fn document(&mut self, file: &str, sides: [&Parted; 2], base: Option<&Parted>) -> parts::Combined {
        let scheme = self.sides.mine.kind.scheme;
        let mut combined = parts::merge(scheme, file, sides, base, &mut self.ids, &self.request.choices);
        self.conflicts.append(&mut combined.conflicts);
        if !combined.needed.is_empty() {
            self.notes.push(format!(
                "Kept, though one side removed it, since the other's work needs it: {}.",
                text::some_of(&combined.needed, 6)
            ));
        }
        combined
    }
}
