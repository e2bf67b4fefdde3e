//! Ordering a list of levels, the same way in the browser and in `list`.

use std::cmp::Reverse;

use super::Level;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Sort {
    /// From A to Z
    #[default]
    Name,
    /// Newest first
    Modified,
    /// Largest first
    Size,
    /// Longest first
    Length,
    /// Hardest first
    Difficulty,
    /// Broken first
    Status,
}

impl Sort {
    pub fn next(self) -> Self {
        let all = <Self as clap::ValueEnum>::value_variants();
        all[(self as usize + 1) % all.len()]
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Levels that tie go by name.
    pub fn key(self, level: &Level) -> impl Ord + '_ {
        (self.rank(level), level.words().name.as_str())
    }

    /// Like [`Sort::key`], for levels that are in the order of their names already.
    pub fn rank(self, level: &Level) -> impl Ord + use<> {
        Reverse(match self {
            Self::Name => None,
            Self::Modified => level.modified().map(|time| time.timestamp_micros()),
            Self::Size => Some(level.size.unwrap_or_else(|| level.documents_size()) as i64),
            Self::Length => level.seconds().map(|seconds| (seconds * 1e3) as i64),
            Self::Difficulty => level.card().difficulty.map(|difficulty| difficulty.rank),
            Self::Status => Some(-(level.status() as i64)),
        })
    }
}
