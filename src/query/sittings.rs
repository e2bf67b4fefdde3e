//! Versions grouped as their maker remembers them: by the evening.

use std::ops::Range;

use chrono::TimeDelta;

use crate::base::clock::Time;
use crate::history::Snapshot;
use crate::history::extent::has_shrunk;

const LONGEST_PAUSE: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sitting {
    /// Among the versions, which are newest first.
    pub saves: Range<usize>,
    pub start: Time,
    pub end: Time,
    /// By how many objects the level grew, since the sitting before. `None` where they are not counted.
    pub growth: Option<i64>,
}

/// Newest first.
pub fn of(versions: &[Snapshot]) -> Vec<Sitting> {
    let mut sittings = Vec::new();
    let mut first = 0;
    for saves in versions.chunk_by(|later, earlier| later.time - earlier.time <= LONGEST_PAUSE) {
        let end = first + saves.len();
        let before = versions.get(end).unwrap_or(&versions[end - 1]);
        sittings.push(Sitting {
            saves: first..end,
            start: versions[end - 1].time,
            end: saves[0].time,
            growth: growth(before, &saves[0]),
        });
        first = end;
    }
    sittings
}

pub fn growth(before: &Snapshot, after: &Snapshot) -> Option<i64> {
    Some(after.count()? as i64 - before.count()? as i64)
}

/// Whether this save emptied the level, or lost a quarter of it and more than a handful.
pub fn is_drop(versions: &[Snapshot], index: usize) -> bool {
    const A_HANDFUL: usize = 10;
    let (Some(now), Some(then)) = (versions[index].count(), versions.get(index + 1).and_then(Snapshot::count)) else {
        return false;
    };
    has_shrunk(then, now) || (now == 0 && then > 0) || then.saturating_sub(now) >= A_HANDFUL.max(then / 4)
}
