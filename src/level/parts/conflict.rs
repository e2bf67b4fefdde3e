//! A value that two sides have changed in different ways, and the user's say on it.

use std::collections::BTreeMap;

use super::super::difference::as_json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Prefer {
    Mine,
    Theirs,
    /// Neither change. A merge that is left for later is written with this between its markers.
    #[value(skip)]
    Base,
}

#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// For those that have none of their own.
    pub usual: Option<Prefer>,
    /// By [`Conflict::key`].
    pub each: BTreeMap<String, Prefer>,
}

/// Serialised as an item of `conflicts`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Conflict {
    /// The file in the level.
    pub file: String,
    /// The place in that. Empty for the whole file.
    pub place: String,
    /// "object 12", for one in a thing.
    pub part: Option<String>,
    /// "Boss arm: both moved it".
    pub says: String,
    /// Each as compact JSON. `None`: that side does not have it.
    #[serde(serialize_with = "as_json")]
    pub base: Option<String>,
    #[serde(serialize_with = "as_json")]
    pub mine: Option<String>,
    #[serde(serialize_with = "as_json")]
    pub theirs: Option<String>,
    #[serde(skip)]
    pub chosen: Option<Prefer>,
}

impl Conflict {
    /// A choice holds only for the values that were shown when it was made.
    pub fn key(&self) -> String {
        let values = format!("{:?}", (&self.mine, &self.theirs));
        format!("{}: {} {:x}", self.file, self.place, xxhash_rust::xxh3::xxh3_64(values.as_bytes()))
    }
}

impl Choices {
    pub fn all(prefer: Option<Prefer>) -> Self {
        Self { usual: prefer, each: BTreeMap::new() }
    }

    /// Records the conflict with its choice. One that has none is worked out as mine, and nothing is written.
    pub fn settle(&self, mut conflict: Conflict, all: &mut Vec<Conflict>) -> Prefer {
        let own = if self.each.is_empty() { None } else { self.each.get(&conflict.key()).copied() };
        conflict.chosen = own.or(self.usual);
        all.push_mut(conflict).chosen.unwrap_or(Prefer::Mine)
    }
}
